package db

import "database/sql"

// A run that gets below F* by more than rounding disproves the optimum. The problem's gaps then mean only a
// distance from the solver's point, so none of its runs has converged.

const withdrawnNote = "A run got below F* by more than rounding, so the optimum is withdrawn: " +
	"gaps are measured from the solver's best point, and no run counts as converged."

const (
	problemsOfRuns = `SELECT problem_id FROM planned_runs r JOIN setups u ON u.id = setup_id WHERE r.id` + inList

	// These two are for rows of summaries.
	optimumIsUnknown = `(SELECT gap_bound FROM planned_runs r JOIN setups u ON u.id = setup_id
		JOIN problems p ON p.id = problem_id WHERE r.id = run_id) = 9e999`
	notConverged = `outcome = iif(outcome = 'converged', 'stable', outcome),
		iterations_to_settle = NULL, passes_to_settle = NULL`
)

// withdrawOptima withdraws those of the problems that a query gives.
func withdrawOptima(tx *sql.Tx, problems string, arg any) error {
	_, err := tx.Exec(`UPDATE problems SET certified = FALSE, gap_bound = 9e999, notes = json_insert(
		iif(json_type(notes) = 'array', notes, '[]'), '$[#]', ?) WHERE gap_bound < 9e999 AND id IN (`+problems+`)`,
		withdrawnNote, arg)
	return err
}

// demoteRuns takes back what some runs, or with nil all, claim against an optimum that is withdrawn.
func demoteRuns(tx *sql.Tx, ids []int64) error {
	var some bool
	err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM problems WHERE gap_bound = 9e999)`).Scan(&some)
	if err != nil || !some {
		return err
	}
	which := `TRUE`
	args := []any(nil)
	if ids != nil {
		which = `run_id` + inList
		args = []any{idList(ids)}
	}
	_, err = tx.Exec(`UPDATE summaries SET `+notConverged+`, iterations_to_tolerance = NULL, passes_to_tolerance = NULL
		WHERE `+which+` AND (outcome = 'converged' OR iterations_to_tolerance NOT NULL AND `+
		isOfThisFormat+`) AND `+optimumIsUnknown, args...)
	return err
}

// isOfThisFormat spares the first arrivals that the first release recorded.
const isOfThisFormat = `provenance_id NOT IN (SELECT id FROM provenance WHERE numerics = 1)`

// checkOptima follows the storing of runs that have ended, of which some may disprove their problem's optimum.
func checkOptima(tx *sql.Tx, ended, disproving []int64) error {
	if len(disproving) > 0 {
		if err := withdrawOptima(tx, problemsOfRuns, idList(disproving)); err != nil {
			return err
		}
		return demoteRuns(tx, nil)
	}
	if len(ended) == 0 {
		return nil
	}
	return demoteRuns(tx, ended)
}

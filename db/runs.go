package db

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"tracker/runner/mistake"
	"tracker/runner/record"
)

// Run is a stored run. While it is pending, its Summary has no Outcome and its numbers are NaN.
type Run struct {
	record.Run
	record.Summary
	ProblemID int64 // 0 for a run from outside that names no problem
	External  bool  // logged from outside
}

// Pending reports whether the run has yet to end.
func (r *Run) Pending() bool { return r.Outcome == "" }

// RunDetail is all that is stored of a run but its series.
type RunDetail struct {
	Run
	Provenance  record.Provenance   // zero while it is pending
	Solved      *record.Problem     // its problem, without Optimum; nil if it has none
	Experiments []record.Experiment // those that hold it
	Metrics     []string            // the series that can be read, derived ones too
}

// Runs returns an experiment's runs by rising id, pending ones too, with all outside runs on its problems.
func (d *DB) Runs(ctx context.Context, experimentID int64) ([]Run, error) {
	const runsPerPart = 8192
	ids, err := readValue(ctx, d, func(tx *sql.Tx) (ids []int64, err error) {
		var list []byte
		err = tx.QueryRow(`SELECT json_group_array(run_id) FROM (
			SELECT run_id FROM members WHERE experiment_id = ?1 UNION ALL SELECT run_id FROM guests WHERE experiment_id = ?1)`,
			experimentID).Scan(&list)
		if err == nil {
			err = json.Unmarshal(list, &ids)
		}
		return ids, err
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(ids)
	runs := make([]Run, len(ids))
	err = d.readParts(ctx, len(ids), runsPerPart, func(tx *sql.Tx, from, to int) error {
		_, err := appendRuns(runs[from:from:to], tx, `(SELECT value FROM json_each(?)) CROSS JOIN planned_runs r ON r.id = value`, `TRUE`, idList(ids[from:to]))
		return err
	})
	// A run that was deleted meanwhile leaves its place empty.
	return slices.DeleteFunc(runs, func(r Run) bool { return r.ID == 0 }), err
}

const (
	runColumns     = `key, setup_id, typed_eta, typed_beta, eta, eta_scaled, beta, seed`
	summaryColumns = `outcome, iterations, passes, final_objective, final_gap, final_relative_gap,
		final_squared_distance, final_test_loss, final_test_error, iterations_to_tolerance, passes_to_tolerance, rate`
)

// appendRuns reads the runs that a query picks. from must give planned_runs as r.
func appendRuns(runs []Run, tx *sql.Tx, from, where string, args ...any) ([]Run, error) {
	var r Run
	var setupID int64
	var seed, iterations sql.NullInt64
	var outcome sql.NullString
	fields := []any{&r.ID, (*storedKey)(&r.Key), &setupID, nullable(&r.TypedEta), nullable(&r.TypedBeta),
		nullable(&r.Eta), nullable(&r.EtaScaled), nullable(&r.Beta), &seed,
		&outcome, &iterations, nullable(&r.Passes), nullable(&r.FinalObjective), nullable(&r.FinalGap),
		nullable(&r.FinalRelativeGap), nullable(&r.FinalSquaredDistance), nullable(&r.FinalTestLoss),
		nullable(&r.FinalTestError), nullable(&r.IterationsToTolerance), nullable(&r.PassesToTolerance), nullable(&r.Rate)}
	setups := map[int64]*setup{}
	err := each(tx, func(rows *sql.Rows) (err error) {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		u := setups[setupID]
		if u == nil {
			if u, err = readSetup(tx, setupID); err != nil {
				return err
			}
			setups[setupID] = u
		}
		r.ProblemID, r.Problem, r.Method, r.Batch, r.Settings, r.External = u.problemID, u.problem, u.method, u.batch, u.settings, u.external
		r.Outcome, r.Iterations, r.Seed = record.Outcome(outcome.String), iterations.Int64, record.NoSeed
		if seed.Valid {
			r.Seed = seed.Int64
		}
		runs = append(runs, r)
		return nil
	}, `SELECT r.id, `+runColumns+`, `+summaryColumns+` FROM `+from+` LEFT JOIN summaries s ON s.run_id = r.id WHERE `+where, args...)
	return runs, err
}

// Run returns the run with the given id or, failing that, the one whose key starts so.
func (d *DB) Run(ctx context.Context, reference string) (RunDetail, error) {
	return readValue(ctx, d, func(tx *sql.Tx) (detail RunDetail, err error) {
		if detail.Run, err = findRun(tx, reference); err != nil {
			return detail, err
		}
		if detail.ProblemID != 0 {
			p, err := problemByID(tx, detail.ProblemID)
			if err != nil {
				return detail, err
			}
			detail.Solved = &p
		}
		err = each(tx, func(rows *sql.Rows) error {
			var e record.Experiment
			err := rows.Scan(&e.ID, &e.Name, &e.Grid)
			detail.Experiments = append(detail.Experiments, e)
			return err
		}, `SELECT id, name, grid FROM experiments CROSS JOIN members ON experiment_id = id WHERE run_id = ? ORDER BY id`, detail.ID)
		if err != nil || detail.Pending() {
			return detail, err
		}
		if detail.Provenance, err = readProvenance(tx, detail.ID); err != nil {
			return detail, err
		}
		detail.Metrics, err = readableMetrics(tx, detail.ID, detail.Solved)
		return detail, err
	})
}

func findRun(tx *sql.Tx, reference string) (Run, error) {
	const keyDigits, fewestDigits = 2 * len(record.Key{}), 4
	runs, err := appendRuns(nil, tx, `planned_runs r`, `r.id = ?1 AND CAST(r.id AS TEXT) = ?1`, reference)
	if rest := keyDigits - len(reference); err == nil && len(runs) == 0 && rest >= 0 && len(reference) >= fewestDigits {
		runs, err = appendRuns(nil, tx, `planned_runs r`, `key BETWEEN unhex(?) AND unhex(?) LIMIT 2`,
			reference+strings.Repeat("0", rest), reference+strings.Repeat("f", rest))
	}
	switch {
	case err != nil:
		return Run{}, err
	case len(runs) == 0:
		return Run{}, notFound("there is no run %q: give a run's id, or at least %d digits of its key", reference, fewestDigits)
	case len(runs) > 1:
		return Run{}, mistake.Errorf("the keys of several runs start with %s: give more digits", reference)
	}
	return runs[0], nil
}

func readProvenance(tx *sql.Tx, runID int64) (by record.Provenance, err error) {
	err = each(tx, func(rows *sql.Rows) error {
		var milliseconds int64
		err := rows.Scan(&by.Version, &by.Kernel, &milliseconds)
		by.Time = time.UnixMilli(milliseconds)
		return err
	}, `SELECT version, kernel, time FROM summaries JOIN provenance p ON p.id = provenance_id WHERE run_id = ?`, runID)
	return by, err
}

func storeProvenance(tx *sql.Tx, by record.Provenance) (id int64, err error) {
	err = tx.QueryRow(`INSERT INTO provenance (version, kernel, time) VALUES (?, ?, ?) RETURNING id`,
		by.Version, by.Kernel, by.Time.UnixMilli()).Scan(&id)
	return id, err
}

func newSummaryInserter(tx *sql.Tx) *inserter {
	return newInserter(tx, "summaries", "run_id, provenance_id, bytes, "+summaryColumns)
}

func addSummary(in *inserter, runID int64, provenanceID any, bytes int64, s *record.Summary) error {
	return in.add(runID, provenanceID, bytes, string(s.Outcome), s.Iterations, s.Passes, s.FinalObjective, s.FinalGap, s.FinalRelativeGap,
		s.FinalSquaredDistance, s.FinalTestLoss, s.FinalTestError, s.IterationsToTolerance, s.PassesToTolerance, s.Rate)
}

package db

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tracker/runner/record"
)

const (
	runColumns     = `key, setup_id, typed_eta, typed_beta, eta, eta_scaled, beta, seed`
	summaryColumns = `outcome, iterations, passes, final_objective, final_gap, final_relative_gap,
		final_squared_distance, final_test_loss, final_test_error, iterations_to_tolerance, passes_to_tolerance, rate,
		iterations_to_settle, passes_to_settle, initial_gap`
	// runRow is what runList.add takes, of planned_runs as r joined with its summaries.
	runRow        = `r.id, ` + runColumns + `, ` + summaryColumns
	runRowWidth   = 24
	withSummaries = ` LEFT JOIN summaries s ON s.run_id = r.id`
)

// runList turns rows into runs.
type runList struct {
	runs  []Run
	added int
}

var outcomes = [...]record.Outcome{record.Converged, record.Stable, record.Untrained, record.Unstable, record.Diverged}

// add keeps nothing of row, whose text and bytes may be SQLite's own.
func (l *runList) add(row []driver.Value) error {
	l.runs = append(l.runs, Run{})
	l.added++
	return l.runs[len(l.runs)-1].scan(row)
}

// scan reads a runRow, and leaves alone what the setup gives.
func (r *Run) scan(row []driver.Value) error {
	r.ID, _ = row[0].(int64)
	r.SetupID, _ = row[2].(int64)
	if err := (*storedKey)(&r.Key).Scan(row[1]); err != nil {
		return err
	}
	r.Seed = record.NoSeed
	if seed, ok := row[8].(int64); ok {
		r.Seed = seed
	}
	outcome, _ := row[9].(string)
	if known := slices.Index(outcomes[:], record.Outcome(outcome)); known >= 0 {
		r.Outcome = outcomes[known]
	} else {
		r.Outcome = record.Outcome(strings.Clone(outcome))
	}
	r.Iterations, _ = row[10].(int64)
	return errors.Join(
		scanNumbers(row[3:], &r.TypedEta, &r.TypedBeta, &r.Eta, &r.EtaScaled, &r.Beta),
		scanNumbers(row[11:], &r.Passes, &r.FinalObjective, &r.FinalGap, &r.FinalRelativeGap, &r.FinalSquaredDistance,
			&r.FinalTestLoss, &r.FinalTestError, &r.IterationsToTolerance, &r.PassesToTolerance, &r.Rate,
			&r.IterationsToSettle, &r.PassesToSettle, &r.InitialGap))
}

func scanNumbers(values []driver.Value, numbers ...*float64) error {
	for i, x := range numbers {
		if err := nullable(x).Scan(values[i]); err != nil {
			return err
		}
	}
	return nil
}

// addSetups completes the runs that were added.
func (l *runList) addSetups(tx *sql.Tx) (err error) {
	setups := map[int64]*setup{}
	rules := map[int64]*record.Rule{0: nil}
	added := l.runs[len(l.runs)-l.added:]
	for i := range added {
		id := added[i].SetupID
		u := setups[id]
		if u == nil {
			if u, err = readSetup(tx, id); err != nil {
				return err
			}
			setups[id] = u
		}
		if _, read := rules[u.methodID]; !read {
			if rules[u.methodID], err = readRule(tx, u.methodID); err != nil {
				return err
			}
		}
		r := &added[i]
		r.Rule = rules[u.methodID]
		r.ProblemID = u.problemID
		r.Problem = u.problem
		r.Method = u.method
		r.Batch = u.batch
		r.Settings = u.settings
		r.External = u.external
	}
	return markAbandoned(tx, added)
}

// appendRuns reads the runs that a query picks. from must give planned_runs as r.
func appendRuns(runs []Run, tx *sql.Tx, from, where string, args ...any) ([]Run, error) {
	list := runList{runs: runs}
	row := make([]driver.Value, runRowWidth)
	fields := make([]any, runRowWidth)
	for i := range row {
		fields[i] = (*any)(&row[i])
	}
	err := each(tx, func(rows *sql.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		return list.add(row)
	}, `SELECT `+runRow+` FROM `+from+withSummaries+` WHERE `+where, args...)
	if err == nil {
		err = list.addSetups(tx)
	}
	return list.runs, err
}

// fillRuns reads the runs with the given ids, in order, into the start of runs, which has room for all.
func fillRuns(runs []Run, tx *sql.Tx, ids []int64) error {
	list := &runList{runs: runs[:0]}
	err := scan(tx, list.add, runRow, inRanges("planned_runs r", "r.id")+withSummaries, sql.Named("ranges", idRanges(ids)))
	if err != nil {
		return err
	}
	return list.addSetups(tx)
}

// inRanges gives the rows of a table whose column is within the idRanges of the argument named ranges.
func inRanges(table, column string) string {
	return `(SELECT key AS low, value AS high FROM json_each(:ranges)) CROSS JOIN ` +
		table + ` ON ` + column + ` BETWEEN CAST(low AS INTEGER) AND high`
}

// idRanges makes a JSON object with the first and last of each stretch of consecutive ids.
// A stretch is read with one search.
func idRanges(ids []int64) string {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	var ranges []string
	for from, to := 0, 1; from < len(ids); to++ {
		if to == len(ids) || ids[to] != ids[to-1]+1 {
			ranges = append(ranges, fmt.Sprintf(`"%d":%d`, ids[from], ids[to-1]))
			from = to
		}
	}
	return "{" + strings.Join(ranges, ",") + "}"
}

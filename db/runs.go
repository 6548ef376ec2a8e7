package db

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
	"time"

	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// Run is a stored run. While it is pending, its numbers are NaN, and it has no Outcome unless it is from outside.
type Run struct {
	record.Run
	record.Summary
	ProblemID int64 // 0 for a run from outside that names no problem
	SetupID   int64 // the same for runs that differ only in η, β and seed
	External  bool  // logged from outside
}

// Pending reports whether the run has no result: it has yet to end, was cut short, or is a parent.
func (r *Run) Pending() bool { return !r.Outcome.IsResult() }

// RunDetail is all that is stored of a run but its series.
type RunDetail struct {
	Run
	Provenance  record.Provenance   // zero while it has no Outcome
	Solved      *record.Problem     // its problem, without Optimum; nil if it has none
	Experiments []record.Experiment // those that hold it; the first describes Solved
	Metrics     []string            // the series that can be read, derived ones too
	Logged      *LoggedDetail       // nil unless it is from outside
}

// Runs returns an experiment's runs by rising id, pending ones too, with all outside runs on its problems.
func (d *DB) Runs(ctx context.Context, experimentID int64) ([]Run, error) {
	ids, err := readValue(ctx, d, func(tx *sql.Tx) ([]int64, error) { return heldIDs(tx, experimentID) })
	if err != nil {
		return nil, err
	}
	return d.fillRuns(ctx, make([]Run, len(ids)), ids)
}

// fillRuns reads the runs with the given ids, which rise, into as many empty ones.
func (d *DB) fillRuns(ctx context.Context, runs []Run, ids []int64) ([]Run, error) {
	const runsPerPart = 4096
	err := d.readParts(ctx, len(ids), runsPerPart, func(tx *sql.Tx, from, to int) error {
		return fillRuns(runs[from:to:to], tx, ids[from:to])
	})
	// A run that was deleted meanwhile leaves its place empty.
	return slices.DeleteFunc(runs, func(r Run) bool { return r.ID == 0 }), err
}

// PendingRuns returns the first so many of an experiment's runs that have not ended.
func (d *DB) PendingRuns(ctx context.Context, experimentID int64, most int) ([]Run, error) {
	return readValue(ctx, d, func(tx *sql.Tx) ([]Run, error) {
		return appendRuns(nil, tx, `members CROSS JOIN planned_runs r ON r.id = members.run_id`,
			`experiment_id = ? AND outcome IS NULL ORDER BY members.run_id LIMIT ?`, experimentID, most)
	})
}

// heldIDs returns the ids of an experiment's members and guests, in order.
func heldIDs(tx *sql.Tx, experimentID int64) (ids []int64, err error) {
	var members, guests string
	err = tx.QueryRow(`SELECT (SELECT coalesce(group_concat(run_id), '') FROM members WHERE experiment_id = ?1),
		(SELECT coalesce(group_concat(run_id), '') FROM guests WHERE experiment_id = ?1)`,
		experimentID).Scan(&members, &guests)
	if err != nil {
		return nil, err
	}
	for text := range strings.FieldsFuncSeq(members+","+guests, func(r rune) bool { return r == ',' }) {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return ids, nil
}

// Run returns the run with the given id or, unless that is a number, the one whose key starts so.
func (d *DB) Run(ctx context.Context, reference string) (RunDetail, error) {
	return d.RunIn(ctx, reference, "")
}

// RunIn is Run as seen from the experiment of the given name, if that holds it, and else from the oldest that does.
func (d *DB) RunIn(ctx context.Context, reference, experiment string) (RunDetail, error) {
	return readValue(ctx, d, func(tx *sql.Tx) (detail RunDetail, err error) {
		if detail.Run, err = findRun(tx, reference); err != nil {
			return detail, err
		}
		err = each(tx, func(rows *sql.Rows) error {
			var e record.Experiment
			err := rows.Scan(&e.ID, &e.Name, &e.Grid)
			detail.Experiments = append(detail.Experiments, e)
			return err
		}, `SELECT id, name, grid FROM experiments e WHERE `+holds("?1")+` ORDER BY name != ?2, id`, detail.ID, experiment)
		if err != nil {
			return detail, err
		}
		detail.Solved, err = detail.problem(tx)
		if err != nil || detail.Outcome == "" {
			return detail, err
		}
		if detail.Provenance, err = readProvenance(tx, detail.ID); err != nil {
			return detail, err
		}
		if detail.Logged, err = readLoggedDetail(tx, detail.ID); err != nil {
			return detail, err
		}
		if detail.Logged != nil {
			detail.Provenance = record.Provenance{Kernel: outside.Source, Time: detail.Logged.Started}
		}
		detail.Metrics, err = readableMetrics(tx, detail.ID, detail.Solved)
		return detail, err
	})
}

func (r *RunDetail) problem(tx *sql.Tx) (*record.Problem, error) {
	if r.ProblemID == 0 {
		return nil, nil
	}
	var experimentID int64
	if len(r.Experiments) > 0 {
		experimentID = r.Experiments[0].ID
	}
	p, err := problemByID(tx, r.ProblemID, experimentID)
	return &p, err
}

func findRun(tx *sql.Tx, reference string) (_ Run, err error) {
	const keyDigits, fewestDigits = 2 * len(record.Key{}), 4
	var runs []Run
	// The id of a deleted run must not lead to another whose key starts with those digits.
	if rest := keyDigits - len(reference); rest != 0 && strings.Trim(reference, "0123456789") == "" {
		runs, err = appendRuns(nil, tx, `planned_runs r`, `r.id = ?1 AND CAST(r.id AS TEXT) = ?1`, reference)
	} else if rest >= 0 && len(reference) >= fewestDigits {
		runs, err = appendRuns(nil, tx, `planned_runs r`, `key BETWEEN unhex(?) AND unhex(?) LIMIT 2`,
			reference+strings.Repeat("0", rest), reference+strings.Repeat("f", rest))
	}
	switch {
	case err != nil:
		return Run{}, err
	case len(runs) == 0:
		return Run{}, notFound(
			"there is no run %q: give a run's id, or at least %d digits of its key with a letter among them",
			reference, fewestDigits)
	case len(runs) > 1:
		return Run{}, mistake.Errorf("the keys of several runs start with %s: give more digits", reference)
	}
	return runs[0], nil
}

func readProvenance(tx *sql.Tx, runID int64) (by record.Provenance, err error) {
	err = each(tx, func(rows *sql.Rows) error {
		var milliseconds int64
		err := rows.Scan(&by.Version, &by.Numerics, &by.Kernel, &milliseconds)
		by.Time = time.UnixMilli(milliseconds)
		return err
	}, `SELECT version, numerics, kernel, time
		FROM summaries JOIN provenance p ON p.id = provenance_id WHERE run_id = ?`, runID)
	return by, err
}

func storeProvenance(tx *sql.Tx, by record.Provenance) (id int64, err error) {
	err = tx.QueryRow(`INSERT INTO provenance (version, numerics, kernel, time) VALUES (?, ?, ?, ?) RETURNING id`,
		by.Version, by.Numerics, by.Kernel, by.Time.UnixMilli()).Scan(&id)
	return id, err
}

func newSummaryInserter(tx *sql.Tx) *inserter {
	return newInserter(tx, "summaries", "run_id, provenance_id, bytes, "+summaryColumns)
}

func addSummary(in *inserter, runID int64, provenanceID any, bytes int64, s *record.Summary) error {
	return in.add(runID, provenanceID, bytes, string(s.Outcome), s.Iterations,
		s.Passes, s.FinalObjective, s.FinalGap, s.FinalRelativeGap,
		s.FinalSquaredDistance, s.FinalTestLoss, s.FinalTestError, s.IterationsToTolerance, s.PassesToTolerance, s.Rate,
		s.IterationsToSettle, s.PassesToSettle, s.InitialGap)
}

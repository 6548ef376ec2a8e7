package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"
)

// Cross is the runs on some problems that have one of the values of η or of β as typed, or a default for either.
type Cross struct {
	Problems    []int64
	Etas, Betas []float64
}

func (c *Cross) where() (condition string, args []any) {
	if c == nil {
		return "TRUE", nil
	}
	// The numbers are bound, since SQLite may round one that it reads from text.
	among := func(column string, values []float64) string {
		for _, x := range values {
			args = append(args, x)
		}
		return column + " IS NULL OR " + column + " IN (NULL" + strings.Repeat(",?", len(values)) + ")"
	}
	condition = "(" + among("typed_eta", c.Etas) + " OR " + among("typed_beta", c.Betas) + ") AND problem_id" + inList
	return condition, append(args, idList(c.Problems))
}

// EachComputedRun calls do on an experiment's runs, pending ones too, apart from those from outside; with
// a Cross, only on those. The runs of a problem come together; among them those that differ only in η, β and seed;
// and among those the seeds of a setting, by rising id. A run has its ProblemID but not its Problem, and do must not keep it.
func (d *DB) EachComputedRun(ctx context.Context, experimentID int64, only *Cross, do func(*Run) error) error {
	condition, args := only.where()
	var run Run
	var setupID int64
	take := func(row []driver.Value) error {
		if id, _ := row[2].(int64); id != setupID {
			u := row[runRowWidth:]
			method, _ := u[1].(string)
			batch, _ := u[2].(int64)
			settings, _ := u[3].(string)
			run.ProblemID, _ = u[0].(int64)
			setupID, run.Method, run.Batch, run.Settings = id, strings.Clone(method), int(batch), strings.Clone(settings)
		}
		if err := run.scan(row); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return do(&run)
	}
	inOrder := func(tx *sql.Tx) error {
		return scan(tx, take, runRow+`, problem_id, method, batch, settings`, `(
			SELECT r.id AS next FROM members CROSS JOIN planned_runs r ON r.id = run_id CROSS JOIN setups u ON u.id = setup_id
			WHERE experiment_id = ? AND NOT external AND `+condition+` ORDER BY problem_id, setup_id, typed_eta, typed_beta, r.id)
			CROSS JOIN planned_runs r ON r.id = next CROSS JOIN setups u ON u.id = setup_id`+withSummaries, append([]any{experimentID}, args...)...)
	}
	return d.read(ctx, func(tx *sql.Tx) error {
		err := inOrder(tx)
		if setupID != 0 || !hasCode(err, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) {
			return err
		}
		// No run has been taken, and there was no room for the sort's temporary file.
		if _, err := tx.Exec(`PRAGMA temp_store = MEMORY`); err != nil {
			return err
		}
		return inOrder(tx)
	})
}

// outsideMembers gives the members that are from outside, with planned_runs as r. Its first table spares most databases the search.
const outsideMembers = `(SELECT 1 FROM setups WHERE external LIMIT 1) CROSS JOIN members
	CROSS JOIN planned_runs r ON r.id = members.run_id CROSS JOIN setups u ON u.id = r.setup_id AND u.external`

// RunsFromOutside returns the runs of Runs that EachComputedRun leaves out.
func (d *DB) RunsFromOutside(ctx context.Context, experimentID int64) ([]Run, error) {
	return readValue(ctx, d, func(tx *sql.Tx) ([]Run, error) {
		return appendRuns(nil, tx, `planned_runs r`, `r.id IN (
			SELECT run_id FROM `+outsideMembers+` WHERE experiment_id = ?1
			UNION ALL SELECT run_id FROM guests WHERE experiment_id = ?1) ORDER BY r.id`, experimentID)
	})
}

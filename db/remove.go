package db

import (
	"context"
	"database/sql"
	"slices"

	"tracker/runner/support/mistake"
)

// Removal says what was deleted.
type Removal struct {
	Runs   int   // finished ones, and all from outside
	Shared int   // of the experiment's runs, those that stay because another holds them
	Freed  int64 // bytes by which the database and its artifacts shrank
}

const (
	unusedRuns = `SELECT id FROM planned_runs
		WHERE id NOT IN (SELECT run_id FROM members UNION ALL SELECT run_id FROM confirming
		UNION ALL SELECT run_id FROM outside_runs WHERE run_id NOT NULL)`
	// gridRuns counts rows with a run_id as users count runs, without those of confirmation.
	gridRuns = `count(*) FILTER (WHERE run_id NOT IN (SELECT run_id FROM off_grid))`
)

// holds is true where the experiment e has a run, in its grid or to confirm it. Neither table has an index by run.
func holds(runID string) string {
	row := ` WHERE experiment_id = e.id AND run_id = ` + runID
	return `EXISTS (SELECT 1 FROM members` + row + ` UNION ALL SELECT 1 FROM confirming` + row + `)`
}

// Unused returns the count and size of the finished runs that no experiment holds.
func (d *DB) Unused(ctx context.Context) (runs int, bytes int64, err error) {
	err = d.read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRow(`SELECT `+gridRuns+`, coalesce(sum(bytes), 0) FROM summaries WHERE run_id IN (`+unusedRuns+`)`).
			Scan(&runs, &bytes)
	})
	return runs, bytes + Size(int64(runs), 0, 0), err
}

// Removals returns a number that differs after any run is deleted.
func (d *DB) Removals(ctx context.Context) (count int64, err error) {
	err = d.read(ctx, func(tx *sql.Tx) error { return tx.QueryRow(`SELECT removals FROM changes`).Scan(&count) })
	return count, err
}

// Remove deletes an experiment, given by name or id, with the runs that no other holds.
func (d *DB) Remove(ctx context.Context, reference string) (Removal, error) {
	return d.remove(ctx, func(tx *sql.Tx) ([]int64, error) {
		id, err := findExperiment(tx, reference)
		if err != nil {
			return nil, err
		}
		owners, err := d.owners(tx)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(owners, func(o owner) bool { return o.alive && o.experimentID == id }) {
			return nil, mistake.Errorf("the experiment %s is running: stop it or let it finish first", reference)
		}
		runs, err := column[int64](tx, `SELECT run_id FROM members WHERE experiment_id = ?1
			UNION SELECT run_id FROM confirming WHERE experiment_id = ?1
			UNION SELECT run_id FROM outside_runs WHERE experiment_id = ?1 AND run_id NOT NULL`, id)
		if err != nil {
			return nil, err
		}
		if _, err := tx.Exec(`DELETE FROM experiments WHERE id = ?`, id); err != nil {
			return nil, err
		}
		return runs, describeProblems(tx)
	})
}

// RemoveUnused deletes the runs that no experiment holds.
func (d *DB) RemoveUnused(ctx context.Context) (Removal, error) {
	return d.remove(ctx, func(tx *sql.Tx) ([]int64, error) { return column[int64](tx, unusedRuns) })
}

// remove deletes those of the candidates that nothing holds. It takes many short transactions, so
// that it needs little free space and keeps no other writer waiting.
func (d *DB) remove(ctx context.Context, candidates func(*sql.Tx) ([]int64, error)) (removal Removal, err error) {
	const runsAtOnce = 256
	if err := d.writer.exec(`PRAGMA foreign_keys = ON`); err != nil {
		return removal, d.explain(err)
	}
	defer d.writer.exec(`PRAGMA foreign_keys = OFF`)
	var runs []int64
	var before int64
	err = d.write(ctx, func(tx *sql.Tx) (err error) {
		if before, _, err = usage(tx); err != nil {
			return err
		}
		if _, err := d.buryOwners(tx); err != nil {
			return err
		}
		runs, err = candidates(tx)
		return err
	})
	if err != nil {
		return removal, err
	}
	for some := range slices.Chunk(runs, runsAtOnce) {
		var kept, finished int
		err := d.write(ctx, func(tx *sql.Tx) (err error) {
			kept, finished, err = d.deleteUnheld(tx, some)
			return err
		})
		if err != nil {
			return removal, err
		}
		removal.Runs += finished
		removal.Shared += kept
	}
	if err := d.write(ctx, deleteOrphans); err != nil {
		return removal, err
	}
	after, err := d.shrink(ctx)
	if err != nil {
		return removal, err
	}
	removal.Freed, err = d.tidyArtifacts(ctx)
	removal.Freed += max(0, before-after)
	return removal, err
}

func (d *DB) deleteUnheld(tx *sql.Tx, runs []int64) (kept, finished int, err error) {
	if _, err := d.buryOwners(tx); err != nil {
		return 0, 0, err
	}
	unheld, err := column[int64](tx, `SELECT value FROM json_each(?) j
		WHERE NOT EXISTS (SELECT 1 FROM experiments e WHERE `+holds("j.value")+
		`) AND value NOT IN (SELECT run_id FROM claims)`, idList(runs))
	if err != nil {
		return 0, 0, err
	}
	err = tx.QueryRow(`SELECT `+gridRuns+` FROM summaries WHERE run_id`+inList, idList(unheld)).Scan(&finished)
	if err != nil {
		return 0, 0, err
	}
	_, err = tx.Exec(`UPDATE changes SET removals = removals + 1;
		DELETE FROM planned_runs WHERE id`+inList, idList(unheld))
	if err != nil {
		return 0, 0, err
	}
	err = tx.QueryRow(`SELECT `+gridRuns+` FROM (SELECT id AS run_id FROM planned_runs WHERE id`+inList+`)`,
		idList(runs)).Scan(&kept)
	return kept, finished, err
}

func deleteOrphans(tx *sql.Tx) error {
	_, err := tx.Exec(`DELETE FROM setups WHERE id NOT IN (SELECT setup_id FROM planned_runs);
		DELETE FROM methods WHERE id NOT IN (SELECT method_id FROM setups WHERE method_id NOT NULL);
		DELETE FROM problems WHERE id NOT IN (
			SELECT problem_id FROM experiment_problems UNION SELECT problem_id FROM setups WHERE problem_id NOT NULL);
		DELETE FROM provenance WHERE NOT EXISTS (SELECT 1 FROM owners) AND id NOT IN (
			SELECT provenance_id FROM summaries WHERE provenance_id NOT NULL)`)
	return err
}

// usage returns the database's size, and how much of it is free.
func usage(tx *sql.Tx) (size, free int64, err error) {
	err = tx.QueryRow(`SELECT page_count * page_size, freelist_count * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&size, &free)
	return size, free, err
}

// shrink gives the free pages back to the file system, and returns the size that is left.
func (d *DB) shrink(ctx context.Context) (size int64, err error) {
	for free, previous := int64(1), int64(-1); err == nil && free > 0 && size != previous; {
		previous = size
		err = d.write(ctx, func(tx *sql.Tx) (err error) {
			if err := freeSomePages(tx); err != nil {
				return err
			}
			size, free, err = usage(tx)
			return err
		})
	}
	return size, err
}

func freeSomePages(tx *sql.Tx) error {
	// The pragma frees a page at each step.
	return each(tx, func(*sql.Rows) error { return nil }, `PRAGMA incremental_vacuum(512)`)
}

package db

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"slices"

	sqlite3 "modernc.org/sqlite/lib"
)

// EachComputedBatch calls do on an experiment's runs, so many at a time, pending ones too, apart from those from
// outside. The batches follow each other by problem, setup, β, η and id, and each is in the order of its ids.
// do must not keep one.
func (d *DB) EachComputedBatch(ctx context.Context, experimentID int64, size int, do func([]Run) error) error {
	ids, err := readValue(ctx, d, func(tx *sql.Tx) ([]int64, error) { return idsAlongLines(ctx, tx, experimentID) })
	if err != nil {
		return err
	}
	room := make([]Run, min(size, len(ids)))
	for some := range slices.Chunk(ids, size) {
		slices.Sort(some)
		clear(room)
		runs, err := d.fillRuns(ctx, room[:len(some)], some)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := do(runs); err != nil {
			return err
		}
	}
	return nil
}

func idsAlongLines(ctx context.Context, tx *sql.Tx, experimentID int64) (ids []int64, err error) {
	read := func() error {
		return scan(tx, func(row []driver.Value) error {
			id, _ := row[0].(int64)
			ids = append(ids, id)
			return ctx.Err()
		}, `id`, `(SELECT r.id FROM members CROSS JOIN planned_runs r ON r.id = run_id CROSS JOIN setups u ON u.id = setup_id
			WHERE experiment_id = ? AND NOT external ORDER BY problem_id, setup_id, typed_beta, typed_eta, r.id)`, experimentID)
	}
	err = read()
	if len(ids) > 0 || !hasCode(err, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) {
		return ids, err
	}
	// There was no room for the sort's temporary file.
	if _, err := tx.Exec(`PRAGMA temp_store = MEMORY`); err != nil {
		return nil, err
	}
	err = read()
	return ids, err
}

// outsideMembers gives the members that are from outside, with planned_runs as r.
// Its first table spares most databases the search.
const outsideMembers = `(SELECT 1 FROM setups WHERE external LIMIT 1) CROSS JOIN members
	CROSS JOIN planned_runs r ON r.id = members.run_id CROSS JOIN setups u ON u.id = r.setup_id AND u.external`

// RunsFromOutside returns the runs of Runs that EachComputedBatch leaves out.
func (d *DB) RunsFromOutside(ctx context.Context, experimentID int64) ([]Run, error) {
	return readValue(ctx, d, func(tx *sql.Tx) ([]Run, error) {
		return appendRuns(nil, tx, `planned_runs r`, `r.id IN (
			SELECT run_id FROM `+outsideMembers+` WHERE experiment_id = ?1
			UNION ALL SELECT run_id FROM guests WHERE experiment_id = ?1) ORDER BY r.id`, experimentID)
	})
}

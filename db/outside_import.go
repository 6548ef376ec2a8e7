package db

import (
	"context"
	"database/sql"
	"io"
	"path/filepath"
	"slices"

	"tracker/runner/outside"
	"tracker/runner/record"
)

// EachWholeOutsideRun calls do on those of the runs that are stored, each with all its values.
func (d *DB) EachWholeOutsideRun(ctx context.Context, keys []record.Key, do func(outside.Run) error) error {
	for some := range slices.Chunk(keys, runsPerStatement) {
		err := d.read(ctx, func(tx *sql.Tx) error {
			ids, err := column[int64](tx, `SELECT id FROM outside_runs WHERE key IN (SELECT unhex(value) FROM json_each(?))`,
				keyList(some))
			if err != nil {
				return err
			}
			return eachWholeGroup(tx, ids, func(runs []loggedRun) error {
				for _, run := range runs {
					if err := do(run.Run); err != nil {
						return err
					}
				}
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ImportArtifact is StoreArtifact for a file that was logged at an earlier time. Its run is not heard from now.
func (d *DB) ImportArtifact(ctx context.Context, owner, path string, logged int64, contents io.Reader) error {
	return d.storeArtifact(ctx, owner, path, logged, contents)
}

// ReadForeign reads another program's SQLite database as it stands at one moment, and cannot write to it.
func ReadForeign(ctx context.Context, path string, read func(*sql.Tx) error) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	pool := connect(path, "mode=ro&_pragma=busy_timeout(30000)")
	defer pool.Close()
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	return read(tx)
}

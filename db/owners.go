package db

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	sqlite3 "modernc.org/sqlite/lib"
)

// owner is a process that computes runs. It shows that it lives by holding a lock, which the
// system drops however the process ends. The lock is SQLite's, on an empty file, and so works
// wherever the database does.
type owner struct {
	id, experimentID int64
	alive            bool
}

func (d *DB) lockPath(ownerID int64) string { return fmt.Sprintf("%s-owner-%d", d.path, ownerID) }

// holdLock takes an owner's lock until release is called.
func (d *DB) holdLock(ownerID int64) (release func(), err error) {
	path := d.lockPath(ownerID)
	pool := connect(path, "mode=rwc&_txlock=exclusive&_pragma=busy_timeout(5000)&_pragma=journal_mode(OFF)")
	tx, err := pool.Begin()
	if err != nil {
		pool.Close()
		return nil, err
	}
	return func() {
		tx.Rollback()
		pool.Close()
		os.Remove(path)
	}, nil
}

// alive errs on the side of life: a run is never taken from a process that may be computing it.
func (d *DB) alive(ownerID int64) bool {
	path := d.lockPath(ownerID)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return false
	}
	pool := connect(path, "mode=ro")
	defer pool.Close()
	_, err := pool.Exec(`PRAGMA schema_version`)
	return hasCode(err, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN)
}

func (d *DB) owners(tx *sql.Tx) (owners []owner, err error) {
	err = each(tx, func(rows *sql.Rows) error {
		var o owner
		err := rows.Scan(&o.id, &o.experimentID)
		o.alive = d.alive(o.id)
		owners = append(owners, o)
		return err
	}, `SELECT id, experiment_id FROM owners`)
	return owners, err
}

// buryOwners frees the claims of processes that have died, and returns how many live.
func (d *DB) buryOwners(tx *sql.Tx) (living int, err error) {
	owners, err := d.owners(tx)
	if err != nil {
		return 0, err
	}
	for _, o := range owners {
		if o.alive {
			living++
			continue
		}
		if err := dropOwner(tx, o.id); err != nil {
			return 0, err
		}
		os.Remove(d.lockPath(o.id))
	}
	return living, nil
}

func dropOwner(tx *sql.Tx, id int64) error {
	if _, err := tx.Exec(`DELETE FROM claims WHERE owner_id = ?1; DELETE FROM owners WHERE id = ?1`, id); err != nil {
		return err
	}
	return dropSuperseded(tx)
}

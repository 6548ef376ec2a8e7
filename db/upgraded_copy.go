package db

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"runtime"
	"slices"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	"tracker/migrations"
	"tracker/runner/support/mistake"
)

// bulkTables hold nearly all of a database's bytes, and are the same in every format that has them.
var bulkTables = []string{"chunks", "checkpoints", "outside_values", "outside_batches"}

// upgradedCopy shows a file of an older format in the newest, without writing to any disk. It is a
// database in memory with all but the bulkTables, which SQLite then finds in the attached file.
type upgradedCopy struct {
	name    string  // connections that give it share the memory
	file    string  // the address to attach
	direct  *sql.DB // connections to the file itself, one of which must close last since only they can tidy its WAL away
	pool    *sql.DB
	keeper  *sql.Conn // the memory lasts while a connection is open
	changes int64     // the file's count when it was copied
}

// upgradeInMemory makes d read from an upgradedCopy.
func (d *DB) upgradeInMemory(ctx context.Context) (err error) {
	// An attached database would otherwise be looked for in memory too.
	files := "unix"
	if runtime.GOOS == "windows" {
		files = "win32"
	}
	options := "mode=ro"
	if d.reading == frozenOptions {
		options = frozenOptions
	}
	c := &upgradedCopy{name: rand.Text(), file: address(d.path, options+"&vfs="+files), direct: d.readers}
	c.pool = sql.OpenDB(c.connector(d.readers.Driver(), "&_pragma=temp_store(MEMORY)"))
	err = d.whileBusy(ctx, forWriter, func() (err error) {
		c.keeper, err = c.pool.Conn(ctx)
		return err
	})
	if err != nil {
		c.pool.Close()
		return err
	}
	d.copy = c
	d.readers = sql.OpenDB(c.connector(c.direct.Driver(), "&_query_only=1"))
	d.readers.SetMaxIdleConns(idleConnections)
	err = d.whileBusy(ctx, forWriter, func() error {
		return transact(c.keeper, func(tx *sql.Tx) error { return c.fill(ctx, tx) })
	})
	if err == nil {
		// Only reads may hold the file, or CloseWhenIdle could not let go of it.
		c.direct.SetMaxIdleConns(0)
		_, err = c.keeper.ExecContext(ctx, `DETACH file`)
	}
	if hasCode(err, sqlite3.SQLITE_FULL) {
		return mistake.Errorf("%[1]s is from an older release, and has too many runs to be read as it is: "+
			"upgrade it with 'tracker merge %[1]s --db %[1]s'", d.name)
	}
	return err
}

func (c *upgradedCopy) connector(of driver.Driver, options string) connector {
	attach := `ATTACH '` + strings.ReplaceAll(c.file, `'`, `''`) + `' AS file`
	return connector{of, address(c.name, "vfs=memdb&"+briefWait+options), attach}
}

func (c *upgradedCopy) fill(ctx context.Context, tx *sql.Tx) error {
	// Another process may have upgraded the file since it was opened.
	var format int
	if err := tx.QueryRow(`PRAGMA file.user_version`).Scan(&format); err != nil {
		return err
	}
	if err := runScripts(tx, migrations.Scripts()[:min(format, newestFormat)]); err != nil {
		return err
	}
	tables, err := column[string](tx,
		`SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'`)
	if err != nil {
		return err
	}
	for _, table := range tables {
		statement := `DELETE FROM main.TABLE; INSERT INTO main.TABLE SELECT * FROM file.TABLE`
		if slices.Contains(bulkTables, table) {
			statement = `DROP TABLE main.TABLE`
		}
		if _, err := tx.ExecContext(ctx, strings.ReplaceAll(statement, ".TABLE", "."+table)); err != nil {
			return err
		}
	}
	if err := tx.QueryRow(`SELECT count FROM changes`).Scan(&c.changes); err != nil {
		return err
	}
	return upgrade(ctx, tx, min(format, newestFormat))
}

func (c *upgradedCopy) close() error {
	c.direct.Exec(`PRAGMA schema_version`)
	return errors.Join(c.keeper.Close(), c.pool.Close(), c.direct.Close())
}

// Outdated reports whether the file was of an older format when it was opened, and has been written
// to since. Only opening it again shows what was written.
func (d *DB) Outdated(ctx context.Context) bool {
	if d.copy == nil {
		return false
	}
	var changes int64
	err := d.readers.QueryRowContext(ctx, `SELECT count FROM file.changes`).Scan(&changes)
	return err == nil && changes != d.copy.changes
}

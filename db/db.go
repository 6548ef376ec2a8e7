// Package db stores experiments, runs and their series in one SQLite file, and reads them back.
package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	sqlite3 "modernc.org/sqlite/lib"

	"tracker/runner/support/mistake"
)

// DB is an open database. It is safe for use by many goroutines, beside other processes.
type DB struct {
	name    string // as the user gave it, for messages
	path    string // absolute, without symbolic links
	readers *sql.DB
	reading string        // the options of a connection that reads
	writer  *writer       // nil after Open
	copy    *upgradedCopy // nil unless Open found an older format
	shared  bool          // other machines use the file

	pinned      os.FileInfo // these two are set by CloseWhenIdle
	stopClosing func()

	waitExplained atomic.Int64 // when, in Unix seconds
}

const (
	readOptions = "mode=rw&_query_only=1&" + briefWait
	// frozenOptions read the file alone, with no locks, and make no file beside it.
	frozenOptions = "mode=ro&immutable=1"
)

// Create opens a database for writing, making it if need be.
func Create(ctx context.Context, path string) (*DB, error) { return create(ctx, path, false) }

// CreateShared is Create for a database that other machines are going to use, wherever it lies.
func CreateShared(ctx context.Context, path string) (*DB, error) { return create(ctx, path, true) }

func create(ctx context.Context, path string, shared bool) (*DB, error) {
	d, err := locate(ctx, path)
	if err != nil {
		return nil, err
	}
	d.shared = shared || networked(nearestExisting(d.path))
	if d.shared {
		if err := d.leaveWAL(ctx); err != nil {
			return nil, d.explain(err)
		}
	}
	if err := os.MkdirAll(filepath.Dir(d.path), 0o777); err != nil {
		return nil, mistake.Errorf("cannot make %s: %w", path, err)
	}
	if d.writer, err = newWriter(ctx, d); err != nil {
		return nil, d.explain(err)
	}
	d.readers = connect(d.path, d.reading)
	return d, nil
}

// Open opens a database for reading, in the newest format, and leaves the file as it is. Where
// there is none, the error is fs.ErrNotExist.
func Open(ctx context.Context, path string) (*DB, error) {
	d, format, err := openAsStored(ctx, path)
	if err != nil || format == newestFormat {
		return d, err
	}
	if err := d.upgradeInMemory(ctx); err != nil {
		d.Close()
		return nil, d.explain(err)
	}
	return d, nil
}

func openAsStored(ctx context.Context, path string) (_ *DB, format int, err error) {
	d, err := locate(ctx, path)
	if err != nil {
		return nil, 0, err
	}
	if _, err := os.Stat(d.path); errors.Is(err, fs.ErrNotExist) {
		return nil, 0, noDatabase(path)
	}
	if networked(nearestExisting(d.path)) {
		// One who may not write to the file can still read it, and reading will meet any other error again.
		_ = d.leaveWAL(ctx)
	}
	d.readers = connect(d.path, d.reading)
	err = d.whileBusy(ctx, forWriter, func() (err error) {
		format, err = d.format(ctx, d.readers)
		return err
	})
	// In a read-only folder or on a full disk, SQLite cannot make the WAL's index.
	if hasCode(err, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL) &&
		fileSize(d.path+"-wal")+fileSize(d.path+"-journal") == 0 {
		d.readers.Close()
		d.reading = frozenOptions
		d.readers = connect(d.path, d.reading)
		format, err = d.format(ctx, d.readers)
	}
	if err == nil && format == 0 {
		err = noDatabase(path)
	}
	if err != nil {
		d.readers.Close()
		return nil, 0, d.explain(err)
	}
	return d, format, nil
}

// Edit opens for writing a database that must exist.
func Edit(ctx context.Context, path string) (*DB, error) {
	d, _, err := openAsStored(ctx, path)
	if err != nil {
		return nil, err
	}
	d.Close()
	return Create(ctx, path)
}

// locate resolves a path, and refuses a file that is plainly not ours before SQLite can touch it.
func locate(ctx context.Context, path string) (*DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &DB{name: path, path: absolute, reading: readOptions}
	info, err := os.Stat(absolute)
	if err != nil {
		return d, nil
	}
	// SQLite would take a file of one byte for an empty database.
	if !info.Mode().IsRegular() || info.Size() == 1 {
		return nil, d.foreign()
	}
	if d.path, err = filepath.EvalSymlinks(absolute); err != nil {
		return nil, err
	}
	frozen := connect(d.path, frozenOptions)
	defer frozen.Close()
	// Any other error may come of reading without locks; the real connection will tell.
	if _, err := d.format(ctx, frozen); mistake.Is(err) {
		return nil, err
	}
	return d, nil
}

// Close closes the database. The last process to do so leaves it as a single file.
func (d *DB) Close() error {
	if d.stopClosing != nil {
		d.stopClosing()
	}
	err := d.readers.Close()
	if d.writer != nil {
		err = errors.Join(err, d.writer.close())
	}
	if d.copy != nil {
		err = errors.Join(err, d.copy.close())
	}
	return err
}

// Path returns the file's absolute path.
func (d *DB) Path() string { return d.path }

// Is reports whether path names the database's file, in whatever way.
func (d *DB) Is(path string) bool { return sameFile(d.path, path) }

// Changes returns a number that differs after every write by any process.
func (d *DB) Changes(ctx context.Context) (count int64, err error) {
	err = d.read(ctx, func(tx *sql.Tx) error { return tx.QueryRow(`SELECT count FROM changes`).Scan(&count) })
	return count, err
}

// read calls do on one consistent state of the database.
func (d *DB) read(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := d.beginRead(ctx)
	if err != nil {
		return d.explain(err)
	}
	defer tx.Rollback()
	return d.explain(do(tx))
}

// readParts cuts a long read of count items into short ones, which share the cores and let the WAL
// start over between them.
func (d *DB) readParts(ctx context.Context, count, perPart int, do func(tx *sql.Tx, from, to int) error) error {
	parts, ctx := errgroup.WithContext(ctx)
	parts.SetLimit(min(runtime.GOMAXPROCS(0), idleConnections))
	for from := 0; from < count; from += perPart {
		parts.Go(func() error {
			return d.read(ctx, func(tx *sql.Tx) error { return do(tx, from, min(from+perPart, count)) })
		})
	}
	return parts.Wait()
}

const idleConnections = 8

// connect prepares a pool of connections; the first use opens the file.
func connect(path, options string) *sql.DB {
	pool, err := sql.Open("sqlite", address(path, options))
	if err != nil {
		panic(fmt.Sprint("the SQLite driver refuses its options: ", err))
	}
	pool.SetMaxIdleConns(idleConnections)
	return pool
}

// connector opens connections of a given driver, and runs a statement on each before its first use.
type connector struct {
	driver         driver.Driver
	address, setup string
}

func (c connector) Driver() driver.Driver { return c.driver }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.driver.Open(c.address)
	if err != nil {
		return nil, err
	}
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, c.setup, nil); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func address(path, options string) string {
	slashed := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: slashed, RawQuery: options + "&_dqs=0"}).String()
}

// fileSize is 0 for a file that does not exist.
func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

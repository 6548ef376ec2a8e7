package db

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"tracker/runner/support/mistake"
)

// ErrNotFound is behind the error for an experiment, problem or run that the database lacks.
var ErrNotFound = errors.New("not found")

func notFound(format string, args ...any) error {
	return mistake.OfKind(ErrNotFound, format, args...)
}

func noDatabase(path string) error {
	return mistake.OfKind(fs.ErrNotExist,
		"there is no database at %s: make one with 'tracker run grid.toml', or name another with --db", path)
}

// DamagedError says that a run's stored series is not what was written.
type DamagedError struct {
	RunID  int64
	Metric string // empty where it is not known
}

func (e *DamagedError) Error() string {
	series := "a series"
	if e.Metric != "" {
		series = "the series " + e.Metric
	}
	return fmt.Sprintf("%s of run %d is damaged: run its grid again to compute it anew", series, e.RunID)
}

// hasCode reports whether err is SQLite's, with one of the given primary result codes.
func hasCode(err error, codes ...int) bool {
	var e *sqlite.Error
	return errors.As(err, &e) && slices.Contains(codes, e.Code()&0xff)
}

// explain puts an error of SQLite's in the user's terms. It leaves other errors as they are.
func (d *DB) explain(err error) error {
	const littleRoom = 1 << 20
	switch {
	case !errors.As(err, new(*sqlite.Error)):
		return err
	case hasCode(err, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
		free, statErr := FreeSpace(d.path)
		if hasCode(err, sqlite3.SQLITE_FULL) || statErr == nil && free < littleRoom {
			return fmt.Errorf("%s: the disk is full; what was stored is safe, so free some space and repeat the command", d.name)
		}
	case hasCode(err, sqlite3.SQLITE_CORRUPT):
		return fmt.Errorf("%[1]s is damaged (%[2]v): save its whole runs with 'tracker merge %[1]s --db new.db', "+
			"and go on with that file", d.name, err)
	}
	if hasCode(err, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM) {
		return mistake.Errorf("%s: %v; check the permissions of the file and its folder, or name another with --db",
			d.name, err)
	}
	return fmt.Errorf("%s: %v", d.name, err)
}

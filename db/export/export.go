// Package export writes the database's public tables, and query results, in formats that other tools read.
package export

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tracker/db"
	"tracker/runner/support/mistake"
	"tracker/runner/support/wholefile"
)

// Options say what to export.
type Options struct {
	db.Filter
	Table    string // empty for all in SQLite, and for iterates in the formats that hold one table
	Force    bool   // replace an existing file
	Progress func(share float64)
}

// Result says what was written.
type Result struct {
	Runs int
	Rows map[string]int64 // by table
}

// tableWriter writes one table of a file.
type tableWriter interface {
	Row(values []any) error
	Iterates(*db.Iterates) error
	Close() error
}

// format is a kind of file.
type format struct {
	oneTable bool
	// growth is about how many bytes it takes for a byte of packed series, at the least.
	growth float64
	// start begins a file of the given tables, and returns what opens each of them in turn.
	start func(*output, []db.Table) (func(db.Table) (tableWriter, error), error)
}

var (
	sqliteFormat = format{growth: 1.9, start: startSQLite}
	formats      = map[string]format{
		".sqlite": sqliteFormat, ".sqlite3": sqliteFormat, ".db": sqliteFormat,
		".parquet": {oneTable: true, growth: 0.9, start: startParquet},
		".csv":     {oneTable: true, growth: 3.5, start: startCSV},
	}
)

// Tables writes one snapshot of the public tables to a file, in the format that its name ends with.
func Tables(ctx context.Context, d *db.DB, path string, o Options) (Result, error) {
	f, known := formats[strings.ToLower(filepath.Ext(path))]
	if !known {
		return Result{}, mistake.Errorf("%s: the file's name must end in .sqlite, .db, .parquet, .csv or .npz", path)
	}
	tables, err := f.choose(o.Table)
	if err != nil {
		return Result{}, err
	}
	if err := checkTarget(d, path, o.Force); err != nil {
		return Result{}, err
	}
	snapshot, err := d.Snapshot(ctx)
	if err != nil {
		return Result{}, err
	}
	defer snapshot.Close()
	selection, err := snapshot.Select(o.Filter)
	if err != nil {
		return Result{}, err
	}
	result := Result{Runs: selection.Runs, Rows: map[string]int64{}}
	return result, replace(d, path, o.Force, func(file *output) error {
		// By now, what a killed export left takes no room.
		if slices.ContainsFunc(tables, isIterates) {
			if err := checkSpace(path, f.growth*float64(selection.Bytes)/float64(max(o.Every, 1))); err != nil {
				return err
			}
		}
		open, err := f.start(file, tables)
		if err != nil {
			return err
		}
		for _, t := range tables {
			out, err := open(t)
			if err != nil {
				return err
			}
			if result.Rows[t.Name], err = copyTable(selection, t, out, o.Progress); err != nil {
				return err
			}
			if err := out.Close(); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

func isIterates(t db.Table) bool { return t.Name == db.IteratesTable.Name }

func (f format) choose(name string) ([]db.Table, error) {
	if name == "" && f.oneTable {
		name = db.IteratesTable.Name
	}
	tables := slices.DeleteFunc(slices.Clone(db.Tables), func(t db.Table) bool { return name != "" && !strings.EqualFold(t.Name, name) })
	if len(tables) == 0 {
		return nil, mistake.Errorf("there is no table %q; the tables are %s", name, db.TableNames())
	}
	return tables, nil
}

func copyTable(s *db.Selection, t db.Table, out tableWriter, progress func(float64)) (rows int64, err error) {
	if isIterates(t) {
		err = s.Iterates(func(block *db.Iterates, share float64) error {
			rows += int64(len(block.Iterations))
			if progress != nil {
				progress(share)
			}
			return out.Iterates(block)
		})
	} else {
		err = s.Rows(t, func(values []any) error {
			rows++
			return out.Row(values)
		})
	}
	return rows, err
}

func checkSpace(path string, needed float64) error {
	free, err := db.FreeSpace(wholefile.Target(path))
	if err == nil && needed > float64(free) {
		return mistake.Errorf("%s needs about %s, and its disk has %s free: export less with --every, --where or --experiment",
			path, humanize.Bytes(uint64(needed)), humanize.Bytes(uint64(free)))
	}
	return nil
}

package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"iter"
	"math"
	"slices"
	"strings"

	"tracker/runner/outside"
	"tracker/runner/record"
)

// OutsideRun returns a run as its client logged it. The cost does not grow with the run's length.
func (d *DB) OutsideRun(ctx context.Context, key record.Key) (outside.Run, error) {
	return readValue(ctx, d, func(tx *sql.Tx) (outside.Run, error) { return readOutsideRun(tx, key) })
}

// OutsideRuns returns all the runs that clients have logged to an experiment.
func (d *DB) OutsideRuns(ctx context.Context, experimentID int64) ([]outside.Run, error) {
	return readValue(ctx, d, func(tx *sql.Tx) ([]outside.Run, error) {
		runs, err := selectLatest(tx, `o.experiment_id = ?`, experimentID)
		return asLogged(runs), err
	})
}

// OutsideValues returns every value that a run has logged to a series, by step and then by time.
func (d *DB) OutsideValues(ctx context.Context, key record.Key, series string) ([]outside.Value, error) {
	return readValue(ctx, d, func(tx *sql.Tx) ([]outside.Value, error) {
		id, _, err := findOutsideRun(tx, key)
		if err != nil {
			return nil, err
		}
		byRun, err := readValues(tx, `run_id = ? AND series = ?`, id, series)
		return byRun[id].values, err
	})
}

func noOutsideRun(key record.Key) error {
	return notFound("no run with the id %s was logged here", key)
}

func findOutsideRun(tx *sql.Tx, key record.Key) (id int64, status outside.Status, err error) {
	err = tx.QueryRow(`SELECT id, status FROM outside_runs WHERE key = ?`, key[:]).Scan(&id, &status)
	if errors.Is(err, sql.ErrNoRows) {
		err = noOutsideRun(key)
	}
	return id, status, err
}

func readOutsideRun(tx *sql.Tx, key record.Key) (outside.Run, error) {
	runs, err := selectLatest(tx, `o.key = ?`, key[:])
	if err != nil {
		return outside.Run{}, err
	}
	if len(runs) == 0 {
		return outside.Run{}, noOutsideRun(key)
	}
	return runs[0].Run, nil
}

// loggedRun is a run with its places in the database.
type loggedRun struct {
	outside.Run
	id, runID int64 // of outside_runs, and of planned_runs or else 0
	isParent  bool
	rows      int // of outside_batches, for a whole run
}

func asLogged(runs []loggedRun) []outside.Run {
	logged := make([]outside.Run, len(runs))
	for i := range runs {
		logged[i] = runs[i].Run
	}
	return logged
}

// hasChildren is true of a row o of outside_runs in which others are nested.
const hasChildren = `EXISTS (SELECT 1 FROM outside_runs c WHERE c.parent = o.key AND NOT c.deleted)`

// selectLabelled reads the runs that a condition on outside_runs o picks, without values, and says where each id is.
func selectLabelled(tx *sql.Tx, where string, arg any) (runs []loggedRun, place map[int64]int, err error) {
	place = map[int64]int{}
	err = each(tx, func(rows *sql.Rows) error {
		var r loggedRun
		err := rows.Scan(&r.id, &r.runID, (*storedKey)(&r.Key), &r.Experiment.ID, &r.Experiment.Name, &r.User, &r.Status,
			&r.Start, &r.End, &r.Heard, &r.Deleted, (*storedKey)(&r.Problem), &r.Tolerance, &r.isParent)
		place[r.id] = len(runs)
		runs = append(runs, r)
		return err
	}, `SELECT o.id, coalesce(run_id, 0), key, e.id, e.name, user, status, started, ended, heard, o.deleted,
			coalesce(problem, zeroblob(16)), tolerance, `+hasChildren+`
		FROM outside_runs o JOIN experiments e ON e.id = o.experiment_id WHERE `+where+` ORDER BY o.id`, arg)
	if err != nil || len(runs) == 0 {
		return nil, nil, err
	}
	err = scan(tx, func(row []driver.Value) error {
		id, _ := row[0].(int64)
		key, _ := row[2].(string)
		value, _ := row[3].(string)
		r := &runs[place[id]]
		label := outside.Label{Key: strings.Clone(key), Value: strings.Clone(value)}
		switch row[1] {
		case int64(0):
			r.Params = append(r.Params, label)
		case int64(1):
			r.Tags = append(r.Tags, label)
		default:
			r.Links = append(r.Links, outside.Link{Kind: label.Key, Message: label.Value})
		}
		return nil
	}, `id, tag, name, value`, `(
		SELECT o.id, tag, name, value FROM outside_runs o CROSS JOIN outside_labels l ON l.run_id = o.id WHERE `+
		named(where)+`
		UNION ALL SELECT o.id, NULL, kind, link FROM outside_runs o CROSS JOIN outside_links l ON l.run_id = o.id WHERE `+
		named(where)+`)`,
		sql.Named("arg", arg))
	return runs, place, err
}

// named lets a condition with one argument stand twice in a statement.
func named(where string) string { return strings.Replace(where, "?", ":arg", 1) }

// selectLatest is selectLabelled with the latest value of each series.
func selectLatest(tx *sql.Tx, where string, arg any) ([]loggedRun, error) {
	runs, place, err := selectLabelled(tx, where, arg)
	if err != nil {
		return nil, err
	}
	return runs, each(tx, func(rows *sql.Rows) error {
		var id int64
		var v outside.Value
		err := rows.Scan(&id, &v.Series, &v.Step, &v.Time, (*storedBits)(&v.Number))
		runs[place[id]].Values = append(runs[place[id]].Values, v)
		return err
	}, `SELECT o.id, name, step, time, bits FROM outside_runs o CROSS JOIN outside_series s ON s.run_id = o.id WHERE `+
		where, arg)
}

// selectWholeRuns is selectLabelled with every value.
func selectWholeRuns(tx *sql.Tx, where string, arg any) ([]loggedRun, error) {
	runs, place, err := selectLabelled(tx, where, arg)
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	byRun, err := readValues(tx, `run_id IN (SELECT id FROM outside_runs o WHERE `+where+`)`, arg)
	for id, logged := range byRun {
		runs[place[id]].Values = logged.values
		runs[place[id]].rows = logged.rows
	}
	return runs, err
}

// eachWholeGroup calls do on the runs with the given ids, a few megabytes at a time.
func eachWholeGroup(tx *sql.Tx, ids []int64, do func([]loggedRun) error) error {
	sizes := map[int64]int64{}
	err := each(tx, func(rows *sql.Rows) error {
		var id, size int64
		err := rows.Scan(&id, &size)
		sizes[id] = size
		return err
	}, `SELECT id, bytes FROM outside_runs WHERE id`+inList, idList(ids))
	if err != nil {
		return err
	}
	for some := range groups(slices.Sorted(slices.Values(ids)), func(id int64) int64 { return sizes[id] }) {
		runs, err := selectWholeRuns(tx, `o.id`+inList, idList(some))
		if err != nil {
			return err
		}
		if err := do(runs); err != nil {
			return err
		}
	}
	return nil
}

// groups cuts runs into as many as one transaction should take, given their bytes.
func groups[T any](runs []T, bytes func(T) int64) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for from, to := 0, 0; from < len(runs); from = to {
			for size := int64(0); to < len(runs) && to-from < runsPerStatement && size < 2*commitBytes; to++ {
				size += bytes(runs[to])
			}
			if !yield(runs[from:to]) {
				return
			}
		}
	}
}

// storedBits scans a float64 that is kept as an integer, because SQLite has no NaN.
type storedBits float64

func (x *storedBits) Scan(value any) error {
	bits, _ := value.(int64)
	*x = storedBits(math.Float64frombits(uint64(bits)))
	return nil
}

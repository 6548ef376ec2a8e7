package db

import (
	"context"
	"database/sql"
	"errors"
	"math"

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
		return selectOutsideRuns(tx, `o.experiment_id = ?`, experimentID)
	})
}

// OutsideValues returns every value that a run has logged to a series, by step and then by time.
func (d *DB) OutsideValues(ctx context.Context, key record.Key, series string) ([]outside.Value, error) {
	return readValue(ctx, d, func(tx *sql.Tx) ([]outside.Value, error) {
		id, _, err := findOutsideRun(tx, key)
		if err != nil {
			return nil, err
		}
		return appendValues(nil, tx, id, series)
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
	runs, err := selectOutsideRuns(tx, `o.key = ?`, key[:])
	if err != nil {
		return outside.Run{}, err
	}
	if len(runs) == 0 {
		return outside.Run{}, noOutsideRun(key)
	}
	return runs[0], nil
}

// selectOutsideRuns reads the runs that a condition on outside_runs o picks.
func selectOutsideRuns(tx *sql.Tx, where string, arg any) (runs []outside.Run, err error) {
	var id int64
	place := map[int64]int{}
	err = each(tx, func(rows *sql.Rows) error {
		var r outside.Run
		err := rows.Scan(&id, (*storedKey)(&r.Key), &r.Experiment.ID, &r.Experiment.Name, &r.User, &r.Status, &r.Start, &r.End, &r.Deleted)
		place[id], runs = len(runs), append(runs, r)
		return err
	}, `SELECT o.id, key, e.id, e.name, user, status, started, ended, deleted
		FROM outside_runs o JOIN experiments e ON e.id = o.experiment_id WHERE `+where, arg)
	if err != nil {
		return nil, err
	}
	err = each(tx, func(rows *sql.Rows) error {
		var label outside.Label
		var tag bool
		if err := rows.Scan(&id, &tag, &label.Key, &label.Value); err != nil {
			return err
		}
		if r := &runs[place[id]]; tag {
			r.Tags = append(r.Tags, label)
		} else {
			r.Params = append(r.Params, label)
		}
		return nil
	}, `SELECT o.id, tag, name, value FROM outside_runs o CROSS JOIN outside_labels ON run_id = o.id WHERE `+where, arg)
	if err != nil {
		return nil, err
	}
	err = each(tx, func(rows *sql.Rows) error {
		var v outside.Value
		if err := rows.Scan(&id, &v.Series, &v.Step, &v.Time, (*storedBits)(&v.Number)); err != nil {
			return err
		}
		r := &runs[place[id]]
		r.Values = append(r.Values, v)
		return nil
	}, `SELECT o.id, name, step, time, bits FROM outside_runs o CROSS JOIN outside_series s ON s.run_id = o.id
		CROSS JOIN outside_values ON series_id = s.id AND (step, time, bits) = (
			SELECT step, time, bits FROM outside_values WHERE series_id = s.id ORDER BY step DESC, time DESC, bits DESC LIMIT 1)
		WHERE `+where, arg)
	return runs, err
}

func appendValues(values []outside.Value, tx *sql.Tx, id int64, series string) ([]outside.Value, error) {
	v := outside.Value{Series: series}
	fields := []any{&v.Step, &v.Time, (*storedBits)(&v.Number)}
	err := each(tx, func(rows *sql.Rows) error {
		err := rows.Scan(fields...)
		values = append(values, v)
		return err
	}, `SELECT step, time, bits FROM outside_values
		WHERE series_id = (SELECT id FROM outside_series WHERE run_id = ? AND name = ?) ORDER BY step, time, bits`, id, series)
	return values, err
}

// storedBits scans a float64 that is kept as an integer, because SQLite has no NaN.
type storedBits float64

func (x *storedBits) Scan(value any) error {
	bits, _ := value.(int64)
	*x = storedBits(math.Float64frombits(uint64(bits)))
	return nil
}

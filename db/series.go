package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	sqlite3 "modernc.org/sqlite/lib"

	"tracker/db/chunk"
	"tracker/runner/record"
)

// Window picks a part of a series. The zero Window is the whole of it, not thinned.
type Window struct {
	ByPasses bool // the axis is passes, not iterations
	// From and To bound the axis, both included, unless both are 0. Either may be infinite.
	From, To float64
	// Buckets, unless 0, thins the series: the stretch of the axis that holds its points is cut in so many
	// equal parts, and each keeps its first and last point, its minimum and maximum, and its first NaN.
	Buckets int
	Log     bool // the buckets are equal on a logarithmic axis
	// Edges, if any, end the buckets in place of equal parts, so the latest point at each is kept. They rise.
	Edges []float64
	// Outward moves From back and To on to the nearest points, so that a line can be drawn right across.
	Outward bool
}

// Series is one metric of one run, by rising iteration.
type Series struct {
	Iterations []int64
	Passes     []float64 // NaN where the run's cost is not known
	Values     []float64
	Thinned    bool // points within the window were left out
}

// Series reads a metric of a run that has ended, or of any from outside as far as it has come. A metric that the run
// lacks is an empty series. Damage is a *DamagedError.
func (d *DB) Series(ctx context.Context, runID int64, metric string, w Window) (Series, error) {
	return readValue(ctx, d, func(tx *sql.Tx) (Series, error) { return newSeriesReader(tx).read(ctx, runID, metric, w) })
}

// SeriesOfRuns is Series for many runs, at much less cost for each.
func (d *DB) SeriesOfRuns(ctx context.Context, runIDs []int64, metric string, w Window) ([]Series, error) {
	const runsPerRead = 128
	all := make([]Series, len(runIDs))
	return all, d.readParts(ctx, len(runIDs), runsPerRead, func(tx *sql.Tx, from, to int) (err error) {
		r := newSeriesReader(tx)
		for i := from; i < to && err == nil; i++ {
			all[i], err = r.read(ctx, runIDs[i], metric, w)
		}
		return cmp.Or(err, ctx.Err())
	})
}

// seriesReader keeps what the runs that one transaction reads have in common.
type seriesReader struct {
	tx       *preparedTx
	problems problemCache
}

func newSeriesReader(tx *sql.Tx) *seriesReader {
	return &seriesReader{prepared(tx), problemCache{}}
}

func (r *seriesReader) read(ctx context.Context, runID int64, metric string, w Window) (s Series, err error) {
	p, err := r.problemOf(runID)
	if err != nil {
		return s, err
	}
	stored, err := storedMetrics(r.tx, runID)
	if err != nil {
		return s, err
	}
	from, convert, ok := source(metric, among(stored), p)
	if !ok {
		return s, checkNoneLost(r.tx, runID)
	}
	t := newThinner(r.tx, w, p)
	if err := t.read(ctx, runID, from); err != nil {
		return s, blame(err, runID, from)
	}
	s = Series{make([]int64, len(t.kept.Ticks)), make([]float64, len(t.kept.Ticks)), t.kept.Values, t.thinned}
	for i, tick := range t.kept.Ticks {
		s.Iterations[i] = tick.Iteration
		s.Passes[i] = p.Passes(tick.Work)
		if convert != nil {
			s.Values[i] = convert(s.Values[i])
		}
	}
	return s, checkNoneLost(r.tx, runID)
}

// problemOf returns nil for a run without a problem, and an error for one that has not ended.
func (r *seriesReader) problemOf(runID int64) (*record.Problem, error) {
	var problemID int64
	var initialGap float64
	row := r.tx.QueryRow(`SELECT coalesce(problem_id, 0), initial_gap FROM ended_runs WHERE id = ?`, runID)
	err := row.Scan(&problemID, nullable(&initialGap))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, notFound("there is no finished run %d", runID)
	}
	if err != nil {
		return nil, err
	}
	p, err := r.problems.get(r.tx.Tx, problemID)
	return p.StartingAt(initialGap), err
}

// Chunks calls do on the stored chunks of a run that has ended, by their first iteration. A chunk's
// slices last only for the call. Damage is a *DamagedError.
func (d *DB) Chunks(ctx context.Context, runID int64, do func(record.Chunk) error) error {
	return d.read(ctx, func(tx *sql.Tx) error {
		if _, err := newSeriesReader(tx).problemOf(runID); err != nil {
			return err
		}
		if err := checkNoneLost(tx, runID); err != nil {
			return err
		}
		var points chunk.Points
		return each(tx, func(rows *sql.Rows) error {
			var metric string
			if err := scanPoints(rows, &points, &metric); err != nil {
				return blame(err, runID, metric)
			}
			return do(record.Chunk{Metric: metric, Ticks: points.Ticks, Values: points.Values})
		}, `SELECT metric, data FROM chunks WHERE run_id = ? ORDER BY first_iteration, metric`, runID)
	})
}

func unpacked(tx querier, runID int64) (is bool, err error) {
	err = tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM summaries s WHERE run_id = ? AND `+isUnpacked+`)`, runID).Scan(&is)
	return is, err
}

// checkNoneLost finds what no checksum can: that a whole chunk is gone.
func checkNoneLost(tx querier, runID int64) error {
	var whole bool
	err := tx.QueryRow(
		`SELECT bytes = (SELECT coalesce(sum(length(data)), 0) FROM chunks WHERE run_id = ?1) OR `+isUnpacked+`
		FROM summaries s WHERE run_id = ?1`, runID).Scan(&whole)
	if err == nil && !whole {
		err = chunk.ErrDamaged
	}
	return blame(err, runID, "")
}

// scanPoints reads a row whose last column is a chunk, and whose others go to fields.
func scanPoints(rows *sql.Rows, points *chunk.Points, fields ...any) error {
	var data sql.RawBytes
	if err := rows.Scan(append(fields, &data)...); err != nil {
		return err
	}
	return points.Decode(data)
}

// blame names the run behind an error that comes of damage.
func blame(err error, runID int64, metric string) error {
	if errors.Is(err, chunk.ErrDamaged) || hasCode(err, sqlite3.SQLITE_CORRUPT) {
		return &DamagedError{runID, metric}
	}
	return err
}

package db

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"slices"
	"sort"

	"tracker/db/chunk"
	"tracker/runner/record"
)

// thinner keeps the points of a series that a window asks for.
type thinner struct {
	Window
	tx           *preparedTx
	problem      *record.Problem
	origin, rate float64 // a point's bucket is (its scaled place − origin)·rate
	bucket       int
	open, kept   chunk.Points // the present bucket's candidates, and what the earlier ones gave
	thinned      bool
	loaded       chunk.Points
}

func newThinner(tx *preparedTx, w Window, p *record.Problem) *thinner {
	if w.From == 0 && w.To == 0 {
		w.From, w.To = math.Inf(-1), math.Inf(1)
	}
	return &thinner{Window: w, tx: tx, problem: p}
}

func (t *thinner) place(tick record.Tick) float64 {
	if t.ByPasses {
		return t.problem.Passes(tick.Work)
	}
	return float64(tick.Iteration)
}

// scaled puts the places before 1 iteration, or 1 row's work, together on a logarithmic axis.
func (t *thinner) scaled(place float64) float64 {
	if t.Log {
		return math.Log(max(place, t.place(record.Tick{Iteration: 1, Work: 1})))
	}
	return place
}

func (t *thinner) bucketOf(tick record.Tick) int {
	if len(t.Edges) > 0 {
		return sort.SearchFloat64s(t.Edges, t.place(tick))
	}
	return min(int((t.scaled(t.place(tick))-t.origin)*t.rate), t.Buckets-1)
}

// sketch is a chunk's outline, or the whole of a chunk that has none.
type sketch struct {
	chunk.Points
	id       int64
	outlined bool
}

func (s *sketch) ends() (first, last record.Tick) { return s.Ticks[0], s.Ticks[len(s.Ticks)-1] }

// sketchesOf returns a series' chunks. A run that has none gives its whole series as one.
func sketchesOf(tx *preparedTx, runID int64, metric string) (sketches []sketch, err error) {
	if fromLog, err := unpacked(tx, runID); err != nil {
		return nil, err
	} else if fromLog {
		series, err := unpackedSeries(tx.Tx, runID)
		for _, c := range series {
			if c.Metric == metric {
				sketches = append(sketches, sketch{Points: chunk.Points{Ticks: c.Ticks, Values: c.Values}})
			}
		}
		return sketches, err
	}
	err = each(tx, func(rows *sql.Rows) error {
		var s sketch
		err := scanPoints(rows, &s.Points, &s.id, &s.outlined)
		sketches = append(sketches, s)
		return err
	}, `SELECT id, outline IS NOT NULL, coalesce(outline, data)
		FROM chunks WHERE run_id = ? AND metric = ? ORDER BY first_iteration`, runID, metric)
	return sketches, err
}

// read takes an outline for its chunk where that lies within one bucket, and reads the others.
func (t *thinner) read(ctx context.Context, runID int64, metric string) error {
	sketches, err := sketchesOf(t.tx, runID, metric)
	if err != nil {
		return err
	}
	if t.Outward {
		if err := t.widen(ctx, sketches); err != nil {
			return err
		}
	}
	sketches = slices.DeleteFunc(sketches, func(s sketch) bool {
		first, last := s.ends()
		return !(t.place(last) >= t.From && t.place(first) <= t.To)
	})
	if len(sketches) == 0 {
		return nil
	}
	first, _ := sketches[0].ends()
	_, last := sketches[len(sketches)-1].ends()
	t.origin = t.scaled(max(t.From, t.place(first)))
	if width := t.scaled(min(t.To, t.place(last))) - t.origin; width > 0 {
		t.rate = float64(t.Buckets) / width
	}
	for _, s := range sketches {
		first, last := s.ends()
		inside := t.place(first) >= t.From && t.place(last) <= t.To
		if s.outlined && t.Buckets > 0 && inside && t.bucketOf(first) == t.bucketOf(last) {
			t.add(s.Points)
			t.thinned = true
			continue
		}
		points, err := t.whole(ctx, s)
		if err != nil {
			return err
		}
		t.add(points)
	}
	t.closeBucket()
	return nil
}

// whole returns all of a chunk's points, which last until the next call.
func (t *thinner) whole(ctx context.Context, s sketch) (chunk.Points, error) {
	if !s.outlined {
		return s.Points, nil
	}
	scan := func(rows *sql.Rows) error { return scanPoints(rows, &t.loaded) }
	err := each(t.tx, scan, `SELECT data FROM chunks WHERE id = ?`, s.id)
	return t.loaded, errors.Join(err, ctx.Err())
}

// widen moves the window's ends out to the nearest points.
func (t *thinner) widen(ctx context.Context, sketches []sketch) error {
	from, to := t.From, t.To
	for _, s := range sketches {
		first, last := s.ends()
		ticks := []record.Tick{first, last}
		holds := func(place float64) bool { return t.place(first) < place && place < t.place(last) }
		if holds(from) || holds(to) {
			points, err := t.whole(ctx, s)
			if err != nil {
				return err
			}
			ticks = points.Ticks
		}
		for _, tick := range ticks {
			place := t.place(tick)
			if place <= from {
				t.From = place
			}
			if place >= to {
				t.To = place
				return nil
			}
		}
	}
	return nil
}

func (t *thinner) add(p chunk.Points) {
	from := sort.Search(len(p.Ticks), func(i int) bool { return t.place(p.Ticks[i]) >= t.From })
	to := sort.Search(len(p.Ticks), func(i int) bool { return t.place(p.Ticks[i]) > t.To })
	p = p.Slice(from, max(from, to))
	if t.Buckets <= 0 {
		t.kept.Append(p)
		return
	}
	for len(p.Ticks) > 0 {
		if bucket := t.bucketOf(p.Ticks[0]); bucket != t.bucket {
			t.closeBucket()
			t.bucket = bucket
		}
		count := max(1, sort.Search(len(p.Ticks), func(i int) bool { return t.bucketOf(p.Ticks[i]) > t.bucket }))
		t.outline(&t.open, p.Slice(0, count))
		p = p.Slice(count, len(p.Ticks))
	}
}

func (t *thinner) closeBucket() {
	if len(t.open.Ticks) > 0 {
		t.outline(&t.kept, t.open)
		t.open = t.open.Slice(0, 0)
	}
}

func (t *thinner) outline(into *chunk.Points, p chunk.Points) {
	before := len(into.Ticks)
	into.AppendOutline(p)
	t.thinned = t.thinned || len(into.Ticks)-before < len(p.Ticks)
}

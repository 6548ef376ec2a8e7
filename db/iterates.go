package db

import (
	"cmp"
	"database/sql"
	"errors"
	"math"
	"slices"
	"sort"

	"tracker/db/chunk"
	"tracker/runner/record"
)

// Iterates is a stretch of one run's rows of the table iterates. NaN stands for NULL.
type Iterates struct {
	RunID      int64
	Iterations []int64
	// Values holds passes and then each of record.Metrics. A column without any value is empty.
	Values [][]float64
}

// Keep drops the rows whose iteration is not wanted.
func (b *Iterates) Keep(wanted func(iteration int64) bool) {
	kept := 0
	for i, iteration := range b.Iterations {
		if !wanted(iteration) {
			continue
		}
		b.Iterations[kept] = iteration
		for _, values := range b.Values {
			if len(values) > 0 {
				values[kept] = values[i]
			}
		}
		kept++
	}
	b.Iterations = b.Iterations[:kept]
	for c, values := range b.Values {
		b.Values[c] = values[:min(kept, len(values))]
	}
}

// span is a range of iterations, with both ends.
type span struct{ from, to int64 }

var everything = span{math.MinInt64, math.MaxInt64}

// iterateReader joins a run's series into rows. Chunks come by their first iteration, so all
// that lies before the latest one's is complete, and it holds about one chunk of each metric.
type iterateReader struct {
	tx            *sql.Tx
	about, chunks *sql.Stmt
	problems      map[int64]*record.Problem

	// Of the present run:
	problem  *record.Problem
	last     int64 // its last iteration
	promised int64 // the bytes of its chunks, or -1 if only some are read
	found    int64
	rows     *chunkRows
	seen     []string
	waiting  []chunk.Points // for each of record.Metrics

	block         Iterates
	decoded       chunk.Points
	ticks, merged []record.Tick
}

func newIterateReader(tx *sql.Tx, problems map[int64]*record.Problem) (r *iterateReader, err error) {
	r = &iterateReader{tx: tx, problems: problems, waiting: make([]chunk.Points, len(record.Metrics))}
	r.block.Values = make([][]float64, 1+len(record.Metrics))
	r.about, err = tx.Prepare(`SELECT coalesce(problem_id, 0), iterations, bytes, initial_gap
		FROM summaries JOIN planned_runs r ON r.id = run_id JOIN setups u ON u.id = setup_id WHERE run_id = ?`)
	if err != nil {
		return nil, err
	}
	r.chunks, err = tx.Prepare(`SELECT metric, data FROM chunks
		WHERE run_id = ? AND last_iteration >= ? ORDER BY first_iteration`)
	return r, err
}

func (r *iterateReader) endRun() {
	r.rows.close()
	r.rows = nil
}

func (r *iterateReader) close() {
	r.endRun()
	r.about.Close()
	r.chunks.Close()
}

// start begins a run, which gives no rows unless it has ended. Rows before from may come too,
// and may then lack values.
func (r *iterateReader) start(runID, from int64) error {
	r.endRun()
	var problemID int64
	var initialGap float64
	err := r.about.QueryRow(runID).Scan(&problemID, &r.last, &r.promised, nullable(&initialGap))
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	fromLog := r.promised == 0
	if from != everything.from || fromLog {
		r.promised = -1
	}
	r.block.RunID = runID
	r.problem = r.problems[problemID].StartingAt(initialGap)
	r.found = 0
	r.seen = r.seen[:0]
	for m := range r.waiting {
		r.waiting[m] = r.waiting[m].Slice(0, 0)
	}
	if fromLog {
		r.rows, err = packOnTheSpot(r.tx, runID, among(record.Metrics))
		if err == nil {
			slices.SortStableFunc(r.rows.packed, func(a, b packed) int { return cmp.Compare(a.first, b.first) })
		}
		return err
	}
	rows, err := r.chunks.Query(runID, from)
	r.rows = &chunkRows{rows: rows}
	return blame(err, runID, "")
}

// next returns the run's next rows, which last until the next call, or nil after its last.
func (r *iterateReader) next() (*Iterates, error) {
	for r.rows != nil && r.rows.next() {
		metric := r.rows.metric
		data := r.rows.data
		r.found += int64(len(data))
		m := slices.Index(record.Metrics, metric)
		if m < 0 {
			continue
		}
		if err := r.decoded.Decode(data); err != nil {
			return nil, blame(err, r.block.RunID, metric)
		}
		ready := r.join(r.decoded.Ticks[0].Iteration - 1)
		r.waiting[m].Append(r.decoded)
		if !slices.Contains(r.seen, metric) {
			r.seen = append(r.seen, metric)
		}
		if ready {
			return &r.block, nil
		}
	}
	if r.rows == nil {
		return nil, nil
	}
	err := r.rows.err
	r.endRun()
	if err == nil && r.promised >= 0 && r.found != r.promised {
		err = chunk.ErrDamaged
	}
	if err != nil || !r.join(math.MaxInt64) {
		return nil, blame(err, r.block.RunID, "")
	}
	return &r.block, nil
}

// join moves the waiting points up to an iteration into the block, and reports whether there were any.
func (r *iterateReader) join(upTo int64) bool {
	ready := func(p chunk.Points) int {
		return sort.Search(len(p.Ticks), func(i int) bool { return p.Ticks[i].Iteration > upTo })
	}
	r.ticks = r.ticks[:0]
	for _, p := range r.waiting {
		if count := ready(p); count > 0 {
			r.ticks, r.merged = appendUnion(r.merged[:0], r.ticks, p.Ticks[:count]), r.ticks
		}
	}
	if len(r.ticks) == 0 {
		return false
	}
	b := &r.block
	b.Iterations = b.Iterations[:0]
	b.Values[0] = b.Values[0][:0]
	for _, tick := range r.ticks {
		b.Iterations = append(b.Iterations, tick.Iteration)
		b.Values[0] = append(b.Values[0], r.problem.Passes(tick.Work))
	}
	columns := b.Values[1:]
	for m, p := range r.waiting {
		count := ready(p)
		columns[m] = appendSpread(columns[m][:0], p.Slice(0, count), b.Iterations)
		r.waiting[m] = p.Slice(0, 0)
		r.waiting[m].Append(p.Slice(count, len(p.Ticks)))
	}
	for m, metric := range record.Metrics {
		if from, convert, _ := source(metric, among(r.seen), r.problem); convert != nil {
			for _, value := range columns[slices.Index(record.Metrics, from)] {
				columns[m] = append(columns[m], convert(value))
			}
		}
	}
	return true
}

func appendUnion(union, a, b []record.Tick) []record.Tick {
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		switch {
		case a[i].Iteration < b[j].Iteration:
			union = append(union, a[i])
			i++
		case a[i].Iteration > b[j].Iteration:
			union = append(union, b[j])
			j++
		default:
			union = append(union, a[i])
			i++
			j++
		}
	}
	return append(append(union, a[i:]...), b[j:]...)
}

// appendSpread appends a value for each of iterations, NaN where p has none; or nothing if p is empty.
func appendSpread(values []float64, p chunk.Points, iterations []int64) []float64 {
	if len(p.Values) == 0 || len(p.Values) == len(iterations) {
		return append(values, p.Values...)
	}
	next := 0
	for _, iteration := range iterations {
		value := math.NaN()
		if next < len(p.Ticks) && p.Ticks[next].Iteration == iteration {
			value = p.Values[next]
			next++
		}
		values = append(values, value)
	}
	return values
}

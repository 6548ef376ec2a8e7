package engine

import (
	"math/bits"

	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
)

// lateColumns lets a sparse step skip the columns that its rows do not use. Each column remembers
// the step that it has reached, and catches up when it is next read, by at most two stretches from
// the table: a far one, then a near one.
type lateColumns struct {
	tile    *tile
	drift   *program.Drift
	kernel  *lanes.Drift
	oneStep []float64 // the coefficients of the step being taken
	table   stretches

	reached []int32 // for each column
	now     int32   // steps since every column was last up to date
	window  int32   // the most that now may be

	routes []lanes.Route // of the columns of the step being taken
}

// stretches keeps the table.
type stretches interface {
	beginEpoch()
	// extend takes in the step from now to now + 1.
	extend(now int32)
	// routes leads from each step up to now.
	routes(now int32) []lanes.Route
}

func newLateColumns(t *tile, drift *program.Drift) *lateColumns {
	p := t.pack
	l := &lateColumns{
		tile: t, drift: drift, reached: make([]int32, p.Dimension()),
		oneStep: make([]float64, drift.Coefficients*t.width),
	}
	if p.form.varies {
		// Long enough that bringing every column up to date costs less than the steps between.
		steps := 4 * float64(p.Dimension()) / max(1, batchEntries(p.Problem.Problem, p.spec))
		l.window = 1 << min(max(bits.Len(uint(steps)), 8), 14)
		l.kernel = p.k.NewDrift(drift, t.state, firstSinceEntry+int(l.window))
		l.table = &products{late: l, from: make([]lanes.Route, l.window+1)}
	} else {
		table := &powers{late: l}
		l.window, l.kernel, l.table = longestWindow, p.k.NewDrift(drift, t.state, 2*radix+1), table
		l.kernel.Cross = table.crossZero
	}
	drift.NoSteps(l.kernel.Stretch(0), t.width)
	return l
}

func (l *lateColumns) setCoefficients(coefficients []float64) {
	l.drift.OneStep(l.oneStep, l.tile.width, coefficients)
}

func (l *lateColumns) stepsLeft() int64 { return int64(l.window - l.now) }

func (l *lateColumns) beginEpoch() { l.table.beginEpoch() }

func (l *lateColumns) stepTaken() {
	l.table.extend(l.now)
	l.now++
}

// visit returns the routes of the listed columns, and notes that the step being taken covers them.
func (l *lateColumns) visit(columns []int32) []lanes.Route {
	if len(l.routes) < len(columns) {
		l.routes = make([]lanes.Route, 2*len(columns))
	}
	routes, from, reached, next := l.routes[:len(columns)], l.table.routes(l.now), l.reached, l.now+1
	for k, column := range columns {
		routes[k], reached[column] = from[reached[column]], next
	}
	return routes
}

// catchUp readies the listed columns for the step.
func (l *lateColumns) catchUp(columns []int32) { l.kernel.CatchUp(columns, l.visit(columns)) }

func (l *lateColumns) step(first int, measure bool) {
	t, p := l.tile, l.tile.pack
	rows := p.rows[first:][:p.spec.Shared.Batch]
	if len(rows) == 1 {
		l.rowStep(first, measure)
	} else {
		b := t.batchOf(rows, true)
		l.catchUp(b.columns)
		t.batchStep(b, rows, measure)
	}
	t.updateTable(rows)
	l.stepTaken()
}

func (l *lateColumns) rowStep(i int, measure bool) {
	t := l.tile
	z, row := t.z.At(0), t.sparseRow(i)
	l.kernel.CatchUpDot(t.step, z, row, l.visit(row.Indices))
	t.toSlope(i, measure)
	t.prefetch(i) // while the slope is on its way
	t.step.RowStep(z, row)
}

func (l *lateColumns) settle() {
	p, state := l.tile.pack, l.tile.state
	l.tile.eachBlock(func(from, count int) {
		l.catchUp(p.columns[from:][:count])
		p.k.Flush(state.Slice(from*state.Vectors, count*state.Vectors))
	})
	clear(l.reached)
	l.now = 0
}

func (l *lateColumns) peek(out lanes.Array) {
	l.tile.eachBlock(func(from, count int) {
		l.kernel.Peek(out.Slice(from, count), from, l.table.routes(l.now), l.reached[from:], l.tile.pack.columns)
	})
}

func (l *lateColumns) save(_ int, to *Saved) { to.Reached, to.Now = l.reached, l.now }

// restore builds the table again. The lanes have all that it needs in common.
func (l *lateColumns) restore(lane int, from *Saved) {
	if lane > 0 {
		return
	}
	p := l.tile.pack
	copy(l.reached, from.Reached)
	for iteration := p.Iteration - int64(from.Now); iteration < p.Iteration; iteration++ {
		if p.form.varies {
			l.tile.record(iteration)
		}
		l.stepTaken()
	}
}

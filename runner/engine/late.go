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

	near, far  []lanes.Entry
	farColumns []int32
	crossed    []uint32
	peeked     lanes.State
}

// stretches keeps the table.
type stretches interface {
	beginEpoch()
	// extend takes in the step from now to now + 1.
	extend(now int32)
	// lookUp gives, for each of the listed columns, the entries that lead from its step to now.
	// Entry 0 changes nothing.
	lookUp(far, near []lanes.Entry, reached, columns []int32, now int32)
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
		l.kernel, l.table = p.k.NewDrift(drift, firstSinceEntry+int(l.window), t.width), &products{late: l}
	} else {
		l.window = longestWindow
		l.kernel, l.table = p.k.NewDrift(drift, 2*radix+1, t.width), &powers{late: l}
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

// approach takes the listed columns of state over their far stretches, and leaves the near ones in
// l.near. Reached holds the columns' steps.
func (l *lateColumns) approach(state lanes.State, reached, columns []int32) {
	n := len(columns)
	if len(l.near) < n {
		l.near, l.far, l.farColumns, l.crossed = make([]lanes.Entry, 2*n), make([]lanes.Entry, 2*n), make([]int32, 2*n), make([]uint32, 2*n)
	}
	far, farColumns, count := l.far[:n], l.farColumns[:n], 0
	l.table.lookUp(far, l.near[:n], reached, columns, l.now)
	for k, entry := range far {
		// Without a branch, which would be mispredicted.
		far[count], farColumns[count] = entry, columns[k]
		count += int(uint32(-entry) >> 31)
	}
	l.apply(state, farColumns[:count], far)
}

func (l *lateColumns) apply(state lanes.State, columns []int32, entries []lanes.Entry) {
	if len(columns) == 0 {
		return
	}
	l.kernel.CatchUp(state, columns, entries, l.crossed)
	if _, pulled := l.drift.Pull(); pulled {
		l.table.(*powers).crossZero(state, columns, entries, l.crossed)
	}
}

// markStepped notes that the step being taken will cover the listed columns.
func (l *lateColumns) markStepped(columns []int32) {
	for _, column := range columns {
		l.reached[column] = l.now + 1
	}
}

// catchUp readies the listed columns for the step.
func (l *lateColumns) catchUp(columns []int32) {
	l.approach(l.tile.state, l.reached, columns)
	l.apply(l.tile.state, columns, l.near)
	l.markStepped(columns)
}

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
	z, row := t.z.At(0), &t.pack.found[i].Row
	l.approach(t.state, l.reached, row.Indices)
	if !l.kernel.CatchUpDot(t.step, z, row, l.near) {
		l.apply(t.state, row.Indices, l.near)
		t.step.RowDot(z, row)
	}
	t.toSlope(i, measure)
	t.prefetch(i) // while the slope is on its way
	l.markStepped(row.Indices)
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
	p, state := l.tile.pack, l.tile.state
	l.peeked.Vectors = state.Vectors
	l.tile.eachBlock(func(from, count int) {
		l.peeked.Resize(count*state.Vectors, state.Width)
		copy(l.peeked.Flat(), state.Columns(from, count))
		l.approach(l.peeked, l.reached[from:], p.columns[:count])
		l.apply(l.peeked, p.columns[:count], l.near)
		p.k.Copy(out.Slice(from, count), l.peeked.Vector(0))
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

package engine

import (
	"math/bits"

	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
)

// catchUpColumns lets a sparse step skip the columns that its rows do not use. Each column remembers
// the step that it has reached, and catches up when it is next read, by at most two stretches from
// the table: a far one, then a near one.
type catchUpColumns struct {
	tile    *tile
	drift   *program.Drift
	kernel  *lanes.Drift
	oneStep []float64 // the coefficients of the step being taken
	table   catchUpTable

	reached []int32 // for each column
	now     int32   // steps since every column was last up to date
	window  int32   // the most that now may be

	firstNumbers lanes.Array   // the rule's state numbers when now was 0, from which a varying table can be built again
	routes       []lanes.Route // of the columns of the step being taken
}

// catchUpTable holds what stretches of consecutive steps do to a column that no row touches.
type catchUpTable interface {
	beginEpoch()
	// extend takes in the step from now to now + 1.
	extend(now int32)
	// routes leads from each step up to now.
	routes(now int32) []lanes.Route
}

func newCatchUpColumns(t *tile) *catchUpColumns {
	p, drift := t.pack, t.pack.spec.drift
	l := &catchUpColumns{
		tile: t, drift: drift, reached: make([]int32, p.Dimension()),
		oneStep: make([]float64, drift.Coefficients*t.width),
	}
	if p.plan.OnePass.Varies {
		l.firstNumbers = lanes.NewArray(p.plan.StateNumbers, t.width)
		// Long enough that bringing every column up to date costs less than the steps between.
		steps := 4 * float64(p.Dimension()) / max(1, p.spec.batchWeights())
		l.window = 1 << min(max(bits.Len(uint(steps)), 8), 14)
		l.kernel = p.k.NewDrift(drift, t.state, firstSinceEntry+int(l.window))
		l.table = &productTable{columns: l, from: make([]lanes.Route, l.window+1)}
	} else {
		table := &powerTable{columns: l}
		l.window = longestWindow
		l.kernel = p.k.NewDrift(drift, t.state, 2*radix+1)
		l.table = table
		l.kernel.Cross = table.crossZero
	}
	drift.NoSteps(l.kernel.Stretch(0), t.width)
	return l
}

func (l *catchUpColumns) setCoefficients() {
	t := l.tile
	l.drift.OneStep(l.oneStep, t.width, t.numbers.Flat(), lanes.MaxWidth)
	if l.now == 0 && l.firstNumbers.Count > 0 {
		t.pack.k.Copy(l.firstNumbers, t.stateNumbers())
	}
}

func (l *catchUpColumns) stepsLeft() int64 { return int64(l.window - l.now) }

func (l *catchUpColumns) tidy(int64) {
	if l.stepsLeft() == 0 {
		l.catchUpAll()
	}
}

func (l *catchUpColumns) beginEpoch() { l.table.beginEpoch() }

func (l *catchUpColumns) stepTaken() {
	l.table.extend(l.now)
	l.now++
}

// visit returns the routes of the listed columns, and notes that the step being taken covers them.
func (l *catchUpColumns) visit(columns []int32) []lanes.Route {
	if len(l.routes) < len(columns) {
		l.routes = make([]lanes.Route, 2*len(columns))
	}
	routes := l.routes[:len(columns)]
	from := l.table.routes(l.now)
	reached, next := l.reached, l.now+1 // in locals, so that the loop need not load them again
	for k, column := range columns {
		routes[k] = from[reached[column]]
		reached[column] = next
	}
	return routes
}

func (l *catchUpColumns) ready(columns []int32) { l.kernel.CatchUp(columns, l.visit(columns)) }

func (l *catchUpColumns) take(gradient lanes.Array, columns []int32) {
	l.tile.walk.Take(gradient, columns)
	l.stepTaken()
}

func (l *catchUpColumns) rowDot(z []float64, i int) *lanes.Row {
	row := l.tile.sparseRow(i)
	l.kernel.CatchUpDot(l.tile.walk, z, row, l.visit(row.Indices))
	return row
}

func (l *catchUpColumns) rowStep(slope []float64, row *lanes.Row) {
	l.tile.walk.RowStep(slope, row)
	l.stepTaken()
}

func (l *catchUpColumns) catchUpAll() {
	p, state := l.tile.pack, l.tile.state
	l.tile.eachBlock(func(from, count int) {
		l.ready(p.columns[from:][:count])
		p.k.Flush(state.Slice(from*state.Vectors, count*state.Vectors))
	})
	clear(l.reached)
	l.now = 0
}

func (l *catchUpColumns) peek(out lanes.Array) {
	l.tile.eachBlock(func(from, count int) {
		l.kernel.Peek(out.Slice(from, count), from, l.table.routes(l.now), l.reached[from:], l.tile.pack.columns)
	})
}

func (l *catchUpColumns) save(lane int, to *Saved) {
	to.Reached, to.Now = l.reached, l.now
	if l.now > 0 && l.firstNumbers.Count > 0 {
		to.Numbers = l.firstNumbers.Lane(lane)
	}
}

// restore takes what the lanes have in common from the first.
func (l *catchUpColumns) restore(lane int, from *Saved) {
	if lane == 0 {
		copy(l.reached, from.Reached)
		l.now = from.Now
	}
}

// resume builds the table again. A varying one brings the rule's numbers up to date on its way.
func (l *catchUpColumns) resume() {
	t, p := l.tile, l.tile.pack
	first := p.Iteration - int64(l.now)
	l.now = 0
	for iteration := first; iteration < p.Iteration; iteration++ {
		if p.plan.OnePass.Varies {
			p.findUniform(&p.plan.Step, iteration, 1)
			t.numbersBefore(0)
			t.numbersAfter(iteration + 1)
		}
		l.stepTaken()
	}
}

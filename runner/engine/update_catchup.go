package engine

import (
	"math/bits"

	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
)

// catchUpColumns makes lazy updates: a sparse step skips the columns that its rows do not use. Each column remembers
// the step that it has reached, and catches up when it is next read.
//
// A stretch is some consecutive steps, and the table holds what it does to such a column. A column's route to the
// present is at most two stretches: a far one, then a near one.
type catchUpColumns struct {
	tile       *tile
	lazyUpdate *program.LazyUpdate
	kernel     *lanes.LazyUpdate
	oneStep    []float64 // the coefficients of the step being taken
	table      catchUpTable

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
	p, lazyUpdate := t.pack, t.pack.spec.lazyUpdate
	c := &catchUpColumns{
		tile: t, lazyUpdate: lazyUpdate, reached: make([]int32, p.Dimension()),
		oneStep: make([]float64, lazyUpdate.Coefficients*t.width),
	}
	if p.plan.OnePass.Varies {
		c.firstNumbers = lanes.NewArray(p.plan.StateNumbers, t.width)
		// Long enough that bringing every column up to date costs less than the steps between.
		steps := 4 * float64(p.Dimension()) / max(1, p.spec.batchWeights())
		c.window = 1 << min(max(bits.Len(uint(steps)), 8), 14)
		c.kernel = p.k.NewLazyUpdate(lazyUpdate, t.state, firstSinceEntry+int(c.window))
		c.table = &productTable{columns: c, from: make([]lanes.Route, c.window+1)}
	} else {
		table := &powerTable{columns: c}
		c.window = longestWindow
		c.kernel = p.k.NewLazyUpdate(lazyUpdate, t.state, 2*radix+1)
		c.table = table
		c.kernel.Cross = table.crossZero
	}
	lazyUpdate.NoSteps(c.kernel.Stretch(0), t.width)
	return c
}

func (c *catchUpColumns) setCoefficients() {
	t := c.tile
	c.lazyUpdate.OneStep(c.oneStep, t.width, t.numbers.Flat(), lanes.MaxWidth)
	if c.now == 0 && c.firstNumbers.Count > 0 {
		t.pack.k.Copy(c.firstNumbers, t.stateNumbers())
	}
}

func (c *catchUpColumns) stepsLeft() int64 { return int64(c.window - c.now) }

func (c *catchUpColumns) endRound(int64) {
	if c.stepsLeft() == 0 {
		c.catchUpAll()
	}
}

func (c *catchUpColumns) beginEpoch() { c.table.beginEpoch() }

func (c *catchUpColumns) stepTaken() {
	c.table.extend(c.now)
	c.now++
}

// visit returns the routes of the listed columns, and notes that the step being taken covers them.
func (c *catchUpColumns) visit(columns []int32) []lanes.Route {
	if len(c.routes) < len(columns) {
		c.routes = make([]lanes.Route, 2*len(columns))
	}
	routes := c.routes[:len(columns)]
	from := c.table.routes(c.now)
	reached, next := c.reached, c.now+1 // in locals, so that the loop need not load them again
	for k, column := range columns {
		routes[k] = from[reached[column]]
		reached[column] = next
	}
	return routes
}

func (c *catchUpColumns) prepare(columns []int32) { c.kernel.CatchUp(columns, c.visit(columns)) }

func (c *catchUpColumns) take(gradient lanes.Array, columns []int32) {
	c.tile.walk.Take(gradient, columns)
	c.stepTaken()
}

func (c *catchUpColumns) rowDot(z []float64, i int) *lanes.Row {
	row := c.tile.sparseRow(i)
	c.kernel.CatchUpDot(c.tile.walk, z, row, c.visit(row.Indices))
	return row
}

func (c *catchUpColumns) rowStep(slope []float64, row *lanes.Row) {
	c.tile.walk.RowStep(slope, row)
	c.stepTaken()
}

func (c *catchUpColumns) catchUpAll() {
	p, state := c.tile.pack, c.tile.state
	c.tile.eachBlock(func(from, count int) {
		c.prepare(p.columns[from:][:count])
		p.k.Flush(state.Slice(from*state.Vectors, count*state.Vectors))
	})
	clear(c.reached)
	c.now = 0
}

func (c *catchUpColumns) peek(out lanes.Array) {
	c.tile.eachBlock(func(from, count int) {
		c.kernel.Peek(out.Slice(from, count), from, c.table.routes(c.now), c.reached[from:], c.tile.pack.columns)
	})
}

func (c *catchUpColumns) save(lane int, to *Saved) {
	to.Reached, to.Now = c.reached, c.now
	if c.now > 0 && c.firstNumbers.Count > 0 {
		to.Numbers = c.firstNumbers.Lane(lane)
	}
}

// restore copies the steps that the columns have reached only once: all the lanes have read the same rows.
func (c *catchUpColumns) restore(lane int, from *Saved) {
	if lane == 0 {
		copy(c.reached, from.Reached)
		c.now = from.Now
	}
}

// resume builds the table again. A varying one brings the rule's numbers up to date on its way.
func (c *catchUpColumns) resume() {
	t, p := c.tile, c.tile.pack
	first := p.Iteration - int64(c.now)
	c.now = 0
	for iteration := first; iteration < p.Iteration; iteration++ {
		if p.plan.OnePass.Varies {
			p.computeUniform(&p.plan.Step, iteration, 1)
			t.numbersBefore(0)
			t.numbersAfter(iteration + 1)
		}
		c.stepTaken()
	}
}

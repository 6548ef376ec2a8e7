package engine

import (
	"math"

	"tracker/runner/lanes"
)

// An updater decides when a tile's columns take their steps. One that is lazy lets them fall behind, so that a sparse
// step costs only its rows' non-zeros.
type updater interface {
	// setCoefficients takes in those of the next steps, and beginEpoch follows an epoch's first.
	setCoefficients()
	beginEpoch()
	// stepsLeft is how many steps may be taken before tidy, which does what falls due at fixed iterations.
	stepsLeft() int64
	tidy(iteration int64)
	// catchUpAll brings every column up to date.
	catchUpAll()
	// peek sets out to the iterate. It changes nothing, or a run's bits would depend on when it was measured.
	peek(out lanes.Array)

	// resume follows restore for every lane, and beginEpoch.
	save(lane int, to *Saved)
	restore(lane int, from *Saved)
	resume()
}

// A columnUpdater is an updater that applies a one-pass step to the columns.
type columnUpdater interface {
	updater
	// ready lets the listed columns be read, and take steps with a gradient that is zero in all others.
	ready(columns []int32)
	take(gradient lanes.Array, columns []int32)
	// rowDot sets z to the product of the read point with the row of step i, and returns that row.
	// rowStep then steps with the gradient slope × row.
	rowDot(z []float64, i int) *lanes.Row
	rowStep(slope []float64, row *lanes.Row)
}

// longestWindow is the most steps for which a column falls behind. It bounds the rounding that builds up.
const longestWindow = radix * radix

// eagerColumns takes every step in every column.
type eagerColumns struct{ tile *tile }

func (eagerColumns) setCoefficients()    {}
func (eagerColumns) beginEpoch()         {}
func (eagerColumns) stepsLeft() int64    { return math.MaxInt64 }
func (eagerColumns) catchUpAll()         {}
func (eagerColumns) save(int, *Saved)    {}
func (eagerColumns) restore(int, *Saved) {}
func (eagerColumns) resume()             {}
func (eagerColumns) ready([]int32)       {}

func (e eagerColumns) tidy(iteration int64) {
	if iteration%flushEvery == 0 {
		e.tile.pack.k.Flush(e.tile.state.Array)
		e.tile.pack.k.Flush(e.tile.edges.Array)
	}
}

func (e eagerColumns) peek(out lanes.Array) { e.tile.pack.k.Copy(out, e.tile.state.Vector(0)) }

func (e eagerColumns) take(gradient lanes.Array, columns []int32) {
	e.tile.walk.Take(gradient, columns)
}

func (e eagerColumns) rowDot(z []float64, i int) *lanes.Row {
	row := e.tile.rowOf(&e.tile.row, i)
	e.tile.walk.RowDot(z, row)
	return row
}

func (e eagerColumns) rowStep(slope []float64, row *lanes.Row) { e.tile.walk.RowStep(slope, row) }

// eachBlock walks the tile's columns in blocks that stay in the first-level cache.
func (t *tile) eachBlock(do func(from, count int)) {
	const blockNumbers = 2048
	columns := t.pack.Dimension()
	size := max(1, blockNumbers/(t.width*t.state.Vectors))
	for from := 0; from < columns; from += size {
		do(from, min(size, columns-from))
	}
}

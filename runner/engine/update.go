package engine

import (
	"math"

	"tracker/runner/lanes"
)

// An updater decides when a tile's columns take their steps. One that is lazy lets them fall behind, so that a sparse
// step costs only its rows' non-zeros.
type updater interface {
	// setCoefficients is called when the step's coefficients have changed.
	setCoefficients()
	// beginEpoch is called before an epoch's first step.
	beginEpoch()
	// stepsLeft is the most steps that may be taken before the next endRound.
	stepsLeft() int64
	// endRound does what falls due at fixed iterations, such as flushing negligible numbers to zero.
	endRound(iteration int64)
	// catchUpAll brings every column up to date.
	catchUpAll()
	// peek sets out to the iterate. It changes nothing, or a run's bits would depend on when it was measured.
	peek(out lanes.Array)

	save(lane int, to *Saved)
	restore(lane int, from *Saved)
	// resume is called once every lane is restored and the epoch has begun.
	resume()
}

// A columnUpdater is an updater that applies a one-pass step to the columns.
type columnUpdater interface {
	updater
	// prepare brings the listed columns up to date, so that a step can read them.
	prepare(columns []int32)
	// take takes a step whose gradient is zero outside the listed columns.
	take(gradient lanes.Array, columns []int32)
	// rowDot sets z to the product of the read point with the row of step i, and returns that row.
	rowDot(z []float64, i int) *lanes.Row
	// rowStep then steps with the gradient slope × row.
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
func (eagerColumns) prepare([]int32)     {}

func (e eagerColumns) endRound(iteration int64) {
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

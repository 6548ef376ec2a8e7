package lanes

import (
	"unsafe"

	"tracker/runner/dataset"
	"tracker/runner/lanes/kernel"
	"tracker/runner/lanes/program"
)

// Correction is what a step takes from a row's slope: nothing, the snapshot's slope or the table's.
type Correction int

const (
	Plain Correction = iota
	Snapshot
	Table
)

// ScaledMeanVector is the vector of the state in which Scaled's kernels find g.
const ScaledMeanVector = 1

// Scaled takes sparse steps x ← C·x + K·g + Push·gradient, where x = Scale·w + Pull·g. The state's
// vector 0 is w and, with a correction, ScaledMeanVector is g.
type Scaled struct {
	Scale, Pull, C, K, Push []float64
	Factor                  []float64 // Push/Scale, after Advance

	numbers              Array
	state                State
	stride, vectorStride int
	set                  *kernel.Set
	parts                *kernel.Scaled
	steps                kernel.ScaledSteps
	share                float64
}

// NewScaled returns a Scaled with x = w.
func (k *Kernels) NewScaled(state State, correction Correction, loss *Loss) *Scaled {
	set := k.sets[state.Width]
	ofLoss := loss.at(state.Width)
	s := &Scaled{
		state: state, stride: state.columnStride(), vectorStride: state.vectorStride(), set: set,
		parts: []*kernel.Scaled{&set.Plain, &set.Snapshot, &set.Table}[correction],
		steps: []kernel.ScaledSteps{ofLoss.PlainSteps, ofLoss.SnapshotSteps, ofLoss.TableSteps}[correction],
	}
	vectors := []*[]float64{&s.Scale, &s.Pull, &s.C, &s.K, &s.Push, &s.Factor}
	s.numbers = NewArray(len(vectors)+1, MaxWidth)
	copy(s.numbers.At(len(vectors)), NewVector(state.Width, loss.offset))
	for i, v := range vectors {
		*v = s.numbers.At(i)[:state.Width]
	}
	copy(s.Scale, Ones)
	return s
}

// Dot sets out to row · x. With a correction it sets withG to row · g or, if that is known, reads it there.
func (s *Scaled) Dot(out []float64, row *Row, withG []float64, known bool) {
	w, dot := s.state.Width, s.parts.Dot
	if known {
		dot = s.set.RecallingDot
	}
	dot(s.state.data, s.stride, s.vectorStride, w, s.numbers.data, first(out, w), first(withG, w), row.indices(),
		row.values(), len(row.Values), s.state.looksAhead(row.Indices))
}

// Advance applies C and K.
func (s *Scaled) Advance() { s.set.ScaledAdvance(s.numbers.data, s.state.Width) }

// Move adds Push·slope × row to x and, with a Table, change × row to g.
func (s *Scaled) Move(slope, change []float64, row *Row) {
	w := s.state.Width
	s.parts.Move(s.state.data, s.stride, s.vectorStride, w, s.numbers.data, first(slope, w),
		first(change, w), row.indices(), row.values(), len(row.Values))
}

// Peek sets out to x in the columns from the given one on.
func (s *Scaled) Peek(out Array, from int) {
	n, w := out.Count, s.state.Width
	s.parts.Peek(s.state.Vector(0).Slice(from, n).data, s.stride, s.vectorStride, w,
		s.numbers.data, out.start(n, w), out.step(), n)
}

// Draw is a row that a step will read, with all that is needed to find it.
type Draw struct {
	From, To    int // among the stored values
	Label, Norm [1]float64
}

var _ [program.DrawBytes]byte = [unsafe.Sizeof(Draw{})]byte{}

// RowsAhead is how many more rows and draws Steps must be given than it takes steps.
const RowsAhead = program.RowsAhead

// Steps takes an explicit step on one row for each of the products, which it sets. Kept holds the
// correction's slope for every row. Unless iterates is empty, it gets x after each step, side by side.
func (s *Scaled) Steps(all *dataset.Matrix, kept Array, rows []int32, draws []Draw, products, iterates Array) {
	n := products.Count
	w := s.state.Width
	draw := first(draws, products.Count+RowsAhead)
	if iterates.Count > 0 {
		iterates.start(s.state.Columns(), n*w)
	}
	s.share = 1 / float64(all.Rows)
	s.steps(s.state.data, s.stride, s.vectorStride, w, s.numbers.data, kept.packed(0, kept.Width),
		&s.share, first(rows, n+RowsAhead), &draw.From, &draw.Label[0],
		first(all.Indices, 0), first(all.Values, 0), n, products.packed(n, w),
		iterates.data, iterates.step(), min(iterates.Count, s.state.Columns()))
}

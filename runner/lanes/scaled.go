package lanes

import (
	"tracker/runner/dataset"
	"tracker/runner/lanes/kernel"
)

// Correction is what a step takes from a row's slope: nothing, the snapshot's slope or the table's.
type Correction int

const (
	Plain Correction = iota
	Snapshot
	Table
)

// Scaled takes sparse steps x ← C·x + K·g + Push·gradient, where x = Scale·w + Pull·g. The state's
// vector 0 is w and, with a correction, vector 1 is g.
type Scaled struct {
	Scale, Pull, C, K, Push []float64
	Factor                  []float64 // Push/Scale, after Advance

	numbers Array
	state   State
	set     *kernel.Set
	parts   *kernel.Scaled
	steps   kernel.ScaledSteps
	share   float64
}

// NewScaled returns a Scaled with x = w.
func (k *Kernels) NewScaled(state State, correction Correction, loss *Loss) *Scaled {
	set, model := k.sets[state.Width], loss.at(state.Width)
	s := &Scaled{
		state: state, set: set,
		parts: []*kernel.Scaled{&set.Plain, &set.Snapshot, &set.Table}[correction],
		steps: []kernel.ScaledSteps{model.PlainSteps, model.SnapshotSteps, model.TableSteps}[correction],
	}
	vectors := []*[]float64{&s.Scale, &s.Pull, &s.C, &s.K, &s.Push, &s.Factor}
	s.numbers = NewArray(len(vectors), MaxWidth)
	for i, v := range vectors {
		*v = s.numbers.At(i)[:state.Width]
	}
	copy(s.Scale, Ones)
	return s
}

// Dot sets out to row · x.
func (s *Scaled) Dot(out []float64, row *Row) {
	w := s.state.Width
	s.parts.Dot(s.state.data, s.state.columnStride(), w, s.numbers.data, first(out, w), row.indices(), row.values(), len(row.Values))
}

// Advance applies C and K.
func (s *Scaled) Advance() { s.set.ScaledAdvance(s.numbers.data, s.state.Width) }

// Move adds Push·slope × row to x and, with a Table, change × row to g.
func (s *Scaled) Move(slope, change []float64, row *Row) {
	w := s.state.Width
	s.parts.Move(s.state.data, s.state.columnStride(), w, s.numbers.data, first(slope, w), first(change, w), row.indices(), row.values(), len(row.Values))
}

// Steps takes count explicit steps, each on one of the given rows, which must list two more.
// Kept holds the correction's slope for every row.
func (s *Scaled) Steps(all *dataset.Examples, kept Array, rows []int32, count int) {
	s.share = 1 / float64(all.Rows)
	s.steps(s.state.data, s.state.columnStride(), s.state.Width, s.numbers.data, kept.packed(0, kept.Width), &s.share,
		first(rows, count+2), first(all.Starts, all.Rows+1), first(all.Indices, 0), first(all.Values, 0), first(all.Labels, all.Rows), count)
}

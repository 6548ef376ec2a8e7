package lanes

import "tracker/runner/lanes/kernel"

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
}

// NewScaled returns a Scaled with x = w.
func (k *Kernels) NewScaled(state State, correction Correction) *Scaled {
	set := k.sets[state.Width]
	s := &Scaled{state: state, set: set, parts: []*kernel.Scaled{&set.Plain, &set.Snapshot, &set.Table}[correction]}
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
	s.parts.Dot(s.state.data, s.state.columnStride(), w, s.numbers.data, first(out, w), row.indices(), row.values(), len(row.Values), s.state.far(row.Indices))
}

// Advance applies C and K.
func (s *Scaled) Advance() { s.set.ScaledAdvance(s.numbers.data, s.state.Width) }

// Move adds Push·slope × row to x and, with a Table, change × row to g.
func (s *Scaled) Move(slope, change []float64, row *Row) {
	w := s.state.Width
	s.parts.Move(s.state.data, s.state.columnStride(), w, s.numbers.data, first(slope, w), first(change, w), row.indices(), row.values(), len(row.Values))
}

// Peek sets out to x in the columns from the given one on.
func (s *Scaled) Peek(out Array, from int) {
	n, w, stride := out.Count, s.state.Width, s.state.columnStride()
	s.parts.Peek(s.state.Slice(from*s.state.Vectors, n*s.state.Vectors).data, stride, w, s.numbers.data, out.start(n, w), out.step(), n)
}

package lanes

import (
	"math"
	"slices"

	"tracker/runner/lanes/kernel"
	"tracker/runner/lanes/program"
)

// Step runs a program on a state: by the kernels made to measure for it, or else by the interpreter,
// with the same bits.
type Step struct {
	state        State
	coefficients Array
	measured     *kernel.Step
	interpreter  interpreter
}

// NewStep prepares a program. Its coefficients are vectors of MaxWidth lanes, which several steps may share.
func (k *Kernels) NewStep(p *program.Program, coefficients Array, state State) *Step {
	s := &Step{state: state, coefficients: coefficients, measured: k.sets[state.Width].Steps[p.String()]}
	s.interpreter = interpreter{k: k, program: p, state: state, targets: coefficients}
	return s
}

// Together is the number of lanes that a program's dense kernel works on at once.
func (k *Kernels) Together(p *program.Program) int {
	if measured := k.sets[MaxWidth].Steps[p.String()]; measured != nil {
		return measured.Together
	}
	return MaxWidth
}

func (s *Step) coefficient(c int32, count int) Array {
	return Repeat(s.coefficients.At(int(c))[:s.state.Width], count)
}

// Read sets out to the read point in the listed columns.
func (s *Step) Read(out Array, columns []int32) {
	n, w := len(columns), s.state.Width
	if s.measured != nil {
		s.measured.Read(s.state.data, s.state.columnStride(), w, s.coefficients.data, out.packed(n, w), first(columns, n), n)
		return
	}
	in := &s.interpreter
	in.coefficient = s.coefficient
	in.eachPart(columns, func(from, count int) { in.sum(out.Slice(from, count), in.program.Read) })
}

// Take takes the step in the listed columns, given the gradient there.
func (s *Step) Take(gradient Array, columns []int32) {
	n, w := len(columns), s.state.Width
	if s.measured != nil {
		s.measured.Step(s.state.data, s.state.columnStride(), w, s.coefficients.data, gradient.packed(n, w), first(columns, n), n)
		return
	}
	in := &s.interpreter
	in.coefficient = s.coefficient
	in.eachPart(columns, func(from, count int) { in.run(columns[from:][:count], gradient.Slice(from, count), nil) })
}

// Compute runs, once, a program that reads only coefficients and keeps others.
func (s *Step) Compute() {
	s.interpreter.coefficient = s.coefficient
	s.interpreter.compute(1)
}

// Sweep runs a program that reads no rows in every column, and sets its totals.
func (s *Step) Sweep() {
	s.interpreter.coefficient = s.coefficient
	s.interpreter.clearTotals()
	s.interpreter.sweep()
}

// RowDot sets out to row · read point.
func (s *Step) RowDot(out []float64, row *Row) {
	n, w := len(row.Values), s.state.Width
	if s.measured != nil {
		s.measured.RowDot(s.state.data, s.state.columnStride(), w, s.coefficients.data, first(out, w), row.indices(), row.values(), n)
		return
	}
	point := &s.interpreter.point
	point.Resize(n, w)
	s.Read(*point, row.Indices[:n])
	s.interpreter.k.product(One(out), One(Zeros[:w]), row.Values, 0, 1, *point)
}

// RowStep takes the step in the row's columns, with the gradient slope × row, and sets its totals.
func (s *Step) RowStep(slope []float64, row *Row) {
	n, w := len(row.Values), s.state.Width
	if s.measured != nil {
		s.measured.RowStep(s.state.data, s.state.columnStride(), w, s.coefficients.data, first(slope, w), row.indices(), row.values(), n)
		return
	}
	in := &s.interpreter
	in.coefficient = s.coefficient
	in.clearTotals()
	in.eachPart(row.Indices[:n], func(from, count int) {
		in.point.Resize(count, w)
		in.k.Broadcast(in.point, row.Values[from:])
		in.run(row.Indices[from:][:count], in.point, slope)
	})
}

// RowStepDot is RowStep and then RowDot on the next row. Both rows list every column.
// Unless distance is nil, it also sets that to the new iterate's squared distance from centre.
func (s *Step) RowStepDot(slope, out []float64, row, next *Row, distance, centre []float64) {
	n, w := len(row.Values), s.state.Width
	switch {
	case s.measured == nil:
		s.RowStep(slope, row)
		if s.RowDot(out, next); distance != nil {
			clear(distance)
			s.interpreter.k.AddDistance(distance, s.state.Vector(0), centre)
		}
	case distance == nil:
		s.measured.RowStepDot(s.state.data, s.state.columnStride(), w, s.coefficients.data, first(slope, w), first(out, w), row.values(), first(next.Values, n), n)
	default:
		s.measured.RowStepDistance(s.state.data, s.state.columnStride(), w, s.coefficients.data, first(slope, w), first(out, w), row.values(), first(next.Values, n), n,
			first(distance, w), first(centre, n))
	}
}

// Moves reports, for each listed column, whether a step without gradient would change any bit of it.
func (s *Step) Moves(columns []int32, report func(column int32, moves bool)) {
	const part = 32
	trial := *s
	trial.state.Array = NewArray(2*part*s.state.Vectors, s.state.Width)
	trial.interpreter = interpreter{k: s.interpreter.k, program: s.interpreter.program, state: trial.state}
	// A row's slope times its zeros may be a zero of either sign, so each column is tried with both.
	zeros := NewArray(2*part, s.state.Width)
	s.interpreter.k.Broadcast(zeros, slices.Repeat([]float64{0, math.Copysign(0, -1)}, part))
	all := Counting(2 * part)
	for columns := range slices.Chunk(columns, part) {
		for j, column := range columns {
			copy(trial.state.column(2*j), s.state.column(int(column)))
			copy(trial.state.column(2*j+1), s.state.column(int(column)))
		}
		trial.Take(zeros, all[:2*len(columns)])
		for j, column := range columns {
			before := s.state.column(int(column))
			report(column, !sameNumbers(trial.state.column(2*j), before) || !sameNumbers(trial.state.column(2*j+1), before))
		}
	}
}

func sameNumbers(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool {
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
	})
}

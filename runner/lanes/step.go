package lanes

import (
	"math"
	"slices"

	"tracker/runner/lanes/compiler"
	"tracker/runner/lanes/program"
)

// Step runs a program on a state: by the kernels emitted for it, or else by the interpreter,
// with the same bits.
type Step struct {
	emitted
	coefficients Array
	fallback     *interpreter
}

// NewStep prepares a program. Its coefficients are vectors of MaxWidth lanes, which several steps may share.
func (k *Kernels) NewStep(p *program.Program, coefficients Array, state State) *Step {
	return &Step{emitted: emitted{k: k, program: p, state: state}, coefficients: coefficients}
}

// LanesAtOnce is the number of lanes that a program's dense kernel works on at once.
func (k *Kernels) LanesAtOnce(p *program.Program) int {
	dense := k.emit(compiler.RowStepDot, p, MaxWidth)
	if dense != nil {
		return dense.Together
	}
	return MaxWidth
}

func (s *Step) interpreter() *interpreter {
	if s.fallback == nil {
		s.fallback = s.k.newInterpreter(s.program, s.coefficients, s.state)
	}
	return s.fallback
}

// Read sets out to the read point in the listed columns.
func (s *Step) Read(out Array, columns []int32) {
	n, w := len(columns), s.state.Width
	if s.has(compiler.Read) {
		s.run(compiler.Read, s.coefficients.data,
			&compiler.Arguments{Out: out.packed(n, w), Indices: first(columns, n), Count: n})
		return
	}
	s.interpreter().readPoint(out, columns)
}

// Take takes the step in the listed columns, given the gradient there, and sets its totals.
func (s *Step) Take(gradient Array, columns []int32) {
	n, w := len(columns), s.state.Width
	if s.has(compiler.Take) {
		s.run(compiler.Take, s.coefficients.data,
			&compiler.Arguments{Gradient: gradient.packed(n, w), Indices: first(columns, n), Count: n})
		return
	}
	s.interpreter().take(gradient, columns)
}

// Compute runs, once, a program that reads only coefficients and keeps others.
func (s *Step) Compute() {
	if s.has(compiler.Compute) {
		s.run(compiler.Compute, s.coefficients.data, &compiler.Arguments{})
		return
	}
	s.interpreter().compute()
}

// Apply runs a program that reads no rows in every column, and sets its totals.
func (s *Step) Apply() {
	task := compiler.Apply
	if s.state.Planar {
		task = compiler.PlanarApply
	}
	if s.has(task) {
		s.run(task, s.coefficients.data, &compiler.Arguments{Apart: s.state.vectorStride(), Count: s.state.Columns()})
		return
	}
	s.interpreter().apply(s.state.Columns())
}

// task returns the variant of a task that reads this row.
func (r *Row) task(t compiler.Task) compiler.Task {
	if r.ByLane {
		return t + compiler.ByLane
	}
	return t
}

// RowDot sets out to row · read point.
func (s *Step) RowDot(out []float64, row *Row) {
	n, w := row.count(), s.state.Width
	task := row.task(compiler.RowDot)
	if s.has(task) {
		s.run(task, s.coefficients.data, &compiler.Arguments{
			Out: first(out, w), Indices: row.indices(), Values: row.values(), Count: n,
		})
		return
	}
	s.interpreter().rowDot(out, row)
}

// RowStep takes the step in the row's columns, with the gradient slope × row, and sets its totals.
func (s *Step) RowStep(slope []float64, row *Row) {
	n, w := row.count(), s.state.Width
	task := row.task(compiler.RowStep)
	if s.has(task) {
		s.run(task, s.coefficients.data, &compiler.Arguments{
			Slope: first(slope, w), Indices: row.indices(), Values: row.values(), Count: n,
		})
		return
	}
	s.interpreter().takeRow(slope, row, func(int, int) {})
}

// RowStepDot is RowStep and then RowDot on the next row. Both rows list every column.
// Unless distance is nil, it also sets that to the new iterate's squared distance from centre.
func (s *Step) RowStepDot(slope, out []float64, row, next *Row, distance, centre []float64) {
	n, w := row.count(), s.state.Width
	task := row.task(compiler.RowStepDot)
	if distance != nil {
		task = row.task(compiler.RowStepDistance)
	}
	if !s.has(task) {
		clear(distance)
		s.interpreter().takeRowDot(slope, out, row, next, func(from, count int) {
			if distance != nil {
				s.k.AddDistance(distance, s.state.Vector(0).Slice(from, count), centre[from:])
			}
		})
		return
	}
	a := compiler.Arguments{
		Slope: first(slope, w), Out: first(out, w), Values: row.values(), Next: first(next.Values, n), Count: n,
	}
	if distance != nil {
		a.Distance, a.Centre = first(distance, w), first(centre, n)
	}
	s.run(task, s.coefficients.data, &a)
}

// Repeat takes so many steps in the listed columns, of a program without gradient or totals.
func (s *Step) Repeat(columns []int32, steps int) {
	switch n := len(columns); {
	case n == 0:
	case s.has(compiler.Repeat):
		s.run(compiler.Repeat, s.coefficients.data, &compiler.Arguments{Indices: &columns[0], Count: n, Rounds: steps})
	default:
		s.interpreter().repeat(columns, steps)
	}
}

// Moves reports, for each listed column, whether a step of such a program would change any bit of it.
func (s *Step) Moves(columns []int32, report func(column int32, moves bool)) {
	const part = 32
	vectors := s.state.Vectors
	all := Counting(part)
	trial := s.k.NewStep(s.program, s.coefficients, State{Array: NewArray(part*vectors, s.state.Width), Vectors: vectors})
	for columns := range slices.Chunk(columns, part) {
		for j, column := range columns {
			copy(trial.state.column(j), s.state.column(int(column)))
		}
		trial.Repeat(all[:len(columns)], 1)
		for j, column := range columns {
			report(column, !sameNumbers(trial.state.column(j), s.state.column(int(column))))
		}
	}
}

func sameNumbers(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool {
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
	})
}

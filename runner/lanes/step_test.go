package lanes

import (
	"math"
	"slices"
	"testing"

	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// recording is a program, named after the first method that has it.
type recording struct {
	name         string
	Program      program.Program
	Coefficients []float64
	vectors      int
}

func (r recording) Vectors() int { return r.vectors }

// recordings returns the programs of some built-in methods.
func recordings() (all []recording) {
	for _, name := range []string{"sgd", "sgdm", "snag", "sppam", "adam", "svrg", "svrg++", "katyusha"} {
		for _, l1 := range []float64{0, 0.1} {
			m := method.Lookup(name)
			shared := method.Shared{Rows: 50, Batch: 2, L2: 0.2, L1: l1, L: 1, Mu: 0.2, Parameters: m.Parameters}
			plan := m.Plan(shared, method.Options{SolveProximal: l1 > 0, HasRows: true})
			numbers := plan.NumbersAt(0.3, 0.8, method.Time{Step: 3}, nil)
			all = append(all, recording{name, *plan.OnePass.Program, numbers, plan.Vectors})
		}
	}
	return all
}

// interpreted returns the same instruction set without emitted kernels.
func interpreted(k *Kernels) *Kernels {
	bare := *k
	bare.assembler = nil
	return &bare
}

// plainly works out a program on one column of one lane.
type plainly struct {
	*program.Program
	coefficients []float64
}

func (p plainly) sum(terms []program.Term, values []float64) (sum float64) {
	for _, term := range terms {
		switch term.Coefficient {
		case program.Plus:
			sum += values[term.Value]
		case program.Minus:
			sum -= values[term.Value]
		default:
			sum += p.coefficients[term.Coefficient] * values[term.Value]
		}
	}
	return sum
}

func (p plainly) step(column []float64, gradient float64) []float64 {
	values := make([]float64, program.Results)
	copy(values, column)
	values[program.Gradient], values[program.One] = gradient, 1
	for _, in := range p.Instructions {
		a, b := values[in.A], values[in.B]
		values = append(values, []float64{
			program.Sum: p.sum(in.Terms, values), program.Threshold: softThreshold(a, b),
			program.Product: a * b, program.Quotient: a / b, program.Root: math.Sqrt(a),
		}[in.Op])
	}
	next := slices.Clone(column)
	for _, store := range p.Stores {
		next[store.Vector] = values[store.Value]
	}
	return next
}

// columnOf returns the vectors of one column, in the first lane.
func columnOf(s State, column int32) []float64 {
	return s.Slice(int(column)*s.Vectors, s.Vectors).Lane(0)
}

// twins is one step on two equal states: by the kernels made to measure, and by the interpreter.
type twins struct {
	plainly
	measured, interpreted *Step
}

// stateColumns is more than the interpreter takes at a time.
const stateColumns = partColumns + 3

// twins gives each lane the recorded coefficients, changed a little.
func (p *pack) twins(r recording) twins {
	state := State{Array: p.array(stateColumns * r.Vectors()), Vectors: r.Vectors()}
	for _, in := range r.Program.Instructions {
		if in.Op == program.Root {
			apply(math.Abs, state.Array)
		}
	}
	coefficients := NewArray(len(r.Coefficients), MaxWidth)
	s := twins{
		measured:    p.NewStep(&r.Program, coefficients, state),
		interpreted: interpreted(p.Kernels).NewStep(&r.Program, coefficients, State{Array: clone(state.Array), Vectors: state.Vectors}),
	}
	for lane, random := range slices.Backward(p.own) {
		s.plainly = plainly{&r.Program, slices.Clone(r.Coefficients)}
		for c := range s.coefficients {
			s.coefficients[c] *= 0.5 + random.Float64()
		}
		coefficients.SetLane(lane, s.coefficients)
	}
	return s
}

// expectOutput requires the same count vectors from both twins, and returns them.
func (p *pack) expectOutput(what string, s twins, count int, compute func(step *Step, out Array)) Array {
	p.Helper()
	got, want := p.array(count), p.array(count)
	compute(s.measured, got)
	compute(s.interpreted, want)
	p.expectSame(what, got, want)
	p.expectSame(what+": the state", s.measured.state.Array, s.interpreted.state.Array)
	return got
}

// expectColumns requires that the listed columns became next(their place in the list, their old vectors),
// and that the others did not change.
func (p *pack) expectColumns(what string, got, before State, columns []int32, next func(i int, old []float64) []float64) {
	p.Helper()
	p.expect(what, got.Array, func(j int) float64 {
		column := int32(j / got.Vectors)
		if i := slices.Index(columns, column); i >= 0 {
			return next(i, columnOf(before, column))[j%got.Vectors]
		}
		return at(before.Array, j)
	})
}

func (s twins) snapshot() State {
	return State{Array: clone(s.measured.state.Array), Vectors: s.measured.state.Vectors}
}

func (s twins) read(column int32) float64 { return s.sum(s.Read, columnOf(s.measured.state, column)) }

func (s twins) dot(row *Row) float64 {
	return sumOf(len(row.Values), func(i int) float64 { return row.Values[i] * s.read(row.Indices[i]) })
}

func TestSteps(t *testing.T) {
	for _, r := range recordings() {
		t.Run(r.name, func(t *testing.T) {
			forEveryPack(t, func(p *pack) {
				s := p.twins(r)
				for _, n := range []int{0, stateColumns - 2} {
					p.tryColumns(s, p.row(n, stateColumns).Indices)
					p.tryRow(s, p.row(n, stateColumns))
				}
				p.tryDenseRows(s, p.row(stateColumns, stateColumns), p.row(stateColumns, stateColumns))
			})
		})
	}
}

func (p *pack) tryColumns(s twins, columns []int32) {
	point := p.expectOutput("Read", s, len(columns), func(step *Step, out Array) { step.Read(out, columns) })
	p.expect("Read", point, func(i int) float64 { return s.read(columns[i]) })

	before, gradient := s.snapshot(), p.array(len(columns))
	p.expectOutput("Take", s, 0, func(step *Step, _ Array) { step.Take(gradient, columns) })
	p.expectColumns("Take", s.measured.state, before, columns, func(i int, old []float64) []float64 { return s.step(old, at(gradient, i)) })
}

func (p *pack) tryRow(s twins, row *Row) {
	dot := p.expectOutput("RowDot", s, 1, func(step *Step, out Array) { step.RowDot(out.At(0), row) })
	p.expect("RowDot", dot, func(int) float64 { return s.dot(row) })

	before, slope := s.snapshot(), p.vector()
	p.expectOutput("RowStep", s, 0, func(step *Step, _ Array) { step.RowStep(slope, row) })
	p.expectColumns("RowStep", s.measured.state, before, row.Indices, func(i int, old []float64) []float64 { return s.step(old, slope[0]*row.Values[i]) })
}

func (p *pack) tryDenseRows(s twins, row, next *Row) {
	for _, measures := range []bool{false, true} {
		before, slope, centre := s.snapshot(), p.vector(), p.numbers(stateColumns)
		out := p.expectOutput("RowStepDot", s, 2, func(step *Step, out Array) {
			if clear(out.At(1)); measures {
				step.RowStepDot(slope, out.At(0), row, next, out.At(1), centre)
			} else {
				step.RowStepDot(slope, out.At(0), row, next, nil, nil)
				p.AddDistance(out.At(1), step.state.Vector(0), centre)
			}
		})
		p.expectColumns("RowStepDot", s.measured.state, before, row.Indices, func(i int, old []float64) []float64 { return s.step(old, slope[0]*row.Values[i]) })
		p.expect("RowStepDot", out.Slice(0, 1), func(int) float64 { return s.dot(next) })
	}
}

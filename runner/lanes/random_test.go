package lanes

import (
	"math"
	"math/rand/v2"
	"slices"

	"tracker/runner/lanes/program"
)

// shape says what a random program may have.
type shape struct {
	vectors, coefficients, instructions int
	ops                                 []program.Op
	inputs                              []program.Value // besides the vectors
}

// randomProgram is a program, with the sizes of what it runs on.
type randomProgram struct {
	*program.Program
	shape
}

// sizes are vectors, coefficients and instructions: from what any registers hold to what none do.
var sizes = [][3]int{
	{1, 1, 1}, {1, 3, 3}, {2, 4, 3}, {2, 6, 6}, {3, 8, 8}, {4, 14, 12}, {7, 30, 25}, {program.MaxVectors, 300, 200},
}

// opsBefore lists the ops up to the given one, with enough sums to be like a rule.
func opsBefore(end program.Op, more ...program.Op) []program.Op {
	for op := range end {
		more = append(more, op, program.Sum)
	}
	return more
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (s shape) terms(r *rand.Rand, count int, value func() program.Value) (terms []program.Term) {
	for range count {
		c := pick(r, []int{program.Plus, program.Minus, r.IntN(s.coefficients), r.IntN(s.coefficients)})
		terms = append(terms, program.Term{Value: value(), Coefficient: int32(c)})
	}
	return terms
}

func (s shape) draw(seed int) randomProgram {
	r := rand.New(rand.NewPCG(4, uint64(seed)))
	p := &program.Program{}
	var results []program.Value
	vector := func() program.Value { return program.Value(r.IntN(s.vectors)) }
	result := func() program.Value { return pick(r, results[pick(r, []int{0, max(0, len(results)-3)}):]) }
	value := func() program.Value {
		switch kind := r.IntN(4); {
		case kind < 2 && len(results) > 0:
			return result()
		case (kind == 2 || s.vectors == 0) && len(s.inputs) > 0:
			return pick(r, s.inputs)
		}
		return vector()
	}
	add := func(in program.Instruction) program.Value {
		v := program.Results + program.Value(len(p.Instructions))
		p.Instructions = append(p.Instructions, in)
		if in.Op < program.Total {
			results = append(results, v)
		}
		return v
	}

	targets := r.Perm(s.coefficients)
	for len(p.Instructions) < s.instructions {
		in := program.Instruction{Op: pick(r, s.ops)}
		if len(results) == 0 || in.Op == program.Total && len(targets) == 0 {
			in.Op = program.Sum
		}
		for _, operand := range []*program.Value{&in.A, &in.B, &in.C}[:in.Op.Operands()] {
			*operand = value()
		}
		switch in.Op {
		case program.Sum:
			in.Terms = s.terms(r, pick(r, []int{0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 8}), value)
		case program.Root, program.Log, program.Power: // or NaNs would soon hide every mistake
			in.A = add(program.Instruction{Op: program.Abs, A: in.A})
		case program.Quotient:
			in.B = add(program.Instruction{Terms: append(s.terms(r, 1, value), program.Term{Value: program.One})})
		case program.Total:
			in.Target = int32(targets[0])
			targets = targets[1:]
		case program.Keep:
			in.Target = int32(r.IntN(s.coefficients))
		}
		add(in)
	}
	if s.vectors > 0 {
		p.Read = s.terms(r, pick(r, []int{1, 1, 2, 5}), vector)
		for _, v := range r.Perm(s.vectors)[r.IntN(s.vectors)/2:] {
			p.Stores = append(p.Stores, program.Store{Vector: program.Value(v), Value: result()})
		}
	}
	return randomProgram{p.Frozen(), s}
}

// plainly works out a program in one lane, as package program defines it.
type plainly struct {
	*program.Program
	coefficients []float64
	slope        *float64 // of a row's step, which goes into the coefficients of the gradient's terms
}

func (p plainly) sum(terms []program.Term, values []float64) (sum float64) {
	for i, term := range terms {
		factor := 1.0
		if term.Coefficient == program.Minus {
			factor = -1
		} else if term.Coefficient != program.Plus {
			factor = p.coefficients[term.Coefficient]
		}
		if term.Value == program.Gradient && p.slope != nil {
			factor *= *p.slope
		}
		if i == 0 {
			sum = factor * values[term.Value]
		} else {
			sum = math.FMA(factor, values[term.Value], sum)
		}
	}
	return sum
}

// step changes one column, and adds to the totals.
func (p plainly) step(column []float64, gradient float64, totals map[int32]float64) {
	values := make([]float64, program.Results, int(program.Results)+len(p.Instructions))
	copy(values, column)
	values[program.Gradient] = gradient
	values[program.One] = 1
	for _, in := range p.Instructions {
		var result float64
		switch a, b := values[in.A], values[in.B]; in.Op {
		case program.Sum:
			result = p.sum(in.Terms, values)
		case program.Total:
			totals[in.Target] = math.FMA(a, b, totals[in.Target])
		case program.Keep:
			p.coefficients[in.Target] = a
		default:
			result = in.Op.Apply(a, b, values[in.C])
		}
		values = append(values, result)
	}
	for _, store := range p.Stores {
		column[store.Vector] = values[store.Value]
	}
}

// walk steps the listed columns, and then sets the totals.
func (p plainly) walk(state [][]float64, columns []int32, gradient []float64) {
	totals := map[int32]float64{}
	for i, column := range columns {
		p.step(state[column], gradient[i], totals)
	}
	for _, in := range p.Instructions {
		if in.Op == program.Total {
			p.coefficients[in.Target] = totals[in.Target]
		}
	}
}

func (p plainly) dot(state [][]float64, row *Row) (sum float64) {
	for i, column := range row.Indices {
		sum = math.FMA(p.sum(p.Read, state[column]), row.Values[i], sum)
	}
	return sum
}

func (p randomProgram) slow() bool {
	return slices.ContainsFunc(p.Instructions, func(in program.Instruction) bool { return in.Op.Slow() })
}

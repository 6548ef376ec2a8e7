package compiler

import (
	"slices"

	"tracker/runner/lanes/program"
)

// evaluator writes out a program for one bundle of lanes.
type evaluator struct {
	walk                  // along the kernel's count of columns
	state, stride, column scalar
	apart                 scalar // from one vector to the next, unless they lie side by side

	program     *program.Program
	values      map[program.Value]vector
	coefficient func(int32) vector
	slope       map[int32]vector // in a row's step: each coefficient of the gradient, times the slope
	totals      map[int32]vector // by target

	spill     scalar
	longLived map[program.Value]bool
}

// termsOf lists the terms of all instructions, with or without the gradient's.
func termsOf(p *program.Program, withGradient bool) (terms []program.Term) {
	for _, in := range p.Instructions {
		terms = append(terms, in.Terms...)
	}
	return slices.DeleteFunc(terms, func(t program.Term) bool { return t.Value == program.Gradient && !withGradient })
}

// coefficientsOf lists each coefficient once.
func coefficientsOf(terms []program.Term) (coefficients []int32) {
	for _, term := range terms {
		if term.Coefficient >= 0 && !slices.Contains(coefficients, term.Coefficient) {
			coefficients = append(coefficients, term.Coefficient)
		}
	}
	return coefficients
}

// newEvaluator keeps as many of the given coefficients in registers as fit.
func (w *writer) newEvaluator(p *program.Program, coefficients []int32) *evaluator {
	e := &evaluator{walk: walk{writer: w}, program: p, values: map[program.Value]vector{}}
	base := w.inLane("coefficients")
	held := map[int32]vector{}
	e.coefficient = func(c int32) vector {
		if held[c] != nil {
			return held[c]
		}
		return w.memory(coefficientAt(base, c))
	}
	for _, c := range coefficients[:w.held] {
		held[c] = w.copyOf(e.coefficient(c))
	}
	if w.spills {
		e.spill = w.argument("spill")
		e.longLived = longLived(p)
	}
	return e
}

func coefficientAt(base scalar, c int32) address { return at(base, int(c)*program.MaxWidth*wordBytes) }

// longLived marks the results that are stored, or read more than a few instructions later.
// The others can always stay in registers.
func longLived(p *program.Program) map[program.Value]bool {
	const few = 4
	long := map[program.Value]bool{}
	for i, in := range p.Instructions {
		for _, v := range in.Operands() {
			long[v] = i-int(v-program.Results) > few
		}
	}
	for _, store := range p.Stores {
		long[store.Value] = true
	}
	return long
}

// lasting returns v for use much later: in memory, if the kernel spills.
func (e *evaluator) lasting(v vector) vector {
	if !e.spills {
		return v
	}
	place := at(e.spill, e.spilled*wordBytes)
	e.spilled += e.bundle * e.Lanes()
	e.putAt(place, v)
	return e.memory(place)
}

func (e *evaluator) startWalk() {
	e.walk = e.newWalk(e.argument("count"))
	e.state = e.inLane("state")
	e.stride = e.bytes("stride")
}

// useSlope is for a gradient that is slope × one row. The slope goes into the coefficients once.
func (e *evaluator) useSlope() {
	e.slope = map[int32]vector{}
	slope := e.get(e.inLane("slope"))
	for _, term := range termsOf(e.program, true) {
		switch c := term.Coefficient; {
		case term.Value != program.Gradient || e.slope[c] != nil:
		case c == program.Plus:
			e.slope[c] = slope
		case c == program.Minus:
			e.slope[c] = e.neg(slope)
		default:
			e.slope[c] = e.lasting(e.mul(slope, e.coefficient(c)))
		}
	}
}

// withTotals sums the program's totals over a walk, and then sets their coefficients.
func (e *evaluator) withTotals(walk func()) {
	e.totals = map[int32]vector{}
	var targets []int32
	for _, in := range e.program.Instructions {
		if in.Op == program.Total {
			e.totals[in.Target] = e.lasting(e.copyOf(e.number(0)))
			targets = append(targets, in.Target)
		}
	}
	walk()
	for _, c := range targets {
		e.putAt(coefficientAt(e.inLane("coefficients"), c), e.totals[c])
	}
}

// eachColumn walks the state's first columns.
func (e *evaluator) eachColumn(body func()) {
	e.column = e.state
	e.run(func() {
		body()
		e.Increase(e.column, e.stride)
	})
}

// eachListedColumn walks the indices, and looks ahead to the given vectors of later columns.
func (e *evaluator) eachListedColumn(ahead []program.Value, body func()) {
	if e.width == 1 && len(ahead) > 2 { // the vectors share a line or two
		ahead = []program.Value{ahead[0], ahead[len(ahead)-1]}
	}
	index := e.list(e.argument("indices"), 4)
	e.run(func() {
		if len(ahead) > 0 {
			e.lookAhead(e.state, index, e.stride, func(column scalar) (places []address) {
				for _, v := range ahead {
					places = append(places, at(column, int(v)*e.vectorBytes()))
				}
				return places
			})
		}
		e.column = e.columnAt(e.state, index, e.stride)
		body()
	})
}

func (e *evaluator) vectorBytes() int { return e.width * wordBytes }

func (e *evaluator) vectorAt(v program.Value) address {
	if e.apart == nil || v == 0 {
		return at(e.column, int(v)*e.vectorBytes())
	}
	offset := e.CopyScalar(e.apart)
	e.ScaleBy(offset, int(v))
	return address{Base: e.column, Index: offset, Scale: 1}
}

// value loads or computes v, the first time that a column needs it.
func (e *evaluator) value(v program.Value) vector {
	switch {
	case e.values[v] != nil:
	case v == program.One:
		return e.number(1)
	case v.IsVector() && e.spills:
		return e.memory(e.vectorAt(v))
	case v.IsVector():
		e.values[v] = e.copyOf(e.memory(e.vectorAt(v)))
	case e.longLived[v]:
		e.values[v] = e.lasting(e.result(e.program.Instructions[v-program.Results]))
	default:
		e.values[v] = e.result(e.program.Instructions[v-program.Results])
	}
	return e.values[v]
}

func (e *evaluator) result(in program.Instruction) vector {
	if in.Op != program.Sum {
		var operands [3]vector
		for i, v := range in.Operands() {
			operands[i] = e.value(v)
		}
		return e.op(in.Op, operands[0], operands[1], operands[2])
	}
	sum := e.sum(in.Terms)
	if e.column == nil { // on coefficients alone, which may change before the sum is used
		return e.copyOf(sum)
	}
	return sum
}

// execute writes the instructions and the stores. The vectors then have their new values.
func (e *evaluator) execute() {
	e.calculate()
	for _, store := range e.program.Stores {
		e.values[store.Vector] = e.values[store.Value]
		e.putAt(e.vectorAt(store.Vector), e.values[store.Value])
	}
}

func (e *evaluator) calculate() {
	for i, in := range e.program.Instructions {
		switch in.Op {
		case program.Total:
			e.addToTotal(e.totals[in.Target], e.value(in.A), e.value(in.B))
		case program.Keep:
			e.store(e.coefficient(in.Target), e.value(in.A))
		default:
			e.value(program.Results + program.Value(i))
		}
	}
}

func (e *evaluator) addToTotal(total, a, b vector) {
	if e.spills {
		e.store(total, e.fma(a, b, total))
	} else {
		e.accumulate(total, a, b)
	}
}

func (e *evaluator) sum(terms []program.Term) vector {
	sum := e.number(0)
	owned := false // whether sum's registers may be overwritten
	for i, term := range terms {
		value := e.value(term.Value)
		var factor vector
		switch {
		case term.Value == program.Gradient && e.slope != nil:
			factor = e.slope[term.Coefficient]
		case term.Coefficient >= 0 && term.Value == program.One:
			value = e.coefficient(term.Coefficient)
		case term.Coefficient >= 0:
			factor = e.coefficient(term.Coefficient)
		}
		switch {
		case factor != nil && i == 0:
			sum = e.mul(value, factor)
		case factor != nil && owned:
			e.accumulate(sum, value, factor)
		case factor != nil:
			sum = e.fma(value, factor, sum)
		case term.Coefficient == program.Minus && i == 0:
			sum = e.neg(value)
		case term.Coefficient == program.Minus:
			sum = e.sub(sum, value)
		case i == 0:
			sum = value
			continue
		default:
			sum = e.add(sum, value)
		}
		owned = true
	}
	return sum
}

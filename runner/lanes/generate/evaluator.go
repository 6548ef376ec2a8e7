package main

import (
	"slices"

	"tracker/runner/lanes/program"
)

// evaluator writes out a program for one column of the state.
type evaluator struct {
	walk                              // along the kernel's count of columns
	state, stride, width, threeWidths scalar

	program     *program.Program
	column      scalar
	values      map[program.Value]vector
	coefficient func(int32) vector
	slope       map[int32]vector // in a row's step: each coefficient of the gradient, times the slope
}

func allTerms(p *program.Program) (terms []program.Term) {
	for _, in := range p.Instructions {
		terms = append(terms, in.Terms...)
	}
	return terms
}

func coefficientsOf(terms []program.Term) []program.Term {
	return slices.DeleteFunc(slices.Clone(terms), func(t program.Term) bool { return t.Coefficient < 0 })
}

// newEvaluator keeps as many of the terms' coefficients in registers as fit.
func (w *writer) newEvaluator(p *program.Program, terms []program.Term) *evaluator {
	e := &evaluator{walk: w.newWalk(w.argument("count")), program: p, state: w.inLane("state"), stride: w.bytes("stride"), width: w.bytes("width")}
	e.threeWidths = w.copyScalar(e.width)
	w.scaleBy(e.threeWidths, 3)
	if terms = coefficientsOf(terms); len(terms) == 0 {
		return e
	}
	base, held := w.inLane("coefficients"), map[int32]vector{}
	e.coefficient = func(c int32) vector {
		if held[c] != nil {
			return held[c]
		}
		return w.memory(at(base, int(c)*program.MaxWidth*wordBytes))
	}
	for _, term := range terms[:min(len(terms), w.held)] {
		held[term.Coefficient] = w.copyOf(e.coefficient(term.Coefficient))
	}
	return e
}

// newRowEvaluator is for a gradient that is slope × one row. The slope goes into the coefficients once.
func (w *writer) newRowEvaluator(p *program.Program, terms []program.Term) *evaluator {
	e := w.newEvaluator(p, terms)
	e.slope = map[int32]vector{}
	slope := w.get(w.inLane("slope"))
	for _, term := range terms {
		if term.Value == program.Gradient {
			switch term.Coefficient {
			case program.Plus:
				e.slope[term.Coefficient] = slope
			case program.Minus:
				e.slope[term.Coefficient] = w.neg(slope)
			default:
				e.slope[term.Coefficient] = w.mul(slope, e.coefficient(term.Coefficient))
			}
		}
	}
	return e
}

// eachColumn walks the listed columns, and looks ahead to the given vectors of later ones.
func (e *evaluator) eachColumn(ahead []program.Value, body func()) {
	index := e.list(e.argument("indices"), 4)
	e.run(func() {
		if len(ahead) > 0 {
			e.lookAhead(e.state, index, e.stride, func(column scalar) (places []address) {
				if e.alone() { // the vectors share a line or two
					ahead = slices.Compact([]program.Value{ahead[0], ahead[len(ahead)-1]})
				}
				for _, v := range ahead {
					places = append(places, e.nth(column, int(v)))
				}
				return places
			})
		}
		e.column, e.values = e.columnAt(e.state, index, e.stride), map[program.Value]vector{}
		body()
	})
}

// nth is the place of vector number n, of those that lie side by side from base on.
func (e *evaluator) nth(base scalar, n int) address {
	if e.alone() {
		return at(base, n*wordBytes)
	}
	for ; n > 4; n -= 3 {
		base = e.moved(base, e.threeWidths)
	}
	return multiple(base, e.width, e.threeWidths, n)
}

func (e *evaluator) vectorAt(v program.Value) address { return e.nth(e.column, int(v)) }

// laneNumber is the first lane of the bundle's register i.
func (e *evaluator) laneNumber(i int) scalar {
	lane := e.copyScalar(e.lane)
	e.shiftRight(lane, 3)
	e.increaseBy(lane, i*e.lanes())
	return lane
}

// value loads or computes v, the first time that a column needs it.
func (e *evaluator) value(v program.Value) vector {
	if e.values[v] == nil && v.IsVector() {
		e.values[v] = e.copyOf(e.memory(e.vectorAt(v)))
	} else if e.values[v] == nil {
		e.values[v] = e.result(e.program.Instructions[v-program.Results])
	}
	return e.values[v]
}

func (e *evaluator) result(in program.Instruction) vector {
	switch in.Op {
	case program.Threshold:
		return e.threshold(e.value(in.A), e.value(in.B))
	case program.Product:
		return e.mul(e.value(in.A), e.value(in.B))
	case program.Quotient:
		return e.div(e.value(in.A), e.value(in.B))
	case program.Root:
		return e.apply(opRoot, e.value(in.A))
	}
	return e.sum(in.Terms)
}

// execute writes the instructions and the stores. The vectors then have their new values.
func (e *evaluator) execute() {
	for i := range e.program.Instructions {
		e.value(program.Results + program.Value(i))
	}
	for _, store := range e.program.Stores {
		e.values[store.Vector] = e.values[store.Value]
		e.putAt(e.vectorAt(store.Vector), e.values[store.Value])
	}
}

func (e *evaluator) sum(terms []program.Term) (sum vector) {
	owned := false // whether sum's registers may be overwritten
	for i, term := range terms {
		var value, factor vector
		switch {
		case term.Value == program.One:
			value = e.coefficient(term.Coefficient)
		case term.Value == program.Gradient && e.slope != nil:
			value, factor = e.value(term.Value), e.slope[term.Coefficient]
		case term.Coefficient >= 0:
			value, factor = e.value(term.Value), e.coefficient(term.Coefficient)
		default:
			value = e.value(term.Value)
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

package method

import (
	"math"

	"tracker/runner/lanes/program"
)

// Arithmetic on a graph. What a constant zero or one makes needless is left out, so that a rule pays
// nothing for a penalty that its problem lacks.

func (g *graph) add(a, b id) id {
	switch {
	case g.isZero(b):
		return g.like(a, b)
	case g.isZero(a):
		return g.like(b, a)
	}
	return g.combine(node{kind: added, a: g.like(a, b), b: g.like(b, a)})
}

func (g *graph) subtract(a, b id) id {
	if g.isZero(b) {
		return g.like(a, b)
	}
	return g.combine(node{kind: subtracted, a: g.like(a, b), b: g.like(b, a)})
}

func (g *graph) multiply(a, b id) id {
	if g.isVector(a) {
		a, b = b, a
	}
	switch {
	case g.isZero(a) || g.isZero(b):
		return g.like(zero, a, b)
	case a == one:
		return b
	case b == one:
		return a
	case g.isVector(b) && !g.isVector(a):
		return g.intern(node{kind: scaled, a: a, b: b}, facts{space: g.spaceOf(b)})
	}
	return g.apply(program.Product, a, b)
}

func (g *graph) negate(a id) id { return g.multiply(minusOne, a) }

func (g *graph) divide(a, b id) id {
	switch {
	case b == one:
		return a
	case g.isVector(a) && !g.isVector(b):
		return g.multiply(g.divide(one, b), a)
	}
	return g.apply(program.Quotient, a, b)
}

// power keeps vectors and the usual exponents away from program.Power, which is slow.
func (g *graph) power(a, b id) id {
	exponent, known := g.valueOf(b)
	size := math.Abs(exponent)
	usual := known && (size == 0.5 || size <= 4 && size == math.Floor(size))
	switch {
	case !usual && (g.isVector(a) || g.isVector(b)):
		return g.powerByLogarithm(a, b)
	case !usual:
		return g.apply(program.Power, a, b)
	case exponent == 0:
		return g.like(one, a)
	case exponent < 0:
		return g.divide(one, g.power(a, g.constant(size)))
	case exponent == 0.5:
		return g.apply(program.Root, a)
	case exponent == 1:
		return a
	}
	return g.multiply(a, g.power(a, g.constant(exponent-1)))
}

// powerByLogarithm is ±exp(b·log|a|). A negative base has a power only at a whole exponent.
func (g *graph) powerByLogarithm(a, b id) id {
	isWhole := func(v id) id { return g.apply(program.Equal, v, g.apply(program.Floor, v)) }
	size := g.apply(program.Exp, g.multiply(b, g.apply(program.Log, g.apply(program.Abs, a))))
	isEven := isWhole(g.multiply(g.constant(0.5), b))
	signOfNegative := g.choose(isWhole(b), g.choose(isEven, one, minusOne), g.constant(math.NaN()))
	signed := g.choose(g.apply(program.Less, a, zero), g.multiply(signOfNegative, size), size)
	return g.choose(b, signed, one)
}

func (g *graph) threshold(v, by id) id {
	if g.isZero(by) {
		return g.like(v, by)
	}
	return g.apply(program.Threshold, v, by)
}

func (g *graph) choose(condition, a, b id) id {
	c, known := g.valueOf(condition)
	switch {
	case !known:
		return g.apply(program.Select, condition, a, b)
	case c == 0:
		return g.like(b, a)
	}
	return g.like(a, b)
}

func (g *graph) apply(op program.Op, operands ...id) id {
	var all [3]id
	for i, operand := range operands {
		all[i] = g.like(operand, operands...)
	}
	return g.combine(node{kind: applied, op: op, a: all[0], b: all[1], c: all[2]})
}

// combine adds a sum, a difference or an applied op, whose operands are of one type.
func (g *graph) combine(n node) id {
	a, knowsA := g.valueOf(n.a)
	b, knowsB := g.valueOf(n.b)
	c, knowsC := g.valueOf(n.c)
	if knowsA && knowsB && knowsC {
		return g.constant(n.compute(a, b, c))
	}
	return g.intern(n, facts{space: g.spaceOf(n.a)})
}

// compute is the value of a number that combine made.
func (n node) compute(a, b, c float64) float64 {
	switch n.kind {
	case added:
		return a + b
	case subtracted:
		return a - b
	}
	return n.op.Apply(a, b, c)
}

func (g *graph) dot(a, b id) id {
	return g.intern(node{kind: innerProduct, a: a, b: b}, facts{stage: 1})
}

func (g *graph) wrap(how kind, vector id) id {
	return g.intern(node{kind: how, a: vector}, facts{space: g.spaceOf(vector)})
}

// mapTo applies D, which leads to the edges, or Dᵀ.
func (g *graph) mapTo(s space, vector id) id {
	return g.intern(node{kind: graphProduct, a: vector}, facts{space: s, stage: 1})
}

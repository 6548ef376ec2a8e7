package loss

import (
	"math"

	"tracker/runner/portable"
)

// What the logistic and Poisson losses share.

// exponentialCost is that of an exponential and a logarithm.
const exponentialCost = 40

// The slots of a row's equation.
const (
	slotU = iota
	slotZ
	slotQ
	slotLabel
	slotTarget
	slotBound
	slotSign
)

// endPoint finds u = z − q·s, the root of u + q·h(u) = z + q·b, by Newton's method.
// Where h is convex that cannot fail, and an upper bound within about 1 of the root keeps it short.
// The logistic h is convex below 0, so an equation whose root is positive is mirrored.
type endPoint struct{ logistic bool }

func (e endPoint) iteration() *Iteration { return &Iteration{e.start, e.round} }

func (e endPoint) start(m Math, row Row, product func() Number, q, b Number) {
	row.Keep(slotQ, q)
	z := product()
	if e.logistic {
		mirrored := m.Less(m.Constant(0), m.FMA(q, m.Sub(b, m.Constant(0.5)), z))
		sign := m.Choose(mirrored, m.Constant(-1), m.Constant(1))
		row.Keep(slotSign, sign)
		z = m.Mul(z, sign)
		b = m.Choose(mirrored, m.Sub(m.Constant(1), b), b)
	}
	row.Keep(slotZ, z)
	row.Keep(slotLabel, b)
	target := m.FMA(q, b, z)
	row.Keep(slotTarget, target)

	// y = q·eᵘ has y + log y ≤ target + log q, so y is at most the greater of that and 1.
	logQ := m.RoughLog(q)
	if e.logistic {
		logQ = m.Sub(logQ, m.Constant(math.Ln2)) // h(u) ≥ eᵘ/2
	}
	most := m.AtLeast(m.Add(m.Add(target, logQ), m.Constant(RoughLogError)), m.Constant(1))
	bound := m.AtMost(target, m.Sub(m.Add(m.RoughLog(most), m.Constant(RoughLogError)), logQ))
	if e.logistic {
		bound = m.AtMost(bound, m.Constant(0))
	}
	row.Keep(slotBound, bound)
	row.Keep(slotU, m.AtMost(z, bound))
}

func (e endPoint) round(m Math, row Row) (moving Number) {
	u := row.Kept(slotU)
	q := row.Kept(slotQ)
	// h = mean/scale and h′ = exp/scale, over one denominator to spare a division.
	exp := m.Exp(u, OverflowingExponent)
	mean := exp
	scale := m.Constant(1)
	excess := func() Number { return m.Sub(exp, row.Kept(slotLabel)) }
	if e.logistic {
		d := m.Add(exp, m.Constant(1))
		mean = m.Mul(exp, d)
		scale = m.Mul(d, d)
		excess = func() Number { return m.Mul(m.Sub(exp, m.Mul(d, row.Kept(slotLabel))), d) }
	}
	inverse := m.Div(m.Constant(1), m.FMA(q, exp, scale))

	// The tangent's slope at the end point is exact to second order, whatever the size of q.
	slope := m.Mul(m.Accumulate(excess(), exp, m.Sub(row.Kept(slotZ), u)), inverse)
	if e.logistic {
		slope = m.Mul(slope, row.Kept(slotSign))
	}
	row.Answer(slope)

	step := m.Mul(m.Accumulate(m.Mul(m.Sub(u, row.Kept(slotTarget)), scale), q, mean), inverse)
	moving = m.Less(m.FMA(m.Abs(u), m.Constant(1e-15), m.Constant(1e-8)), m.Abs(step))
	row.Keep(slotU, m.Choose(moving, m.AtMost(m.Sub(u, step), row.Kept(slotBound)), u))
	return moving
}

// timesLog is x·log x, and 0 at 0.
func timesLog(x float64) float64 {
	if x == 0 {
		return 0
	}
	return float64(x * portable.Log(x))
}

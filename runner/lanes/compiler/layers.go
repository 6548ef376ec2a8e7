package compiler

import "math"

// Kernels for networks and many classes. Package kernel says what each computes.

var layerKernels = []Kernel{
	elementwise("Greater", func(w *writer, _, a, b vector) vector { return w.atLeast(a, w.copyOf(b)) }),
	elementwise("WherePositive", func(w *writer, _, a, b vector) vector {
		return w.choose(w.less(w.number(0), a), b, w.number(0))
	}),
	elementwise("TimesTanhSlope", func(w *writer, _, a, b vector) vector {
		return w.mul(w.fma(a, w.neg(a), w.number(1)), b)
	}),
	elementwise("ExpOfDifference", func(w *writer, _, a, b vector) vector { return w.exp(w.sub(a, b), 0) }),
	elementwise("LogOfSum", func(w *writer, _, a, _ vector) vector { return w.logOfSum(a) }),
	elementwise("Tanh", func(w *writer, _, a, _ vector) vector {
		const saturated = 80 // from here on the quotient is 1
		e := w.exp(w.add(a, a), saturated)
		return w.div(w.sub(e, w.number(1)), w.add(e, w.number(1)))
	}),
}

// logOfSum returns log s for s from 1 to 2³².
func (w *writer) logOfSum(s vector) vector {
	halvings := w.copyOf(w.number(0))
	for shift := 16; shift >= 1; shift /= 2 {
		large := w.less(w.number(math.Ldexp(1, shift)), s)
		s = w.choose(large, w.mul(s, w.number(math.Ldexp(1, -shift))), s)
		halvings = w.choose(large, w.add(halvings, w.number(float64(shift))), halvings)
	}
	return w.accumulate(w.log1p(w.sub(s, w.number(1))), halvings, w.number(math.Ln2))
}

package compiler

import (
	"math"

	"tracker/runner/lanes/machine"
	"tracker/runner/loss"
	"tracker/runner/portable"
)

// exp returns eˣ to about one unit in the last place, for x from loss.LeastExponent to most.
// Beyond them it stays level, and from about 709.4 on it is infinite.
func (w *writer) exp(x vector, most float64) vector {
	x = w.atMost(w.atLeast(x, w.number(loss.LeastExponent)), w.number(most))
	rounded := w.fma(x, w.number(math.Log2E), w.number(biased))
	k := w.sub(rounded, w.number(biased))
	r := w.accumulate(w.accumulate(x, k, w.number(-portable.Ln2High)), k, w.number(-portable.Ln2Low))

	// eʳ = 1 + r + r²·(1/2! + r/3! + … + r¹¹/13!) for |r| ≤ ln(2)/2.
	tail, square := w.polynomial(r, portable.ExpSeries)
	return w.mul(w.add(w.horner(tail, square, r), w.number(1)), w.apply(machine.Exponent, rounded))
}

// polynomial takes an even number of coefficients from the constant up, and also returns x².
// The even and odd powers run side by side, which halves the wait.
func (w *writer) polynomial(x vector, c []float64) (p, square vector) {
	square = w.mul(x, x)
	even := w.copyOf(w.number(c[len(c)-2]))
	odd := w.copyOf(w.number(c[len(c)-1]))
	for i := len(c) - 4; i >= 0; i -= 2 {
		w.horner(even, square, w.number(c[i]))
		w.horner(odd, square, w.number(c[i+1]))
	}
	return w.accumulate(even, odd, x), square
}

// log1p returns log(1 + e) for e from 0 to 1, as log(1 + f) or log 2 + log(1 + f). That is −2·atanh(t)
// with t = −f/(2 + f) and |t| < 0.172. Its first term is written f + t·f, so that t's rounding hardly counts.
func (w *writer) log1p(e vector) vector {
	halved := w.less(w.number(math.Sqrt2-1), e)
	f := w.choose(halved, w.fma(e, w.number(0.5), w.number(-0.5)), e)
	whole := w.choose(halved, w.number(math.Ln2), w.number(0))
	t := w.div(f, w.sub(w.number(-2), f))
	var series []float64
	for n := 3.0; n <= 21; n += 2 {
		series = append(series, -2/n)
	}
	// The floor keeps the powers of a tiny t from becoming subnormal.
	square := w.atLeast(w.mul(t, t), w.number(1e-30))
	tail, _ := w.polynomial(square, series)
	return w.add(w.horner(w.horner(tail, square, f), t, f), whole)
}

// roughLog reads the logarithm of a positive number off its bits.
func (w *writer) roughLog(x vector) vector {
	whole := w.sub(w.apply(machine.BitsAsLog, x), w.number(1<<52+1023<<40))
	return w.mul(whole, w.number(math.Ln2/(1<<40)))
}

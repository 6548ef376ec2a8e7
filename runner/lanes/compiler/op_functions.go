package compiler

import (
	"math"

	"tracker/runner/lanes/machine"
	"tracker/runner/portable"
)

// The functions that a rule can call. They take any float64, and have the bits of package portable's.

// rounder makes a sum a whole number, and leaves that in the low bits.
// biased does so with the exponent of a power of two.
const (
	rounder = 0x1.8p52
	biased  = rounder + 1023
)

// round is to the nearest whole number, for v under 2⁵¹.
func (w *writer) round(v vector) vector {
	return w.sub(w.add(v, w.number(rounder)), w.number(rounder))
}

// powerOfTwo takes a whole number from −1022 to 1023.
func (w *writer) powerOfTwo(k vector) vector {
	return w.apply(machine.Exponent, w.add(k, w.number(biased)))
}

func (w *writer) floor(x vector) vector {
	const allWhole = 0x1p52
	size := w.abs(x)
	nearest := w.mul(w.sub(w.add(size, w.number(allWhole)), w.number(allWhole)), w.apply(machine.Sign, x))
	below := w.choose(w.less(x, nearest), w.sub(nearest, w.number(1)), nearest)
	return w.choose(w.less(size, w.number(allWhole)), below, x)
}

func (w *writer) fullExp(x vector) vector {
	x = w.atMost(w.atLeast(x, w.number(-portable.ExpRange)), w.number(portable.ExpRange))
	k := w.round(w.mul(x, w.number(math.Log2E)))
	high := w.fma(k, w.number(-portable.Ln2High), x)
	low := w.mul(k, w.number(-portable.Ln2Low))
	tail, square := w.polynomial(w.add(high, low), portable.ExpSeries)
	rest := w.horner(tail, square, low)
	sum := w.add(high, w.number(1))
	near1 := w.add(sum, w.add(rest, w.sub(high, w.sub(sum, w.number(1)))))
	// Half of k at a time is within a float64's exponents.
	half := w.round(w.mul(k, w.number(0.5)))
	return w.mul(w.mul(near1, w.powerOfTwo(half)), w.powerOfTwo(w.sub(k, half)))
}

func (w *writer) log(x vector) vector {
	fraction, k := w.splitExponent(x)
	f := w.sub(fraction, w.number(1))
	s := w.div(f, w.add(f, w.number(2)))
	square := w.mul(s, s)
	tail, _ := w.polynomial(square, portable.LogSeries)
	rest := w.horner(w.horner(tail, square, w.neg(f)), s, w.mul(k, w.number(portable.Ln2Low)))
	result := w.accumulate(w.add(f, rest), k, w.number(portable.Ln2High))

	infinity := w.number(math.Inf(1))
	result = w.choose(w.less(x, infinity), result, x)
	// This is −∞ at zero, and otherwise ∞ − ∞.
	notPositive := w.sub(w.choose(w.apply(machine.Equal, x, w.number(0)), w.number(0), infinity), infinity)
	return w.choose(w.less(w.number(0), x), result, notPositive)
}

// splitExponent writes a positive number as fraction·2ᵏ, with the fraction from √½ up to √2.
func (w *writer) splitExponent(x vector) (fraction, k vector) {
	// The shift keeps both subnormal numbers and the largest within the powers of two that can be made.
	const shift = 64
	shifted := w.choose(w.less(x, w.number(1)), w.number(shift), w.number(-shift))
	x = w.mul(x, w.powerOfTwo(shifted))
	// The bits give the exponent and 40 bits of the fraction, of which the latter round away.
	const unit = 0x1p-40
	bits := w.sub(w.apply(machine.BitsAsLog, x), w.number(1<<52+1023<<40))
	k = w.round(w.fma(bits, w.number(unit), w.number(unit/2-0.5)))
	fraction = w.mul(x, w.powerOfTwo(w.neg(k)))
	k = w.sub(k, shifted)
	inRange := w.less(fraction, w.number(math.Sqrt2))
	return w.choose(inRange, fraction, w.mul(fraction, w.number(0.5))), w.choose(inRange, k, w.add(k, w.number(1)))
}

package implicit

import (
	"math"

	"tracker/runner/engine/sampling"
)

// doubled is a double-double number (Dekker 1971): the sum of two float64s, which has about 32 digits.
// The errors of plus are relative to its operands, not to their sum.
type doubled struct{ high, low float64 }

func normalised(high, low float64) doubled {
	sum := high + low
	kept := sum - high
	return doubled{sum, (high - (sum - kept)) + (low - kept)}
}

func (a doubled) plus(b doubled) doubled {
	sum := normalised(a.high, b.high)
	return normalised(sum.high, sum.low+(a.low+b.low))
}

func (a doubled) minus(b doubled) doubled { return a.plus(doubled{-b.high, -b.low}) }

func (a doubled) scaled(c float64) doubled {
	product := float64(a.high * c)
	return doubled{product, math.FMA(a.low, c, math.FMA(a.high, c, -product))}
}

func (a doubled) times(b doubled) doubled {
	product := a.scaled(b.high)
	return doubled{product.high, math.FMA(a.high, b.low, product.low)}
}

func (a doubled) over(b doubled) doubled {
	quotient := a.high / b.high
	return normalised(quotient, a.minus(b.scaled(quotient)).high/b.high)
}

func innerDoubled(u, v []doubled) (sum doubled) {
	for j := range u {
		sum = sum.plus(u[j].times(v[j]))
	}
	return sum
}

// addScaledDoubled adds c·v to out.
func addScaledDoubled(out []doubled, c doubled, v []doubled) {
	for j := range out {
		out[j] = out[j].plus(v[j].times(c))
	}
}

// dotDoubled returns row i · x.
func dotDoubled(b *sampling.Batch, i int, x []doubled) (sum doubled) {
	columns, values := b.Entries(i)
	for k, a := range values {
		sum = sum.plus(x[columns[k]].scaled(a))
	}
	return sum
}

// spreadDoubled adds c × row i to out.
func spreadDoubled(b *sampling.Batch, out []doubled, i int, c doubled) {
	columns, values := b.Entries(i)
	for k, a := range values {
		out[columns[k]] = out[columns[k]].plus(c.scaled(a))
	}
}

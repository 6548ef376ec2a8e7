package lanes

import (
	"math"
	"math/big"
)

// Arithmetic with far more digits than a float64 has.

func exact(x float64) *big.Float { return big.NewFloat(x).SetPrec(192) }

func plus(a, b *big.Float) *big.Float  { return new(big.Float).Add(a, b) }
func minus(a, b *big.Float) *big.Float { return new(big.Float).Sub(a, b) }
func times(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }
func over(a, b *big.Float) *big.Float  { return new(big.Float).Quo(a, b) }

func rounded(x *big.Float) float64 {
	nearest, _ := x.Float64()
	return nearest
}

// exactExp sums the series of x/2ᵏ, and squares it k times.
func exactExp(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+16, 0)
	small := new(big.Float).SetMantExp(x, -halvings)
	e := exact(1)
	for n := 8.0; n >= 1; n-- {
		e = plus(exact(1), over(times(e, small), exact(n)))
	}
	for range halvings {
		e.Mul(e, e)
	}
	return e
}

func exactSigmoid(x *big.Float) *big.Float {
	return over(exact(1), plus(exact(1), exactExp(minus(exact(0), x))))
}

// exactSoftplus is log(1 + eˣ), by one Newton step from a float64's worth of it.
func exactSoftplus(x float64) *big.Float {
	e := exactExp(exact(x))
	if x < -60 {
		return e
	}
	y := exact(max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))))
	return plus(y, minus(over(plus(exact(1), e), exactExp(y)), exact(1)))
}

// ulps is the error of got, in units in the last place.
func ulps(got float64, want *big.Float) float64 {
	if math.IsNaN(got) {
		return math.Inf(1)
	}
	return math.Abs(rounded(new(big.Float).SetMantExp(minus(exact(got), want), 53-want.MantExp(nil))))
}

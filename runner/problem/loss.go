package problem

import "math"

// loss returns ℓ(z, b) with its first two derivatives in z. Each keeps its relative precision as it
// tends to zero, on which the approach to an infimum rests.
func (m Model) loss(z, b float64) (value, slope, curvature float64) {
	switch m {
	case Logistic:
		e := math.Exp(-math.Abs(z))
		return max((1-2*b)*z, 0) + math.Log1p(e), logisticSlope(z, b, e), e / ((1 + e) * (1 + e))
	case Poisson:
		e := math.Exp(z)
		return e - b*z, e - b, e
	}
	return (z - b) * (z - b) / 2, z - b, 1
}

// slope is loss's first derivative alone, which needs no logarithm.
func (m Model) slope(z, b float64) float64 {
	if m == Logistic {
		return logisticSlope(z, b, math.Exp(-math.Abs(z)))
	}
	_, slope, _ := m.loss(z, b)
	return slope
}

// logisticSlope takes e = exp(−|z|).
func logisticSlope(z, b, e float64) float64 {
	sign := 1 - 2*b // the loss is log(1 + exp(sign·z))
	if sign*z > 0 {
		return sign / (1 + e)
	}
	return sign * e / (1 + e)
}

// shrink is soft thresholding.
func shrink(v, by float64) float64 {
	if math.Abs(v) <= by {
		return 0
	}
	return v - math.Copysign(by, v)
}

package problem

import "math"

// loss returns ℓ(z, b) with its first two derivatives in z. Each keeps its relative precision as it
// tends to zero, on which the approach to an infimum rests.
func (m Model) loss(z, b float64) (value, slope, curvature float64) {
	switch m {
	case Logistic:
		sign := 1 - 2*b
		z *= sign // the loss is now log(1 + eᶻ)
		e := math.Exp(-math.Abs(z))
		wrong := e / (1 + e)
		if z > 0 {
			wrong = 1 / (1 + e)
		}
		return max(z, 0) + math.Log1p(e), sign * wrong, e / ((1 + e) * (1 + e))
	case Poisson:
		e := math.Exp(z)
		return e - b*z, e - b, e
	}
	return (z - b) * (z - b) / 2, z - b, 1
}

// shrink is soft thresholding.
func shrink(v, by float64) float64 {
	if math.Abs(v) <= by {
		return 0
	}
	return v - math.Copysign(by, v)
}

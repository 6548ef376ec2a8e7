// Package theory predicts what the methods do: rates, regions of stability and bounds.
// It is pure functions of numbers.
package theory

import (
	"math"
)

// Family is the way a method's error moves along one eigenvector of a quadratic.
type Family int

const (
	HeavyBall Family = iota + 1 // gd, gdm, sgd, sgdm
	Nesterov                    // nag, snag
	Proximal                    // ppa, ppam, sppa, sppam
)

// FamilyOf returns a method's family, if it has one. For a method without momentum, use β = 0.
func FamilyOf(method string) (family Family, ok bool) {
	switch method {
	case "gd", "gdm", "sgd", "sgdm":
		return HeavyBall, true
	case "nag", "snag":
		return Nesterov, true
	case "ppa", "ppam", "sppa", "sppam":
		return Proximal, true
	}
	return 0, false
}

// NoiselessAssumes labels Rate and its curves.
const NoiselessAssumes = "exact gradients and constant η on a quadratic; near x* on other smooth problems"

// Coefficients returns c₁ and c₂ of e_{t+1} = c₁e_t + c₂e_{t−1} along an eigenvalue λ, where u = ηλ.
func (f Family) Coefficients(u, beta float64) (c1, c2 float64) {
	switch f {
	case Nesterov:
		return (1 + beta) * (1 - u), -beta * (1 - u)
	case Proximal:
		return (1 + beta) / (1 + u), -beta / (1 + u)
	}
	return 1 + beta - u, -beta
}

// SharpnessLimit returns the eigenvalue above which a positive η is unstable, and its formula.
// It is NaN for a family without one, and for a β at which the formula does not hold.
func (f Family) SharpnessLimit(eta, beta float64) (limit float64, formula string) {
	switch {
	case f == HeavyBall && math.Abs(beta) < 1:
		return 2 * (1 + beta) / eta, "2(1 + β)/η"
	case f == Nesterov && beta >= 0 && beta < 1:
		return 2 * (1 + beta) / ((1 + 2*beta) * eta), "2(1 + β)/((1 + 2β)η)"
	}
	return math.NaN(), ""
}

// ModeRate is the factor by which the error along one eigenvalue shrinks or grows in a step, where u = ηλ.
// It is +Inf where the implicit step's system is singular.
func (f Family) ModeRate(u, beta float64) float64 {
	if f == Proximal && u == -1 {
		return math.Inf(1)
	}
	if math.IsNaN(u) {
		return u
	}
	if u == 0 {
		return max(1, math.Abs(beta)) // exactly, so that rounding never calls a zero step stable
	}
	c1, c2 := f.Coefficients(u, beta)
	if discriminant := c1*c1 + 4*c2; discriminant >= 0 {
		return (math.Abs(c1) + math.Sqrt(discriminant)) / 2
	}
	return math.Sqrt(-c2)
}

// Rate is the factor by which ‖x − x*‖ shrinks per iteration, for any signs of η and β: the method is stable
// when it is under 1. eigenvalues are the Hessian's, with l2; zeros are ignored. The least and the greatest
// positive one are enough, unless a proximal method's η is negative and 1 + ηλ changes sign between them.
// With none, or one that is NaN, the rate is NaN.
func (f Family) Rate(eta, beta float64, eigenvalues []float64) float64 {
	rate := math.Inf(-1)
	for _, eigenvalue := range eigenvalues {
		if !(eigenvalue <= 0) {
			rate = max(rate, f.ModeRate(eta*eigenvalue, beta))
		}
	}
	if rate < 0 {
		return math.NaN()
	}
	return rate
}

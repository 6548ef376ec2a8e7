package theory

import "math"

// SPPAMAssumes labels SPPAM's bounds.
const SPPAMAssumes = "a μ-strongly convex quadratic with additive gradient noise, constant η > 0 and 0 ≤ β < 1"

// SPPAM is the analysis of SPPAM under additive noise by Kim, Toulis and Kyrillidis (L4DC 2022),
// in terms of d_t = E‖x_t − x*‖². With β = 0 it covers SPPA.
type SPPAM struct {
	Eta, Beta float64
	Mu        float64 // the strong convexity
	Noise     float64 // σ, with E‖ε‖² = σ²
}

// Applies reports whether the analysis covers these settings.
func (s SPPAM) Applies() bool { return s.Eta > 0 && s.Mu > 0 && s.Beta >= 0 && s.Beta < 1 }

func momentumCost(beta float64) float64 { return 4 * beta * beta / (4 - (1+beta)*(1+beta)) }

// weights returns p and q of OneStep, and τ.
func (s SPPAM) weights() (p, q, tau float64) {
	shrink := (1 + s.Eta*s.Mu) * (1 + s.Eta*s.Mu)
	p, q = 4/shrink, momentumCost(s.Beta)/shrink
	return p, q, math.Hypot(p/2, math.Sqrt(q))
}

func (s SPPAM) kick() float64 { return s.Eta * s.Eta * s.Noise * s.Noise }

// OneStep bounds d_{t+1}, given d_t and d_{t−1}.
func (s SPPAM) OneStep(current, previous float64) float64 {
	p, q, _ := s.weights()
	return p*current + q*previous + s.kick()
}

// Contraction is σ₁, the factor by which the bound forgets the start at each step.
func (s SPPAM) Contraction() float64 {
	p, _, tau := s.weights()
	return p/2 + tau
}

// Bounded reports whether Floor and Bound hold: the analysis applies and θ = p + q < 1.
func (s SPPAM) Bounded() bool {
	p, q, _ := s.weights()
	return s.Applies() && p+q < 1
}

// Floor is N, the value to which Bound falls. It is NaN unless Bounded.
func (s SPPAM) Floor() float64 {
	if !s.Bounded() {
		return math.NaN()
	}
	p, q, _ := s.weights()
	return s.kick() / (1 - p - q)
}

// Bound bounds d_T, given d₀ = ‖x₀ − x*‖². It is NaN unless Bounded.
func (s SPPAM) Bound(iteration, start float64) float64 {
	p, q, tau := s.weights()
	floor := s.Floor()
	return math.Pow(s.Contraction(), iteration)/tau*(start+floor)*(1+p+q) + floor
}

// ForgetsStart reports whether τ < 1/2, which is sufficient for the start to be forgotten exponentially.
func (s SPPAM) ForgetsStart() bool { return s.Applies() && s.Eta*s.Mu > ForgetsStartAbove(s.Beta) }

// ForgetsStartAbove returns the ημ above which ForgetsStart holds, for 0 ≤ β < 1.
func ForgetsStartAbove(beta float64) float64 {
	k := momentumCost(beta)
	return math.Sqrt(2*k+2*math.Sqrt(k*k+4)) - 1
}

// BeatsSPPA reports whether Contraction is under SPPA's factor 1/(1 + 2ημ).
func (s SPPAM) BeatsSPPA() bool { return s.Applies() && s.Eta*s.Mu > BeatsSPPAAbove(s.Beta) }

// BeatsSPPAAbove returns the u = ημ above which BeatsSPPA holds, for 0 ≤ β < 1, or +Inf if there is none.
// The condition is K < (u² − 6u − 3)/(1 + 2u)²; the paper's Corollary 1 misprints the denominator as (1 + u)².
func BeatsSPPAAbove(beta float64) float64 {
	k := momentumCost(beta)
	if 4*k >= 1 {
		return math.Inf(1)
	}
	a, b, c := 1-4*k, 3+2*k, 3+k
	return (b + math.Sqrt(b*b+a*c)) / a
}

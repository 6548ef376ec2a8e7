package theory

import "math"

// SlopeAssumes labels the reference slopes.
const SlopeAssumes = "the worst case on a smooth convex problem without strong convexity, at a suitable η"

// Slope is a reference line for a log–log plot: the gap falls as T^Exponent.
type Slope struct {
	Exponent float64
	Label    string // such as "1/T²"
	For      string // the methods that it describes
}

// The reference slopes.
var (
	DecayingSGD = Slope{-0.5, "1/√T", "SGD with decaying steps"}
	Plain       = Slope{-1, "1/T", "gradient descent and variance reduction"}
	Accelerated = Slope{-2, "1/T²", "Nesterov and Katyusha"}
)

// SlopeOf returns the reference slope for a method, if it has one.
func SlopeOf(method string) (slope Slope, ok bool) {
	switch method {
	case "sgd":
		return DecayingSGD, true
	case "gd", "svrg", "svrg++", "saga":
		return Plain, true
	case "nag", "katyusha", "katyusha-ns":
		return Accelerated, true
	}
	return Slope{}, false
}

// Through returns the value at t of the line that passes through (t0, gap0).
func (s Slope) Through(t0, gap0, t float64) float64 { return gap0 * math.Pow(t/t0, s.Exponent) }

package method

import (
	"math"

	"tracker/runner/portable"
)

// Schedule is how η changes over a run. The zero value keeps it constant.
type Schedule struct {
	Shape  string  // one of Shapes; "" is "constant"
	Warmup float64 // the share of the steps over which η rises from 0
}

// Shapes are the schedules' names.
var Shapes = []string{"constant", "cosine", "linear", "steps"}

// Constant reports whether every factor is 1.
func (s Schedule) Constant() bool { return s.Warmup == 0 && (s.Shape == "" || s.Shape == "constant") }

// Factor multiplies η at step t, from 0, of so many.
func (s Schedule) Factor(t, steps float64) float64 {
	warmup := math.RoundToEven(s.Warmup * steps)
	if t < warmup {
		return (t + 1) / warmup
	}
	u := (t - warmup) / (steps - warmup)
	switch {
	case s.Shape == "cosine":
		return (1 + portable.Cos(math.Pi*u)) / 2
	case s.Shape == "linear":
		return 1 - u
	case s.Shape == "steps" && u >= 0.75:
		return 0.01
	case s.Shape == "steps" && u >= 0.5:
		return 0.1
	}
	return 1
}

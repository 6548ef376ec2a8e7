package theory

import (
	"math"
	"slices"
)

// The stable steps in closed form, which check Rate from another side.

// StableSteps returns the intervals of η, negative ones too and in rising order, in which Rate is under 1.
// Eigenvalues that are NaN are ignored.
func (f Family) StableSteps(beta float64, eigenvalues []float64) []Interval {
	modes := f.stableModes(beta)
	var steps []Interval
	first := true
	for _, eigenvalue := range eigenvalues {
		if !(eigenvalue > 0) {
			continue
		}
		if first {
			steps, first = []Interval{{math.Inf(-1), math.Inf(1)}}, false
		}
		var kept []Interval
		for _, step := range steps {
			for _, mode := range modes {
				if both := (Interval{max(step.Low, mode.Low/eigenvalue), min(step.High, mode.High/eigenvalue)}); both.Low < both.High {
					kept = append(kept, both)
				}
			}
		}
		steps = kept
	}
	return steps
}

// stableModes returns the intervals of u in which ModeRate is under 1. Their ends are where a root reaches
// the unit circle: at 1 (u = 0), at −1, or as a complex pair (c₂ = −1).
func (f Family) stableModes(beta float64) []Interval {
	ends := []float64{0}
	switch f {
	case HeavyBall:
		ends = append(ends, 2+2*beta)
	case Nesterov:
		ends = append(ends, 1+1/(1+2*beta), 1-1/beta)
	case Proximal:
		ends = append(ends, -2-2*beta, beta-1)
	}
	ends = append(ends, math.Inf(-1), math.Inf(1))
	slices.Sort(ends)
	ends = slices.Compact(ends)
	var stable []Interval
	for k, high := range ends[1:] {
		low := ends[k]
		inside := (low + high) / 2
		if math.IsInf(low, -1) {
			inside = 2*high - 1
		} else if math.IsInf(high, 1) {
			inside = 2*low + 1
		}
		if !(f.ModeRate(inside, beta) < 1) || f == HeavyBall && math.Abs(beta) >= 1 {
			continue
		}
		if last := len(stable) - 1; last >= 0 && stable[last].High == low && f.ModeRate(low, beta) < 1-1e-9 {
			stable[last].High = high // the roots only passed each other here
			continue
		}
		stable = append(stable, Interval{low, high})
	}
	return stable
}

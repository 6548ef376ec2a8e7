package problem

import (
	"math"

	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
)

// lineSearch returns a t at which F(x + t·step) is near its least; change is A·step. It goes by F's slope,
// which stays exact long after differences in F are lost to rounding. With expand, t may exceed 1.
func (s *solver) lineSearch(here *point, step, change []float64, expand bool) float64 {
	// slopeAt takes the slope at the start from the gradient, and adds what the rows' slopes have changed by.
	base := portable.Dot(here.gradient, step)
	length := portable.Dot(step, step)
	slopeAt := func(t float64) float64 {
		slope := base
		if s.L2 > 0 {
			slope += float64(s.L2 * t * length)
		}
		if t != 0 {
			slope += s.f.slopeChange(here, change, t)
		}
		if s.L1 == 0 {
			return slope
		}
		for j, p := range step {
			x := here.x[j] + float64(t*p)
			side := x
			if x == 0 && t == 0 { // at a kink, the slope on leaving the start, and on arriving anywhere else
				side = p
			} else if x == 0 {
				side = -p
			}
			slope += float64(p * math.Copysign(s.L1, side))
		}
		return slope
	}
	if s.modelHolds(change) {
		s.adaptSecantShare(1)
		return 1
	}
	start := slopeAt(0)
	if !(start < 0) {
		return 0
	}
	longest := 1.0
	if expand {
		longest = 4
	}
	t := searchBySlope(slopeAt, start, longest)
	s.adaptSecantShare(t)
	return t
}

// modelHolds reports whether the curvature hardly changes over a step that adds change to Ax, so that the quadratic
// model which gave the step holds.
func (s *solver) modelHolds(change []float64) bool {
	if s.Model.merelyConvex() {
		return largest(change) < 1e-9 // a line search would see little but rounding
	}
	return s.Model.LeastSquares() || largest(change) < 1e-3
}

// slopeChange is how much f's slope grows between x and x + t·step; change is A·step.
func (s *solver) slopeChange(here *point, change []float64, t float64) float64 {
	return linalg.Mean(s.a.Rows, func(from, to int) (sum float64) {
		l := s.Model.losses()
		scratch := make([]float64, linalg.BlockRows)
		for ; from < to; from += len(scratch) {
			end := min(from+len(scratch), to)
			z := portable.AddScaledTo(scratch[:end-from], here.z[from:end], t, change[from:end])
			for k, slope := range l.slopes(z, s.Data.Train.Labels[from:]) {
				sum += float64((slope - here.slopes[from+k]) * change[from+k])
			}
		}
		return sum
	})
}

// searchBySlope returns a t in [0, longest] near the minimum of a convex function with the given slope, which is
// start < 0 at zero. It tries 1 first. A slope that overflowed counts as positive.
func searchBySlope(slopeAt func(t float64) float64, start, longest float64) float64 {
	low, high := 0.0, math.Inf(1)
	for t, tries := 1.0, 0; tries < 1100 && high-low > low/16; tries++ {
		slope := slopeAt(t)
		switch {
		case slope <= -0.01*start && slope >= 0.1*start, slope < 0 && t >= longest:
			return t
		case slope < 0:
			low = t
		default:
			high = t
		}
		t = min(2*t, (low+high)/2)
	}
	return low
}

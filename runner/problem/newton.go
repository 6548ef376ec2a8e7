package problem

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/problem/linalg"
)

const (
	maxNewtonSteps = 200
	// maxIdleSteps is how many steps in a row may fail to halve a small residual before the solver gives up.
	maxIdleSteps = 6
)

// leastSquares solves a linear problem without l1. Each round corrects x by a gradient of twice the
// precision, until the corrections stop shrinking.
func (s *solver) leastSquares(here *point) *point {
	solve := s.inverse(s.hessian(here))
	last := math.Inf(1)
	for range maxNewtonSteps {
		step := solve(here.gradient, 1e-6)
		size := floats.Norm(floats.MulTo(make([]float64, len(step)), step, s.columnSizes), 2)
		if !(size < last/2) || s.ctx.Err() != nil {
			break
		}
		x := here.moved(-1, step)
		if floats.Equal(x, here.x) {
			break
		}
		here, last = s.at(x), size
	}
	return here
}

// newton solves a logistic or Poisson problem without l1. It also reports whether the iterates were
// escaping: towards a minimiser Newton's steps vanish with the gradient, and towards an infimum they don't.
func (s *solver) newton(here *point) (last *point, escaping bool) {
	start, progress := here.relativeResidual, newProgress()
	for range maxNewtonSteps {
		if here.relativeResidual <= roundingResidual || s.ctx.Err() != nil {
			break
		}
		// Solve more exactly as the optimum nears, but never beyond what rounding can show.
		tolerance := min(0.1, max(math.Sqrt(here.relativeResidual/start), 0.3*roundingResidual/here.relativeResidual))
		step := s.inverse(s.hessian(here))(here.gradient, tolerance)
		floats.Scale(-1, step)
		change := linalg.Times(s.a, step)
		t := s.lineSearch(here, step, change, s.L2 == 0)
		if here.relativeResidual > certifiedResidual/10 {
			escaping = s.L2 == 0 && t*floats.Norm(change, math.Inf(1)) > 0.05
		}
		before := here
		here = s.at(here.moved(t, step))
		if margin := s.margin(here); margin >= 1 {
			// Every row is on its side, so the loss falls to zero along x itself.
			return s.at(here.moved(max(0, 45/margin-1), here.x)), true
		}
		if here.settled(before) || progress.stalled(here) {
			return progress.better(here), escaping
		}
	}
	return progress.better(here), escaping
}

// margin is the least distance by which any row's z is on the side where its loss vanishes.
// It is not positive if there is a penalty or a row has no such side.
func (s *solver) margin(here *point) float64 {
	if s.L2 > 0 {
		return 0
	}
	least := math.Inf(1)
	for i, b := range s.Data.Train.Labels {
		switch {
		case b == 0:
			least = min(least, -here.z[i])
		case s.Model == Logistic:
			least = min(least, here.z[i])
		default:
			return 0
		}
	}
	return least
}

// progress watches a descent for the moment when rounding, or the limit on work, has ended it.
type progress struct {
	best *point
	goal float64
	idle int
}

func newProgress() *progress { return &progress{goal: math.Inf(1)} }

func (p *progress) stalled(here *point) bool {
	p.best = p.better(here)
	if p.idle++; here.relativeResidual < p.goal || here.relativeResidual > 1e-7 {
		p.goal, p.idle = here.relativeResidual/2, 0
	}
	return p.idle >= maxIdleSteps
}

// better returns the lower of here and the best point so far or, where rounding hides the difference,
// the one with the smaller residual.
func (p *progress) better(here *point) *point {
	if p.best == nil || here.objective < p.best.objective-1e-14*math.Abs(p.best.objective) ||
		here.relativeResidual <= p.best.relativeResidual {
		return here
	}
	return p.best
}

// inverse returns a solver for systems with h + l2·I. For a linear problem
// or narrow data, a singular system gets its shortest solution.
func (s *solver) inverse(h *linalg.Gram) func(rhs []float64, tolerance float64) []float64 {
	switch {
	case !s.narrow:
		var scale []float64
		if s.L2 > 0 || s.Model != Linear {
			scale = h.Diagonal()
			floats.AddConst(s.L2, scale)
		}
		return func(rhs []float64, tolerance float64) []float64 {
			return linalg.ConjugateGradients(s.ctx, func(dst, v []float64) {
				h.Apply(dst, v)
				floats.AddScaled(dst, s.L2, v)
			}, scale, rhs, tolerance, linalg.Patience(s.a))
		}
	case s.L2 > 0:
		factor := h.Factor(s.ctx, s.L2, s.a.Columns, linalg.Lenient)
		return func(rhs []float64, _ float64) []float64 { return factor.Solve(rhs) }
	}
	factor, space := s.factor(), s.rowSpace()
	if s.Model != Linear {
		factor = h.Factor(s.ctx, 0, factor.Rank(), linalg.Lenient)
	}
	return func(rhs []float64, _ float64) []float64 { return space.Project(factor.Solve(rhs)) }
}

func (s *solver) rowSpace() *linalg.RowSpace {
	if s.space == nil {
		s.space = s.factor().RowSpace(s.ctx)
	}
	return s.space
}

// lineSearch returns a t at which F(x + t·step) is near its least; change is A·step. It goes by F's slope,
// which stays exact long after differences in F are lost to rounding. With expand, t may exceed 1.
func (s *solver) lineSearch(here *point, step, change []float64, expand bool) float64 {
	slopeAt := func(t float64) float64 {
		slope := 0.0
		for i, b := range s.Data.Train.Labels {
			_, rowSlope, _ := s.Model.loss(here.z[i]+t*change[i], b)
			slope += rowSlope * change[i]
		}
		slope /= float64(s.a.Rows)
		for j, p := range step {
			x := here.x[j] + t*p
			side := x
			if x == 0 && t == 0 { // at a kink, the slope on leaving the start, and on arriving anywhere else
				side = p
			} else if x == 0 {
				side = -p
			}
			slope += p * (s.L2*x + math.Copysign(s.L1, side))
		}
		return slope
	}
	if floats.Norm(change, math.Inf(1)) < 1e-3 || s.Model == Linear {
		return 1 // the curvature hardly changes over the step, so the model that gave it holds
	}
	start := slopeAt(0)
	if !(start < 0) {
		return 0
	}
	longest := 1.0
	if expand {
		longest = 4
	}
	return descend(slopeAt, start, longest)
}

// descend returns a t in [0, longest] near the minimum of a convex function with the given slope, which is
// start < 0 at zero. It tries 1 first. A slope that overflowed counts as positive.
func descend(slopeAt func(t float64) float64, start, longest float64) float64 {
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

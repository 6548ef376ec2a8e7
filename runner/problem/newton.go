package problem

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
)

const (
	maxNewtonSteps = 200
	// maxIdleSteps is how many steps in a row may fail to halve a small residual before the solver gives up.
	maxIdleSteps = 6
)

// mostSteps is more where the curvature jumps, since a step may then find only one more of the rows that have it at x*.
func (s *solver) mostSteps() int {
	if s.Model.merelyConvex() {
		return 10 * maxNewtonSteps
	}
	return maxNewtonSteps
}

// smooth solves a problem without l1, and reports whether the iterates were escaping to infinity.
func (s *solver) smooth(start *point) (optimum *point, escaping bool) {
	if s.Model.LeastSquares() {
		return s.leastSquares(start), false
	}
	return s.newton(start)
}

// leastSquares solves a linear problem without l1. Each round corrects x by a gradient of twice the
// precision, until the corrections stop shrinking.
func (s *solver) leastSquares(here *point) *point {
	solve := s.inverse(here, s.gram())
	best := here
	lastLength := math.Inf(1)
	lastGain := math.Inf(1)
	for range maxNewtonSteps {
		before, work := here, s.work
		step := solve(here.gradient, here.tolerance(1e-6))
		length := portable.Norm(floats.MulTo(make([]float64, len(step)), step, s.columnSizes))
		gain := portable.Dot(step, here.gradient)
		if !(length < lastLength/2 || gain < lastGain/4) {
			break
		}
		x := here.moved(-1, step)
		if floats.Equal(x, here.x) {
			break
		}
		here = s.at(x)
		lastLength = length
		lastGain = min(gain, lastGain)
		if here.stationary() || here.better(best) {
			best = here
		}
		if s.outOfWork() || s.L2 == 0 && s.tooSlow(before, here, work) {
			break
		}
	}
	return best
}

// newton solves any other problem without l1. It also reports whether the iterates were escaping
// to infinity. Towards a minimiser Newton's steps vanish; towards an infimum they go on pushing rows whose
// loss is all but gone.
func (s *solver) newton(here *point) (last *point, escaping bool) {
	start := here.relativeResidual
	progress := s.newProgress(here)
	pushed, t := 0, 1.0
	mayEscape := s.L2 == 0 && s.Model.mayEscape()
	lowest, level := here.objective, 0 // the least F so far, and the steps since it fell
	for range s.mostSteps() {
		if here.relativeResidual == 0 || s.outOfWork() {
			break
		}
		before, work := here, s.work
		// Solve more exactly as the optimum nears.
		tolerance := here.tolerance(math.Sqrt(here.relativeResidual / start))
		if escaping && here.stationary() {
			tolerance = 1e-8 // what is left of the gap lies along directions with hardly any gradient
		}
		slack := 0.0 // without l2, only exact steps tell an optimum from an infimum
		if s.L2 > 0 {
			slack = here.slack()
		}
		solve := s.inverse(here, s.hessian(here, slack))
		step := solve(here.gradient, tolerance)
		floats.Scale(-1, step)
		change := linalg.Times(s.a, step)
		row, found := pushedRow(here, change)
		if found && mayEscape {
			pushed, escaping = row, true
		} else if s.narrow && largest(change) < 1e-4 && here.curvatures[pushed] > 1e-11 {
			escaping = false // an exact step has vanished after all
		}
		// A long step saves several early ones. In an escape it unsettles the other weights, so a plain one follows it.
		t = s.lineSearch(here, step, change, (s.L2 > 0 || t <= 1) && here.relativeResidual > 100*stationaryResidual)
		here = s.at(here.moved(t, step))
		if s.narrow && !escaping && !s.Model.merelyConvex() {
			here = s.quasiNewton(before, here, solve)
		}
		far := s.pastSeparation(here)
		if far != nil {
			return s.at(far), true
		}
		if !s.narrow && mayEscape {
			separated := s.separate(here)
			if separated != nil {
				return separated, true
			}
		}
		// Far out, the residual is lost in rounding while F still has its last digits to fall.
		level++
		if here.objective < lowest {
			level, lowest = 0, here.objective
		}
		if s.narrow && level > 2*maxIdleSteps && here.relativeResidual > 1e-7 {
			break // rounding spoils the steps, which only more precision can mend
		}
		if progress.stalled(here) || here.settled(before) && (!escaping || level >= 2) {
			break
		}
		if s.L2 == 0 && t <= 1 && s.tooSlow(before, here, work) { // a long step's residual shows no pace
			break
		}
	}
	return progress.best, escaping
}

// pushedRow looks for a row of negligible curvature that a step moves far, in a step that is largely
// for the sake of such rows. change is what the step adds to Ax.
func pushedRow(here *point, change []float64) (row int, found bool) {
	var pushing, total, most float64
	for i, c := range change {
		gain := float64(here.curvatures[i] * c * c)
		total += gain
		if here.curvatures[i] < 1e-8 && math.Abs(c) > 0.1 {
			pushing += gain
			if gain > most {
				row, most = i, gain
			}
		}
	}
	return row, pushing > total/4
}

// progress watches a descent for the moment when rounding, or the limit on work, has ended it.
type progress struct {
	best *point
	goal float64
	idle int
	// byObjective counts any fall of F as progress: where the curvature jumps, the residual need not shrink steadily.
	byObjective bool
}

func (s *solver) newProgress(start *point) *progress {
	return &progress{best: start, goal: math.Inf(1), byObjective: s.Model.merelyConvex()}
}

// stalled takes note of the next point.
func (p *progress) stalled(here *point) bool {
	fell := p.byObjective && here.below(p.best)
	if here.better(p.best) {
		p.best = here
	}
	p.idle++
	if fell || here.relativeResidual < p.goal || here.relativeResidual > 1e-7 {
		p.goal, p.idle = here.relativeResidual/2, 0
	}
	return p.idle >= maxIdleSteps
}

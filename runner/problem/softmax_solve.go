package problem

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// maxContrasts is the most values in a matrix of rows for pairs of classes.
const maxContrasts = 8_000_000

func (p *Problem) solveSoftmax(ctx context.Context, narrow bool) (solution record.Solution, notes []string) {
	s := newSoftmax(ctx, p, narrow)
	awaitConstants := s.startDataConstants()
	best := s.improve(s.certify(s.minimise()))
	solution = s.solution(best, s.gapRounding(best.point))
	s.findConstants(&solution, best.point, awaitConstants())
	return solution, best.caveats(&solution)
}

// minimise finds x* by Newton's method in ordinary precision.
func (s *softmax) minimise() candidate {
	found := candidate{kind: record.Unique, knownShortest: true}
	escaping, dependent := false, false
	if s.L1 > 0 {
		found.point = s.dampedNewton(s.start, 1)
	} else {
		found.point, escaping = s.newton(s.start)
	}
	switch {
	case !(found.objective <= s.start.objective+s.start.rounding):
		found.point = s.start
	case escaping:
		found.kind = record.Infimum
	case s.L2 > 0:
	case s.L1 > 0:
		found.point, dependent, found.knownShortest = s.shortenLasso(found.point)
	default:
		found.point, found.knownShortest = s.shortest(found.point)
		dependent = true
	}
	if dependent {
		found.kind = record.LeastNorm
	}
	return found
}

// newton solves a problem without l1, by conjugate gradients. Like the solver's own, it reports
// whether the iterates were escaping to infinity.
func (s *softmax) newton(here *point) (last *point, escaping bool) {
	start := s.start.relativeResidual
	progress := s.newProgress(here)
	pushed, t := 0, 1.0
	for range maxNewtonSteps {
		// With l2, the gradient bounds the gap. So much of it may be left.
		enough := math.Sqrt(s.L2*s.goal(here)) / portable.Norm(here.gradient)
		if here.relativeResidual == 0 || enough >= 1 || s.outOfWork() {
			break
		}
		before, work := here, s.work
		tolerance := here.tolerance(max(math.Sqrt(here.relativeResidual/start), enough/3))
		if escaping {
			tolerance = min(tolerance, 1e-4) // what is left of the gap lies along directions with hardly any gradient
		}
		step := s.solve(s.classGram(here.shares), here, here.gradient, tolerance)
		floats.Scale(-1, step)
		change := s.times(here, step)
		entry, found := pushedRow(here, change)
		if found && s.L2 == 0 {
			pushed, escaping = entry, true
		} else if largest(change) < 1e-4 && here.curvatures[pushed] > 1e-11 {
			escaping = false
		}
		t = s.lineSearch(here, step, change, (s.L2 > 0 || t <= 1) && here.relativeResidual > 100*stationaryResidual)
		here = s.at(here.moved(t, step))
		far := s.pastSeparation(here)
		if far != nil {
			return s.at(far), true
		}
		stillFalling := escaping && here.objective < before.objective
		if progress.stalled(here) || t == 0 || here.settled(before) && !stillFalling {
			break
		}
		if s.L2 == 0 && t <= 1 && s.tooSlow(before, here, work) {
			break
		}
	}
	return progress.best, escaping
}

// centre takes from each column's weights their mean over the classes, which changes no loss.
func (s *softmax) centre(x []float64) {
	mean := make([]float64, s.a.Columns)
	for weights := range slices.Chunk(x, len(mean)) {
		portable.AddScaled(mean, 1/float64(s.Classes), weights)
	}
	for weights := range slices.Chunk(x, len(mean)) {
		floats.Sub(weights, mean)
	}
}

// shortest returns the minimiser of least norm without a penalty, given one that is centred, and whether that is
// certain.
func (s *softmax) shortest(here *point) (shortest *point, knownShortest bool) {
	if !here.stationary() || s.narrow && s.factor().Rank() == s.a.Columns {
		return here, here.stationary()
	}
	var x []float64
	for weights := range slices.Chunk(here.x, s.a.Columns) {
		if s.narrow {
			x = append(x, s.rowSpace().Project(weights)...)
			continue
		}
		projected, converged := linalg.ProjectIteratively(s.ctx, s.gram(), weights)
		if !converged {
			return here, false
		}
		x = append(x, projected...)
	}
	shortest, _ = s.newton(s.at(x))
	if !shortest.stationary() { // the projection cost a few digits
		return here, false
	}
	return shortest, true
}

// tiedColumns returns a matrix that is zero along just those mixes of some weights that change no loss,
// or nil if it would be too large.
func (s *softmax) tiedColumns(tied []int) *dataset.Matrix {
	if len(tied) == 0 {
		return linalg.Select(s.a, nil)
	} else if 2*min(len(tied)*s.a.Rows, s.Classes*len(s.a.Values)) > maxContrasts {
		return nil
	}
	var neighbours [][2]int
	for k := range s.Classes - 1 {
		neighbours = append(neighbours, [2]int{k, k + 1})
	}
	return linalg.Contrasts(s.a, s.Classes, neighbours, tied)
}

// findConstants fills in L, L_max, μ and the extreme curvatures.
func (s *softmax) findConstants(solution *record.Solution, optimum *point, b dataConstants) {
	solution.Smoothness = float64(s.Model.MaxCurvature*b.greatest) + s.L2
	solution.RowSmoothness = float64(s.Model.MaxCurvature*slices.Max(b.rowLengths)) + s.L2
	solution.StrongConvexity = s.L2
	solution.LeastCurvature = math.NaN()
	solution.GreatestCurvature = math.NaN()
	if solution.Case == record.Infimum {
		return
	}
	h := s.classGram(optimum.shares)
	solution.GreatestCurvature = linalg.Greatest(s.ctx, h.Apply, s.Dimension()) + s.L2
	switch {
	case s.L2 > 0:
		solution.LeastCurvature = s.L2 // along a shift common to all classes
	case s.factoringCost() < 150:
		factor := s.factorWhole(h, 0)
		solution.LeastCurvature = min(factor.LeastPositive(s.ctx, factor.RowSpace(s.ctx)), solution.GreatestCurvature)
	}
}

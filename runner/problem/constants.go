package problem

import (
	"math"

	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// findConstants fills in L, L_max, μ and the extreme curvatures.
func (s *solver) findConstants(solution *record.Solution, optimum *point) {
	d, h := s.a.Columns, s.hessian(optimum)
	bound := linalg.Greatest(s.ctx, s.gram().Apply, d)
	greatest := bound
	if s.Model != Linear {
		greatest = linalg.Greatest(s.ctx, h.Apply, d)
	}
	rowBound := 0.0
	for i, length := range linalg.SquaredRowLengths(s.a) {
		rowBound = max(rowBound, length*max(1, optimum.curvatures[i]))
	}
	switch s.Model {
	case Logistic:
		bound, rowBound = bound/4, rowBound/4
	case Poisson:
		bound = max(bound, greatest)
	}
	solution.Smoothness, solution.RowSmoothness = bound+s.L2, rowBound+s.L2

	solution.StrongConvexity = s.L2
	solution.LeastCurvature, solution.GreatestCurvature = math.NaN(), math.NaN()
	if solution.Case == record.Infimum {
		return // there is no optimum to have a Hessian
	}
	least, regular := s.leastCurvature(h, solution.Case)
	solution.GreatestCurvature = greatest + s.L2
	solution.LeastCurvature = min(least, solution.GreatestCurvature)
	if s.Model == Linear && regular {
		solution.StrongConvexity = max(s.L2, solution.LeastCurvature)
	}
}

// leastCurvature returns the least positive eigenvalue of h + l2·I, or NaN if it is out of reach,
// and whether it is the least of all.
func (s *solver) leastCurvature(h *linalg.Gram, kind record.Case) (least float64, regular bool) {
	d := s.a.Columns
	switch {
	case s.L2 > 0 && d > s.a.Rows:
		return s.L2, true
	case s.narrow:
		// The inverse's greatest eigenvalue keeps its digits however the columns are scaled.
		solve := s.inverse(h)
		regular = s.L2 > 0 || s.factor().Rank() == d
		return 1 / linalg.Greatest(s.ctx, func(dst, v []float64) {
			if !regular {
				v = s.rowSpace().Project(v)
			}
			copy(dst, solve(v, 0))
		}, d), regular
	case d > s.a.Rows || kind == record.LeastNorm:
		return math.NaN(), false
	}
	least, found := linalg.Least(s.ctx, func(dst, v []float64) {
		h.Apply(dst, v)
		for j := range dst {
			dst[j] += s.L2 * v[j]
		}
	}, d, 300)
	if !found {
		return math.NaN(), false
	}
	return least, true
}

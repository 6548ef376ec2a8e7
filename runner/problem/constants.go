package problem

import (
	"math"

	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// maxMirrored is the most rows of wide data for which the least positive curvature is worth finding.
const maxMirrored = 600

// findConstants fills in L, L_max, μ and the extreme curvatures.
func (s *solver) findConstants(solution *record.Solution, optimum *point) {
	d, h := s.a.Columns, s.hessian(optimum, 1e-12)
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
	least, regular := s.leastCurvature(optimum, h, solution.Case)
	solution.GreatestCurvature = greatest + s.L2
	solution.LeastCurvature = min(least, solution.GreatestCurvature)
	if s.Model == Linear && regular {
		solution.StrongConvexity = max(s.L2, solution.LeastCurvature)
	}
}

// leastCurvature returns the least positive eigenvalue of h + l2·I, or NaN if it is out of reach,
// and whether it is the least of all.
func (s *solver) leastCurvature(optimum *point, h *linalg.Gram, kind record.Case) (least float64, regular bool) {
	n, d := s.a.Rows, s.a.Columns
	switch {
	case s.L2 > 0 && d > n:
		return s.L2, true
	case s.narrow && s.L2 > 0:
		factor := h.Factor(s.ctx, s.L2, d, linalg.Lenient)
		return factor.LeastPositive(s.ctx, factor.RowSpace(s.ctx)), true
	case s.narrow:
		return s.factorOf(h).LeastPositive(s.ctx, s.rowSpace()), s.factor().Rank() == d
	case d > n && n <= maxMirrored:
		// AAᵀ is smaller than AᵀA, and has the same positive eigenvalues.
		factor := linalg.NewGram(linalg.Transpose(s.a, optimum.curvatures), nil).Factor(s.ctx, 0, n, linalg.Lenient)
		return factor.LeastPositive(s.ctx, factor.RowSpace(s.ctx)) * float64(d) / float64(n), false
	case d > n || kind == record.LeastNorm:
		return math.NaN(), false
	}
	least, found := linalg.Least(s.ctx, s.withRidge(h), d, 300)
	if !found {
		return math.NaN(), false
	}
	return least, true
}

package problem

import (
	"math"
	"sync"

	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// maxRowGram is the most rows of wide data for which the least positive curvature is worth finding.
const maxRowGram = 600

// dataConstants are the constants that need no optimum.
type dataConstants struct {
	rowLengths []float64 // squared
	greatest   float64   // AᵀA/n's greatest eigenvalue, unless the model is linear
}

// startDataConstants works out the bounds beside the search for the optimum, which leaves cores idle between its
// products. It returns a function that waits for them.
func (s *solver) startDataConstants() func() dataConstants {
	gram := s.gram().Clone()
	found := make(chan dataConstants, 1)
	go func() {
		b := dataConstants{rowLengths: linalg.SquaredRowLengths(s.a)}
		if !s.Model.LeastSquares() {
			b.greatest = gram.Greatest(s.ctx)
		}
		found <- b
	}()
	return func() dataConstants { return <-found }
}

// findConstants fills in L, L_max, μ and the extreme curvatures.
func (s *solver) findConstants(solution *record.Solution, optimum *point, awaitConstants func() dataConstants) {
	least := math.NaN()
	greatest := math.NaN()
	regular := false
	if solution.Case != record.Infimum || !s.Model.smooth() {
		least, greatest, regular = s.curvatures(optimum, solution.Case)
	}
	b := awaitConstants()
	atStart := s.Model.MaxCurvature // the factor on AᵀA/n
	if !s.Model.smooth() {
		atStart = s.start.curvatures[0]
	}
	bound, rowBound := atStart*b.greatest, 0.0
	for i, length := range b.rowLengths {
		rowBound = max(rowBound, length*max(atStart, optimum.curvatures[i]))
	}
	if s.Model.LeastSquares() || !s.Model.smooth() {
		bound = max(bound, greatest)
	}
	solution.Smoothness = bound + s.L2
	solution.RowSmoothness = rowBound + s.L2

	solution.StrongConvexity = s.L2
	solution.LeastCurvature = math.NaN()
	solution.GreatestCurvature = math.NaN()
	if solution.Case == record.Infimum {
		return // there is no optimum to have a Hessian
	}
	solution.GreatestCurvature = greatest + s.L2
	solution.LeastCurvature = min(least, solution.GreatestCurvature)
	if s.Model.LeastSquares() && regular {
		solution.StrongConvexity = max(s.L2, solution.LeastCurvature)
	}
}

// curvatures returns the least positive eigenvalue of f's Hessian plus l2·I, or NaN if it is out of reach,
// the Hessian's own greatest, and whether the first is the least of all.
func (s *solver) curvatures(optimum *point, kind record.Case) (least, greatest float64, regular bool) {
	n := s.a.Rows
	d := s.a.Columns
	h := s.hessian(optimum, 1e-12)
	if !s.narrow && d <= n && kind == record.Unique {
		least, greatest = linalg.Extremes(s.ctx, h.Apply, d, s.L2, 300)
		return least, greatest, !math.IsNaN(least)
	}
	var beside sync.WaitGroup
	clone := h.Clone()
	beside.Go(func() { greatest = clone.Greatest(s.ctx) })
	least = math.NaN()
	switch {
	case kind == record.Infimum:
	case s.L2 > 0 && d > n:
		least, regular = s.L2, true
	case s.narrow && s.L2 > 0:
		factor := s.ridged(h)
		least = factor.LeastPositive(s.ctx, factor.RowSpace(s.ctx))
		regular = true
	case s.narrow && s.Model.merelyConvex(): // the rows with curvature may span less than all the rows do
		factor := s.factorOf(h)
		least = factor.LeastPositive(s.ctx, factor.RowSpace(s.ctx))
	case s.narrow:
		least = s.factorOf(h).LeastPositive(s.ctx, s.rowSpace())
		regular = s.factor().Rank() == d
	case d > n && n <= maxRowGram:
		// AAᵀ is smaller than AᵀA, and has the same positive eigenvalues.
		factor := linalg.RowGram(linalg.Transpose(s.a, optimum.curvatures)).Factor(s.ctx, 0, n, linalg.LoosePivot)
		least = factor.LeastPositive(s.ctx, factor.RowSpace(s.ctx))
	}
	beside.Wait()
	return least, greatest, regular
}

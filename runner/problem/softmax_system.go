package problem

import (
	"math"
	"slices"

	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
)

// maxBlockEntries is the most numbers in the classes' own blocks of a Hessian that are factored.
const maxBlockEntries = 15_000_000

// preconditioner stands in for the inverse of a softmax model's Hessian. On narrow data all classes first share the
// factor of AᵀA/n + sharedRidge·I. Better factors are found whenever the products have cost as much as they do.
type preconditioner struct {
	shared      *linalg.Factor
	sharedRidge float64
	// factors is that of the whole Hessian or, if it is too large, of each class's block.
	factors  []*linalg.Factor
	products int
	// dropping says that entries are being dropped, which may cost the Hessian some of its rank.
	dropping bool
}

// factoringCost is that of the whole Hessian, in products with it.
func (s *softmax) factoringCost() float64 {
	if !s.narrow || s.Dimension() > linalg.MaxFactored {
		return math.Inf(1)
	}
	return linalg.ClassFactoringCost(s.a, s.Classes)
}

// renewFactors factors h if that is due, and returns what it costs.
func (s *softmax) renewFactors(h *linalg.ClassGram, here *point) (cost float64) {
	cost = s.factoringCost()
	switch {
	case float64(s.products) >= cost:
		s.factors = []*linalg.Factor{s.factorWhole(h, s.L2)}
		s.products = 0
	case math.IsInf(cost, 1) && s.narrow && s.Dimension()*s.a.Columns <= maxBlockEntries:
		cost = linalg.BlocksCost(s.a, s.Classes)
		if float64(s.products) >= cost {
			s.factors = h.FactorBlocks(s.ctx, s.L2)
			s.products = 0
		} else if here.relativeResidual < 1e-4 {
			s.products = 0 // with few steps left to repay them, one system alone must cost as much
		}
	}
	return cost
}

func (s *softmax) factorWhole(h *linalg.ClassGram, ridge float64) *linalg.Factor {
	if ridge > 0 {
		return h.Factor(s.ctx, ridge, s.Dimension(), s.dropping)
	}
	return h.Factor(s.ctx, 0, (s.Classes-1)*s.factor().Rank(), s.dropping)
}

// solve solves a system with h + l2·I, where h is the Hessian here or near here.
func (s *softmax) solve(h *linalg.ClassGram, here *point, rhs []float64, tolerance float64) []float64 {
	maxProducts := h.MaxProducts()
	cost := s.renewFactors(h, here)
	if len(s.factors) != s.Classes { // a stale factor is soon renewed instead
		maxProducts = int(min(float64(maxProducts), 30+2*cost))
	}
	apply := func(dst, v []float64) {
		s.products++
		h.Apply(dst, v)
		portable.AddScaled(dst, s.L2, v)
	}
	inverse := s.approximateInverse(h, here)
	rhs = slices.Clone(rhs)
	s.centre(rhs)
	return linalg.ConjugateGradients(s.ctx, apply, func(dst, v []float64) {
		inverse(dst, v)
		s.centre(dst)
	}, rhs, tolerance, maxProducts)
}

func (s *softmax) approximateInverse(h *linalg.ClassGram, here *point) linalg.Operator {
	if !s.narrow {
		return s.diagonalInverse(h.Diagonal())
	}
	factors := s.factors
	if factors == nil {
		factors = slices.Repeat([]*linalg.Factor{s.sharedFactor(here)}, s.Classes)
	}
	return func(dst, v []float64) { linalg.SolveEach(factors, dst, v) }
}

func (s *softmax) sharedFactor(here *point) *linalg.Factor {
	if s.L2 == 0 {
		return s.factor()
	}
	// Most directions have less than the mean curvature, which a few rows of each class make up.
	ridge := 3 * s.L2 * float64(len(here.curvatures)) / max(portable.Total(here.curvatures), 1e-100)
	if s.shared == nil || ridge > 3*s.sharedRidge {
		s.shared = s.gram().Factor(s.ctx, ridge, s.a.Columns, linalg.LoosePivot)
		s.sharedRidge = ridge
	}
	return s.shared
}

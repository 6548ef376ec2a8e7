package problem

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
)

// algebra is what Solve and Root both need to know about AᵀA/n.
type algebra struct {
	gram   *linalg.Gram
	factor *linalg.Factor
}

func (s *solver) gram() *linalg.Gram {
	if s.algebra.gram == nil {
		s.algebra.gram = linalg.NewGram(s.a, nil)
		s.algebra.gram.Shifts = s.shifts()
		if s.narrow {
			s.algebra.gram.Form(s.ctx)
		}
	}
	s.algebra.gram.Work = &s.work
	return s.algebra.gram
}

func (s *solver) factor() *linalg.Factor {
	if s.algebra.factor == nil {
		s.algebra.factor = s.gram().Factor(s.ctx, 0, min(s.a.Rows, s.a.Columns), linalg.StrictPivot)
	}
	return s.algebra.factor
}

// Root returns a dense upper-trapezoidal R of min(n, d) rows with RᵀR = AᵀA/n, so that a linear problem's
// f has the Hessian RᵀR. Rows past A's rank are zero. It is worked out once, and needs d² numbers.
// Calls may be concurrent with each other, but not with Solve.
func (p *Problem) Root() *dataset.Matrix {
	p.rootOnce.Do(func() {
		s := &solver{Problem: p, ctx: context.Background(), a: &p.Data.Train.Matrix, budget: new(budget)}
		p.root = s.factor().Trapezoid(min(s.a.Rows, s.a.Columns))
		p.algebra = algebra{}
	})
	return p.root
}

// hessian returns f's Hessian at a point, formed if the data is narrow. It may be off by the share slack,
// which lets a GLM's last one serve again: no row's curvature changes by a greater share than its z moves.
func (s *solver) hessian(here *point, slack float64) *linalg.Gram {
	switch {
	case s.Model.LeastSquares():
		return s.gram()
	case s.formedAt == here, s.formed != nil && !s.Model.merelyConvex() && here.distance(s.formedAt) <= slack:
		return s.formed
	}
	h := linalg.NewGram(s.a, here.curvatures)
	h.Work = &s.work
	if s.narrow {
		if largest(here.x) == 0 && !s.Model.merelyConvex() {
			h.FormAsMultiple(s.gram(), here.curvatures[0])
		}
		h.Form(s.ctx)
		s.formed, s.formedAt = h, here
	}
	return h
}

// withRidge returns h + l2·I.
func (s *solver) withRidge(h *linalg.Gram) linalg.Operator {
	return func(dst, v []float64) {
		h.Apply(dst, v)
		portable.AddScaled(dst, s.L2, v)
	}
}

// factorOf factors a Hessian of f, which has no more rank than the data.
func (s *solver) factorOf(h *linalg.Gram) *linalg.Factor {
	if s.Model.LeastSquares() {
		return s.factor()
	}
	return h.Factor(s.ctx, 0, s.factor().Rank(), linalg.LoosePivot)
}

// ridged factors h + l2·I, unless that was the last one factored.
func (s *solver) ridged(h *linalg.Gram) *linalg.Factor {
	if s.factoredOf != h {
		s.factored = h.Factor(s.ctx, s.L2, s.a.Columns, linalg.LoosePivot)
		s.factoredOf = h
	}
	return s.factored
}

// inverse solves a system. If it iterates, it shrinks the residual by the factor tolerance.
type inverse func(rhs []float64, tolerance float64) []float64

// inverse returns a solver for systems with h + l2·I, where h is the Hessian here or near here.
// For narrow data, a singular system gets its shortest solution.
func (s *solver) inverse(here *point, h *linalg.Gram) inverse {
	switch {
	case !s.narrow:
		if s.jacobi == nil || s.jacobiIsStale(here) {
			s.jacobi = s.diagonalInverse(h.Diagonal())
			s.jacobiAt = here
		}
		return func(rhs []float64, tolerance float64) []float64 {
			return linalg.ConjugateGradients(s.ctx, s.withRidge(h), s.jacobi, rhs, tolerance, linalg.MaxProducts(s.a))
		}
	case s.L2 > 0:
		factor := s.ridged(h)
		return func(rhs []float64, _ float64) []float64 { return factor.Solve(rhs) }
	}
	factor := s.factorOf(h)
	space := s.rowSpace()
	return func(rhs []float64, _ float64) []float64 { return space.Project(factor.Solve(rhs)) }
}

func (s *solver) jacobiIsStale(here *point) bool {
	return !s.Model.LeastSquares() && (s.L2 == 0 || s.Model.merelyConvex() || here.distance(s.jacobiAt) > 1)
}

// diagonalInverse returns the preconditioner for wide data, and uses up the Hessian's diagonal.
func (s *solver) diagonalInverse(diagonal []float64) linalg.Operator {
	// On text the whole diagonal overstates a common word's curvature, which its neighbours share.
	floats.Scale(0.15, diagonal)
	floats.AddConst(s.L2, diagonal)
	return linalg.Jacobi(diagonal)
}

func (s *solver) rowSpace() *linalg.RowSpace {
	if s.space == nil {
		s.space = s.factor().RowSpace(s.ctx)
	}
	return s.space
}

package problem

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/problem/linalg"
)

// Residuals, as shares of the size of the terms that make up the gradient.
const (
	certifiedResidual = 1e-12
	roundingResidual  = 1e-16
)

// leastRowCurvature keeps Newton's method from chasing the gradient's rounding along rows that have no loss left.
const leastRowCurvature = 1e-16

// solver finds the optimum of a problem with data. When ctx ends its loops stop early, with nonsense.
type solver struct {
	*Problem
	ctx    context.Context
	a      *dataset.Matrix
	narrow bool
	// columnSizes holds each column's root mean square.
	columnSizes []float64
	// space is the rows' span, once rowSpace has found it.
	space *linalg.RowSpace
	// formed is the last Hessian that was formed, and formedAt its point.
	formed   *linalg.Gram
	formedAt *point
	*budget
	// separating is for the attempts of separate, which must not starve Newton's method if they fail.
	separating budget
}

func newSolver(ctx context.Context, p *Problem, narrow bool) *solver {
	s := &solver{Problem: p, ctx: ctx, a: &p.Data.Train.Matrix, narrow: narrow, budget: new(budget)}
	s.allowance = max(1e10, 4000*linalg.ProductWork(s.a))
	s.separating.allowance = s.allowance / 10
	s.columnSizes = s.gram().Diagonal()
	for j, square := range s.columnSizes {
		s.columnSizes[j] = math.Sqrt(square)
	}
	return s
}

// point is x with what the solver knows there.
type point struct {
	x, z       []float64 // z = Ax
	slopes     []float64 // each row's ℓ′
	curvatures []float64 // each row's ℓ″
	gradient   []float64 // of f + (l2/2)‖x‖²
	objective  float64
	blur       float64 // the rounding error to expect in objective
	// residual is the largest entry of F's shortest subgradient. In relativeResidual each entry is
	// divided by the size of the terms that it is summed from, so it does not depend on units.
	residual, relativeResidual float64
}

// Gradient returns ∇f(x), without the penalty.
func (p *Problem) Gradient(x []float64) []float64 {
	if p.Bowl != nil {
		gradient := floats.MulTo(make([]float64, len(x)), p.Bowl.Eigenvalues, x)
		floats.Sub(gradient, p.Bowl.B)
		return gradient
	}
	_, gradient := p.fit(x)
	return gradient
}

// fit returns the losses' state at x, and ∇f(x).
func (p *Problem) fit(x []float64) (rows rowLosses, gradient []float64) {
	a, labels := &p.Data.Train.Matrix, p.Data.Train.Labels
	rows.slopes, rows.curvatures = make([]float64, a.Rows), make([]float64, a.Rows)
	values := make([]float64, a.Rows)
	slope := func(i int, z, b float64) float64 {
		values[i], rows.slopes[i], rows.curvatures[i] = p.Model.loss(z, b)
		rows.curvatures[i] = max(rows.curvatures[i], leastRowCurvature)
		return rows.slopes[i]
	}
	if p.Model == Linear {
		// ℓ(z, b) = ℓ(z − b, 0), and z − b is known more exactly than z.
		rows.z, gradient = linalg.LeastSquares(a, x, labels)
		for i, residual := range rows.z {
			slope(i, residual, 0)
		}
		floats.Add(rows.z, labels)
		rows.terms = linalg.TermSizes(a, x)
	} else {
		rows.z, rows.terms, gradient = linalg.Gradient(a, x, func(i int, z float64) float64 { return slope(i, z, labels[i]) })
	}
	var sum linalg.Sum
	for _, value := range values {
		sum = sum.Add(value)
	}
	rows.mean = sum.Value() / float64(a.Rows)
	return rows, gradient
}

type rowLosses struct {
	z, slopes, curvatures []float64
	terms                 []float64 // the size of what each z is summed from
	mean                  float64
}

func (p *Problem) penalty(x []float64) float64 {
	var sum linalg.Sum
	for _, v := range x {
		sum = sum.Add(p.L2/2*v*v + p.L1*math.Abs(v))
	}
	return sum.Value()
}

func (s *solver) at(x []float64) *point {
	rows, gradient := s.fit(x)
	floats.AddScaled(gradient, s.L2, x)
	here := &point{x: x, z: rows.z, slopes: rows.slopes, curvatures: rows.curvatures, gradient: gradient, objective: rows.mean + s.penalty(x)}

	here.blur = 3e-16 * (math.Abs(here.objective) + rootMeanProduct(rows.terms, rows.slopes)/math.Sqrt(float64(s.a.Rows)))

	// The slopes h(z) − b are worked out from b, h and the terms of z. The cap on the last keeps a wild x
	// from excusing its own residual.
	slopeSize := rootMeanProduct(s.Data.Train.Labels, nil)
	if s.Model != Linear {
		slopeSize += 0.5 // h at x₀, roughly, for labels that are nearly all zero
	}
	slopeSize += min(rootMeanProduct(rows.terms, rows.curvatures), 1e3*slopeSize)
	for j, g := range gradient {
		residual := math.Abs(shrink(g, s.L1))
		if x[j] != 0 {
			residual = math.Abs(g + math.Copysign(s.L1, x[j]))
		}
		if residual != 0 {
			here.residual = max(here.residual, residual)
			here.relativeResidual = max(here.relativeResidual, residual/(s.columnSizes[j]*slopeSize))
		}
	}
	return here
}

// rootMeanProduct returns the root mean square of uᵢvᵢ, or of uᵢ if v is nil.
func rootMeanProduct(u, v []float64) float64 {
	sum := 0.0
	for i, product := range u {
		if v != nil {
			product *= v[i]
		}
		sum += product * product
	}
	if sum > 1e-280 && sum < 1e280 {
		return math.Sqrt(sum / float64(len(u)))
	}
	if v != nil {
		u = floats.MulTo(make([]float64, len(u)), u, v)
	}
	return floats.Norm(u, 2) / math.Sqrt(float64(len(u))) // slow, but safe from overflow
}

// largest returns the greatest |vᵢ|.
func largest(v []float64) float64 {
	most := 0.0
	for _, value := range v {
		if size := math.Abs(value); size > most || math.IsNaN(size) {
			most = size
		}
	}
	return most
}

func (p *point) certified() bool { return p.relativeResidual <= certifiedResidual }

// below reports whether F is lower at p than at other by more than rounding.
func (p *point) below(other *point) bool {
	return p.objective < other.objective-max(p.blur, other.blur)
}

// better ranks points by whether they are certified, then by F and, where rounding hides that, by residual.
func (p *point) better(other *point) bool {
	if p.certified() != other.certified() {
		return p.certified()
	}
	return p.below(other) || !other.below(p) && p.relativeResidual < other.relativeResidual
}

// settled reports whether the step from before to p found nothing left to gain.
func (p *point) settled(before *point) bool {
	return p.relativeResidual <= roundingResidual ||
		p.certified() && p.relativeResidual > 0.7*before.relativeResidual
}

// tolerance is the factor by which an iterative solver should shrink the gradient: the one wanted,
// unless that is beyond what rounding can show.
func (p *point) tolerance(wanted float64) float64 {
	return min(0.1, max(wanted, 0.3*roundingResidual/p.relativeResidual))
}

// moved returns x + t·step.
func (p *point) moved(t float64, step []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(p.x)), p.x, t, step)
}

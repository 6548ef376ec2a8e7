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
}

// point is x with what the solver knows there.
type point struct {
	x, z       []float64 // z = Ax
	curvatures []float64 // each row's ℓ″
	gradient   []float64 // of f + (l2/2)‖x‖²
	objective  float64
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
	if p.Model == Linear {
		// ℓ(z, b) = ℓ(z − b, 0), and z − b is known more exactly than z.
		var residuals []float64
		residuals, gradient = linalg.LeastSquares(a, x, labels)
		rows = p.Model.losses(residuals, make([]float64, a.Rows))
		floats.Add(rows.z, labels)
		return rows, gradient
	}
	rows = p.Model.losses(linalg.Times(a, x), labels)
	return rows, linalg.MeanRow(a, rows.slopes)
}

type rowLosses struct {
	z, slopes, curvatures []float64
	mean                  float64
}

func (m Model) losses(z, labels []float64) rowLosses {
	rows := rowLosses{z: z, slopes: make([]float64, len(z)), curvatures: make([]float64, len(z))}
	var sum linalg.Sum
	for i, b := range labels {
		var value float64
		value, rows.slopes[i], rows.curvatures[i] = m.loss(z[i], b)
		sum = sum.Add(value)
	}
	rows.mean = sum.Value() / float64(len(z))
	return rows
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
	here := &point{x: x, z: rows.z, curvatures: rows.curvatures, gradient: gradient, objective: rows.mean + s.penalty(x)}

	// A slope h(z) − b is uncertain by the rounding of b, of h, and of z.
	slopeSizes := linalg.TermSizes(s.a, x)
	for i, b := range s.Data.Train.Labels {
		slopeSizes[i] = slopeSizes[i]*rows.curvatures[i] + math.Abs(rows.slopes[i]) + math.Abs(b)
	}
	slopeSize := floats.Norm(slopeSizes, 2) / math.Sqrt(float64(s.a.Rows))
	if s.Model != Linear {
		slopeSize = max(slopeSize, 0.5) // the slopes at x₀, for labels that are nearly all zero
	}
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

// settled reports whether the step from before to p found nothing left to gain.
func (p *point) settled(before *point) bool {
	return p.relativeResidual <= roundingResidual ||
		p.relativeResidual <= certifiedResidual && p.relativeResidual > 0.7*before.relativeResidual
}

// moved returns x + t·step.
func (p *point) moved(t float64, step []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(p.x)), p.x, t, step)
}

// hessian returns f's Hessian at a point, formed if the data is narrow.
func (s *solver) hessian(here *point) *linalg.Gram {
	if s.Model == Linear {
		return s.gram()
	}
	h := linalg.NewGram(s.a, here.curvatures)
	if s.narrow {
		h.Form(s.ctx)
	}
	return h
}

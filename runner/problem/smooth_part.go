package problem

import (
	"context"

	"tracker/runner/dataset"
	"tracker/runner/problem/linalg"
)

// smoothPart is what the methods and bounds that all models share need to know of f. The solver itself is that of
// the models with one output, and softmax is the other.
type smoothPart interface {
	at(x []float64) *point
	exactAt(x []float64) dualPoint
	plainDual(here *point) dualPoint
	termSizes(x []float64) []float64
	// times returns what a step adds to a point's z.
	times(here *point, step []float64) []float64
	slopeChange(here *point, change []float64, t float64) float64
	curvature(here *point) curvature
	newtonCorrection(here dualPoint, rows *keptRows) correction
	margin(here *point) float64
	canVanish(here dualPoint, i int) bool
	tiedColumns(tied []int) *dataset.Matrix
}

// curvature is f's Hessian, as the active-set method uses it.
type curvature interface {
	Apply(dst, v []float64)
	Diagonal() []float64
	SolveWithin(ctx context.Context, weights []int, shift, rhs []float64, tolerance float64) []float64
}

func (s *solver) times(_ *point, step []float64) []float64 { return linalg.Times(s.a, step) }

func (s *solver) curvature(here *point) curvature { return s.hessian(here, here.slack()) }

func (s *solver) tiedColumns(tied []int) *dataset.Matrix { return linalg.Select(s.a, tied) }

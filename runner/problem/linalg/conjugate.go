package linalg

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
	"tracker/runner/problem/dd"
)

// Operator sets dst to a symmetric positive semi-definite matrix times v.
type Operator func(dst, v []float64)

// ProductWork is the cost of one product with a's Gram matrix, in numbers read.
func ProductWork(a *dataset.Matrix) int { return len(a.Values) + a.Rows + 4*a.Columns }

// MaxProducts is the most products with a's Gram matrix that one linear system may take. It counts
// work, not time, so that a result never depends on the machine's load.
func MaxProducts(a *dataset.Matrix) int {
	return min(20*min(a.Rows, a.Columns)+100, max(500, 2e9/ProductWork(a)))
}

// Jacobi returns the preconditioner that divides by a diagonal.
func Jacobi(diagonal []float64) Operator {
	inverse := make([]float64, len(diagonal))
	for j, entry := range diagonal {
		inverse[j] = 1 / max(entry, 1e-300)
	}
	return func(dst, v []float64) { floats.MulTo(dst, inverse, v) }
}

func identity(dst, v []float64) { copy(dst, v) }

// Arithmetic is what conjugate gradients need of vectors V and of their numbers S.
type Arithmetic[V, S any] interface {
	Dot(u, v V) S
	Div(a, b S) S
	Neg(a S) S
	// AddScaled sets dst to dst + c·v, and ScaleAndAdd sets it to c·dst + v.
	AddScaled(dst V, c S, v V)
	ScaleAndAdd(dst V, c S, v V)
}

// Conjugate is the method of conjugate gradients for Hx = b. When to stop is for the caller to say.
type Conjugate[V, S any] struct {
	Arithmetic[V, S]
	Apply func(dst, v V) // H
	// Precondition returns the preconditioner times v. It may write that to scratch.
	Precondition func(scratch, v V) V

	// The caller provides these. X and Direction start at zero, and Residual at b.
	X, Residual, Direction, Image V
	// Size is the residual's squared length, in the preconditioner's norm.
	Size S
}

// Start sets the first direction.
func (c *Conjugate[V, S]) Start() {
	var zero S
	c.ScaleAndAdd(c.Direction, zero, c.measureResidual())
}

// Curvature returns H's along the direction, which Step needs next.
func (c *Conjugate[V, S]) Curvature() S {
	c.Apply(c.Image, c.Direction)
	return c.Dot(c.Direction, c.Image)
}

// Step moves X to the best point along the direction, and sets the next direction.
func (c *Conjugate[V, S]) Step(curvature S) {
	previous := c.Size
	length := c.Div(previous, curvature)
	c.AddScaled(c.X, length, c.Direction)
	c.AddScaled(c.Residual, c.Neg(length), c.Image)
	preconditioned := c.measureResidual()
	c.ScaleAndAdd(c.Direction, c.Div(c.Size, previous), preconditioned)
}

func (c *Conjugate[V, S]) measureResidual() (preconditioned V) {
	preconditioned = c.Precondition(c.Image, c.Residual)
	c.Size = c.Dot(c.Residual, preconditioned)
	return preconditioned
}

// NewConjugate returns the method at its start, for vectors that are slices.
func NewConjugate[S any](in Arithmetic[[]S, S], h, precondition func(dst, v []S), rhs []S) *Conjugate[[]S, S] {
	c := &Conjugate[[]S, S]{
		Arithmetic: in,
		Apply:      h,
		Precondition: func(scratch, v []S) []S {
			precondition(scratch, v)
			return scratch
		},
		X:         make([]S, len(rhs)),
		Residual:  slices.Clone(rhs),
		Direction: make([]S, len(rhs)),
		Image:     make([]S, len(rhs)),
	}
	c.Start()
	return c
}

// ConjugateGradients solves Hp = rhs until the residual has shrunk by the factor tolerance, in at most limit steps.
// With the identity as preconditioner, a singular system gets its least solution.
func ConjugateGradients(
	ctx context.Context, h, precondition Operator, rhs []float64, tolerance float64, limit int,
) []float64 {
	c := NewConjugate(ordinary{}, h, precondition, rhs)
	goal := c.Size * tolerance * tolerance
	steepest := 0.0
	for ; limit > 0 && c.Size > goal && ctx.Err() == nil; limit-- {
		curvature := c.Curvature()
		steepest = max(steepest, curvature/c.Size)
		if !(curvature/c.Size > 1e-17*steepest) {
			break // the direction is null but for rounding
		}
		c.Step(curvature)
	}
	return c.X
}

// ordinary is the Arithmetic of float64s.
type ordinary struct{}

func (ordinary) Dot(u, v []float64) float64 { return portable.Dot(u, v) }
func (ordinary) Div(a, b float64) float64   { return a / b }
func (ordinary) Neg(a float64) float64      { return -a }

func (ordinary) AddScaled(dst []float64, c float64, v []float64) { portable.AddScaled(dst, c, v) }
func (ordinary) ScaleAndAdd(dst []float64, c float64, v []float64) {
	portable.AddScaledTo(dst, v, c, dst)
}

// DoubleDouble is the Arithmetic of twice the precision.
type DoubleDouble struct{}

func (DoubleDouble) Dot(u, v []dd.Number) dd.Number { return dd.Dot(u, v) }
func (DoubleDouble) Div(a, b dd.Number) dd.Number   { return a.Div(b) }
func (DoubleDouble) Neg(a dd.Number) dd.Number      { return a.Neg() }

func (DoubleDouble) AddScaled(dst []dd.Number, c dd.Number, v []dd.Number) { dd.AddScaled(dst, c, v) }

func (DoubleDouble) ScaleAndAdd(dst []dd.Number, c dd.Number, v []dd.Number) {
	for j := range dst {
		dst[j] = dst[j].Mul(c).Add(v[j])
	}
}

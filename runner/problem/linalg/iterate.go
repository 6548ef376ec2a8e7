package linalg

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/tridiagonal"
)

// Operator sets dst to a symmetric positive semi-definite matrix times v.
type Operator func(dst, v []float64)

// ProductWork is the cost of one product with a's Gram matrix, in numbers read.
func ProductWork(a *dataset.Matrix) int { return len(a.Values) + a.Rows + 4*a.Columns }

// Patience is the most products with a's Gram matrix that one linear system may take. It counts
// work, not time, so that a result never depends on the machine's load.
func Patience(a *dataset.Matrix) int {
	return min(20*min(a.Rows, a.Columns)+100, max(500, 2e9/ProductWork(a)))
}

// ConjugateGradients solves Hp = rhs until the residual has shrunk by the factor tolerance. scale is
// a diagonal preconditioner. With nil there is none, and a singular system gets its least solution.
func ConjugateGradients(ctx context.Context, h Operator, scale, rhs []float64, tolerance float64, limit int) []float64 {
	d := len(rhs)
	inverse := slices.Repeat([]float64{1}, d)
	for j, s := range scale {
		inverse[j] = 1 / max(s, 1e-300)
	}
	p, image, direction := make([]float64, d), make([]float64, d), make([]float64, d)
	residual := slices.Clone(rhs)
	floats.MulTo(direction, inverse, residual)
	size := floats.Dot(residual, direction)
	goal, steepest := size*tolerance*tolerance, 0.0
	for ; limit > 0 && size > goal && ctx.Err() == nil; limit-- {
		h(image, direction)
		curvature := floats.Dot(direction, image)
		if steepest = max(steepest, curvature/size); !(curvature/size > 1e-17*steepest) {
			break // the direction is null but for rounding
		}
		step, previous := size/curvature, size
		size = 0
		for j := range p {
			p[j] += step * direction[j]
			residual[j] -= step * image[j]
			size += inverse[j] * residual[j] * residual[j]
		}
		turn := size / previous
		for j := range direction {
			direction[j] = inverse[j]*residual[j] + turn*direction[j]
		}
	}
	return p
}

// Probe returns a fixed unit vector that has a part along any direction of interest.
func Probe(d int) []float64 {
	random := rand.New(rand.NewPCG(1, 2))
	v := make([]float64, d)
	for j := range v {
		v[j] = random.Float64() - 0.25
	}
	floats.Scale(1/math.Sqrt(floats.Dot(v, v)), v)
	return v
}

// Greatest returns the greatest eigenvalue of an operator on d coordinates.
func Greatest(ctx context.Context, h Operator, d int) float64 {
	value, _ := lanczos(ctx, h, d, 1000, slices.Max)
	return value
}

// Least returns the least eigenvalue, and whether it was found within limit products.
func Least(ctx context.Context, h Operator, d, limit int) (value float64, found bool) {
	return lanczos(ctx, h, d, limit, slices.Min)
}

// lanczos follows one end of the spectrum until it stands still. Lost orthogonality only repeats
// eigenvalues that were already found, so the basis is not kept.
func lanczos(ctx context.Context, h Operator, d, limit int, end func([]float64) float64) (value float64, found bool) {
	previous, v, next := make([]float64, d), Probe(d), make([]float64, d)
	var alphas, betas []float64
	beta, check := 0.0, 4
	for k := 1; k <= limit && ctx.Err() == nil; k++ {
		h(next, v)
		floats.AddScaled(next, -beta, previous)
		alpha := floats.Dot(v, next)
		floats.AddScaled(next, -alpha, v)
		beta = floats.Norm(next, 2)
		alphas = append(alphas, alpha)
		exhausted := !(beta > 1e-14*alphas[0])
		if k == check || exhausted {
			last := value
			value = end(tridiagonal.Eigenvalues(alphas, betas))
			if exhausted || math.Abs(value-last) <= 1e-11*value {
				return value, true
			}
			check += max(2, k/8)
		}
		betas = append(betas, beta)
		floats.Scale(1/beta, next)
		previous, v, next = v, next, previous
	}
	return value, false
}

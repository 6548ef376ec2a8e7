package linalg

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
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

// Jacobi returns the preconditioner that divides by a diagonal.
func Jacobi(diagonal []float64) Operator {
	inverse := make([]float64, len(diagonal))
	for j, entry := range diagonal {
		inverse[j] = 1 / max(entry, 1e-300)
	}
	return func(dst, v []float64) { floats.MulTo(dst, inverse, v) }
}

func identity(dst, v []float64) { copy(dst, v) }

// Probe returns a fixed unit vector that has a part along any direction of interest.
func Probe(d int) []float64 {
	random := rand.New(rand.NewPCG(1, 2))
	v := make([]float64, d)
	for j := range v {
		v[j] = float64(random.Float64()) - 0.25
	}
	floats.Scale(1/math.Sqrt(portable.Dot(v, v)), v)
	return v
}

// Greatest returns the greatest eigenvalue of an operator on d coordinates.
func Greatest(ctx context.Context, h Operator, d int) float64 {
	_, greatest := Extremes(ctx, h, d, 0, 0)
	return greatest
}

// Extremes returns the greatest eigenvalue of h, and the least of h + ridge·I, or NaN if patience products
// do not find that. Lanczos's method follows each until it stands still. Lost orthogonality only repeats
// eigenvalues that were already found, so the basis is not kept.
func Extremes(ctx context.Context, h Operator, d int, ridge float64, patience int) (least, greatest float64) {
	previous, v, next := make([]float64, d), Probe(d), make([]float64, d)
	var alphas, betas []float64
	var low, high limit
	beta, check := 0.0, 4
	for k := 1; k <= 1000 && ctx.Err() == nil && !(high.found && (low.found || k > patience)); k++ {
		h(next, v)
		portable.AddScaled(next, -beta, previous)
		alpha := portable.Dot(v, next)
		portable.AddScaled(next, -alpha, v)
		beta = portable.Norm(next)
		alphas = append(alphas, alpha)
		if exhausted := !(beta > 1e-14*alphas[0]); k == check || exhausted {
			high.follow(tridiagonal.Greatest(alphas, betas), exhausted)
			if k <= patience {
				low.follow(tridiagonal.Least(alphas, betas)+ridge, exhausted)
			}
			check += max(2, k/8)
		}
		betas = append(betas, beta)
		floats.Scale(1/beta, next)
		previous, v, next = v, next, previous
	}
	if !low.found {
		return math.NaN(), high.value
	}
	return low.value, high.value
}

// limit is what a sequence settles at.
type limit struct {
	value float64
	found bool
}

func (l *limit) follow(value float64, last bool) {
	if !l.found {
		*l = limit{value, last || math.Abs(value-l.value) <= 1e-11*value}
	}
}

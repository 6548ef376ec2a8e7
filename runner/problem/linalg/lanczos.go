package linalg

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/portable"
	"tracker/runner/tridiagonal"
)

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

// Extremes returns the greatest eigenvalue of h, and the least of h + ridge·I, or NaN if maxProducts products
// do not find that. Lanczos's method follows each until it stands still. Lost orthogonality only repeats
// eigenvalues that were already found, so the basis is not kept.
func Extremes(ctx context.Context, h Operator, d int, ridge float64, maxProducts int) (least, greatest float64) {
	previous := make([]float64, d)
	v := Probe(d)
	next := make([]float64, d)
	var alphas, betas []float64
	var low, high limit
	beta, check := 0.0, 4
	for k := 1; k <= 1000 && ctx.Err() == nil && !(high.found && (low.found || k > maxProducts)); k++ {
		h(next, v)
		portable.AddScaled(next, -beta, previous)
		alpha := portable.Dot(v, next)
		portable.AddScaled(next, -alpha, v)
		beta = portable.Norm(next)
		alphas = append(alphas, alpha)
		exhausted := !(beta > 1e-14*alphas[0])
		if k == check || exhausted {
			high.follow(tridiagonal.Greatest(alphas, betas), exhausted)
			if k <= maxProducts {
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

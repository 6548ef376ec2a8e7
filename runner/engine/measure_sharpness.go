package engine

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"tracker/runner/engine/predict"
	"tracker/runner/lanes"
	"tracker/runner/tridiagonal"
)

// SharpnessCost is about how many evaluations of the gap one of the sharpness costs.
const SharpnessCost = 150

// Sharpness is the greatest eigenvalue of the Hessian of the loss and the l2 term, by Lanczos's method.
// It fails only if ctx ends.
func (it *Iterate) Sharpness(ctx context.Context, out []float64) error {
	const mostRounds, checkEvery, settled = 200, 4, 1e-9
	p := it.pack
	if p.Quadratic != nil {
		for lane := range out {
			out[lane] = slices.Max(p.Quadratic.Eigenvalues) + p.L2
		}
		return nil
	}
	x := it.point()
	hessian := predict.NewHessian(p.Problem.Problem, &p.loss, p.train, x)
	previous := lanes.NewArray(x.Count, x.Width)
	v := lanes.NewArray(x.Count, x.Width)
	next := lanes.NewArray(x.Count, x.Width)
	p.k.Broadcast(v, randomDirection(x.Count))

	// Each lane stops by itself, so that its result owes nothing to the others.
	type search struct {
		diagonal, beside []float64
		done             bool
	}
	searches := make([]search, x.Width)
	left := x.Width
	along := lanes.NewVector(x.Width, 0)
	length := lanes.NewVector(x.Width, 0)
	factor := lanes.NewVector(x.Width, 0)
	for round := 1; left > 0; round++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		hessian.Multiply(next, v)
		p.toMean(next, next)
		p.k.Inner(along, next, v)
		p.k.AddScaled(next, negated(factor, along), v)
		p.k.AddScaled(next, negated(factor, length), previous)
		p.k.Inner(length, next, next)
		for lane := range searches {
			s := &searches[lane]
			length[lane] = math.Sqrt(length[lane])
			factor[lane] = 1 / length[lane]
			if s.done {
				continue
			}
			s.diagonal = append(s.diagonal, along[lane])
			exhausted := length[lane] <= 1e-12*math.Abs(s.diagonal[0])
			if overflowed(along[lane]) || overflowed(length[lane]) {
				out[lane] = math.NaN()
				s.done = true
			} else if exhausted || round%checkEvery == 0 {
				greatest := tridiagonal.Greatest(s.diagonal, s.beside) + p.L2
				steady := round > checkEvery && math.Abs(greatest-out[lane]) <= settled*math.Abs(greatest)
				out[lane] = greatest
				s.done = exhausted || steady || round == mostRounds
			}
			s.beside = append(s.beside, length[lane])
			if s.done {
				left--
			}
		}
		p.k.Scale(next, factor, next)
		previous, v, next = v, next, previous
	}
	return nil
}

func negated(out, v []float64) []float64 {
	for lane := range v {
		out[lane] = -v[lane]
	}
	return out
}

// randomDirection has length 1, and is the same every time.
func randomDirection(size int) []float64 {
	random := rand.New(rand.NewPCG(1, 2))
	v := make([]float64, size)
	squared := 0.0
	for j := range v {
		v[j] = float64(random.Float64()) - 0.5
		squared += float64(v[j] * v[j])
	}
	for j := range v {
		v[j] /= math.Sqrt(squared)
	}
	return v
}

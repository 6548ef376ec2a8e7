package engine

import (
	"context"
	"math"
	"math/rand/v2"

	"tracker/runner/engine/implicit"
	"tracker/runner/lanes"
	"tracker/runner/method"
	"tracker/runner/portable"
)

// quadraticReader stands in for the rows on a problem that has none. A step sees the gradient Au − b + ε.
type quadraticReader struct {
	*tile
	shift []float64 // −b + ε
	noisy []float64 // the memory of shift, where there is noise
}

// drawNoise draws the ε of step i, which all its reads share.
func (q *quadraticReader) drawNoise(i int) {
	p := q.pack
	q.shift = p.gap().loss.Slope
	if p.Quadratic.Noise == 0 || p.spec.Method.FullBatch {
		return
	}
	random := rand.New(p.draws.Source(p.Iteration + int64(i)))
	deviation := p.Quadratic.Noise / math.Sqrt(float64(len(q.shift)))
	q.noisy = q.noisy[:0]
	for _, minusB := range q.shift {
		q.noisy = append(q.noisy, math.FMA(deviation, portable.Normal(random), minusB))
	}
	q.shift = q.noisy
}

// read returns the gradient at u or, for a solved step, its move. It adds the loss at u to loss, unless that is nil.
func (q *quadraticReader) read(rule *slopeRule, u lanes.Array, loss []float64, s *implicit.Solver) lanes.Array {
	p := q.pack
	if loss != nil {
		p.k.AddQuadratic(loss, u, &p.gap().loss)
	}
	if rule.slope != method.Solved {
		q.gradient.Resize(u.Count, q.width)
		p.k.Affine(q.gradient, u, p.Quadratic.Eigenvalues, q.shift)
		return q.gradient
	}
	s.Start.Resize(u.Count, q.width)
	p.k.Copy(s.Start, u)
	s.FoldInL2(rule.reach)
	s.SolveDiagonal(p.Quadratic.Eigenvalues, q.shift)
	return s.Move
}

// quadraticSteps takes one-pass steps on a quadratic.
type quadraticSteps struct {
	quadraticReader
	solver *implicit.Solver
}

func (s *quadraticSteps) step(_ context.Context, request stepRequest) (bool, error) {
	all := s.pack.columns
	s.drawNoise(request.index)
	s.walk.Take(s.read(&s.slopeRule, s.readPoint(all), s.wantedLoss(request), s.solver), all)
	return false, nil
}

package linalg

import (
	"math"

	"tracker/runner/dataset"
)

// Sum is a running sum that keeps its rounding errors, which doubles its precision.
type Sum struct{ high, low float64 }

// Add returns s + x.
func (s Sum) Add(x float64) Sum {
	high := s.high + x
	kept := high - s.high
	return Sum{high, s.low + ((s.high - (high - kept)) + (x - kept))}
}

// Value rounds the sum.
func (s Sum) Value() float64 { return s.high + s.low }

// LeastSquares returns the residuals Ax − b and the gradient Aᵀ(Ax − b)/n, both worked out in twice
// the precision and then rounded. Refining x with them recovers the digits that collinearity costs.
func LeastSquares(a *dataset.Matrix, x, b []float64) (residuals, gradient []float64) {
	residuals = make([]float64, a.Rows)
	parts := make([][]Sum, pieces(a, 2*a.Columns))
	splitRows(a, len(parts), func(piece, from, to int) {
		part := make([]Sum, a.Columns)
		for i := from; i < to; i++ {
			indices, values := a.Row(i)
			r := Sum{high: -b[i]}
			for k, value := range values {
				weight := x[column(indices, k)]
				product := float64(value * weight)
				r = r.Add(product)
				r.low += math.FMA(value, weight, -product)
			}
			r = Sum{high: r.high}.Add(r.low)
			residuals[i] = r.high
			for k, value := range values {
				j := column(indices, k)
				product := float64(value * r.high)
				g := part[j].Add(product)
				g.low += math.FMA(value, r.high, -product) + value*r.low
				part[j] = g
			}
		}
		parts[piece] = part
	})
	gradient = make([]float64, a.Columns)
	for j := range gradient {
		var g Sum
		for _, part := range parts {
			g = g.Add(part[j].high).Add(part[j].low)
		}
		gradient[j] = g.Value() / float64(a.Rows)
	}
	return residuals, gradient
}

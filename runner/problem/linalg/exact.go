package linalg

import (
	"context"

	"tracker/runner/dataset"
	"tracker/runner/problem/dd"
)

// ExactTimes returns Ax in twice the precision.
func ExactTimes(a *dataset.Matrix, x []float64) []dd.Number {
	z := make([]dd.Number, a.Rows)
	splitRows(a, pieces(a, 0), func(_, from, to int) {
		for i := from; i < to; i++ {
			indices, values := a.Row(i)
			z[i] = dd.DotSparse(indices, values, x)
		}
	})
	return z
}

// RoundedTimes returns Ax, worked out in twice the precision and then rounded.
func RoundedTimes(a *dataset.Matrix, x []dd.Number) []float64 {
	lows := make([]float64, len(x))
	for j, weight := range x {
		lows[j] = weight.Low
	}
	z := Times(a, lows)
	for i, high := range ExactTimes(a, dd.Rounded(x)) {
		z[i] = high.Add(dd.From(z[i])).High
	}
	return z
}

// exactMean returns the mean over a's rows of vectors of the given size, in twice the precision.
// The function add adds those of a range of rows to part.
func exactMean(a *dataset.Matrix, size int, add func(part []dd.Number, from, to int)) []dd.Number {
	parts := make([][]dd.Number, pieces(a, 2*size))
	splitRows(a, len(parts), func(piece, from, to int) {
		parts[piece] = make([]dd.Number, size)
		add(parts[piece], from, to)
	})
	mean := parts[0]
	share := dd.From(1).Div(dd.From(float64(a.Rows)))
	for j, sum := range mean {
		for _, part := range parts[1:] {
			sum = sum.Add(part[j])
		}
		mean[j] = sum.Mul(share)
	}
	return mean
}

// ExactGradient returns Aᵀs/n in twice the precision.
func ExactGradient(a *dataset.Matrix, slopes []float64) []dd.Number {
	return exactMean(a, a.Columns, func(part []dd.Number, from, to int) {
		for i := from; i < to; i++ {
			indices, values := a.Row(i)
			dd.AddSparse(part, dd.From(slopes[i]), indices, values)
		}
	})
}

// LeastSquares returns the residuals Ax − b and the gradient Aᵀ(Ax − b)/n, both worked out in twice
// the precision and then rounded. Refining x with them recovers the digits that collinearity costs.
func LeastSquares(a *dataset.Matrix, x, b []float64) (residuals, gradient []float64) {
	residuals = make([]float64, a.Rows)
	return residuals, dd.Rounded(exactMean(a, a.Columns, func(part []dd.Number, from, to int) {
		for i := from; i < to; i++ {
			indices, values := a.Row(i)
			residual := dd.DotSparse(indices, values, x).Sub(dd.From(b[i]))
			residuals[i] = residual.High
			dd.AddSparse(part, residual, indices, values)
		}
	}))
}

// exactEntries returns H's lower triangle, row after row, in twice the precision.
func (h *Gram) exactEntries(ctx context.Context) []dd.Number {
	d := h.a.Columns
	size := d * (d + 1) / 2
	// Rows are summed in blocks, since the errors of one long sum would swamp the least pivots.
	blockRows := max(256, d*d*h.a.Rows/max(len(h.a.Values), 1))
	return exactMean(h.a, size, func(part []dd.Number, from, to int) {
		block := make([]dd.Number, size)
		for ; from < to; from += blockRows {
			for i := from; i < min(from+blockRows, to) && (i%16 != 0 || ctx.Err() == nil); i++ {
				h.addExactRow(block, i)
			}
			for k, sum := range block {
				part[k] = part[k].Add(sum)
			}
			clear(block)
		}
	})
}

func (h *Gram) addExactRow(lower []dd.Number, i int) {
	weight := 1.0
	if h.weights != nil {
		weight = h.weights[i]
	}
	indices, values := h.a.Row(i)
	for k, value := range values {
		j := column(indices, k)
		if value != 0 && weight != 0 {
			dd.AddSparse(lower[j*(j+1)/2:], dd.Product(weight, value), indices, values[:k+1])
		}
	}
}

package linalg

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/portable"
)

// projectOut is a step of modified Gram–Schmidt: it takes from v its part along each of the vectors that lie end to end
// in basis, which are orthonormal under dot. Unless parts is nil, it adds to that what it took.
func projectOut(v, basis []float64, dot func(u, v []float64) float64, parts []float64) {
	for k := 0; len(basis) > 0; k++ {
		direction := basis[:len(v)]
		basis = basis[len(v):]
		part := dot(direction, v)
		portable.AddScaled(v, -part, direction)
		if parts != nil {
			parts[k] += part
		}
	}
}

// RowBasis sets dense matrices with A = coordinates·basis, in the memory that they have. The rows of basis are
// orthonormal, but zero for a row of A that the earlier ones span.
func RowBasis(a, coordinates, basis *dataset.Matrix) {
	reset := func(m *dataset.Matrix, columns int) {
		size := a.Rows * columns
		*m = dataset.Matrix{Rows: a.Rows, Columns: columns, Values: slices.Grow(m.Values[:0], size)[:size]}
		clear(m.Values)
	}
	reset(coordinates, a.Rows)
	reset(basis, a.Columns)
	for i := range a.Rows {
		rest := denseRow(basis, i)
		parts := denseRow(coordinates, i)
		addRow(rest, 1, a, i)
		length := portable.Norm(rest)
		for range 2 { // the second pass removes what rounding left
			projectOut(rest, basis.Values[:i*a.Columns], portable.Dot, parts)
		}
		left := portable.Norm(rest)
		if left > Collinear*length {
			parts[i] = left
			floats.Scale(1/left, rest)
		} else {
			clear(rest)
		}
	}
}

// Orthonormalise makes the independent rows of a dense matrix orthonormal, by Gram–Schmidt on a panel of them
// at a time. Each panel goes through twice, the second time to remove what rounding left of the earlier rows.
func Orthonormalise(ctx context.Context, a *dataset.Matrix) {
	block := lanes.NewArray(a.Columns, panel)
	parts := lanes.NewArray(a.Rows, panel)
	for from := 0; from < a.Rows && ctx.Err() == nil; from += panel {
		to := min(from+panel, a.Rows)
		for range 2 {
			if from > 0 {
				for i := from; i < to; i++ {
					block.SetLane(i-from, denseRow(a, i))
				}
				Kernels().Dots(parts.Slice(0, from), a, 0, block)
				floats.Scale(-1, parts.Slice(0, from).Flat())
				Kernels().Spread(block, false, a, 0, parts.Slice(0, from))
				for i := from; i < to; i++ {
					copy(denseRow(a, i), block.Lane(i-from))
				}
			}
			for i := from; i < to; i++ {
				v := denseRow(a, i)
				projectOut(v, a.Values[from*a.Columns:i*a.Columns], portable.FrozenDot, nil)
				floats.Scale(1/math.Sqrt(portable.FrozenDot(v, v)), v)
			}
		}
	}
}

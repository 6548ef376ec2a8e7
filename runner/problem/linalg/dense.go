package linalg

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/portable"
)

// Products of dense matrices run on the engine's kernels, with a column in each lane.

// panel is how many columns a kernel takes at once.
const panel = 16

// Kernels returns the fastest kernels.
var Kernels = sync.OnceValue(func() *lanes.Kernels {
	fastest, _ := lanes.Choose("") // the portable ones are always there
	return fastest
})

func panels(columns int) int { return (columns + panel - 1) / panel }

// Product returns AB for dense matrices.
func Product(ctx context.Context, a, b *dataset.Matrix) *dataset.Matrix {
	c := &dataset.Matrix{Rows: a.Rows, Columns: b.Columns, Values: make([]float64, a.Rows*b.Columns)}
	split(panels(b.Columns), min(panels(b.Columns), maxPieces), func(_, first, last int) {
		in, out := lanes.NewArray(b.Rows, panel), lanes.NewArray(min(a.Rows, 256), panel)
		for at := first * panel; at < last*panel && ctx.Err() == nil; at += panel {
			for k := range b.Rows {
				copy(in.At(k), denseRow(b, k)[at:])
			}
			for from := 0; from < a.Rows; from += out.Count {
				part := out.Slice(0, min(out.Count, a.Rows-from))
				Kernels().Dots(part, a, from, in)
				for i := range part.Count {
					copy(denseRow(c, from+i)[at:], part.At(i))
				}
			}
		}
	})
	return c
}

func denseRow(a *dataset.Matrix, i int) []float64 { return a.Values[i*a.Columns : (i+1)*a.Columns] }

// Orthonormalise makes the independent rows of a dense matrix orthonormal, by Gram–Schmidt on a panel of them
// at a time. Each panel goes through twice, the second time to remove what rounding left of the earlier rows.
func Orthonormalise(ctx context.Context, a *dataset.Matrix) {
	block, parts := lanes.NewArray(a.Columns, panel), lanes.NewArray(a.Rows, panel)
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
				for k := from; k < i; k++ {
					q := denseRow(a, k)
					portable.AddScaled(v, -portable.FrozenDot(q, v), q)
				}
				floats.Scale(1/math.Sqrt(portable.FrozenDot(v, v)), v)
			}
		}
	}
}

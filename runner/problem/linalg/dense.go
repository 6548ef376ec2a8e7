package linalg

import (
	"context"
	"sync"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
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
		in := lanes.NewArray(b.Rows, panel)
		out := lanes.NewArray(min(a.Rows, 256), panel)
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

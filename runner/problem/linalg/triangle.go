package linalg

import (
	"context"
	"runtime"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
)

// triangle is the lower half of a symmetric matrix, as panels of columns that each start at the diagonal.
type triangle []lanes.Array

func newTriangle(d int) triangle {
	t := make(triangle, panels(d))
	for p := range t {
		t[p] = lanes.NewArray(d-p*panel, panel)
	}
	return t
}

func (t triangle) at(j, k int) float64 {
	j, k = max(j, k), min(j, k)
	return t[k/panel].At(j - k/panel*panel)[k%panel]
}

// add adds weight(i)·aᵢaᵢᵀ for the rows of a dense matrix that is as wide as t. Goroutines share the panels,
// which changes no bit.
func (t triangle) add(ctx context.Context, a *dataset.Matrix, weight func(i int) float64) {
	const blockRows, panelsToShare = 168, 12 // a panel of the block fits the first-level cache
	d := a.Columns
	most := min(blockRows, a.Rows)
	shares := max(1, min(runtime.GOMAXPROCS(0), len(t)/panelsToShare))
	split(shares, shares, func(share, _, _ int) {
		weighted := lanes.NewArray(most, panel)
		out := lanes.NewArray(d, panel)
		weights := make([]float64, most)
		transposed := &dataset.Matrix{Rows: d, Values: make([]float64, d*most)}
		for from := 0; from < a.Rows && ctx.Err() == nil; from += blockRows {
			rows := min(blockRows, a.Rows-from)
			block := a.Values[from*d : (from+rows)*d]
			transposed.Columns = rows
			transpose(transposed.Values, block, rows, d)
			for i := range rows {
				weights[i] = weight(from + i)
			}
			for p := share; p < len(t); p += shares {
				at := p * panel
				for i, flat := 0, weighted.Flat(); i < rows; i++ {
					values := block[i*d+at : i*d+min(d, at+panel)]
					floats.ScaleTo(flat[i*panel:][:len(values)], weights[i], values)
				}
				Kernels().Dots(out.Slice(0, d-at), transposed, at, weighted)
				floats.Add(t[p].Flat(), out.Slice(0, d-at).Flat())
			}
		}
	})
}

// transpose writes four rows at a time, so that each visit to a column fills half a cache line.
func transpose(dst, values []float64, rows, columns int) {
	i := 0
	for ; i+4 <= rows; i += 4 {
		a := values[i*columns:][:columns]
		b := values[(i+1)*columns:][:columns]
		c := values[(i+2)*columns:][:columns]
		d := values[(i+3)*columns:][:columns]
		for j := range a {
			to := (*[4]float64)(dst[j*rows+i:])
			to[0] = a[j]
			to[1] = b[j]
			to[2] = c[j]
			to[3] = d[j]
		}
	}
	for ; i < rows; i++ {
		for j, value := range values[i*columns:][:columns] {
			dst[j*rows+i] = value
		}
	}
}

package linalg

import (
	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/problem/dd"
)

// Outputs multiplies a matrix by a vector for each of several outputs at once, an output to a lane.
// Weights go by output and then by column; products and slopes by row and then by output.
// It is not safe for concurrent use.
type Outputs struct {
	a     *dataset.Matrix
	count int
	x     laneGroups
	sums  []laneGroups // for each piece of the rows
}

// NewOutputs prepares products with so many outputs.
func NewOutputs(a *dataset.Matrix, count int) *Outputs {
	o := &Outputs{a: a, count: count, x: newLaneGroups(a.Columns, count)}
	for range pieces(a, a.Columns*count) {
		o.sums = append(o.sums, newLaneGroups(a.Columns, count))
	}
	return o
}

// laneGroups holds vectors of any length, lanes.MaxWidth of their numbers to an array.
type laneGroups []lanes.Array

func newLaneGroups(vectors, length int) (groups laneGroups) {
	for ; length > 0; length -= lanes.MaxWidth {
		groups = append(groups, lanes.NewArray(vectors, Kernels().Width(min(length, lanes.MaxWidth))))
	}
	return groups
}

// blockColumns is how many columns are moved between the two orders at once, to use each cache line once.
const blockColumns = 128

// eachColumnBlock calls visit on every block of an output's weights, with the group and lane that hold them.
func (o *Outputs) eachColumnBlock(x []float64, visit func(weights []float64, column, group, lane int)) {
	d := o.a.Columns
	split(d, min(maxPieces, 1+len(x)/(4*pieceWork)), func(_, from, to int) {
		for ; from < to; from += blockColumns {
			for k := range o.count {
				visit(x[k*d+from:k*d+min(from+blockColumns, to)], from, k/lanes.MaxWidth, k%lanes.MaxWidth)
			}
		}
	})
}

// Pass reads the matrix once. Each goroutine calls newSlopes for a function that is given the products with x
// of the rows from the given one on, and replaces them by slopes s. Pass sets gradient to Aᵀs/n.
// Either x or gradient may be nil, which saves that half of the work.
func (o *Outputs) Pass(gradient, x []float64, newSlopes func() func(from int, z []float64)) {
	if x != nil {
		o.eachColumnBlock(x, func(weights []float64, column, group, lane int) {
			width := o.x[group].Width
			held := o.x[group].Flat()[column*width+lane:]
			for j, weight := range weights {
				held[j*width] = weight
			}
		})
	}
	splitRows(o.a, len(o.sums), func(piece, from, to int) {
		var sums laneGroups
		if gradient != nil {
			sums = o.sums[piece]
		}
		o.passRows(sums, x != nil, from, to, newSlopes())
	})
	if gradient == nil {
		return
	}
	share := 1 / float64(o.a.Rows)
	o.eachColumnBlock(gradient, func(means []float64, column, group, lane int) {
		clear(means)
		for _, sums := range o.sums {
			width := sums[group].Width
			held := sums[group].Flat()[column*width+lane:]
			for j := range means {
				means[j] += float64(held[j*width] * share)
			}
		}
	})
}

func (o *Outputs) passRows(sums laneGroups, multiply bool, from, to int, slopes func(from int, z []float64)) {
	rows := min(BlockRows, 8+pieceWork/2*o.a.Rows/max(len(o.a.Values), 1)) // they should still be cached when added
	block := newLaneGroups(rows, o.count)
	z := make([]float64, rows*o.count)
	part := func(i, group int) []float64 { return z[i*o.count+group*lanes.MaxWidth : (i+1)*o.count] }
	for _, sum := range sums {
		clear(sum.Flat())
	}
	for ; from < to; from += rows {
		rows = min(rows, to-from)
		for group := 0; multiply && group < len(block); group++ {
			Kernels().Dots(block[group].Slice(0, rows), o.a, from, o.x[group])
			for i := range rows {
				copy(part(i, group), block[group].At(i))
			}
		}
		slopes(from, z[:rows*o.count])
		for group, sum := range sums {
			for i := range rows {
				copy(block[group].At(i), part(i, group))
			}
			Kernels().Spread(sum, false, o.a, from, block[group].Slice(0, rows))
		}
	}
}

// Times returns each row's products with x.
func (o *Outputs) Times(x []float64) []float64 {
	products := make([]float64, o.a.Rows*o.count)
	o.Pass(nil, x, func() func(int, []float64) {
		return func(from int, z []float64) { copy(products[from*o.count:], z) }
	})
	return products
}

// ExactGradients returns Aᵀs/n for each of so many outputs, in twice the precision.
// The function slopes gives those of a row, and may be called concurrently.
func ExactGradients(a *dataset.Matrix, outputs int, slopes func(s []dd.Number, row int)) []dd.Number {
	return exactMean(a, outputs*a.Columns, func(part []dd.Number, from, to int) {
		s := make([]dd.Number, outputs)
		for i := from; i < to; i++ {
			slopes(s, i)
			indices, values := a.Row(i)
			for k, slope := range s {
				dd.AddSparse(part[k*a.Columns:], slope, indices, values)
			}
		}
	})
}

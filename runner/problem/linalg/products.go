// Package linalg is the linear algebra behind the search for an optimum: products with a data
// matrix, factors of its Gram matrix, conjugate gradients and extreme eigenvalues.
//
// Work is cut into pieces whose bounds follow from the data alone, and sums over pieces are taken
// in order, so no result depends on the number of threads.
package linalg

import (
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
)

const (
	maxPieces = 16
	// pieceWork is the fewest values that repay starting a goroutine.
	pieceWork = 1 << 15
)

// pieces is how many parts a's rows are cut into when each part needs a sum of the given size.
func pieces(a *dataset.Matrix, size int) int {
	count := 1
	for count < maxPieces && 2*count <= a.Rows && 2*count*max(4*size, pieceWork) <= len(a.Values) {
		count *= 2
	}
	return count
}

// split calls work on count consecutive ranges that cover 0 to n, in parallel.
func split(n, count int, work func(piece, from, to int)) {
	if count == 1 {
		work(0, 0, n)
		return
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for piece := range count {
		group.Go(func() error {
			work(piece, piece*n/count, (piece+1)*n/count)
			return nil
		})
	}
	_ = group.Wait() // no piece fails
}

// summer adds up vectors to which ranges of rows contribute, reusing its scratch space.
type summer struct{ parts [][]float64 }

func (s *summer) sum(dst []float64, a *dataset.Matrix, add func(part []float64, from, to int)) {
	if s.parts == nil {
		s.parts = make([][]float64, pieces(a, len(dst)))
		for piece := 1; piece < len(s.parts); piece++ {
			s.parts[piece] = make([]float64, len(dst))
		}
	}
	s.parts[0] = dst
	split(a.Rows, len(s.parts), func(piece, from, to int) {
		clear(s.parts[piece])
		add(s.parts[piece], from, to)
	})
	for _, part := range s.parts[1:] {
		floats.Add(dst, part)
	}
}

func rowDot(a *dataset.Matrix, i int, x []float64) float64 {
	indices, values := a.Row(i)
	if !a.Sparse() {
		return floats.Dot(values, x)
	}
	values = values[:len(indices)]
	var even, odd float64
	k := 0
	for ; k < len(indices)-1; k += 2 {
		even += values[k] * x[indices[k]]
		odd += values[k+1] * x[indices[k+1]]
	}
	if k < len(indices) {
		even += values[k] * x[indices[k]]
	}
	return even + odd
}

func addRow(dst []float64, c float64, a *dataset.Matrix, i int) {
	indices, values := a.Row(i)
	if !a.Sparse() {
		floats.AddScaled(dst, c, values)
		return
	}
	values = values[:len(indices)]
	for k, j := range indices {
		dst[j] += c * values[k]
	}
}

// column is the column of a row's k-th value, given what Matrix.Row returned as its indices.
func column(indices []int32, k int) int {
	if indices == nil {
		return k
	}
	return int(indices[k])
}

// Times returns Ax.
func Times(a *dataset.Matrix, x []float64) []float64 {
	z := make([]float64, a.Rows)
	split(a.Rows, pieces(a, 0), func(_, from, to int) {
		for i := from; i < to; i++ {
			z[i] = rowDot(a, i, x)
		}
	})
	return z
}

// MeanRow returns Aᵀs/n.
func MeanRow(a *dataset.Matrix, s []float64) []float64 {
	mean := make([]float64, a.Columns)
	new(summer).sum(mean, a, func(part []float64, from, to int) {
		for i := from; i < to; i++ {
			addRow(part, s[i], a, i)
		}
	})
	floats.Scale(1/float64(a.Rows), mean)
	return mean
}

// TermSizes returns Σⱼ|aᵢⱼxⱼ| for each row, to which the rounding error of Ax is proportional.
func TermSizes(a *dataset.Matrix, x []float64) []float64 {
	sizes := make([]float64, a.Rows)
	split(a.Rows, pieces(a, 0), func(_, from, to int) {
		for i := from; i < to; i++ {
			indices, values := a.Row(i)
			size := 0.0
			for k, value := range values {
				size += math.Abs(value * x[column(indices, k)])
			}
			sizes[i] = size
		}
	})
	return sizes
}

// SquaredRowLengths returns ‖aᵢ‖² for each row.
func SquaredRowLengths(a *dataset.Matrix) []float64 {
	lengths := make([]float64, a.Rows)
	for i := range lengths {
		_, values := a.Row(i)
		lengths[i] = floats.Dot(values, values)
	}
	return lengths
}

// Transpose returns (W^½A)ᵀ for a diagonal W. With nil weights, W is the identity.
func Transpose(a *dataset.Matrix, weights []float64) *dataset.Matrix {
	t := &dataset.Matrix{Rows: a.Columns, Columns: a.Rows, Values: make([]float64, len(a.Values))}
	next := make([]int, a.Columns+1) // where each column's next value goes
	for _, j := range a.Indices {
		next[j+1]++
	}
	for j := range a.Columns {
		if next[j+1] += next[j]; !a.Sparse() {
			next[j+1] += a.Rows
		}
	}
	if a.Sparse() {
		t.Starts, t.Indices = slices.Clone(next), make([]int32, len(a.Values))
	}
	for i := range a.Rows {
		indices, values := a.Row(i)
		c := 1.0
		if weights != nil {
			c = math.Sqrt(weights[i])
		}
		for k, value := range values {
			at := &next[column(indices, k)]
			if t.Values[*at] = c * value; a.Sparse() {
				t.Indices[*at] = int32(i)
			}
			*at++
		}
	}
	return t
}

// Select returns the matrix of the given columns, which must be in rising order.
func Select(a *dataset.Matrix, columns []int) *dataset.Matrix {
	part := &dataset.Matrix{Rows: a.Rows, Columns: len(columns)}
	if !a.Sparse() {
		part.Values = make([]float64, 0, a.Rows*len(columns))
		for i := range a.Rows {
			_, values := a.Row(i)
			for _, j := range columns {
				part.Values = append(part.Values, values[j])
			}
		}
		return part
	}
	place := make([]int32, a.Columns) // from 1; 0 for a column that is left out
	for k, j := range columns {
		place[j] = int32(k + 1)
	}
	part.Starts = make([]int, a.Rows+1)
	for i := range a.Rows {
		indices, values := a.Row(i)
		for k, j := range indices {
			if place[j] > 0 {
				part.Indices = append(part.Indices, place[j]-1)
				part.Values = append(part.Values, values[k])
			}
		}
		part.Starts[i+1] = len(part.Values)
	}
	return part
}

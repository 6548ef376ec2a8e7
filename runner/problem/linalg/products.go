// Package linalg is the linear algebra of the solver and of implicit steps: products with a data
// matrix, factors of its Gram matrix, conjugate gradients and extreme eigenvalues.
//
// Gonum has most of these, but its assembly and arm64's fused multiply-add give different bits on different
// processors, and these results go into keys and stored values. The tests compare with it.
//
// Work is cut into pieces whose bounds follow from the data alone, and sums over pieces are taken
// in order, so no result depends on the number of threads.
package linalg

import (
	"math"
	"runtime"
	"sort"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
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

// splitRows is split on a's rows, into ranges that cost about the same.
func splitRows(a *dataset.Matrix, count int, work func(piece, from, to int)) {
	if !a.Sparse() {
		split(a.Rows, count, work)
		return
	}
	cost := func(rows int) int { return a.Starts[rows] + 4*rows }
	rowAt := func(spent int) int { return sort.Search(a.Rows, func(i int) bool { return cost(i) >= spent }) }
	split(cost(a.Rows), count, func(piece, from, to int) { work(piece, rowAt(from), rowAt(to)) })
}

// rowSum adds up vectors to which ranges of rows contribute, reusing its scratch space.
type rowSum struct{ parts [][]float64 }

func (s *rowSum) sum(dst []float64, a *dataset.Matrix, add func(part []float64, from, to int)) {
	if s.parts == nil {
		s.parts = make([][]float64, pieces(a, len(dst)))
		for piece := 1; piece < len(s.parts); piece++ {
			s.parts[piece] = make([]float64, len(dst))
		}
	}
	s.parts[0] = dst
	splitRows(a, len(s.parts), func(piece, from, to int) {
		clear(s.parts[piece])
		add(s.parts[piece], from, to)
	})
	split(len(dst), min(maxPieces, 1+len(dst)*(len(s.parts)-1)/(4*pieceWork)), func(_, from, to int) {
		for _, part := range s.parts[1:] {
			floats.Add(dst[from:to], part[from:to])
		}
	})
}

func rowDot(a *dataset.Matrix, i int, x []float64) float64 {
	indices, values := a.Row(i)
	if !a.Sparse() {
		return portable.Dot(values, x)
	}
	values = values[:len(indices)]
	var even, odd float64
	k := 0
	for ; k < len(indices)-1; k += 2 {
		even += float64(values[k] * x[indices[k]])
		odd += float64(values[k+1] * x[indices[k+1]])
	}
	if k < len(indices) {
		even += float64(values[k] * x[indices[k]])
	}
	return even + odd
}

func shortDot(indices []int32, values, x []float64) (sum float64) {
	for k, j := range indices {
		sum += float64(values[k] * x[j])
	}
	return sum
}

func addRow(dst []float64, c float64, a *dataset.Matrix, i int) {
	indices, values := a.Row(i)
	if !a.Sparse() {
		portable.AddScaled(dst, c, values)
		return
	}
	addSparse(dst, c, indices, values)
}

func addSparse(dst []float64, c float64, indices []int32, values []float64) {
	values = values[:len(indices)]
	for k, j := range indices {
		dst[j] += float64(c * values[k])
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
	splitRows(a, pieces(a, 0), func(_, from, to int) {
		for i := from; i < to; i++ {
			z[i] = rowDot(a, i, x)
		}
	})
	return z
}

// Mean returns the mean of n costly terms, given a function that adds up a range of them.
func Mean(n int, sum func(from, to int) float64) float64 {
	sums := make([]float64, min(maxPieces, 1+n/4096))
	split(n, len(sums), func(piece, from, to int) { sums[piece] = sum(from, to) })
	var total portable.Sum // floats.Sum's order depends on where the slice lies
	for _, part := range sums {
		total = total.Add(part)
	}
	return total.Value() / float64(n)
}

// BlockRows is how many rows Gradient asks for the slopes of at once.
const BlockRows = 64

// Gradient returns z = Ax and Aᵀs/n, from one pass over A. Each goroutine calls newSlopes
// for a function that gives the s of the rows from the given one on.
func Gradient(
	a *dataset.Matrix, x []float64, newSlopes func() func(from int, z []float64) []float64,
) (z, gradient []float64) {
	z = make([]float64, a.Rows)
	gradient = make([]float64, a.Columns)
	rows := min(BlockRows, 1+pieceWork/2*a.Rows/max(len(a.Values), 1)) // they should still be cached when added
	new(rowSum).sum(gradient, a, func(part []float64, from, to int) {
		for slopes := newSlopes(); from < to; from += rows {
			end := min(from+rows, to)
			for i := from; i < end; i++ {
				z[i] = rowDot(a, i, x)
			}
			for k, slope := range slopes(from, z[from:end]) {
				addRow(part, slope, a, from+k)
			}
		}
	})
	floats.Scale(1/float64(a.Rows), gradient)
	return z, gradient
}

// TermSizes returns Σⱼ|aᵢⱼxⱼ| for each row, to which the rounding error of Ax is proportional.
func TermSizes(a *dataset.Matrix, x []float64) []float64 {
	sizes := make([]float64, a.Rows)
	splitRows(a, pieces(a, 0), func(_, from, to int) {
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
		lengths[i] = portable.Dot(values, values)
	}
	return lengths
}

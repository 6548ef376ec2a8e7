package linalg

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
)

// MaxFactored is the most columns for which a Gram matrix is formed and factored.
const MaxFactored = 2500

// Narrow reports whether forming a's Gram matrix is likely to be cheaper than iterating with a.
func Narrow(a *dataset.Matrix) bool { return NarrowShape(a.Columns, len(a.Values)) }

// NarrowShape is Narrow for a matrix of so many columns and stored values.
func NarrowShape(d, values int) bool { return d <= 600 || d <= MaxFactored && values >= d*d/8 }

// FactoringCost is roughly how many gradients take as long as forming and factoring a's Gram matrix.
// The weights are nanoseconds on one machine, but fixed, so that no result depends on a clock.
func FactoringCost(a *dataset.Matrix) float64 {
	n := float64(a.Rows)
	d := float64(a.Columns)
	values := float64(len(a.Values))
	gradient := 1.5 * values
	if a.Sparse() {
		gradient = 2.5 * values
	}
	return (formingTime(a) + float64(d*d*(20+d/100))) / (gradient + float64(15*n) + float64(2*d*d))
}

func formingTime(a *dataset.Matrix) float64 {
	values := float64(len(a.Values))
	if a.Sparse() {
		return values * (2 + float64(values/float64(a.Rows)/2))
	}
	return values * (1.5 + float64(a.Columns)/45)
}

// Gram is H = AᵀWA/n for a diagonal W ≥ 0. It is not safe for concurrent use.
type Gram struct {
	// Work, if set, adds up the ProductWork of the products taken through A.
	Work *int
	// Shifts, if set, holds what centring took from each column.
	Shifts []float64

	a       *dataset.Matrix
	weights []float64
	count   int       // n
	entries []float64 // row after row, once formed
	rowSum  rowSum
}

// NewGram returns H as an operator. With nil weights, W is the identity.
func NewGram(a *dataset.Matrix, weights []float64) *Gram {
	return &Gram{a: a, weights: weights, count: a.Rows}
}

// Clone returns the same H, for another goroutine.
func (h *Gram) Clone() *Gram {
	return &Gram{a: h.a, weights: h.weights, count: h.count, entries: h.entries}
}

// weight is row i's entry of W/n.
func (h *Gram) weight(i int) float64 {
	if h.weights == nil {
		return 1 / float64(h.count)
	}
	return h.weights[i] / float64(h.count)
}

func (h *Gram) row(j int) []float64 { return h.entries[j*h.a.Columns : (j+1)*h.a.Columns] }

// Apply sets dst to Hv.
func (h *Gram) Apply(dst, v []float64) {
	if h.entries != nil && len(h.entries) <= 8*len(h.a.Values) {
		split(len(dst), min(maxPieces, 1+len(h.entries)/(8*pieceWork)), func(_, from, to int) {
			for j := from; j < to; j++ {
				dst[j] = portable.Dot(h.row(j), v)
			}
		})
		return
	}
	if h.Work != nil && h.entries == nil {
		*h.Work += ProductWork(h.a)
	}
	h.rowSum.sum(dst, h.a, func(part []float64, from, to int) {
		for i := from; i < to; i++ {
			indices, values := h.a.Row(i)
			if h.a.Sparse() && len(indices) < 8 { // calls would cost more than the row
				addSparse(part, h.weight(i)*shortDot(indices, values, v), indices, values)
			} else {
				addRow(part, h.weight(i)*rowDot(h.a, i, v), h.a, i)
			}
		}
	})
}

// Greatest returns H's greatest eigenvalue.
func (h *Gram) Greatest(ctx context.Context) float64 {
	n, d := h.a.Rows, h.a.Columns
	if h.entries == nil && d > 2*n && 16*d > len(h.a.Values) {
		// Vectors as long as a row would cost more than the data.
		return Greatest(ctx, RowGram(Transpose(h.a, h.weights)).Apply, n)
	}
	return Greatest(ctx, h.Apply, d)
}

// RowGram returns AAᵀ/n, given Aᵀ. It has the positive eigenvalues of AᵀA/n.
func RowGram(transposed *dataset.Matrix) *Gram {
	rows := make([]int, transposed.Rows)
	for j := range rows {
		rows[j] = j
	}
	sorted := pickRows(transposed, ByLength(transposed, rows))
	h := NewGram(&sorted, nil)
	h.count = transposed.Columns
	return h
}

// Diagonal returns H's diagonal.
func (h *Gram) Diagonal() []float64 {
	diagonal := make([]float64, h.a.Columns)
	if h.entries != nil {
		for j := range diagonal {
			diagonal[j] = h.row(j)[j]
		}
		return diagonal
	}
	h.rowSum.sum(diagonal, h.a, func(part []float64, from, to int) {
		for i := from; i < to; i++ {
			indices, values := h.a.Row(i)
			weight := h.weight(i)
			for k, value := range values {
				part[column(indices, k)] += float64(weight * value * value)
			}
		}
	})
	return diagonal
}

// Form works out H's entries, which Apply then reads unless A has far fewer. They are wrong if ctx ends.
func (h *Gram) Form(ctx context.Context) {
	if h.entries != nil {
		return
	}
	d := h.a.Columns
	h.entries = make([]float64, d*d)
	if h.a.Sparse() {
		new(rowSum).sum(h.entries, h.a, func(part []float64, from, to int) { h.addSparseRows(ctx, part, from, to) })
	} else {
		h.addDenseRows(ctx)
	}
	for from := 0; from < d; from += panel { // a panel at a time, to use each cache line once
		for k := range d {
			for j := max(from, k+1); j < min(from+panel, d); j++ {
				h.entries[k*d+j] = h.entries[j*d+k]
			}
		}
	}
}

// addDenseRows fills the lower triangle, and leaves rubbish above it.
func (h *Gram) addDenseRows(ctx context.Context) {
	d := h.a.Columns
	parts := make([]triangle, pieces(h.a, 8*d*d))
	split(h.a.Rows, len(parts), func(piece, from, to int) {
		parts[piece] = newTriangle(d)
		rows := &dataset.Matrix{Rows: to - from, Columns: d, Values: h.a.Values[from*d : to*d]}
		parts[piece].add(ctx, rows, func(i int) float64 { return h.weight(from + i) })
	})
	for p, sum := range parts[0] {
		for _, part := range parts[1:] {
			floats.Add(sum.Flat(), part[p].Flat())
		}
		for j := range sum.Count {
			copy(h.row(p*panel + j)[p*panel:], sum.At(j))
		}
	}
}

// FormAsMultiple is Form for an H that is known to be c times a matrix that has been formed.
func (h *Gram) FormAsMultiple(formed *Gram, c float64) {
	h.entries = floats.ScaleTo(make([]float64, len(formed.entries)), c, formed.entries)
}

// addSparseRows fills three rows of the triangle at a time, which share their loads and their loop.
// It leaves rubbish above the diagonal.
func (h *Gram) addSparseRows(ctx context.Context, lower []float64, from, to int) {
	d := h.a.Columns
	for i := from; i < to && (i%64 != 0 || ctx.Err() == nil); i++ {
		indices, values := h.a.Row(i)
		weight := h.weight(i)
		k := len(indices)
		for ; k >= 3; k -= 3 {
			addThree(lower[int(indices[k-1])*d:][:d], lower[int(indices[k-2])*d:][:d], lower[int(indices[k-3])*d:][:d],
				weight*values[k-1], weight*values[k-2], weight*values[k-3], indices[:k], values)
		}
		for ; k > 0; k-- {
			addSparse(lower[int(indices[k-1])*d:][:d], weight*values[k-1], indices[:k], values)
		}
	}
}

func addThree(u, v, w []float64, cu, cv, cw float64, indices []int32, values []float64) {
	v = v[:len(u)]
	w = w[:len(u)]
	values = values[:len(indices)]
	for k, j := range indices {
		value := values[k]
		u[j] += float64(cu * value)
		v[j] += float64(cv * value)
		w[j] += float64(cw * value)
	}
}

// SolveWithin solves (H + diag(shift))p = rhs, with H cut down to the given columns, in rising order.
// If H has not been formed it iterates until the residual has shrunk by the factor tolerance.
func (h *Gram) SolveWithin(ctx context.Context, columns []int, shift, rhs []float64, tolerance float64) []float64 {
	if h.entries == nil {
		part := NewGram(Select(h.a, columns), h.weights)
		part.Work = h.Work
		scale := part.Diagonal()
		floats.Add(scale, shift)
		return ConjugateGradients(ctx, func(dst, v []float64) {
			part.Apply(dst, v)
			for j := range dst {
				dst[j] += float64(shift[j] * v[j])
			}
		}, Jacobi(scale), rhs, tolerance, MaxProducts(part.a))
	}
	return solveFormed(ctx, h.entries, h.a.Columns, columns, shift, rhs)
}

// solveFormed is SolveWithin for the entries of a matrix of d columns.
func solveFormed(ctx context.Context, entries []float64, d int, columns []int, shift, rhs []float64) []float64 {
	entry := func(j, k int) float64 {
		if j == k {
			return entries[columns[j]*d+columns[j]] + shift[j]
		}
		return entries[columns[j]*d+columns[k]]
	}
	return cholesky(ctx, entry, len(columns), len(columns), choleskyFloor).Solve(rhs)
}

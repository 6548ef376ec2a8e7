package linalg

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
)

// A pivot is the squared sine of the angle between a column and those taken before it. Forming a
// Gram matrix errs in pivots by about 1e-16.
const (
	// StrictPivot is the least pivot at which a Cholesky factor still has twelve digits.
	StrictPivot = 1e-4
	// LoosePivot is the least pivot at which it still gives a good Newton step.
	LoosePivot = 1e-11

	choleskyFloor = 1e-14
	// quickExactWork is the ExactWork up to which a small pivot is checked in twice the precision.
	quickExactWork = 1e9
)

// Factor is R with RᵀR = H. It has as many rows as H's rank, and is triangular in the order of its pivots.
type Factor struct {
	columns [][]float64 // each may lack zeros at its end
	pivots  []int
}

// Rank is the number of independent columns.
func (f *Factor) Rank() int { return len(f.pivots) }

// Pivots lists independent columns, in rising order.
func (f *Factor) Pivots() []int { return slices.Sorted(slices.Values(f.pivots)) }

// Factor factors H + ridge·I, whose rank is at most rank. It takes the Cholesky factor where no pivot is
// under leastPivot. Otherwise it goes back to the data in twice the precision or, where that is slow, makes do with
// smaller pivots. With StrictPivot it never does so at the cost of a column.
func (h *Gram) Factor(ctx context.Context, ridge float64, rank int, leastPivot float64) *Factor {
	h.Form(ctx)
	d := h.a.Columns
	entry := func(j, k int) float64 {
		if j == k {
			return h.row(j)[j] + ridge
		}
		return h.row(j)[k]
	}
	if ExactWork(h.a) > quickExactWork {
		f := cholesky(ctx, entry, d, rank, float64(d+100)*choleskyFloor/10)
		if f.Rank() == rank || leastPivot != StrictPivot || h.spans(f) {
			return f
		}
	} else {
		f := cholesky(ctx, entry, d, rank, leastPivot)
		if f.Rank() == rank {
			return f
		}
	}
	return h.FactorExactly(ctx, ridge, rank).rounded
}

// spans reports whether the columns that f leaves out are collinear with its pivots, by fitting a mix of them all.
func (h *Gram) spans(f *Factor) bool {
	mix := Probe(h.a.Columns)
	sizes := h.Diagonal()
	for j, square := range sizes {
		sizes[j] = math.Sqrt(square)
		mix[j] /= max(sizes[j], LeastSize)
	}
	for range 4 {
		misses, gradient := LeastSquares(h.a, mix, make([]float64, h.a.Rows))
		terms := portable.Norm(floats.MulTo(make([]float64, len(mix)), mix, sizes))
		if portable.Norm(misses) <= Collinear*terms*math.Sqrt(float64(h.a.Rows)) {
			return true
		}
		floats.Sub(mix, f.Solve(gradient))
	}
	return false
}

// choosePivot picks from each column's pivot, or returns −1 if none is above floor. It takes the first
// that is nearly the best, so that the factor of a well-behaved matrix is triangular as it stands.
func choosePivot(pivots []float64, floor float64) int {
	best := slices.Max(pivots)
	return slices.IndexFunc(pivots, func(pivot float64) bool { return pivot > max(floor, best/16) })
}

// cholesky is the pivoted Cholesky factorisation. It finds a row of the factor at a time. After each block of rows
// the kernels update the rest of the matrix, so plain products are needed only with the rows since.
func cholesky(ctx context.Context, entry func(j, k int) float64, d, rank int, floor float64) *Factor {
	const blockRows, leastBlocked = 64, 300
	f := &Factor{columns: make([][]float64, d)}
	diagonal := make([]float64, d)
	left := make([]float64, d)
	for j := range d {
		f.columns[j] = make([]float64, 0, rank)
		diagonal[j] = entry(j, j)
		if diagonal[j] > 0 {
			left[j] = 1
		}
	}
	taken := make([]bool, d)
	var earlier triangle // RᵀR for the rows before the block
	var block []float64
	for start := 0; f.Rank() < rank && ctx.Err() == nil; {
		pivot := choosePivot(left, floor)
		if pivot < 0 {
			break
		}
		above := f.columns[pivot]
		root := math.Sqrt(left[pivot] * diagonal[pivot])
		f.columns[pivot] = append(above, root)
		f.pivots = append(f.pivots, pivot)
		taken[pivot], left[pivot] = true, 0
		for j, column := range f.columns {
			if !taken[j] && diagonal[j] > 0 {
				r := entry(pivot, j) - portable.Dot(above[start:], column[start:])
				if earlier != nil {
					r -= earlier.at(pivot, j)
				}
				r /= root
				f.columns[j] = append(column, r)
				left[j] -= r * r / diagonal[j]
			}
		}
		if d >= leastBlocked && f.Rank() == start+blockRows && f.Rank() < rank {
			if earlier == nil {
				earlier = newTriangle(d)
				block = make([]float64, d*blockRows)
			}
			skipped := slices.Index(taken, false) / panel
			rows := &dataset.Matrix{Rows: blockRows, Columns: d - skipped*panel, Values: block}
			for j, column := range f.columns[skipped*panel:] {
				for k, r := range column[min(start, len(column)):] { // what a taken column lacks is never read
					block[k*rows.Columns+j] = r
				}
			}
			earlier[skipped:].add(ctx, rows, func(int) float64 { return 1 })
			start += blockRows
		}
	}
	return f
}

// triangulate makes the matrix with the given columns upper trapezoidal by Householder reflections,
// which keep its Gram matrix.
func triangulate(columns [][]float64) {
	for k := 0; k < len(columns) && k < len(columns[k]); k++ {
		v := columns[k][k:]
		below := portable.Dot(v[1:], v[1:])
		if below < 1e-290 {
			clear(v[1:])
			continue
		}
		root := -math.Copysign(math.Sqrt(float64(v[0]*v[0])+below), v[0])
		v[0] -= root
		c := 1 / (root * v[0])
		for _, column := range columns[k+1:] {
			portable.AddScaled(column[k:], c*portable.Dot(v, column[k:]), v)
		}
		clear(v)
		v[0] = root
	}
}

// Solve returns a solution of Hp = rhs: the one that is zero outside the pivots' columns.
func (f *Factor) Solve(rhs []float64) []float64 { return f.substitute(f.forward(rhs)) }

// SolveEach is Solve for right-hand sides that follow each other, each with its own factor.
func SolveEach(factors []*Factor, dst, rhs []float64) {
	d := len(rhs) / len(factors)
	split(len(factors), min(len(factors), 1+len(rhs)*d/(8*pieceWork)), func(_, from, to int) {
		for k := from; k < to; k++ {
			copy(dst[k*d:], factors[k].Solve(rhs[k*d:][:d]))
		}
	})
}

// forward solves Rᵀy = rhs on the pivots' columns.
func (f *Factor) forward(rhs []float64) []float64 {
	y := make([]float64, f.Rank())
	for k, j := range f.pivots {
		y[k] = (rhs[j] - portable.Dot(f.columns[j][:k], y[:k])) / f.columns[j][k]
	}
	return y
}

// substitute solves Rp = y for a p that is zero outside the pivots' columns. It overwrites y.
func (f *Factor) substitute(y []float64) []float64 {
	p := make([]float64, len(f.columns))
	for k, j := range slices.Backward(f.pivots) {
		p[j] = y[k] / f.columns[j][k]
		portable.AddScaled(y[:k], -p[j], f.columns[j][:k])
	}
	return p
}

// padded returns a copy of column j with all its zeros.
func (f *Factor) padded(j int) []float64 {
	column := make([]float64, f.Rank())
	copy(column, f.columns[j])
	return column
}

// Trapezoid returns a factor that is upper trapezoidal in the columns' own order, with rows of zeros
// after the rank-th.
func (f *Factor) Trapezoid(rows int) *dataset.Matrix {
	d := len(f.columns)
	columns := make([][]float64, d)
	for j := range columns {
		columns[j] = f.padded(j)
	}
	triangulate(columns)
	r := &dataset.Matrix{Rows: rows, Columns: d, Values: make([]float64, rows*d)}
	for j, column := range columns {
		for i, value := range column {
			r.Values[i*d+j] = value
		}
	}
	return r
}

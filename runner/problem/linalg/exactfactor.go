package linalg

import (
	"context"
	"math"
	"slices"

	"tracker/runner/dataset"
	"tracker/runner/problem/dd"
)

// Collinear says when columns are dependent: when a combination of them is no longer than this share of the
// magnitudes that it is summed from. Numbers that were rounded to 15 digits still pass.
const Collinear = 1e-14

// ExactFactor is a Factor in twice the precision.
type ExactFactor struct {
	Columns [][]dd.Number // each may lack zeros at its end
	Pivots  []int

	rounded    *Factor
	magnitudes []float64 // of the columns
	lower      []dd.Number
}

// ExactWork is about how many operations in twice the precision it takes to factor a's Gram matrix.
func ExactWork(a *dataset.Matrix) float64 {
	n := float64(a.Rows)
	d := float64(a.Columns)
	values := float64(len(a.Values))
	rank := min(n, d)
	return float64(values*(values/n+4)/2) + float64(rank*rank*(float64(d/2)-rank/3)) + float64(4*d*d)
}

// FactorExactly is Factor in twice the precision, which tells collinear columns from nearly collinear
// ones whatever their units.
func (h *Gram) FactorExactly(ctx context.Context, ridge float64, rank int) *ExactFactor {
	d := h.a.Columns
	f := &ExactFactor{
		Columns:    make([][]dd.Number, d),
		rounded:    &Factor{columns: make([][]float64, d)},
		magnitudes: make([]float64, d),
		lower:      h.exactEntries(ctx),
	}
	// A column that is open has squares[j] of its squared length outside the pivots' span, and shares[j] > 0.
	squares := make([]dd.Number, d)
	shares := make([]float64, d)
	for j := range d {
		squares[j] = f.entry(j, j).Add(dd.From(ridge))
		if squares[j].High > LeastSize*LeastSize {
			f.magnitudes[j] = math.Sqrt(squares[j].High)
			if h.Shifts != nil {
				f.magnitudes[j] = Magnitude(f.magnitudes[j], h.Shifts[j])
			}
			shares[j] = squares[j].High / f.magnitudes[j] / f.magnitudes[j]
		}
	}
	for len(f.Pivots) < rank && ctx.Err() == nil {
		pivot := choosePivot(shares, 0)
		if pivot < 0 {
			break
		}
		share := shares[pivot]
		shares[pivot] = 0
		if share < 1e-6 && math.Sqrt(squares[pivot].High) <= Collinear*f.terms(pivot) {
			continue
		}
		above := f.Columns[pivot]
		root := squares[pivot].Sqrt()
		f.extend(pivot, root)
		f.Pivots = append(f.Pivots, pivot)
		f.rounded.pivots = f.Pivots
		split(d, min(maxPieces, 1+d*len(above)/pieceWork), func(_, from, to int) {
			for j := from; j < to; j++ {
				if shares[j] > 0 {
					r := f.entry(pivot, j).Sub(dd.Dot(above, f.Columns[j])).Div(root)
					f.extend(j, r)
					squares[j] = squares[j].Sub(r.Mul(r))
					shares[j] = max(0, squares[j].High/f.magnitudes[j]/f.magnitudes[j])
				}
			}
		})
	}
	return f
}

// LeastSize is the least root mean square of a column at which twice the precision does not underflow.
const LeastSize = 1e-130

// Magnitude is the size of the numbers that a column was rounded from: centring shrinks it, but not its rounding.
// The cap keeps a difference that a run could find from passing for rounding.
func Magnitude(size, shift float64) float64 { return size + min(math.Abs(shift), 1e6*size) }

func (f *ExactFactor) entry(j, k int) dd.Number {
	j, k = max(j, k), min(j, k)
	return f.lower[j*(j+1)/2+k]
}

func (f *ExactFactor) extend(j int, r dd.Number) {
	f.Columns[j] = append(f.Columns[j], r)
	f.rounded.columns[j] = append(f.rounded.columns[j], r.High)
}

// terms is the magnitude of column j and of the multiples of the pivots' columns that come nearest to it.
func (f *ExactFactor) terms(j int) float64 {
	terms := f.magnitudes[j]
	for k, multiple := range f.rounded.substitute(f.rounded.padded(j)) {
		terms += float64(math.Abs(multiple) * f.magnitudes[k])
	}
	return terms
}

// Forward solves Rᵀy = rhs on the pivots' columns.
func (f *ExactFactor) Forward(rhs []dd.Number) []dd.Number {
	y := make([]dd.Number, len(f.Pivots))
	for k, j := range f.Pivots {
		y[k] = rhs[j].Sub(dd.Dot(f.Columns[j][:k], y)).Div(f.Columns[j][k])
	}
	return y
}

// Backward solves Rp = y for a p that is zero outside the pivots' columns. y may lack zeros at its end.
func (f *ExactFactor) Backward(y []dd.Number) []dd.Number {
	y = slices.Clone(y)
	p := make([]dd.Number, len(f.Columns))
	for k, j := range slices.Backward(f.Pivots[:len(y)]) {
		p[j] = y[k].Div(f.Columns[j][k])
		dd.AddScaled(y, p[j].Neg(), f.Columns[j][:k])
	}
	return p
}

// Dependent lists the columns that are not pivots.
func (f *ExactFactor) Dependent() (columns []int) {
	for j := range f.Columns {
		if !slices.Contains(f.Pivots, j) {
			columns = append(columns, j)
		}
	}
	return columns
}

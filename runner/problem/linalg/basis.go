package linalg

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
	"tracker/runner/problem/dd"
)

// Basis is independent columns B of a matrix A, with A = BE up to rounding.
type Basis struct {
	Matrix *dataset.Matrix // B

	columns   []int // B's, in A
	dependent []int
	multiples [][]dd.Number // E's column for each dependent one
}

// Basis chooses independent columns of the matrix behind H.
func (h *Gram) Basis(ctx context.Context) *Basis {
	f := h.FactorExactly(ctx, 0, min(h.a.Rows, h.a.Columns))
	b := &Basis{Matrix: h.a, columns: slices.Sorted(slices.Values(f.Pivots)), dependent: f.Dependent()}
	if !b.Deficient() {
		return b
	}
	b.Matrix = Select(h.a, b.columns)
	distances := f.distances()
	for _, j := range b.dependent {
		multiples := make([]dd.Number, len(b.columns))
		if ctx.Err() == nil {
			multiples = b.Gather(f.combination(h.a, j, distances))
		}
		b.multiples = append(b.multiples, multiples)
	}
	return b
}

// distances returns how far each pivot's column is from the span of the others.
func (f *ExactFactor) distances() []float64 {
	distances := make([]float64, len(f.Columns))
	for _, j := range f.Pivots {
		unit := make([]float64, len(f.Columns))
		unit[j] = 1
		distances[j] = 1 / portable.Norm(f.rounded.forward(unit))
	}
	return distances
}

// combination returns multiples of the pivots' columns that add up to the dependent column j. It does without
// those that only fit j's rounding: in small units they would be large numbers, which a penalty would notice.
func (f *ExactFactor) combination(a *dataset.Matrix, j int, distances []float64) []dd.Number {
	multiples := f.Backward(f.Columns[j])
	rounding := Collinear * f.terms(j)
	var needed, optional []int
	for _, k := range f.Pivots {
		size := math.Abs(multiples[k].High)
		switch {
		case size*f.magnitudes[k] <= 1e-8*rounding:
			multiples[k] = dd.Number{}
		case size*distances[k] > rounding:
			needed = append(needed, k)
		default:
			optional = append(optional, k)
		}
	}
	if optional == nil {
		return multiples
	}
	null := slices.Clone(multiples)
	null[j] = dd.From(-1)
	exact := 1e-7 * rounding
	if portable.Norm(RoundedTimes(a, null)) <= exact*math.Sqrt(float64(a.Rows)) {
		rounding = exact // the data has none, so even a small term is meant; only the factor's own is left
	}

	// Fit j anew: by the needed columns, and then by the most useful of the others until it is met.
	padded := func(k int) []dd.Number {
		return append(slices.Clone(f.Columns[k]), make([]dd.Number, len(f.Pivots)-len(f.Columns[k]))...)
	}
	fit := &ExactFactor{Columns: make([][]dd.Number, len(f.Columns))}
	rest := padded(j)
	var basis [][]dd.Number
	var parts []dd.Number
	take := func(k int) {
		column := padded(k)
		fit.Columns[k] = orthogonalise(basis, column)
		fit.Pivots = append(fit.Pivots, k)
		basis = append(basis, column)
		parts = append(parts, removePart(rest, column))
	}
	use := func(k int) float64 {
		column := padded(k)
		orthogonalise(basis, column)
		return dd.Dot(column, rest).Abs().High
	}
	for _, k := range needed {
		take(k)
	}
	for len(optional) > 0 && dd.Dot(rest, rest).High > rounding*rounding {
		uses := make([]float64, len(optional))
		for place, k := range optional {
			uses[place] = use(k)
		}
		best := floats.MaxIdx(uses)
		take(optional[best])
		optional = slices.Delete(optional, best, best+1)
	}
	return fit.Backward(parts)
}

// Deficient reports whether A has dependent columns.
func (b *Basis) Deficient() bool { return len(b.dependent) > 0 }

// Gather returns the entries of x for B's columns.
func (b *Basis) Gather(x []dd.Number) []dd.Number {
	y := make([]dd.Number, len(b.columns))
	for k, j := range b.columns {
		y[k] = x[j]
	}
	return y
}

// Fold returns Ex, the weights of B's columns that give Ax.
func (b *Basis) Fold(x []dd.Number) []dd.Number {
	y := b.Gather(x)
	for k, j := range b.dependent {
		dd.AddScaled(y, x[j], b.multiples[k])
	}
	return y
}

// Spread returns weights of B's columns as weights of A's.
func (b *Basis) Spread(y []dd.Number) []dd.Number {
	x := make([]dd.Number, len(b.columns)+len(b.dependent))
	for k, j := range b.columns {
		x[j] = y[k]
	}
	return x
}

// Basic returns the point with x's value of Ax that uses only B's columns.
func (b *Basis) Basic(x []float64) []float64 { return dd.Rounded(b.Spread(b.Fold(dd.Vector(x)))) }

// Shortest returns the shortest point with x's value of Ax.
func (b *Basis) Shortest(ctx context.Context, x []float64) []float64 {
	shortest := dd.Vector(x)
	var nulls [][]dd.Number
	for k := 0; k < len(b.dependent) && ctx.Err() == nil; k++ {
		null := b.Spread(b.multiples[k])
		null[b.dependent[k]] = dd.From(-1)
		orthogonalise(nulls, null)
		nulls = append(nulls, null)
		removePart(shortest, null)
	}
	return dd.Rounded(shortest)
}

// AllColumns returns the columns of RE, given a factor R of a Gram matrix of B.
func (b *Basis) AllColumns(f *ExactFactor) [][]dd.Number {
	columns := make([][]dd.Number, len(b.columns)+len(b.dependent))
	for k, j := range b.columns {
		columns[j] = f.Columns[k]
	}
	for k, j := range b.dependent {
		columns[j] = make([]dd.Number, len(f.Pivots))
		for l, multiple := range b.multiples[k] {
			if multiple.High != 0 {
				dd.AddScaled(columns[j], multiple, f.Columns[l])
			}
		}
	}
	return columns
}

// RowsOutsideRank reports for each row of the factored matrix whether it sees a direction that the factor
// takes for null, as a row of little or no weight can. It tries one mix of them all.
func (f *ExactFactor) RowsOutsideRank(a *dataset.Matrix) []bool {
	dependent := f.Dependent()
	if len(dependent) == 0 {
		return nil
	}
	sizes := NewGram(a, nil).Diagonal()
	shares := Probe(len(dependent))
	image := make([]dd.Number, len(f.Pivots))
	null := make([]dd.Number, a.Columns)
	for j, square := range sizes {
		sizes[j] = math.Sqrt(square)
	}
	for k, j := range dependent {
		null[j] = dd.From((1 + shares[k]) / max(sizes[j], f.terms(j)))
		dd.AddScaled(image, null[j], f.Columns[j])
	}
	dd.AddScaled(null, dd.From(-1), f.Backward(image))
	terms := portable.Norm1(floats.MulTo(sizes, sizes, dd.Rounded(null)))
	outside := make([]bool, a.Rows)
	for i, z := range RoundedTimes(a, null) {
		outside[i] = math.Abs(z) > Collinear*terms*math.Sqrt(float64(a.Rows))
	}
	return outside
}

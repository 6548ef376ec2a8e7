package linalg

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
)

// ClassGram is the Hessian of a softmax model: the mean over the rows, and sum over pairs of classes k < l,
// of pₖpₗ·bbᵀ, where b holds the row among class k's weights and its negative among class l's.
// It is not safe for concurrent use.
type ClassGram struct {
	outputs *Outputs
	shares  []float64 // p, by row and then by class
	work    *int
	entries []float64 // row after row, once formed
}

// NewClassGram returns the Hessian as an operator. It adds the cost of its products to work.
func NewClassGram(outputs *Outputs, shares []float64, work *int) *ClassGram {
	return &ClassGram{outputs: outputs, shares: shares, work: work}
}

// ClassProductWork is ProductWork for so many classes, of which lanes take about four for the cost of one.
func ClassProductWork(a *dataset.Matrix, classes int) int {
	return len(a.Values)*(1+classes/4) + 4*classes*(a.Rows+a.Columns)
}

// ClassFactoringCost is roughly how many products with a ClassGram take as long as forming and factoring it.
func ClassFactoringCost(a *dataset.Matrix, classes int) float64 {
	k := float64(classes)
	d := float64(classes * a.Columns)
	return (float64(k*(k-1)/2*(formingTime(a)+2000)) + float64(d*d*(20+d/100))) / float64(ClassProductWork(a, classes))
}

func (h *ClassGram) size() int { return h.outputs.count * h.outputs.a.Columns }

// Centre replaces the changes δ of a row's outputs by Σₗ pₗ(δₖ − δₗ), the share by which each pₖ then changes.
// Measuring from the likeliest class keeps the digits of the others.
func Centre(changes, shares []float64) {
	base := changes[floats.MaxIdx(shares)]
	mean := 0.0
	total := 0.0
	for k, share := range shares {
		mean += float64(share * (changes[k] - base))
		total += share
	}
	for k := range shares {
		changes[k] = float64(total*(changes[k]-base)) - mean
	}
}

// Apply sets dst to Hv.
func (h *ClassGram) Apply(dst, v []float64) {
	classes := h.outputs.count
	*h.work += ClassProductWork(h.outputs.a, classes)
	h.outputs.Pass(dst, v, func() func(int, []float64) {
		return func(from int, z []float64) {
			shares := h.shares[from*classes:][:len(z)]
			for at := 0; at < len(z); at += classes {
				Centre(z[at:at+classes], shares[at:at+classes])
			}
			floats.Mul(z, shares)
		}
	})
}

// Diagonal returns H's diagonal.
func (h *ClassGram) Diagonal() []float64 {
	classes := h.outputs.count
	squares := *h.outputs.a
	squares.Values = floats.MulTo(make([]float64, len(squares.Values)), squares.Values, squares.Values)
	outputs := *h.outputs
	diagonal := make([]float64, h.size())
	outputs.a = &squares
	outputs.Pass(diagonal, nil, func() func(int, []float64) {
		return func(from int, z []float64) {
			for at := 0; at < len(z); at += classes {
				Variances(z[at:at+classes], h.shares[from*classes+at:][:classes])
			}
		}
	})
	return diagonal
}

// Variances sets each pₖ times the sum of the other shares, to its last digits.
func Variances(dst, shares []float64) {
	before, after := 0.0, 0.0
	for k, share := range shares {
		dst[k] = before
		before += share
	}
	for k, share := range slices.Backward(shares) {
		dst[k] = share * (dst[k] + after)
		after += share
	}
}

// Form works out H's entries, from a Gram matrix for each pair of classes. They are wrong if ctx ends.
func (h *ClassGram) Form(ctx context.Context) {
	a := h.outputs.a
	classes := h.outputs.count
	size := h.size()
	h.entries = make([]float64, size*size)
	block := func(k, l, j int) []float64 { return h.entries[(k*a.Columns+j)*size+l*a.Columns:][:a.Columns] }
	weights := make([]float64, a.Rows)
	for k := 0; k < classes && ctx.Err() == nil; k++ {
		for l := range k {
			for i := range weights {
				weights[i] = h.shares[i*classes+k] * h.shares[i*classes+l]
			}
			pair := NewGram(a, weights)
			pair.Form(ctx)
			for j := range a.Columns {
				floats.Add(block(k, k, j), pair.row(j))
				floats.Add(block(l, l, j), pair.row(j))
				floats.Sub(block(k, l, j), pair.row(j))
				floats.Sub(block(l, k, j), pair.row(j))
			}
		}
	}
}

// Factor factors H + ridge·I, whose rank is at most rank, as far as ordinary precision can.
// If the rank may well be less, it takes no pivot that rounding could have made.
func (h *ClassGram) Factor(ctx context.Context, ridge float64, rank int, mayBeLess bool) *Factor {
	h.Form(ctx)
	size := h.size()
	floor := choleskyFloor
	if mayBeLess {
		floor = LoosePivot
	}
	defer func() { h.entries = nil }()
	return factorEntries(ctx, h.entries, size, ridge, rank, floor)
}

// BlocksCost is ClassFactoringCost for FactorBlocks.
func BlocksCost(a *dataset.Matrix, classes int) float64 {
	d := float64(a.Columns)
	return float64(classes) * (formingTime(a) + float64(d*d*(20+d/100))) / float64(ClassProductWork(a, classes))
}

// FactorBlocks factors each class's own block of H + ridge·I.
func (h *ClassGram) FactorBlocks(ctx context.Context, ridge float64) (factors []*Factor) {
	a, classes := h.outputs.a, h.outputs.count
	variances := make([]float64, len(h.shares))
	weights := make([]float64, a.Rows)
	for at := 0; at < len(variances); at += classes {
		Variances(variances[at:at+classes], h.shares[at:at+classes])
	}
	for k := range classes {
		for i := range weights {
			weights[i] = variances[i*classes+k]
		}
		block := NewGram(a, weights)
		block.Form(ctx)
		factors = append(factors, factorEntries(ctx, block.entries, a.Columns, ridge, a.Columns, LoosePivot))
	}
	return factors
}

// factorEntries factors a matrix of d columns plus ridge·I, and uses up its entries.
func factorEntries(ctx context.Context, entries []float64, d int, ridge float64, rank int, floor float64) *Factor {
	for j := range d {
		entries[j*d+j] += ridge
	}
	return cholesky(ctx, func(j, k int) float64 { return entries[j*d+k] }, d, rank, floor)
}

// SolveWithin is Gram's, for the given weights.
func (h *ClassGram) SolveWithin(ctx context.Context, weights []int, shift, rhs []float64, tolerance float64) []float64 {
	if h.entries != nil {
		return solveFormed(ctx, h.entries, h.size(), weights, shift, rhs)
	} else if len(weights) == 0 {
		return nil
	}
	part, places := h.within(weights)
	v := make([]float64, part.size())
	image := part.Diagonal()
	gather := func(dst, scale []float64) {
		for k, place := range places {
			dst[k] = image[place] + float64(shift[k]*scale[k])
		}
	}
	diagonal := slices.Repeat([]float64{1}, len(places))
	gather(diagonal, diagonal)
	return ConjugateGradients(ctx, func(dst, p []float64) {
		for k, place := range places {
			v[place] = p[k]
		}
		part.Apply(image, v)
		gather(dst, p)
	}, Jacobi(diagonal), rhs, tolerance, part.MaxProducts())
}

// within returns H on the columns that some weights use, and those weights' places in it.
func (h *ClassGram) within(weights []int) (part *ClassGram, places []int) {
	d := h.outputs.a.Columns
	columns := make([]int, len(weights))
	for k, weight := range weights {
		columns[k] = weight % d
	}
	slices.Sort(columns)
	columns = slices.Compact(columns)
	for _, weight := range weights {
		column, _ := slices.BinarySearch(columns, weight%d)
		places = append(places, weight/d*len(columns)+column)
	}
	return NewClassGram(NewOutputs(Select(h.outputs.a, columns), h.outputs.count), h.shares, h.work), places
}

// MaxProducts is the package's, for this operator.
func (h *ClassGram) MaxProducts() int {
	return min(20*h.size()+100, max(500, 2e9/ClassProductWork(h.outputs.a, h.outputs.count)))
}

// Contrasts returns the rows b of ClassGram for each row of a and then each pair of classes. If chosen is not nil,
// it has only those weights, in rising order, as its columns.
func Contrasts(a *dataset.Matrix, classes int, pairs [][2]int, chosen []int) *dataset.Matrix {
	b := &dataset.Matrix{Rows: a.Rows * len(pairs), Columns: classes * a.Columns, Starts: []int{0}}
	if chosen != nil {
		b.Columns = len(chosen)
	}
	add := func(i, class int, sign float64) {
		indices, values := a.Row(i)
		for k, value := range values {
			place := class*a.Columns + column(indices, k)
			wanted := value != 0
			if wanted && chosen != nil {
				place, wanted = slices.BinarySearch(chosen, place)
			}
			if wanted {
				b.Indices = append(b.Indices, int32(place))
				b.Values = append(b.Values, sign*value)
			}
		}
	}
	for i := range a.Rows {
		for _, pair := range pairs {
			add(i, pair[0], 1)
			add(i, pair[1], -1)
			b.Starts = append(b.Starts, len(b.Values))
		}
	}
	return b
}

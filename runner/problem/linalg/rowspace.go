package linalg

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
)

// RowSpace is the span of a matrix's rows. Of all x with one value of Ax, the shortest lies in it.
type RowSpace struct {
	// basis has orthonormal rows. They span the space or, if null is set, its complement: whichever is smaller.
	basis *dataset.Matrix
	null  bool
}

// RowSpace returns the span of the factored matrix's rows.
func (f *Factor) RowSpace(ctx context.Context) *RowSpace {
	d := len(f.columns)
	size := min(f.Rank(), d-f.Rank())
	basis := &dataset.Matrix{Rows: size, Columns: d, Values: make([]float64, 0, size*d)}
	space := &RowSpace{basis: basis, null: size < f.Rank()}
	if !space.null {
		basis.Values = basis.Values[:size*d]
		for k, pivot := range f.pivots {
			basis.Values[k*d+pivot] = 1
		}
	}
	for j := range d {
		if slices.Contains(f.pivots, j) {
			continue
		}
		mix := make([]float64, d) // column j in terms of the pivots' columns
		if ctx.Err() == nil {
			mix = f.substitute(f.padded(j))
		}
		if space.null {
			mix[j] = -1
			basis.Values = append(basis.Values, mix...)
			continue
		}
		for k, pivot := range f.pivots {
			basis.Values[k*d+j] = mix[pivot]
		}
	}
	Orthonormalise(ctx, basis)
	return space
}

// Project returns the nearest point to v in the space.
func (s *RowSpace) Project(v []float64) []float64 {
	inBasis := make([]float64, len(v))
	for k := range s.basis.Rows {
		addRow(inBasis, rowDot(s.basis, k, v), s.basis, k)
	}
	if s.null {
		return floats.SubTo(inBasis, v, inBasis)
	}
	return inBasis
}

// LeastPositive returns the least positive eigenvalue of the factored matrix, whose rows span space.
// It is taken from the pseudo-inverse's greatest, which keeps its digits however the columns are scaled.
func (f *Factor) LeastPositive(ctx context.Context, space *RowSpace) float64 {
	return 1 / Greatest(ctx, func(dst, v []float64) {
		copy(dst, space.Project(f.Solve(space.Project(v))))
	}, len(f.columns))
}

// ProjectIteratively returns the nearest point to v in the span of the rows behind h, which is too wide to factor.
// It reports whether the iteration converged.
func ProjectIteratively(ctx context.Context, h *Gram, v []float64) (nearest []float64, converged bool) {
	nearest = make([]float64, len(v))
	rest := slices.Clone(v)
	image := make([]float64, len(v))
	h.Apply(image, rest)
	start := portable.Norm(image)
	for range 2 {
		floats.Add(nearest, ConjugateGradients(ctx, h.Apply, identity, image, 1e-7, MaxProducts(h.a)))
		h.Apply(image, floats.SubTo(rest, v, nearest))
	}
	return nearest, portable.Norm(image) <= 1e-13*start
}

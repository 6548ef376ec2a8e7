package linalg

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
)

// RowSpace is the span of a matrix's rows. Of all x with one value of Ax, the shortest lies in it.
type RowSpace struct {
	// basis is orthonormal. It spans the row space or, if null is set, its complement, whichever is smaller.
	basis [][]float64
	null  bool
}

// RowSpace returns the span of the factored matrix's rows.
func (f *Factor) RowSpace(ctx context.Context) *RowSpace {
	d := len(f.columns)
	space := &RowSpace{null: 2*f.Rank() >= d}
	if !space.null {
		for _, j := range f.pivots {
			row := make([]float64, d)
			row[j] = 1
			space.basis = append(space.basis, row)
		}
	}
	for j := range d {
		if slices.Contains(f.pivots, j) || ctx.Err() != nil {
			continue
		}
		mix := f.substitute(f.padded(j)) // column j in terms of the pivots' columns
		if space.null {
			mix[j] = -1
			space.basis = append(space.basis, mix)
			continue
		}
		for k, pivot := range f.pivots {
			space.basis[k][j] = mix[pivot]
		}
	}
	for k, v := range space.basis {
		if ctx.Err() != nil {
			break
		}
		removeParts(v, space.basis[:k])
		removeParts(v, space.basis[:k]) // a second pass removes what rounding left of them
		floats.Scale(1/floats.Norm(v, 2), v)
	}
	return space
}

func removeParts(v []float64, basis [][]float64) {
	for _, q := range basis {
		floats.AddScaled(v, -floats.Dot(q, v), q)
	}
}

// Project returns the nearest point to v in the space.
func (s *RowSpace) Project(v []float64) []float64 {
	rest := slices.Clone(v)
	removeParts(rest, s.basis)
	if s.null {
		return rest
	}
	return floats.SubTo(rest, v, rest)
}

// ProjectIteratively returns the nearest point to v in the span of a's rows, for an a too wide to factor.
// It reports whether the iteration converged.
func ProjectIteratively(ctx context.Context, a *dataset.Matrix, v []float64) (nearest []float64, converged bool) {
	h := NewGram(a, nil)
	nearest = make([]float64, len(v))
	rest, image := slices.Clone(v), make([]float64, len(v))
	h.Apply(image, rest)
	start := floats.Norm(image, 2)
	for range 2 {
		floats.Add(nearest, ConjugateGradients(ctx, h.Apply, nil, image, 1e-7, Patience(a)))
		h.Apply(image, floats.SubTo(rest, v, nearest))
	}
	return nearest, floats.Norm(image, 2) <= 1e-13*start
}

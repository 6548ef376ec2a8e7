package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
)

// RowSystem finds the shortest x with a given Ax, for a wide sparse A whose rows are independent.
type RowSystem struct {
	columns *dataset.Matrix // Aᵀ
	gram    *Gram           // AAᵀ/n
	lengths []float64       // its diagonal
	groups  [][]int
	factors []*Factor
}

// NewRowSystem prepares conjugate gradients on the given rows, with a block of the preconditioner for each group of
// alike ones. A text that quotes another makes an eigenvalue so small that no scaling would do.
func NewRowSystem(ctx context.Context, all *dataset.Matrix, rows []int, work *int) *RowSystem {
	a := pickRows(all, rows)
	s := &RowSystem{columns: Transpose(&a, nil)}
	s.gram = Mirror(s.columns)
	s.gram.Work, s.lengths, s.groups = work, s.gram.Diagonal(), alikeRows(&a, s.columns)
	for _, group := range s.groups {
		part, _ := SelectRows(&a, group)
		h := NewGram(Transpose(&part, nil), nil)
		h.count = a.Rows
		s.factors = append(s.factors, h.Factor(ctx, 0, len(group), Lenient))
	}
	return s
}

// Solve returns the shortest x with Ax = z, once the residual has shrunk by the factor tolerance.
func (s *RowSystem) Solve(ctx context.Context, z []float64, tolerance float64, limit int) []float64 {
	alone := Jacobi(s.lengths)
	u := ConjugateGradients(ctx, s.gram.Apply, func(dst, v []float64) {
		alone(dst, v)
		var part []float64
		for g, group := range s.groups {
			part = part[:0]
			for _, i := range group {
				part = append(part, v[i])
			}
			for k, value := range s.factors[g].Solve(part) {
				dst[group[k]] = value
			}
		}
	}, z, tolerance, limit)
	floats.Scale(1/float64(len(u)), u)
	return Times(s.columns, u)
}

// alikeRows groups rows whose cosine is above a half once the columns have unit length. Only
// rare columns are followed, which keeps the search as cheap as a few products.
func alikeRows(a, columns *dataset.Matrix) (groups [][]int) {
	const rare, largest = 30, 32
	squares, lengths := SquaredRowLengths(columns), make([]float64, a.Rows)
	for i := range lengths {
		indices, values := a.Row(i)
		for k, j := range indices {
			lengths[i] += values[k] * values[k] / squares[j]
		}
	}
	grouped, shared := make([]bool, a.Rows), make([]float64, a.Rows)
	var met []int32
	for first := range a.Rows {
		if grouped[first] {
			continue
		}
		group := []int{first}
		grouped[first] = true
		for at := 0; at < len(group); at++ {
			indices, values := a.Row(group[at])
			for k, j := range indices {
				if others, entries := columns.Row(int(j)); len(others) <= rare {
					addSparse(shared, values[k]/squares[j], others, entries)
					met = append(met, others...)
				}
			}
			for _, i := range met {
				if !grouped[i] && len(group) < largest && 2*math.Abs(shared[i]) > math.Sqrt(lengths[i]*lengths[group[at]]) {
					group, grouped[i] = append(group, int(i)), true
				}
				shared[i] = 0
			}
			met = met[:0]
		}
		if len(group) > 1 {
			groups = append(groups, group)
		}
	}
	return groups
}

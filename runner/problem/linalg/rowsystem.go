package linalg

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
)

// RowSystem finds the shortest x with a given Ax, for a wide sparse A whose rows are independent, by conjugate
// gradients on AAᵀ. On text both ends of its spectrum need help. A text that quotes another makes a tiny
// eigenvalue, so alike rows are made orthogonal. Common words make the great ones, so their part is inverted.
type RowSystem struct {
	mix     dataset.Matrix  // M, which makes alike rows orthonormal
	columns *dataset.Matrix // (MA)ᵀ
	gram    *Gram

	common, commonColumns *dataset.Matrix // C, the common columns of MA, and Cᵀ
	factor                *Factor         // of (CᵀC + I)/n
}

// NewRowSystem takes A as some rows of a matrix.
func NewRowSystem(ctx context.Context, all *dataset.Matrix, rows []int) *RowSystem {
	const commonWeight = 0.02 // in a row's length; not 0, as a row may have nothing else
	a := pickRows(all, rows)
	common := commonColumns(&a)
	weights := slices.Repeat([]float64{1}, a.Columns)
	for _, j := range common {
		weights[j] = commonWeight
	}
	s := &RowSystem{mix: dataset.Matrix{Columns: a.Rows, Starts: []int{0}}}
	mixed := dataset.Matrix{Columns: a.Columns, Starts: []int{0}}
	for _, group := range alikeRows(&a) {
		s.addOrthonormal(&mixed, &a, group, weights)
	}
	s.columns = Transpose(&mixed, nil)
	s.common = Select(&mixed, common)
	s.gram = RowGram(s.columns)
	s.commonColumns = Transpose(s.common, nil)
	s.factor = NewGram(s.common, nil).Factor(ctx, 1/float64(mixed.Rows), len(common), LoosePivot)
	return s
}

// commonColumns lists the columns that are far longer than most, but no more than cost a product to solve with.
func commonColumns(a *dataset.Matrix) (common []int) {
	toUnitRows := SquaredRowLengths(a)
	for i, square := range toUnitRows {
		toUnitRows[i] = 1 / max(square, 1e-300)
	}
	squares := NewGram(a, toUnitRows).Diagonal()
	sorted := slices.Sorted(slices.Values(squares))
	most := min(a.Rows/8, int(math.Sqrt(float64(len(a.Values)))), MaxFactored)
	least := max(sorted[len(sorted)-1-most], 8*sorted[len(sorted)/2])
	for j, square := range squares {
		if square > least {
			common = append(common, j)
		}
	}
	return common
}

// addOrthonormal adds a group of a's rows to mixed, by Gram–Schmidt with weighted columns, and to mix how it
// made them. It leaves out a row that depends on the others.
func (s *RowSystem) addOrthonormal(mixed, a *dataset.Matrix, group []int, weights []float64) {
	const leastPivot = 1e-22
	part, columns := SelectRows(a, group)
	dot := func(u, v []float64) (sum float64) {
		for k, j := range columns {
			sum += float64(weights[j] * v[k] * u[k])
		}
		return sum
	}
	var done []float64 // end to end: a row, then its shares of the group's rows
	for i := range group {
		row := make([]float64, len(columns)+len(group))
		addRow(row, 1, &part, i)
		row[len(columns)+i] = 1
		square := dot(row, row)
		projectOut(row, done, dot, nil)
		left := dot(row, row)
		if left > leastPivot*square {
			floats.Scale(1/math.Sqrt(left), row)
			done = append(done, row...)
			appendRow(mixed, columns, row)
			appendRow(&s.mix, group, row[len(columns):])
		}
	}
}

func appendRow(a *dataset.Matrix, columns []int, values []float64) {
	for k, j := range columns {
		if values[k] != 0 {
			a.Indices = append(a.Indices, int32(j))
			a.Values = append(a.Values, values[k])
		}
	}
	a.Rows++
	a.Starts = append(a.Starts, len(a.Values))
}

// Solve returns the shortest x with Ax = z, once the residual has shrunk by the factor tolerance.
func (s *RowSystem) Solve(ctx context.Context, z []float64, tolerance float64) []float64 {
	const mostProducts = 1500 // dependent rows never converge, so they must not cost much
	n := float64(s.mix.Rows)
	woodbury := func(dst, v []float64) { // (CCᵀ + I)⁻¹
		portable.AddScaledTo(dst, v, -1/n, Times(s.common, s.factor.Solve(Times(s.commonColumns, v))))
	}
	limit := min(2*s.mix.Rows+100, mostProducts)
	u := ConjugateGradients(ctx, s.gram.Apply, woodbury, Times(&s.mix, z), tolerance, limit)
	floats.Scale(1/n, u)
	return Times(s.columns, u)
}

// alikeRows groups rows whose cosine is above a half once the columns have unit length. Only
// rare columns are followed, which keeps the search as cheap as a few products.
func alikeRows(a *dataset.Matrix) (groups [][]int) {
	const rare, largest = 30, 32
	columns := Transpose(a, nil)
	squares := SquaredRowLengths(columns)
	lengths := make([]float64, a.Rows)
	for i := range lengths {
		indices, values := a.Row(i)
		for k, j := range indices {
			lengths[i] += values[k] * values[k] / squares[j]
		}
	}
	grouped := make([]bool, a.Rows)
	shared := make([]float64, a.Rows)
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
				others, entries := columns.Row(int(j))
				if len(others) <= rare {
					addSparse(shared, values[k]/squares[j], others, entries)
					met = append(met, others...)
				}
			}
			for _, i := range met {
				if !grouped[i] && len(group) < largest &&
					2*math.Abs(shared[i]) > math.Sqrt(lengths[i]*lengths[group[at]]) {
					group = append(group, int(i))
					grouped[i] = true
				}
				shared[i] = 0
			}
			met = met[:0]
		}
		slices.Sort(group)
		groups = append(groups, group)
	}
	return groups
}

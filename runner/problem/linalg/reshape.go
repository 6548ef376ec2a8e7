package linalg

import (
	"math"
	"slices"

	"tracker/runner/dataset"
)

// Transpose returns (W^½A)ᵀ for a diagonal W. With nil weights, W is the identity.
func Transpose(a *dataset.Matrix, weights []float64) *dataset.Matrix {
	t := &dataset.Matrix{Rows: a.Columns, Columns: a.Rows, Values: make([]float64, len(a.Values))}
	next := make([]int, a.Columns+1) // where each column's next value goes
	for _, j := range a.Indices {
		next[j+1]++
	}
	for j := range a.Columns {
		next[j+1] += next[j]
		if !a.Sparse() {
			next[j+1] += a.Rows
		}
	}
	if a.Sparse() {
		t.Starts = slices.Clone(next)
		t.Indices = make([]int32, len(a.Values))
	}
	for i := range a.Rows {
		indices, values := a.Row(i)
		c := 1.0
		if weights != nil {
			c = math.Sqrt(weights[i])
		}
		for k, value := range values {
			at := &next[column(indices, k)]
			t.Values[*at] = c * value
			if a.Sparse() {
				t.Indices[*at] = int32(i)
			}
			*at++
		}
	}
	return t
}

// Select returns the matrix of the given columns, which must be in rising order.
func Select(a *dataset.Matrix, columns []int) *dataset.Matrix {
	part := &dataset.Matrix{Rows: a.Rows, Columns: len(columns)}
	if !a.Sparse() {
		part.Values = make([]float64, 0, a.Rows*len(columns))
		for i := range a.Rows {
			_, values := a.Row(i)
			for _, j := range columns {
				part.Values = append(part.Values, values[j])
			}
		}
		return part
	}
	place := make([]int32, a.Columns) // from 1; 0 for a column that is left out
	for k, j := range columns {
		place[j] = int32(k + 1)
	}
	count := 0
	for _, j := range a.Indices {
		count += int(min(place[j], 1))
	}
	part.Starts = make([]int, a.Rows+1)
	part.Indices = make([]int32, 0, count)
	part.Values = make([]float64, 0, count)
	for i := range a.Rows {
		indices, values := a.Row(i)
		for k, j := range indices {
			if place[j] > 0 {
				part.Indices = append(part.Indices, place[j]-1)
				part.Values = append(part.Values, values[k])
			}
		}
		part.Starts[i+1] = len(part.Values)
	}
	return part
}

// SelectRows returns the matrix of the given rows, on the columns that they use.
func SelectRows(a *dataset.Matrix, rows []int) (part dataset.Matrix, columns []int) {
	part = dataset.Matrix{Rows: len(rows), Starts: []int{0}}
	for _, i := range rows {
		indices, values := a.Row(i)
		for k, value := range values {
			if value != 0 {
				j := column(indices, k)
				part.Indices = append(part.Indices, int32(j))
				part.Values = append(part.Values, value)
				columns = append(columns, j)
			}
		}
		part.Starts = append(part.Starts, len(part.Values))
	}
	slices.Sort(columns)
	columns = slices.Compact(columns)
	for k, j := range part.Indices {
		place, _ := slices.BinarySearch(columns, int(j))
		part.Indices[k] = int32(place)
	}
	part.Columns = len(columns)
	return part, columns
}

// pickRows returns a copy of the given rows.
func pickRows(a *dataset.Matrix, rows []int) dataset.Matrix {
	starts := make([]int, len(rows)+1)
	for k, i := range rows {
		_, values := a.Row(i)
		starts[k+1] = starts[k] + len(values)
	}
	part := dataset.Matrix{Rows: len(rows), Columns: a.Columns, Values: make([]float64, 0, starts[len(rows)])}
	if a.Sparse() {
		part.Starts = starts
		part.Indices = make([]int32, 0, starts[len(rows)])
	}
	for _, i := range rows {
		indices, values := a.Row(i)
		part.Indices = append(part.Indices, indices...)
		part.Values = append(part.Values, values...)
	}
	return part
}

// ByLength brings short rows of one length together, so that the processor foresees where each loop ends.
func ByLength(a *dataset.Matrix, rows []int) []int {
	var alike [64][]int
	for _, i := range rows {
		_, values := a.Row(i)
		length := min(len(values), len(alike)-1)
		alike[length] = append(alike[length], i)
	}
	return slices.Concat(alike[:]...)
}

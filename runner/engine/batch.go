package engine

import (
	"slices"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
)

// batch is the rows of one step, side by side.
type batch struct {
	dataset.Examples
	norms   []float64 // each row's squared length
	columns []int32   // the problem's column for each of the batch's

	place []int32 // scratch for gather: one more than a problem's column's place in columns
}

// gather copies rows from all. With compact, a sparse batch keeps only the columns that its rows use.
func (b *batch) gather(all *batch, rows []int32, compact bool) {
	b.Rows, b.Columns = len(rows), all.Columns
	b.Values, b.Indices, b.Labels, b.norms = b.Values[:0], b.Indices[:0], b.Labels[:0], b.norms[:0]
	if all.Sparse() {
		b.Starts = append(b.Starts[:0], 0)
	}
	for _, i := range rows {
		indices, values := all.Row(int(i))
		b.Values, b.Labels, b.norms = append(b.Values, values...), append(b.Labels, all.Labels[i]), append(b.norms, all.norms[i])
		if all.Sparse() {
			b.Indices, b.Starts = append(b.Indices, indices...), append(b.Starts, len(b.Values))
		}
	}
	if !compact || !all.Sparse() {
		b.columns = all.columns
		return
	}

	if b.place == nil {
		b.place = make([]int32, all.Columns)
	}
	b.columns = b.columns[:0]
	for k, column := range b.Indices {
		if b.place[column] == 0 {
			b.columns = append(b.columns, column)
			b.place[column] = int32(len(b.columns))
		}
		b.Indices[k] = b.place[column] - 1
	}
	b.Columns, b.columns = len(b.columns), slices.Grow(b.columns, lanes.LookAhead)
	for _, column := range b.columns {
		b.place[column] = 0
	}
}

// row sets r to row i. A dense row lists every column.
func (b *batch) row(r *lanes.Row, i int) {
	r.Indices, r.Values = b.Row(i)
	if !b.Sparse() {
		r.Indices = b.columns
	}
}

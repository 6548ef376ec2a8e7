package sampling

import (
	"cmp"
	"slices"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
)

// Batch is the rows of one step, side by side.
type Batch struct {
	dataset.Examples
	Norms      []float64 // each row's squared length
	ColumnList []int32   // the problem's column for each of the batch's
	WeightList []int32   // the problem's weights that these rows act on, in order

	// In a counted batch, how often each row was drawn; otherwise nil.
	Counts []float64
	Total  float64 // the rows drawn; 0 for all the data

	// Where each lane has rows of its own, the batch has no values. Its labels and norms then go by row
	// and then by lane, as do the rows of all that it lists here.
	ByLane []int32
	all    *Batch

	listed   []int32 // the memory of WeightList, where that is not ColumnList
	position []int32 // scratch for Gather: for each of the problem's columns, 1 + its place in ColumnList, or 0
}

// Gather copies rows from all. With compact, a sparse batch keeps only the columns that its rows use.
func (b *Batch) Gather(all *Batch, rows []int32, compact bool) {
	b.Rows = len(rows)
	b.Columns = all.Columns
	b.Values = b.Values[:0]
	b.Indices = b.Indices[:0]
	b.Labels = b.Labels[:0]
	b.Norms = b.Norms[:0]
	if all.Sparse() {
		b.Starts = append(b.Starts[:0], 0)
	}
	for _, i := range rows {
		indices, values := all.Row(int(i))
		b.Values = append(b.Values, values...)
		b.Labels = append(b.Labels, all.Labels[i])
		b.Norms = append(b.Norms, all.Norms[i])
		if all.Sparse() {
			b.Indices = append(b.Indices, indices...)
			b.Starts = append(b.Starts, len(b.Values))
		}
	}
	if !compact || !all.Sparse() {
		b.ColumnList, b.WeightList = all.ColumnList, all.WeightList
		return
	}

	if b.position == nil {
		b.position = make([]int32, all.Columns)
	}
	b.ColumnList = b.ColumnList[:0]
	for k, column := range b.Indices {
		if b.position[column] == 0 {
			b.ColumnList = append(b.ColumnList, column)
			b.position[column] = int32(len(b.ColumnList))
		}
		b.Indices[k] = b.position[column] - 1
	}
	b.Columns = len(b.ColumnList)
	b.ColumnList = slices.Grow(b.ColumnList, lanes.LookAhead) // lets the kernels prefetch
	for _, column := range b.ColumnList {
		b.position[column] = 0
	}
	b.WeightList = b.ColumnList
}

// ListByLane is Gather for so many lanes that have dense rows of their own.
func (b *Batch) ListByLane(all *Batch, rows []int32, width int) {
	b.Rows = len(rows) / width
	b.Columns = all.Columns
	b.ColumnList = all.ColumnList
	b.WeightList = all.WeightList
	labels := slices.Grow(b.Labels[:0], len(rows))[:len(rows)]
	norms := slices.Grow(b.Norms[:0], len(rows))[:len(rows)]
	allLabels, allNorms := all.Labels, all.Norms
	for k, i := range rows {
		labels[k], norms[k] = allLabels[i], allNorms[i]
	}
	b.ByLane, b.all, b.Labels, b.Norms = rows, all, labels, norms
}

// LabelsPerRow is the number of labels that each row has.
func (b *Batch) LabelsPerRow() int { return len(b.Labels) / b.Rows }

// Interleave sets out to the values of some rows that go by lane, from the given one on.
func (b *Batch) Interleave(k *lanes.Kernels, out *lanes.Array, from, count int) {
	width := b.LabelsPerRow()
	out.Resize(count*b.Columns, width)
	for i := range count {
		k.Interleave(out.Slice(i*b.Columns, b.Columns), &b.all.Matrix, b.ByLane[(from+i)*width:][:width])
	}
}

// ListWeights follows a compact Gather, for a model that has several weights for a column.
func (b *Batch) ListWeights(all *Batch, units int) {
	b.listed = b.listed[:0]
	for unit := range units {
		for _, column := range b.ColumnList {
			b.listed = append(b.listed, int32(unit*all.Columns)+column)
		}
	}
	b.listed = slices.Grow(append(b.listed, all.WeightList[units*all.Columns:]...), lanes.LookAhead)
	b.WeightList = b.listed
}

// Entries returns row i. A dense row lists every column.
func (b *Batch) Entries(i int) (columns []int32, values []float64) {
	columns, values = b.Row(i)
	if !b.Sparse() {
		columns = b.ColumnList
	}
	return columns, values
}

// LoadRow sets r to row i.
func (b *Batch) LoadRow(r *lanes.Row, i int) { r.Indices, r.Values = b.Entries(i) }

// Multiplicity is how often row i counts.
func (b *Batch) Multiplicity(i int) float64 {
	if b.Counts == nil {
		return 1
	}
	return b.Counts[i]
}

// Drawn is the number of rows, each counted as often as it was drawn.
func (b *Batch) Drawn() float64 { return cmp.Or(b.Total, float64(b.Rows)) }

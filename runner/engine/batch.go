package engine

import (
	"cmp"
	"slices"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
)

// batch is the rows of one step, side by side.
type batch struct {
	dataset.Examples
	norms   []float64 // each row's squared length
	columns []int32   // the problem's column for each of the batch's
	weights []int32   // the problem's weights that these rows act on, in order

	// In a counted batch, how often each row was drawn; otherwise nil.
	counts []float64
	total  float64 // the rows drawn; 0 for all the data

	// Where each lane has rows of its own, the batch has no values. Its labels and norms then go by row
	// and then by lane, as do the rows of all that it lists here.
	byLane []int32
	all    *batch

	listed []int32 // room for weights
	place  []int32 // scratch for gather: one more than a problem's column's place in columns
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
		b.columns, b.weights = all.columns, all.weights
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
	b.weights = b.columns
}

// listByLane is gather for so many lanes that have dense rows of their own.
func (b *batch) listByLane(all *batch, rows []int32, width int) {
	b.Rows, b.Columns, b.columns, b.weights = len(rows)/width, all.Columns, all.columns, all.weights
	labels, norms := slices.Grow(b.Labels[:0], len(rows))[:len(rows)], slices.Grow(b.norms[:0], len(rows))[:len(rows)]
	allLabels, allNorms := all.Labels, all.norms
	for k, i := range rows {
		labels[k], norms[k] = allLabels[i], allNorms[i]
	}
	b.byLane, b.all, b.Labels, b.norms = rows, all, labels, norms
}

// perRow is the number of labels that each row has.
func (b *batch) perRow() int { return len(b.Labels) / b.Rows }

// interleave sets out to the values of some rows that go by lane, from the given one on.
func (b *batch) interleave(k *lanes.Kernels, out *lanes.Array, from, count int) {
	width := b.perRow()
	out.Resize(count*b.Columns, width)
	for i := range count {
		k.Interleave(out.Slice(i*b.Columns, b.Columns), &b.all.Matrix, b.byLane[(from+i)*width:][:width])
	}
}

// listWeights follows a compact gather, for a model that has several weights for a column.
func (b *batch) listWeights(all *batch, units int) {
	b.listed = b.listed[:0]
	for unit := range units {
		for _, column := range b.columns {
			b.listed = append(b.listed, int32(unit*all.Columns)+column)
		}
	}
	b.listed = slices.Grow(append(b.listed, all.weights[units*all.Columns:]...), lanes.LookAhead)
	b.weights = b.listed
}

// entries returns row i. A dense row lists every column.
func (b *batch) entries(i int) (columns []int32, values []float64) {
	columns, values = b.Row(i)
	if !b.Sparse() {
		columns = b.columns
	}
	return columns, values
}

// row sets r to row i.
func (b *batch) row(r *lanes.Row, i int) { r.Indices, r.Values = b.entries(i) }

// weight is how often row i counts.
func (b *batch) weight(i int) float64 {
	if b.counts == nil {
		return 1
	}
	return b.counts[i]
}

// drawn is the sum of the weights.
func (b *batch) drawn() float64 { return cmp.Or(b.total, float64(b.Rows)) }

// weigh multiplies a vector for each row, from the given one on, by the row's weight.
func (p *Pack) weigh(perRow lanes.Array, b *batch, from int) {
	if b.counts != nil {
		p.k.Affine(perRow, perRow, b.counts[from:], p.zeros)
	}
}

// rowsIn is the number of rows whose outputs z holds, and output is one of those for every row.
func (p *Pack) rowsIn(z lanes.Array) int { return z.Count / p.outputs }

func (p *Pack) output(z lanes.Array, i int) lanes.Array { return z.Slice(i*p.rowsIn(z), p.rowsIn(z)) }

// sumLosses adds to out the weighted losses of the rows from the given one on, whose products are z.
func (p *Pack) sumLosses(out []float64, z lanes.Array, b *batch, from int) {
	if b.counts == nil {
		p.ofDrawn.rowLoss.Add(out, z, b.Labels[from*b.perRow():], p.zeros)
		return
	}
	p.losses.Resize(p.rowsIn(z), z.Width)
	p.rowLoss.Each(p.losses, z, b.Labels[from:], p.zeros)
	p.weigh(p.losses, b, from)
	for i := range p.losses.Count {
		p.k.AddScaled(lanes.One(out), lanes.Ones, p.losses.Slice(i, 1))
	}
}

package engine

import (
	"slices"

	"tracker/runner/lanes"
)

// draw is one row of the stream, with all that a step needs to find it.
type draw struct {
	lanes.Row
	label, norm [1]float64
}

// draws is a stretch of the stream, looked up ahead of the steps. Rows lie anywhere in memory:
// looking many up in one loop overlaps the waits, and leaves time to prefetch their values.
type draws struct {
	stream
	ahead    int   // how many rows beyond those of the current steps are known
	position int64 // of the first
	rows     []int32
	found    []draw // for steps that take them one at a time
}

// from returns the rows from a position on: at least count, and ahead more.
// With all, it also finds them there.
func (d *draws) from(position int64, count int, all *batch) ([]int32, []draw) {
	if offset := int(position - d.position); offset+count+d.ahead <= len(d.rows) {
		return d.rows[offset:], d.found[min(offset, len(d.found)):]
	}
	size := count + d.ahead + int(min(16+position, 3*stretchRows)) // a short run needs few
	d.position, d.rows = position, slices.Grow(d.rows[:0], size)[:size]
	d.fill(d.rows, position)
	if all != nil {
		d.found = slices.Grow(d.found[:0], size)[:size]
		for k, i := range d.rows {
			found := &d.found[k]
			all.row(&found.Row, int(i))
			found.label[0], found.norm[0] = all.Labels[i], all.norms[i]
		}
	}
	return d.rows, d.found
}

// prefetch asks for a row that comes later than the one at step i. The tiles each ask for a part.
func (t *tile) prefetch(i int) {
	p, ahead := t.pack, t.pack.draws.ahead
	row := &p.found[i+ahead]
	values := row.Values
	if len(p.tiles) > 1 {
		values = values[len(values)*t.first/p.Width() : len(values)*(t.first+t.width)/p.Width()]
	}
	p.k.Prefetch(values)
	if p.train.Sparse() {
		p.k.PrefetchIndices(row.Indices)
	}
	if p.form.slope.Corrected() {
		p.k.Prefetch(t.kept.At(int(p.rows[i+ahead])))
	}
}

package engine

import (
	"context"
	"slices"

	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
)

// draws is a part of the stream, looked up ahead of the steps. Rows lie anywhere in memory:
// looking many up in one loop overlaps the waits, and leaves time to prefetch their values.
type draws struct {
	sampling.Stream
	ahead     int   // how many rows beyond those of the current steps are known
	position  int64 // of the first
	rows      []int32
	all       *sampling.Batch // the problem's rows, if steps take them one at a time
	locations []lanes.Draw    // where each of rows lies in all
}

func (d *draws) open(p *Pack) {
	d.Stream = p.spec.stream(p.spec.Seed)
	d.ahead = lanes.RowsAhead
	d.position = 0
	d.rows = d.rows[:0]
	d.all = nil
	d.locations = d.locations[:0]
	if len(p.tiles) > 1 {
		d.ahead = roundRows
	}
	if p.singleRow || p.form.updating == scaledUpdates {
		d.all = p.train
	}
}

// from returns the rows from a position on: at least count, and ahead more.
func (d *draws) from(position int64, count int) ([]int32, []lanes.Draw) {
	offset := int(position - d.position)
	if offset+count+d.ahead <= len(d.rows) {
		return d.rows[offset:], d.locations[min(offset, len(d.locations)):]
	}
	size := count + d.ahead + int(min(16+position, 3*roundRows)) // a short run needs few
	d.position = position
	d.rows = slices.Grow(d.rows[:0], size)[:size]
	d.Fill(d.rows, position)
	if d.all == nil {
		return d.rows, nil
	}
	d.locations = slices.Grow(d.locations[:0], size)[:size]
	// In locals, so that the loop need not load them again.
	locations := d.locations
	starts := d.all.Starts
	labels := d.all.Labels
	norms := d.all.Norms
	columns := d.all.Columns
	for k, i := range d.rows {
		at := &locations[k]
		at.Label[0], at.Norm[0] = labels[i], norms[i]
		if starts != nil {
			at.From, at.To = starts[i], starts[i+1]
		} else {
			at.From, at.To = int(i)*columns, int(i+1)*columns
		}
	}
	return d.rows, d.locations
}

// counted reports whether a batch is held as its different rows and how often each was drawn.
// Such a batch is larger than the data, and takes no more memory than that.
func (s *Spec) counted() bool { return s.Shared.Batch > max(s.Shared.Rows, roundRows) }

// countRows sets rows and counts to those of the next step.
func (p *Pack) countRows(ctx context.Context) error {
	rows := p.spec.Shared.Rows
	size := int64(p.spec.Shared.Batch)
	p.counts = slices.Grow(p.counts[:0], rows)[:rows]
	clear(p.counts)
	if err := p.draws.Count(ctx, p.counts, p.Iteration*size, size); err != nil {
		return err
	}
	p.rows = p.rows[:0]
	for row, count := range p.counts {
		if count > 0 {
			p.counts[len(p.rows)] = count
			p.rows = append(p.rows, int32(row))
		}
	}
	p.counts = p.counts[:len(p.rows)]
	return nil
}

// rowAt sets row to the one at index i among the pack's.
func (p *Pack) rowAt(row *lanes.Row, i int) *lanes.Row {
	at, all := &p.locations[i], p.train
	row.Values = all.Values[at.From:at.To]
	if all.Sparse() {
		row.Indices = all.Indices[at.From:at.To]
	} else {
		row.Indices = p.columns
	}
	return row
}

// rowOf returns the one row of step i. It may use the given one.
func (t *tile) rowOf(row *lanes.Row, i int) *lanes.Row {
	if t.ownRows != nil {
		return t.ownRows.row(i)
	}
	return t.pack.rowAt(row, i)
}

// drawn returns that row's number, label and squared norm, or those of each lane's own.
func (t *tile) drawn(i int) (rows []int32, labels, norms []float64) {
	if t.ownRows != nil {
		b := t.batchOf(t.rowsOf(i), false)
		return b.ByLane, b.Labels, b.Norms
	}
	location := &t.pack.locations[i]
	return t.pack.rows[i : i+1], location.Label[:], location.Norm[:]
}

// sparseRow returns the row of step i. For a large state it lets the kernels look ahead into the next one,
// except in a single lane, where the copy would cost more than it saves.
func (t *tile) sparseRow(i int) *lanes.Row {
	row := t.pack.rowAt(&t.row, i)
	if t.state.Large() && t.width > 1 {
		next := &t.pack.locations[i+1]
		n := len(row.Indices)
		t.lookAheadColumns = append(slices.Grow(t.lookAheadColumns[:0], n+lanes.LookAhead), row.Indices...)
		copy(t.lookAheadColumns[n:n+lanes.LookAhead], t.pack.train.Indices[next.From:next.To])
		row.Indices = t.lookAheadColumns
	}
	return row
}

// prefetch asks for a row that comes later than the one at index i. The tiles each ask for a part.
func (t *tile) prefetch(i int) {
	if t.ownRows != nil { // they are prefetched as they are interleaved
		return
	}
	p, all := t.pack, t.pack.train
	later := i + p.draws.ahead
	at := &p.locations[later]
	values := all.Values[at.From:at.To]
	var indices []int32
	var stored []float64
	if all.Sparse() {
		indices = all.Indices[at.From:at.To]
	} else if len(p.tiles) > 1 {
		from, to := t.shareOfRow()
		values = values[from:to]
	}
	if t.storedSlopes.Count > 0 {
		stored = t.storedSlopes.At(int(p.rows[later]))
	}
	p.k.Prefetch(values, indices, stored)
}

// shareOfRow is the columns of a dense row that the tile prefetches.
func (t *tile) shareOfRow() (from, to int) {
	columns := t.pack.train.Columns
	width := t.pack.Width()
	return columns * t.first / width, columns * (t.first + t.width) / width
}

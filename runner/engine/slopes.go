package engine

import (
	"tracker/runner/lanes"
	"tracker/runner/method"
)

// link turns a row's product with a point into what a step takes from that row.
type link struct {
	slope         method.Slope
	shrink, reach []float64 // of an implicit step
}

func (t *tile) newLink(slope method.Slope, shrink, reach int32) link {
	return link{slope, t.number(shrink), t.number(reach)}
}

// toSlopes replaces the products z of the given rows.
func (t *tile) toSlopes(l *link, z lanes.Array, labels, norms []float64, rows []int32) {
	if l.slope == method.Implicit {
		t.pack.loss.ImplicitSlopes(z, l.shrink, l.reach, labels, norms)
		return
	}
	t.pack.loss.Slopes(z, labels)
	if l.slope.Corrected() {
		t.correct(z, rows)
	}
}

// toSlope replaces the product z of the one row of step i.
func (t *tile) toSlope(l *link, z lanes.Array, i int) {
	row := &t.pack.found[i]
	t.toSlopes(l, z, row.Label[:], row.Norm[:], t.pack.rows[i:i+1])
}

// correct turns the slopes of the given rows into their differences from the kept ones.
// The kept ones stay as they are until updateTable.
func (t *tile) correct(slopes lanes.Array, rows []int32) {
	for i, row := range rows {
		slope := slopes.At(i)
		if t.pack.plan.Correction == method.LessTable {
			t.fresh = append(t.fresh, slope...)
		}
		for lane, kept := range t.kept.At(int(row))[:len(slope)] {
			slope[lane] -= kept
		}
	}
}

// updateTable keeps the step's slopes and moves their mean, for a method that has a table.
func (t *tile) updateTable(rows []int32) {
	p := t.pack
	if p.plan.Correction != method.LessTable {
		return
	}
	mean := t.state.Vector(method.MeanVector)
	for i, row := range rows {
		t.keepSlope(i, row)
		p.train.row(&t.row, int(row))
		p.k.SpreadRow(mean, &t.row, t.change)
	}
}

// keepSlope puts the step's slope number i in the table, and sets change to the multiple of that row
// which the mean must gain. A row drawn twice has no change left the second time.
func (t *tile) keepSlope(i int, row int32) {
	fresh, share := t.fresh[i*t.width:][:t.width], 1/float64(t.kept.Count)
	kept, change := t.kept.At(int(row))[:len(fresh)], t.change[:len(fresh)]
	for lane, slope := range fresh {
		change[lane], kept[lane] = (slope-kept[lane])*share, slope
	}
}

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
	t.pack.rowLoss.Slopes(z, labels)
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
	p := t.pack
	for i, row := range rows {
		for output := range p.outputs {
			slope := slopes.At(output*len(rows) + i)
			if p.plan.Correction == method.LessTable {
				t.fresh = append(t.fresh, slope...)
			}
			for lane, kept := range t.kept.At(output*p.train.Rows + int(row))[:len(slope)] {
				slope[lane] -= kept
			}
		}
	}
}

// updateTable keeps the step's slopes and moves their mean, for a method that has a table.
func (t *tile) updateTable(rows []int32) {
	p := t.pack
	if p.plan.Correction != method.LessTable {
		return
	}
	mean, columns := t.state.Vector(method.MeanVector), p.train.Columns
	for i, row := range rows {
		p.train.row(&t.row, int(row))
		for output := range p.outputs {
			t.keepSlope(i*p.outputs+output, output*p.train.Rows+int(row))
			p.k.SpreadRow(mean.Slice(output*columns, columns), &t.row, t.change)
		}
	}
}

// keepSlope puts the step's slope number i at a place in the table, and sets change to the multiple of that row
// which the mean must gain. A row drawn twice has no change left the second time.
func (t *tile) keepSlope(i, place int) {
	fresh, share := t.fresh[i*t.width:][:t.width], 1/float64(t.pack.train.Rows)
	kept, change := t.kept.At(place)[:len(fresh)], t.change[:len(fresh)]
	for lane, slope := range fresh {
		change[lane], kept[lane] = (slope-kept[lane])*share, slope
	}
}

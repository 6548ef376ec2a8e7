package engine

import (
	"tracker/runner/lanes"
	"tracker/runner/method"
)

// slopeRule turns a row's product with a point into what a step takes from that row.
type slopeRule struct {
	slope         method.Slope
	shrink, reach []float64 // of an implicit step
}

func (t *tile) newSlopeRule(slope method.Slope, shrink, reach int32) slopeRule {
	return slopeRule{slope, t.number(shrink), t.number(reach)}
}

// toSlopes replaces the products z of the given rows.
func (t *tile) toSlopes(rule *slopeRule, z lanes.Array, labels, norms []float64, rows []int32) {
	if rule.slope == method.Implicit {
		t.pack.drawnLoss.Scalar.ImplicitSlopes(z, rule.shrink, rule.reach, labels, norms)
		return
	}
	t.pack.drawnLoss.Slopes(z, labels)
	if rule.slope.Corrected() {
		t.correct(z, rows)
	}
}

// toSlope replaces the product z of the one row of step i.
func (t *tile) toSlope(rule *slopeRule, z lanes.Array, i int) {
	rows, labels, norms := t.drawn(i)
	t.toSlopes(rule, z, labels, norms, rows)
}

// correct turns the slopes of the given rows into their differences from the stored ones.
// The stored ones stay as they are until updateTable.
func (t *tile) correct(slopes lanes.Array, rows []int32) {
	p := t.pack
	count := t.pack.rowsIn(slopes)
	perRow := t.listedPerRow()
	for i := range count {
		for output := range p.outputs {
			slope := slopes.At(output*count + i)
			if p.plan.Correction == method.LessTable {
				t.newSlopes = append(t.newSlopes, slope...)
			}
			for lane, stored := range t.storedSlopesAt(output, rows[i*perRow:][:perRow]) {
				slope[lane] -= stored
			}
		}
	}
}

// storedSlopesAt returns those of one output, at one row or at a row for each lane.
func (t *tile) storedSlopesAt(output int, rows []int32) []float64 {
	first := output * t.pack.train.Rows
	if len(rows) == 1 {
		return t.storedSlopes.At(first + int(rows[0]))
	}
	all := t.pack.slopes.Flat()[t.first:]
	width := t.pack.Width()
	stored := t.laneSlopes[:len(rows)]
	for lane, row := range rows {
		stored[lane] = all[(first+int(row))*width+lane]
	}
	return stored
}

// updateTable keeps the slopes of step i and moves their mean, for a method that has a table.
func (t *tile) updateTable(step int) {
	p := t.pack
	if p.plan.Correction != method.LessTable {
		return
	}
	mean := t.state.Vector(method.MeanVector)
	columns := p.train.Columns
	rows := t.rowsOf(step)
	perRow := t.listedPerRow()
	for i := range len(rows) / perRow {
		row := &t.row
		if t.ownRows != nil {
			row = t.ownRows.row(step*p.spec.Shared.Batch + i)
		} else {
			p.train.LoadRow(row, int(rows[i]))
		}
		for output := range p.outputs {
			t.storeSlope(i*p.outputs+output, output, rows[i*perRow:][:perRow])
			p.k.SpreadRow(mean.Slice(output*columns, columns), row, t.meanChange)
		}
	}
}

// storeSlope puts the step's slope number i in the table, where storedSlopesAt finds it. It sets meanChange to the
// multiple of the row which the mean must gain. A row drawn twice has no change left the second time.
func (t *tile) storeSlope(i, output int, rows []int32) {
	newSlopes := t.newSlopes[i*t.width:][:t.width]
	share := 1 / float64(t.pack.train.Rows)
	stored := t.storedSlopesAt(output, rows)[:len(newSlopes)]
	change := t.meanChange[:len(newSlopes)]
	for lane, slope := range newSlopes {
		change[lane] = (slope - stored[lane]) * share
		stored[lane] = slope
	}
	if len(rows) > 1 {
		for lane, row := range rows {
			t.storedSlopes.At(output*t.pack.train.Rows + int(row))[lane] = newSlopes[lane]
		}
	}
}

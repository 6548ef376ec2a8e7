package engine

import (
	"slices"

	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// Steps that read one row. They need no gradient in memory: it is the row times a slope.

// toSlope replaces the product in t.z, of the row at step i, by what the step takes from it.
func (t *tile) toSlope(i int, measure bool) {
	row := &t.pack.found[i]
	if measure {
		t.keepProduct(row.Label[0])
	}
	t.toSlopes(t.z, row.Label[:], row.Norm[:], t.pack.rows[i:i+1])
}

// chains reports whether the tile's steps can be chainedRowStep.
func (t *tile) chains() bool {
	p := t.pack
	if !p.singly || p.train.Sparse() || p.form.varies {
		return false
	}
	// A table's mean moves after the step, too late for the next row to read it.
	return p.form.slope != method.LessTable ||
		!slices.ContainsFunc(p.form.program.Read, func(term program.Term) bool { return int(term.Value) == p.mean })
}

// chainedRowStep takes dense step i of so many in one walk, which also reads the next row, and sets
// distance unless that is nil. The last step does neither.
func (t *tile) chainedRowStep(i, steps int, measure bool, distance []float64) {
	p := t.pack
	z, row := t.z.At(0), p.find(&t.row, i)
	if i == 0 {
		t.step.RowDot(z, row)
	}
	t.toSlope(i, measure)
	t.prefetch(i)
	if i < steps-1 {
		t.step.RowStepDot(z, z, row, p.find(&t.nextRow, i+1), distance, p.optimum)
	} else {
		t.step.RowStep(z, row)
	}
	t.updateTable(p.rows[i : i+1])
}

// rowStep takes step i in every column.
func (t *tile) rowStep(i int, measure bool) {
	z, row := t.z.At(0), t.pack.find(&t.row, i)
	t.prefetch(i)
	t.step.RowDot(z, row)
	if t.toSlope(i, measure); t.moving != nil {
		t.moving.rowStep(z, row)
	} else {
		t.step.RowStep(z, row)
	}
}

package engine

// Steps that read one row. They need no gradient in memory: it is the row times a slope.

// toSlope replaces the product in t.z, of the row at step i, by what the step takes from it.
func (t *tile) toSlope(i int, measure bool) {
	row := &t.pack.found[i]
	t.toSlopes(t.z, row.label[:], row.norm[:], t.pack.rows[i:i+1], measure)
}

// denseRowSteps walks the state once a step, finishing one row's step as it reads the next row.
func (t *tile) denseRowSteps(steps int, measure bool) {
	rows, z, last := t.pack.found, t.z.At(0), steps-1
	t.step.RowDot(z, &rows[0].Row)
	for i := range last {
		t.toSlope(i, false)
		t.prefetch(i)
		t.step.RowStepDot(z, z, &rows[i].Row, &rows[i+1].Row)
	}
	if measure {
		clear(t.batchLoss)
	}
	t.toSlope(last, measure)
	t.prefetch(last)
	t.step.RowStep(z, &rows[last].Row)
}

// rowStep takes step i in every column.
func (t *tile) rowStep(i int, measure bool) {
	p, z, row := t.pack, t.z.At(0), &t.pack.found[i].Row
	t.prefetch(i)
	t.step.RowDot(z, row)
	t.toSlope(i, measure)
	if !p.train.Sparse() {
		t.step.RowStep(z, row)
		return
	}

	if t.spreadOut == nil {
		t.spreadOut = make([]float64, p.Dimension())
	}
	for k, column := range row.Indices {
		t.spreadOut[column] = row.Values[k]
	}
	t.row.Indices, t.row.Values = p.columns, t.spreadOut
	t.step.RowStep(z, &t.row)
	for _, column := range row.Indices {
		t.spreadOut[column] = 0
	}
}

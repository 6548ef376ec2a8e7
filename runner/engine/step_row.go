package engine

// Steps that read one row. They need no gradient in memory: it is the row times a slope.

// toSlope replaces the product in t.z, of the row at step i, by what the step takes from it.
func (t *tile) toSlope(i int, measure bool) {
	row := &t.pack.found[i]
	t.toSlopes(t.z, row.Label[:], row.Norm[:], t.pack.rows[i:i+1], measure)
}

// chainedRowStep takes dense step i of so many in one walk, which also reads the next row.
func (t *tile) chainedRowStep(i, steps int, measure bool) {
	z, row := t.z.At(0), t.pack.find(&t.row, i)
	if i == 0 {
		t.step.RowDot(z, row)
	}
	t.toSlope(i, measure)
	t.prefetch(i)
	if i < steps-1 {
		t.step.RowStepDot(z, z, row, t.pack.find(&t.nextRow, i+1))
	} else {
		t.step.RowStep(z, row)
	}
}

// rowStep takes step i in every column.
func (t *tile) rowStep(i int, measure bool) {
	p, z, row := t.pack, t.z.At(0), t.pack.find(&t.nextRow, i)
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

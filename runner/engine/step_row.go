package engine

// Steps that read one row. They need no gradient in memory: it is the row times a slope.

// denseRowSteps walks the state once a step, finishing one row's step as it reads the next row.
func (t *tile) denseRowSteps(rows []int32, measure bool) {
	train, z := t.pack.train, t.z.At(0)
	row, next := &t.row, &t.next
	train.row(row, int(rows[0]))
	t.step.RowDot(z, row)
	for i := range rows[:len(rows)-1] {
		t.prefetch(i + 2)
		t.toSlopes(t.z, train, int(rows[i]), rows[i:i+1], false)
		train.row(next, int(rows[i+1]))
		t.step.RowStepDot(z, z, row, next)
		row, next = next, row
	}
	if measure {
		clear(t.batchLoss)
	}
	last := rows[len(rows)-1:]
	t.toSlopes(t.z, train, int(last[0]), last, measure)
	t.step.RowStep(z, row)
}

func (t *tile) rowStep(rows []int32, measure bool) {
	p, z, row := t.pack, t.z.At(0), &t.row
	p.train.row(row, int(rows[0]))
	if t.late != nil {
		t.late.catchUpDot(z, row)
	} else {
		t.step.RowDot(z, row)
	}
	t.toSlopes(t.z, p.train, int(rows[0]), rows, measure)
	if t.late != nil || !p.train.Sparse() {
		t.step.RowStep(z, row)
		return
	}

	if t.spreadOut == nil {
		t.spreadOut = make([]float64, p.Dimension())
	}
	for k, column := range row.Indices {
		t.spreadOut[column] = row.Values[k]
	}
	t.next.Indices, t.next.Values = p.columns, t.spreadOut
	t.step.RowStep(z, &t.next)
	for _, column := range row.Indices {
		t.spreadOut[column] = 0
	}
}

// prefetch asks for what step i of the stretch will read, which lies anywhere in memory.
// The first tile's turn brings it in for the others.
func (t *tile) prefetch(i int) {
	p := t.pack
	if t.first > 0 || i >= len(p.rows) {
		return
	}
	row := int(p.rows[i])
	_, values := p.train.Row(row)
	p.k.Prefetch(values)
	if p.keepsSlopes() {
		p.k.Prefetch(p.slopes.At(row))
	}
}

package engine

import (
	"math"
	"slices"

	"tracker/runner/lanes"
)

// movingColumns takes steps on sparse data. With l1 most columns come to rest at zero, where a
// step that does not touch them changes no bit. They are left out until a row or an epoch wakes them.
type movingColumns struct {
	everyColumn
	columns []int32
	place   []int32 // for each of the problem's columns, one more than its place among those

	// Zeros for the listed columns, but for those of the step being taken.
	values   []float64
	gradient lanes.Array
	row      lanes.Row
}

func newMovingColumns(t *tile) *movingColumns {
	columns := t.pack.Dimension()
	return &movingColumns{
		everyColumn: everyColumn{t},
		columns:     make([]int32, 0, columns), place: make([]int32, columns), values: make([]float64, columns),
	}
}

// wake returns a column's place.
func (m *movingColumns) wake(column int32) int {
	if m.place[column] == 0 {
		m.columns = append(m.columns, column)
		m.place[column] = int32(len(m.columns))
	}
	return int(m.place[column] - 1)
}

func (m *movingColumns) wakeAll() {
	if all := m.tile.pack.columns; len(m.columns) < len(all) {
		clear(m.place)
		m.columns = m.columns[:0]
		for _, column := range all {
			m.wake(column)
		}
	}
}

func (m *movingColumns) beginEpoch() { m.wakeAll() }

func (m *movingColumns) tidy(iteration int64) {
	m.everyColumn.tidy(iteration)
	if iteration%flushEvery == 0 && !m.tile.pack.plan.OnePass.Varies {
		m.review()
	}
}

// review leaves out the columns at rest, and puts the others in order.
func (m *movingColumns) review() {
	m.tile.walk.Moves(m.columns, func(column int32, moves bool) {
		if !moves {
			m.place[column] = 0
		}
	})
	m.columns = m.columns[:0]
	for column, place := range m.place {
		if m.place[column] = 0; place > 0 {
			m.wake(int32(column))
		}
	}
}

// rowStep takes a step whose gradient is slope × row.
func (m *movingColumns) rowStep(slope []float64, row *lanes.Row) {
	// A slope that overflows makes even the row's zeros count.
	if slices.ContainsFunc(slope, func(s float64) bool { return !(math.Abs(s) < 1e100) }) {
		m.wakeAll()
	}
	for k, column := range row.Indices {
		m.values[m.wake(column)] = row.Values[k]
	}
	m.row.Indices, m.row.Values = m.columns, m.values[:len(m.columns)]
	m.tile.walk.RowStep(slope, &m.row)
	for _, column := range row.Indices {
		m.values[m.wake(column)] = 0
	}
}

// take takes a step whose gradient is given for some columns, and is zero in the rest.
func (m *movingColumns) take(gradient lanes.Array, columns []int32) {
	m.gradient.Resize(len(m.place), m.tile.width)
	for j, column := range columns {
		copy(m.gradient.At(m.wake(column)), gradient.At(j))
	}
	m.tile.walk.Take(m.gradient, m.columns)
	for _, column := range columns {
		clear(m.gradient.At(m.wake(column)))
	}
}

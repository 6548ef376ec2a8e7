package engine

import (
	"slices"

	"tracker/runner/lanes"
)

// activeColumns takes steps on sparse data that have no short cut, such as Adam's or those with l1 and momentum.
// A column that no row touches falls behind, and later takes its steps in one go, without leaving the registers.
// With l1 most columns come to rest at zero, where such a step changes no bit. They are left out until a row or
// an epoch wakes them.
type activeColumns struct {
	eagerColumns
	idle *lanes.Step // the step of a column that has no gradient

	// The columns that are awake. The untouched ones come first, and have taken none of the latest steps.
	columns   []int32
	untouched int
	steps     int32

	position []int32    // for each of the problem's columns, one more than its position among those
	reached  []int32    // for each touched column, how many of the steps it has taken
	swaps    [][2]int32 // of positions, to be undone: columns in order are faster to walk
	group    []int32
}

func newActiveColumns(t *tile) *activeColumns {
	columns := t.pack.Dimension()
	return &activeColumns{
		eagerColumns: eagerColumns{t}, idle: t.newStep(t.pack.spec.idleStep),
		columns: make([]int32, 0, columns), position: make([]int32, columns), reached: make([]int32, columns),
	}
}

func (m *activeColumns) beginEpoch() {
	m.columns = append(m.columns[:0], m.tile.pack.columns...)
	m.renumber()
}

// renumber follows a change to the list while no column is behind.
func (m *activeColumns) renumber() {
	for i, column := range m.columns {
		m.position[column] = int32(i + 1)
	}
	m.untouched = len(m.columns)
}

func (m *activeColumns) swap(i, j int32) {
	a, b := m.columns[i], m.columns[j]
	m.columns[i] = b
	m.columns[j] = a
	m.position[a] = j + 1
	m.position[b] = i + 1
}

func (m *activeColumns) ready(columns []int32) {
	for _, column := range columns {
		switch position := m.position[column] - 1; {
		case position < 0:
			m.columns = append(m.columns, column)
			m.position[column] = int32(len(m.columns))
			m.reached[column] = m.steps
		case int(position) < m.untouched:
			m.untouched--
			m.swaps = append(m.swaps, [2]int32{position, int32(m.untouched)})
			m.reached[column] = 0
			m.swap(position, int32(m.untouched))
		}
	}
	m.catchUp(columns)
}

// catchUp takes the missing steps of some touched columns. For each power of two, those that lack it go together.
func (m *activeColumns) catchUp(columns []int32) {
	m.group = slices.Grow(m.group[:0], len(columns))[:len(columns)]
	for power := int32(1); power <= m.steps; power *= 2 {
		count := 0
		for _, column := range columns {
			m.group[count] = column
			count += int(min((m.steps-m.reached[column])&power, 1))
		}
		m.idle.Repeat(m.group[:count], int(power))
	}
	for _, column := range columns {
		m.reached[column] = m.steps
	}
}

// stepTaken follows a step in the listed columns.
func (m *activeColumns) stepTaken(columns []int32) {
	m.steps++
	for _, column := range columns {
		m.reached[column] = m.steps
	}
	if m.tile.pack.plan.OnePass.Varies { // the next step has other coefficients
		m.catchUpAll()
	}
}

func (m *activeColumns) take(gradient lanes.Array, columns []int32) {
	m.tile.walk.Take(gradient, columns)
	m.stepTaken(columns)
}

func (m *activeColumns) rowDot(z []float64, i int) *lanes.Row {
	row := m.tile.pack.find(&m.tile.row, i)
	m.ready(row.Indices)
	m.tile.walk.RowDot(z, row)
	return row
}

func (m *activeColumns) rowStep(slope []float64, row *lanes.Row) {
	m.tile.walk.RowStep(slope, row)
	m.stepTaken(row.Indices)
}

// catchUpAll changes no bit of what is to come, since catching up takes the very same steps.
func (m *activeColumns) catchUpAll() {
	if m.steps == 0 {
		return
	}
	m.idle.Repeat(m.columns[:m.untouched], int(m.steps))
	m.catchUp(m.columns[m.untouched:])
	for _, positions := range slices.Backward(m.swaps) {
		m.swap(positions[0], positions[1])
	}
	m.untouched = len(m.columns)
	m.steps = 0
	m.swaps = m.swaps[:0]
}

func (m *activeColumns) peek(out lanes.Array) {
	m.catchUpAll()
	m.eagerColumns.peek(out)
}

func (m *activeColumns) tidy(iteration int64) {
	m.catchUpAll()
	m.eagerColumns.tidy(iteration)
	if iteration%flushEvery == 0 && !m.tile.pack.plan.OnePass.Varies {
		m.dropResting()
	}
}

// dropResting leaves out the columns at rest, and puts the others in order.
func (m *activeColumns) dropResting() {
	m.idle.Moves(m.columns, func(column int32, moves bool) {
		if !moves {
			m.position[column] = 0
		}
	})
	m.columns = m.columns[:0]
	for column, position := range m.position {
		if position > 0 {
			m.columns = append(m.columns, int32(column))
		}
	}
	m.renumber()
}

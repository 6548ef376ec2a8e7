package engine

import (
	"slices"

	"tracker/runner/lanes"
)

// activeColumns is an active set. It takes steps on sparse data that have no closed form, such as Adam's or those
// with l1 and momentum. A column that no row touches falls behind, and later takes its steps in one go, without leaving
// the registers. With l1 most columns come to rest at zero, where such a step changes no bit. They are left out until
// a row or an epoch wakes them.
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
	group    []int32    // scratch for catchUp
}

func newActiveColumns(t *tile) *activeColumns {
	columns := t.pack.Dimension()
	return &activeColumns{
		eagerColumns: eagerColumns{t}, idle: t.newStep(t.pack.spec.idleStep),
		columns: make([]int32, 0, columns), position: make([]int32, columns), reached: make([]int32, columns),
	}
}

func (a *activeColumns) beginEpoch() {
	a.columns = append(a.columns[:0], a.tile.pack.columns...)
	a.renumber()
}

// renumber follows a change to the list while no column is behind.
func (a *activeColumns) renumber() {
	for i, column := range a.columns {
		a.position[column] = int32(i + 1)
	}
	a.untouched = len(a.columns)
}

func (a *activeColumns) swap(i, j int32) {
	a.columns[i], a.columns[j] = a.columns[j], a.columns[i]
	a.position[a.columns[i]] = i + 1
	a.position[a.columns[j]] = j + 1
}

func (a *activeColumns) prepare(columns []int32) {
	for _, column := range columns {
		switch position := a.position[column] - 1; {
		case position < 0:
			a.columns = append(a.columns, column)
			a.position[column] = int32(len(a.columns))
			a.reached[column] = a.steps
		case int(position) < a.untouched:
			a.untouched--
			a.swaps = append(a.swaps, [2]int32{position, int32(a.untouched)})
			a.reached[column] = 0
			a.swap(position, int32(a.untouched))
		}
	}
	a.catchUp(columns)
}

// catchUp takes the missing steps of some touched columns. For each power of two, those that lack it go together.
func (a *activeColumns) catchUp(columns []int32) {
	a.group = slices.Grow(a.group[:0], len(columns))[:len(columns)]
	for power := int32(1); power <= a.steps; power *= 2 {
		count := 0
		for _, column := range columns {
			a.group[count] = column
			// Without a branch, which would be mispredicted.
			count += int(min((a.steps-a.reached[column])&power, 1))
		}
		a.idle.Repeat(a.group[:count], int(power))
	}
	for _, column := range columns {
		a.reached[column] = a.steps
	}
}

// stepTaken follows a step in the listed columns.
func (a *activeColumns) stepTaken(columns []int32) {
	a.steps++
	for _, column := range columns {
		a.reached[column] = a.steps
	}
	if a.tile.pack.plan.OnePass.Varies { // the next step has other coefficients
		a.catchUpAll()
	}
}

func (a *activeColumns) take(gradient lanes.Array, columns []int32) {
	a.tile.walk.Take(gradient, columns)
	a.stepTaken(columns)
}

func (a *activeColumns) rowDot(z []float64, i int) *lanes.Row {
	row := a.tile.pack.rowAt(&a.tile.row, i)
	a.prepare(row.Indices)
	a.tile.walk.RowDot(z, row)
	return row
}

func (a *activeColumns) rowStep(slope []float64, row *lanes.Row) {
	a.tile.walk.RowStep(slope, row)
	a.stepTaken(row.Indices)
}

// catchUpAll changes no bit of what is to come, since catching up takes the very same steps.
func (a *activeColumns) catchUpAll() {
	if a.steps == 0 {
		return
	}
	a.idle.Repeat(a.columns[:a.untouched], int(a.steps))
	a.catchUp(a.columns[a.untouched:])
	for _, positions := range slices.Backward(a.swaps) {
		a.swap(positions[0], positions[1])
	}
	a.untouched = len(a.columns)
	a.steps = 0
	a.swaps = a.swaps[:0]
}

func (a *activeColumns) peek(out lanes.Array) {
	a.catchUpAll()
	a.eagerColumns.peek(out)
}

func (a *activeColumns) endRound(iteration int64) {
	a.catchUpAll()
	a.eagerColumns.endRound(iteration)
	if iteration%flushEvery == 0 && !a.tile.pack.plan.OnePass.Varies {
		a.dropResting()
	}
}

// dropResting leaves out the columns at rest, and puts the others in order.
func (a *activeColumns) dropResting() {
	a.idle.Moves(a.columns, func(column int32, moves bool) {
		if !moves {
			a.position[column] = 0
		}
	})
	a.columns = a.columns[:0]
	for column, position := range a.position {
		if position > 0 {
			a.columns = append(a.columns, int32(column))
		}
	}
	a.renumber()
}

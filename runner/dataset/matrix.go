package dataset

// columnAt returns the column of a row's kth value, given the indices that Row returned.
func columnAt(indices []int32, k int) int {
	if indices == nil {
		return k
	}
	return int(indices[k])
}

// each calls visit for row i's non-zeros, by rising column.
func (m *Matrix) each(i int, visit func(column int, value float64)) {
	indices, values := m.Row(i)
	for k, value := range values {
		if value != 0 {
			visit(columnAt(indices, k), value)
		}
	}
}

// Nonzeros counts the entries that are not zero.
func (m *Matrix) Nonzeros() int { return countNonzeros(m.Values) }

func countNonzeros(values []float64) int {
	count := 0
	for _, value := range values {
		count += int(min(sizeBits(value), 1))
	}
	return count
}

// columnCounts counts each column's non-zeros in the given rows.
func (m *Matrix) columnCounts(rows []int) []int {
	counts := make([]int, m.Columns)
	for _, i := range rows {
		indices, values := m.Row(i)
		for k, value := range values {
			counts[columnAt(indices, k)] += int(min(sizeBits(value), 1))
		}
	}
	return counts
}

// dropped stands in a column map for a column that is left out.
const dropped = -1

// shape says what to make of a matrix's columns.
type shape struct {
	target    []int32 // each old column's new place, rising, or dropped
	columns   int     // with the intercept
	intercept bool
	sparse    bool
}

// sameColumns is the column map that moves nothing.
func sameColumns(count int) []int32 {
	target := make([]int32, count)
	for j := range target {
		target[j] = int32(j)
	}
	return target
}

// reshape returns the given rising rows of m in a new shape. It shares m's memory if nothing changes.
func (m *Matrix) reshape(rows []int, to shape) Matrix {
	kept := 0
	for j, place := range to.target {
		if int(place) == j {
			kept++
		}
	}
	if len(rows) == m.Rows && kept == m.Columns && kept == to.columns && to.sparse == m.Sparse() &&
		(!to.sparse || m.Nonzeros() == len(m.Values)) {
		return *m
	}
	if to.sparse {
		return m.sparseCopy(rows, to)
	}
	out := Matrix{Rows: len(rows), Columns: to.columns, Values: make([]float64, len(rows)*to.columns)}
	shareOut(len(rows), len(out.Values), func(first, last int) {
		for at := first; at < last; at++ {
			_, row := out.Row(at)
			m.each(rows[at], func(j int, value float64) {
				if place := to.target[j]; place != dropped {
					row[place] = value
				}
			})
			if to.intercept {
				row[to.columns-1] = 1
			}
		}
	})
	return out
}

func (m *Matrix) sparseCopy(rows []int, to shape) Matrix {
	size := len(rows)
	for _, i := range rows {
		_, values := m.Row(i)
		size += countNonzeros(values)
	}
	out := newSparse(len(rows), to.columns, size)
	for _, i := range rows {
		m.each(i, func(j int, value float64) {
			if place := to.target[j]; place != dropped {
				out.add(place, value)
			}
		})
		if to.intercept {
			out.add(int32(to.columns-1), 1)
		}
		out.endRow()
	}
	return out
}

// newSparse makes room for a sparse matrix that add and endRow then fill.
func newSparse(rows, columns, nonzeros int) Matrix {
	return Matrix{
		Rows: rows, Columns: columns,
		Values:  make([]float64, 0, nonzeros),
		Indices: make([]int32, 0, nonzeros),
		Starts:  make([]int, 1, rows+1),
	}
}

func (m *Matrix) add(column int32, value float64) {
	m.Indices = append(m.Indices, column)
	m.Values = append(m.Values, value)
}

func (m *Matrix) endRow() { m.Starts = append(m.Starts, len(m.Values)) }

func allRows(count int) []int {
	rows := make([]int, count)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

func pick[T any](items []T, places []int) []T {
	picked := make([]T, len(places))
	for at, i := range places {
		picked[at] = items[i]
	}
	return picked
}

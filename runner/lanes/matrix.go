package lanes

import "tracker/runner/dataset"

// Matrix views vectors as the entries of a matrix.
type Matrix struct {
	data                    *float64
	Rows, Columns, Width    int
	rowStride, columnStride int  // in float64s
	shared                  bool // an entry is one number, the same in every lane
}

// Matrix views the first vectors as the rows of a matrix, which begin so many vectors apart.
func (a Array) Matrix(rows, columns, apart int) Matrix {
	data := a.start(max(0, (rows-1)*apart+columns), a.Width)
	return Matrix{
		data: data, Rows: rows, Columns: columns, Width: a.Width, rowStride: apart * a.step(), columnStride: a.step(),
	}
}

// Repeated views a as each of the columns of a matrix.
func (a Array) Repeated(columns int) Matrix {
	return Matrix{data: a.data, Rows: a.Count, Columns: columns, Width: a.Width, rowStride: a.step()}
}

// DenseRows views count rows of data, from the given one on.
func DenseRows(a *dataset.Matrix, from, count int) Matrix {
	data := first(a.Values[from*a.Columns:], count*a.Columns)
	return Matrix{data: data, Rows: count, Columns: a.Columns, rowStride: a.Columns, columnStride: 1, shared: true}
}

// T is the transpose.
func (m Matrix) T() Matrix {
	m.Rows, m.Columns = m.Columns, m.Rows
	m.rowStride, m.columnStride = m.columnStride, m.rowStride
	return m
}

// Filled has the first lanes of v for every entry, in the shape of m.
func (m Matrix) Filled(v []float64) Matrix {
	return Matrix{data: first(v, m.Width), Rows: m.Rows, Columns: m.Columns, Width: m.Width}
}

// MultiplyMatrices sets out = start + a·b. Only b may be data, and the rows of out have no gaps.
func (k *Kernels) MultiplyMatrices(out, start, a, b Matrix) {
	w := out.Width
	sizesFit := a.Rows == out.Rows && a.Columns == b.Rows && b.Columns == out.Columns &&
		start.Rows == out.Rows && start.Columns == out.Columns
	if !sizesFit || out.columnStride != w || start.Width != w || a.Width != w || b.Width != w && !b.shared {
		panic("lanes: matrices differ in shape")
	}
	product := k.sets[w].MatrixProduct
	if b.shared {
		product = k.sets[w].DataProduct
	}
	product(out.data, out.rowStride, start.data, start.rowStride, start.columnStride,
		a.data, a.rowStride, a.columnStride, b.data, b.rowStride, b.columnStride, out.Rows, out.Columns, a.Columns, w)
}

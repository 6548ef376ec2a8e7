// Package dataset turns data files into a matrix and labels. Its files are named by their step:
//
//	file*     open a file, unpack it and tell its format
//	format_*  read one format: LIBSVM and NumPy as numbers, and every kind of table as records of cells
//	table*    turn those cells into features and a label
//	the rest  prepare the numbers: labels, hold-out, scaling and storage
package dataset

// Matrix is a data matrix, held densely or as compressed sparse rows.
type Matrix struct {
	Rows, Columns int
	Values        []float64 // row after row
	Starts        []int     // sparse only: row i is Values[Starts[i]:Starts[i+1]]
	Indices       []int32   // sparse only: each value's column, rising within a row
}

// Sparse reports whether only the non-zeros are held.
func (m *Matrix) Sparse() bool { return m.Starts != nil }

// Row returns row i's values and, for a sparse matrix, their columns.
func (m *Matrix) Row(i int) (indices []int32, values []float64) {
	if !m.Sparse() {
		return nil, m.Values[i*m.Columns : (i+1)*m.Columns]
	}
	from, to := m.Starts[i], m.Starts[i+1]
	return m.Indices[from:to], m.Values[from:to]
}

// Dense returns every entry, row after row. A dense matrix gives its own Values.
func (m *Matrix) Dense() []float64 {
	if !m.Sparse() {
		return m.Values
	}
	dense := make([]float64, m.Rows*m.Columns)
	for i := range m.Rows {
		indices, values := m.Row(i)
		for k, j := range indices {
			dense[i*m.Columns+int(j)] = values[k]
		}
	}
	return dense
}

// Examples are rows with their labels.
type Examples struct {
	Matrix
	Labels []float64
}

// Column describes one stored column. Columns that no training row uses are not stored, but for a network or an edge.
type Column struct {
	Feature int64 // from 1
	Name    string
	// The stored value is (original − Shift) / Scale.
	Shift, Scale float64
	Intercept    bool
}

// Dataset is data as a model sees it: scaled, split and labelled. Its storage, dense or sparse,
// follows from its numbers alone, so the same numbers give the same runs from any kind of file.
type Dataset struct {
	Train    Examples
	Test     *Examples // nil without test data; it has Train's columns
	Columns  []Column
	Features int64      // counts the columns that no row uses too
	Classes  []string   // the names of the labels 0, 1, … of many classes; else nil
	Edges    [][2]int32 // pairs of columns, where the source has a chain or a file of edges
	Notes    []string   // how the files were understood
}

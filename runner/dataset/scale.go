package dataset

import (
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"tracker/runner/mistake"
)

// The float64 conversions in this file forbid fused multiply-add, so every processor gets the same bits.

// sizeBits returns the bits of |value|. They are in the order of the sizes, and compare without a branch.
func sizeBits(value float64) uint64 { return math.Float64bits(value) &^ (1 << 63) }

// magnitude returns a power of two near the size with the given bits. Dividing by it is exact and keeps squares in range.
func magnitude(largest uint64) float64 {
	_, exponent := math.Frexp(math.Float64frombits(largest))
	return math.Ldexp(1, exponent-1)
}

// scaleRows gives every row that is not empty unit length.
func (m *Matrix) scaleRows() {
	shareOut(m.Rows, len(m.Values), func(from, to int) {
		for i := from; i < to; i++ {
			_, row := m.Row(i)
			scaleRow(row)
		}
	})
}

func scaleRow(row []float64) {
	var largest uint64
	for _, value := range row {
		largest = max(largest, sizeBits(value))
	}
	if largest == 0 {
		return
	}
	unit, squares := magnitude(largest), 0.0
	for k := range row {
		row[k] /= unit
		squares += float64(row[k] * row[k])
	}
	length := math.Sqrt(squares)
	for k := range row {
		row[k] /= length
	}
}

// measureColumns sets each column's Shift and Scale to its mean and standard deviation over the
// given rows of a dense matrix. A constant column is shifted to exactly zero.
func (m *Matrix) measureColumns(rows []int, columns []Column) {
	shareOut(m.Columns, len(m.Values), func(from, to int) {
		measure(rows, func(i int) []float64 { return m.Values[i*m.Columns:][from:to] }, columns[from:to])
	})
}

func measure(rows []int, row func(i int) []float64, columns []Column) {
	type moments struct {
		largest, differences       uint64 // as sizeBits
		unit, first, mean, squares float64
	}
	found, first, count := make([]moments, len(columns)), row(rows[0]), float64(len(rows))
	for _, i := range rows {
		for j, value := range row(i) {
			f := &found[j]
			f.largest, f.differences = max(f.largest, sizeBits(value)), f.differences|sizeBits(value-first[j])
		}
	}
	for j := range found {
		found[j].unit = magnitude(found[j].largest)
		found[j].first = first[j] / found[j].unit
	}
	// Summing the distances from the first row keeps the digits of a column far from zero.
	for _, i := range rows {
		for j, value := range row(i) {
			f := &found[j]
			f.mean += value/f.unit - f.first
		}
	}
	for j := range found {
		found[j].mean = found[j].mean/count + found[j].first
	}
	for _, i := range rows {
		for j, value := range row(i) {
			f := &found[j]
			distance := value/f.unit - f.mean
			f.squares += float64(distance * distance)
		}
	}
	for j, f := range found {
		columns[j].Shift, columns[j].Scale = first[j], 1
		if deviation := math.Sqrt(f.squares/count) * f.unit; f.differences != 0 && deviation > 0 {
			columns[j].Shift, columns[j].Scale = f.mean*f.unit, deviation
		}
	}
}

// scaleColumns applies the columns' Shift and Scale to a dense matrix.
func (m *Matrix) scaleColumns(columns []Column, where string) error {
	shareOut(m.Rows, len(m.Values), func(from, to int) {
		for i := from; i < to; i++ {
			_, row := m.Row(i)
			for j := range row {
				row[j] = (row[j] - columns[j].Shift) / columns[j].Scale
			}
		}
	})
	if at := slices.IndexFunc(m.Values, func(value float64) bool { return math.Abs(value) > math.MaxFloat64 }); at >= 0 {
		return mistake.Errorf("%s: column %s has a value too large to scale", where, columns[at%m.Columns].Name)
	}
	return nil
}

// checkCentring refuses to fill in the zeros of wide sparse data.
func checkCentring(rows, columns, held int, where string) error {
	size := 8 * int64(rows) * int64(columns)
	if size > dataLimit() || size > centringAllowance && size > centringGrowth*8*int64(held) {
		return mistake.Errorf(`%s: scale = "columns" would fill in the zeros of this %s × %s matrix, which then takes %s; use scale = "rows"`,
			where, humanize.Comma(int64(rows)), humanize.Comma(int64(columns)), humanize.Bytes(uint64(size)))
	}
	return nil
}

// OriginalWeights turns weights on the stored columns into weights on the data's own units. Centring
// moves a constant into the intercept, which is then listed even if the problem has none. Scaled
// rows cannot be undone: those weights apply to rows of unit length.
func (d *Dataset) OriginalWeights(x []float64) (names []string, weights []float64) {
	constant, hasConstant := 0.0, false
	for j, column := range d.Columns {
		if column.Intercept {
			constant, hasConstant = constant+x[j], true
			continue
		}
		weight := x[j] / column.Scale
		names, weights = append(names, column.Name), append(weights, weight)
		if column.Shift != 0 {
			constant, hasConstant = constant-float64(weight*column.Shift), true
		}
	}
	if hasConstant {
		names, weights = append(names, interceptName), append(weights, constant)
	}
	return names, weights
}

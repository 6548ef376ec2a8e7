package dataset

import (
	"math"

	"github.com/dustin/go-humanize"

	"tracker/runner/mistake"
)

// The float64 conversions in this file forbid fused multiply-add, so every processor gets the same bits.

// magnitude returns a power of two near largest. Dividing by it is exact and keeps squares in range.
func magnitude(largest float64) float64 {
	_, exponent := math.Frexp(largest)
	return math.Ldexp(1, exponent-1)
}

// scaleRows gives every row that is not empty unit length.
func (m *Matrix) scaleRows() {
	for i := range m.Rows {
		_, row := m.Row(i)
		largest := 0.0
		for _, value := range row {
			if size := math.Abs(value); size > largest {
				largest = size
			}
		}
		if largest == 0 {
			continue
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
}

// measureColumns sets each column's Shift and Scale to its mean and standard deviation over the
// given rows of a dense matrix. A constant column is shifted to exactly zero.
func (m *Matrix) measureColumns(rows []int, columns []Column) {
	type moments struct {
		unit, mean, squares float64
		varies              bool
	}
	found := make([]moments, m.Columns)
	_, first := m.Row(rows[0])
	count := float64(len(rows))
	for _, i := range rows {
		_, row := m.Row(i)
		for j, value := range row {
			found[j].unit = max(found[j].unit, math.Abs(value))
			found[j].varies = found[j].varies || value != first[j]
		}
	}
	for j := range found {
		found[j].unit = magnitude(found[j].unit)
	}
	// Summing the distances from the first row keeps the digits of a column far from zero.
	for _, i := range rows {
		_, row := m.Row(i)
		for j, value := range row {
			found[j].mean += value/found[j].unit - first[j]/found[j].unit
		}
	}
	for j := range found {
		found[j].mean = found[j].mean/count + first[j]/found[j].unit
	}
	for _, i := range rows {
		_, row := m.Row(i)
		for j, value := range row {
			distance := value/found[j].unit - found[j].mean
			found[j].squares += float64(distance * distance)
		}
	}
	for j, f := range found {
		columns[j].Shift, columns[j].Scale = first[j], 1
		if deviation := math.Sqrt(f.squares/count) * f.unit; f.varies && deviation > 0 {
			columns[j].Shift, columns[j].Scale = f.mean*f.unit, deviation
		}
	}
}

// scaleColumns applies the columns' Shift and Scale to a dense matrix.
func (m *Matrix) scaleColumns(columns []Column, where string) error {
	for i := range m.Rows {
		_, row := m.Row(i)
		for j := range row {
			row[j] = (row[j] - columns[j].Shift) / columns[j].Scale
			if math.IsInf(row[j], 0) {
				return mistake.Errorf("%s: column %s has a value too large to scale", where, columns[j].Name)
			}
		}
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

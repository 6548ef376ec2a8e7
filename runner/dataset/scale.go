package dataset

import "math"

// sizeBits returns the bits of |value|. They are in the order of the sizes, and compare without a branch.
func sizeBits(value float64) uint64 { return math.Float64bits(value) &^ (1 << 63) }

// magnitude returns a power of two near the size with the given bits.
// Dividing by it is exact and keeps squares in range.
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
	unit := magnitude(largest)
	squares := 0.0
	for k := range row {
		row[k] /= unit
		squares += float64(row[k] * row[k])
	}
	length := math.Sqrt(squares)
	for k := range row {
		row[k] /= length
	}
}

// OriginalWeights turns weights on the stored columns into weights on the data's own units. Centring
// moves a constant into the intercept, which is then listed even if the problem has none. Scaled
// rows cannot be undone: those weights apply to rows of unit length.
func (d *Dataset) OriginalWeights(x []float64) (names []string, weights []float64) {
	constant := 0.0
	hasConstant := false
	for j, column := range d.Columns {
		if column.Intercept {
			constant += x[j]
			hasConstant = true
			continue
		}
		weight := x[j] / column.Scale
		names = append(names, column.Name)
		weights = append(weights, weight)
		if column.Shift != 0 {
			constant -= float64(weight * column.Shift)
			hasConstant = true
		}
	}
	if hasConstant {
		names = append(names, interceptName)
		weights = append(weights, constant)
	}
	return names, weights
}

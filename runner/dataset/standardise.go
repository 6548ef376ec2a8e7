package dataset

import (
	"math"
	"slices"

	"tracker/runner/support/mistake"
)

// Both bounds are shares, so that more rows of the same data give the same model.
const (
	// Every column is centred if that makes the data at most so many times larger.
	centringGrowth = 12
	// Otherwise those are that fill this share of the rows. In the others the mean is under one deviation.
	centredShare = 0.4
)

// roundingSpread is how far apart, for their size, a few sums or a spreadsheet's 15 digits leave equal numbers.
const roundingSpread = 0x1p-46

// standardise gives the columns variance 1 over the measured rows, and mean 0 unless they are to stay sparse.
func standardise(all, test *sample, measured []int) error {
	centred, keptSparse := chooseCentred(all.columnCounts(measured), len(measured))
	if keptSparse > 0 {
		all.note("scaled but not centred, to stay sparse: %s", count(keptSparse, "feature"))
	}
	for _, part := range []*sample{all, test} {
		if part == nil {
			continue
		}
		if err := part.storeZeros(centred, keptSparse > 0); err != nil {
			return err
		}
		if part == all {
			for j, m := range all.measureColumns(measured) {
				all.columns[j].Shift, all.columns[j].Scale = m.standardisation()
				if _, found := slices.BinarySearch(centred, int32(j)); !found {
					all.columns[j].Shift = 0
				}
			}
		}
		if err := part.scaleColumns(all.columns, part.name); err != nil {
			return err
		}
	}
	return nil
}

// chooseCentred returns the columns to centre, from their counts of non-zeros, and how many others are in use.
func chooseCentred(counts []int, rows int) (centred []int32, keptSparse int) {
	used, nonzeros := 0, 0
	for _, count := range counts {
		used += min(count, 1)
		nonzeros += count
	}
	centreAll := rows*used <= centringGrowth*nonzeros
	for j, count := range counts {
		switch {
		case count == 0:
		case centreAll || float64(count) >= centredShare*float64(rows):
			centred = append(centred, int32(j))
		default:
			keptSparse++
		}
	}
	return centred, keptSparse
}

// storeZeros gives the zeros of the centred columns a place, in a sparse or a dense matrix.
func (s *sample) storeZeros(centred []int32, sparse bool) error {
	room := newBudget(s.name)
	if !sparse {
		if err := room.spend(8 * int64(s.Rows) * int64(s.Columns)); err != nil {
			return err
		}
		s.Matrix = s.reshape(allRows(s.Rows), shape{target: sameColumns(s.Columns), columns: s.Columns})
		return nil
	}
	counts := s.columnCounts(allRows(s.Rows))
	size := s.Nonzeros()
	for _, j := range centred {
		size += s.Rows - counts[j]
	}
	if err := room.spend(12 * int64(size)); err != nil {
		return err
	}
	filled := newSparse(s.Rows, s.Columns, size)
	for i := range s.Rows {
		ahead := centred
		s.each(i, func(j int, value float64) {
			for ; len(ahead) > 0 && int(ahead[0]) <= j; ahead = ahead[1:] {
				if int(ahead[0]) < j {
					filled.add(ahead[0], 0)
				}
			}
			filled.add(int32(j), value)
		})
		for _, j := range ahead {
			filled.add(j, 0)
		}
		filled.endRow()
	}
	s.Matrix = filled
	return nil
}

// moments describes a column. first, mean and variance are in its unit, which keeps squares in range.
type moments struct {
	stored                      int
	least, greatest             float64
	unit, first, mean, variance float64
}

// standardisation returns the column's Shift and Scale. An infinite scale makes a constant column zero.
func (m moments) standardisation() (shift, scale float64) {
	shift, scale = m.mean*m.unit, math.Sqrt(m.variance)*m.unit
	size := max(math.Abs(m.least), math.Abs(m.greatest))
	exact := size < 1<<53 && m.least == math.Trunc(m.least) && m.greatest == math.Trunc(m.greatest)
	if scale == 0 || !exact && m.greatest-m.least <= roundingSpread*size {
		return shift, math.Inf(1)
	}
	return shift, scale
}

// measureColumns finds each column's moments over the given rows.
func (m *Matrix) measureColumns(rows []int) []moments {
	found := make([]moments, m.Columns)
	if m.Sparse() {
		measure(rows, m.Row, found)
		return found
	}
	shareOut(m.Columns, len(m.Values), func(from, to int) {
		measure(rows, func(i int) ([]int32, []float64) { return nil, m.Values[i*m.Columns:][from:to] }, found[from:to])
	})
	return found
}

func measure(rows []int, row func(i int) ([]int32, []float64), found []moments) {
	for _, i := range rows {
		indices, values := row(i)
		for k, value := range values {
			f := &found[columnAt(indices, k)]
			if f.stored == 0 {
				f.first, f.least, f.greatest = value, value, value
			}
			f.stored++
			if value < f.least {
				f.least = value
			}
			if value > f.greatest {
				f.greatest = value
			}
		}
	}
	for j := range found {
		f := &found[j]
		if f.stored < len(rows) {
			f.first = 0
			f.least = min(f.least, 0)
			f.greatest = max(f.greatest, 0)
		}
		f.unit = magnitude(max(sizeBits(f.least), sizeBits(f.greatest)))
		f.first /= f.unit
	}
	// Summing the distances from the first row keeps the digits of a column far from zero.
	for _, i := range rows {
		indices, values := row(i)
		for k, value := range values {
			f := &found[columnAt(indices, k)]
			f.mean += value/f.unit - f.first
		}
	}
	for j := range found {
		f := &found[j]
		f.mean = f.mean/float64(len(rows)) + f.first
		f.variance = float64(len(rows)-f.stored) * f.mean * f.mean
	}
	for _, i := range rows {
		indices, values := row(i)
		for k, value := range values {
			f := &found[columnAt(indices, k)]
			distance := value/f.unit - f.mean
			f.variance += float64(distance * distance)
		}
	}
	for j := range found {
		found[j].variance /= float64(len(rows))
	}
}

// scaleColumns applies the columns' Shift and Scale to the stored values.
func (m *Matrix) scaleColumns(columns []Column, where string) error {
	shareOut(m.Rows, len(m.Values), func(from, to int) {
		for i := from; i < to; i++ {
			indices, values := m.Row(i)
			for k, value := range values {
				column := &columns[columnAt(indices, k)]
				values[k] = (value - column.Shift) / column.Scale
			}
		}
	})
	for i := range m.Rows {
		indices, values := m.Row(i)
		if k := slices.IndexFunc(values, func(value float64) bool { return math.Abs(value) > math.MaxFloat64 }); k >= 0 {
			return mistake.Errorf("%s: column %s has a value too large to scale", where, columns[columnAt(indices, k)].Name)
		}
	}
	return nil
}

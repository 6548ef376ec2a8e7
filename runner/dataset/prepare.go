package dataset

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"tracker/runner/mistake"
)

const interceptName = "intercept"

// prepare scales, splits and stores a sample, and uses it up. test may be nil. draw, if not nil,
// makes the labels from the scaled rows.
func prepare(all, test *sample, draw func(*Matrix) []float64, s Source) (*Dataset, error) {
	training, heldOut, err := splitRows(all, s)
	if err != nil {
		return nil, err
	}
	if s.Scale == "rows" {
		all.scaleRows()
		if test != nil {
			test.scaleRows()
		}
	}
	if test != nil {
		test.adoptColumns(all)
	}
	if s.Scale == "columns" {
		if err := standardise(all, test, training); err != nil {
			return nil, err
		}
	}
	if draw != nil {
		all.labels = draw(&all.Matrix)
	}

	d := &Dataset{Features: all.features, Notes: all.notes}
	to := d.chooseColumns(all, training, s.Intercept)
	if to.columns == 0 {
		return nil, mistake.Errorf("%s: no feature varies in the training rows, so there is nothing to fit", all.name)
	}
	d.Train = Examples{all.reshape(training, to), pick(all.labels, training)}
	if test != nil {
		all, heldOut = test, allRows(test.Rows)
		d.Notes = append(d.Notes, test.notes...)
	}
	if len(heldOut) > 0 {
		if !to.sparse && all.Sparse() {
			if err := newBudget(all.name).spend(8 * int64(len(heldOut)) * int64(to.columns)); err != nil {
				return nil, err
			}
		}
		d.Test = &Examples{all.reshape(heldOut, to), pick(all.labels, heldOut)}
	}
	return d, nil
}

// splitRows draws the rows to hold out. Both parts keep the file's order.
func splitRows(all *sample, s Source) (training, heldOut []int, err error) {
	if s.Holdout == 0 {
		return allRows(all.Rows), nil, nil
	}
	wanted := int(math.Round(s.Holdout * float64(all.Rows)))
	if wanted < 1 || wanted >= all.Rows {
		return nil, nil, mistake.Errorf("%s: holdout = %g sets aside %d of %s; both parts need at least one",
			all.name, s.Holdout, wanted, count(all.Rows, "row"))
	}
	// PCG's stream is fixed, where the shuffles of math/rand may change between releases.
	random := rand.NewPCG(uint64(s.Seed), holdoutStream)
	for i := range all.Rows {
		if random.Uint64()%uint64(all.Rows-i) < uint64(wanted-len(heldOut)) {
			heldOut = append(heldOut, i)
		} else {
			training = append(training, i)
		}
	}
	all.note("%s held out for testing, %s for training", count(len(heldOut), "row"), count(len(training), "row"))
	return training, heldOut, nil
}

// holdoutStream keeps the hold-out apart from other draws with the same seed.
const holdoutStream = 0x686f6c646f7574

// adoptColumns gives a test sample the training sample's columns, by feature number.
func (s *sample) adoptColumns(train *sample) {
	to := shape{target: make([]int32, s.Columns), columns: train.Columns, sparse: s.Sparse() || s.Columns < train.Columns}
	unknown := 0
	for j, column := range s.columns {
		place, found := slices.BinarySearchFunc(train.columns, column.Feature, func(c Column, feature int64) int {
			return cmp.Compare(c.Feature, feature)
		})
		if !found {
			place = dropped
			unknown++
		}
		to.target[j] = int32(place)
	}
	if unknown > 0 {
		s.note("left out %s that the training file does not use", count(unknown, "feature"))
	}
	s.Matrix, s.columns = s.reshape(allRows(s.Rows), to), train.columns
}

// standardise gives the columns mean 0 and variance 1 over the training rows.
func standardise(all, test *sample, training []int) error {
	for _, part := range []*sample{all, test} {
		if part == nil {
			continue
		}
		if err := checkCentring(part.Rows, part.Columns, len(part.Values), part.name); err != nil {
			return err
		}
		part.Matrix = part.reshape(allRows(part.Rows), shape{target: sameColumns(part.Columns), columns: part.Columns})
		if part == all {
			all.measureColumns(training, all.columns)
		}
		if err := part.scaleColumns(all.columns, part.name); err != nil {
			return err
		}
	}
	return nil
}

// chooseColumns keeps the columns that a training row uses, and settles the storage.
func (d *Dataset) chooseColumns(all *sample, training []int, intercept bool) shape {
	to := shape{target: make([]int32, all.Columns), intercept: intercept}
	d.Columns = make([]Column, 0, all.Columns+1)
	var nonzeros int
	var constant []string
	for j, used := range all.columnCounts(training) {
		to.target[j] = dropped
		if used > 0 {
			to.target[j] = int32(len(d.Columns))
			d.Columns = append(d.Columns, all.columns[j])
			nonzeros += used
		} else if all.columns[j].Shift != 0 {
			constant = append(constant, all.columns[j].Name)
		}
	}
	if len(constant) > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("%s: constant, and so zero once centred: %s", all.name, list(constant)))
	}
	if intercept {
		d.Features++
		d.Columns = append(d.Columns, Column{Feature: d.Features, Name: interceptName, Scale: 1, Intercept: true})
		nonzeros += len(training)
	}
	to.columns = len(d.Columns)
	to.sparse = 4*nonzeros < len(training)*to.columns
	return to
}

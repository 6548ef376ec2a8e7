package dataset

import (
	"fmt"

	"tracker/runner/support/mistake"
)

const interceptName = "intercept"

// scale scales a sample and its test sample, which may be nil. Columns are measured over the given rows.
func scale(all, test *sample, measured []int, how string) error {
	if how == "rows" {
		all.scaleRows()
		if test != nil {
			test.scaleRows()
		}
	}
	if test != nil {
		test.adoptColumns(all)
	}
	if how == "columns" {
		return standardise(all, test, measured)
	}
	return nil
}

// store makes a data set of a scaled sample, and uses it up.
// It tests on the rows held out, or on test if that is not nil.
func store(all, test *sample, training, heldOut []int, s Source) (*Dataset, error) {
	d := &Dataset{Features: all.features, Classes: all.classes, Notes: all.notes}
	to, nonzeros := d.chooseColumns(all, training, s)
	if nonzeros == 0 {
		return nil, mistake.Errorf("%s: no feature varies in the training rows, so there is nothing to fit", all.name)
	}
	d.Edges = storedEdges(d.Columns, all.edges)
	d.Train = Examples{all.reshape(training, to), pick(all.labels, training)}
	if test != nil {
		all = test
		heldOut = allRows(test.Rows)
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

// adoptColumns gives a test sample the training sample's columns, by feature number.
func (s *sample) adoptColumns(train *sample) {
	to := shape{target: make([]int32, s.Columns), columns: train.Columns, sparse: s.Sparse() || s.Columns < train.Columns}
	unknown := 0
	for j, column := range s.columns {
		place, found := placeOf(train.columns, column.Feature)
		if !found {
			place = dropped
			unknown++
		}
		to.target[j] = int32(place)
	}
	if unknown > 0 {
		s.note("left out %s that the training file does not use", count(unknown, "feature"))
	}
	s.Matrix = s.reshape(allRows(s.Rows), to)
	s.columns = train.columns
}

// Pick returns some of the examples, whose rows must be given in order.
func (e *Examples) Pick(rows []int) Examples {
	same := shape{target: sameColumns(e.Columns), columns: e.Columns, sparse: e.Sparse()}
	return Examples{e.reshape(rows, same), pick(e.Labels, rows)}
}

// addUnusedFeatures gives a column to each feature number that the file skips.
func (s *sample) addUnusedFeatures() error {
	if int64(s.Columns) == s.features {
		return nil
	}
	if err := newBudget(s.name).spend(columnBytes * s.features); err != nil {
		return err
	}
	to := shape{target: make([]int32, s.Columns), columns: int(s.features), sparse: true}
	columns := matrixSample(s.name, Matrix{Columns: to.columns}).columns
	for j, column := range s.columns {
		to.target[j] = int32(column.Feature - 1)
		columns[column.Feature-1] = column
	}
	s.Matrix = s.reshape(allRows(s.Rows), to)
	s.columns = columns
	return nil
}

// chooseColumns keeps the columns that a training row uses or that are in an edge, and settles the storage.
func (d *Dataset) chooseColumns(all *sample, training []int, s Source) (to shape, nonzeros int) {
	to = shape{target: make([]int32, all.Columns), intercept: s.Intercept}
	d.Columns = make([]Column, 0, all.Columns+1)
	var constant []string
	for j, used := range all.columnCounts(training) {
		to.target[j] = dropped
		if used > 0 || s.EveryFeature || all.inEdge(all.columns[j]) {
			to.target[j] = int32(len(d.Columns))
			d.Columns = append(d.Columns, all.columns[j])
			nonzeros += used
		}
		if used == 0 && all.columns[j].Shift != 0 {
			constant = append(constant, all.columns[j].Name)
		}
	}
	if len(constant) > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("%s: constant, and so zero once centred: %s", all.name, list(constant)))
	}
	if s.Intercept {
		d.Features++
		d.Columns = append(d.Columns, Column{Feature: d.Features, Name: interceptName, Scale: 1, Intercept: true})
		nonzeros += len(training)
	}
	to.columns = len(d.Columns)
	to.sparse = 4*nonzeros < len(training)*to.columns
	return to, nonzeros
}

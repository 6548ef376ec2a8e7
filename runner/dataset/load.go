package dataset

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"

	"tracker/runner/support/mistake"
)

// Source says where data comes from and how to prepare it.
type Source struct {
	Data, Test string
	Sheet      string // of a workbook; "" for its largest
	Holdout    float64
	Seed       int64  // draws the hold-out
	Target     string // a column's name, or its number from 1
	Ignore     []string
	Decimal    string // a table's decimal mark, "." or ","; "" to tell from its numbers
	Missing    string // Fill, or "" to leave out the rows of a table that have a missing cell
	Positive   []string
	Scale      string // "", "none", "rows" or "columns"
	Intercept  bool
	Labels     LabelKind
	// EveryFeature stores a column for the features that no training row uses too.
	EveryFeature bool
	Chain        bool   // joins each feature to the next
	Edges        string // a table of the pairs of features to join

	trainingSheet string // while Test is read: the sheet that the training rows came from, if any
}

// testsOnOwnFile reports whether Test is the very file Data.
func (s Source) testsOnOwnFile() bool {
	data, dataErr := os.Stat(s.Data)
	test, testErr := os.Stat(s.Test)
	return dataErr == nil && testErr == nil && os.SameFile(data, test)
}

// sample is one file's rows as read, before they are prepared.
type sample struct {
	Matrix
	name     string
	columns  []Column
	features int64
	labels   []float64
	words    []string   // where labels are text: the words, in order, that they index
	letters  letterCase // of those words
	classes  []string   // the names of many classes, once the labels number them
	lines    []int      // each row's line; nil where the file has no lines
	unit     string     // what lines counts, if not lines of text
	ownTest  *sample    // the test rows that the same file holds
	leftOut  int        // rows with a missing cell
	hasGaps  bool       // some values are NaN, to be filled
	notes    []string

	indexOffset int64      // a feature's number less its index in a LIBSVM file
	edges       [][2]int64 // pairs of features
	joined      []int64    // the features in those, in order
}

func (s *sample) note(format string, args ...any) {
	s.notes = append(s.notes, s.name+": "+fmt.Sprintf(format, args...))
}

// place names row i for a message.
func (s *sample) place(i int) string {
	if s.lines == nil {
		return fmt.Sprint("row ", i+1)
	}
	return fmt.Sprint(cmp.Or(s.unit, "line"), " ", s.lines[i])
}

func numberedColumn(feature, label int64) Column {
	return Column{Feature: feature, Name: strconv.FormatInt(label, 10), Scale: 1}
}

// matrixSample numbers a matrix's columns from 1.
func matrixSample(name string, m Matrix) *sample {
	s := &sample{Matrix: m, name: name, features: int64(m.Columns), columns: make([]Column, m.Columns)}
	for j := range s.columns {
		s.columns[j] = numberedColumn(int64(j+1), int64(j+1))
	}
	return s
}

// A reader reads a training file and then, in the same terms, a test file.
type reader interface {
	read(ctx context.Context, f *file) (*sample, error)
}

func newReader(f *file, s Source) (reader, error) {
	switch {
	case s.Sheet != "" && (f.format != Table || f.archive == nil):
		return nil, mistake.Errorf("%s: `sheet` is for .xlsx workbooks, and this is none; leave it out", f.name)
	case f.format == Table:
		return &tableReader{source: s}, nil
	case s.Target != "" || len(s.Ignore) > 0:
		return nil, mistake.Errorf("%s: `target` and `ignore` are for tables, but this is a %s file; leave them out",
			f.name, f.format)
	case f.format == NumPy:
		return &numpyReader{wantsTest: s.Test == "" && s.Holdout == 0}, nil
	}
	return &libsvmReader{}, nil
}

// Load reads and prepares data files.
func Load(ctx context.Context, s Source) (*Dataset, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	f, err := open(ctx, s.Data)
	if err != nil {
		return nil, err
	}
	defer f.close()
	r, err := newReader(f, s)
	if err != nil {
		return nil, err
	}
	train, err := r.read(ctx, f)
	if err != nil {
		return nil, err
	}
	if err := train.join(ctx, s); err != nil {
		return nil, err
	}
	test := train.ownTest
	if s.Test != "" {
		if test, err = readTest(ctx, s.Test, r, f.format); err != nil {
			return nil, err
		}
	}
	if err := settleLabels(train, test, s); err != nil {
		return nil, err
	}
	return prepare(train, test, s)
}

// prepare splits, scales and stores a labelled sample, and uses it up. test may be nil.
func prepare(train, test *sample, s Source) (*Dataset, error) {
	training, heldOut, err := splitRows(train, s)
	if err != nil {
		return nil, err
	}
	fillGaps(train, test, training)
	if s.EveryFeature {
		if err := train.addUnusedFeatures(); err != nil {
			return nil, err
		}
	}
	if err := scale(train, test, training, s.Scale); err != nil {
		return nil, err
	}
	return store(train, test, training, heldOut, s)
}

func readTest(ctx context.Context, path string, r reader, format Format) (*sample, error) {
	f, err := open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.close()
	if f.format != format {
		return nil, mistake.Errorf("%s: this is a %s file, but the training data is a %s file; save both in one format",
			f.name, f.format, format)
	}
	return r.read(ctx, f)
}

// FromMatrix prepares synthetic data, and may overwrite m. labels draws one label a row from the
// scaled matrix, which still has all of m's rows and columns. They are used as drawn.
func FromMatrix(ctx context.Context, m Matrix, labels func(scaled *Matrix) []float64, s Source) (*Dataset, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	// The hold-out follows the labels, and they follow the scaled rows, so all rows are measured.
	all := matrixSample("synthetic data", m)
	if err := all.join(ctx, s); err != nil {
		return nil, err
	}
	if err := scale(all, nil, allRows(all.Rows), s.Scale); err != nil {
		return nil, err
	}
	all.labels = labels(&all.Matrix)
	if err := all.checkVariety(s.Labels); err != nil {
		return nil, mistake.Errorf("%w; give it more rows, or another data_seed", err)
	}
	if s.Labels == ManyClasses {
		for _, label := range all.distinctLabels() {
			all.classes = append(all.classes, spell(label))
		}
		all.note("%s, numbered from 0", count(len(all.classes), "class"))
	}
	training, heldOut, err := splitRows(all, s)
	if err != nil {
		return nil, err
	}
	return store(all, nil, training, heldOut, s)
}

func (s Source) check() error {
	switch {
	case s.Scale != "" && s.Scale != "none" && s.Scale != "rows" && s.Scale != "columns":
		return mistake.Errorf(`scale is %q, but must be "none", "rows" or "columns"`, s.Scale)
	case s.Decimal != "" && s.Decimal != "." && s.Decimal != ",":
		return mistake.Errorf(`decimal is %q, but must be "." or ","`, s.Decimal)
	case s.Missing != "" && s.Missing != Fill:
		return mistake.Errorf(`missing is %q, but must be "drop" or "fill"`, s.Missing)
	case !(s.Holdout >= 0 && s.Holdout < 1):
		return mistake.Errorf("holdout is %g, but must be a share between 0 and 1", s.Holdout)
	case s.Holdout != 0 && s.Test != "":
		return mistake.Errorf("give `test` or `holdout`, not both")
	case len(s.Positive) > 0 && s.Labels != TwoClasses:
		return mistake.Errorf("`positive` is for logistic models only")
	}
	return nil
}

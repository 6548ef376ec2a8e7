package dataset

import (
	"context"
	"fmt"
	"slices"

	"tracker/runner/support/mistake"
)

// tableReader reads tables of any format. It learns the fields from the training file.
type tableReader struct {
	source  Source
	fields  []field  // the features, then the label
	names   []string // the training file's columns, folded; "" where they have no name
	decimal string
}

// field is a column of the training file that is in use.
type field struct {
	number     int
	label      string
	isText     bool
	letters    letterCase
	categories categories
}

func (r *tableReader) read(ctx context.Context, f *file) (*sample, error) {
	training := r.fields == nil
	t, err := f.openTable(f, r.source)
	if err != nil {
		return nil, err
	}
	choose := r.matchColumns
	if training {
		choose = r.chooseColumns
	}
	used, err := choose(t)
	if err != nil {
		return nil, err
	}
	for _, c := range t.columns {
		c.unread = true
	}
	for _, c := range used {
		c.unread = false
	}
	if err := t.readCells(ctx); err != nil {
		return nil, err
	}
	if training {
		if used, err = t.withoutIdle(used); err != nil {
			return nil, err
		}
	}
	needed := used
	if r.source.Missing == Fill {
		needed = used[len(used)-1:]
	}
	rows, err := t.keptRows(needed)
	if err != nil {
		return nil, err
	}
	if err := t.checkNoTotal(rows); err != nil {
		return nil, err
	}
	if training {
		r.learn(t, used, rows)
	}
	return r.encode(t, used, rows, training)
}

// usualTargets are names that say a column is the label.
var usualTargets = []string{"y", "target", "label", "class", "outcome", "response"}

// chooseColumns returns the training file's features, then its label.
func (r *tableReader) chooseColumns(t *table) ([]*tableColumn, error) {
	label, err := r.findTarget(t)
	if err != nil {
		return nil, err
	}
	left := map[*tableColumn]bool{label: true}
	for _, name := range r.source.Ignore {
		c, err := t.find("ignore", name)
		if err != nil {
			return nil, err
		} else if c == label {
			return nil, mistake.Errorf("%s: %s is the label, so it cannot be in `ignore`", t.name, c)
		}
		left[c] = true
	}
	if index := t.rowIndex(); index != nil && !left[index] {
		left[index] = true
		t.note("the unnamed first column is taken for a row index, not a feature")
	}
	return append(slices.DeleteFunc(slices.Clone(t.columns), func(c *tableColumn) bool { return left[c] }), label), nil
}

func (r *tableReader) findTarget(t *table) (*tableColumn, error) {
	if r.source.Target != "" {
		return t.find("target", r.source.Target)
	}
	var found []*tableColumn
	for _, name := range usualTargets {
		found = append(found, t.named(name)...)
	}
	if len(found) != 1 {
		return nil, mistake.Errorf("%s: say which column holds the label with `target`; %s", t.name, t.choices())
	}
	return found[0], nil
}

// withoutIdle drops the features that only count the rows, or have no cell and so would leave no row complete.
func (t *table) withoutIdle(used []*tableColumn) ([]*tableColumn, error) {
	label := used[len(used)-1]
	if label.isEmpty() {
		return nil, mistake.Errorf("%s: the label's %s is empty", t.name, label)
	}
	var named []string
	used = slices.DeleteFunc(used, func(c *tableColumn) bool {
		if c != label && t.countsRows(c) {
			t.note("the unnamed %s is taken for a row index, not a feature", c)
			return true
		}
		empty := c.isEmpty()
		if empty && c.name != "" {
			named = append(named, c.label())
		}
		return empty
	})
	if len(named) > 0 {
		t.note("left out as empty: %s", list(named))
	}
	if len(used) == 1 {
		return nil, mistake.Errorf("%s: no column is left for features beside the label's %s", t.name, used[0])
	}
	return used, nil
}

func (r *tableReader) learn(t *table, used []*tableColumn, rows []int) {
	r.source.trainingSheet = t.sheet
	for _, c := range t.columns {
		r.names = append(r.names, fold(c.name))
	}
	for _, c := range used {
		r.fields = append(r.fields, field{
			number: c.number, label: c.label(), isText: !c.isNumeric(rows), letters: caseOf(c.words),
		})
	}
	// Classes that are numbers keep their order, even if they are declared as categories.
	label := len(used) - 1
	r.fields[label].isText = !used[label].holdsNumbers(rows)
}

// matchColumns finds the fields in a test file: by name, or by place where either file has no names.
func (r *tableReader) matchColumns(t *table) (used []*tableColumn, err error) {
	byName := map[string][]*tableColumn{}
	for _, c := range t.columns {
		byName[fold(c.name)] = append(byName[fold(c.name)], c)
	}
	for _, f := range r.fields {
		name := r.names[f.number-1]
		found := byName[name]
		switch {
		case name != "" && len(found) == 1:
			used = append(used, found[0])
		case name != "" && len(found) == 0 && t.layout.header != nil:
			return nil, mistake.Errorf("%s: there is no column %q, which the training file has; add it, "+
				"or leave it out of both with `ignore`", t.name, f.label)
		case len(t.columns) != len(r.names):
			return nil, mistake.Errorf("%s: the table has %s and the training file %d; give both a header, "+
				"to match them by name", t.name, count(len(t.columns), "column"), len(r.names))
		default:
			used = append(used, t.columns[f.number-1])
		}
	}
	return used, nil
}

// encode checks the cells and turns them into numbers.
func (r *tableReader) encode(t *table, used []*tableColumn, rows []int, training bool) (*sample, error) {
	s := &sample{name: t.name, unit: t.unit, lines: pick(t.lines, rows), leftOut: len(t.lines) - len(rows)}
	var numeric []*tableColumn
	places := make([][]int32, len(used))
	label := len(used) - 1
	for j, c := range used {
		f := &r.fields[j]
		if c.unfit != "" {
			return nil, mistake.Errorf("%s: %s holds %s; make it plain numbers, or leave it out with ignore = [%s]",
				t.name, c, c.unfit, c.key())
		}
		if !f.isText {
			if err := t.checkNumbers(c, rows); err != nil {
				return nil, err
			}
			numeric = append(numeric, c)
			continue
		}
		var found categories
		found, places[j] = c.categorise(rows, f.letters)
		switch {
		case j == label && len(found.keys) > maxCategories:
			return nil, mistake.Errorf("%s: the label's %s has more than the limit of %s",
				t.name, c, count(maxCategories, "category"))
		case j == label:
			s.words = found.names
			s.letters = f.letters
		case training:
			if what := found.unfit(len(rows)); what != "" {
				example := rows[slices.IndexFunc(rows, func(i int) bool { return c.kind(i) != missing })]
				return nil, mistake.Errorf(
					"%s: %s holds %s, such as %s on %s; make it plain numbers, or leave it out with ignore = [%s]",
					t.name, c, what, quote(c.text(example)), t.where(example), c.key())
			}
			f.categories = found
			t.note("%s becomes %s, 0 or 1: %s", c, count(len(found.keys), "feature"), tidy(list(found.names)))
		case len(c.words) == maxSpellings:
			return nil, mistake.Errorf("%s: %s has more than the limit of %s", t.name, c, count(maxCategories, "category"))
		default:
			t.translate(c, places[j], found, f.categories)
		}
	}
	var err error
	if r.decimal, err = t.settleDecimals(numeric, rows, r.source.Decimal, r.decimal); err != nil {
		return nil, err
	}
	if training {
		t.noteNumeric(numeric, used[label])
	}
	s.hasGaps = t.markGaps(numeric, rows)
	s.labels = used[label].pick(rows)
	for at, place := range places[label] {
		s.labels[at] = float64(place)
	}
	r.fill(s, t, used[:label], places, rows)
	s.note("%s; %s, %s; the label is %s", t.layout, count(s.Rows, "row"), count(s.Columns, "feature"), used[label])
	s.notes = append(s.notes, t.notes...)
	return s, nil
}

func (t *table) noteNumeric(columns []*tableColumn, label *tableColumn) {
	var names []string
	for _, c := range columns {
		if c != label {
			names = append(names, c.label())
		}
	}
	if names != nil {
		t.note("read as numbers: %s", list(names))
	}
}

// translate turns places among a test column's own categories into places among the training file's.
func (t *table) translate(c *tableColumn, places []int32, own, known categories) {
	translated := known.locate(own.keys)
	for at, place := range places {
		places[at] = translated[place]
	}
	var unknown []string
	for k, place := range translated {
		if place == dropped {
			unknown = append(unknown, tidy(own.names[k]))
		}
	}
	if len(unknown) > 0 {
		t.note("%s has values that the training file lacks, which set none of its features: %s", c, list(unknown))
	}
}

// fill makes the sample's columns and matrix, and uses up the table's cells.
func (r *tableReader) fill(s *sample, t *table, features []*tableColumn, places [][]int32, rows []int) {
	add := func(name string) {
		s.features++
		s.columns = append(s.columns, Column{Feature: s.features, Name: name, Scale: 1})
	}
	starts := make([]int32, len(features))
	hasText := false
	for j, f := range r.fields[:len(features)] {
		starts[j] = int32(s.features)
		hasText = hasText || f.isText
		if !f.isText {
			add(f.label)
		}
		for _, name := range f.categories.names {
			add(fmt.Sprintf("%s=%s", f.label, tidy(name)))
		}
	}
	// Rows only move towards the start, so the matrix can take the cells' place.
	s.Matrix = Matrix{Rows: len(rows), Columns: len(s.columns), Values: t.values[:0]}
	if hasText {
		s.Starts = make([]int, 1, len(rows)+1)
		s.Indices = make([]int32, 0, len(rows)*len(features))
	}
	values := make([]float64, len(features))
	indices := slices.Clone(starts)
	for at, i := range rows {
		written := t.values[i*t.width:]
		for j, c := range features {
			switch {
			case places[j] == nil:
				values[j] = written[c.place]
			case places[j][at] == dropped:
				values[j] = 0
				indices[j] = starts[j]
			default:
				values[j] = 1
				indices[j] = starts[j] + places[j][at]
			}
		}
		s.Values = append(s.Values, values...)
		if hasText {
			s.Indices = append(s.Indices, indices...)
			s.endRow()
		}
	}
}

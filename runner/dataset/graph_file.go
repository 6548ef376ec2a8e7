package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tracker/runner/support/mistake"
)

const pairARow = "a graph is a table with two features a row, each a name or a number from 1"

// edgeReader reads a table of edges between a sample's features.
type edgeReader struct {
	name string
	data *sample
	// The features that have each name, as it is spelt and as it is folded.
	spelt, folded map[string][]int64

	edges      [][2]int64
	headerLine int
	headerPair bool  // whether the header has two cells, as a row does
	indexed    bool  // whether the rows start with the index that pandas and R write
	named      bool  // whether some cell can only be a name
	numbered   bool  // whether some cell can only be a number
	firstNamed int   // the first line, if it has two names and no other has any
	clash      error // of the first cell that is one feature's name and another's number
}

// readEdges returns the pairs of features in a file.
func (s *sample) readEdges(ctx context.Context, path string) ([][2]int64, error) {
	f, err := open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.close()
	if f.text == nil {
		return nil, mistake.Errorf("%s: this is not CSV or TSV, but %s", f.name, pairARow)
	}
	l, _, err := findSeparator(f.text)
	if errors.Is(err, errNoColumns) {
		return nil, mistake.Errorf("%s: found no pairs; %s, separated by a comma, a semicolon or a tab", f.name, pairARow)
	} else if err != nil {
		return nil, err
	}

	r := newEdgeReader(f.name, s)
	// Only the features' names can tell a header from an edge.
	for row, err := range csvRecords(f.text, l.separator, 1) {
		if err != nil {
			return nil, err
		}
		if err := r.add(row); err != nil {
			return nil, err
		}
	}
	if err := r.check(); err != nil {
		return nil, err
	}
	l.headerLine = r.headerLine
	if r.headerLine > 0 {
		l.header = []string{}
	}
	s.notes = append(s.notes, fmt.Sprintf("%s: %s; %s", f.name, l, count(len(r.edges), "edge")))
	if s.indexOffset > 0 {
		s.notes = append(s.notes, fmt.Sprintf("%s: its feature 1 is index 0 of %s", f.name, s.name))
	}
	return r.edges, nil
}

func newEdgeReader(name string, data *sample) *edgeReader {
	r := &edgeReader{name: name, data: data, spelt: map[string][]int64{}, folded: map[string][]int64{}}
	for _, column := range data.columns {
		if column.Name != spell(float64(column.Feature-data.indexOffset)) { // a mere index is no name
			r.spelt[column.Name] = append(r.spelt[column.Name], column.Feature)
			r.folded[fold(column.Name)] = append(r.folded[fold(column.Name)], column.Feature)
		}
	}
	return r
}

func (r *edgeReader) errorAt(line int, format string, args ...any) error {
	return mistake.Errorf("%s: line %d %s", r.name, line, fmt.Sprintf(format, args...))
}

func (r *edgeReader) featuresNamed(cell string) []int64 {
	if len(r.spelt) == 0 {
		return nil
	}
	if exact := r.spelt[tidy(cell)]; exact != nil {
		return exact
	}
	return r.folded[fold(cell)]
}

// couldBeFeature tells a row's cell from a title's or a header's.
func (r *edgeReader) couldBeFeature(cell string) bool {
	_, kind := readCell(cell)
	return kind.isNumber() || r.featuresNamed(cell) != nil
}

func (r *edgeReader) add(row record) error {
	cells := row.cells
	for len(cells) > 0 && filled(cells[len(cells)-1:]) == 0 {
		cells = cells[:len(cells)-1]
	}
	// A comment needs its space, since a spreadsheet's #N/A is none.
	if len(cells) == 0 || strings.HasPrefix(cells[0]+" ", "# ") && !r.couldBeFeature(cells[0]) {
		return nil
	}
	if r.edges == nil {
		corner := len(cells) == 3 && filled(cells[:1]) == 0
		if corner && !r.indexed || !slices.ContainsFunc(cells, r.couldBeFeature) && !r.headerPair {
			r.headerLine = row.line
			r.headerPair = len(cells) == 2 || corner
			r.indexed = corner
			return nil
		}
	}
	if r.indexed {
		cells = cells[1:]
	}
	switch {
	case len(cells) != 2 || filled(cells) != 2:
		return r.errorAt(row.line, "has %s, but %s", count(filled(cells), "cell"), pairARow)
	case len(r.edges) == MaxEdges:
		return r.errorAt(row.line, "is past the limit of %s edges", humanize.Comma(MaxEdges))
	}
	return r.addPair(row.line, cells)
}

func (r *edgeReader) addPair(line int, cells []string) (err error) {
	var edge [2]int64
	for end, cell := range cells {
		if edge[end], err = r.feature(line, cell); err != nil {
			return err
		}
	}
	if edge[0] == edge[1] {
		return r.errorAt(line, "joins the feature %s to itself; remove the line", quote(cells[0]))
	}
	if r.edges == nil && r.headerLine == 0 && isWord(cells[0]) && isWord(cells[1]) {
		r.firstNamed = line
	} else if isWord(cells[0]) || isWord(cells[1]) {
		r.firstNamed = 0
	}
	r.edges = append(r.edges, edge)
	return nil
}

// feature reads a cell as a name, or else as a number.
func (r *edgeReader) feature(line int, cell string) (int64, error) {
	named := r.featuresNamed(cell)
	number, kind := readCell(cell)
	numbers := kind.isNumber() && number == math.Trunc(number) && number >= 1 && number <= float64(r.data.features)
	switch {
	case len(named) > 1:
		return 0, r.errorAt(line, "has %s, which is the name of features %d and %d; give the number",
			quote(cell), named[0], named[1])
	case len(named) == 1:
		r.named = r.named || !numbers
		if numbers && int64(number) != named[0] && r.clash == nil {
			r.clash = r.errorAt(line, "has %s, which is the name of feature %d and the number of another; "+
				"give the columns of %s names that are not numbers", quote(cell), named[0], r.data.name)
		}
		return named[0], nil
	case kind == maybePoint || kind == maybeComma:
		return 0, r.errorAt(line, "has %s, whose mark may part thousands or decimals; write it without one", quote(cell))
	case numbers:
		r.numbered = true
		return int64(number), nil
	case kind.isNumber():
		return 0, r.errorAt(line, "has %s, but the features of %s are numbered from 1 to %d",
			quote(cell), r.data.name, r.data.features)
	case fold(cell) == interceptName:
		return 0, r.errorAt(line, "has %s, but the intercept can be in no edge", quote(cell))
	}
	return 0, r.errorAt(line, "has %s, but %s has no feature of that name; %s", quote(cell), r.data.name, r.choices())
}

func (r *edgeReader) choices() string {
	if len(r.spelt) == 0 {
		return fmt.Sprintf("give a number from 1 to %d", r.data.features)
	}
	var names []string
	for _, column := range r.data.columns {
		names = append(names, column.Name)
	}
	return "its features are " + list(names)
}

// check refuses a file without edges, or one that can be read in two ways.
func (r *edgeReader) check() error {
	switch {
	case r.edges == nil:
		return mistake.Errorf("%s: no line names two features of %s; %s", r.name, r.data.name, r.choices())
	case r.clash != nil && (!r.named || r.numbered):
		return r.clash
	case r.firstNamed > 0 && r.numbered:
		return r.errorAt(r.firstNamed, "names two features and the other lines number theirs, so it may be a header "+
			"or an edge; remove it, or give its numbers")
	}
	return nil
}

package dataset

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"tracker/runner/support/mistake"
)

// record is one row of a table as its format gives it. Its slices hold until the next record is read.
type record struct {
	line  int
	cells []string
	// numbers, if not nil, has the cells that the format stores as numbers, and NaN for the others.
	numbers []float64
}

// records are a table's rows. An error ends them.
type records = iter.Seq2[record, error]

// cells holds the cells of the columns that are read, row after row.
type cells struct {
	width  int
	values []float64 // a number, or a word's place among its column's spellings
	kinds  []cellKind
	lines  []int  // each row's
	unit   string // what lines counts: "line" or "row"
}

// where names row i for a message.
func (c *cells) where(i int) string { return fmt.Sprint(c.unit, " ", c.lines[i]) }

const cellBytes = 9

// readCells reads the table's rows. Every format's cells become numbers and words here.
func (t *table) readCells(ctx context.Context) error {
	read := t.columnsToRead()
	t.width = len(read)
	// Growing one slice would copy it many times over.
	var values [][]float64
	var kinds [][]cellKind
	const partCells = 1 << 15
	var part cells
	for r, err := range t.records {
		if err != nil {
			return err
		}
		if len(part.values) == cap(part.values) {
			if err := ctx.Err(); err != nil {
				return err
			}
			values = append(values, part.values)
			kinds = append(kinds, part.kinds)
			size := t.width * (1 + partCells/t.width)
			part.values = make([]float64, 0, size)
			part.kinds = make([]cellKind, 0, size)
		}
		bytes := cellBytes*t.width + rowBytes
		for _, c := range read {
			value, kind, newBytes := c.read(r)
			part.values = append(part.values, value)
			part.kinds = append(part.kinds, kind)
			c.seen |= kind.set()
			bytes += newBytes
		}
		if err := t.room.spend(int64(bytes)); err != nil {
			return err
		}
		t.lines = append(t.lines, r.line)
	}
	switch {
	case len(t.lines) == 0 && t.layout.headerLine > 0:
		return mistake.Errorf("%s: the table has no rows under its header on %s %d", t.name, t.unit, t.layout.headerLine)
	case len(t.lines) == 0:
		return mistake.Errorf("%s: the table has no rows", t.name)
	}
	t.values = joined(append(values, part.values))
	t.kinds = joined(append(kinds, part.kinds))
	for place, c := range read {
		c.cells = &t.cells
		c.place = place
		c.readDotsAsMissing()
	}
	return ctx.Err()
}

// read takes the column's cell from a record, and also returns the memory that a new word takes.
func (c *tableColumn) read(r record) (value float64, kind cellKind, bytes int) {
	j := c.number - 1
	switch {
	case j >= len(r.cells):
		return 0, missing, 0
	case r.numbers == nil || math.IsNaN(r.numbers[j]):
	case math.IsInf(r.numbers[j], 0):
		return r.numbers[j], infinite, 0
	default:
		return r.numbers[j] + 0, plain, 0 // never −0
	}
	cell := r.cells[j]
	if len(cell) == 1 && cell[0]-'0' < 10 { // most of the cells of images, counts and indicators
		return float64(cell[0] - '0'), plain, 0
	}
	if c.places != nil {
		if place, known := c.places[cell]; known {
			return float64(place), word, 0
		}
	}
	value, kind = readCell(cell)
	switch {
	case c.keepsSpellings && !kind.isNumber() && cell != "":
	case kind != word:
		return value, kind, 0
	case len(c.words) == maxSpellings:
		return maxSpellings - 1, word, 0
	}
	return float64(c.add(strings.Clone(cell))), word, 64 + len(cell)
}

// dataRows passes over the empty rows and comments of a table that people write, and refuses a ragged row.
func (t *table) dataRows(all records) records {
	// A row may stop short only of the unnamed columns that separators at the lines' ends make.
	needed := len(t.columns)
	for t.layout.header != nil && needed > 1 && t.columns[needed-1].name == "" {
		needed--
	}
	return func(yield func(record, error) bool) {
		for r, err := range all {
			switch {
			case err != nil:
			case !slices.ContainsFunc(r.cells, isFilled), isComment(r.cells):
				continue
			case len(r.cells) < needed, len(r.cells) > len(t.columns) && filled(r.cells[len(t.columns):]) > 0:
				err = t.raggedRow(r, needed)
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

func isComment(cells []string) bool {
	return strings.HasPrefix(cells[0], "#") && filled(cells[1:]) == 0
}

func (t *table) raggedRow(r record, width int) error {
	advice := "remove it if it is no row of data"
	if len(r.cells) > width && t.unit == "line" {
		advice = "a cell that holds the separator needs quotes"
	} else if len(r.cells) > width {
		advice = "empty the cells beside the table"
	}
	return mistake.Errorf("%s: %s %d has %s where the table has %d, and starts with %s; %s",
		t.name, t.unit, r.line, count(len(r.cells), "cell"), width, quote(r.cells[0]), advice)
}

func tooWide(name, unit string, number int) error {
	return mistake.Errorf("%s: %s %d has more than the limit of %s; data so wide belongs in a LIBSVM or .npz file",
		name, unit, number, count(maxColumns, "column"))
}

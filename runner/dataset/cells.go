package dataset

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"tracker/runner/support/mistake"
)

// Cells is a table as it was written, for a use other than training on it.
type Cells struct {
	Name    string       // of its file
	Columns []CellColumn // without the row index and those that have no name
	Keys    []string     // each row's cells in the key columns, as they are spelt, with KeySeparator between them
	Notes   []string
	table   *table
}

// KeySeparator parts the cells of a key.
const KeySeparator = "\x1f"

// CellColumn is one column of Cells.
type CellColumn struct {
	Name   string
	column *tableColumn
	words  []Cell // by their place among its spellings
}

// Cell is a number, which may be NaN or infinite, or text, or else empty.
type Cell struct {
	IsNumber bool
	Number   float64
	Text     string
}

// ReadCells reads the table s.Data, of any format, and heeds only Sheet and Decimal. keys names the columns whose
// spelling counts, so that 007 is not 7, and flag is where the user named them.
func ReadCells(ctx context.Context, s Source, flag string, keys []string) (*Cells, error) {
	if len(keys) > 0 {
		s.Target = keys[0] // which gives the header away
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	f, err := open(ctx, s.Data)
	if err != nil {
		return nil, err
	}
	defer f.close()
	if f.format != Table {
		return nil, mistake.Errorf("%s: this is a %s file, not a table", f.name, f.format)
	}
	t, err := f.openTable(f, s)
	if err != nil {
		return nil, err
	}
	if t.layout.header == nil {
		return nil, mistake.Errorf("%s: the table needs a header that names its columns", t.name)
	}
	all := &Cells{Name: t.name, table: t}
	if err := all.keepKeys(flag, keys); err != nil {
		return nil, err
	}
	for _, c := range t.columns {
		c.keepsSpellings = true
	}
	if err := t.readCells(ctx); err != nil {
		return nil, err
	}
	if err := t.checkNoTotal(allRows(len(t.lines))); err != nil {
		return nil, err
	}
	if _, err := t.settleDecimals(t.columns, allRows(len(t.lines)), s.Decimal, ""); err != nil {
		return nil, err
	}
	for _, c := range t.columns {
		if c.name != "" && c != t.rowIndex() {
			all.Columns = append(all.Columns, newCellColumn(c))
		}
	}
	all.Notes = t.notes
	return all, nil
}

// keepKeys has the keys noted as the table's records pass.
func (all *Cells) keepKeys(flag string, names []string) error {
	t := all.table
	if len(names) == 0 {
		return mistake.Errorf("%s: %s must name a column; %s", t.name, flag, t.choices())
	}
	var columns []*tableColumn
	for _, name := range names {
		c, err := t.find(flag, name)
		if err != nil {
			return err
		}
		columns = append(columns, c)
	}
	source := t.records
	known := map[string]string{}
	parts := make([]string, len(columns))
	t.records = func(yield func(record, error) bool) {
		for r, err := range source {
			if err == nil {
				for k, c := range columns {
					parts[k] = r.spelling(c.number - 1)
				}
				key := strings.Join(parts, KeySeparator)
				if _, seen := known[key]; !seen {
					key = strings.Clone(key)
					known[key] = key
				}
				all.Keys = append(all.Keys, known[key])
			}
			if !yield(r, err) {
				return
			}
		}
	}
	return nil
}

func (r record) spelling(j int) string {
	switch {
	case j >= len(r.cells):
		return ""
	case r.numbers != nil && !math.IsNaN(r.numbers[j]):
		return strconv.FormatFloat(r.numbers[j], 'f', -1, 64)
	}
	return norm.NFC.String(strings.TrimSpace(r.cells[j]))
}

func newCellColumn(c *tableColumn) CellColumn {
	column := CellColumn{Name: c.label(), column: c}
	for _, spelling := range c.words {
		spelling = norm.NFC.String(strings.TrimSpace(spelling))
		unsigned := strings.TrimLeft(spelling, "+-−")
		switch _, kind := readCell(spelling); {
		case strings.EqualFold(unsigned, "nan"):
			column.words = append(column.words, Cell{IsNumber: true, Number: math.NaN()})
		case kind == infinite && (unsigned == spelling || spelling[0] == '+'):
			column.words = append(column.words, Cell{IsNumber: true, Number: math.Inf(1)})
		case kind == infinite:
			column.words = append(column.words, Cell{IsNumber: true, Number: math.Inf(-1)})
		case kind == missing:
			column.words = append(column.words, Cell{})
		default:
			column.words = append(column.words, Cell{Text: strings.ToValidUTF8(spelling, "�")})
		}
	}
	return column
}

// At returns row i's cell.
func (c CellColumn) At(i int) Cell {
	switch c.column.kind(i) {
	case missing:
		return Cell{}
	case word:
		return c.words[int(c.column.value(i))]
	}
	return Cell{IsNumber: true, Number: c.column.value(i)}
}

// Find returns the place among Columns of the one that the user has named after a flag.
func (all *Cells) Find(flag, name string) (int, error) {
	c, err := all.table.find(flag, name)
	if err != nil {
		return 0, err
	}
	place := slices.IndexFunc(all.Columns, func(named CellColumn) bool { return named.column == c })
	if place < 0 {
		return 0, mistake.Errorf("%s: %s names %s, which has no name in the header; give it one", all.Name, flag, c)
	}
	return place, nil
}

// Where names row i for a message.
func (all *Cells) Where(i int) string { return all.table.where(i) }

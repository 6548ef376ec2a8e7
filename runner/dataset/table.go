package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"tracker/runner/support/mistake"
)

// table is a file's cells, by column.
type table struct {
	name    string
	sheet   string // of a workbook
	layout  layout
	columns []*tableColumn
	records records
	cells
	room  *budget
	notes []string
}

func (t *table) note(format string, args ...any) {
	t.notes = append(t.notes, t.name+": "+fmt.Sprintf(format, args...))
}

// newTable makes a table's columns. Its format then sets its records, from which readCells fills them.
func newTable(name string, l layout) (*table, error) {
	switch {
	case l.width == 0:
		return nil, mistake.Errorf("%s: the table has no columns", name)
	case l.width > maxColumns:
		return nil, tooWide(name, l.unit, 1)
	}
	t := &table{name: name, layout: l, cells: cells{unit: l.unit}, room: newBudget(name)}
	if err := t.room.spend(256 * int64(l.width)); err != nil {
		return nil, err
	}
	for j := range l.width {
		t.columns = append(t.columns, &tableColumn{number: j + 1})
		if j < len(l.header) {
			t.columns[j].name = unquoted(l.header[j])
		}
	}
	return t, nil
}

func (t *table) columnsToRead() []*tableColumn {
	return slices.DeleteFunc(slices.Clone(t.columns), func(c *tableColumn) bool { return c.unread })
}

// named returns the columns of the given name.
func (t *table) named(name string) (found []*tableColumn) {
	key := fold(unquoted(name))
	for _, c := range t.columns {
		if c.name != "" && fold(c.name) == key {
			found = append(found, c)
		}
	}
	return found
}

// find returns the column that the grid's key names, by name or else by number.
func (t *table) find(key, name string) (*tableColumn, error) {
	found := t.named(name)
	exact := slices.DeleteFunc(slices.Clone(found), func(c *tableColumn) bool { return c.name != unquoted(name) })
	if len(exact) == 1 {
		return exact[0], nil
	}
	number, err := strconv.Atoi(strings.TrimSpace(name))
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, mistake.Errorf("%s: `%s` names %q, but columns %d and %d both have that name; give the number",
			t.name, key, name, found[0].number, found[1].number)
	case err == nil && number >= 1 && number <= len(t.columns):
		return t.columns[number-1], nil
	}
	return nil, mistake.Errorf("%s: `%s` names %q, but there is no such column; %s", t.name, key, name, t.choices())
}

// choices tells which columns there are.
func (t *table) choices() string {
	if t.layout.header == nil {
		return fmt.Sprintf("the table has no header, so give a number from 1 to %d", len(t.columns))
	}
	var keys []string
	for _, c := range t.columns {
		keys = append(keys, c.key())
	}
	choices := "the columns are " + list(keys)
	if t.layout.headerLine > 0 {
		choices = fmt.Sprintf("%s %d has %s", t.unit, t.layout.headerLine, list(keys))
	}
	if !utf8.ValidString(strings.Join(t.layout.header, "")) {
		choices += "; the file is not in UTF-8, so save it as that or give the column's number"
	}
	return choices
}

// rowIndex returns the first column if it is the row numbers or names that pandas and R write; else nil.
func (t *table) rowIndex() *tableColumn {
	if first := t.columns[0]; t.layout.header != nil && (first.name == "" || first.name == "Unnamed: 0") {
		return first
	}
	return nil
}

// countsRows reports whether the column has no name and holds 0, 1, 2, ... or 1, 2, 3, ...: a row index that was moved.
func (t *table) countsRows(c *tableColumn) bool {
	return t.layout.header != nil && c.name == "" && len(c.words) == 0 && isSerial(c.pick(allRows(len(t.lines))))
}

func isSerial(numbers []float64) bool {
	for i, number := range numbers {
		if number != numbers[0]+float64(i) {
			return false
		}
	}
	return len(numbers) >= 5 && (numbers[0] == 0 || numbers[0] == 1)
}

// checkNumbers refuses a word or an infinity among a numeric column's rows.
func (t *table) checkNumbers(c *tableColumn, rows []int) error {
	if i := c.first(rows, word); i >= 0 {
		return mistake.Errorf("%s: %s has %s in the numeric %s; correct the cell, or empty it to leave the row out",
			t.name, t.where(i), quote(c.text(i)), c)
	}
	if i := c.first(rows, infinite); i >= 0 {
		return mistake.Errorf("%s: %s has a value that is not finite in %s", t.name, t.where(i), c)
	}
	return nil
}

var totalLike = pattern(`(?i)^\s*((grand |sub)?totals?|sum|summe|gesamt)\s*:?\s*$`)

// checkNoTotal refuses the sum that spreadsheets put under a table, which would pass for one more row.
func (t *table) checkNoTotal(rows []int) error {
	last := rows[len(rows)-1]
	for _, c := range t.columns {
		if !c.unread && c.kind(last) == word && totalLike().MatchString(c.text(last)) && len(rows) > 2 &&
			!slices.ContainsFunc(rows[:len(rows)-1], func(i int) bool {
				return c.kind(i) == word && c.value(i) == c.value(last)
			}) {
			return mistake.Errorf("%s: %s, with %s, looks like a sum of the rows above it; remove it",
				t.name, t.where(last), quote(c.text(last)))
		}
	}
	return nil
}

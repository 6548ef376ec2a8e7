package export

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"tracker/db"
	"tracker/runner/support/mistake"
)

// Printer writes rows as text. Close ends the text.
type Printer interface {
	db.RowWriter
	Close() error
}

// Formats are those of NewPrinter.
var Formats = []string{"table", "csv", "json", "latex"}

// NewPrinter returns the printer for one of Formats.
func NewPrinter(w io.Writer, format string) (Printer, error) {
	switch strings.ToLower(format) {
	case "table":
		return NewTablePrinter(w), nil
	case "csv":
		return newCSV(w), nil
	case "json":
		return &jsonPrinter{out: bufio.NewWriter(w)}, nil
	case "latex":
		return &latexPrinter{out: bufio.NewWriter(w)}, nil
	}
	return nil, mistake.Errorf("there is no format %q; the formats are %s", format, strings.Join(Formats, ", "))
}

func isNumber(value any) bool {
	switch value.(type) {
	case int64, float64:
		return true
	}
	return false
}

// Printable quotes text that would move a terminal's cursor.
func Printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

// NewTablePrinter returns the printer that aligns columns for a terminal.
func NewTablePrinter(w io.Writer) Printer { return &tablePrinter{out: bufio.NewWriter(w)} }

// PrintTable aligns rows of text for a terminal.
func PrintTable(w io.Writer, header []string, rows [][]string) error {
	table := NewTablePrinter(w)
	err := table.Header(header)
	for _, row := range rows {
		err = cmp.Or(err, table.Row(asValues(row)))
	}
	return cmp.Or(err, table.Close())
}

// tablePrinter aligns a batch of rows at a time, so that a long result needs little memory.
type tablePrinter struct {
	out     *bufio.Writer
	widths  []int
	numeric []bool
	batch   [][]string
}

func (p *tablePrinter) Header(columns []string) error {
	p.widths, p.numeric = make([]int, len(columns)), make([]bool, len(columns))
	return p.Row(asValues(columns))
}

func (p *tablePrinter) Row(values []any) error {
	const batchRows = 1000
	cells := make([]string, len(values))
	for i, value := range values {
		if cells[i] = Printable(plain(value)); value == nil {
			cells[i] = "NULL"
		}
		p.widths[i] = max(p.widths[i], uniseg.StringWidth(cells[i]))
		p.numeric[i] = p.numeric[i] || isNumber(value)
	}
	if p.batch = append(p.batch, cells); len(p.batch) < batchRows {
		return nil
	}
	return p.Close()
}

func (p *tablePrinter) Close() error {
	for _, cells := range p.batch {
		for i, cell := range cells {
			padding := strings.Repeat(" ", p.widths[i]-uniseg.StringWidth(cell))
			if p.numeric[i] {
				cells[i] = padding + cell
			} else if i < len(cells)-1 {
				cells[i] = cell + padding
			}
		}
		p.out.WriteString(strings.Join(cells, "  ") + "\n")
	}
	p.batch = p.batch[:0]
	return p.out.Flush()
}

// jsonPrinter writes an array with an object for each row.
type jsonPrinter struct {
	out     *bufio.Writer
	keys    []string
	started bool
}

func jsonValue(value any) string {
	if x, ok := value.(float64); ok && math.IsInf(x, 0) {
		// JSON has no infinity, but its readers round this to one.
		return strings.Replace(plain(x), "inf", "9e999", 1)
	}
	text, _ := json.Marshal(value)
	return string(text)
}

// Header numbers repeated names, of which an object would keep only one.
func (p *jsonPrinter) Header(columns []string) error {
	seen := map[string]int{}
	for _, name := range columns {
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprintf("%s:%d", name, seen[name])
		}
		p.keys = append(p.keys, jsonValue(name)+": ")
	}
	return p.out.WriteByte('[')
}

func (p *jsonPrinter) Row(values []any) error {
	if p.started {
		p.out.WriteByte(',')
	}
	p.started = true
	fields := make([]string, len(values))
	for i, value := range values {
		fields[i] = p.keys[i] + jsonValue(value)
	}
	_, err := p.out.WriteString("\n  {" + strings.Join(fields, ", ") + "}")
	return err
}

func (p *jsonPrinter) Close() error {
	p.out.WriteString("\n]\n")
	return p.out.Flush()
}

package tables

import (
	"io"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"github.com/rivo/uniseg"

	"tracker/db/export"
	"tracker/web/report/lists"
)

// terminalWidth is the most columns that a line should take.
const terminalWidth = 100

// Terminal writes blocks of text with an empty line between them, and remembers the first error.
type Terminal struct {
	Out     io.Writer
	started bool
	Err     error
}

func (t *Terminal) write(text string) {
	if t.started {
		text = "\n" + text
	}
	t.started = true
	if t.Err == nil {
		_, t.Err = io.WriteString(t.Out, text)
	}
}

// Paragraph starts each sentence on a line of its own.
func (t *Terminal) Paragraph(sentences ...string) {
	var text strings.Builder
	for _, sentence := range lists.Filter(sentences, func(s string) bool { return s != "" }) {
		text.WriteString(wordwrap.WrapString(export.Printable(sentence), terminalWidth) + "\n")
	}
	if text.Len() > 0 {
		t.write(text.String())
	}
}

// Table puts the columns that do not fit, and the details, into further tables under the first.
func (t *Terminal) Table(table Table, details bool) {
	method := slices.Index(table.Header, "method")
	end := table.Brief
	if details {
		end = len(table.Header)
	}
	var columns []int
	for c := range end {
		if len(columns) > method+1 && (c == table.Brief || table.width(append(columns, c)) > terminalWidth) {
			t.columns(table, columns)
			columns = []int{method}
		}
		columns = append(columns, c)
	}
	t.columns(table, columns)
}

func (t *Terminal) columns(table Table, columns []int) {
	pick := func(row []string) []string { return lists.Map(columns, func(c int) string { return row[c] }) }
	var text strings.Builder
	_ = export.PrintTable(&text, pick(table.Header), lists.Map(table.Rows, pick)) // a Builder takes every write
	t.write(text.String())
}

func (t Table) width(columns []int) (width int) {
	const gap = 2
	for _, c := range columns {
		widths := lists.Map(t.Rows, func(row []string) int { return uniseg.StringWidth(row[c]) })
		width += gap + slices.Max(append(widths, uniseg.StringWidth(t.Header[c])))
	}
	return width - gap
}

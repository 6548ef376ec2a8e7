package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"github.com/rivo/uniseg"

	"tracker/db/export"
	"tracker/runner/support/mistake"
)

// Formats are those in which a ranking can be written.
var Formats = []string{"table", "csv", "json", "latex"}

// Layout says how a ranking is written.
type Layout struct {
	Format  string
	Details bool // CSV and JSON always have them
}

// Check refuses an unknown format, and puts a known one in lower case.
func (l *Layout) Check() error {
	if l.Format = strings.ToLower(l.Format); !slices.Contains(Formats, l.Format) {
		return mistake.Errorf("there is no format %q; the formats are %s", l.Format, strings.Join(Formats, ", "))
	}
	return nil
}

// Write writes the answers to out. Warnings that the format has no place for go to aside.
func (r *Ranking) Write(out, aside io.Writer, layout Layout) error {
	answers, err := r.Answers()
	if err != nil {
		return err
	}
	if layout.Format != "table" {
		for _, answer := range answers {
			for _, warning := range answer.Warnings {
				fmt.Fprintf(aside, "Warning on %s: %s\n", answer.Problem, warning)
			}
		}
	}
	switch layout.Format {
	case "csv":
		return writeCSV(out, answerRecords(answers))
	case "json":
		return writeJSON(out, answerRecords(answers))
	case "latex":
		return writeLaTeX(out, mapped(answers, func(a Answer) latexTable { return a.latex(layout.Details) })...)
	}
	t := terminal{out: out}
	shared := sharedNotes(answers)
	for _, answer := range answers {
		t.answer(answer, layout.Details, shared)
	}
	t.paragraph(shared...)
	if len(answers) > 1 {
		summary, err := r.Summary()
		if err != nil {
			return err
		}
		t.summary(summary)
	}
	return t.err
}

// sharedNotes are those that hold for every answer, and so need saying only once.
func sharedNotes(answers []Answer) (shared []string) {
	for i, answer := range answers {
		shared = filtered(answer.Notes, func(note string) bool { return i == 0 || slices.Contains(shared, note) })
	}
	return shared
}

// WriteSummary is Write for the summary over problems.
func (r *Ranking) WriteSummary(out, aside io.Writer, layout Layout) error {
	summary, err := r.Summary()
	if err != nil {
		return err
	}
	if layout.Format == "table" {
		t := terminal{out: out}
		t.summary(summary)
		return t.err
	}
	for _, warning := range summary.Warnings {
		fmt.Fprintln(aside, "Warning:", warning)
	}
	switch layout.Format {
	case "csv":
		return summary.WriteCSV(out)
	case "json":
		return writeJSON(out, summary.records())
	}
	return writeLaTeX(out, summary.latex())
}

// terminalWidth is the most columns that a line should take.
const terminalWidth = 100

// terminal writes blocks of text with an empty line between them, and remembers the first error.
type terminal struct {
	out     io.Writer
	started bool
	err     error
}

func (t *terminal) write(text string) {
	if t.started {
		text = "\n" + text
	}
	if t.started = true; t.err == nil {
		_, t.err = io.WriteString(t.out, text)
	}
}

// paragraph starts each sentence on a line of its own.
func (t *terminal) paragraph(sentences ...string) {
	var text strings.Builder
	for _, sentence := range filtered(sentences, func(s string) bool { return s != "" }) {
		text.WriteString(wordwrap.WrapString(export.Printable(sentence), terminalWidth) + "\n")
	}
	if text.Len() > 0 {
		t.write(text.String())
	}
}

func (t *terminal) answer(a Answer, details bool, sharedNotes []string) {
	t.paragraph(a.Problem+": "+a.Headline, a.Forgiveness)
	if len(a.Methods) > 0 {
		t.table(a.Table, details)
	}
	ownNotes := filtered(a.Notes, func(note string) bool { return !slices.Contains(sharedNotes, note) })
	t.paragraph(slices.Concat([]string{a.Evidence}, ownNotes, mapped(a.Warnings, warned))...)
}

func warned(text string) string { return "Warning: " + text }

func (t *terminal) summary(s *Summary) {
	t.paragraph(s.Headline)
	if len(s.Methods) > 0 {
		t.table(s.Table, false)
	}
	t.paragraph(append(mapped(s.Warnings, warned), s.Notes...)...)
}

// table puts the columns that do not fit, and the details, into further tables under the first.
func (t *terminal) table(table Table, details bool) {
	method, end := slices.Index(table.Header, "method"), table.Brief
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

func (t *terminal) columns(table Table, columns []int) {
	pick := func(row []string) []string { return mapped(columns, func(c int) string { return row[c] }) }
	var text strings.Builder
	_ = export.PrintTable(&text, pick(table.Header), mapped(table.Rows, pick)) // a Builder takes every write
	t.write(text.String())
}

func (t Table) width(columns []int) (width int) {
	const gap = 2
	for _, c := range columns {
		widths := mapped(t.Rows, func(row []string) int { return uniseg.StringWidth(row[c]) })
		width += gap + slices.Max(append(widths, uniseg.StringWidth(t.Header[c])))
	}
	return width - gap
}

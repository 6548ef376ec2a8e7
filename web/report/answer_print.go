package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"tracker/runner/support/mistake"
	"tracker/web/report/lists"
	"tracker/web/report/tables"
)

func (a Answer) latex(details bool) tables.LaTeX {
	end := a.Table.Brief
	if details {
		end = len(a.Table.Header)
	}
	return tables.LaTeX{
		Header: a.Table.Header[:end], Rows: lists.Map(a.Table.Rows, func(row []string) []string { return row[:end] }),
		Winners: lists.Map(a.Methods, func(m MethodResult) bool { return m.Rank == 1 && m.Value.Value.Finite() }),
		About:   slices.Concat([]string{a.Problem + ": " + a.Headline, a.Forgiveness, a.Evidence()}, a.Notes),
	}
}

func (s *Summary) latex() tables.LaTeX {
	return tables.LaTeX{
		Header: s.Table.Header, Rows: s.Table.Rows, Winners: lists.Map(s.Methods, s.leads),
		About: append([]string{s.Headline}, s.Notes...),
	}
}

// Formats are those in which a ranking can be written.
var Formats = []string{"table", "csv", "json", "latex"}

// Layout says how a ranking is written.
type Layout struct {
	Format  string
	Details bool // CSV and JSON always have them
}

// Check refuses an unknown format, and puts a known one in lower case.
func (l *Layout) Check() error {
	l.Format = strings.ToLower(l.Format)
	if !slices.Contains(Formats, l.Format) {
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
		return tables.WriteCSV(out, answerRecords(answers))
	case "json":
		return tables.WriteJSON(out, answerRecords(answers))
	case "latex":
		return tables.WriteLaTeX(out, lists.Map(answers, func(a Answer) tables.LaTeX { return a.latex(layout.Details) })...)
	}
	t := &tables.Terminal{Out: out}
	shared := sharedNotes(answers)
	for _, answer := range answers {
		printAnswer(t, answer, layout.Details, shared)
	}
	t.Paragraph(shared...)
	if len(answers) > 1 {
		summary, err := r.Summary()
		if err != nil {
			return err
		}
		printSummary(t, summary)
	}
	return t.Err
}

// sharedNotes are those that hold for every answer, and so need saying only once.
func sharedNotes(answers []Answer) (shared []string) {
	for i, answer := range answers {
		shared = lists.Filter(answer.Notes, func(note string) bool { return i == 0 || slices.Contains(shared, note) })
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
		t := &tables.Terminal{Out: out}
		printSummary(t, summary)
		return t.Err
	}
	for _, warning := range summary.Warnings {
		fmt.Fprintln(aside, "Warning:", warning)
	}
	switch layout.Format {
	case "csv":
		return summary.WriteCSV(out)
	case "json":
		return tables.WriteJSON(out, summary.records())
	}
	return tables.WriteLaTeX(out, summary.latex())
}

func printAnswer(t *tables.Terminal, a Answer, details bool, sharedNotes []string) {
	t.Paragraph(a.Problem+": "+a.Headline, a.Forgiveness)
	if len(a.Methods) > 0 {
		t.Table(a.Table, details)
	}
	ownNotes := lists.Filter(a.Notes, func(note string) bool { return !slices.Contains(sharedNotes, note) })
	t.Paragraph(slices.Concat([]string{a.Evidence()}, ownNotes, lists.Map(a.Warnings, warned))...)
}

func warned(text string) string { return "Warning: " + text }

func printSummary(t *tables.Terminal, s *Summary) {
	t.Paragraph(s.Headline)
	if len(s.Methods) > 0 {
		t.Table(s.Table, false)
	}
	t.Paragraph(append(lists.Map(s.Warnings, warned), s.Notes...)...)
}

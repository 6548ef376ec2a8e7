package report

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"tracker/db/export"
)

// latexTable is a Table for a paper.
type latexTable struct {
	header  []string
	rows    [][]string
	winners []bool   // by row
	about   []string // goes above it, as comments from which to write a caption
}

func (a Answer) latex(details bool) latexTable {
	end := a.Table.Brief
	if details {
		end = len(a.Table.Header)
	}
	return latexTable{
		header: a.Table.Header[:end], rows: mapped(a.Table.Rows, func(row []string) []string { return row[:end] }),
		winners: mapped(a.Methods, func(m Standing) bool { return m.Rank == 1 && m.Value.Value.Finite() }),
		about:   slices.Concat([]string{a.Problem + ": " + a.Headline, a.Forgiveness, a.Evidence}, a.Notes),
	}
}

func (s *Summary) latex() latexTable {
	return latexTable{
		header: s.Table.Header, rows: s.Table.Rows, winners: mapped(s.Methods, s.leads),
		about: append([]string{s.Headline}, s.Notes...),
	}
}

var (
	latexSymbols = strings.NewReplacer("η", `$\eta$`, "β", `$\beta$`, "×", `$\times$`, "≥ ", `$\geq$\,`, "≥", `$\geq$\,`, "≤ ", `$\leq$\,`,
		"–", "--", "−", "$-$", "∞", `$\infty$`)
	scientific = regexp.MustCompile(`\b(\d[\d.]*)e(-?\d+)\b`)
	minusSign  = regexp.MustCompile(`(^|[ (])-(\d|\$)`)
)

// latexCell sets a cell's numbers and symbols as mathematics. A name stays as it is typed.
func latexCell(text string, name bool) string {
	if text = export.LaTeX(text); !name {
		text = minusSign.ReplaceAllString(scientific.ReplaceAllString(text, `$$$1{\cdot}10^{$2}$$`), `$1$$-$$$2`)
	}
	return strings.ReplaceAll(latexSymbols.Replace(text), "$$", "${}$")
}

// writeLaTeX writes a tabular for each table, in the style of the package booktabs, with the winners in bold.
func writeLaTeX(w io.Writer, tables ...latexTable) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, `% Needs \usepackage{booktabs}.`)
	for _, t := range tables {
		for _, text := range filtered(t.about, func(text string) bool { return text != "" }) {
			fmt.Fprintln(out, "%", export.Printable(text))
		}
		fmt.Fprintf(out, "\\begin{tabular}{%s}\n\\toprule\n", strings.Repeat("l", len(t.header)))
		t.writeRow(out, t.header, false)
		fmt.Fprintln(out, `\midrule`)
		for i, row := range t.rows {
			t.writeRow(out, row, t.winners[i])
		}
		fmt.Fprint(out, "\\bottomrule\n\\end{tabular}\n\n")
	}
	return out.Flush()
}

func (t latexTable) writeRow(out io.Writer, row []string, bold bool) {
	cells := make([]string, len(row))
	for i, text := range row {
		if cells[i] = latexCell(text, t.header[i] == "method"); bold {
			cells[i] = `\textbf{\boldmath ` + cells[i] + `}`
			if !strings.Contains(cells[i], "$") {
				cells[i] = strings.Replace(cells[i], `\boldmath `, "", 1)
			}
		}
	}
	fmt.Fprintln(out, strings.Join(cells, " & "), `\\`)
}

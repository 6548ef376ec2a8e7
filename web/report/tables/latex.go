package tables

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"

	"tracker/db/export"
	"tracker/web/report/lists"
)

// LaTeX is a Table for a paper.
type LaTeX struct {
	Header  []string
	Rows    [][]string
	Winners []bool   // by row
	About   []string // goes above it, as comments from which to write a caption
}

var (
	latexSymbols = strings.NewReplacer("η", `$\eta$`, "β", `$\beta$`, "×",
		`$\times$`, "≥ ", `$\geq$\,`, "≥", `$\geq$\,`, "≤ ", `$\leq$\,`,
		"–", "--", "−", "$-$", "∞", `$\infty$`)
	scientific = regexp.MustCompile(`\b(\d[\d.]*)e(-?\d+)\b`)
	minusSign  = regexp.MustCompile(`(^|[ (])-(\d|\$)`)
)

// latexCell sets a cell's numbers and symbols as mathematics. A name stays as it is typed.
func latexCell(text string, name bool) string {
	text = export.LaTeX(text)
	if !name {
		text = minusSign.ReplaceAllString(scientific.ReplaceAllString(text, `$$$1{\cdot}10^{$2}$$`), `$1$$-$$$2`)
	}
	return strings.ReplaceAll(latexSymbols.Replace(text), "$$", "${}$")
}

// WriteLaTeX writes a tabular for each table, in the style of the package booktabs, with the winners in bold.
func WriteLaTeX(w io.Writer, tables ...LaTeX) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, `% Needs \usepackage{booktabs}.`)
	for _, t := range tables {
		for _, text := range lists.Filter(t.About, func(text string) bool { return text != "" }) {
			fmt.Fprintln(out, "%", export.Printable(text))
		}
		fmt.Fprintf(out, "\\begin{tabular}{%s}\n\\toprule\n", strings.Repeat("l", len(t.Header)))
		t.writeRow(out, t.Header, false)
		fmt.Fprintln(out, `\midrule`)
		for i, row := range t.Rows {
			t.writeRow(out, row, t.Winners[i])
		}
		fmt.Fprint(out, "\\bottomrule\n\\end{tabular}\n\n")
	}
	return out.Flush()
}

func (t LaTeX) writeRow(out io.Writer, row []string, bold bool) {
	cells := make([]string, len(row))
	for i, text := range row {
		cells[i] = latexCell(text, t.Header[i] == "method")
		if bold {
			cells[i] = `\textbf{\boldmath ` + cells[i] + `}`
			if !strings.Contains(cells[i], "$") {
				cells[i] = strings.Replace(cells[i], `\boldmath `, "", 1)
			}
		}
	}
	fmt.Fprintln(out, strings.Join(cells, " & "), `\\`)
}

package export

import (
	"bufio"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// latexPrinter writes a tabular that needs no package, with numbers to four significant digits.
type latexPrinter struct {
	out     *bufio.Writer
	columns []string
	started bool
}

var latexEscaper = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	// At the start of a row, these would be read as arguments of the \\ before.
	`[`, `{[}`, `*`, `{*}`, "\n", " ", "\r", " ")

// LaTeX escapes text.
func LaTeX(text string) string { return latexEscaper.Replace(text) }

func latexValue(value any) string {
	switch v := value.(type) {
	case nil:
		return "--"
	case int64:
		return "$" + plain(v) + "$"
	case float64:
		if math.IsInf(v, 0) {
			return "$" + strings.Replace(plain(v), "inf", `\infty`, 1) + "$"
		}
		digits, exponent, scientific := strings.Cut(strconv.FormatFloat(v, 'g', 4, 64), "e")
		if power, _ := strconv.Atoi(exponent); scientific {
			return fmt.Sprintf(`$%s \times 10^{%d}$`, digits, power)
		}
		return "$" + digits + "$"
	}
	return LaTeX(plain(value))
}

func (p *latexPrinter) Header(columns []string) error {
	p.columns = columns
	return nil
}

// start aligns the columns by the first row, where NULL is most likely a missing number.
func (p *latexPrinter) start(first []any) {
	if p.started {
		return
	}
	p.started = true
	alignment := []byte(strings.Repeat("l", len(p.columns)))
	for i, value := range first {
		if value == nil || isNumber(value) {
			alignment[i] = 'r'
		}
	}
	fmt.Fprintf(p.out, "\\begin{tabular}{%s}\n\\hline\n", alignment)
	p.Row(asValues(p.columns))
	p.out.WriteString("\\hline\n")
}

func (p *latexPrinter) Row(values []any) error {
	p.start(values)
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = latexValue(value)
	}
	_, err := p.out.WriteString(strings.Join(cells, " & ") + " \\\\\n")
	return err
}

func (p *latexPrinter) Close() error {
	p.start(nil)
	p.out.WriteString("\\hline\n\\end{tabular}\n")
	return p.out.Flush()
}

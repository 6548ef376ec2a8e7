package starter

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"tracker/runner/grid"
)

//go:embed grid.toml.tmpl
var gridTemplate string

var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"text": grid.Quote, "texts": texts, "value": value, "values": values, "numbers": numbers}
	return template.Must(template.New("grid").Funcs(functions).Parse(gridTemplate))
})

// write fills in the named template.
func (d *draft) write(part string) (string, error) {
	var text strings.Builder
	err := templates().ExecuteTemplate(&text, part, d)
	return text.String(), err
}

func (r logRange) String() string {
	return fmt.Sprintf("{ log = [1e%d, 1e%d], count = %d }", r.From, r.To, r.Count)
}

// value writes a column or a label, without quotes if it could be a column's number.
func value(s string) string {
	if number, err := strconv.Atoi(s); err == nil && number >= 1 && strconv.Itoa(number) == s {
		return s
	}
	return grid.Quote(s)
}

func values(items []string) string { return list(items, value) }
func texts(items []string) string  { return list(items, grid.Quote) }

func numbers(items []float64) string {
	return list(items, func(number float64) string { return strconv.FormatFloat(number, 'g', 12, 64) })
}

func list[T any](items []T, spell func(T) string) string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = spell(item)
	}
	return "[" + strings.Join(written, ", ") + "]"
}

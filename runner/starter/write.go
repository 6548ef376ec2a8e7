package starter

import (
	_ "embed"
	"strconv"
	"strings"
	"text/template"

	"tracker/runner/grid"
)

//go:embed grid.toml.tmpl
var gridTemplate string

func (c *choices) write() (string, error) {
	t, err := template.New("grid").Funcs(template.FuncMap{"text": grid.Quote, "value": value, "values": values}).Parse(gridTemplate)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, c)
	return text.String(), err
}

// value writes a column or a label, without quotes if it could be a column's number.
func value(s string) string {
	if number, err := strconv.Atoi(s); err == nil && number >= 1 && strconv.Itoa(number) == s {
		return s
	}
	return grid.Quote(s)
}

func values(items []string) string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = value(item)
	}
	return "[" + strings.Join(written, ", ") + "]"
}

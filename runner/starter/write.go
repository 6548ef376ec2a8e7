package starter

import (
	_ "embed"
	"encoding/json"
	"strconv"
	"strings"
	"text/template"
)

//go:embed grid.toml.tmpl
var gridTemplate string

func (c *choices) write() (string, error) {
	t, err := template.New("grid").Funcs(template.FuncMap{"text": text, "value": value, "values": values}).Parse(gridTemplate)
	if err != nil {
		return "", err
	}
	var grid strings.Builder
	err = t.Execute(&grid, c)
	return grid.String(), err
}

// text writes a TOML string, whose escapes include JSON's.
func text(s string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.ReplaceAll(strings.TrimSpace(quoted.String()), "\x7f", `\u007f`)
}

// value writes a column or a label, without quotes if it could be a column's number.
func value(s string) string {
	if number, err := strconv.Atoi(s); err == nil && number >= 1 && strconv.Itoa(number) == s {
		return s
	}
	return text(s)
}

func values(items []string) string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = value(item)
	}
	return "[" + strings.Join(written, ", ") + "]"
}

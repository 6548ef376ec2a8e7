package grid

import (
	"regexp"
	"strings"

	"tracker/runner/method"
)

// ruleLines has, for each key of a method, the line of the file on which each of its own lines or items is.
type ruleLines map[string][]int

func (l ruleLines) find(at method.Place, fallback int) int {
	if lines := l[at.Key]; len(lines) > 0 {
		return lines[min(at.Line, len(lines)-1)]
	}
	return fallback
}

// formula reads an expression. A bare number is one.
func (r *reader) formula(n *node, lines ruleLines) string {
	if n == nil {
		return ""
	}
	lines[n.name] = n.textLines()
	if n.kind == numeric {
		return formatNumber(r.number(n, anyNumber, 0), -1)
	}
	return r.text(n)
}

// block reads statements, from one string or a list of them.
func (r *reader) block(n *node, lines ruleLines) string {
	var texts []string
	for _, item := range n.list() {
		if item.kind != quoted {
			r.expected(item, `lines such as "x = x - eta * gradient(x)", in quotes`)
		}
		texts = append(texts, item.text)
		lines[n.name] = append(lines[n.name], item.textLines()...)
	}
	return strings.Join(texts, "\n")
}

// items reads a list of strings, or one.
func (r *reader) items(n *node, lines ruleLines) (texts []string) {
	for _, item := range n.list() {
		texts = append(texts, r.text(item))
		lines[n.name] = append(lines[n.name], item.textLines()[0])
	}
	return texts
}

var (
	literalBreaks = regexp.MustCompile(`\n`)
	// basicBreaks also finds escapes, since one may be a line break, or hide one.
	basicBreaks  = regexp.MustCompile(`\n|\\[ \t\r]*\n\s*|\\(?:x0[aA]|u000[aA]|U0000000[aA])|\\.`)
	escapedBreak = regexp.MustCompile(`^\\(?:n|[xuU]0+[aA])$`)
	openingLine  = regexp.MustCompile(`^(?:"""|''')\r?\n|^"""\\[ \t\r]*\n\s*`)
)

// textLines returns the line of the file on which each line of a string starts.
func (n *node) textLines() []int {
	opening := openingLine.FindString(n.raw)
	breaks := literalBreaks
	if strings.HasPrefix(n.raw, `"`) {
		breaks = basicBreaks
	}
	line := n.line + strings.Count(opening, "\n")
	lines := []int{line}
	for _, found := range breaks.FindAllString(n.raw[len(opening):], -1) {
		line += strings.Count(found, "\n")
		if found == "\n" || escapedBreak.MatchString(found) {
			lines = append(lines, line)
		}
	}
	return lines
}

// methodText writes a method's table as it was typed, but under a heading of its own wherever it stood.
func (t *node) methodText() string {
	var text strings.Builder
	write := func(n *node, statement string) { text.WriteString(n.typed.above + statement + n.typed.beside + "\n") }
	// Only the comments that touch the heading are surely the method's.
	heading := *t
	heading.typed.above = touchingComments.FindString(t.typed.above)
	write(&heading, "[[method]]")
	for _, field := range t.items {
		switch {
		case field.typed.pair != "":
			write(field, field.typed.pair)
		case !field.typed.headed:
			for _, inner := range field.items {
				write(inner, field.name+"."+inner.typed.pair)
			}
		}
	}
	for _, field := range t.items {
		if field.typed.headed {
			write(field, "[method."+field.name+"]")
			for _, inner := range field.items {
				write(inner, inner.typed.pair)
			}
		}
	}
	return strings.ReplaceAll(text.String()+t.typed.below, "\r\n", "\n")
}

var touchingComments = regexp.MustCompile(`(?:[ \t]*#.*\n)*$`)

package grid

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

const backslashAdvice = `between double quotes \ starts an escape, even in a comment; put the text between ''' and '''`

var (
	opensLongString = regexp.MustCompile(`^(?:\s|#.*\n)*[\w.-]+\s*=\s*("""|''')`)
	// ruleLine finds a rule without its quotes, or a step whose quotes are for one line.
	ruleLine = regexp.MustCompile(`^(?:step\s*=\s*(?:"[^"]*)?$|\w+\s*[-+*/]?=[^"'{\[]*[-+*/(])`)
)

// syntaxError reports the parser's error and returns the last line that it spoils, which is not before first.
func (b *builder) syntaxError(first int) int {
	line := len(b.lineStarts)
	cause := b.parser.Error()
	var at *unstable.ParserError
	if errors.As(cause, &at) && len(at.Highlight) > 0 {
		line = b.lineOf(b.parser.Range(at.Highlight))
	}
	for line > first && strings.TrimSpace(b.source(line)) == "" {
		line--
	}
	source := strings.TrimSpace(b.source(line))
	advice := syntaxAdvice(source, cause)
	start := statement.FindStringSubmatch(source)
	b.root.damaged, b.current.damaged = true, true
	opened, closed := b.longString()
	switch {
	case opened > 0 && closed == 0:
		line = opened
		closed = len(b.lineStarts)
		advice = "its three quotes are never closed"
	case opened > 0 && strings.Contains(source, `\`):
		advice = backslashAdvice
	case opened > 0:
	case start != nil && start[1] == "":
		b.current = &node{kind: table} // the keys under a broken heading belong nowhere
	case b.current.name == "method" && ruleLine.MatchString(source) && !isFormulaKey(source):
		advice = `put the lines of a rule between step = """ and """`
	}
	source = shorten(strings.TrimSpace(b.source(line)))
	b.faults = append(b.faults, fault{line: line, text: fmt.Sprintf("cannot read %#q: %s", source, advice)})
	return max(line, closed)
}

var isFormulaKey = regexp.MustCompile(`^(?:default_\w+|epoch_length|requires|name|title|source|file)\b`).MatchString

// longString returns the lines on which the statement that failed opens and closes three quotes, or 0 for either.
func (b *builder) longString() (opened, closed int) {
	from := max(b.taken, b.from)
	found := opensLongString.FindSubmatch(b.text[from:])
	if found == nil {
		return 0, 0
	}
	inside := from + len(found[0])
	if length := bytes.Index(b.text[inside:], found[1]); length >= 0 {
		closed = b.lineAt(inside + length)
	}
	return b.lineAt(inside), closed
}

// syntaxAdvice names the usual causes of a line that is not TOML, and otherwise gives the parser's words.
func syntaxAdvice(source string, cause error) string {
	for _, usual := range [][2]string{
		{`^[^#]*[“”‘’]`, `use straight quotes (")`},
		{`^[^#]*[−–]`, "use a plain hyphen (-) as the minus sign"},
		{`^(?:[^#"']*[{,])?\s*\w*\p{Greek}\S*\s*=`, `put a key with a Greek letter in quotes, as in "τ" = 0.5`},
		{`^[^#]*\x{A0}`, "it holds a no-break space; use a plain one"},
		{`\r`, "it holds a lone carriage return; save the file with LF or CRLF line ends"},
		{"^```", "remove the Markdown fence around the grid"},
		{`=\s*"[^"]*\\`, `write a path with / or in single quotes, as in 'C:\data\train.csv'`},
		{`^[\w.-]+\s*:|{\s*\w+\s*:`, "write key = value"},
		{`=\s*(?:True|False|TRUE|FALSE)\b`, "write true or false in lower case"},
		{`=\s*(?:#.*)?$`, "the value is missing"},
		{`=\s*-?\d+,\d+\s*(?:#.*)?$`, "write numbers as 0.5 or 10_000, and lists in brackets, as in [1, 2]"},
		{`^\w+\s*=\s*[^\[{#]*,`, "put a list in brackets, as in [1, 2]"},
		{`^[^#"']*[=\[,\s]-?(?:\.\d|\d+\.(?:\D|$))`, "a number needs a digit on each side of its point, as in 0.5 or 1.0"},
		{`^[^#"']*(?:\^|\*\*)`, "write powers of ten as 1e-3"},
		{`^[^#"'{]*=[\s\[]*(?:[A-Za-z]|[\d.e-]+\s*(?:/\s*[nL]|[kKMGT]i?B))`, `put text in quotes, as in "sgd" or "1/n"`},
	} {
		if regexp.MustCompile(usual[0]).MatchString(source) {
			return usual[1]
		}
	}
	return cause.Error()
}

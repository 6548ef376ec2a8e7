package grid

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// builder makes nodes from the expressions of a TOML parser. The library's decoder would stop at the
// first error and forget the lines.
type builder struct {
	*reader
	parser        unstable.Parser
	text          []byte
	lineStarts    []int
	from          int // where in the text the parser began
	taken         int // where in the text the line after the last statement begins
	root, current *node
	inFigure      bool // the latest heading is that of a figure, or of one of its tables
}

var (
	bareKey   = regexp.MustCompile(`^[\w-]+$`)
	statement = regexp.MustCompile(`^\s*(?:([\w.-]+)\s*[=:]|\[\[?\s*[A-Za-z])`)

	headingEnd      = regexp.MustCompile(`^[ \t]*\]+`)
	closingComments = regexp.MustCompile(`^((?:[ \t]*#.*\n)+)[ \t\r]*\n`)
)

// document parses a file. After a syntax error it goes on at the next line that starts a key or a heading.
func (r *reader) document(text []byte) *node {
	b := builder{reader: r, text: text, lineStarts: []int{0}, root: &node{kind: table}}
	b.current = b.root
	for i, c := range text {
		if c == '\n' {
			b.lineStarts = append(b.lineStarts, i+1)
		}
	}
	for line, tries := 1, 0; line <= len(b.lineStarts); tries++ {
		b.from = b.lineStarts[line-1]
		b.parser.Reset(text[b.from:])
		for b.parser.NextExpression() {
			b.expression(b.parser.Expression())
			b.noteFigure(b.parser.Expression())
		}
		if b.parser.Error() == nil {
			break
		}
		line = b.syntaxError(line) + 1
		if tries == mostFaultsShown {
			break
		}
		for line <= len(b.lineStarts) && !statement.MatchString(b.source(line)) {
			line++
		}
	}
	b.closeTable(string(text[b.taken:]) + "\n\n")
	return b.root
}

func (b *builder) source(line int) string {
	text, _, _ := bytes.Cut(b.text[b.lineStarts[line-1]:], []byte("\n"))
	return string(text)
}

func (b *builder) lineOf(raw unstable.Range) int {
	return b.lineAt(b.from + int(raw.Offset))
}

func (b *builder) lineAt(offset int) int {
	line, _ := slices.BinarySearch(b.lineStarts, offset+1)
	return line
}

func (b *builder) expression(e *unstable.Node) {
	if e.Kind == unstable.KeyValue {
		field := b.keyValue(b.current, e)
		field.typed.above, field.typed.beside = b.surroundings(field.line, e.Raw)
		return
	}
	// A heading always opens a new table, so [problem] twice means what [[problem]] twice does.
	parent, name, line := b.descend(b.root, e)
	above, beside := b.surroundings(line, lastKey(e).Raw)
	b.closeTable(above)
	b.current = parent.child(name, line)
	b.current.typed = typed{headed: true, above: above, beside: strings.TrimPrefix(beside, headingEnd.FindString(beside))}
	switch earlier := parent.get(name); {
	case earlier == nil:
		parent.set(b.current)
	case earlier.kind == list:
		earlier.items = append(earlier.items, b.current)
	default:
		first := *earlier
		earlier.kind = list
		earlier.items = []*node{&first, b.current}
		earlier.fields = nil
	}
}

// surroundings returns what lies between the last statement and this one's line, and what follows it on its own.
func (b *builder) surroundings(line int, last unstable.Range) (above, beside string) {
	start, end := b.lineStarts[line-1], b.from+int(last.Offset+last.Length)
	rest, _, _ := bytes.Cut(b.text[end:], []byte("\n"))
	above = string(b.text[min(b.taken, start):start])
	b.taken = min(end+len(rest)+1, len(b.text))
	return above, string(rest)
}

// closeTable gives the current table the comments that follow it, unless they touch the next heading.
func (b *builder) closeTable(following string) {
	if found := closingComments.FindStringSubmatch(following); found != nil {
		b.current.typed.below = found[1]
	}
}

func lastKey(e *unstable.Node) (last *unstable.Node) {
	for parts := e.Key(); parts.Next(); {
		last = parts.Node()
	}
	return last
}

// descend follows a dotted key from t, and returns the table that its last part names a value of.
func (b *builder) descend(t *node, e *unstable.Node) (parent *node, name string, line int) {
	for parts := e.Key(); parts.Next(); {
		name = string(parts.Node().Data)
		line = b.lineOf(parts.Node().Raw)
		if parts.IsLast() {
			break
		}
		if !t.has(name) {
			t.set(t.child(name, line))
		}
		if tables := t.get(name).list(); len(tables) > 0 && tables[len(tables)-1].kind == table {
			t = tables[len(tables)-1]
		} else {
			earlier := t.get(name)
			t = t.child(name, line)
			b.repeated(t, earlier)
		}
	}
	return t, name, line
}

func (b *builder) keyValue(t *node, e *unstable.Node) *node {
	parent, name, line := b.descend(t, e)
	field := parent.child(name, line)
	field.typed.pair = string(b.text[b.from:][lastKey(e).Raw.Offset : e.Raw.Offset+e.Raw.Length])
	b.fill(field, e.Value())
	if earlier := parent.get(name); earlier != nil {
		b.repeated(field, earlier)
	} else {
		parent.set(field)
	}
	return field
}

func (b *builder) repeated(n, earlier *node) {
	b.fail(n, "given twice; it is also on line %d", earlier.line)
}

func (b *builder) fill(n *node, value *unstable.Node) {
	n.text = string(value.Data)
	switch value.Kind {
	case unstable.String:
		n.kind = quoted
		n.raw = string(b.parser.Raw(value.Raw))
		if strings.ContainsRune(n.raw, '\uFFFD') {
			b.fail(n, "%s is not UTF-8 text; save the file as UTF-8", n)
		}
	case unstable.Integer, unstable.Float:
		n.kind = numeric
	case unstable.Bool:
		n.kind = boolean
	case unstable.Array:
		n.kind = list
		for values := value.Children(); values.Next(); {
			item := &node{key: n.key, line: n.line}
			if raw := values.Node().Raw; raw.Length > 0 {
				item.line = b.lineOf(raw)
			}
			b.fill(item, values.Node())
			n.items = append(n.items, item)
		}
	case unstable.InlineTable:
		n.kind = table
		for pairs := value.Children(); pairs.Next(); {
			b.keyValue(n, pairs.Node())
		}
	default:
		n.kind = date
	}
}

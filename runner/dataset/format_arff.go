package dataset

import (
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/support/mistake"
)

// arff reads Weka's attribute-relation file format.
type arff struct {
	text    *text
	rest    string // of the current block
	line    int
	numeric []bool
	omitted []string // each attribute's value where a sparse row leaves it out
}

var arffAttribute = pattern(`(?i)^@attribute\s+('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s{]+)\s*(\{.*\}|\w+)`)

func openARFF(f *file, _ Source) (*table, error) {
	a := &arff{text: f.text}
	l := layout{kind: "ARFF", unit: "line"}
	var types []declared
	for {
		line, err := a.nextLine()
		if err == io.EOF {
			return nil, mistake.Errorf("%s: the ARFF file has no @data line", f.name)
		} else if err != nil {
			return nil, err
		}
		keyword := strings.ToLower(string(firstWord([]byte(line))))
		if keyword == "@relation" {
			continue
		}
		if keyword == "@data" && len(types) > 0 {
			break
		}
		if len(types) == maxColumns {
			return nil, tooWide(f.name, "the header at line", a.line)
		}
		name, kind, err := a.attribute(line)
		if err != nil {
			return nil, err
		}
		l.header = append(l.header, name)
		types = append(types, kind)
	}
	l.width = len(types)
	t, err := newTable(f.name, l)
	if err != nil {
		return nil, err
	}
	for j, c := range t.columns {
		c.declared = types[j]
	}
	t.records = a.records
	return t, nil
}

func (a *arff) errorf(format string, args ...any) error {
	return mistake.Errorf("%s: line %d "+format, append([]any{a.text.name, a.line}, args...)...)
}

// nextLine returns the next line that is not empty or a comment, or io.EOF.
func (a *arff) nextLine() (line string, err error) {
	for line == "" || line[0] == '%' {
		if a.rest == "" {
			b, err := a.text.next()
			if err != nil {
				return "", err
			}
			a.rest = string(b.bytes)
		}
		line, a.rest, _ = strings.Cut(a.rest, "\n")
		line = strings.TrimSpace(line)
		a.line++
	}
	return line, nil
}

func (a *arff) attribute(line string) (name string, kind declared, err error) {
	parts := arffAttribute().FindStringSubmatch(line)
	if parts == nil {
		return "", kind, a.errorf("has %s where `@attribute name type` belongs", quote(line))
	}
	name = firstARFFWord(parts[1])
	numeric := false
	omitted := ""
	switch typeName := strings.ToLower(parts[2]); {
	case typeName == "numeric", typeName == "real", typeName == "integer":
		numeric = true
	case typeName == "date":
		kind.unfit, omitted = datesOrTimes, "0"
	case typeName[0] == '{':
		kind.categorical = true
		omitted = firstARFFWord(parts[2][1:])
	case typeName != "string":
		return "", kind, a.errorf("has the type %s, but must have numeric, string, date or a {list}", quote(parts[2]))
	}
	a.numeric = append(a.numeric, numeric)
	a.omitted = append(a.omitted, omitted)
	return name, kind, nil
}

func (a *arff) records(yield func(record, error) bool) {
	r := record{cells: make([]string, len(a.numeric)), numbers: make([]float64, len(a.numeric))}
	var words []string
	for {
		line, err := a.nextLine()
		if err == io.EOF {
			return
		}
		if err == nil {
			words, err = a.split(line, words[:0])
		}
		if err == nil && line[0] == '{' {
			err = a.fillSparse(r, words)
		} else if err == nil {
			err = a.fillDense(r, words)
		}
		r.line = a.line
		if !yield(r, err) || err != nil {
			return
		}
	}
}

// split appends a row's words, with the braces of a sparse row.
func (a *arff) split(line string, words []string) ([]string, error) {
	for word, closed := range arffWords(line) {
		switch {
		case !closed:
			return nil, a.errorf("has a quote that is not closed")
		case len(words) > 2*len(a.numeric)+4:
			return nil, a.errorf("has more values than the header's %s", count(len(a.numeric), "attribute"))
		}
		words = append(words, word)
	}
	if len(words) > 3 && words[len(words)-3] == "{" && words[len(words)-1] == "}" {
		return nil, a.errorf("gives its row a weight, but rows count alike here; remove the weights")
	}
	return words, nil
}

func (a *arff) fillDense(r record, words []string) error {
	if len(words) != len(r.cells) {
		return a.errorf("has %s where the header has %s", count(len(words), "value"), count(len(r.cells), "attribute"))
	}
	for j, word := range words {
		a.set(r, j, word)
	}
	return nil
}

func (a *arff) fillSparse(r record, words []string) error {
	if len(words)%2 != 0 || words[len(words)-1] != "}" {
		return a.errorf("is not a sparse row such as {0 1.5, 3 yes}")
	}
	copy(r.cells, a.omitted)
	for j, numeric := range a.numeric {
		r.numbers[j] = 0
		if !numeric {
			r.numbers[j] = math.NaN()
		}
	}
	previous := -1
	for pair := range slices.Chunk(words[1:len(words)-1], 2) {
		j, err := strconv.Atoi(pair[0])
		if err != nil || j <= previous || j >= len(r.cells) {
			return a.errorf("has the index %s, but indices must rise from 0 to %d", quote(pair[0]), len(r.cells)-1)
		}
		a.set(r, j, pair[1])
		previous = j
	}
	return nil
}

func (a *arff) set(r record, j int, word string) {
	r.cells[j] = word
	r.numbers[j] = math.NaN()
	if number, size := scanNumber(word); a.numeric[j] && size > 0 && size == len(word) {
		r.numbers[j] = number
	}
}

// arffWords yields a line's words up to a comment, and whether any quote round each is closed.
// Commas and spaces part words, and a brace is a word of its own.
func arffWords(line string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for {
			line = strings.TrimLeft(line, ", \t")
			if line == "" || line[0] == '%' {
				return
			}
			word := ""
			closed := true
			switch end := strings.IndexAny(line, ", \t{}"); {
			case line[0] == '\'' || line[0] == '"':
				word, line, closed = cutQuoted(line)
			case end < 0:
				word, line = line, ""
			default:
				word, line = line[:max(end, 1)], line[max(end, 1):]
			}
			if !yield(word, closed) {
				return
			}
		}
	}
}

func firstARFFWord(text string) string {
	for word := range arffWords(text) {
		return strings.Clone(word)
	}
	return ""
}

// cutQuoted reads the word in quotes that text starts with. A backslash takes the next character as it is.
func cutQuoted(text string) (word, rest string, closed bool) {
	var letters []byte
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return string(letters), text[i+1:], true
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		letters = append(letters, text[i])
	}
	return "", "", false
}

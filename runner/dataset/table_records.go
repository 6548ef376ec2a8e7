package dataset

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// record is one row of a table as written.
type record struct {
	line  int
	cells []string
}

// trimsCells reports whether the space that starts a cell is dropped. That lets `, "a"` be a quoted cell
// and a run of spaces one separator, but would swallow empty cells between tabs.
func trimsCells(separator rune) bool { return separator != '\t' }

func newCSV(source io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(source)
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, trimsCells(separator)
	return r
}

// stretch is a run of a table's lines that starts with a record, so it can be split without the others.
type stretch struct {
	text      string // what is left of it
	line      int    // text's first; once library has taken over, the first that it read
	separator rune
	end       error // io.EOF, or why the file could be read no further

	library *csv.Reader
	cells   []string
}

// next returns the next record, whose cells hold until the call after, or else s.end or a *csv.ParseError.
// Ordinary lines are cut up in place, in a third of encoding/csv's time. It takes over at the first that is not.
func (s *stretch) next() (record, error) {
	for s.library == nil {
		if s.text == "" {
			return record{}, s.end
		}
		line, rest, _ := strings.Cut(s.text, "\n")
		if line = strings.TrimSuffix(line, "\r"); !s.split(line) {
			s.library = newCSV(s, s.separator)
			s.library.ReuseRecord = true
		} else if s.text, s.line = rest, s.line+1; line != "" {
			return record{s.line - 1, s.cells}, nil
		}
	}
	cells, err := s.library.Read()
	if failure, ok := errors.AsType[*csv.ParseError](err); ok {
		failure.StartLine += s.line - 1
	}
	if err != nil {
		return record{}, err
	}
	line, _ := s.library.FieldPos(0)
	return record{s.line - 1 + line, cells}, nil
}

// split cuts a line into s.cells. It reports false at a quote that does not simply wrap a cell.
func (s *stretch) split(line string) bool {
	cells, separator := s.cells[:0], byte(s.separator)
	trim, quoted := trimsCells(s.separator), strings.Contains(line, `"`)
	for {
		if trim && line != "" && (line[0] <= ' ' || line[0] >= utf8.RuneSelf) {
			line = strings.TrimLeftFunc(line, unicode.IsSpace)
		}
		var cell string
		if quoted && strings.HasPrefix(line, `"`) {
			end := 1 + strings.IndexByte(line[1:], '"')
			if end == 0 || end+1 < len(line) && line[end+1] != separator {
				return false
			}
			cell, line = line[1:end], line[end+1:]
		} else {
			end := min(uint(strings.IndexByte(line, separator)), uint(len(line)))
			if cell, line = line[:end], line[end:]; quoted && strings.Contains(cell, `"`) {
				return false
			}
		}
		if cells = append(cells, cell); line == "" {
			s.cells = cells
			return true
		}
		line = line[1:]
	}
}

// Read hands the text to the library.
func (s *stretch) Read(buffer []byte) (int, error) {
	if s.text == "" {
		return 0, s.end
	}
	size := copy(buffer, s.text)
	s.text = s.text[size:]
	return size, nil
}

package dataset

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tracker/runner/support/mistake"
)

func openCSV(f *file, s Source) (*table, error) {
	l, first, err := findSeparator(f.text)
	if err != nil {
		return nil, err
	}
	l.findHeader(first, s.Target)
	t, err := newTable(f.name, l)
	if err != nil {
		return nil, err
	}
	t.records = t.dataRows(readAhead(csvRecords(f.text, l.separator, l.firstLine)))
	return t, nil
}

// separators are in order of preference: a tab or semicolon is seldom there by chance, a comma often.
var separators = []struct {
	mark rune
	name string
}{{'\t', "tabs"}, {';', "semicolons"}, {'|', "bars"}, {',', "commas"}, {' ', "spaces"}}

var errNoColumns = errors.New(
	"found no columns; a table needs a label and a feature, separated by commas, semicolons or tabs")

// findSeparator tells a table's separator and width from its first records, and returns those too.
func findSeparator(t *text) (l layout, records []record, err error) {
	head, err := t.head()
	if err != nil {
		return l, nil, err
	}
	best := 0.0
	for _, s := range separators {
		if err := checkWidth(t.name, block{bytes: head, firstLine: 1}, s.mark); err != nil {
			return l, nil, err
		}
		// Spaces also follow commas and part words, so they are the last resort.
		aligned := s.mark == ' ' && l.separator == '\t' && alignsNumbers(records)
		if s.mark == ' ' && best > 0 && !aligned {
			break
		}
		found := firstRecords(head, s.mark)
		width, share := commonWidth(found)
		if width > 1 && (share > best || aligned && share == best) {
			l = layout{kind: "table separated by " + s.name, unit: "line", separator: s.mark, width: width}
			records = found
			best = share
		}
	}
	switch {
	case len(bytes.TrimSpace(head)) == 0:
		err = mistake.Errorf("%s: the file has no rows", t.name)
	case best == 0:
		err = mistake.Errorf("%s: %w", t.name, errNoColumns)
	}
	return l, records, err
}

// alignsNumbers reports whether most records have a cell that is itself columns of numbers, padded with spaces.
func alignsNumbers(records []record) bool {
	isColumns := func(cell string) bool {
		return strings.Contains(strings.TrimSpace(cell), "  ") && !slices.ContainsFunc(strings.Fields(cell), isWord)
	}
	aligned := 0
	for _, r := range records {
		if slices.ContainsFunc(r.cells, isColumns) {
			aligned++
		}
	}
	return 2*aligned > len(records)
}

// firstRecords splits the first lines, leaving out empty rows. A line with a stray quote counts as one cell.
func firstRecords(head []byte, separator rune) (records []record) {
	reader := newCSV(bytes.NewReader(withPlainSpaces(head, separator)), separator)
	for cells := 0; !enoughForLayout(len(records), cells); {
		row, err := reader.Read()
		if failure, ok := errors.AsType[*csv.ParseError](err); ok {
			records = append(records, record{line: failure.StartLine, cells: []string{`"`}})
		} else if err != nil {
			break
		} else if line, _ := reader.FieldPos(0); filled(row) > 0 {
			if separator == ' ' && row[len(row)-1] == "" {
				row = row[:len(row)-1]
			}
			records = append(records, record{line: line, cells: row})
			cells += len(row)
		}
	}
	return records
}

// commonWidth returns the most common number of cells above one, and the share of records that have it.
func commonWidth(records []record) (width int, share float64) {
	counts := map[int]int{}
	for _, r := range records {
		n := len(r.cells)
		counts[n]++
		if n > 1 && counts[n] >= counts[width] {
			width = n
		}
	}
	return width, float64(counts[width]) / float64(max(len(records), 1))
}

func newCSV(source io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(source)
	r.Comma = separator
	r.FieldsPerRecord = -1
	// Trimming lets `, "a"` be a quoted cell and a run of spaces one separator, but would swallow empty cells between
	// tabs.
	r.TrimLeadingSpace = separator != '\t'
	return r
}

// withPlainSpaces lets a tab part cells where spaces do.
func withPlainSpaces(lines []byte, separator rune) []byte {
	if separator != ' ' {
		return lines
	}
	return bytes.ReplaceAll(lines, []byte("\t"), []byte(" "))
}

// csvRecords splits the text from the given line on.
func csvRecords(t *text, separator rune, firstLine int) records {
	return func(yield func(record, error) bool) {
		source := &csvSource{text: t, separator: separator, firstLine: firstLine, lastRecord: firstLine - 1}
		reader := newCSV(source, separator)
		reader.ReuseRecord = true
		// Trimming slows the library by a quarter, and matters only once a space, a quote or a comment has come.
		trims := reader.TrimLeadingSpace
		reader.TrimLeadingSpace = false
		source.onBlock = func(lines []byte) {
			for _, mark := range []byte(` "#`) {
				reader.TrimLeadingSpace = reader.TrimLeadingSpace || trims && bytes.IndexByte(lines, mark) >= 0
			}
		}
		for {
			cells, err := reader.Read()
			if failure, ok := errors.AsType[*csv.ParseError](err); ok {
				err = mistake.Errorf(
					`%s: line %d has a stray or unclosed quote; put quotes round the whole cell, and write a quote inside it as ""`,
					t.name, firstLine-1+failure.StartLine)
			}
			if err != nil {
				if err != io.EOF {
					yield(record{}, err)
				}
				return
			}
			line, _ := reader.FieldPos(0)
			source.lastRecord, source.sinceRecord = firstLine-1+line, 0
			if !yield(record{line: source.lastRecord, cells: cells}, nil) {
				return
			}
		}
	}
}

// csvSource hands a text to encoding/csv, which has no limits of its own.
type csvSource struct {
	text      *text
	separator rune
	firstLine int
	rest      []byte // of the current block
	onBlock   func(lines []byte)

	lastRecord  int // the line on which it starts
	sinceRecord int // in bytes
}

func (s *csvSource) Read(buffer []byte) (int, error) {
	if s.sinceRecord > maxLineBytes+2*blockBytes {
		return 0, mistake.Errorf("%s: the row after line %d is longer than the limit of %s; is a quote left open?",
			s.text.name, s.lastRecord, humanize.Bytes(maxLineBytes))
	}
	for len(s.rest) == 0 {
		b, err := s.text.next()
		if err != nil {
			return 0, err
		}
		if err := checkWidth(s.text.name, b, s.separator); err != nil {
			return 0, err
		}
		s.rest = withPlainSpaces(b.bytes, s.separator)
		for line := b.firstLine; line < s.firstLine && len(s.rest) > 0; line++ {
			_, s.rest, _ = bytes.Cut(s.rest, []byte{'\n'})
		}
		s.onBlock(s.rest)
	}
	size := copy(buffer, s.rest)
	s.rest = s.rest[size:]
	s.sinceRecord += size
	return size, nil
}

// checkWidth refuses a line with too many cells, before it is split.
func checkWidth(name string, b block, separator rune) error {
	if len(b.bytes) < maxColumns {
		return nil
	}
	number := b.firstLine
	for line := range bytes.Lines(b.bytes) {
		if bytes.Count(line, []byte{byte(separator)}) >= maxColumns {
			return tooWide(name, "line", number)
		}
		number++
	}
	return nil
}

package dataset

import (
	"bytes"
	"errors"
	"io"
	"iter"

	"tracker/runner/mistake"
)

var errLongRow = errors.New("a row is too long")

// stretches cuts a table's text, from its first line of data on, where no quote is open.
func stretches(t *text, l layout) iter.Seq[*stretch] {
	return func(yield func(*stretch) bool) {
		var open []byte // the start of a record whose quote has yet to close
		line := l.firstLine
		for {
			b, err := t.next()
			if wide := firstTooWide(b.bytes, l.separator); wide >= 0 {
				err = tooWide(t.name, b.firstLine+wide)
			} else if len(open) > 0 && len(open)+len(b.bytes) > maxLineBytes+2*blockBytes {
				err = errLongRow
			}
			if err != nil {
				yield(&stretch{text: string(open), line: line, separator: l.separator, end: err})
				return
			}
			lines := b.bytes
			for skipped := b.firstLine; skipped < l.firstLine && len(lines) > 0; skipped++ {
				_, lines, _ = bytes.Cut(lines, []byte{'\n'})
			}
			if end := lastRecordEnd(lines, len(open) > 0); end > 0 {
				if !yield(&stretch{text: string(open) + string(lines[:end]), line: line, separator: l.separator, end: io.EOF}) {
					return
				}
				open, lines = nil, lines[end:]
				line = b.firstLine + b.lines - bytes.Count(lines, []byte{'\n'})
			}
			open = append(open, lines...)
			b.recycle()
		}
	}
}

// lastRecordEnd finds the end of the last line at which no quote is open, or returns 0.
// A stray quote misleads it, but only past the record that is refused for that quote.
func lastRecordEnd(lines []byte, startsOpen bool) int {
	odd := func(text []byte) bool { return bytes.Count(text, []byte{'"'})%2 == 1 }
	for open := startsOpen != odd(lines); open && len(lines) > 0; {
		start := bytes.LastIndexByte(lines[:len(lines)-1], '\n') + 1
		open, lines = !odd(lines[start:]), lines[:start]
	}
	return len(lines)
}

// firstTooWide counts the lines before the first with too many cells, or returns −1.
func firstTooWide(lines []byte, separator rune) int {
	if len(lines) < maxColumns {
		return -1
	}
	before := 0
	for line := range bytes.Lines(lines) {
		if bytes.Count(line, []byte{byte(separator)}) >= maxColumns {
			return before
		}
		before++
	}
	return -1
}

func tooWide(name string, line int) error {
	return mistake.Errorf("%s: line %d has more than the limit of %s; data so wide belongs in a LIBSVM or .npz file", name, line, count(maxColumns, "column"))
}

package dataset

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"io"

	"github.com/dustin/go-humanize"

	"tracker/runner/mistake"
)

// record is one row of a table as written.
type record struct {
	line  int
	cells []string
}

func newCSV(source io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(source)
	r.Comma, r.FieldsPerRecord = separator, -1
	// Trimming lets `, "a"` be a quoted cell and a run of spaces one separator, but would swallow empty cells between tabs.
	r.TrimLeadingSpace = separator != '\t'
	return r
}

// tableStream hands a table's lines to encoding/csv, which has no limits of its own.
type tableStream struct {
	text      *text
	layout    layout
	current   block
	unread    []byte
	pending   int // bytes handed over since the last whole record
	lastStart int // that record's line
}

func (s *tableStream) Read(buffer []byte) (int, error) {
	for len(s.unread) == 0 {
		s.current.recycle()
		var err error
		if s.current, err = s.text.next(); err != nil {
			return 0, err
		}
		if line := firstTooWide(s.current.bytes, s.layout.separator); line >= 0 {
			return 0, tooWide(s.text.name, s.current.firstLine+line)
		}
		s.unread = s.current.bytes
		for line := s.current.firstLine; line < s.layout.firstLine && len(s.unread) > 0; line++ {
			_, s.unread, _ = bytes.Cut(s.unread, []byte{'\n'})
		}
	}
	if s.pending > maxLineBytes+blockBytes {
		return 0, mistake.Errorf("%s: the row after line %d is longer than the limit of %s; is a quote left open?", s.text.name, s.lastStart, humanize.Bytes(maxLineBytes))
	}
	size := copy(buffer, s.unread)
	s.unread, s.pending = s.unread[size:], s.pending+size
	return size, nil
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

// eachRecord visits the table's records from its first line of data on. Another goroutine splits them meanwhile.
func eachRecord(ctx context.Context, t *text, l layout, visit func(record) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	batches := make(chan []record, 4)
	var err error
	go func() {
		defer close(batches)
		err = splitRecords(ctx, &tableStream{text: t, layout: l, lastStart: l.firstLine - 1}, batches)
	}()
	for batch := range batches {
		for _, r := range batch {
			if err := visit(r); err != nil {
				return err
			}
		}
	}
	return err
}

func splitRecords(ctx context.Context, stream *tableStream, batches chan<- []record) error {
	const batchCells = 1 << 13
	reader := newCSV(stream, stream.layout.separator)
	reader.ReuseRecord = true
	skipped := stream.layout.firstLine - 1
	var cells []string
	var err error
	for err == nil {
		var batch []record
		cells = make([]string, 0, len(cells))
		for size := 0; len(cells) < batchCells && size < blockBytes; {
			var row []string
			if row, err = reader.Read(); err != nil {
				break
			}
			line, _ := reader.FieldPos(0)
			size, stream.pending, stream.lastStart = size+stream.pending, 0, line+skipped
			cells = append(cells, row...)
			batch = append(batch, record{line + skipped, cells[len(cells)-len(row):]})
		}
		select {
		case batches <- batch:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if failure, ok := errors.AsType[*csv.ParseError](err); ok {
		return mistake.Errorf(`%s: line %d has a stray or unclosed quote; put quotes round the whole cell, and write a quote inside it as ""`,
			stream.text.name, failure.StartLine+skipped)
	} else if err != io.EOF {
		return err
	}
	return nil
}

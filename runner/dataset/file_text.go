package dataset

import (
	"bytes"
	"io"

	"github.com/dustin/go-humanize"

	"tracker/runner/support/mistake"
)

const blockBytes = 1 << 18

// block is a stretch of whole lines that end in LF or CRLF.
type block struct {
	bytes            []byte
	firstLine, lines int
}

// text cuts a stream into blocks.
type text struct {
	name     string
	source   io.Reader
	rest     []byte // the start of a line that the last block could not hold
	lastLine int
	ended    bool
	peeked   []block
}

// next returns the next block, or io.EOF.
func (t *text) next() (block, error) {
	if len(t.peeked) == 0 {
		return t.read()
	}
	b := t.peeked[0]
	t.peeked = t.peeked[1:]
	return b, nil
}

// head returns the first lines, enough to tell how the file is laid out, without using them up.
func (t *text) head() ([]byte, error) {
	const enoughLines, enoughBytes = 50, 16 << 20
	var head []byte
	for i := 0; i < len(t.peeked) || t.lastLine < enoughLines && len(head) < enoughBytes; i++ {
		if i == len(t.peeked) {
			b, err := t.read()
			if err == io.EOF {
				break
			} else if err != nil {
				return nil, err
			}
			t.peeked = append(t.peeked, b)
		}
		head = append(head, t.peeked[i].bytes...)
	}
	return head, nil
}

func (t *text) read() (block, error) {
	if t.ended {
		return block{}, io.EOF
	}
	buffer := append(make([]byte, 0, len(t.rest)+blockBytes), t.rest...)
	end := 0
	for end == 0 && !t.ended {
		from := len(buffer)
		if from+blockBytes > cap(buffer) {
			// Doubling leaves less garbage than append's growth. A line is held several times over while it is parsed.
			if err := newBudget(t.name).spend(2 * int64(from)); err != nil {
				return block{}, err
			}
			buffer = append(make([]byte, 0, min(2*from, maxLineBytes)+blockBytes), buffer...)
		}
		buffer = buffer[:from+blockBytes]
		size, err := io.ReadFull(t.source, buffer[from:])
		// The source reports its own early end as a mistake, so these two can only be the true end.
		t.ended = err == io.EOF || err == io.ErrUnexpectedEOF
		if err != nil && !t.ended {
			return block{}, err
		}
		buffer = buffer[:from+size]
		end = lastLineEnd(buffer, max(from-1, 0))
		if end == 0 && len(buffer) > maxLineBytes {
			return block{}, lineTooLong(t.name, t.lastLine+1)
		}
	}
	if t.ended {
		end = len(buffer)
	}
	t.rest = append(t.rest[:0], buffer[end:]...)
	if end == 0 {
		return block{}, io.EOF
	}
	b := block{bytes: buffer[:end], firstLine: t.lastLine + 1}
	replaceLoneReturns(b.bytes)
	if b.bytes[end-1] != '\n' {
		b.bytes = append(b.bytes, '\n')
	}
	b.lines = bytes.Count(b.bytes, []byte{'\n'})
	t.lastLine += b.lines
	return b, nil
}

func lineTooLong(name string, line int) error {
	return mistake.Errorf("%s: line %d is longer than the limit of %s", name, line, humanize.Bytes(maxLineBytes))
}

// lastLineEnd finds the end of the last whole line in buffer[from:], or returns 0.
func lastLineEnd(buffer []byte, from int) int {
	if i := bytes.LastIndexByte(buffer[from:], '\n'); i >= 0 {
		return from + i + 1
	}
	// A CR at the very end may be half of a CRLF.
	if i := bytes.LastIndexByte(buffer[from:max(from, len(buffer)-1)], '\r'); i >= 0 {
		return from + i + 1
	}
	return 0
}

// replaceLoneReturns turns the line ends of Excel's "CSV (Macintosh)" into LF.
func replaceLoneReturns(lines []byte) {
	for {
		i := bytes.IndexByte(lines, '\r')
		if i < 0 {
			return
		}
		if i+1 == len(lines) || lines[i+1] != '\n' {
			lines[i] = '\n'
		}
		lines = lines[i+1:]
	}
}

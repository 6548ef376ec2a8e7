package dataset

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tracker/runner/mistake"
)

// cells holds the cells of the columns that are read, row after row.
type cells struct {
	width  int
	values []float64 // a number, or a word's place among its column's spellings
	kinds  []cellKind
	lines  []int // each row's
}

// batch is the rows that one goroutine read from a stretch.
type batch struct {
	cells
	from     *stretch
	seen     []kindSet    // by column
	words    []*spellings // by column, among these rows alone; nil where there are none
	lastLine int          // where the last record started, be it a row or not; 0 without one
	err      error        // what ended the batch; nil if the stretch has more
}

// readCells reads the table's rows on all cores, and reports the file's first error.
func (t *table) readCells(ctx context.Context, f *file) error {
	read := slices.DeleteFunc(slices.Clone(t.columns), func(c *tableColumn) bool { return c.unread })
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	batches := make(chan chan *batch, min(2*runtime.GOMAXPROCS(0), 16))
	go func() {
		defer close(batches)
		for s := range stretches(f.text, t.layout) {
			done := make(chan *batch, 1)
			select {
			case batches <- done:
				go func() { done <- t.readBatch(s, read) }()
			case <-ctx.Done():
				return
			}
		}
	}()
	var parts []cells
	lastLine := t.layout.firstLine - 1
	for done := range batches {
		for b := <-done; ; b = t.readBatch(b.from, read) {
			if err := t.room.spend(b.adopt(read)); err != nil {
				return err
			}
			if parts, lastLine = append(parts, b.cells), max(lastLine, b.lastLine); b.err == io.EOF {
				break
			} else if b.err != nil {
				return t.explain(b.err, lastLine)
			}
		}
	}
	if t.cells = joinCells(parts, len(read)); ctx.Err() == nil && len(t.lines) == 0 {
		return mistake.Errorf("%s: the table has no rows under its header on line %d", t.name, t.layout.headerLine)
	}
	for place, c := range read {
		c.cells, c.place = &t.cells, place
		c.readDotsAsMissing()
	}
	return ctx.Err()
}

func (t *table) explain(err error, lastLine int) error {
	if failure, ok := errors.AsType[*csv.ParseError](err); ok {
		return mistake.Errorf(`%s: line %d has a stray or unclosed quote; put quotes round the whole cell, and write a quote inside it as ""`, t.name, failure.StartLine)
	} else if err == errLongRow {
		return mistake.Errorf("%s: the row after line %d is longer than the limit of %s; is a quote left open?", t.name, lastLine, humanize.Bytes(maxLineBytes))
	}
	return err
}

// readBatch reads the given columns of a stretch's next rows. Short rows could make far more cells than
// the stretch has bytes, so it stops at that many, for their memory to be counted.
func (t *table) readBatch(s *stretch, read []*tableColumn) *batch {
	// A row may stop short only of the unnamed columns that separators at the lines' ends make.
	needed := len(t.columns)
	for t.layout.header != nil && needed > 1 && t.columns[needed-1].name == "" {
		needed--
	}
	width, most := len(read), 1+max(len(s.text), blockBytes)/len(read)
	rows := min(most, strings.Count(s.text, "\n"))
	b := &batch{from: s, seen: make([]kindSet, width), words: make([]*spellings, width)}
	b.cells = cells{width, make([]float64, 0, rows*width), make([]cellKind, 0, rows*width), make([]int, 0, rows)}
	for credit := 8; len(b.lines) < most; {
		// A table with words would fail on every line, so it soon stops trying.
		if credit > 0 && b.addNumbers(t.columns) {
			credit++
			continue
		}
		credit--
		var r record
		if r, b.err = s.next(); b.err != nil {
			break
		}
		b.lastLine = r.line
		if !slices.ContainsFunc(r.cells, func(cell string) bool { return strings.TrimSpace(cell) != "" }) || isComment(r.cells) {
			continue
		}
		if len(r.cells) < needed || len(r.cells) > len(t.columns) && filled(r.cells[len(t.columns):]) > 0 {
			b.err = t.raggedRow(r, needed)
			break
		}
		b.add(r, read)
	}
	return b
}

func (t *table) raggedRow(r record, width int) error {
	advice := "remove it if it is no row of data"
	if len(r.cells) > width {
		advice = "a cell that holds the separator needs quotes"
	}
	return mistake.Errorf("%s: line %d has %s where the table has %d, and starts with %s; %s",
		t.name, r.line, count(len(r.cells), "cell"), width, quote(r.cells[0]), advice)
}

// addNumbers takes the stretch's next line if it is nothing but a number for each column, and reports
// whether it was. Each number's end is then its cell's, so the line need not be split first.
func (b *batch) addNumbers(columns []*tableColumn) bool {
	s, values, kinds := b.from, b.values, b.kinds
	text, separator, other := s.text, byte(s.separator), byte(',')
	if s.library != nil {
		return false
	} else if separator == ',' {
		other = '.'
	}
	for j, c := range columns {
		number, size, mark := scanMarked(text, other)
		if size == 0 || math.IsInf(number, 0) {
			return false
		}
		if !c.unread {
			values, kinds = append(values, number), append(kinds, numberKind(text[:size], mark))
		}
		if j == len(columns)-1 {
			if separator = '\n'; text[size] == '\r' {
				size++
			}
		}
		if text[size] != separator {
			return false
		}
		text = text[size+1:]
	}
	b.keep(values, kinds, s.line)
	s.text, s.line = text, s.line+1
	return true
}

func (b *batch) add(r record, read []*tableColumn) {
	values, kinds := b.values, b.kinds
	for j, c := range read {
		cell := ""
		if c.number <= len(r.cells) {
			cell = r.cells[c.number-1]
		}
		value, kind := 0.0, word
		if place, known := b.words[j].find(cell); known {
			value = float64(place)
		} else if value, kind = readCell(cell); kind == word {
			if b.words[j] == nil {
				b.words[j] = new(spellings)
			}
			value = float64(b.words[j].add(cell))
		}
		values, kinds = append(values, value), append(kinds, kind)
	}
	b.keep(values, kinds, r.line)
}

// keep takes the batch's cells with one more row.
func (b *batch) keep(values []float64, kinds []cellKind, line int) {
	for j, kind := range kinds[len(b.kinds):] {
		b.seen[j] |= kind.set()
	}
	b.values, b.kinds, b.lines, b.lastLine = values, kinds, append(b.lines, line), line
}

// adopt tells the columns what the batch found, and renumbers its words as they do.
// It returns the bytes that the rows take.
func (b *batch) adopt(read []*tableColumn) int64 {
	bytes := 9*len(b.values) + rowBytes*len(b.lines)
	for j, c := range read {
		if c.seen |= b.seen[j]; b.words[j] == nil {
			continue
		}
		places := make([]float64, len(b.words[j].words))
		for k, spelling := range b.words[j].words {
			place, known := c.find(spelling)
			if !known && len(c.words) == maxSpellings {
				place = maxSpellings - 1
			} else if !known {
				place, bytes = c.add(strings.Clone(spelling)), bytes+64+len(spelling)
			}
			places[k] = float64(place)
		}
		for at := j; at < len(b.values); at += b.width {
			if b.kinds[at] == word {
				b.values[at] = places[int(b.values[at])]
			}
		}
	}
	return int64(bytes)
}

func joinCells(parts []cells, width int) cells {
	starts := make([]int, len(parts)+1)
	for k, part := range parts {
		starts[k+1] = starts[k] + len(part.lines)
	}
	rows := starts[len(parts)]
	all := cells{width, make([]float64, rows*width), make([]cellKind, rows*width), make([]int, rows)}
	shareOut(len(parts), rows*width, func(from, to int) {
		for k := from; k < to; k++ {
			copy(all.values[starts[k]*width:], parts[k].values)
			copy(all.kinds[starts[k]*width:], parts[k].kinds)
			copy(all.lines[starts[k]:], parts[k].lines)
		}
	})
	return all
}

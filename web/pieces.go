package web

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"strings"
)

// pieces stores texts that have much in common. It cuts them at the charts' lists of points, keeps each piece once,
// and packs neighbouring pieces together.
type pieces struct {
	Blocks []block `json:"blocks"`

	numbers map[string]int
	open    []string // those of the next block
	length  int      // of the open ones
	size    int      // of the blocks
}

// block is a JSON list of pieces in gzip.
type block struct {
	First  int    `json:"first"`
	Packed []byte `json:"packed"`
}

// blockLength is long enough to pack well, and short enough to unpack at a click.
const blockLength = 1 << 18

// add returns the numbers of a text's pieces.
func (p *pieces) add(text string) (numbers []int) {
	for text != "" {
		before, rest, found := strings.Cut(text, "[[")
		points, after, closed := strings.Cut(rest, "]]")
		if !found || !closed {
			return append(numbers, p.number(text))
		}
		numbers = append(numbers, p.number(before), p.number("[["+points+"]]"))
		text = after
	}
	return numbers
}

func (p *pieces) number(piece string) int {
	number, known := p.numbers[piece]
	if known {
		return number
	}
	piece = strings.Clone(piece)
	number = len(p.numbers)
	p.numbers[piece] = number
	p.open = append(p.open, piece)
	p.length += len(piece)
	if p.length > blockLength {
		p.closeBlock()
	}
	return number
}

func (p *pieces) closeBlock() {
	b := block{First: len(p.numbers) - len(p.open), Packed: packed(p.open)}
	p.Blocks = append(p.Blocks, b)
	p.size += len(b.Packed)
	p.open = nil
	p.length = 0
}

// packed is plain data as JSON in gzip.
func packed(data any) []byte {
	var buffer bytes.Buffer
	packer := gzip.NewWriter(&buffer)
	encoder := json.NewEncoder(packer)
	encoder.SetEscapeHTML(false)
	encoder.Encode(data)
	packer.Close()
	return buffer.Bytes()
}

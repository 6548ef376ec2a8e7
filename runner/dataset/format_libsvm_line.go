package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"sort"
	"sync"
	"unicode"
)

// libsvmBlock holds the rows of one block of lines.
type libsvmBlock struct {
	labels       []float64
	lines, ends  []int
	indices      []uint32
	values       []float64
	highest      uint32
	hasIndexZero bool
	err          error
}

func (b *libsvmBlock) parse(text block, entries int) error {
	b.labels = make([]float64, 0, text.lines)
	b.lines = make([]int, 0, text.lines)
	b.ends = make([]int, 0, text.lines)
	b.indices = make([]uint32, 0, entries)
	b.values = make([]float64, 0, entries)
	number := text.firstLine - 1
	for line := range bytes.Lines(text.bytes) {
		number++
		line, _, _ = bytes.Cut(line, []byte{'#'})
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		if err := b.parseLine(line); err != nil {
			return fmt.Errorf("line %d %w", number, err)
		}
		b.lines = append(b.lines, number)
		b.ends = append(b.ends, len(b.values))
	}
	return nil
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func endsWord(line []byte, i int) bool { return i == len(line) || isBlank(line[i]) }

func firstWord(text []byte) []byte {
	if end := bytes.IndexAny(text, " \t"); end >= 0 {
		return text[:end]
	}
	return text
}

// parseLine reads "label index:value ...". Its errors continue the words "line N".
func (b *libsvmBlock) parseLine(line []byte) error {
	label, i := scanNumber(line)
	if i == 0 || !endsWord(line, i) || math.IsInf(label, 0) {
		return labelError(firstWord(line))
	}
	indices := b.indices
	values := b.values
	previous := int64(-1)
	rising := true
	zeros := false
	for i < len(line) {
		if isBlank(line[i]) {
			i++
			continue
		}
		start := i
		index := int64(0)
		for ; i < len(line) && line[i]-'0' < 10 && index <= maxIndex; i++ {
			index = index*10 + int64(line[i]-'0')
		}
		if i == start || i == len(line) || line[i] != ':' || index > maxIndex {
			word := firstWord(line[start:])
			if len(word) < 4 || !bytes.EqualFold(word[:4], []byte("qid:")) {
				return entryError(line[start:])
			}
			i = start + len(word)
			continue
		}
		value, size := scanNumber(line[i+1:])
		i += 1 + size
		if size == 0 || !endsWord(line, i) || math.IsInf(value, 0) {
			return entryError(line[start:])
		}
		rising = rising && index > previous
		zeros = zeros || value == 0
		previous = index
		indices = append(indices, uint32(index))
		values = append(values, value)
	}
	b.labels = append(b.labels, label)
	return b.keep(entries{indices[len(b.indices):], values[len(b.values):]}, rising, zeros)
}

// keep adds the row that lies just past the block's entries, in order and without its zeros.
func (b *libsvmBlock) keep(row entries, rising, zeros bool) error {
	if row.Len() == 0 {
		return nil
	}
	if !rising {
		sort.Sort(row)
		for k := 1; k < row.Len(); k++ {
			if row.indices[k] == row.indices[k-1] {
				return fmt.Errorf("has index %d twice", row.indices[k])
			}
		}
	}
	b.highest = max(b.highest, row.indices[row.Len()-1])
	b.hasIndexZero = b.hasIndexZero || row.indices[0] == 0
	if !zeros {
		b.indices = b.indices[:len(b.indices)+row.Len()]
		b.values = b.values[:len(b.values)+row.Len()]
		return nil
	}
	for k, value := range row.values {
		if value != 0 {
			b.indices = append(b.indices, row.indices[k])
			b.values = append(b.values, value)
		}
	}
	return nil
}

// entries sorts a row by index.
type entries struct {
	indices []uint32
	values  []float64
}

func (e entries) Len() int           { return len(e.indices) }
func (e entries) Less(i, j int) bool { return e.indices[i] < e.indices[j] }
func (e entries) Swap(i, j int) {
	e.indices[i], e.indices[j] = e.indices[j], e.indices[i]
	e.values[i], e.values[j] = e.values[j], e.values[i]
}

// pattern compiles a regular expression on first use, to keep the program's start quick.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var notFiniteWord = pattern(`(?i)^[-+]?(nan|inf|infinity)$`)

func notFinite(word []byte) bool {
	number, _ := scanNumber(word)
	return math.IsInf(number, 0) || notFiniteWord().Match(word)
}

func labelError(word []byte) error {
	switch {
	case notFinite(word):
		return fmt.Errorf("has a label that is not finite, %s", quote(word))
	case bytes.ContainsRune(word, ':'):
		return fmt.Errorf("has no label: it starts with %s", quote(word))
	case bytes.ContainsRune(word, ','):
		return fmt.Errorf("has several labels, %s; multi-label files are not supported, so give each row one label",
			quote(word))
	}
	return fmt.Errorf("starts with %s where a numeric label belongs; a comment starts with #", quote(word))
}

// entryError explains why rest does not start with index:value.
func entryError(rest []byte) error {
	word := firstWord(rest)
	index, value, hasColon := bytes.Cut(word, []byte{':'})
	whole := len(index) > 0 && len(bytes.TrimLeftFunc(index, unicode.IsDigit)) == 0
	position, _ := scanNumber(index)
	switch {
	case whole && len(value) == 0 && len(word) == len(rest):
		return fmt.Errorf("ends in an index without a value, %s; was the file cut short?", quote(word))
	case !whole || !hasColon:
		return fmt.Errorf("has %s where index:value belongs, with a whole index of 0 or more", quote(word))
	case position > maxIndex:
		return errors.New("has the index " + quote(index) + ", past the limit of 4,294,967,295")
	case len(value) == 0:
		return fmt.Errorf("has an index without a value, %s", quote(word))
	case notFinite(value):
		return fmt.Errorf("has a value that is not finite, %s", quote(word))
	case bytes.ContainsRune(value, ','):
		return fmt.Errorf("has a comma in %s; LIBSVM files take decimal points, and spaces between entries", quote(word))
	}
	return fmt.Errorf("has a value that is not a number, %s", quote(word))
}

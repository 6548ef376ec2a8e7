package dataset

import (
	"math"
	"strings"
)

// cellKind is what a cell holds. A number's kind tells what it shows about the decimal mark.
type cellKind uint8

const (
	missing cellKind = iota
	word
	infinite
	plain      // 12 or 1e3
	point      // 0.5 or 1,234.5
	comma      // 0,5 or 1.234,5
	maybePoint // 1.234, read for now as a little over one
	maybeComma // 1,234, likewise
)

func (k cellKind) isNumber() bool { return k >= plain }

// kindSet has a bit for each kind.
type kindSet uint8

func (k cellKind) set() kindSet       { return 1 << (k & 7) }
func (s kindSet) has(k cellKind) bool { return s&k.set() != 0 }

func readCell(cell string) (float64, cellKind) {
	number, size, mark := scanMarked(cell, ',')
	switch {
	case size == 0 || size < len(cell):
		return readUntidyCell(cell)
	case math.IsInf(number, 0):
		return 0, infinite
	}
	return number, numberKind(cell, mark)
}

// numberKind takes a finite number that scanMarked has read, and its mark's place.
func numberKind(cell string, mark int) cellKind {
	if mark < 0 {
		return plain
	}
	sure, doubtful := point, maybePoint
	if cell[mark] == ',' {
		sure, doubtful = comma, maybeComma
	}
	if len(cell)-mark == 4 && couldBeGrouped(cell, mark) {
		return doubtful
	}
	return sure
}

// couldBeGrouped reports whether a number's only mark, with three characters after it, could part thousands.
func couldBeGrouped(number string, mark int) bool {
	whole := number[signLength(number):mark]
	return len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' &&
		number[mark+1]|0x20 != 'e' && number[mark+2]|0x20 != 'e'
}

var (
	groupedWithPoint = pattern(`^[-+]?[1-9]\d{0,2}((,\d\d)*(,\d{3})+|(['’]\d{3})+|([ \x{a0}\x{202f}]\d{3})+)(\.\d*)?$`)
	groupedWithComma = pattern(`^[-+]?[1-9]\d{0,2}((\.\d{3})+|(['’]\d{3})+|([ \x{a0}\x{202f}]\d{3})+)(,\d*)?$`)
)

// readUntidyCell reads what is not a plain number.
func readUntidyCell(cell string) (float64, cellKind) {
	if trimmed := strings.TrimSpace(cell); trimmed != cell {
		return readCell(trimmed)
	}
	if rest, found := strings.CutPrefix(cell, "−"); found {
		return readCell("-" + rest)
	}
	if len(cell) <= 4 {
		switch strings.ToLower(cell) {
		case "", "na", "nan", "-nan", "?", "n/a", "#n/a", "<na>", "null":
			return 0, missing
		}
	}
	unsigned := strings.TrimLeft(cell, "+-")
	if strings.EqualFold(unsigned, "inf") || strings.EqualFold(unsigned, "infinity") {
		return 0, infinite
	}
	if unsigned == "" || unsigned[0]-'0' >= 10 {
		return 0, word
	}
	return readGrouped(cell)
}

// readGrouped reads a number whose thousands are parted, such as 1,234.5 or 1 234,5.
func readGrouped(cell string) (float64, cellKind) {
	kind := point
	mark := '.'
	if !groupedWithPoint().MatchString(cell) {
		kind = comma
		mark = ','
		if !groupedWithComma().MatchString(cell) {
			return 0, word
		}
	}
	number, _ := scanNumber(strings.Map(func(c rune) rune {
		if c == mark {
			return '.'
		} else if c == '-' || c >= '0' && c <= '9' {
			return c
		}
		return -1
	}, cell))
	if math.IsInf(number, 0) {
		return 0, infinite
	} else if !strings.ContainsAny(cell, ".,") {
		kind = plain
	}
	return number, kind
}

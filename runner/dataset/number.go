package dataset

import (
	"strconv"
	"strings"
)

// scanNumber reads the decimal number that text starts with, and returns its length: 0 if there is none.
// A number out of range is infinite.
func scanNumber[T string | []byte](text T) (number float64, size int) {
	number, size, _ = scanMarked(text, '.')
	return number, size
}

// scanMarked is scanNumber with another decimal mark allowed beside the point. It also returns the mark's place, or −1.
// strconv alone would not say where a number ends, and would take 0x10 and inf for numbers.
func scanMarked[T string | []byte](text T, other byte) (number float64, size, mark int) {
	start := signLength(text)
	size, mark = skipDigits(text, start), -1
	digits := size - start
	if size < len(text) && (text[size] == '.' || text[size] == other) {
		mark, size = size, skipDigits(text, size+1)
		digits = size - start - 1
	}
	if digits == 0 {
		return 0, 0, -1
	}
	if size < len(text) && text[size]|0x20 == 'e' {
		power := size + 1 + signLength(text[size+1:])
		if end := skipDigits(text, power); end > power {
			size = end
		}
	}
	written := string(text[:size])
	if mark >= 0 && text[mark] != '.' {
		written = strings.Replace(written, string(other), ".", 1)
	}
	number, _ = strconv.ParseFloat(written, 64) // the syntax is right, and overflow gives ±Inf
	return number + 0, size, mark               // never −0
}

func signLength[T string | []byte](text T) int {
	if len(text) > 0 && (text[0] == '+' || text[0] == '-') {
		return 1
	}
	return 0
}

func skipDigits[T string | []byte](text T, i int) int {
	for i < len(text) && text[i]-'0' < 10 {
		i++
	}
	return i
}

package dataset

import (
	"strconv"
	"strings"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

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
	size, whole := scanDigits(text, start, 0)
	digits, decimals, mark := size-start, 0, -1
	if size < len(text) && (text[size] == '.' || text[size] == other) {
		mark = size
		size, whole = scanDigits(text, mark+1, whole)
		decimals = size - mark - 1
		digits += decimals
	}
	if digits == 0 {
		return 0, 0, -1
	}
	if size < len(text) && text[size]|0x20 == 'e' {
		power := size + 1 + signLength(text[size+1:])
		if end, _ := scanDigits(text, power, 0); end > power {
			size = end
		}
	} else if digits < len(powersOfTen) {
		// Most numbers are this short. Both parts are exact, so the quotient is strconv's result, sooner.
		if text[0] == '-' {
			whole = -whole
		}
		return float64(whole) / powersOfTen[decimals], size, mark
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

// scanDigits reads the digits from text[i] on, as further digits of whole.
func scanDigits[T string | []byte](text T, i int, whole int64) (int, int64) {
	for ; i < len(text) && text[i]-'0' < 10; i++ {
		whole = 10*whole + int64(text[i]-'0')
	}
	return i, whole
}

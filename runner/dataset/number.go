package dataset

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for k := 1; k < len(powers); k++ {
		powers[k] = 5 * powers[k-1]
	}
	return powers
}()

// scanNumber reads the decimal number that text starts with, correctly rounded, and returns its
// length: 0 if there is none. A number out of range is infinite.
func scanNumber[T string | []byte](text T) (number float64, size int) {
	number, size, _ = scanMarked(text, '.')
	return number, size
}

// scanMarked is scanNumber with another decimal mark allowed beside the point. It also returns
// the mark's place, or −1.
func scanMarked[T string | []byte](text T, other byte) (number float64, size, mark int) {
	if len(text) == 0 {
		return 0, 0, -1
	}
	i := signLength(text)
	var mantissa uint64
	start := i
	for ; i < len(text) && text[i]-'0' < 10; i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	digits, exponent, mark := i-start, 0, -1
	if i < len(text) && (text[i] == '.' || text[i] == other) {
		mark, i = i, i+1
		for start = i; i < len(text) && text[i]-'0' < 10; i++ {
			mantissa = mantissa*10 + uint64(text[i]-'0')
		}
		digits, exponent = digits+i-start, start-i
	}
	if digits == 0 {
		return 0, 0, -1
	}
	if i+1 < len(text) && text[i]|0x20 == 'e' {
		j, sign, power := i+1, 1, 0
		if text[j] == '-' {
			j, sign = j+1, -1
		} else if text[j] == '+' {
			j++
		}
		for ; j < len(text) && text[j]-'0' < 10; j++ {
			power, i = min(power*10+int(text[j]-'0'), 1e6), j+1
		}
		exponent += sign * power
	}
	for k := signLength(text); digits > 19 && (text[k] == '0' || k == mark); k++ {
		if text[k] == '0' {
			digits-- // leading zeros cannot overflow the mantissa
		}
	}
	switch {
	case digits > 19 || exponent <= -len(powersOfFive) || exponent > 22 || exponent > 0 && mantissa > 1<<53:
		number, _ = strconv.ParseFloat(strings.Replace(string(text[:i]), string(other), ".", 1), 64) // the syntax is right, and overflow gives ±Inf
		return number + 0, i, mark
	case exponent > 0: // Clinger's fast path: one operation on two exact numbers rounds correctly
		number = signed(mantissa, text[0]) * powersOfTen[exponent]
	case mantissa <= 1<<53 && exponent >= -22:
		number = signed(mantissa, text[0]) / powersOfTen[-exponent]
	default:
		whole, scale := quotient(mantissa, -exponent)
		number = signed(whole, text[0]) * scale
	}
	return number, i, mark
}

// signed converts a whole number under 2⁶³, negated if its text starts with a minus. It never gives −0.
func signed(whole uint64, first byte) float64 {
	if first == '-' {
		whole = -whole
	}
	return float64(int64(whole))
}

// signLength is 1 if a text that is not empty starts with a sign, and else 0. Signs come at random,
// so it is written to need no branch.
func signLength[T string | []byte](text T) (length int) {
	if (text[0]-'+')&^('-'-'+') == 0 {
		length = 1
	}
	return length
}

// quotient returns mantissa/10^power as whole times a power of two. whole has 62 bits or more,
// the last of which records any remainder, so converting it rounds correctly.
func quotient(mantissa uint64, power int) (whole uint64, scale float64) {
	up, down := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(powersOfFive[power])
	mantissa <<= up
	whole, rest := bits.Div64(mantissa>>2, mantissa<<62, powersOfFive[power]<<down)
	return whole | min(rest, 1), math.Float64frombits(uint64(1023+down-up-62-power) << 52)
}

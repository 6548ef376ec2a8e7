package dataset

import "strconv"

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// scanNumber reads the decimal number that text starts with, correctly rounded, and returns its
// length: 0 if there is none. A number out of range is infinite.
func scanNumber[T string | []byte](text T) (number float64, size int) {
	i, negative := 0, false
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		i, negative = 1, text[0] == '-'
	}
	var mantissa uint64
	start := i
	for ; i < len(text) && text[i]-'0' < 10; i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	digits, exponent := i-start, 0
	if i < len(text) && text[i] == '.' {
		i++
		for start = i; i < len(text) && text[i]-'0' < 10; i++ {
			mantissa = mantissa*10 + uint64(text[i]-'0')
		}
		digits, exponent = digits+i-start, start-i
	}
	if digits == 0 {
		return 0, 0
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
	// Clinger's fast path: one operation on two exact numbers rounds correctly.
	if digits > 19 || mantissa > 1<<53 || exponent < -22 || exponent > 22 {
		number, _ = strconv.ParseFloat(string(text[:i]), 64) // the syntax is right, and overflow gives ±Inf
		return number + 0, i
	}
	number = float64(int64(mantissa))
	if exponent < 0 {
		number /= powersOfTen[-exponent]
	} else {
		number *= powersOfTen[exponent]
	}
	if negative {
		number = 0 - number // never −0
	}
	return number, i
}

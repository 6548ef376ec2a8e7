package report

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Number is a float64 that may be missing (NaN) or infinitely bad (+Inf). In JSON both are null.
type Number float64

// Finite reports whether the number can be drawn.
func (n Number) Finite() bool { return finite(float64(n)) }

func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Finite() {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(n), 'g', -1, 64), nil
}

// String gives three significant digits, and whole numbers under a million in full.
func (n Number) String() string { return digits(float64(n), 3) }

// none stands in a table for a value that does not exist.
const none = "–"

var (
	missing  = math.NaN()
	infinity = math.Inf(1)
)

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// digits writes x for people, to so many significant digits.
func digits(x float64, count int) string {
	size := math.Abs(x)
	switch {
	case math.IsNaN(x):
		return none
	case math.IsInf(x, 1):
		return "∞"
	case math.IsInf(x, -1):
		return "-∞"
	case x == 0:
		return "0"
	case size >= math.Pow10(count)-0.5 && size < 1e6:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return shortExponent.Replace(strconv.FormatFloat(x, 'g', count, 64))
}

// allDigits tell any two numbers apart.
const allDigits = 17

// DigitsBetween is enough significant digits for two numbers to read differently, or 0 if they do not differ.
func DigitsBetween(a, b float64) int {
	if a == b || !finite(a-b) {
		return 0
	}
	magnitude := func(x float64) int { return int(math.Floor(math.Log10(math.Abs(x)))) }
	return min(magnitude(max(math.Abs(a), math.Abs(b)))-magnitude(a-b)+1, allDigits)
}

// roughly is digits(x, 2), but writes no more than four digits in full.
func roughly(x float64) string {
	if x < 9999.5 {
		return digits(x, 2)
	}
	return shortExponent.Replace(strconv.FormatFloat(x, 'g', 2, 64))
}

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// exact writes x so that it reads back as the same number.
func exact(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// median sorts values, which hold no NaN, and returns the middle one or the mean of the middle two.
func median(values []float64) float64 {
	n := len(values)
	if n == 0 {
		return missing
	}
	slices.Sort(values)
	low, high := values[(n-1)/2], values[n/2]
	if low == high {
		return low
	}
	return low/2 + high/2
}

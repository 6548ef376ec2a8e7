// Package num holds numbers that may be missing or infinite, and writes them for people and for programs.
package num

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracker/web/report/lists"
)

// Between writes "1.5 to 2", or one number if both read the same.
func Between(low, high Number, count int) string {
	return strings.Join(slices.Compact([]string{Digits(float64(low), count), Digits(float64(high), count)}), " to ")
}

// Percent writes a share, with a digit more where it would read as 0%.
func Percent(share Number) string {
	switch {
	case !share.Finite():
		return None
	case share > 0 && share < 0.01:
		return Digits(100*float64(share), 1) + "%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// Number is a float64 that may be missing (NaN) or infinitely bad (+Inf). In JSON both are null.
type Number float64

// Finite reports whether the number can be drawn.
func (n Number) Finite() bool { return Finite(float64(n)) }

func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Finite() {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(n), 'g', -1, 64), nil
}

// String gives three significant digits, and whole numbers under a million in full.
func (n Number) String() string { return Digits(float64(n), 3) }

// None stands in a table for a value that does not exist.
const None = "–"

var (
	Missing  = math.NaN()
	Infinity = math.Inf(1)
)

// Finite is false of NaN and the infinities.
func Finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Digits writes x for people, to so many significant digits.
func Digits(x float64, count int) string {
	size := math.Abs(x)
	switch {
	case math.IsNaN(x):
		return None
	case math.IsInf(x, 1):
		return "∞"
	case math.IsInf(x, -1):
		return "-∞"
	case x == 0:
		return "0"
	case size >= math.Pow10(count)-0.5 && size < 1e6:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return ShortExponent.Replace(strconv.FormatFloat(x, 'g', count, 64))
}

// AllDigits tell any two numbers apart.
const AllDigits = 17

// DigitsBetween is enough significant digits for two numbers to read differently, or 0 if they do not differ.
func DigitsBetween(a, b float64) int {
	if a == b || !Finite(a-b) {
		return 0
	}
	magnitude := func(x float64) int { return int(math.Floor(math.Log10(math.Abs(x)))) }
	return min(magnitude(max(math.Abs(a), math.Abs(b)))-magnitude(a-b)+1, AllDigits)
}

// Roughly is digits(x, 2), but writes no more than four digits in full.
func Roughly(x float64) string {
	if x < 9999.5 {
		return Digits(x, 2)
	}
	return ShortExponent.Replace(strconv.FormatFloat(x, 'g', 2, 64))
}

// ShortExponent turns "1e-06" into "1e-6".
var ShortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// Exact writes x so that it reads back as the same number.
func Exact(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// Scientific writes a tolerance with all its digits: "2.5e-4".
func Scientific(tolerance float64) string {
	return ShortExponent.Replace(strconv.FormatFloat(tolerance, 'e', -1, 64))
}

// Or is x, unless that is missing.
func Or(x, fallback float64) float64 {
	if math.IsNaN(x) {
		return fallback
	}
	return x
}

// Numbers converts each of the values.
func Numbers(xs []float64) []Number {
	return lists.Map(xs, func(x float64) Number { return Number(x) })
}

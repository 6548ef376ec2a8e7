package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// value is a parameter's value. The zero value stands for one that the method lacks.
type value struct {
	numeric bool
	number  float64
	word    string
}

// byRule is the value of a β that follows from η.
var byRule = value{word: "by rule"}

func numberValue(x float64) value {
	if math.IsNaN(x) {
		return value{}
	}
	return value{numeric: true, number: x}
}

// String is the value as a URL and a CSV file hold it.
func (v value) String() string {
	if v.numeric {
		return num.Exact(v.number)
	}
	return cmp.Or(v.word, "none")
}

// label is the value for people, to so many significant digits, or to more where those would round it
// to 1: for a momentum, the distance from 1 is what matters.
func (v value) label(count int) string {
	if !v.numeric {
		return v.String()
	}
	if num.Digits(v.number, count) == "1" {
		count = max(count, num.DigitsBetween(v.number, 1))
	}
	return num.Digits(v.number, count)
}

func parseValue(text string) value {
	if x, err := strconv.ParseFloat(text, 64); err == nil && num.Finite(x) {
		return numberValue(x)
	}
	return value{word: text}
}

// compareValues puts words before numbers.
func compareValues(a, b value) int {
	switch {
	case a.numeric && b.numeric:
		return cmp.Compare(a.number, b.number)
	case a.numeric:
		return 1
	case b.numeric:
		return -1
	}
	return cmp.Compare(a.word, b.word)
}

// labels writes sorted values with as few digits as keep them apart.
func labels(values []value) []string {
	count := digitsApart(values)
	return lists.Map(values, func(v value) string { return v.label(count) })
}

// digitsApart is the fewest significant digits, from 3, at which no two of the sorted values read the same.
func digitsApart(values []value) int {
	for count := 3; ; count++ {
		texts := lists.Map(values, func(v value) string { return v.label(count) })
		if count == num.AllDigits || len(slices.Compact(texts)) == len(values) {
			return count
		}
	}
}

// Cell is the value for a CSV file.
func (v value) Cell() any {
	if v.numeric {
		return v.number
	}
	return v.word
}

package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// value is a parameter's value. The zero value stands for one that the method lacks.
type value struct {
	numeric bool
	number  float64
	word    string
}

// byRule is the value of a β that follows from η.
var byRule = value{word: "by rule"}

func number(x float64) value {
	if math.IsNaN(x) {
		return value{}
	}
	return value{numeric: true, number: x}
}

// String is the value as a URL and a CSV file hold it.
func (v value) String() string {
	if v.numeric {
		return exact(v.number)
	}
	return cmp.Or(v.word, "none")
}

// label is the value for people, to so many significant digits.
func (v value) label(count int) string {
	if v.numeric {
		return digits(v.number, count)
	}
	return v.String()
}

func parseValue(text string) value {
	if x, err := strconv.ParseFloat(text, 64); err == nil && finite(x) {
		return number(x)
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
	for count := 3; ; count++ {
		texts := mapped(values, func(v value) string { return v.label(count) })
		if count == 17 || len(slices.Compact(slices.Clone(texts))) == len(texts) {
			return texts
		}
	}
}

package report

import (
	"regexp"
	"slices"
	"strings"

	"tracker/runner/mistake"
)

// comparisons is the orders that each operator accepts.
var comparisons = map[string][]int{
	"=": {0}, "==": {0}, "!=": {-1, 1, unordered}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1},
}

// parseFilter gives a test for each term. A term is a comparison such as eta >= 1, or a word that
// is a method, is an outcome, or else is part of a method's or a problem's name.
func (l *listing) parseFilter(filter string) (tests []func(int) bool, err error) {
	terms := regexp.MustCompile(`([\pL\w.-]+)\s*(==|!=|<=|>=|=|<|>)\s*([^\s,]*)|[^\s,][^\s]*`)
	for _, term := range terms.FindAllStringSubmatch(filter, -1) {
		if term[2] == "" {
			tests = append(tests, l.wordTest(strings.TrimSuffix(term[0], ",")))
			continue
		}
		f, err := l.field(term[1])
		if err != nil {
			return nil, err
		}
		wanted, orders := parseValue(term[3]), comparisons[term[2]]
		if term[3] == "" || f.Numeric && !wanted.numeric {
			return nil, mistake.Errorf("the filter has %q; expected a value to compare with, as in eta >= 0.1", term[0])
		}
		tests = append(tests, func(i int) bool { return slices.Contains(orders, f.compare(l.value(f, i), wanted)) })
	}
	return tests, nil
}

// unordered is the order of two values that differ in kind.
const unordered = 2

// compare takes a number as equal to the way that the table shows it, since that is what users type.
func (f field) compare(v, typed value) int {
	ratio := v.number / typed.number
	switch {
	case v == value{} || v.numeric != typed.numeric:
		return unordered
	case ratio > 0.999 && ratio < 1.001 && parseValue(f.text(v)) == typed:
		return 0
	}
	return compareValues(v, typed)
}

func (l *listing) wordTest(word string) func(int) bool {
	word = strings.ToLower(word)
	whole := slices.ContainsFunc(l.methods, func(name string) bool { return strings.EqualFold(name, word) })
	var last *family
	matches := false
	return func(i int) bool {
		if f := l.settings[i].family; f != last {
			last, matches = f, strings.EqualFold(f.method, word) ||
				!whole && strings.Contains(strings.ToLower(f.label()+" "+f.problem.name), word)
		}
		return matches || State(word) == outcomeOf(&l.runs[i])
	}
}

package report

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"tracker/runner/support/mistake"
	"tracker/web/report/lists"
)

// comparisons is the orders that each operator accepts.
var comparisons = map[string][]int{
	"=": {0}, "==": {0}, "!=": {-1, 1, unordered}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1},
}

var (
	filterTerms = regexp.MustCompile(`(\w+\([^()]+\)|[\pL\w./-]+)\s*(==|!=|<=|>=|=|<|>)\s*([^\s,]*)|[^\s,]+`)
	plainSigns  = strings.NewReplacer("≥", ">=", "≤", "<=", "≠", "!=", "−", "-")
)

// runTest says whether a filter lets the run with an index pass.
type runTest func(int) bool

// parseFilter reads terms that a run must all meet. A term is a comparison such as eta >= 1, or a word that names a
// method, an outcome or a problem. Terms that each ask for a value of the same column are alternatives, as in "sgd
// sgdm".
func (l *runList) parseFilter(filter string) (runTest, error) {
	var required [][]runTest
	places := map[string]int{} // in required, of each column's alternatives
	for _, term := range filterTerms.FindAllStringSubmatch(plainSigns.Replace(filter), -1) {
		read := l.comparison
		if term[2] == "" {
			read = l.word
		}
		test, equated, err := read(term)
		if err != nil {
			return nil, err
		}
		if i, known := places[equated]; known && equated != "" {
			required[i] = append(required[i], test)
		} else {
			places[equated] = len(required)
			required = append(required, []runTest{test})
		}
	}
	return func(i int) bool {
		return !slices.ContainsFunc(required, func(alternatives []runTest) bool {
			return !slices.ContainsFunc(alternatives, func(passes runTest) bool { return passes(i) })
		})
	}, nil
}

// comparison also names the column, if it asks for one value of that.
func (l *runList) comparison(term []string) (test runTest, equated string, err error) {
	f, err := l.field(term[1])
	if err != nil {
		return nil, "", err
	}
	text := term[3]
	orders := comparisons[term[2]]
	if f.Name == etaName {
		text = strings.TrimSuffix(text, "/L")
	}
	wanted := parseValue(text)
	if text == "" || f.Numeric && !wanted.numeric {
		return nil, "", mistake.Errorf("the filter has %q; expected a value to compare with, as in eta >= 0.1", term[0])
	}
	if slices.Equal(orders, comparisons["="]) {
		equated = f.Name
	}
	if wanted, err = l.asStored(f, wanted, equated != ""); err != nil {
		return nil, "", err
	}
	return func(i int) bool { return slices.Contains(orders, compareTyped(l.value(f, i), wanted)) }, equated, nil
}

// asStored is the column's value that a typed one stands for: the same word in another case, or the nearest number
// if that is shown so. A word that must be there is refused if it is not.
func (l *runList) asStored(f field, typed value, needed bool) (value, error) {
	var words []string
	var nearest value
	distance := func(v value) float64 { return math.Abs(v.number - typed.number) }
	for i := range l.runs {
		switch v := l.value(f, i); {
		case v == typed:
			return typed, nil
		case v.numeric && (!nearest.numeric || distance(v) < distance(nearest)):
			nearest = v
		case v.word != "" && !typed.numeric && (len(words) == 0 || v.word != words[len(words)-1]):
			words = append(words, v.word)
		}
	}
	if typed.numeric {
		for count := 3; count <= 6 && nearest.numeric; count++ {
			if parseValue(nearest.label(count)) == typed {
				return nearest, nil
			}
		}
		return typed, nil
	}
	if f.Name == "outcome" {
		words = append(words, outcomeNames()...)
	}
	if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, typed.word) }); i >= 0 {
		return value{word: words[i]}, nil
	}
	if needed {
		slices.Sort(words)
		return typed, mistake.Errorf("no run has the %s %q; they have %s",
			f.Title, typed.word, lists.Brief(slices.Compact(words)))
	}
	return typed, nil
}

// unordered is the order of two values that differ in kind.
const unordered = 2

func compareTyped(v, typed value) int {
	if v == (value{}) || v.numeric != typed.numeric {
		return unordered
	}
	return compareValues(v, typed)
}

// word finds a word in the first column that has it whole, or else as a part of a name.
func (l *runList) word(term []string) (test runTest, columnName string, err error) {
	word := strings.ToLower(term[0])
	labels := slices.Clone(l.methodNames)
	for _, p := range l.problems {
		labels = append(labels, lists.Map(p.methods, func(m *methodRuns) string { return m.label })...)
	}
	type column struct {
		name   string
		values []string
		of     func(int) string
	}
	columns := []column{
		{"method", l.methodNames, func(i int) string { return l.runs[i].Method }},
		{"outcome", outcomeNames(), func(i int) string { return string(outcomeOf(l.runs[i])) }},
		{"problem", l.problemNames(), func(i int) string { return l.settings[i].problem.name }},
		{"label", labels, func(i int) string { return l.settings[i].label() }},
	}
	if i := findField(l.fields, "name"); i >= 0 {
		nameOf := func(run int) string { return l.value(l.fields[i], run).word }
		names := make([]string, len(l.runs))
		for run := range names {
			names[run] = nameOf(run)
		}
		columns = append(columns, column{"name", names, nameOf})
	}
	for _, matches := range []func(name, word string) bool{strings.EqualFold, strings.Contains} {
		for _, c := range columns {
			found := map[string]bool{}
			for _, name := range lists.Filter(c.values, func(name string) bool { return matches(strings.ToLower(name), word) }) {
				found[name] = true
			}
			if len(found) > 0 {
				return func(i int) bool { return found[c.of(i)] }, c.name, nil
			}
		}
	}
	return nil, "", mistake.Errorf("%q is no method, outcome or problem here; the methods are %s",
		term[0], lists.Brief(l.methodNames))
}

package report

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/record"
)

const (
	etaName  = "eta"
	betaName = "beta"
	etaUnit  = "eta_unit"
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

type parameters map[string]value

// readParameters reads a flat JSON object. The database holds no other kind.
func readParameters(text string) parameters {
	var raw map[string]json.RawMessage
	_ = json.Unmarshal([]byte(text), &raw)
	read := make(parameters, len(raw)+1)
	for name, text := range raw {
		var word string
		if text[0] == '"' && json.Unmarshal(text, &word) == nil {
			read[name] = value{word: word}
		} else {
			read[name] = parseValue(string(text))
		}
	}
	return read
}

// problemAxes are the keys of a problem that a grid can sweep.
var problemAxes = []string{"l2", "l1", "condition", "noise", "rows", "features", "density", "data_seed"}

func problemParameters(p *record.Problem) parameters {
	read := readParameters(p.Settings)
	for _, name := range []string{"l2", "l1", "noise", "data_seed"} {
		read[name] = cmp.Or(read[name], number(0))
	}
	return read
}

// axisValue is a problem's place on an axis, where a penalty such as "1/n" must be a number.
func (p *contest) axisValue(name string) value {
	switch {
	case p.record == nil || !slices.Contains(problemAxes, name):
		return value{}
	case name == "l2":
		return number(p.record.L2)
	case name == "l1":
		return number(p.record.L1)
	}
	return p.parameters[name]
}

// sameBut reports whether two sets of parameters differ only in the free ones.
func (p parameters) sameBut(q parameters, free []string) bool {
	within := func(a, b parameters) bool {
		for name, v := range a {
			if v != b[name] && !slices.Contains(free, name) {
				return false
			}
		}
		return true
	}
	return within(p, q) && within(q, p)
}

func (s *setting) value(name string) value {
	switch {
	case name == etaName:
		return number(s.eta)
	case name == betaName && s.betaFollows:
		return byRule
	case name == betaName:
		return number(s.beta)
	}
	if v, ok := s.parameters[name]; ok {
		return v
	}
	return s.problem.axisValue(name)
}

// distinct is the values that a parameter takes, in order.
func distinct(settings []*setting, name string) []value {
	numbers, others := map[float64]struct{}{}, map[value]struct{}{}
	for _, s := range settings {
		if v := s.value(name); v.numeric {
			numbers[v.number] = struct{}{}
		} else {
			others[v] = struct{}{}
		}
	}
	return append(slices.SortedFunc(maps.Keys(others), compareValues), mapped(slices.Sorted(maps.Keys(numbers)), number)...)
}

// compareNames puts η and β before the other parameters.
func compareNames(a, b string) int {
	place := func(name string) uint { return uint(slices.Index([]string{etaName, betaName, "batch"}, name)) }
	return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a, b))
}

// swept is the parameters that take several values in the runs of one of the entrants.
func swept(entrants ...*entrant) []string {
	names := map[string]bool{}
	for _, m := range entrants {
		for name, values := range m.values {
			if len(values) > 1 {
				names[name] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(names), compareNames)
}

// symbol is a parameter's name for people.
func symbol(name string) string {
	switch name {
	case etaName:
		return "η"
	case betaName:
		return "β"
	}
	return name
}

func (f *family) perL() bool { return f.parameters[etaUnit].word == "1/L" }

// etaText writes a value of η with its unit.
func (f *family) etaText(eta float64) string {
	if f.perL() {
		return digits(eta, 3) + "/L"
	}
	return digits(eta, 3)
}

func (f *family) axisTitle(name string) string {
	if name == etaName && f.perL() {
		return "η (in units of 1/L)"
	}
	return symbol(name)
}

// describe writes η, β and the named parameters, apart from the free ones: "η = 0.1, β = 0.9, batch = 10".
func (s *setting) describe(names []string, free ...string) string {
	var parts []string
	for _, name := range slices.Concat([]string{etaName, betaName}, names) {
		v := s.value(name)
		switch {
		case v == value{} || name == etaUnit || slices.Contains(free, name) && v != byRule:
		case name == etaName:
			parts = include(parts, "η = "+s.etaText(s.eta))
		case v == byRule && len(free) > 0:
			parts = include(parts, "β follows from η")
		case v == byRule:
			parts = include(parts, "β = "+digits(s.beta, 4)+" by rule")
		default:
			parts = include(parts, symbol(name)+" = "+v.label(4))
		}
	}
	return strings.Join(parts, ", ")
}

// notable is the parameters that tell a problem's runs apart: those swept, and a batch that differs between methods.
func (p *contest) notable() []string {
	names := swept(p.entrants...)
	var batches []value
	for _, m := range p.entrants {
		for _, v := range m.values["batch"] {
			batches = include(batches, v)
		}
	}
	if len(batches) > 1 {
		names = include(names, "batch")
	}
	return names
}

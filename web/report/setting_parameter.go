package report

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"tracker/runner/record"
	"tracker/web/report/lists"
)

const (
	etaName  = "eta"
	betaName = "beta"
	etaUnit  = "eta_unit"
)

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
var problemAxes = []string{
	"l2", "l1", "fused", "condition", "noise", "rows", "features", "density", "pieces", "data_seed",
}

func problemParameters(p *record.Problem) parameters {
	read := readParameters(p.Settings)
	for _, name := range []string{"l2", "l1", "fused", "noise", "data_seed"} {
		read[name] = cmp.Or(read[name], numberValue(0))
	}
	return read
}

// axisValue is a problem's place on an axis, where a penalty such as "1/n" must be a number.
func (p *problemRuns) axisValue(name string) value {
	switch {
	case p.record == nil || !slices.Contains(problemAxes, name):
		return value{}
	case name == "l2":
		return numberValue(p.record.L2)
	case name == "l1":
		return numberValue(p.record.L1)
	case name == "fused":
		return numberValue(p.record.Fused)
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
		return numberValue(s.eta)
	case name == betaName && s.betaFollows:
		return byRule
	case name == betaName:
		return numberValue(s.beta)
	}
	if v, ok := s.parameters[name]; ok {
		return v
	}
	return s.problem.axisValue(name)
}

// distinct is the values that a parameter takes, in order.
func distinct(settings []*setting, name string) []value {
	numbers := map[float64]struct{}{}
	others := map[value]struct{}{}
	for _, s := range settings {
		if v := s.value(name); v.numeric {
			numbers[v.number] = struct{}{}
		} else {
			others[v] = struct{}{}
		}
	}
	return append(slices.SortedFunc(maps.Keys(others), compareValues),
		lists.Map(slices.Sorted(maps.Keys(numbers)), numberValue)...)
}

// compareNames puts η and β before the other parameters.
func compareNames(a, b string) int {
	place := func(name string) uint { return uint(slices.Index([]string{etaName, betaName, "batch"}, name)) }
	return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a, b))
}

// swept is the parameters that take several values in the runs of one of the methods.
func swept(methods ...*methodRuns) []string {
	names := map[string]bool{}
	for _, m := range methods {
		for name, values := range m.values {
			if len(values) > 1 {
				names[name] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(names), compareNames)
}

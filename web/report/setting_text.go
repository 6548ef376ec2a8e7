package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tracker/web/report/lists"
	"tracker/web/report/num"
)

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

type methodParameter struct{ method, name string }

// countDigits finds how finely each method's parameters were swept.
func (p *problemRuns) countDigits() {
	p.digits = map[methodParameter]int{}
	for _, m := range p.methods {
		for name, values := range m.values {
			key := methodParameter{m.method, name}
			p.digits[key] = max(p.digits[key], digitsApart(values))
		}
	}
}

// valueText writes a parameter's value so that it differs from the method's others.
func (f *family) valueText(name string, v value) string {
	least := 4
	if name == etaName {
		least = 3
	}
	return v.label(max(least, f.problem.digits[methodParameter{f.method, name}]))
}

// etaText writes a value of η with its unit.
func (f *family) etaText(eta float64) string { return f.etaTextIn(eta, f.perL()) }

func (f *family) etaTextIn(eta float64, perL bool) string {
	if math.IsNaN(eta) {
		return num.None
	}
	if perL {
		return f.valueText(etaName, numberValue(eta)) + "/L"
	}
	return f.valueText(etaName, numberValue(eta))
}

// betaText is the β that was used.
func (s *setting) betaText() string {
	if math.IsNaN(s.beta) {
		return num.None
	}
	return s.valueText(betaName, numberValue(s.beta))
}

func (f *family) axisTitle(name string) string {
	if name == etaName && f.perL() && f.problem.network() {
		return "η (in units of 1/L at the start)"
	}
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
			parts = lists.Include(parts, "η = "+s.etaText(s.eta))
		case v == byRule && len(free) > 0:
			parts = lists.Include(parts, "β follows from η")
		case v == byRule:
			parts = lists.Include(parts, "β = "+s.betaText()+" by rule")
		default:
			parts = lists.Include(parts, symbol(name)+" = "+s.valueText(name, v))
		}
	}
	return strings.Join(parts, ", ")
}

// describeOthers is describe without η and β.
func (s *setting) describeOthers(names []string) string {
	names = lists.Filter(names, func(name string) bool {
		return name != etaName && name != betaName && name != etaUnit && s.value(name) != value{}
	})
	parts := lists.Map(names, func(name string) string { return name + " = " + s.valueText(name, s.value(name)) })
	return strings.Join(parts, ", ")
}

func (s *setting) divergedText() string {
	if len(s.grid) == 1 {
		return "diverged"
	}
	return fmt.Sprintf("%d of %d seeds diverged", s.diverged, len(s.grid))
}

// notable is the parameters that tell a problem's runs apart: those swept, and a batch or schedule that differs
// between methods.
func (p *problemRuns) notable() []string {
	names := swept(p.methods...)
	for _, name := range []string{"batch", "schedule", "warmup"} {
		var values []value
		for _, m := range p.methods {
			for _, v := range m.values[name] {
				values = lists.Include(values, v)
			}
		}
		if len(values) > 1 {
			names = lists.Include(names, name)
		}
	}
	return names
}

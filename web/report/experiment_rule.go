package report

import (
	"slices"
	"sync"

	"tracker/db"
	"tracker/runner/grid"
	"tracker/runner/method"
	"tracker/web/report/lists"
)

// compiled keeps the method of each stored text, since an experiment has few rules and many families.
var compiled sync.Map

// ruleOf returns the method that made a run, whatever its name. It is nil for a text that this version cannot read.
func ruleOf(run *db.Run) *method.Method {
	if run.Rule == nil {
		return method.Lookup(run.Method)
	}
	m, known := compiled.Load(run.Rule.Text)
	if !known {
		m, _ = grid.ParseMethod(run.Rule.Text)
		compiled.Store(run.Rule.Text, m)
	}
	return m.(*method.Method)
}

// ruleText is "" for a run from outside.
func ruleText(run *db.Run) string {
	if run.Rule != nil {
		return run.Rule.Text
	}
	if builtin := method.Lookup(run.Method); builtin != nil && !run.External {
		return builtin.Text
	}
	return ""
}

// builtinAlike is the built-in method that has the same rule as m, or nil.
func builtinAlike(m *method.Method) *method.Method {
	all := method.All()
	i := slices.IndexFunc(all, func(builtin *method.Method) bool { return m != nil && builtin.Revision() == m.Revision() })
	if i < 0 {
		return nil
	}
	return all[i]
}

// analysed names the built-in method whose theory holds for the family, or is "". No theory allows for a schedule.
func (f *family) analysed() string {
	builtin := builtinAlike(f.known)
	if builtin == nil || !f.parameters.unscheduled() {
		return ""
	}
	return builtin.Name
}

// noSchedule has the values that a run's settings leave out.
var noSchedule = parameters{"schedule": {word: "constant"}, "warmup": numberValue(0)}

func (p parameters) unscheduled() bool {
	return p["schedule"] == noSchedule["schedule"] && p["warmup"] == noSchedule["warmup"]
}

// Rule is a method's text.
type Rule struct {
	MethodName
	Title, Text string
	Own         bool // it is not the built-in method of its name
}

// rules lists those of the problem's methods, the grid's own first.
func (p *problemRuns) rules() []Rule {
	var own, builtin []Rule
	for _, m := range p.methods {
		rule := Rule{MethodName: MethodName{m.method, p.palette.Colour(m.method)}, Text: ruleText(m.chosen.first)}
		if m.known != nil {
			rule.Title = m.known.Title
		}
		namesake := method.Lookup(m.method)
		rule.Own = namesake == nil || builtinAlike(m.known) != namesake
		switch {
		case rule.Text == "":
		case rule.Own:
			own = lists.Include(own, rule)
		default:
			builtin = lists.Include(builtin, rule)
		}
	}
	return append(own, builtin...)
}

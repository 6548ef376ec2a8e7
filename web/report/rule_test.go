package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tracker/runner/grid"
	"tracker/runner/method"
	"tracker/web/report"
)

// ruled is a sweep of a method with some text, under any name.
func ruled(name, text, settings string) []made {
	m := must(grid.ParseMethod(text))
	m.Name = name
	runs := sweep(name, reaching(5), stable, diverged)
	for i := range runs {
		runs[i].rule, runs[i].settings = grid.RuleOf(m), settings
	}
	return runs
}

func TestAMethodIsJudgedByItsRule(t *testing.T) {
	sgd, ppa := method.Lookup("sgd").Text, method.Lookup("ppa").Text
	for _, c := range []struct {
		name, text, settings, label string
		overlays                    int
	}{
		{"sgd", sgd, "", "sgd", 1},
		{"pasted", sgd + "# with a comment\n", "", "pasted", 1},
		{"sgd", strings.Replace(sgd, "x - h", "x - 2 * h", 1), "", "sgd", 0},
		{"sgd", sgd, `,"schedule":"cosine"`, "sgd", 0},
		{"sgd", sgd, `,"warmup":0.1`, "sgd", 0},
		{"mine", ppa, "", "mine (exact solve)", 1},
		{"ppa", sgd, "", "ppa", 1},
	} {
		panel := holding(t, ruled(c.name, c.text, c.settings)...).heatmaps("").Panels[0]
		same(t, fmt.Sprint(c), []any{panel.Label, len(panel.Overlays)}, []any{c.label, c.overlays})
	}
}

func TestARunShowsItsRuleAndRepeatsIt(t *testing.T) {
	sgd := method.Lookup("sgd").Text
	edited := strings.Replace(method.Lookup("sgdm").Text, "beta * velocity", "beta**2 * velocity", 1)
	f := holding(t, slices.Concat(ruled("sgd", sgd, ""), ruled("sgdm", edited, ""))...)
	builtin := must(f.Details(t.Context(), "1", report.View{}))
	own := must(f.Details(t.Context(), "4", report.View{}))
	same(t, "rules", []string{builtin.Rule, own.Rule}, []string{sgd, edited})
	same(t, "in the snippets", []bool{
		strings.Contains(builtin.Snippet, "[[method]]"), strings.Contains(own.Snippet, edited),
	}, []bool{false, true})
	rules := must(f.Outline(t.Context(), report.View{})).Rules
	same(t, "the set-up", []any{rules[0].Text, rules[0].Own, rules[1].Text, rules[1].Own}, []any{edited, true, sgd, false})
}

func TestOwnMethodsDifferInColour(t *testing.T) {
	var runs []made
	for i := range 12 {
		runs = append(runs, sweep(fmt.Sprint("mine-", 7*i), reaching(5), stable)...)
	}
	f, colours := holding(t, runs...), map[string]string{}
	for _, panel := range f.heatmaps("").Panels {
		colours[panel.Colour] = panel.Method
	}
	same(t, "distinct colours", len(colours), 12)
	for _, curve := range f.convergence("").Curves {
		same(t, "the method of a curve's colour", colours[curve.Colour], curve.Method)
	}
}

func TestAConstantScheduleIsAValueLikeTheOthers(t *testing.T) {
	sgd := method.Lookup("sgd").Text
	f := holding(t, slices.Concat(ruled("sgd", sgd, ""), ruled("sgd", sgd, `,"schedule":"cosine","warmup":0.1`))...)
	for _, filter := range []string{"schedule=constant", "schedule=cosine", "warmup=0", "warmup>0"} {
		same(t, filter, must(f.Runs(t.Context(), report.View{Filter: filter})).Matching, 3)
	}
}

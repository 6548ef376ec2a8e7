package report

import (
	"context"
	"math"
	"slices"
	"strconv"

	"tracker/runner/record"
)

// Option is one choice of a control.
type Option struct {
	Value string `json:"value"` // for the View
	Label string `json:"label"`
}

// Outline is what an experiment holds, for a page's heading and its controls.
type Outline struct {
	Experiment     record.Experiment
	Runs, Finished int
	Problems       []string
	Problem        *record.Problem // the view's; nil for outside runs that name none
	ProblemName    string
	Facts          []Fact       // of the view's problem
	Methods        []MethodName // all that ran on the view's problem
	Rankings       []Option
	Tolerances     []Option // from the loosest; the value of the grid's own is ""
}

// MethodName is a method with its colour.
type MethodName struct{ Name, Colour string }

// Fact is a labelled value.
type Fact struct{ Label, Value string }

// Outline describes the view's experiment and problem.
func (r *Report) Outline(ctx context.Context, view View) (*Outline, error) {
	sc, err := r.scope(ctx, view)
	if err != nil {
		return nil, err
	}
	e, p := sc.experiment, sc.problem
	outline := &Outline{
		Experiment: e.Experiment, Runs: len(e.runs), Finished: e.finished,
		Problems: e.problemNames(), Problem: p.record, ProblemName: p.name, Facts: p.facts(),
		Methods:  slices.Compact(mapped(p.entrants, func(m *entrant) MethodName { return MethodName{m.method, MethodColour(m.method)} })),
		Rankings: []Option{{RankBySpeed, "passes to settle"}},
	}
	if !p.judged {
		outline.Rankings[0].Label = "final loss"
	}
	if p.tested {
		outline.Rankings = append(outline.Rankings, Option{RankByTestLoss, "test loss"}, Option{record.TestError, "test error"})
	}
	for _, tolerance := range p.tolerances() {
		option := Option{exact(tolerance), shortExponent.Replace(strconv.FormatFloat(tolerance, 'e', -1, 64))}
		if tolerance == p.tolerance {
			option = Option{"", option.Label + " (the grid's)"}
		}
		outline.Tolerances = append(outline.Tolerances, option)
	}
	return outline, nil
}

type facts []Fact

// number adds a number that is not missing.
func (f *facts) number(label string, x float64, significant int) {
	if !math.IsNaN(x) {
		f.text(label, digits(x, significant))
	}
}

func (f *facts) text(label, text string) {
	if text != "" {
		*f = append(*f, Fact{label, text})
	}
}

func (c *contest) facts() (f facts) {
	if !c.judged {
		return facts{{"optimum", "not known, so runs are compared by their final loss"}}
	}
	p := c.record
	f.text("model", p.Model)
	if p.Rows > 0 {
		f.text("rows", strconv.Itoa(p.Rows))
	}
	f.text("features", strconv.FormatInt(p.Features, 10))
	if p.L2 != 0 {
		f.number("l2", p.L2, 4)
	}
	if p.L1 != 0 {
		f.number("l1", p.L1, 4)
	}
	f.number("L", p.Smoothness, 4)
	if p.Rows > 0 {
		f.number("L of one row", p.RowSmoothness, 4)
	}
	f.number("μ", p.StrongConvexity, 4)
	f.number("F*", p.OptimalObjective, 10)
	if p.Case == record.Infimum {
		f.text("optimum", "none; F* is the infimum")
	} else {
		f.text("optimum", string(p.Case))
	}
	return f
}

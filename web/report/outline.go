package report

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"tracker/db"
	"tracker/runner/record"
	"tracker/web/report/num"
)

// Outline is what an experiment holds, for a page's heading and its set-up.
type Outline struct {
	Experiment     record.Experiment
	Runs, Finished int
	Unfinished     db.Unfinished // of the runs from outside that it shows
	Problems       []string
	Problem        *record.Problem // the view's; nil for outside runs that name none
	ProblemName    string
	Facts          []Fact // of the view's problem
	Methods        int    // the methods on it, with each variant
	Rules          []Rule // of those that were computed here
	HasGaps        bool   // some problem is a stored one, so its runs can be judged by a tolerance
	Measure        string // the title of what is ranked, as in an Answer's table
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
	e := sc.experiment
	p := sc.problem
	return &Outline{
		Experiment: e.Experiment, Runs: len(e.runs), Finished: e.finished, Unfinished: e.unfinished,
		Problems: e.problemNames(), Problem: p.record, ProblemName: p.name, Facts: p.facts(),
		Methods: len(p.methods), Rules: p.rules(),
		HasGaps: slices.ContainsFunc(e.problems, func(p *problemRuns) bool { return p.record != nil }),
		Measure: sc.measureTitle(),
	}, nil
}

type facts []Fact

// number adds a number that is not missing.
func (f *facts) number(label string, x float64, significant int) {
	if !math.IsNaN(x) {
		f.text(label, num.Digits(x, significant))
	}
}

func (f *facts) text(label, text string) {
	if text != "" {
		*f = append(*f, Fact{label, text})
	}
}

func (p *problemRuns) facts() (f facts) {
	if !p.hasGap && !p.network() {
		return facts{{"optimum", "not known, so runs are compared by what they logged"}}
	}
	stored := p.record
	f.text("model", stored.Model)
	// The notes count what a file holds, so these say how they differ from that.
	rows, features := "rows", "features"
	if p.hasTestData() {
		rows = "training rows"
	}
	if p.parameters["intercept"].word == "true" {
		features = "features, with the intercept"
	}
	if stored.Rows > 0 {
		f.text(rows, humanize.Comma(int64(stored.Rows)))
	}
	f.text(features, humanize.Comma(stored.Features))
	if classes := p.parameters["classes"]; classes.numeric { // a file's are in the notes, with their names
		f.text("classes", humanize.Comma(int64(classes.number)))
	}
	if stored.L2 != 0 {
		f.number("l2", stored.L2, 4)
	}
	if stored.L1 != 0 {
		f.number("l1", stored.L1, 4)
	}
	if stored.Fused != 0 {
		f.number("fused", stored.Fused, 4)
		f.text("edges", strconv.Itoa(stored.Edges))
	}
	if p.network() {
		f.text("hidden layers", strings.Trim(strings.ReplaceAll(p.parameters["hidden"].String(), ",", ", "), "[]"))
		f.text("activation", p.parameters["activation"].word)
		f.number("L, estimated at the start", stored.Smoothness, 4)
		f.number("L of one row, estimated at the start", stored.RowSmoothness, 4)
		f.number("least possible loss", stored.OptimalObjective, 10)
		f.number("loss of the best constant", stored.Objective(stored.ConstantGap), 6)
		f.text("optimum", string(stored.Case))
		return f
	}
	f.number("L", stored.Smoothness, 4)
	if stored.Rows > 0 {
		f.number("L of one row", stored.RowSmoothness, 4)
	}
	f.number("μ", stored.StrongConvexity, 4)
	f.number("F*", stored.OptimalObjective, 10)
	if stored.Case == record.Infimum {
		f.text("optimum", "none; F* is the infimum")
	} else {
		f.text("optimum", string(stored.Case))
	}
	return f
}

package report

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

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
	Rules          []Rule       // of those that were computed here
	Measure        string       // the title of what is ranked, as in an Answer's table
	Tolerance      Selector     // from the loosest; the value of the grid's own is ""
	Ranking        []Selector   // what to rank by and, if that is a metric, how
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
		Methods: slices.Compact(mapped(p.entrants, func(m *entrant) MethodName { return MethodName{m.method, m.chosen.look().colour} })),
		Rules:   p.rules(),
		Measure: sc.measureTitle(), Tolerance: sc.toleranceMenu(),
	}
	logged, err := r.ownMetrics(ctx, p)
	outline.Ranking = sc.rankMenus(logged)
	return outline, err
}

// toleranceMenu holds the view's tolerance, whatever that is.
func (sc *scope) toleranceMenu() Selector {
	p, menu := sc.problem, Selector{Key: "tolerance", Label: "Tolerance"}
	tolerances := p.tolerances()
	for _, other := range sc.experiment.problems {
		tolerances = filtered(tolerances, func(t float64) bool { return t >= other.stoppedAt || t == p.tolerance })
	}
	if sc.Tolerance != 0 && sc.Tolerance != p.tolerance {
		tolerances, menu.Chosen = include(tolerances, sc.Tolerance), exact(sc.Tolerance)
	}
	if !slices.Contains(tolerances, p.tolerance) {
		menu.Options = []Option{{"", "the runs' own"}}
	}
	if p.network() && math.IsNaN(p.tolerance) {
		menu.Options[0].Label = "none"
	}
	slices.Sort(tolerances)
	for _, tolerance := range slices.Backward(tolerances) {
		option := Option{exact(tolerance), ToleranceText(tolerance)}
		if tolerance == p.tolerance {
			option = Option{"", option.Label + " (the grid's)"}
		}
		menu.Options = append(menu.Options, option)
	}
	return menu
}

// ToleranceText writes a tolerance with all its digits: "2.5e-4".
func ToleranceText(tolerance float64) string {
	return shortExponent.Replace(strconv.FormatFloat(tolerance, 'e', -1, 64))
}

// ownMetrics is those that rules or runs from outside have logged, and whose names say which end is best.
func (r *Report) ownMetrics(ctx context.Context, p *contest) (names []string, err error) {
	for _, m := range filtered(p.entrants, func(m *entrant) bool { return m.chosen.outside || m.known != nil && len(m.known.Log) > 0 }) {
		run, err := r.runByID(ctx, m.chosen.first.ID)
		if err != nil {
			return nil, err
		}
		for _, name := range run.Metrics {
			if _, unclear := (View{Rank: name}).criterion(); unclear == nil && !slices.Contains(record.Metrics, name) {
				names = include(names, name)
			}
		}
	}
	return names, nil
}

// rankMenus hold the view's metric, whatever that is.
func (sc *scope) rankMenus(metrics []string) []Selector {
	e, usual := sc.experiment, Option{RankBySpeed, "passes to settle"}
	if !sc.problem.judged {
		usual.Label = sc.problem.lossTitle()
	}
	if sc.problem.tested {
		metrics = append([]string{record.TestLoss, record.TestError}, metrics...)
	}
	if e.metric != "" {
		metrics = include(metrics, e.metric)
	}
	rank := Selector{Key: "rank", Label: "Rank by", Chosen: cmp.Or(e.metric, RankBySpeed), Options: []Option{usual}}
	for _, name := range metrics {
		rank.Options = append(rank.Options, Option{name, cmp.Or(metricTitles[name], name)})
	}
	if e.metric == "" {
		return []Selector{rank}
	}
	at := Selector{Key: "rank_at", Label: "at its", Options: []Option{{"", "last value"}, {"best", "best value"}}}
	if e.atBest {
		at.Chosen = "best"
	}
	order := Selector{Key: "rank_order", Label: "Best is", Chosen: Lowest, Options: []Option{{Lowest, Lowest}, {Highest, Highest}}}
	if e.highest {
		order.Chosen = Highest
	}
	return []Selector{rank, at, order}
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
	if !c.judged && !c.network() {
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
	if p.Fused != 0 {
		f.number("fused", p.Fused, 4)
		f.text("edges", strconv.Itoa(p.Edges))
	}
	if c.network() {
		f.text("hidden layers", strings.Trim(strings.ReplaceAll(c.parameters["hidden"].String(), ",", ", "), "[]"))
		f.text("activation", c.parameters["activation"].word)
		f.number("L, estimated at the start", p.Smoothness, 4)
		f.number("L of one row, estimated at the start", p.RowSmoothness, 4)
		f.number("least possible loss", p.OptimalObjective, 10)
		f.number("loss of the best constant", p.Objective(p.ConstantGap), 6)
		f.text("optimum", string(p.Case))
		return f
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

package report

import (
	"context"
	"math"
	"slices"

	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/plot"
	"tracker/web/report/stats"
)

// Accuracy is each method's cost against the tolerance, on one problem: who wins at which accuracy.
type Accuracy struct {
	Problem    string         `json:"problem"`
	Tolerance  num.Number     `json:"tolerance"`  // the view's
	Tolerances []float64      `json:"tolerances"` // from the loosest down to the last at which some method converges
	Lines      []AccuracyLine `json:"lines"`
	Notes      []string       `json:"notes"`
}

// AccuracyLine is one method. Each point is the Answer at its tolerance, so the setting may change along the line.
type AccuracyLine struct {
	plot.Stroke
	Method string          `json:"method"`
	Label  string          `json:"label"`
	Points []AccuracyPoint `json:"points"` // one for each tolerance
}

// AccuracyPoint is a method at one tolerance.
type AccuracyPoint struct {
	Passes    stats.Estimate `json:"passes"` // to settle; missing where it does not converge
	Rank      int            `json:"rank"`
	Setting   string         `json:"setting"`
	Seeds     int            `json:"seeds"`
	Confirmed bool           `json:"confirmed"`
	Exact     bool           `json:"exact"` // no seed could change it
	Pin       Pin            `json:"pin"`
}

// tolerances is those that a problem's runs can be judged by, from the loosest: their own, and each power of ten
// down to where rounding would decide.
func (p *problemRuns) tolerances() (offered []float64) {
	finest := -14
	if p.network() {
		finest = -6
	} else if !p.hasGap {
		return nil
	}
	for power := -1; power >= finest && math.Pow10(power) >= p.stoppedAt; power-- {
		offered = append(offered, math.Pow10(power))
	}
	if p.tolerance > 0 {
		offered = lists.Include(offered, p.tolerance)
	}
	slices.Sort(offered)
	slices.Reverse(offered)
	return offered
}

// Accuracy ranks by passes to settle, whatever else the view ranks by. Its first call reads every stored gap.
func (r *Report) Accuracy(ctx context.Context, view View) (*Accuracy, error) {
	view.Rank = ""
	sc, err := r.scope(ctx, view)
	if err != nil {
		return nil, err
	}
	chart := &Accuracy{
		Problem: sc.problem.name, Tolerance: num.Number(sc.tolerance()),
		Tolerances: []float64{}, Lines: []AccuracyLine{}, Notes: []string{},
	}
	if !sc.problem.hasGap {
		chart.Notes = append(chart.Notes, sc.problem.whyNoTolerance())
		return chart, nil
	}
	tolerances := sc.problem.tolerances()
	judged, err := r.atTolerances(ctx, sc.experiment, tolerances)
	if err != nil {
		return nil, err
	}
	methods := lists.Filter(sc.methods, func(m *methodRuns) bool { return !solvesExactly(m.known) })
	for _, m := range methods {
		chart.Lines = append(chart.Lines, AccuracyLine{
			Stroke: sc.problem.palette.Stroke(m.label), Method: m.method, Label: m.label,
		})
	}
	reached := 0
	for i, e := range judged {
		view.Problem = sc.problem.name
		view.Tolerance = tolerances[i]
		answers, err := e.answers(view)
		if err != nil {
			return nil, err
		}
		if chart.add(answers[0]) {
			reached = i + 1
		}
	}
	chart.Tolerances = tolerances[:reached]
	for i := range chart.Lines {
		chart.Lines[i].Points = chart.Lines[i].Points[:reached]
	}
	chart.explain(sc, len(methods))
	return chart, nil
}

// add gives each line its next point, and reports whether any has a cost.
func (c *Accuracy) add(answer Answer) (reached bool) {
	for i := range c.Lines {
		line := &c.Lines[i]
		point := AccuracyPoint{Passes: stats.NoEstimate}
		for _, m := range lists.Filter(answer.Methods, func(m MethodResult) bool { return m.Label == line.Label }) {
			point = AccuracyPoint{
				stats.NoEstimate, m.Rank, m.Setting, m.Seeds, m.Confirmed, m.ranked.chosen.deterministic(), m.Pin,
			}
			if m.ranked.hasCost() {
				point.Passes = m.Value
				reached = true
			}
		}
		line.Points = append(line.Points, point)
	}
	return reached
}

func (c *Accuracy) explain(sc *scope, drawn int) {
	if len(c.Tolerances) == 0 {
		c.Notes = append(c.Notes, "No method converges at any tolerance up to 0.1.")
		return
	}
	c.Notes = append(c.Notes, "Each point is a method at its best setting for that tolerance. "+
		"A line ends where the method no longer converges within the budget.")
	if sc.problem.stoppedAt > 0 {
		c.Notes = append(c.Notes,
			"The runs were stopped at "+num.Digits(sc.problem.stoppedAt, 3)+", so nothing is known below it.")
	}
	if drawn < len(sc.methods) {
		c.Notes = append(c.Notes, exactSolveNote+", so such methods are left out.")
	}
}

package templates

import (
	"cmp"
	"slices"

	"tracker/web/report"
)

// Stability is the heatmaps of a page.
type Stability struct {
	*report.Heatmaps
	Theory     report.Theory // what is known when the page is made
	SlowTheory string        // where to fetch the rest; empty if there is none
}

// Controls are the menus that choose what the heatmaps show.
func (s Stability) Controls() []Control {
	controls := []Control{{Key: "colour", Label: "Colour by", Chosen: string(s.Colouring), Options: s.Colourings}}
	if len(s.Parameters) > 1 {
		controls = append(controls,
			Control{Key: "x", Label: "Across", Chosen: s.X, Options: s.Parameters, Clears: "cells y"},
			Control{Key: "y", Label: "Up", Chosen: s.Y, Options: slices.DeleteFunc(slices.Clone(s.Parameters),
				func(o report.Option) bool { return o.Value == s.X }), Clears: "cells"})
	}
	for _, choice := range s.Selectors {
		controls = append(controls, selector(choice))
	}
	return controls
}

// Curves is the convergence chart of a page, or the reason that it cannot be drawn.
type Curves struct {
	*report.Convergence
	Failure error
}

// Controls are the menus that choose what the curves show.
func (c Curves) Controls() []Control {
	if c.Convergence == nil {
		return nil
	}
	return []Control{
		{Key: "metric", Label: "Metric", Chosen: c.Metric, Options: c.Metrics},
		{Key: "against", Label: "against", Chosen: c.Against, Options: options(report.Iterations, report.Passes), Clears: "from to"},
	}
}

// Switches are the check boxes that choose how the curves are drawn.
func (c Curves) Switches(view report.View) []Switch {
	if c.Convergence == nil {
		return nil
	}
	switches := []Switch{
		{Key: "xscale", Label: "Log x", On: "log", Checked: view.LogX},
		{Key: "yscale", Label: "Log y", Off: "linear", Checked: !view.LinearY},
	}
	if view.EachSeed || slices.ContainsFunc(c.Curves, func(curve report.Curve) bool { return curve.Seeds > 1 }) {
		switches = append(switches, Switch{Key: "seeds", Label: "Each seed", On: "each", Checked: view.EachSeed})
	}
	return switches
}

// bands says what the bands are, once for each kind.
func (c Curves) bands() (labels []string) {
	for _, curve := range c.Curves {
		if curve.Band != nil && !slices.Contains(labels, curve.Band.Label) {
			labels = append(labels, curve.Band.Label)
		}
	}
	return labels
}

// Comparison offers the best curves of another experiment.
type Comparison struct {
	Experiments []string
	Chosen      string
	Answers     []report.Answer
	Failure     error // in place of the answers
}

func (c Comparison) control() Control {
	return Control{Key: "with", Label: "Compare with", Chosen: c.Chosen,
		Options: append([]report.Option{{Label: "choose an experiment"}}, options(c.Experiments...)...)}
}

func baselineMenu(chosen string, labels []string) Control {
	return Control{Key: "baseline", Label: "Speed-up over", Chosen: chosen, Options: options(labels...)}
}

// AnswerBaseline is the menu of the methods that an answer's speed-ups can be over.
func AnswerBaseline(answer *report.Answer) Control {
	var labels []string
	for _, m := range answer.Methods {
		if m.SpeedUp.Value.Finite() {
			labels = append(labels, m.Label)
		}
	}
	return baselineMenu(answer.Baseline, labels)
}

// SummaryBaseline is the menu of the methods that a summary's speed-ups can be over.
func SummaryBaseline(summary *report.Summary) Control {
	var labels []string
	for _, m := range summary.Profile().Methods {
		labels = append(labels, m.Label)
	}
	return baselineMenu(summary.Baseline, labels)
}

// RivalControls are the menus that choose the methods of a difference map.
func (s Stability) RivalControls() []Control {
	return []Control{
		{Key: "a", Label: "Method", Chosen: s.A, Options: s.Rivals},
		{Key: "b", Label: "against", Chosen: s.B, Options: s.Rivals},
	}
}

// SensitivityControls are the menus that choose what the sensitivity panels show.
func SensitivityControls(s *report.Sensitivity) []Control {
	controls := []Control{{Key: "against", Label: "Count", Chosen: cmp.Or(s.Against, report.Iterations), Options: options(report.Iterations, report.Passes)}}
	for _, choice := range s.Selectors {
		controls = append(controls, selector(choice))
	}
	return controls
}

// sortedBy links to the runs in a column's order, or in its reverse if they are in that order now.
func (p *Page) sortedBy(column string) string {
	view := p.View
	view.Sort, view.Descending, view.Page = column, view.Sort == column && !view.Descending, 0
	return Link(p.Path, view)
}

func (p *Page) order(column string) string {
	switch {
	case p.View.Sort != column:
		return "none"
	case p.View.Descending:
		return "descending"
	}
	return "ascending"
}

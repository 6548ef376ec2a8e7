package figure

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"tracker/web/report"
	"tracker/web/report/plot"
)

// plots loads the panels of a figure of lines, and writes its caption.
func (d *drawing) plots() (compose func(*sheet), err error) {
	load := map[string]func() ([]*plot.Plot, []string, error){
		"convergence": d.convergence, "sensitivity": d.sensitivity, "accuracy": d.accuracy, "profile": d.profile,
	}[d.Kind]
	plots, notes, err := load()
	if err != nil {
		return nil, err
	}
	if len(plots) > maxPanels {
		return nil, tooManyPanels(len(plots))
	}
	compose, err = d.arrange(plots)
	d.say(notes...)
	return compose, err
}

func (d *drawing) convergence() (plots []*plot.Plot, notes []string, err error) {
	pins, err := d.pinsByProblem()
	if err != nil {
		return nil, nil, err
	}
	for _, view := range d.problemViews() {
		if pins != nil {
			view.Pins = pins[view.Problem]
		}
		if d.XRange != nil {
			view.From = max(slices.Min(d.XRange), 0)
			view.To = max(slices.Max(d.XRange), 0)
		}
		chart, err := d.source.Convergence(d.ctx, view)
		if err != nil {
			return nil, nil, err
		}
		if !slices.ContainsFunc(chart.Curves, func(c report.Curve) bool { return len(c.Lines) > 0 }) {
			return nil, nil, nothingToDraw(view.Problem, chart.Notes)
		}
		if err := d.refuse(chart.Ignored); err != nil {
			return nil, nil, err
		}
		plots = append(plots, chart.Plot())
		notes = append(notes, chart.Notes...)
	}
	return plots, notes, nil
}

// pinsByProblem gives each pin to its own problem's panel, or else to the first. It is nil for a single panel.
func (d *drawing) pinsByProblem() (map[string][]report.Pin, error) {
	if len(d.Problems) < 2 || len(d.view.Pins) == 0 {
		return nil, nil
	}
	view := d.view
	view.PinsOnly, view.NoTheory = true, true
	chart, err := d.source.Convergence(d.ctx, view)
	if err != nil {
		return nil, err
	}
	pins := map[string][]report.Pin{}
	for _, curve := range chart.Curves {
		panel := d.Problems[max(slices.Index(d.Problems, curve.Problem), 0)]
		pins[panel] = append(pins[panel], curve.Pin)
	}
	return pins, d.refuse(chart.Ignored)
}

func (d *drawing) sensitivity() ([]*plot.Plot, []string, error) {
	chart, err := d.source.Sensitivity(d.ctx, d.view)
	if err != nil {
		return nil, nil, err
	}
	all := chart.Panels
	if d.Problems != nil {
		chart.Panels = nil
	}
	for _, problem := range d.Problems {
		own := slices.DeleteFunc(slices.Clone(all), func(p report.SensitivityPanel) bool { return p.Problem != problem })
		if len(own) == 0 {
			return nil, nil, nothingToDraw(problem, chart.Notes)
		}
		chart.Panels = append(chart.Panels, own...)
	}
	if len(chart.Panels) == 0 {
		return nil, nil, nothingToDraw("", chart.Notes)
	}
	return chart.Plots(), chart.Notes, d.refuse(chart.Ignored)
}

func (d *drawing) accuracy() (plots []*plot.Plot, notes []string, err error) {
	for _, view := range d.problemViews() {
		chart, err := d.source.Accuracy(d.ctx, view)
		if err != nil {
			return nil, nil, err
		}
		if len(chart.Tolerances) == 0 {
			return nil, nil, nothingToDraw(view.Problem, chart.Notes)
		}
		plots = append(plots, chart.Plot())
		notes = append(notes, chart.Notes...)
	}
	return plots, append(notes,
		"A solid marker is confirmed on fresh seeds, or exact; a hollow one is not confirmed."), nil
}

func (d *drawing) profile() ([]*plot.Plot, []string, error) {
	chart, err := d.source.Profile(d.ctx, d.view)
	if err != nil {
		return nil, nil, err
	}
	if len(chart.Methods) == 0 {
		return nil, nil, nothingToDraw("", chart.Notes)
	}
	d.say("Performance profile over " + english.Plural(chart.Problems, "problem", "") + ".")
	place := func(m report.MethodSummary) int {
		return max(slices.Index(d.view.Methods, m.Label), slices.Index(d.view.Methods, m.Method))
	}
	slices.SortStableFunc(chart.Methods, func(a, b report.MethodSummary) int { return place(a) - place(b) })
	speedUps := "After each name is its speed-up over " + d.label(chart.Baseline, chart.Baseline) +
		": the geometric mean, with its interval, and the number of problems that both solve."
	return []*plot.Plot{chart.Plot()}, append([]string{speedUps}, chart.Notes...), nil
}

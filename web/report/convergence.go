package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tracker/db"
	"tracker/runner/record"
)

// Convergence is a metric along some runs. Its values are raw: a log axis cannot show 0.
type Convergence struct {
	Problem  string  `json:"problem"`
	Metric   string  `json:"metric"`
	Against  string  `json:"against"`
	XTitle   string  `json:"xTitle"`
	YTitle   string  `json:"yTitle"`
	LogX     bool    `json:"logX"`
	LogY     bool    `json:"logY"`
	End      float64 `json:"end"` // the last x of any curve, whatever the zoom
	From, To float64 `json:"-"`   // the view's zoom
	// Low and High are a range of y that a diverging curve does not flatten. On a log axis Low is
	// positive, and values under it belong on the axis's floor.
	Low       Number   `json:"low"`
	High      Number   `json:"high"`
	Tolerance Number   `json:"tolerance"` // in the metric's unit, where it has one
	Curves    []Curve  `json:"curves"`
	Guides    []Guide  `json:"guides"`
	Notes     []string `json:"notes"`
	Ignored   []string `json:"-"` // the notes which say that a choice of the view was passed over
	Metrics   []Option `json:"metrics"`
}

var metricTitles = map[string]string{
	record.BatchLoss: "batch loss", record.SquaredDistance: "squared distance to the optimum",
	record.Gap: "gap, F(x) − F*", record.RelativeGap: "relative gap", record.TestLoss: "test loss",
	record.TestError: "test error", record.GradientNorm: "gradient norm", record.Nonzeros: "non-zero weights",
}

// Convergence has a curve for each method at its best, and one for each pin.
func (r *Report) Convergence(ctx context.Context, view View) (*Convergence, error) {
	chart := &Convergence{Curves: []Curve{}, Guides: []Guide{}, Notes: []string{}, LogX: view.LogX, Tolerance: Number(missing)}
	chart.From, chart.To = view.From, view.To
	subjects, err := r.subjects(ctx, view, chart)
	if err != nil {
		return nil, err
	}
	if err := r.chooseAxes(ctx, view, subjects, chart); err != nil {
		return nil, err
	}
	t := &tracer{
		db: r.db, metric: chart.Metric, eachSeed: view.EachSeed, budget: exactValues / float64(len(subjects)),
		window: db.Window{
			ByPasses: chart.Against == Passes, From: view.From, To: cmp.Or(view.To, infinity), Outward: true,
			Buckets: cmp.Or(view.Buckets, curveBuckets), Log: view.LogX,
		},
	}
	var drawn []subject
	for _, s := range subjects {
		if !finite(t.end(s.runs[0])) {
			chart.note("%s logged no passes: draw it against iterations.", s.label)
			continue
		}
		curve, err := t.curve(ctx, s.setting)
		if damaged := new(db.DamagedError); errors.As(err, &damaged) {
			chart.note("%s is left out, since %v.", s.label, damaged)
			continue
		} else if err != nil {
			return nil, err
		}
		if len(curve.Lines) == 0 && view.From == 0 && view.To == 0 {
			chart.note("%s has no %s.", s.label, chart.YTitle)
			continue
		}
		curve.Stroke, curve.Label, curve.Pin, curve.Pinned = s.stroke, s.label, s.pin, s.pinned
		curve.Experiment, curve.Problem, curve.Foreign = s.experiment, s.problem.name, s.foreign
		if s.diverged > 0 {
			curve.Label += " (" + s.divergedText() + ")"
		}
		if view.EachSeed && len(s.runs) > maxSeedLines {
			chart.note("At most %d seeds of a setting are drawn.", maxSeedLines)
		}
		for _, run := range s.runs {
			chart.End = max(chart.End, shown(t.end(run), 0))
		}
		chart.Curves, drawn = append(chart.Curves, curve), append(drawn, s)
	}
	if t.sampled {
		chart.note("These runs are long, so the median is taken at some of their iterates; the band covers all.")
	}
	if chart.Against == Passes && slices.ContainsFunc(drawn, func(s subject) bool { return solvesExactly(s.known) }) {
		chart.note("%s.", exactSolveNote)
	}
	if chart.End > 0 && view.From > chart.End {
		chart.note("The zoom starts past the runs' end, at %s %s.", digits(chart.End, 6), chart.Against)
	}
	chart.frame(view, drawn)
	if !view.NoTheory {
		if err := r.addGuides(ctx, chart, drawn); err != nil {
			return nil, err
		}
	}
	return chart, nil
}

func (c *Convergence) note(format string, args ...any) {
	c.Notes = include(c.Notes, fmt.Sprintf(format, args...))
}

// chooseAxes lists the metrics that the subjects have, and settles the view's defaults.
func (r *Report) chooseAxes(ctx context.Context, view View, subjects []subject, chart *Convergence) error {
	var names []string
	chart.Against = cmp.Or(view.Against, Passes)
	for _, s := range subjects {
		run, err := r.runByID(ctx, s.runs[0].ID)
		if err != nil {
			return err
		}
		for _, name := range run.Metrics {
			if s.problem.judged || s.problem.network() || name != record.Gap && name != record.RelativeGap {
				names = include(names, name)
			}
		}
		if !finite(run.Passes) {
			chart.Against = cmp.Or(view.Against, Iterations)
		}
	}
	title := func(name string) string {
		if name == record.Gap && slices.ContainsFunc(subjects, func(s subject) bool { return s.problem.network() }) {
			return "gap to the least possible loss"
		}
		return cmp.Or(metricTitles[name], name)
	}
	chart.Metrics = mapped(names, func(name string) Option { return Option{name, title(name)} })
	usual := filtered([]string{record.RelativeGap, record.Objective}, func(name string) bool { return slices.Contains(names, name) })
	if len(subjects) > 0 && !subjects[0].problem.judged {
		slices.Reverse(usual)
	}
	chart.Metric = cmp.Or(view.Metric, slices.Concat(usual, names, []string{record.RelativeGap})[0])
	if len(names) > 0 && !slices.Contains(names, chart.Metric) {
		chart.note("These runs logged %s.", some(names))
	}
	chart.XTitle, chart.YTitle = chart.Against, title(chart.Metric)
	return nil
}

package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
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
	Low       num.Number `json:"low"`
	High      num.Number `json:"high"`
	Tolerance num.Number `json:"tolerance"` // in the metric's unit, where it has one
	Curves    []Curve    `json:"curves"`
	Guides    []Guide    `json:"guides"`
	Notes     []string   `json:"notes"`
	Ignored   []string   `json:"-"` // the notes which say that a choice of the view was passed over
	Metrics   []Option   `json:"metrics"`
	Axes      []string   `json:"-"` // what the curves can be drawn against

	isScore bool // more of the metric is better, so its axis is linear
}

// Convergence has a curve for each method at its best, and one for each pin.
func (r *Report) Convergence(ctx context.Context, view View) (*Convergence, error) {
	chart := &Convergence{
		Curves: []Curve{}, Guides: []Guide{}, Notes: []string{}, LogX: view.LogX, Tolerance: num.Number(num.Missing),
	}
	chart.From, chart.To = view.From, view.To
	sources, err := r.curveSources(ctx, view, chart)
	if err != nil {
		return nil, err
	}
	if err := r.chooseAxes(ctx, view, sources, chart); err != nil {
		return nil, err
	}
	reader := &curveReader{
		db: r.db, metric: chart.Metric, against: chart.Against, eachSeed: view.EachSeed,
		budget: exactValues / float64(len(sources)),
		window: db.Window{
			ByPasses: chart.Against == Passes, From: view.From, To: cmp.Or(view.To, num.Infinity), Outward: true,
			Buckets: cmp.Or(view.Buckets, curveBuckets), Log: view.LogX,
		},
	}
	var drawn []curveSource
	for _, s := range sources {
		curve, err := r.curves.read(ctx, reader, s.setting)
		chart.End = max(chart.End, curve.end)
		if damaged := new(db.DamagedError); errors.As(err, &damaged) {
			chart.note("%s is left out, since %v.", s.label, damaged)
			continue
		} else if errors.Is(err, errNoClock) {
			chart.note("%s logged no %s to be drawn against.", s.label, chart.Against)
			continue
		} else if err != nil {
			return nil, err
		}
		if len(curve.Lines) == 0 && view.From == 0 && view.To == 0 {
			chart.note("%s has no %s.", s.label, chart.YTitle)
			continue
		}
		curve.Stroke = s.stroke
		curve.Label = s.label
		curve.Pin = s.pin
		curve.Pinned = s.pinned
		curve.Experiment = s.experiment
		curve.Problem = s.problem.name
		curve.Foreign = s.foreign
		if s.diverged > 0 {
			curve.Label += " (" + s.divergedText() + ")"
		}
		if view.EachSeed && len(s.runs) > maxSeedLines {
			chart.note("At most %d seeds of a setting are drawn.", maxSeedLines)
		}
		chart.Curves = append(chart.Curves, curve)
		drawn = append(drawn, s)
	}
	if slices.ContainsFunc(chart.Curves, func(c Curve) bool { return c.sampled }) {
		chart.note("These runs are long, so the median is taken at some of their iterates; the band covers all.")
	}
	if chart.Against == Passes && slices.ContainsFunc(drawn, func(s curveSource) bool { return solvesExactly(s.known) }) {
		chart.note("%s.", exactSolveNote)
	}
	if chart.End > 0 && view.From > chart.End {
		chart.note("The zoom starts past the runs' end, at %s %s.", num.Digits(chart.End, 6), chart.Against)
	}
	chart.chooseYAxis(view, drawn)
	if !view.NoTheory {
		if err := r.addGuides(ctx, chart, drawn); err != nil {
			return nil, err
		}
	}
	return chart, nil
}

func (c *Convergence) note(format string, args ...any) {
	c.Notes = lists.Include(c.Notes, fmt.Sprintf(format, args...))
}

// chooseAxes lists the metrics that the sources have and what they can be drawn against, and settles the view's
// defaults.
func (r *Report) chooseAxes(ctx context.Context, view View, sources []curveSource, chart *Convergence) error {
	var names []string
	chart.Against = cmp.Or(view.Against, Passes)
	chart.Axes = []string{Iterations}
	for _, s := range sources {
		run, err := runByID(ctx, r.db, s.runs[0].ID)
		if err != nil {
			return err
		}
		for _, name := range run.Metrics {
			if s.problem.hasGap || s.problem.network() || name != record.Gap && name != record.RelativeGap {
				names = lists.Include(names, name)
			}
		}
		clocks, err := r.clocks(ctx, &run)
		if err != nil {
			return err
		}
		if num.Finite(run.Passes) {
			clocks = slices.Insert(clocks, 0, Passes)
		} else {
			chart.Against = cmp.Or(view.Against, Iterations)
		}
		for _, name := range clocks {
			chart.Axes = lists.Include(chart.Axes, name)
		}
	}
	title := func(name string) string {
		if name == record.Gap && slices.ContainsFunc(sources, func(s curveSource) bool { return s.problem.network() }) {
			return "gap to the least possible loss"
		}
		return metricTitle(name)
	}
	chart.Metrics = lists.Map(names, func(name string) Option { return Option{name, title(name)} })
	chart.Metric = cmp.Or(view.Metric, usualMetric(sources, names))
	if len(names) > 0 && !slices.Contains(names, chart.Metric) {
		chart.note("These runs logged %s.", lists.Brief(names))
	}
	if len(sources) > 0 && !slices.Contains(chart.Axes, chart.Against) {
		chart.note("These runs can be drawn against %s.", lists.Brief(chart.Axes))
	}
	chart.isScore, _ = outside.MoreIsBetter(chart.Metric)
	chart.YTitle = title(chart.Metric)
	chart.XTitle = chart.Against
	return nil
}

// usualMetric is the one that ranks the first source, if the runs have it as a series.
func usualMetric(sources []curveSource, names []string) string {
	if len(names) == 0 {
		return record.RelativeGap
	}
	p := sources[0].problem
	usual := []string{p.rankMetric.metric, record.RelativeGap, record.Objective}
	if p.record == nil {
		deciding, _ := outside.Decide(lists.Filter(names, func(name string) bool { return name != record.Objective }))
		usual[1] = deciding.Name
	} else if !p.hasGap {
		slices.Reverse(usual[1:])
	}
	return append(lists.Filter(usual, func(name string) bool { return slices.Contains(names, name) }), names...)[0]
}

package report

import (
	"cmp"
	"slices"

	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/web/report/lists"
)

// This file has the offers that choose a metric, or which of its values to take.

// series names those that the runs on the page have.
func (a *arranger) series() []string {
	names, err := a.loaded.series.seriesOf(a.ctx, a.problems()...)
	a.err = cmp.Or(a.err, err)
	return names
}

// rankMenu holds the view's metric, whatever that is.
func (a *arranger) rankMenu() []Control {
	p := a.scope().problem
	options := []Option{{RankBySpeed, "passes to settle"}}
	switch usual := a.loaded.deciding.Name; {
	case p.record == nil && usual != "":
		options[0] = Option{usual, metricTitle(usual)}
	case p.record == nil:
		options[0].Label = "nothing"
	case !p.hasGap:
		options[0].Label = p.lossTitle()
	}
	// The gap and the objective rank as the relative gap does.
	metrics := lists.Filter(a.series(), func(name string) bool {
		return p.record == nil || name != record.Gap && name != record.Objective
	})
	if a.loaded.metric != "" {
		metrics = append(metrics, a.loaded.metric)
		a.respell(a.key, a.loaded.metric)
	}
	for _, name := range metrics {
		options = lists.Include(options, Option{name, metricTitle(name)})
	}
	return a.menuOf("Rank by", options...)
}

// rankMetric is that of the first problem on the page which a metric ranks.
func (a *arranger) rankMetric() rankMetric {
	return cmp.Or(lists.Map(a.problems(), func(p *problemRuns) rankMetric { return p.rankMetric })...)
}

func (a *arranger) rankAtMenu() []Control {
	if by := a.rankMetric(); by.metric == "" || !isSeries(by.metric) {
		return nil
	}
	return a.menuOf("at its", Option{"", "last value"}, Option{Best, "best value"})
}

func (a *arranger) rankOrderMenu() []Control {
	switch by := a.rankMetric(); {
	case by.metric == "":
		return nil
	case by.highest:
		return a.menu("Best is", Highest, plainOptions(Lowest, Highest)...)
	}
	return a.menu("Best is", Lowest, plainOptions(Lowest, Highest)...)
}

// measureMenu offers measures under one of their two names.
func (a *arranger) measureMenu(label string, offered []measure, key func(measure) string) []Control {
	if len(offered) == 0 {
		return nil
	}
	chosen := findMeasure(offered, a.asked(), key)
	a.measure = offered[max(chosen, 0)]
	if chosen >= 0 {
		a.respell(a.key, key(a.measure))
	}
	return a.menu(label, key(a.measure), lists.Map(offered, func(m measure) Option {
		if m.hasSeries() {
			return Option{key(m), metricTitle(m.metric)}
		}
		return Option{key(m), m.title}
	})...)
}

// valueMenu says which value of its series stands for a run.
func (a *arranger) valueMenu() []Control {
	if !a.measure.hasSeries() {
		return nil
	}
	chosen := a.measure.takenAt(a.asked(), a.scope().problem).at
	if a.asked() == Best {
		a.respell(a.key, chosen)
	}
	return a.menu("at its", chosen, Option{Last, "last"}, Option{Lowest, "lowest"}, Option{Highest, "highest"})
}

func (a *arranger) colourMenu() []Control {
	offered, err := a.loaded.measures(a.ctx, a.scope().problem)
	a.err = err
	if a.has(DifferenceMap) {
		offered = lists.Filter(offered, measure.comparable)
	}
	return a.measureMenu("Colour by", offered, byName)
}

func (a *arranger) metricMenu() []Control {
	switch {
	case a.has(SensitivityChart):
		return a.sensitivityMenu()
	case a.has(RunsTable):
		return a.columnMenu()
	}
	c := a.curveChoices()
	if slices.ContainsFunc(c.Metrics, func(o Option) bool { return o.Value == a.asked() }) {
		return a.menu("Metric", a.asked(), c.Metrics...)
	}
	return a.menu("Metric", c.Metric, c.Metrics...)
}

// sensitivityMenu has the measures of every problem. Unless one is chosen, each problem shows its usual one.
func (a *arranger) sensitivityMenu() []Control {
	var offered []measure
	var usual []string
	for _, p := range a.problems() {
		own, err := a.loaded.plottable(a.ctx, p)
		a.err = cmp.Or(a.err, err)
		for i, m := range own {
			if !slices.ContainsFunc(offered, func(other measure) bool { return byMetric(other) == byMetric(m) }) {
				offered = append(offered, m)
			}
			if i == 0 {
				usual = lists.Include(usual, byMetric(m))
			}
		}
	}
	controls := a.measureMenu("Metric", offered, byMetric)
	if len(usual) > 1 {
		menu := &controls[0]
		menu.Options = slices.Insert(menu.Options, 0, Option{"", "each problem's own"})
		if a.asked() != menu.Chosen {
			menu.Chosen = ""
			a.measure = measure{}
		}
	}
	return controls
}

// columnMenu adds a series to the table of runs.
func (a *arranger) columnMenu() []Control {
	options := []Option{{"", "nothing"}}
	for _, name := range a.series() {
		options = append(options, Option{name, metricTitle(name)})
		if name == a.asked() {
			a.measure = a.loaded.seriesMeasure(a.scope().problem, name, nil)
		}
	}
	return a.menuOf("Also show", options...)
}

// curveChoices is what a page's curves can show, and what they show by default.
type curveChoices struct {
	Convergence
	seeded bool // some curve has several seeds
}

func (a *arranger) curveChoices() *curveChoices {
	if a.curves != nil {
		return a.curves
	}
	a.curves = new(curveChoices)
	view := a.ViewOf(lists.Filter(a.Sections, func(s Section) bool { return slices.Contains(curveSections, s) })[0])
	view.Metric, view.Against = "", ""
	// A failure shows where the curves would, and leaves the rest of the page whole.
	if sources, err := a.report.curveSources(a.ctx, view, &a.curves.Convergence); err == nil {
		_ = a.report.chooseAxes(a.ctx, view, sources, &a.curves.Convergence)
		a.curves.seeded = slices.ContainsFunc(sources, func(s curveSource) bool { return len(s.runs) > 1 })
	}
	return a.curves
}

func (a *arranger) againstMenu() []Control {
	c := a.curveChoices()
	options := plainOptions(lists.Include(c.Axes, cmp.Or(c.Against, Passes))...)
	if slices.Contains(c.Axes, a.asked()) {
		return a.menu("against", a.asked(), options...)
	}
	return a.menu("against", cmp.Or(c.Against, Passes), options...)
}

// logYSwitch is left out for a score, whose axis is always linear.
func (a *arranger) logYSwitch() []Control {
	isScore := a.measure.name != "" && !a.measure.logarithmic()
	if !a.has(SensitivityChart) {
		isScore, _ = outside.MoreIsBetter(cmp.Or(a.followed.Metric, a.curveChoices().Metric))
	}
	if isScore {
		return nil
	}
	return checkBox("Log y", "linear", "")(a)
}

package report

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// Sensitivity is a measure of each setting against η.
type Sensitivity struct {
	Panels  []SensitivityPanel
	Notes   []string
	Ignored []string // the notes which say that a choice of the view was passed over
}

// SensitivityPanel is one problem.
type SensitivityPanel struct {
	Problem        string
	XTitle, YTitle string
	LogX, LogY     bool
	Lines          []SensitivityLine

	measure measure
}

// SensitivityLine is one method, with its other parameters held.
type SensitivityLine struct {
	plot.Stroke
	Method, Label string
	Held          string // "β = 0.9"
	Points        []SensitivityPoint
}

// SensitivityPoint is one setting. Its values are the median seed's and the extremes.
type SensitivityPoint struct {
	Eta                    float64
	Value, Lowest, Highest num.Number
	Seeds                  int
	Outcome                State
	Pin                    Pin

	exactSolve bool
}

// SensitivityBand says what the band around a line is.
const SensitivityBand = "lowest to highest seed"

// Sensitivity has a panel for every problem, whichever the view names. Each line goes through
// its method's best setting, unless the view selects another.
func (r *Report) Sensitivity(ctx context.Context, view View) (*Sensitivity, error) {
	first, err := r.scope(ctx, view)
	if err != nil {
		return nil, err
	}
	e := first.experiment
	chart := new(Sensitivity)
	var methods []*methodRuns
	for _, p := range e.problems {
		sc := e.scope(view, p)
		methods = append(methods, sc.methods...)
		if err := sc.addSensitivity(ctx, chart); err != nil {
			return nil, err
		}
	}
	chart.Ignored = view.unmet(methods, etaName)
	chart.Notes = append(chart.Notes, chart.Ignored...)
	return chart, nil
}

// plottable is the measures that Sensitivity can draw for a problem, the default first.
func (e *experiment) plottable(ctx context.Context, p *problemRuns) ([]measure, error) {
	offered, err := e.measures(ctx, p)
	return lists.Filter(offered, func(m measure) bool { return m.name != ByOutcome }), err
}

// addSensitivity adds a problem's panel, or one for each unit where its methods measure η differently.
func (sc *scope) addSensitivity(ctx context.Context, chart *Sensitivity) error {
	offered, err := sc.experiment.plottable(ctx, sc.problem)
	if err != nil {
		return err
	}
	chosen := 0
	if sc.Metric != "" {
		chosen = findMeasure(offered, sc.Metric, byMetric)
	}
	if chosen < 0 || len(offered) == 0 {
		chart.note(sc.whyNoMeasure(offered))
		return nil
	}
	var panels []SensitivityPanel
	for _, runs := range sc.methods {
		anchor, settings, held := sc.sensitivityLine(runs)
		if len(settings) == 0 {
			chart.note(runs.label + " has no η.")
			continue
		}
		m, err := sc.experiment.read(ctx, offered[chosen].takenAt(sc.MetricAt, sc.problem), settings)
		if err != nil {
			return err
		}
		line := SensitivityLine{
			Stroke: sc.problem.palette.Stroke(runs.label), Method: runs.method, Label: runs.label, Held: held,
		}
		line.Points = lists.Map(settings, func(s *setting) SensitivityPoint { return sc.sensitivityPoint(s, m) })
		chart.explain(line, m)
		if m.metric == passesToSettle && solvesExactly(runs.known) {
			chart.note(exactSolveNote + ".")
		}
		title := anchor.axisTitle(etaName)
		i := slices.IndexFunc(panels, func(p SensitivityPanel) bool { return p.XTitle == title })
		if i < 0 {
			i = len(panels)
			panels = append(panels, SensitivityPanel{Problem: sc.problem.name, XTitle: title, YTitle: m.title, measure: m})
		}
		panels[i].Lines = append(panels[i].Lines, line)
	}
	for _, panel := range panels {
		panel.chooseScales(sc.LinearY)
		chart.Panels = append(chart.Panels, panel)
	}
	return nil
}

func (sc *scope) whyNoMeasure(offered []measure) string {
	cost := findMeasure(summaryMeasures, sc.Metric, byMetric)
	switch {
	case cost >= 0 && summaryMeasures[cost].kind == costMeasure:
		return sc.problem.whyNoTolerance()
	case len(offered) == 0:
		return "The runs on " + sc.problem.name + " have logged nothing to draw."
	}
	return "The runs on " + sc.problem.name + " have no " + sc.Metric +
		"; they have " + lists.Brief(lists.Map(offered, byMetric)) + "."
}

// sensitivityLine is the settings of a method's line, by rising η, and what they hold. In a random search no two
// settings differ in η alone, so the line takes the best setting at each η.
func (sc *scope) sensitivityLine(m *methodRuns) (anchor *setting, settings []*setting, held string) {
	anchor = sc.anchor(m, m.settings, etaName)
	settings = m.alongEta(anchor)
	if anchor.outside && len(settings) == 1 {
		sameUnit := lists.Filter(sc.selected(m.settings, etaName), func(s *setting) bool { return s.perL() == anchor.perL() })
		if all := byEta(sameUnit); len(all) > 1 {
			return anchor, all, "other parameters vary"
		}
	}
	return anchor, settings, anchor.describe(sc.problem.notable(), etaName)
}

func (sc *scope) sensitivityPoint(s *setting, m measure) SensitivityPoint {
	value := num.Number(m.of(s))
	point := SensitivityPoint{
		Eta: s.eta, Value: value, Lowest: value, Highest: value,
		Seeds: len(s.runs), Outcome: s.state(), Pin: sc.experiment.pin(s), exactSolve: solvesExactly(s.known),
	}
	if m.ofRun == nil || !value.Finite() {
		return point
	}
	if seeds := m.seeds(s); len(seeds) > 0 {
		point.Lowest = num.Number(slices.Min(seeds))
		point.Highest = num.Number(slices.Max(seeds))
	}
	return point
}

func (c *Sensitivity) note(text string) { c.Notes = lists.Include(c.Notes, text) }

// explain says what a line's gaps and hollow markers mean.
func (c *Sensitivity) explain(line SensitivityLine, m measure) {
	for _, point := range line.Points {
		switch {
		case point.hollow():
			c.note("A hollow marker is a setting that is unstable, or did not learn.")
		case point.Value.Finite(), point.Seeds == 0:
		case m.kind == costMeasure:
			c.note("A line has no point where the median seed does not converge.")
		case point.Outcome == Diverged:
			c.note("A line has no point where the median seed diverges.")
		default:
			c.note("A line has no point where the runs lack the metric.")
		}
	}
}

func (p SensitivityPoint) hollow() bool {
	return p.Value.Finite() && (p.Outcome == Unstable || p.Outcome == Untrained)
}

func (p SensitivityPoint) note() plot.PointNote {
	note := plot.PointNote{Pin: p.Pin.String(), Hollow: p.hollow()}
	switch {
	case !p.Value.Finite():
		note.Value = string(p.Outcome)
	case p.Lowest < p.Highest:
		note.Detail = string(p.Outcome) + " · " + num.Between(p.Lowest, p.Highest, 3) +
			" over " + english.Plural(p.Seeds, "seed", "")
	default:
		note.Detail = string(p.Outcome)
	}
	return note
}

// Drawn reports whether the line has a point to draw.
func (l SensitivityLine) Drawn() bool {
	return slices.ContainsFunc(l.Points, func(p SensitivityPoint) bool { return p.Value.Finite() })
}

func (p *SensitivityPanel) points() []SensitivityPoint {
	return slices.Concat(lists.Map(p.Lines, func(l SensitivityLine) []SensitivityPoint { return l.Points })...)
}

func (p *SensitivityPanel) chooseScales(linearY bool) {
	points := p.points()
	etas := lists.Map(points, func(point SensitivityPoint) float64 { return point.Eta })
	slices.Sort(etas)
	p.LogX = plot.LogSpaced(slices.Compact(etas))
	// A gap under 0 is rounding; another metric's sign is real.
	signed := p.measure.kind == valueMeasure &&
		slices.ContainsFunc(points, func(point SensitivityPoint) bool { return point.Value <= 0 })
	p.LogY = p.measure.logarithmic() && !linearY && !signed
}

// Banded reports whether some setting's seeds differ.
func (p *SensitivityPanel) Banded() bool {
	return slices.ContainsFunc(p.points(), func(point SensitivityPoint) bool { return point.Lowest < point.Highest })
}

// Lacking says why a line has no point at all.
func (p *SensitivityPanel) Lacking(line SensitivityLine) string {
	switch {
	case line.Drawn():
		return ""
	case !slices.ContainsFunc(line.Points, func(point SensitivityPoint) bool { return point.Seeds > 0 }):
		return "no run has ended"
	case p.measure.kind == costMeasure:
		return "never converges"
	case slices.ContainsFunc(line.Points, func(point SensitivityPoint) bool { return point.Outcome == Diverged }):
		return "diverges"
	}
	return "not measured"
}

// WhyBlank says why no line has a point, or is "" if one has.
func (p *SensitivityPanel) WhyBlank() string {
	ended := lists.Filter(p.points(), func(point SensitivityPoint) bool { return point.Seeds > 0 })
	switch {
	case slices.ContainsFunc(p.Lines, SensitivityLine.Drawn):
		return ""
	case len(ended) == 0:
		return "None of these runs has ended yet."
	case !slices.ContainsFunc(ended, func(point SensitivityPoint) bool { return point.Outcome != Diverged }):
		return "Every one of these settings diverged: try smaller values of η."
	case p.measure.kind == costMeasure:
		return "None of these settings converges: try a looser tolerance."
	}
	return "None of these settings has a " + p.YTitle + "."
}

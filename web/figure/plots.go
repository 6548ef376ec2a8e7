package figure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/plot/vg"

	"tracker/web/report"
)

// plots loads the panels of a figure of lines, and writes its caption.
func (d *drawing) plots() (compose func(*sheet), err error) {
	load := map[string]func() ([]*report.Plot, []string, error){
		"convergence": d.convergence, "sensitivity": d.sensitivity, "accuracy": d.accuracy, "profile": d.profile,
	}[d.Kind]
	plots, notes, err := load()
	if err != nil {
		return nil, err
	}
	if len(plots) > maxPanels {
		return nil, tooManyPanels(len(plots))
	}
	d.introduce(plots)
	frames := make([]frame, len(plots))
	for i, p := range plots {
		if err := d.restyle(p); err != nil {
			return nil, err
		}
		frames[i] = plotFrame(p)
		if len(plots) == 1 && d.Title != nil {
			frames[i].heading = ""
		}
	}
	entries := d.legend(plots)
	d.explain(plots)
	d.say(notes...)
	return func(s *sheet) {
		s.compose(chosen(d.Title, ""), d.Legend, entries, func(inside []entry) {
			columns := cmp.Or(min(d.Columns, len(frames)), s.columns(len(frames), 1.5*vg.Inch))
			for i := range frames {
				frames[i].height = min(0.68*s.width/vg.Length(columns), 3.1*vg.Inch)
			}
			s.tile(slices.Collect(slices.Chunk(frames, columns)), s.width, d.Legend, inside)
		})
	}, nil
}

func (d *drawing) convergence() (plots []*report.Plot, notes []string, err error) {
	pins, err := d.pinsByProblem()
	if err != nil {
		return nil, nil, err
	}
	for _, view := range d.problemViews() {
		if pins != nil {
			view.Pins = pins[view.Problem]
		}
		if d.XRange != nil {
			view.From, view.To = max(slices.Min(d.XRange), 0), max(slices.Max(d.XRange), 0)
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
		plots, notes = append(plots, chart.Plot()), append(notes, chart.Notes...)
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

func (d *drawing) sensitivity() ([]*report.Plot, []string, error) {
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

func (d *drawing) accuracy() (plots []*report.Plot, notes []string, err error) {
	for _, view := range d.problemViews() {
		chart, err := d.source.Accuracy(d.ctx, view)
		if err != nil {
			return nil, nil, err
		}
		if len(chart.Tolerances) == 0 {
			return nil, nil, nothingToDraw(view.Problem, chart.Notes)
		}
		plots, notes = append(plots, chart.Plot()), append(notes, chart.Notes...)
	}
	return plots, append(notes, "A solid marker is confirmed on fresh seeds, or exact; a hollow one is not confirmed."), nil
}

func (d *drawing) profile() ([]*report.Plot, []string, error) {
	chart, err := d.source.Profile(d.ctx, d.view)
	if err != nil {
		return nil, nil, err
	}
	if len(chart.Methods) == 0 {
		return nil, nil, nothingToDraw("", chart.Notes)
	}
	d.say("Performance profile over " + english.Plural(chart.Problems, "problem", "") + ".")
	place := func(m report.Overall) int {
		return max(slices.Index(d.view.Methods, m.Label), slices.Index(d.view.Methods, m.Method))
	}
	slices.SortStableFunc(chart.Methods, func(a, b report.Overall) int { return place(a) - place(b) })
	speedUps := "After each name is its speed-up over " + d.label(chart.Baseline, chart.Baseline) +
		": the geometric mean, with its interval, and the number of problems that both solve."
	return []*report.Plot{chart.Plot()}, append([]string{speedUps}, chart.Notes...), nil
}

// restyle applies the figure's titles, ranges and colours.
func (d *drawing) restyle(p *report.Plot) error {
	p.Title = d.problemTitle(p.Title)
	p.Floor = min(p.Y.Limited(d.YRange).Place(p.Y.Low), 0)
	for _, axis := range []struct {
		*report.PlotAxis
		key    string
		title  *string
		limits []float64
	}{{&p.X, "x_range", d.XTitle, d.XRange}, {&p.Y, "y_range", d.YTitle, d.YRange}} {
		limited := axis.Limited(axis.limits)
		if limited.Log != axis.Log {
			return d.Errorf(axis.key, "the axis is logarithmic, so both ends must be above 0")
		}
		if axis.Low > axis.High && axis.limits != nil {
			limited.Low, limited.High = limited.High, limited.Low
		}
		axis.Title, axis.Range = chosen(axis.title, axis.Title), limited
	}
	// What had a method's colour, such as its bound, takes the new one with it.
	replaced, seen := map[string]string{}, map[string]bool{}
	for i, s := range p.Series {
		own := ""
		if !seen[s.Name] {
			own = cmp.Or(d.Colours[s.Name], d.Colours[s.Method])
		}
		p.Series[i].Colour = cmp.Or(d.Colours[s.Pin], own, replaced[s.Colour], s.Colour)
		seen[s.Name] = true
		if own != "" {
			replaced[s.Colour] = own
		}
	}
	return nil
}

// legend has one entry for a series in all panels. Its setting goes to the caption if it differs between
// them, or if the author has labelled it.
func (d *drawing) legend(plots []*report.Plot) (entries []entry) {
	var distinct []report.Series
	namesakes, varies := map[string]int{}, false
	for _, p := range plots {
		for _, s := range p.Series {
			i := slices.IndexFunc(distinct, func(other report.Series) bool {
				return other.Name == s.Name && other.Marker == s.Marker && slices.Equal(other.Dash, s.Dash)
			})
			if i < 0 {
				distinct = append(distinct, s)
				namesakes[s.Name]++
			} else if distinct[i].Detail != s.Detail {
				varies = true
			}
		}
	}
	inCaption := func(s report.Series) bool {
		_, labelled := d.Labels[s.Name]
		return d.Labels[s.Pin] != "" || d.Legend == "none" || (varies || labelled) && (namesakes[s.Name] == 1 || s.Pin == "" && varies)
	}
	name := func(s report.Series) string { return cmp.Or(d.Labels[s.Pin], d.label(s.Method, s.Name)) }
	for _, s := range distinct {
		text := name(s)
		if !inCaption(s) {
			text += s.Detail
		}
		entries = append(entries, seriesEntry(text, s))
	}
	for _, p := range plots {
		var settings []string
		for _, s := range p.Series {
			if inCaption(s) && s.Detail != "" {
				settings = append(settings, name(s)+s.Detail)
			}
		}
		if settings != nil && len(plots) > 1 {
			d.say("On " + p.Title + ": " + strings.Join(settings, "; ") + ".")
		} else if settings != nil {
			d.say("The lines are " + strings.Join(settings, "; ") + ".")
		}
	}
	return entries
}

func (d *drawing) introduce(plots []*report.Plot) {
	if d.Kind == "profile" {
		return
	}
	var problems []string
	for _, p := range plots {
		if title := cmp.Or(d.problemTitle(p.Title), p.Title); title != "" && !slices.Contains(problems, title) {
			problems = append(problems, title)
		}
	}
	text := cmp.Or(chosen(d.YTitle, ""), plots[0].Y.Title) + " against " + cmp.Or(chosen(d.XTitle, ""), plots[0].X.Title)
	if problems != nil {
		text += " on " + english.WordSeries(problems, "and")
	}
	d.say(sentence(text))
}

// explain says what the bands, the levels and the lines from theory are.
func (d *drawing) explain(plots []*report.Plot) {
	for _, p := range plots {
		for _, s := range p.Series {
			for _, band := range s.Bands {
				d.say("A line is the median, and its band the " + band.Label + ".")
			}
			if s.Explain != "" {
				d.say(sentence(s.Name + ": " + s.Explain))
			}
			if len(s.Lines) > 1 {
				d.say("Each seed has a line of its own.")
			}
		}
		for _, level := range p.Levels {
			if p.Ends(level)[0].Inside() {
				d.say("The dotted line is the " + level.Label + ", " + report.ToleranceText(level.Value) + ".")
			}
		}
	}
}

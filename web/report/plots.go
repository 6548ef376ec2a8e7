package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// CurveGroup names the legend's entry for a curve of a Convergence.
func CurveGroup(index int) string { return "curve " + strconv.Itoa(index) }

// GuideGroup names the legend's entry for a guide of a Convergence.
func GuideGroup(index int) string { return "guide " + strconv.Itoa(index) }

// Plot brings out the pinned curves, unless some come from elsewhere: then both sides count alike.
func (c *Convergence) Plot() *Plot {
	p := &Plot{Title: c.Problem, Zoomable: true}
	p.X = PlotAxis{c.XTitle, c.xRange()}
	p.Y = PlotAxis{c.YTitle, NewRange(float64(c.Low), float64(c.High), c.LogY).Padded()}
	emphasis := slices.ContainsFunc(c.Curves, func(curve Curve) bool { return curve.Pinned }) &&
		!slices.ContainsFunc(c.Curves, func(curve Curve) bool { return curve.Foreign })
	for i, curve := range c.Curves {
		s := Series{Stroke: curve.Stroke, Group: CurveGroup(i), Method: curve.Method, Name: curve.Name}
		s.Detail = strings.TrimPrefix(curve.Label, curve.Name)
		if curve.Pinned {
			s.Pin = curve.Pin.String()
		}
		if emphasis && !curve.Pinned {
			s.Weight = Faint
		} else if emphasis && len(c.Curves) > 1 {
			s.Weight = Strong
		}
		if curve.Band != nil {
			s.Bands = []*Band{curve.Band}
		}
		for _, line := range curve.Lines {
			label := curve.Label
			if curve.Seeds > 1 && line.Run != 0 {
				label += ", seed " + strconv.FormatInt(line.Seed, 10)
			}
			s.Lines = append(s.Lines, PlotLine{Line: line, Label: label})
		}
		p.Series = append(p.Series, s)
	}
	for i, guide := range c.Guides {
		p.Series = append(p.Series, Series{
			Stroke: guide.Stroke, Group: GuideGroup(i), Name: guide.Name, Explain: guide.Assumes, Weight: Reference,
			Lines: []PlotLine{{Line: guide.Line, Label: guide.Name}},
		})
	}
	if c.Tolerance.Finite() {
		p.Levels = []Level{{Label: "tolerance", Value: float64(c.Tolerance)}}
	}
	return p
}

// xRange is the zoom. A log axis starts at the first positive x, unless the zoom says where.
func (c *Convergence) xRange() Range {
	from, to := c.From, cmp.Or(c.To, c.End)
	if c.LogX && from == 0 {
		xs := noExtremes()
		for _, curve := range c.Curves {
			for _, line := range curve.Lines {
				xs.add(numbers(line.X[:min(len(line.X), 2)])...)
			}
		}
		if from = xs.leastPositive; from >= to {
			from = to / 10
		}
	}
	return NewRange(from, to, c.LogX)
}

// costRange spans the positive values on a log axis, with room for their markers and intervals.
func (e extremes) costRange() Range {
	const margin = 1.25
	return NewRange(e.leastPositive/margin, e.greatest*margin, true)
}

// markedSeries is a method's line, with a marker at each point.
func markedSeries(stroke Stroke, method, label string, line PlotLine) Series {
	return Series{Stroke: stroke, Group: label, Method: method, Name: label, Lines: []PlotLine{line}, Marked: true}
}

// bandsOf has a band for each unbroken stretch of the points that have a spread.
func bandsOf(label string, xs []float64, spread func(i int) (low, high Number, has bool)) (bands []*Band) {
	var open *Band
	for i, x := range xs {
		low, high, has := spread(i)
		if !has {
			open = nil
			continue
		}
		if open == nil {
			open = &Band{Label: label}
			bands = append(bands, open)
		}
		open.X = append(open.X, x)
		open.Low = append(open.Low, low)
		open.High = append(open.High, high)
	}
	return bands
}

// The titles of an Accuracy's axes.
const (
	AccuracyXTitle = "tolerance on the relative gap"
	AccuracyYTitle = "passes to settle"
)

// Plot runs from the loosest tolerance to the tightest. A wide interval of few seeds may reach beyond it.
func (c *Accuracy) Plot() *Plot {
	p, tolerances, costs := &Plot{Title: c.Problem}, noExtremes(), noExtremes()
	tolerances.add(numbers(c.Tolerances)...)
	if c.Tolerance > 0 {
		tolerances.add(c.Tolerance)
		p.Levels = []Level{{Label: "tolerance", Value: float64(c.Tolerance), Upright: true}}
	}
	for _, line := range c.Lines {
		drawn := PlotLine{Line: Line{X: c.Tolerances}, Label: line.Label}
		for _, point := range line.Points {
			drawn.Y, drawn.Notes = append(drawn.Y, point.Passes.Value), append(drawn.Notes, point.note())
		}
		costs.add(drawn.Y...)
		s := markedSeries(line.Stroke, line.Method, line.Label, drawn)
		if !line.Converges() {
			s.Detail = " (never converges)"
		}
		s.Bands = bandsOf("95% interval", c.Tolerances, func(i int) (low, high Number, has bool) {
			passes := line.Points[i].Passes
			return passes.Low, passes.High, passes.Low.Finite()
		})
		p.Series = append(p.Series, s)
	}
	rising := NewRange(tolerances.least, tolerances.greatest, true).Padded()
	p.X = PlotAxis{AccuracyXTitle, Range{rising.High, rising.Low, true}}
	p.Y = PlotAxis{AccuracyYTitle, costs.costRange()}
	return p
}

// Converges reports whether the line has a point to draw.
func (l AccuracyLine) Converges() bool {
	return slices.ContainsFunc(l.Points, func(p AccuracyPoint) bool { return p.Passes.Value.Finite() })
}

// Tentative reports whether the seeds that chose the setting may flatter it.
func (p AccuracyPoint) Tentative() bool { return !p.Confirmed && !p.Exact }

func (p AccuracyPoint) note() PointNote {
	evidence := english.Plural(p.Seeds, "seed", "") + ", confirmed"
	switch {
	case !p.Passes.Value.Finite():
		return PointNote{Value: "does not converge"}
	case p.Exact:
		evidence = "exact"
	case p.Tentative():
		evidence = english.Plural(p.Seeds, "seed", "") + ", not confirmed"
	}
	return PointNote{p.Pin.String(), p.Passes.text(3, ""), strings.TrimPrefix(p.Setting+" · "+evidence, " · "), p.Tentative()}
}

// Plot has a line of steps for each method.
func (p *Profile) Plot() *Plot {
	plot := &Plot{X: PlotAxis{ProfileXTitle, p.Factors}, Y: PlotAxis{ProfileYTitle, Range{Low: -0.04, High: 1.04}}}
	for i, m := range p.Methods {
		s := Series{Stroke: m.Stroke, Group: m.Label, Method: m.Method, Name: m.Label, Steps: true, Shift: p.Shift(i)}
		s.Lines = []PlotLine{{Line: p.Steps(m), Label: m.Label}}
		if m.Compared > 0 {
			s.Detail = ", " + m.SpeedUpText() + " on " + strconv.Itoa(m.Compared)
		}
		plot.Series = append(plot.Series, s)
	}
	return plot
}

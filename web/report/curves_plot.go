package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// CurveGroup names the legend's entry for a curve of a Convergence.
func CurveGroup(index int) string { return "curve " + strconv.Itoa(index) }

// GuideGroup names the legend's entry for a guide of a Convergence.
func GuideGroup(index int) string { return "guide " + strconv.Itoa(index) }

// Plot brings out the pinned curves, unless some come from elsewhere: then both sides count alike.
func (c *Convergence) Plot() *plot.Plot {
	p := &plot.Plot{Title: c.Problem, Zoomable: true}
	p.X = plot.Axis{Title: c.XTitle, Range: c.xRange()}
	p.Y = plot.Axis{Title: c.YTitle, Range: plot.NewRange(float64(c.Low), float64(c.High), c.LogY).Padded()}
	emphasis := slices.ContainsFunc(c.Curves, func(curve Curve) bool { return curve.Pinned }) &&
		!slices.ContainsFunc(c.Curves, func(curve Curve) bool { return curve.Foreign })
	for i, curve := range c.Curves {
		s := plot.Series{Stroke: curve.Stroke, Group: CurveGroup(i), Method: curve.Method, Name: curve.Name}
		s.Detail = strings.TrimPrefix(curve.Label, curve.Name)
		if curve.Pinned {
			s.Pin = curve.Pin.String()
		}
		if emphasis && !curve.Pinned {
			s.Weight = plot.Faint
		} else if emphasis && len(c.Curves) > 1 {
			s.Weight = plot.Strong
		}
		if curve.Band != nil {
			s.Bands = []*plot.Band{curve.Band}
		}
		for _, line := range curve.Lines {
			label := curve.Label
			if curve.Seeds > 1 && line.Run != 0 {
				label += ", seed " + strconv.FormatInt(line.Seed, 10)
			}
			s.Lines = append(s.Lines, plot.SeriesLine{Line: line, Label: label})
		}
		p.Series = append(p.Series, s)
	}
	for i, guide := range c.Guides {
		p.Series = append(p.Series, plot.Series{
			Stroke: guide.Stroke, Group: GuideGroup(i), Name: guide.Name, Explain: guide.Assumes, Weight: plot.Reference,
			Lines: []plot.SeriesLine{{Line: guide.Line, Label: guide.Name}},
		})
	}
	if c.Tolerance.Finite() {
		p.Levels = []plot.Level{{Label: "tolerance", Value: float64(c.Tolerance)}}
	}
	return p
}

// xRange is the zoom. A log axis starts at the first positive x, unless the zoom says where.
func (c *Convergence) xRange() plot.Range {
	from := c.From
	to := cmp.Or(c.To, c.End)
	if c.LogX && from == 0 {
		xs := plot.NewExtremes()
		for _, curve := range c.Curves {
			for _, line := range curve.Lines {
				xs.Add(num.Numbers(line.X[:min(len(line.X), 2)])...)
			}
		}
		from = xs.LeastPositive
		if from >= to {
			from = to / 10
		}
	}
	return plot.NewRange(from, to, c.LogX)
}

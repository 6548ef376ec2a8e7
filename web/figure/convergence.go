package figure

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report"
)

func (s *sheet) convergence(chart *report.Convergence, view report.View) error {
	if !slices.ContainsFunc(chart.Curves, func(c report.Curve) bool { return len(c.Lines) > 0 }) {
		return nothingToDraw(chart.Notes)
	}
	var xs [][]float64
	var legend []entry
	banded := false
	for _, curve := range chart.Curves {
		legend = append(legend, lineEntry(curve.Label, lineStyle(curve.Stroke, 1.2)))
		banded = banded || curve.Band != nil
		for _, line := range curve.Lines {
			xs = append(xs, line.X)
		}
	}
	x := extent(chart.LogX, xs...)
	if view.From > 0 || view.To > 0 {
		x = report.NewRange(max(view.From, x.Low), min(cmp.Or(view.To, x.High), x.High), chart.LogX)
	}
	y := report.NewRange(float64(chart.Low), float64(chart.High), chart.LogY).Padded()
	if banded {
		legend = append(legend, patchEntry("lowest to highest seed, around the median", translucent(rgb("#555555"))))
	}
	place := y.Place(float64(chart.Tolerance))
	showTolerance := place >= 0 && place <= 1
	if showTolerance {
		legend = append(legend, lineEntry("tolerance", toleranceStyle))
	}
	var guides []entry
	for _, guide := range chart.Guides {
		guides = append(guides, lineEntry(guide.Name+": "+guide.Assumes, lineStyle(guide.Stroke, 0.7)))
	}

	height := s.wideHeight()
	frames := []frame{{
		heading: chart.Problem, grid: true,
		xTitle: chart.XTitle, xTicks: x.Ticks(int(s.width / 45)),
		yTitle: chart.YTitle, yTicks: y.Ticks(int(height / 20)),
		content: func(area draw.Canvas) {
			p := plane{area, x, y}
			if showTolerance {
				area.StrokeLine2(toleranceStyle, area.Min.X, area.Y(place), area.Max.X, area.Y(place))
			}
			for _, curve := range chart.Curves {
				if curve.Band != nil {
					p.band(rgb(curve.Colour), curve.Band)
				}
			}
			for _, guide := range chart.Guides {
				p.line(lineStyle(guide.Stroke, 0.7), guide.X, guide.Y)
			}
			for _, curve := range chart.Curves {
				width := vg.Length(1.1)
				if len(curve.Lines) > 1 {
					width = 0.6
				}
				for _, line := range curve.Lines {
					p.line(lineStyle(curve.Stroke, width), line.X, line.Y)
				}
			}
		},
	}}
	s.tile(frames, 1, s.width, leftOf(frames), height)
	s.legend(legend)
	s.legend(guides)
	s.notes(chart.Notes)
	return nil
}

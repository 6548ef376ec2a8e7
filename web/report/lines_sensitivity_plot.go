package report

import (
	"slices"

	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// Plots has a plot for each panel. Those of a measure that means the same on every problem share its range.
func (c *Sensitivity) Plots() []*plot.Plot {
	return lists.Map(c.Panels, func(panel SensitivityPanel) *plot.Plot {
		points := panel.points()
		etas := plot.NewExtremes()
		for _, point := range points {
			etas.Add(num.Number(point.Eta))
		}
		for _, other := range c.Panels {
			if other.YTitle == panel.YTitle && (panel.measure.kind == costMeasure || panel.measure.name == ByGap) {
				points = append(points, other.points()...)
			}
		}
		return &plot.Plot{
			Title:  panel.Problem,
			X:      plot.Axis{Title: panel.XTitle, Range: plot.NewRange(etas.Least, etas.Greatest, panel.LogX).Padded()},
			Y:      plot.Axis{Title: panel.YTitle, Range: panel.yRange(points)},
			Series: lists.Map(panel.Lines, panel.series),
		}
	})
}

func (p *SensitivityPanel) series(line SensitivityLine) plot.Series {
	drawn := plot.SeriesLine{Label: line.Label}
	ended := lists.Filter(line.Points, func(point SensitivityPoint) bool { return point.Seeds > 0 })
	for _, point := range ended {
		drawn.X = append(drawn.X, point.Eta)
		drawn.Y = append(drawn.Y, point.Value)
		drawn.Notes = append(drawn.Notes, point.note())
	}
	s := markedSeries(line.Stroke, line.Method, line.Label, drawn)
	if line.Held != "" {
		s.Detail = ", " + line.Held
	}
	if lacking := p.Lacking(line); lacking != "" {
		s.Detail += " (" + lacking + ")"
	}
	if slices.ContainsFunc(line.Points, func(point SensitivityPoint) bool { return point.Lowest < point.Highest }) {
		s.Bands = plot.BandsOf(SensitivityBand, drawn.X, func(i int) (low, high num.Number, has bool) {
			point := ended[i]
			return point.Lowest, point.Highest, point.Value.Finite()
		})
	}
	return s
}

// yRange lets the settings that blow up leave by the top, unless all do, and exact solves by the bottom.
func (p *SensitivityPanel) yRange(points []SensitivityPoint) plot.Range {
	all := plot.NewExtremes()
	stable := plot.NewExtremes()
	iterative := plot.NewExtremes()
	for _, point := range points {
		all.Add(point.Value, point.Lowest)
		if !point.exactSolve {
			iterative.Add(point.Value, point.Lowest)
		}
		if point.Outcome != Unstable {
			stable.Add(point.Value)
		}
		if p.measure.highest || point.Highest < 10*point.Value {
			all.Add(point.Highest)
		}
	}
	low, high := all.Least, all.Greatest
	headroom := stable.Greatest + (stable.Greatest - low)
	if p.LogY {
		low, headroom = all.LeastPositive, 100*stable.Greatest
	}
	if p.LogY && p.measure.name == ByGap && num.Finite(iterative.LeastPositive) {
		low = max(low, min(iterative.LeastPositive, roundingGap))
	}
	if headroom > low && !p.measure.highest {
		high = min(high, headroom)
	}
	return plot.NewRange(low, high, p.LogY).Padded()
}

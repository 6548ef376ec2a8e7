package report

import "slices"

// Plots has a plot for each panel. Those of a measure that means the same on every problem share its range.
func (c *Sensitivity) Plots() []*Plot {
	return mapped(c.Panels, func(panel SensitivityPanel) *Plot {
		points := panel.points()
		etas := noExtremes()
		for _, point := range points {
			etas.add(Number(point.Eta))
		}
		for _, other := range c.Panels {
			if other.YTitle == panel.YTitle && (panel.measure.kind == costMeasure || panel.measure.name == ByGap) {
				points = append(points, other.points()...)
			}
		}
		return &Plot{
			Title:  panel.Problem,
			X:      PlotAxis{panel.XTitle, NewRange(etas.least, etas.greatest, panel.LogX).Padded()},
			Y:      PlotAxis{panel.YTitle, panel.yRange(points)},
			Series: mapped(panel.Lines, panel.series),
		}
	})
}

func (p *SensitivityPanel) series(line SensitivityLine) Series {
	drawn := PlotLine{Label: line.Label}
	ended := filtered(line.Points, func(point SensitivityPoint) bool { return point.Seeds > 0 })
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
		s.Bands = bandsOf(SensitivityBand, drawn.X, func(i int) (low, high Number, has bool) {
			point := ended[i]
			return point.Lowest, point.Highest, point.Value.Finite()
		})
	}
	return s
}

// yRange lets the settings that blow up leave the chart, unless all do.
func (p *SensitivityPanel) yRange(points []SensitivityPoint) Range {
	all, calm := noExtremes(), noExtremes()
	for _, point := range points {
		all.add(point.Value, point.Lowest)
		if point.Outcome != Unstable {
			calm.add(point.Value)
		}
		if p.measure.highest || point.Highest < 10*point.Value {
			all.add(point.Highest)
		}
	}
	low, high := all.least, all.greatest
	headroom := calm.greatest + (calm.greatest - low)
	if p.LogY {
		low, headroom = all.leastPositive, 100*calm.greatest
	}
	if headroom > low && !p.measure.highest {
		high = min(high, headroom)
	}
	return NewRange(low, high, p.LogY).Padded()
}

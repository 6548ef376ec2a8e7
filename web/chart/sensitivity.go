package chart

import (
	"math"

	"tracker/web/report"
)

// NewSensitivity lays out one problem's panel. All panels share their range of costs.
func NewSensitivity(s *report.Sensitivity, panel *report.SensitivityPanel) Lines {
	x := span{Title: panel.XTitle, Low: report.Number(math.Inf(1)), High: report.Number(math.Inf(-1)), Log: panel.LogX}
	l := newLines(x, costs(s))
	for _, line := range panel.Lines {
		points := make([][4]any, len(line.Eta))
		for i, eta := range line.Eta {
			l.X.Low, l.X.High = min(l.X.Low, report.Number(eta)), max(l.X.High, report.Number(eta))
			points[i] = [4]any{eta, line.Cost[i], line.Pins[i], line.Outcomes[i]}
		}
		l.add(line.Label, line.Stroke, 1.75, trace{Role: "line", Group: line.Label}, points)
	}
	return l.finished()
}

// costs spans the positive costs of every panel, with a margin.
func costs(s *report.Sensitivity) span {
	low, high := report.Number(math.Inf(1)), report.Number(0)
	for _, panel := range s.Panels {
		for _, line := range panel.Lines {
			for _, cost := range line.Cost {
				if cost.Finite() && cost > 0 {
					low, high = min(low, cost), max(high, cost)
				}
			}
		}
	}
	const margin = 1.25
	return span{Title: s.YTitle, Low: low / margin, High: high * margin, Log: true}
}

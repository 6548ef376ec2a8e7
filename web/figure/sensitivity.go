package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report"
)

func (s *sheet) sensitivity(chart *report.Sensitivity) error {
	if len(chart.Panels) == 0 {
		return nothingToDraw(chart.Notes)
	}
	if len(chart.Panels) > maxPanels {
		return tooManyPanels(len(chart.Panels))
	}
	// A line's legend says what is held, unless that differs between the panels.
	var costs []float64
	var lines []report.SensitivityLine
	varies := map[string]bool{}
	for _, panel := range chart.Panels {
		for _, line := range panel.Lines {
			for _, cost := range line.Cost {
				costs = append(costs, float64(cost))
			}
			if i := slices.IndexFunc(lines, func(l report.SensitivityLine) bool { return l.Label == line.Label }); i < 0 {
				lines = append(lines, line)
			} else if lines[i].Held != line.Held {
				varies[line.Label] = true
			}
		}
	}
	y := extent(true, costs).Padded()
	columns := s.columns(len(chart.Panels), 2*vg.Inch)
	width := s.width / vg.Length(columns)
	height := min(0.68*width, 2.8*vg.Inch)

	var frames []frame
	for _, panel := range chart.Panels {
		var etas [][]float64
		var remarks []string
		for _, line := range panel.Lines {
			etas = append(etas, line.Eta)
			if varies[line.Label] {
				remarks = append(remarks, line.Label+": "+line.Held)
			}
		}
		x := extent(panel.LogX, etas...).Padded()
		frames = append(frames, frame{
			heading: panel.Problem, remarks: remarks, grid: true,
			xTitle: panel.XTitle, xTicks: x.Ticks(int(width / 30)),
			yTitle: chart.YTitle, yTicks: y.Ticks(int(height / 20)),
			content: func(area draw.Canvas) {
				p := plane{area, x, y}
				for _, line := range panel.Lines {
					p.line(lineStyle(line.Stroke, 1.1), line.Eta, line.Cost)
					for i, eta := range line.Eta {
						if point, ok := p.point(eta, line.Cost[i]); ok {
							p.dot(rgb(line.Colour), point)
						}
					}
				}
			},
		})
	}
	s.tile(frames, columns, width, leftOf(frames), height)
	var legend []entry
	for _, line := range lines {
		text := line.Label
		if line.Held != "" && !varies[line.Label] {
			text += ", " + line.Held
		}
		legend = append(legend, lineEntry(text, lineStyle(line.Stroke, 1.2)))
	}
	s.legend(legend)
	s.notes(chart.Notes)
	return nil
}

package figure

import (
	"strconv"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report"
)

func (s *sheet) profile(chart *report.Profile) error {
	if len(chart.Methods) == 0 {
		return nothingToDraw(chart.Notes)
	}
	x, y := chart.Factors, report.Range{High: 1}.Padded()
	frames := []frame{{
		heading: "Performance profile over " + english.Plural(chart.Problems, "problem", ""), grid: true,
		xTitle: report.ProfileXTitle, xTicks: x.Ticks(int(s.width / 45)),
		yTitle: report.ProfileYTitle, yTicks: y.Ticks(6),
		content: func(area draw.Canvas) {
			for i, m := range chart.Methods {
				steps := chart.Steps(m)
				for j := range steps.Y {
					steps.Y[j] += report.Number(chart.Shift(i))
				}
				plane{area, x, y}.line(lineStyle(m.Stroke, 1.2), steps.X, steps.Y)
			}
		},
	}}
	s.tile(frames, 1, s.width, leftOf(frames), s.wideHeight())
	var legend []entry
	for _, m := range chart.Methods {
		text := m.Label
		if m.Compared > 0 {
			text += ", " + m.SpeedUpText() + " on " + strconv.Itoa(m.Compared)
		}
		legend = append(legend, lineEntry(text, lineStyle(m.Stroke, 1.2)))
	}
	s.legend(legend)
	s.notes(append(chart.Notes, "Beside each name is its speed-up over "+chart.Baseline+
		": the geometric mean, with its interval, on the problems that both solve."))
	return nil
}

package figure

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report"
)

func (s *sheet) accuracy(chart *report.Accuracy) error {
	if len(chart.Tolerances) == 0 {
		return nothingToDraw(chart.Notes)
	}
	rising, y := chart.Ranges()
	x, xTicks := report.Range{Low: rising.High, High: rising.Low, Log: true}, mirrored(rising.Ticks(int(s.width/30)))
	height := s.wideHeight()
	frames := []frame{{
		heading: chart.Problem, grid: true,
		xTitle: report.AccuracyXTitle, xTicks: xTicks,
		yTitle: report.AccuracyYTitle, yTicks: y.Ticks(int(height / 20)),
		content: func(area draw.Canvas) {
			p := plane{area, x, y}
			if own := float64(chart.Tolerance); own > 0 {
				p.line(toleranceStyle, []float64{own, own}, []report.Number{report.Number(y.Low), report.Number(y.High)})
			}
			for _, line := range chart.Lines {
				for _, band := range chart.Bands(line) {
					p.band(rgb(line.Colour), band)
				}
			}
			for _, line := range chart.Lines {
				p.costs(chart.Tolerances, line)
			}
		},
	}}
	s.tile(frames, 1, s.width, leftOf(frames), height)
	var legend []entry
	for _, line := range chart.Lines {
		text := line.Label
		if !line.Converges() {
			text += " (never converges)"
		}
		legend = append(legend, lineEntry(text, lineStyle(line.Stroke, 1.2)))
	}
	s.legend(legend)
	mark := func(confirmed bool) func(draw.Canvas) {
		return func(c draw.Canvas) {
			plane{Canvas: c}.mark(paleInk, patchIn(c).Min.Add(vg.Point{X: 5, Y: 3.75}), confirmed)
		}
	}
	key := []entry{patchEntry("95% interval", translucent(rgb("#555555"))), {"confirmed, or exact", mark(true)}, {"not confirmed", mark(false)}}
	if chart.Tolerance > 0 {
		key = append(key, lineEntry("tolerance", toleranceStyle))
	}
	s.legend(key)
	s.notes(chart.Notes)
	return nil
}

// mirrored is the ticks of an axis that runs the other way.
func mirrored(ticks []report.Tick) []report.Tick {
	result := make([]report.Tick, len(ticks))
	for i, tick := range ticks {
		result[len(ticks)-1-i] = report.Tick{Place: 1 - tick.Place, Label: tick.Label}
	}
	return result
}

func (p plane) costs(tolerances []float64, line report.AccuracyLine) {
	passes := make([]report.Number, len(line.Points))
	for i, point := range line.Points {
		passes[i] = point.Passes.Value
	}
	p.line(lineStyle(line.Stroke, 1.1), tolerances, passes)
	for i, point := range line.Points {
		if at, ok := p.point(tolerances[i], passes[i]); ok {
			p.mark(rgb(line.Colour), at, !point.Tentative())
		}
	}
}

func (p plane) mark(colour color.Color, at vg.Point, solid bool) {
	p.diamond(colour, at, 2.4)
	if !solid {
		p.diamond(color.White, at, 1.3)
	}
}

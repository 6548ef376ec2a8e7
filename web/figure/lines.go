package figure

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report"
)

// plane places numbers in a drawing area.
type plane struct {
	draw.Canvas
	x, y report.Range
}

// point is false for a value that has no place. Under a log axis's range lies its floor, where an exact 0 is drawn.
func (p plane) point(x float64, y report.Number) (vg.Point, bool) {
	if !y.Finite() || p.x.Log && x <= 0 {
		return vg.Point{}, false
	}
	// Far points are brought near enough for clipping to be exact.
	near := func(place float64) float64 { return min(max(place, -1e3), 1e3) }
	return vg.Point{X: p.X(near(p.x.Place(x))), Y: p.Y(near(max(p.y.Place(float64(y)), 0)))}, true
}

// line strokes each unbroken stretch, and marks a point that stands alone.
func (p plane) line(style draw.LineStyle, xs []float64, ys []report.Number) {
	var stretch []vg.Point
	end := func() {
		if len(stretch) == 1 {
			p.dot(style.Color, stretch[0])
		} else if len(stretch) > 1 {
			p.StrokeLines(style, p.ClipLinesXY(stretch)...)
		}
		stretch = nil
	}
	for i, x := range xs {
		if point, ok := p.point(x, ys[i]); ok {
			stretch = append(stretch, point)
		} else {
			end()
		}
	}
	end()
}

func (p plane) dot(colour color.Color, at vg.Point) {
	const r = 2
	if p.Contains(at) {
		p.FillPolygon(colour, []vg.Point{{X: at.X - r, Y: at.Y}, {X: at.X, Y: at.Y + r}, {X: at.X + r, Y: at.Y}, {X: at.X, Y: at.Y - r}})
	}
}

func (p plane) band(colour color.NRGBA, band *report.Band) {
	var lower, upper []vg.Point
	for i, x := range band.X {
		low, lowOK := p.point(x, band.Low[i])
		high, highOK := p.point(x, band.High[i])
		if lowOK && highOK {
			lower, upper = append(lower, low), append(upper, high)
		}
	}
	slices.Reverse(upper)
	p.FillPolygon(translucent(colour), p.ClipPolygonXY(append(lower, upper...)))
}

func translucent(colour color.NRGBA) color.NRGBA {
	colour.A = 0x33
	return colour
}

// extent is the range of the values that an axis can show.
func extent(log bool, lists ...[]float64) report.Range {
	low, high := math.Inf(1), math.Inf(-1)
	for _, value := range slices.Concat(lists...) {
		if report.Number(value).Finite() && (value > 0 || !log) {
			low, high = min(low, value), max(high, value)
		}
	}
	return report.NewRange(low, high, log)
}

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
	toleranceStyle := draw.LineStyle{Color: paleInk, Width: 0.5, Dashes: []vg.Length{1, 1.5}}
	place := y.Place(float64(chart.Tolerance))
	showTolerance := place >= 0 && place <= 1
	if showTolerance {
		legend = append(legend, lineEntry("tolerance", toleranceStyle))
	}
	var guides []entry
	for _, guide := range chart.Guides {
		guides = append(guides, lineEntry(guide.Name+": "+guide.Assumes, lineStyle(guide.Stroke, 0.7)))
	}

	height := min(0.68*s.width, 3.1*vg.Inch)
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
				p.guide(guide)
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

// guide leaves the chart where a curve would rest on its floor.
func (p plane) guide(guide report.Guide) {
	end := slices.IndexFunc(guide.Y, func(y report.Number) bool { return float64(y) < p.y.Low })
	if end < 0 {
		end = len(guide.Y)
	}
	p.line(lineStyle(guide.Stroke, 0.7), guide.X[:end], guide.Y[:end])
}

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

package figure

import (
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

// point is false for a value that has no place. A log axis draws 0 on its floor.
func (p plane) point(x float64, y report.Number) (vg.Point, bool) {
	if !y.Finite() || p.x.Log && x <= 0 {
		return vg.Point{}, false
	}
	// Far points are brought near enough for clipping to be exact.
	near := func(place float64) float64 { return min(max(place, -1e3), 1e3) }
	if p.y.Log && y <= 0 {
		y = report.Number(p.y.Low)
	}
	return vg.Point{X: p.X(near(p.x.Place(x))), Y: p.Y(near(p.y.Place(float64(y))))}, true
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

var toleranceStyle = draw.LineStyle{Color: paleInk, Width: 0.5, Dashes: []vg.Length{1, 1.5}}

func (p plane) dot(colour color.Color, at vg.Point) { p.diamond(colour, at, 2) }

func (p plane) diamond(colour color.Color, at vg.Point, r vg.Length) {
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

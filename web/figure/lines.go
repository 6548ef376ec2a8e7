package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report/plot"
)

// pixel is the length on paper of one on the page.
const pixel vg.Length = 0.58

func plotFrame(p *plot.Plot) frame {
	return frame{
		heading: p.Title, grid: true,
		x: axis{p.X.Title, p.X.Ticks(plot.Across)}, y: axis{p.Y.Title, p.Y.Ticks(plot.Up)},
		content: func(area draw.Canvas) { drawPlot(area, p) },
	}
}

func drawPlot(area draw.Canvas, p *plot.Plot) {
	for _, s := range p.Series {
		for _, band := range s.Bands {
			area.FillPolygon(translucent(s.Colour, plot.BandOpacity*s.Opacity()),
				area.ClipPolygonXY(placed(area, p.Outline(band))))
		}
	}
	for _, level := range p.Levels {
		if ends := p.Ends(level); ends[0].Inside() {
			strokeLine(area, draw.LineStyle{Color: paleInk, Width: 0.5, Dashes: dashes(plot.LevelDash)}, ends)
		}
	}
	count := min(max(int(area.Size().X/30), 4), 8)
	for _, faint := range []bool{true, false} {
		// The first series lies on top, and markers over all lines, so that a line which another covers can be found.
		var markers []func()
		for _, s := range slices.Backward(p.Series) {
			if faint != (s.Weight == plot.Faint) {
				continue
			}
			for _, line := range s.Lines {
				points := p.Points(s, line.Line)
				strokeLine(area, lineStyle(s), points)
				solid, hollow := s.Markers(line, points, count)
				for i, at := range placed(area, append(solid, hollow...)) {
					markers = append(markers, func() { drawMarker(area, s, at, i >= len(solid)) })
				}
			}
		}
		for _, paint := range markers {
			paint()
		}
	}
}

func placed(area draw.Canvas, points []plot.Point) []vg.Point {
	result := make([]vg.Point, len(points))
	for i, point := range points {
		result[i] = vg.Point{X: area.X(point.X), Y: area.Y(point.Y)}
	}
	return result
}

// strokeLine strokes each unbroken stretch.
func strokeLine(area draw.Canvas, style draw.LineStyle, points []plot.Point) {
	start := 0
	for i := range len(points) + 1 {
		if i < len(points) && points[i].Drawn() {
			continue
		}
		if i-start > 1 {
			area.StrokeLines(style, area.ClipLinesXY(placed(area, points[start:i]))...)
		}
		start = i + 1
	}
}

func lineStyle(s plot.Series) draw.LineStyle {
	return draw.LineStyle{
		Color: translucent(s.Colour, s.Opacity()), Width: pixel * vg.Length(s.Width()), Dashes: dashes(s.Dash),
	}
}

func dashes(pixels []float64) (lengths []vg.Length) {
	for _, length := range pixels {
		lengths = append(lengths, pixel*vg.Length(length))
	}
	return lengths
}

func drawMarker(c draw.Canvas, s plot.Series, at vg.Point, hollow bool) {
	colour := translucent(s.Colour, s.Opacity())
	path := markerPath(s.Marker, at, pixel*vg.Length(s.MarkerRadius()))
	if hollow {
		outlined(c, path, draw.LineStyle{Color: colour, Width: 0.6})
		return
	}
	c.SetColor(colour)
	c.Fill(path)
}

// outlined draws a white shape with an edge.
func outlined(c draw.Canvas, path vg.Path, edge draw.LineStyle) {
	c.SetColor(color.White)
	c.Fill(path)
	c.SetLineStyle(edge)
	c.Stroke(path)
}

func markerPath(marker plot.Marker, centre vg.Point, radius vg.Length) (path vg.Path) {
	for i, corner := range marker.Outline() {
		point := centre.Add(vg.Point{X: vg.Length(corner[0]), Y: vg.Length(corner[1])}.Scale(radius))
		if i == 0 {
			path.Move(point)
		} else {
			path.Line(point)
		}
	}
	path.Close()
	return path
}

func seriesEntry(text string, s plot.Series) entry {
	return entry{text, lineSample, func(c draw.Canvas) {
		c.StrokeLine2(lineStyle(s), c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
		if s.Marker != 0 {
			drawMarker(c, s, c.Center(), false)
		}
	}}
}

func translucent(hex string, opacity float64) color.NRGBA {
	colour := rgb(hex)
	colour.A = uint8(math.Round(255 * opacity))
	return colour
}

package figure

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report"
	"tracker/web/report/plot"
)

// cellSpan is the cells of an axis that a figure shows.
type cellSpan struct{ first, last int }

// crop keeps the cells between two values.
func crop(a report.Axis, limits []float64) (report.Axis, cellSpan) {
	span := cellSpan{0, len(a.Labels) - 1}
	if limits != nil {
		span.first, span.last = a.Between(limits[0], limits[1])
	}
	a.Labels = a.Labels[span.first : span.last+1]
	a.Values = a.Values[span.first : span.last+1]
	return a, span
}

func (s cellSpan) holds(cell int) bool { return cell >= s.first && cell <= s.last }

func (s cellSpan) place(cell float64) float64 {
	return (cell - float64(s.first) + 0.5) / float64(s.last-s.first+1)
}

func (d *drawing) heatmapFrame(panel report.Panel, scale report.Scale) frame {
	x, columns := crop(panel.X, d.XRange)
	y, rows := crop(panel.Y, d.YRange)
	f := frame{heading: d.label(panel.Method, panel.Label), remark: panel.Held, height: 13, fixed: panel.Strip}
	f.x = axis{givenOr(d.XTitle, x.Title), x.Ticks(plot.Across)}
	if !panel.Strip {
		f.y = axis{givenOr(d.YTitle, y.Title), y.Ticks(plot.Up)}
	}
	f.content = func(area draw.Canvas) {
		at := func(column, row float64) vg.Point {
			return vg.Point{X: area.X(columns.place(column)), Y: area.Y(rows.place(row))}
		}
		eachCell := func(cells []report.Cell, do func(report.Cell, vg.Rectangle)) {
			for _, cell := range cells {
				if columns.holds(cell.Column) && rows.holds(cell.Row) {
					column, row := float64(cell.Column), float64(cell.Row)
					do(cell, vg.Rectangle{Min: at(column-0.5, row-0.5), Max: at(column+0.5, row+0.5)})
				}
			}
		}
		eachCell(panel.Cells, func(cell report.Cell, rect vg.Rectangle) {
			// Each cell runs a little under the next ones, or viewers show seams between them.
			rect.Max = vg.Point{X: min(rect.Max.X+0.4, area.Max.X), Y: min(rect.Max.Y+0.4, area.Max.Y)}
			fill(area, rect, cellColour(cell, scale))
		})
		eachCell(panel.Cells, func(cell report.Cell, rect vg.Rectangle) {
			if cell.State == report.Diverged {
				hatch(area, rect)
			}
		})
		for _, overlay := range panel.Overlays {
			for _, style := range overlayStyles(overlay) {
				for _, line := range overlay.Lines {
					points := make([]vg.Point, len(line))
					for i, point := range line {
						points[i] = at(point[0], point[1])
					}
					area.StrokeLines(style, area.ClipLinesXY(points)...)
				}
			}
		}
		for _, mark := range panel.Marks() {
			eachCell(mark.Cells, func(_ report.Cell, rect vg.Rectangle) { drawMark(area, mark, rect) })
		}
	}
	return f
}

func cellColour(cell report.Cell, scale report.Scale) color.Color {
	for _, swatch := range scale.Swatches {
		if swatch.State == cell.State {
			return rgb(swatch.Light)
		}
	}
	return rgb(cell.Colour)
}

// hatch marks a diverged cell, so that it stands out without colour too. Its lines join those of the cells beside it.
func hatch(c draw.Canvas, rect vg.Rectangle) {
	const spacing = 4
	c.Rectangle = rect
	first := spacing * vg.Length(int((rect.Min.X-rect.Max.Y)/spacing))
	for offset := first; offset < rect.Max.X-rect.Min.Y; offset += spacing {
		line := []vg.Point{{X: rect.Min.Y + offset, Y: rect.Min.Y}, {X: rect.Max.Y + offset, Y: rect.Max.Y}}
		c.StrokeLines(draw.LineStyle{Color: rgb("#b9746b"), Width: 0.25}, c.ClipLinesX(line)...)
	}
}

func drawMark(c draw.Canvas, mark report.Mark, rect vg.Rectangle) {
	outlined(c, markerPath(mark.Marker, rect.Min.Add(rect.Max).Scale(0.5), 2.6), hairline)
}

// overlayStyles is a dark line on a white one, which shows on any cell.
func overlayStyles(overlay report.Overlay) []draw.LineStyle {
	return []draw.LineStyle{{Color: color.White, Width: 1.8}, {Color: ink, Width: 0.8, Dashes: dashes(overlay.Dash())}}
}

// overlayKinds has one overlay for each name and assumption.
func overlayKinds(panels []report.Panel) (kinds []report.Overlay) {
	for _, panel := range panels {
		for _, overlay := range panel.Overlays {
			if !slices.ContainsFunc(kinds, func(kind report.Overlay) bool { return kind.Assumes == overlay.Assumes }) {
				kinds = append(kinds, overlay)
			}
		}
	}
	return kinds
}

func heatmapEntries(panels []report.Panel, scale report.Scale) (entries []entry) {
	for _, swatch := range scale.Swatches {
		entries = append(entries, entry{swatch.Label, patchSample, func(c draw.Canvas) {
			fill(c, c.Rectangle, rgb(swatch.Light))
			if swatch.State == report.Diverged {
				hatch(c, c.Rectangle)
			}
			outline(c, c.Rectangle, draw.LineStyle{Color: paleInk, Width: 0.3})
		}})
	}
	for _, mark := range report.Marks(panels) {
		entries = append(entries, entry{mark.Label, patchSample, func(c draw.Canvas) { drawMark(c, mark, c.Rectangle) }})
	}
	for _, overlay := range overlayKinds(panels) {
		entries = append(entries, entry{overlay.Name, 16, func(c draw.Canvas) {
			c.StrokeLine2(overlayStyles(overlay)[1], c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
		}})
	}
	return entries
}

func (s *sheet) colourBar(scale report.Scale) {
	if len(scale.Ramp) == 0 {
		return
	}
	s.add(2, nil)
	s.text(title, scale.Title)
	s.add(22, func(c draw.Canvas) {
		inset := max((s.width-2.7*vg.Inch)/2, 8)
		bar := draw.Crop(c, inset, -inset, 15, -1)
		shades := scale.Ramp.Shades()
		for i, shade := range shades {
			left := bar.X(float64(i) / float64(len(shades)))
			right := bar.X(float64(i+1) / float64(len(shades)))
			fill(c, box(left, bar.Min.Y, min(right+0.4, bar.Max.X), bar.Max.Y), rgb(shade))
		}
		outline(c, bar.Rectangle, hairline)
		ticksBelow(bar, scale.Ticks, c.Min.X, c.Max.X)
	})
}

package figure

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report"
)

// cellSpan is the cells of an axis that a figure shows.
type cellSpan struct{ first, last int }

// crop keeps the cells between two values.
func crop(a report.Axis, limits []float64) (report.Axis, cellSpan) {
	span := cellSpan{0, len(a.Labels) - 1}
	if limits != nil {
		span.first, span.last = a.Between(limits[0], limits[1])
	}
	a.Labels, a.Values = a.Labels[span.first:span.last+1], a.Values[span.first:span.last+1]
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
	f.x = axis{chosen(d.XTitle, x.Title), x.Ticks(report.Across)}
	if !panel.Strip {
		f.y = axis{chosen(d.YTitle, y.Title), y.Ticks(report.Up)}
	}
	f.content = func(area draw.Canvas) {
		at := func(column, row float64) vg.Point {
			return vg.Point{X: area.X(columns.place(column)), Y: area.Y(rows.place(row))}
		}
		eachTile := func(cells []report.Cell, do func(report.Cell, vg.Rectangle)) {
			for _, cell := range cells {
				if columns.holds(cell.Column) && rows.holds(cell.Row) {
					column, row := float64(cell.Column), float64(cell.Row)
					do(cell, vg.Rectangle{Min: at(column-0.5, row-0.5), Max: at(column+0.5, row+0.5)})
				}
			}
		}
		eachTile(panel.Cells, func(cell report.Cell, tile vg.Rectangle) {
			// Each tile runs a little under the next ones, or viewers show seams between them.
			tile.Max = vg.Point{X: min(tile.Max.X+0.4, area.Max.X), Y: min(tile.Max.Y+0.4, area.Max.Y)}
			fill(area, tile, tileColour(cell, scale))
		})
		eachTile(panel.Cells, func(cell report.Cell, tile vg.Rectangle) {
			if cell.State == report.Diverged {
				hatch(area, tile)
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
			eachTile(mark.Cells, func(_ report.Cell, tile vg.Rectangle) { drawMark(area, mark, tile) })
		}
	}
	return f
}

func tileColour(cell report.Cell, scale report.Scale) color.Color {
	for _, swatch := range scale.Swatches {
		if swatch.State == cell.State {
			return rgb(swatch.Light)
		}
	}
	return rgb(cell.Colour)
}

// hatch marks a diverged tile, so that it stands out without colour too. Its lines join those of the tiles beside it.
func hatch(c draw.Canvas, tile vg.Rectangle) {
	const spacing = 4
	c.Rectangle = tile
	for offset := spacing * vg.Length(int((tile.Min.X-tile.Max.Y)/spacing)); offset < tile.Max.X-tile.Min.Y; offset += spacing {
		line := []vg.Point{{X: tile.Min.Y + offset, Y: tile.Min.Y}, {X: tile.Max.Y + offset, Y: tile.Max.Y}}
		c.StrokeLines(draw.LineStyle{Color: rgb("#b9746b"), Width: 0.25}, c.ClipLinesX(line)...)
	}
}

func drawMark(c draw.Canvas, mark report.Mark, tile vg.Rectangle) {
	outlined(c, markerPath(mark.Marker, tile.Min.Add(tile.Max).Scale(0.5), 2.6), hairline)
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
			left, right := bar.X(float64(i)/float64(len(shades))), bar.X(float64(i+1)/float64(len(shades)))
			fill(c, box(left, bar.Min.Y, min(right+0.4, bar.Max.X), bar.Max.Y), rgb(shade))
		}
		outline(c, bar.Rectangle, hairline)
		ticksBelow(bar, scale.Ticks, c.Min.X, c.Max.X)
	})
}

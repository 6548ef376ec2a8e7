package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report"
)

func (s *sheet) heatmaps(chart *report.Heatmaps, theory *report.Theory) error {
	if len(chart.Panels) == 0 {
		return nothingToDraw(chart.Notes)
	}
	if len(chart.Panels) > maxPanels {
		return tooManyPanels(len(chart.Panels))
	}
	mapCount := len(slices.DeleteFunc(slices.Clone(chart.Panels), func(p report.Panel) bool { return p.Strip }))
	columns := s.columns(max(mapCount, len(chart.Panels)-mapCount), 1.55*vg.Inch)
	width := min(s.width/vg.Length(columns), 3.4*vg.Inch)

	colours := map[report.State]color.Color{}
	var legend []entry
	for _, swatch := range chart.Scale.Swatches {
		colours[swatch.State] = rgb(swatch.Light)
		patch := patchEntry(swatch.Label, colours[swatch.State])
		legend = append(legend, entry{patch.text, func(c draw.Canvas) {
			patch.sample(c)
			if swatch.State == report.Diverged {
				strike(c, patchIn(c))
			}
		}})
	}
	if slices.ContainsFunc(chart.Panels, func(p report.Panel) bool { return p.Best >= 0 }) {
		legend = append(legend, entry{"best setting", func(c draw.Canvas) { star(c, vg.Point{X: c.Max.X - 5, Y: c.Center().Y}) }})
	}

	var maps, strips []frame
	var kinds []report.Overlay
	for _, panel := range chart.Panels {
		for _, overlay := range theory.Overlays {
			if overlay.Panel == panel.Key {
				panel.Overlays = append(slices.Clip(panel.Overlays), overlay)
			}
		}
		for _, overlay := range panel.Overlays {
			if !slices.ContainsFunc(kinds, func(o report.Overlay) bool { return o.Assumes == overlay.Assumes }) {
				kinds = append(kinds, overlay)
			}
		}
		if f := heatmapFrame(panel, colours, width); panel.Strip {
			strips = append(strips, f)
		} else {
			maps = append(maps, f)
		}
	}
	left := leftOf(maps)
	s.tile(maps, columns, width, left, 0.85*(width-left-frameRight))
	s.tile(strips, columns, width, left, 13)
	s.colourBar(chart)
	s.legend(legend)
	var lines []entry
	for _, overlay := range kinds {
		lines = append(lines, lineEntry(overlay.Name+": "+overlay.Assumes, overlayStyles(overlay)...))
	}
	s.legend(lines)
	notes := slices.Concat(chart.Notes, theory.Notes)
	if len(kinds) > 0 {
		notes = append(notes, "Each fraction counts the cells that agree with the prediction.")
	}
	s.notes(notes)
	return nil
}

func heatmapFrame(panel report.Panel, colours map[report.State]color.Color, width vg.Length) frame {
	f := frame{
		heading: panel.Label, remarks: []string{panel.Held},
		xTitle: panel.X.Title, xTicks: cellTicks(panel.X, int(width/28)),
		yTitle: panel.Y.Title, yTicks: cellTicks(panel.Y, int(width/19)),
	}
	if panel.Strip {
		f.yTicks = nil
	}
	for _, overlay := range panel.Overlays {
		if overlay.Compared > 0 {
			f.remarks = append(f.remarks, fmt.Sprintf("%s: %d/%d", overlay.Name, overlay.Agree, overlay.Compared))
		}
	}
	columns, rows := float64(len(panel.X.Labels)), float64(max(len(panel.Y.Labels), 1))
	f.content = func(area draw.Canvas) {
		at := func(column, row float64) vg.Point {
			return vg.Point{X: area.X((column + 0.5) / columns), Y: area.Y((row + 0.5) / rows)}
		}
		for _, cell := range panel.Cells {
			colour := colours[cell.State]
			if cell.State == report.Shaded {
				colour = rgb(cell.Colour)
			}
			column, row := float64(cell.Column), float64(cell.Row)
			tile := vg.Rectangle{Min: at(column-0.5, row-0.5), Max: at(column+0.5, row+0.5)}
			// Each tile runs a little under the next ones, or viewers show seams between them.
			tile.Max = vg.Point{X: min(tile.Max.X+0.4, area.Max.X), Y: min(tile.Max.Y+0.4, area.Max.Y)}
			fill(area, tile, colour)
		}
		for _, cell := range panel.Cells {
			if column, row := float64(cell.Column), float64(cell.Row); cell.State == report.Diverged {
				strike(area, vg.Rectangle{Min: at(column-0.5, row-0.5), Max: at(column+0.5, row+0.5)})
			}
		}
		for _, overlay := range panel.Overlays {
			for _, style := range overlayStyles(overlay) {
				for _, line := range overlay.Lines {
					points := make([]vg.Point, len(line))
					for i, point := range line {
						points[i] = at(point[0], point[1])
					}
					area.StrokeLines(style, points)
				}
			}
		}
		if panel.Best >= 0 {
			star(area, at(float64(panel.Cells[panel.Best].Column), float64(panel.Cells[panel.Best].Row)))
		}
	}
	return f
}

// strike marks a diverged tile, so that it stands out without colour too.
func strike(c draw.Canvas, tile vg.Rectangle) {
	c.StrokeLine2(draw.LineStyle{Color: rgb("#b9746b"), Width: 0.25}, tile.Min.X, tile.Min.Y, tile.Max.X, tile.Max.Y)
}

// overlayStyles is a dark line on a white one, which shows on any cell.
func overlayStyles(overlay report.Overlay) []draw.LineStyle {
	line := draw.LineStyle{Color: ink, Width: 0.8}
	if overlay.Dashed {
		line.Dashes = []vg.Length{2.5, 1.8}
	}
	if overlay.Dotted {
		line.Dashes = []vg.Length{0.8, 1.4}
	}
	return []draw.LineStyle{{Color: color.White, Width: 1.8}, line}
}

func star(c draw.Canvas, centre vg.Point) {
	var path vg.Path
	for i := range 10 {
		radius := []vg.Length{4, 1.7}[i%2]
		sin, cos := math.Sincos(float64(i) * math.Pi / 5)
		point := centre.Add(vg.Point{X: radius * vg.Length(sin), Y: radius * vg.Length(cos)})
		if i == 0 {
			path.Move(point)
		} else {
			path.Line(point)
		}
	}
	path.Close()
	c.SetColor(color.White)
	c.Fill(path)
	c.SetLineStyle(hairline)
	c.Stroke(path)
}

// cellTicks labels at most so many evenly spaced cells, and prefers those with round values.
func cellTicks(axis report.Axis, most int) []report.Tick {
	count := len(axis.Labels)
	least := (count + max(most, 2) - 1) / max(most, 2)
	var best []report.Tick
	bestCost := math.Inf(1)
	for stride := max(least, 1); stride <= 2*least; stride++ {
		for start := range min(stride, count) {
			var ticks []report.Tick
			cost := 0.0
			for i := start; i < count; i += stride {
				ticks = append(ticks, report.Tick{Place: (float64(i) + 0.5) / float64(count), Label: axis.Labels[i]})
				cost += float64(significantDigits(axis.Labels[i]))
			}
			n := float64(len(ticks))
			if cost = cost/n + 4/(n*n); cost < bestCost && (count > most || stride == 1) {
				best, bestCost = ticks, cost
			}
		}
	}
	return best
}

func significantDigits(number string) (count int) {
	for _, r := range number {
		if r == 'e' {
			break
		}
		if r >= '1' && r <= '9' {
			count++
		}
	}
	return count
}

func (s *sheet) colourBar(chart *report.Heatmaps) {
	scale := chart.Scale
	for _, line := range title.wrap(chart.Problem+": "+scale.Title, s.width) {
		s.add(12, func(c draw.Canvas) { title.write(c, vg.Point{X: c.Center().X, Y: c.Min.Y + 3}, centred, line) })
	}
	if len(scale.Ramp) == 0 {
		return
	}
	s.add(23, func(c draw.Canvas) {
		inset := max((s.width-3*vg.Inch)/2, 14)
		bar := draw.Crop(c, inset, -inset, 15, -1)
		shades := scale.Ramp.Shades()
		for i, shade := range shades {
			left, right := bar.X(float64(i)/float64(len(shades))), bar.X(float64(i+1)/float64(len(shades)))
			fill(c, box(left, bar.Min.Y, min(right+0.4, bar.Max.X), bar.Max.Y), rgb(shade))
		}
		outline(c, bar.Rectangle, hairline)
		ticksBelow(bar, scale.Ticks, c.Max.X)
	})
}

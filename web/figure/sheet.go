package figure

import (
	"image/color"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report"
)

const margin vg.Length = 4

// sheet is a figure as bands from top to bottom, so that its height follows from what it holds.
type sheet struct {
	width vg.Length
	bands []band
}

type band struct {
	height vg.Length
	draw   func(draw.Canvas)
}

func (s *sheet) add(height vg.Length, paint func(draw.Canvas)) {
	s.bands = append(s.bands, band{height, paint})
}

func (s *sheet) height() (sum vg.Length) {
	for _, b := range s.bands {
		sum += b.height
	}
	return sum
}

func (s *sheet) draw(c draw.Canvas) {
	fill(c, c.Rectangle, color.White)
	c = draw.Crop(c, margin, -margin, margin, -margin)
	for _, b := range s.bands {
		c.Min.Y = c.Max.Y - b.height
		b.draw(c)
		c.Max.Y = c.Min.Y
	}
}

// columns is how many of so many panels share a row, with the rows as evenly filled as can be.
func (s *sheet) columns(panels int, narrowest vg.Length) int {
	most := max(1, int(s.width/narrowest))
	rows := (panels + most - 1) / most
	return (panels + rows - 1) / rows
}

// wideHeight is that of a drawing area which has the whole width.
func (s *sheet) wideHeight() vg.Length { return min(0.68*s.width, 3.1*vg.Inch) }

// tile adds frames in rows, with drawing areas of one size.
func (s *sheet) tile(frames []frame, columns int, width, left, height vg.Length) {
	for row := range slices.Chunk(frames, columns) {
		var top vg.Length
		for i, f := range row {
			row[i].remarks = nil
			for _, text := range f.remarks {
				row[i].remarks = append(row[i].remarks, remark.wrap(text, width-left-2)...)
			}
			top = max(top, row[i].top())
		}
		s.add(top+height+frameBottom, func(c draw.Canvas) {
			start := c.Min.X + (s.width-vg.Length(columns)*width)/2
			for i, f := range row {
				c.Min.X = start + vg.Length(i)*width
				c.Max.X = c.Min.X + width
				f.draw(c, draw.Crop(c, left, -frameRight, frameBottom, -top))
			}
		})
	}
}

// entry is an item of a legend.
type entry struct {
	text   string
	sample func(c draw.Canvas) // in a box of sampleWidth
}

const sampleWidth, legendLine vg.Length = 18, 11

// legend adds entries, in as many columns as the widest allows.
func (s *sheet) legend(entries []entry) {
	var widest vg.Length
	for _, e := range entries {
		widest = max(widest, sampleWidth+label.width(e.text)+14)
	}
	widest = min(widest, s.width)
	columns := max(1, min(int(s.width/max(widest, 1)), len(entries)))
	for row := range slices.Chunk(entries, columns) {
		s.legendRow(row, (s.width-vg.Length(columns)*widest)/2, widest)
	}
}

func (s *sheet) legendRow(row []entry, indent, width vg.Length) {
	texts, lines := make([][]string, len(row)), 1
	for i, e := range row {
		texts[i] = label.wrap(e.text, width-sampleWidth-4)
		lines = max(lines, len(texts[i]))
	}
	s.add(vg.Length(lines)*legendLine, func(c draw.Canvas) {
		for i, e := range row {
			at := vg.Point{X: c.Min.X + indent + vg.Length(i)*width, Y: c.Max.Y - 8}
			e.sample(draw.Canvas{Canvas: c.Canvas, Rectangle: box(at.X, at.Y-1, at.X+sampleWidth, at.Y+6.5)})
			for n, line := range texts[i] {
				label.write(c, at.Add(vg.Point{X: sampleWidth + 4, Y: -vg.Length(n) * legendLine}), fromLeft, line)
			}
		}
	})
}

func lineEntry(text string, styles ...draw.LineStyle) entry {
	return entry{text, func(c draw.Canvas) {
		for _, style := range styles {
			c.StrokeLine2(style, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
		}
	}}
}

func patchEntry(text string, colour color.Color) entry {
	return entry{text, func(c draw.Canvas) {
		fill(c, patchIn(c), colour)
		outline(c, patchIn(c), draw.LineStyle{Color: paleInk, Width: 0.3})
	}}
}

func patchIn(sample draw.Canvas) vg.Rectangle {
	return box(sample.Max.X-10, sample.Min.Y, sample.Max.X, sample.Max.Y)
}

// notes adds small print.
func (s *sheet) notes(notes []string) {
	if len(notes) > 0 {
		s.add(3, func(draw.Canvas) {})
	}
	for _, note := range notes {
		for _, line := range remark.wrap(note, s.width) {
			s.add(9, func(c draw.Canvas) { remark.write(c, vg.Point{X: c.Min.X, Y: c.Min.Y + 2}, fromLeft, line) })
		}
	}
}

func box(left, bottom, right, top vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: right, Y: top}}
}

func fill(c draw.Canvas, r vg.Rectangle, colour color.Color) {
	c.SetColor(colour)
	c.Fill(r.Path())
}

func outline(c draw.Canvas, r vg.Rectangle, style draw.LineStyle) {
	c.SetLineStyle(style)
	c.Stroke(r.Path())
}

// rgb reads one of the report's colours.
func rgb(hex string) color.NRGBA {
	n, _ := strconv.ParseUint(hex[1:], 16, 32)
	return color.NRGBA{uint8(n >> 16), uint8(n >> 8), uint8(n), 0xff}
}

func lineStyle(stroke report.Stroke, width vg.Length) draw.LineStyle {
	style := draw.LineStyle{Color: rgb(stroke.Colour), Width: width}
	for _, pixels := range stroke.Dash {
		style.Dashes = append(style.Dashes, vg.Length(pixels)*0.55)
	}
	return style
}

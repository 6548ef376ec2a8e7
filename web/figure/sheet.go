package figure

import (
	"bytes"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const margin vg.Length = 2

// sheet is a figure as rows from top to bottom, so that its height follows from what it holds.
type sheet struct {
	width vg.Length // of the rows
	rows  []row
	side  legend // on their right

	wantedHeight vg.Length // not positive if the figure leaves it free
	stretch      vg.Length // multiplies the heights of panels
	stretchable  vg.Length // the sum of those heights
}

type row struct {
	height vg.Length
	draw   func(draw.Canvas) // nil for a gap
}

func (s *sheet) add(height vg.Length, paint func(draw.Canvas)) {
	s.rows = append(s.rows, row{height, paint})
}

func (s *sheet) panelsHeight() (sum vg.Length) {
	for _, r := range s.rows {
		sum += r.height
	}
	return sum
}

func (s *sheet) height() vg.Length { return max(s.panelsHeight(), s.side.height()) }

func (s *sheet) size() vg.Point {
	return vg.Point{X: s.width + s.side.width() + 2*margin, Y: s.height() + 2*margin}
}

// compose adds a title, and a legend in its place around the panels. They get the entries if it lies inside one.
func (s *sheet) compose(text, place string, entries []entry, panels func(inside []entry)) {
	s.text(heading, text)
	switch place {
	case "", "below":
		panels(nil)
		s.legend(entries)
	case "above":
		s.legend(entries)
		s.add(3, nil)
		panels(nil)
	case "right":
		s.side = newLegend(entries, 0.4*s.width, 1)
		s.width -= s.side.width()
		panels(nil)
	case "none":
		panels(nil)
	default:
		panels(entries)
	}
}

func (s *sheet) legend(entries []entry) {
	l := newLegend(entries, s.width, len(entries))
	s.add(l.height()+1, func(c draw.Canvas) { l.draw(c, vg.Point{X: c.Center().X - l.width()/2, Y: c.Max.Y - 1}) })
}

// text adds centred lines.
func (s *sheet) text(style style, text string) {
	for _, line := range style.wrap(text, s.width) {
		s.add(11.5, func(c draw.Canvas) { style.write(c, vg.Point{X: c.Center().X, Y: c.Min.Y + 3}, centred, line) })
	}
}

// columns is how many of so many panels share a row, with the rows as evenly filled as can be.
func (s *sheet) columns(panels int, narrowest vg.Length) int {
	most := max(1, int(s.width/narrowest))
	rows := (panels + most - 1) / most
	if s.wantedHeight > 0 {
		// So many make the panels about as wide as high.
		rows = min(max(int(math.Round(math.Sqrt(float64(panels)*float64(s.wantedHeight/s.width)))), 1), panels)
	}
	return (panels + rows - 1) / rows
}

func (s *sheet) draw(c draw.Canvas) {
	fill(c, c.Rectangle, color.White)
	c = draw.Crop(c, margin, -margin-s.side.width(), margin, -margin)
	s.side.draw(c, vg.Point{X: c.Max.X, Y: c.Center().Y + s.side.height()/2})
	for _, r := range s.rows {
		c.Min.Y = c.Max.Y - r.height
		if r.draw != nil {
			r.draw(c)
		}
		c.Max.Y = c.Min.Y
	}
}

// texts returns what is written on the sheet.
func (s *sheet) texts() (texts []string) {
	var canvas recorder.Canvas
	s.draw(draw.NewCanvas(&canvas, s.size().X, s.size().Y))
	for _, action := range canvas.Actions {
		if written, ok := action.(*recorder.FillString); ok {
			texts = append(texts, written.String)
		}
	}
	return texts
}

func (s *sheet) encode(format string) ([]byte, error) {
	var file bytes.Buffer
	width, height := s.size().X, s.size().Y
	switch format {
	case "pdf":
		canvas := newPDF(width, height)
		s.draw(draw.NewCanvas(canvas, width, height))
		err := canvas.doc.Output(&file)
		return file.Bytes(), err
	case "png":
		canvas := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(300))
		s.draw(draw.New(canvas))
		_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(&file)
		return file.Bytes(), err
	}
	canvas := vgsvg.New(width, height)
	s.draw(draw.New(canvas))
	_, err := canvas.WriteTo(&file)
	// Arial and Helvetica have Liberation Sans's widths, so the layout holds without it.
	const family = `style="font-family:Liberation Sans`
	return bytes.ReplaceAll(file.Bytes(), []byte(family), []byte(family+",Arial,Helvetica,sans-serif")), err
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

// rgb reads a colour written as "#rrggbb".
func rgb(hex string) color.NRGBA {
	n, _ := strconv.ParseUint(hex[1:], 16, 32)
	return color.NRGBA{uint8(n >> 16), uint8(n >> 8), uint8(n), 0xff}
}

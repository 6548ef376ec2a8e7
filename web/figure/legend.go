package figure

import (
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// entry is an item of a legend.
type entry struct {
	text        string
	sampleWidth vg.Length
	sample      func(c draw.Canvas)
}

const (
	lineSample, patchSample vg.Length = 24, 10

	sampleGap, columnGap, legendLine vg.Length = 3.5, 9, 10
)

// legend is entries in rows and columns.
type legend struct {
	rows   [][]entry
	widths []vg.Length // of the columns
}

// newLegend has the fewest rows that fit a width, with at most so many columns. Only a single column wraps its text.
func newLegend(entries []entry, width vg.Length, most int) (l legend) {
	for rows := 1; rows <= len(entries); rows++ {
		columns := (len(entries) + rows - 1) / rows
		l = legend{slices.Collect(slices.Chunk(entries, columns)), make([]vg.Length, columns)}
		for i, e := range entries {
			l.widths[i%columns] = max(l.widths[i%columns], min(e.sampleWidth+sampleGap+label.width(e.text), width))
		}
		if columns <= most && l.width() <= width {
			break
		}
	}
	return l
}

func (l legend) width() (sum vg.Length) {
	for _, width := range l.widths {
		sum += width + columnGap
	}
	return max(sum-columnGap, 0)
}

func (l legend) lines(e entry, column int) []string {
	const rounding = 0.01
	return label.wrap(e.text, l.widths[column]-e.sampleWidth-sampleGap+rounding)
}

func (l legend) rowHeight(row []entry) vg.Length {
	return legendLine * vg.Length(max(len(l.lines(row[0], 0)), 1))
}

func (l legend) height() (sum vg.Length) {
	for _, row := range l.rows {
		sum += l.rowHeight(row)
	}
	return sum
}

// draw starts at the legend's upper left corner.
func (l legend) draw(c draw.Canvas, corner vg.Point) {
	for _, row := range l.rows {
		at := corner.Add(vg.Point{Y: -7.5})
		for column, e := range row {
			e.sample(draw.Canvas{Canvas: c.Canvas, Rectangle: box(at.X, at.Y-1, at.X+e.sampleWidth, at.Y+6.2)})
			for n, line := range l.lines(e, column) {
				label.write(c, at.Add(vg.Point{X: e.sampleWidth + sampleGap, Y: -vg.Length(n) * legendLine}), fromLeft, line)
			}
			at.X += l.widths[column] + columnGap
		}
		corner.Y -= l.rowHeight(row)
	}
}

// drawInside puts the legend in a corner of an area, such as the "upper right".
func (l legend) drawInside(area draw.Canvas, corner string) {
	const inset, padding = 5, 2
	left, top := area.Min.X+inset, area.Max.Y-inset
	if strings.HasSuffix(corner, "right") {
		left = area.Max.X - inset - l.width()
	}
	if strings.HasPrefix(corner, "lower") {
		top = area.Min.Y + inset + l.height()
	}
	around := box(left-padding, top-l.height()-padding, left+l.width()+padding, top+padding)
	fill(area, around, color.NRGBA{0xff, 0xff, 0xff, 0xe0})
	outline(area, around, draw.LineStyle{Color: color.Gray{0xbb}, Width: 0.4})
	l.draw(area, vg.Point{X: left, Y: top})
}

package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report/plot"
)

// frame is a panel: a heading, two axes and what is drawn between them.
type frame struct {
	section         string // a heading for the rows from this frame's on
	heading, remark string
	x, y            axis
	grid            bool
	height          vg.Length // of its drawing area
	fixed           bool      // the height is the same in a figure of any height
	content         func(area draw.Canvas)
}

type axis struct {
	title string
	ticks plot.TickSets
}

// fittedFrame is a frame with the ticks and lines of text that its size and its neighbours leave it.
type fittedFrame struct {
	frame
	xTicks, yTicks                    []plot.Tick
	yLabels                           bool
	headings, remarks, xTitle, yTitle []string
}

const (
	headingLine, titleLine, remarkLine vg.Length = 10.5, 10, 8.5

	tickLength, rightRoom vg.Length = 2.5, 8
	// Ticks are spaced for the page's font, which is wider for its size.
	tickEm vg.Length = 6.8
)

func (f fittedFrame) left() vg.Length {
	var widest vg.Length = 4
	for _, text := range tickLabels(f.yTicks) {
		if f.yLabels {
			widest = max(widest, label.width(text)+2)
		}
	}
	if len(f.yTitle) > 0 {
		widest += 3
	}
	return widest + tickLength + titleLine*vg.Length(len(f.yTitle))
}

func (f fittedFrame) top() vg.Length {
	return 4.5 + headingLine*vg.Length(len(f.headings)) + remarkLine*vg.Length(len(f.remarks))
}

func (f fittedFrame) bottom() vg.Length { return 15 + titleLine*vg.Length(len(f.xTitle)) }

// addPanels adds rows of frames, with drawing areas of one width, up to the widest. A frame leaves out what the one on
// its left or below it already says. The first holds a legend in a corner, if there are entries.
func (s *sheet) addPanels(frames [][]frame, widest vg.Length, corner string, entries []entry) {
	rows, lefts := s.fitHeights(frames)
	room := s.width
	for _, left := range lefts {
		room -= left + rightRoom
	}
	width := max(min(room/vg.Length(len(lefts)), widest), 10)
	indent := (room - width*vg.Length(len(lefts))) / 2
	for r, row := range rows {
		var top, bottom vg.Length
		for i := range row {
			f := &row[i]
			f.xTicks = f.x.ticks.Fitting(float64(width / tickEm))
			f.headings = heading.wrap(f.heading, width+rightRoom)
			f.remarks = remark.wrap(f.remark, width+rightRoom)
			if r+1 == len(rows) || i >= len(rows[r+1]) || rows[r+1][i].x.title != f.x.title {
				f.xTitle = title.wrap(f.x.title, width+rightRoom)
			}
			top = max(top, f.top())
			bottom = max(bottom, f.bottom())
		}
		s.text(heading, row[0].section)
		s.add(top+row[0].height+bottom, func(c draw.Canvas) {
			x := c.Min.X + indent
			for i, f := range row {
				area := draw.Canvas{Canvas: c.Canvas, Rectangle: box(x+lefts[i], c.Min.Y+bottom, x+lefts[i]+width, c.Max.Y-top)}
				f.draw(area, x)
				if r == 0 && i == 0 && entries != nil {
					newLegend(entries, width-8, 1).drawInside(area, corner)
				}
				x = area.Max.X + rightRoom
			}
		})
	}
}

// fitHeights settles the y axes, and returns the room that each column needs for them.
func (s *sheet) fitHeights(frames [][]frame) (rows [][]fittedFrame, lefts []vg.Length) {
	for _, row := range frames {
		if !row[0].fixed {
			s.stretchable += row[0].height
		}
		fitted := make([]fittedFrame, len(row))
		for i, f := range row {
			if !f.fixed {
				f.height *= s.stretch
			}
			own := fittedFrame{frame: f, yTicks: f.y.ticks.Fitting(float64(f.height / tickEm))}
			newTitle := i == 0 || row[i-1].y.title != f.y.title
			own.yLabels = newTitle || !slices.Equal(fitted[i-1].yTicks, own.yTicks)
			if newTitle {
				own.yTitle = title.wrap(f.y.title, max(f.height+10, 30))
			}
			if i == len(lefts) {
				lefts = append(lefts, 0)
			}
			fitted[i] = own
			lefts[i] = max(lefts[i], own.left())
		}
		rows = append(rows, fitted)
	}
	return rows, lefts
}

var hairline = draw.LineStyle{Color: ink, Width: 0.5}

// draw takes the room to the left of the area, up to an edge.
func (f fittedFrame) draw(area draw.Canvas, edge vg.Length) {
	above := vg.Point{X: area.Center().X, Y: area.Max.Y + f.top() - 4.5}
	above = heading.writeLines(area, above.Add(vg.Point{Y: -6.5}), headingLine, f.headings)
	remark.writeLines(area, above.Add(vg.Point{Y: 2}), remarkLine, f.remarks)
	if f.grid {
		faint := draw.LineStyle{Color: gridGrey, Width: 0.4}
		for _, tick := range f.xTicks {
			area.StrokeLine2(faint, area.X(tick.Place), area.Min.Y, area.X(tick.Place), area.Max.Y)
		}
		for _, tick := range f.yTicks {
			area.StrokeLine2(faint, area.Min.X, area.Y(tick.Place), area.Max.X, area.Y(tick.Place))
		}
	}
	f.content(area)
	outline(area, area.Rectangle, hairline)
	ticksBelow(area, f.xTicks, edge, area.Max.X+rightRoom-1)
	for i, text := range tickLabels(f.yTicks) {
		y := area.Y(f.yTicks[i].Place)
		area.StrokeLine2(hairline, area.Min.X-tickLength, y, area.Min.X, y)
		if f.yLabels {
			label.write(area, vg.Point{X: area.Min.X - tickLength - 1.5, Y: y - 2.6}, fromRight, text)
		}
	}
	title.writeLines(area, vg.Point{X: area.Center().X, Y: area.Min.Y - 21.5}, titleLine, f.xTitle)
	for i, line := range f.yTitle {
		title.writeUp(area, vg.Point{X: edge + 7 + titleLine*vg.Length(i), Y: area.Center().Y}, line)
	}
}

// ticksBelow labels an area's lower edge, between two limits. It leaves out a label that would touch the one before.
func ticksBelow(area draw.Canvas, ticks []plot.Tick, from, until vg.Length) {
	for i, text := range tickLabels(ticks) {
		x := area.X(ticks[i].Place)
		width := label.width(text)
		area.StrokeLine2(hairline, x, area.Min.Y-tickLength, x, area.Min.Y)
		left := min(x-width/2, until-width)
		if i == 0 {
			left = max(left, from)
		}
		if left >= from {
			label.write(area, vg.Point{X: left, Y: area.Min.Y - 11}, fromLeft, text)
			from = left + width + 1.5
		}
	}
}

package figure

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report"
)

// frame is a panel: a heading, two axes and what is drawn between them.
type frame struct {
	heading        string
	remarks        []string
	xTitle, yTitle string
	xTicks, yTicks []report.Tick
	grid           bool
	content        func(area draw.Canvas)
}

// The room beside and below a frame's drawing area.
const frameRight, frameBottom vg.Length = 9, 28

func (f frame) top() vg.Length {
	if f.heading == "" {
		return 5
	}
	return 15 + 8.5*vg.Length(len(f.remarks))
}

// leftOf is the room that the frames' y axes need.
func leftOf(frames []frame) vg.Length {
	var widest vg.Length
	for _, f := range frames {
		for _, tick := range f.yTicks {
			widest = max(widest, typeset(tick.Label).width())
		}
	}
	return widest + 17
}

func (f frame) draw(c, area draw.Canvas) {
	room := area.Size().X + frameRight - 2
	heading.write(c, vg.Point{X: area.Min.X, Y: c.Max.Y - 10.5}, fromLeft, heading.fit(f.heading, room))
	for i, text := range f.remarks {
		remark.write(c, vg.Point{X: area.Min.X, Y: c.Max.Y - 19.5 - 8.5*vg.Length(i)}, fromLeft, text)
	}
	if f.grid {
		faint := draw.LineStyle{Color: gridGrey, Width: 0.4}
		for _, tick := range f.xTicks {
			c.StrokeLine2(faint, area.X(tick.Place), area.Min.Y, area.X(tick.Place), area.Max.Y)
		}
		for _, tick := range f.yTicks {
			c.StrokeLine2(faint, area.Min.X, area.Y(tick.Place), area.Max.X, area.Y(tick.Place))
		}
	}
	f.content(area)
	outline(c, area.Rectangle, hairline)
	ticksBelow(area, f.xTicks, c.Max.X)
	for _, tick := range f.yTicks {
		y := area.Y(tick.Place)
		c.StrokeLine2(hairline, area.Min.X-2.5, y, area.Min.X, y)
		typeset(tick.Label).write(c, vg.Point{X: area.Min.X - 4, Y: y - 2.6}, fromRight)
	}
	title.write(c, vg.Point{X: area.Center().X, Y: area.Min.Y - 22}, centred, title.fit(f.xTitle, room))
	title.writeUp(c, vg.Point{X: c.Min.X + 8, Y: area.Center().Y}, title.fit(f.yTitle, area.Size().Y+frameBottom))
}

var hairline = draw.LineStyle{Color: ink, Width: 0.5}

// ticksBelow labels an area's lower edge. It leaves out a label that would touch the one before.
func ticksBelow(area draw.Canvas, ticks []report.Tick, limit vg.Length) {
	free := vg.Length(math.Inf(-1))
	for _, tick := range ticks {
		x, text := area.X(tick.Place), typeset(tick.Label)
		area.StrokeLine2(hairline, x, area.Min.Y-2.5, x, area.Min.Y)
		if left := min(x-text.width()/2, limit-text.width()); left >= free {
			text.write(area, vg.Point{X: left, Y: area.Min.Y - 11}, fromLeft)
			free = left + text.width() + 2
		}
	}
}

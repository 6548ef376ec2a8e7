package chart

import (
	"encoding/json"
	"math"

	"github.com/go-echarts/go-echarts/v2/opts"

	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// Lines is a plot, as lines.js reads it.
type Lines struct {
	Option   map[string]any `json:"option"`
	Traces   []trace        `json:"traces"` // one for each series
	X        lineAxis       `json:"x"`
	Y        lineAxis       `json:"y"`
	Zoomable bool           `json:"zoomable"`

	series []series
}

// trace is what a series stands for. A tooltip reads those that have a name.
type trace struct {
	Group string           `json:"group"` // its entry in the legend
	Steps bool             `json:"steps,omitempty"`
	Notes []plot.PointNote `json:"notes,omitempty"`
}

type lineAxis struct {
	tickChoices
	Title string  `json:"title"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Log   bool    `json:"log"`
}

// extent is the length of both ECharts axes. They hold places and not values, since ECharts's own log
// axes lose zeros and mislabel very small numbers.
const extent = 100_000

// markersPerLine suits a plot of some hundreds of pixels.
const markersPerLine = 7

func newLineAxis(axis plot.Axis, d plot.Direction) lineAxis {
	return lineAxis{newTickChoices(axis.Ticks(d), 0, extent), axis.Title, axis.Low, axis.High, axis.Log}
}

// NewLines lays out a plot.
func NewLines(p *plot.Plot) Lines {
	l := Lines{X: newLineAxis(p.X, plot.Across), Y: newLineAxis(p.Y, plot.Up), Zoomable: p.Zoomable}
	l.Traces = []trace{}
	l.series = []series{}
	digits := 7 // a count is shown in full
	for _, s := range p.Series {
		for _, line := range s.Lines {
			if s.Weight != plot.Reference {
				digits = max(digits, valueDigits(line.Line))
			}
		}
	}
	for _, s := range p.Series {
		l.addSeries(p, s, digits)
	}
	for _, level := range p.Levels {
		if ends := p.Ends(level); ends[0].Inside() {
			l.add(trace{}, levelSeries(level, ends[0]))
		}
	}
	f := frame{
		xTitle: p.X.Title, yTitle: p.Y.Title, right: extent, up: extent, fontSize: 11, gridLines: true,
		margins: opts.Grid{Left: "50", Right: "16", Top: "10", Bottom: "44"},
	}
	l.Option = f.option(f.chart(), l.series)
	return l
}

func (l *Lines) add(t trace, s series) {
	l.Traces = append(l.Traces, t)
	l.series = append(l.series, s)
}

func layerOf(s plot.Series) int {
	if s.Weight == plot.Faint {
		return faintLayer
	}
	return lineLayer
}

func lineOf(s plot.Series, data any) series {
	style := opts.LineStyle{Color: s.Colour, Width: float32(s.Width()), Opacity: opts.Float(float32(s.Opacity()))}
	return lineSeries(data, layerOf(s), s.Dash, style)
}

func markersOf(s plot.Series, points []plot.Point, hollow bool) series {
	style := opts.ItemStyle{Color: s.Colour, Opacity: opts.Float(float32(s.Opacity()))}
	if hollow {
		style.Color = paper
		style.BorderColor = s.Colour
		style.BorderWidth = 1.25
	}
	return markerSeries(places(points), layerOf(s), s.Marker, s.MarkerRadius(), style)
}

func (l *Lines) addSeries(p *plot.Plot, s plot.Series, digits int) {
	unread := trace{Group: s.Group}
	for _, line := range s.Lines {
		points := p.Points(s, line.Line)
		if s.Weight == plot.Reference {
			l.add(unread, lineOf(s, places(points)))
			continue
		}
		read := lineOf(s, readings(points, line.Line, digits))
		read.Name = line.Label
		l.add(trace{s.Group, s.Steps, line.Notes}, read)
		solid, hollow := s.Markers(line, points, markersPerLine)
		if solid != nil {
			l.add(unread, markersOf(s, solid, false))
		}
		if hollow != nil {
			l.add(unread, markersOf(s, hollow, true))
		}
	}
	for _, band := range s.Bands {
		// The areas under the outline's two edges cancel, which leaves what lies between them.
		area := lineSeries(places(p.Outline(band)), bandLayer, nil, opts.LineStyle{Opacity: opts.Float(0)})
		opacity := opts.Float(float32(plot.BandOpacity * s.Opacity()))
		area.AreaStyle = &opts.AreaStyle{Color: s.Colour, Origin: "start", Opacity: opacity}
		l.add(unread, area)
	}
}

func levelSeries(level plot.Level, start plot.Point) series {
	var at any = opts.MarkLineNameYAxisItem{Name: level.Label, YAxis: math.Round(extent * start.Y)}
	if level.Upright {
		at = opts.MarkLineNameXAxisItem{Name: level.Label, XAxis: math.Round(extent * start.X)}
	}
	s := lineSeries([]int{}, markLayer, nil, opts.LineStyle{})
	s.Id = level.Label
	s.MarkLine = &markLine{LineStyle: lineStyle{opts.LineStyle{Color: soft, Width: 1}, plot.LevelDash, "round"}}
	s.MarkLine.Data = []any{at}
	s.MarkLine.Symbol = []string{"none", "none"}
	s.MarkLine.Label = &opts.Label{
		Show: opts.Bool(true), Formatter: "{b}", Position: "insideEndTop", Color: soft, FontSize: 11,
	}
	if level.Upright {
		s.MarkLine.Label.Position = "insideStartTop" // costs rise, so the foot is clear
	}
	return s
}

func (l list) place(p plot.Point) list {
	return l.number(math.Round(extent*p.X), 0).number(math.Round(extent*p.Y), 0)
}

func places(points []plot.Point) json.RawMessage {
	l := make(list, 0, 14*len(points)+2).open()
	for _, point := range points {
		l = l.open().place(point).close()
	}
	return l.done()
}

// xDigits tell apart the passes of any two iterates.
const xDigits = 12

// readings has each point's place, which ECharts draws, and then its x and y, which a tooltip reads.
func readings(points []plot.Point, line plot.Line, digits int) json.RawMessage {
	l := make(list, 0, 36*len(points)+2).open()
	for i, point := range points {
		l = l.open().place(point).number(line.X[i], xDigits).number(float64(line.Y[i]), digits).close()
	}
	return l.done()
}

// valueDigits is enough for a tooltip to tell each of a line's values from the next.
func valueDigits(line plot.Line) int {
	digits := 4
	for i := 1; i < len(line.Y); i++ {
		digits = max(digits, num.DigitsBetween(float64(line.Y[i-1]), float64(line.Y[i])))
	}
	return digits
}

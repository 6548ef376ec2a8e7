package chart

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/go-echarts/go-echarts/v2/types"

	"tracker/web/report"
)

// Lines is a chart of curves, as lines.js reads it.
type Lines struct {
	Option   map[string]any `json:"option"`
	Traces   []trace        `json:"traces"` // one for each series
	X        span           `json:"x"`
	Y        span           `json:"y"`
	Zoomable bool           `json:"zoomable"`

	series charts.MultiSeries
}

type trace struct {
	Role  string    `json:"role"`
	Group string    `json:"group"` // its entry in the legend
	Dash  []float64 `json:"dash"`
	Faint bool      `json:"faint"`
	Steps bool      `json:"steps,omitempty"` // a value holds until the next point
	Shift float64   `json:"shift,omitempty"` // it is drawn this far above its values
}

type span struct {
	Title string        `json:"title"`
	Low   report.Number `json:"low"`
	High  report.Number `json:"high"`
	Log   bool          `json:"log"`

	Reversed bool `json:"reversed,omitempty"`
}

func spanOf(title string, r report.Range) span {
	return span{Title: title, Low: report.Number(r.Low), High: report.Number(r.High), Log: r.Log}
}

var levelStroke = report.Stroke{Dash: []float64{2, 3}}

func (l *Lines) add(name string, stroke report.Stroke, width float32, t trace, data any) {
	t.Dash = stroke.Dash
	l.Traces = append(l.Traces, t)
	style := &opts.LineStyle{Color: stroke.Colour, Width: width}
	l.series = append(l.series, charts.SingleSeries{Name: name, Type: types.ChartLine, Data: data, LineStyle: style})
}

func newLines(x, y span) Lines {
	return Lines{X: x, Y: y, Traces: []trace{}, series: charts.MultiSeries{}}
}

func (l Lines) finished() Lines {
	c := charts.NewLine()
	c.SetGlobalOptions(titled(l.X.Title, l.Y.Title)...)
	c.MultiSeries = l.series
	l.Option = options(c)
	return l
}

// CurveGroup names the legend's entry for a curve of a Convergence.
func CurveGroup(index int) string { return "curve " + strconv.Itoa(index) }

// GuideGroup names the legend's entry for a guide of a Convergence.
func GuideGroup(index int) string { return "guide " + strconv.Itoa(index) }

// NewConvergence lays out curves between from and to, where a to of 0 is their end.
func NewConvergence(c *report.Convergence, from, to float64) Lines {
	if to == 0 {
		to = c.End
	}
	if c.LogX && from == 0 {
		from = firstPositive(c.Curves)
	}
	l := newLines(spanOf(c.XTitle, report.Range{Low: from, High: to, Log: c.LogX}), span{Title: c.YTitle, Low: c.Low, High: c.High, Log: c.LogY})
	l.Zoomable = true

	digits := Digits(c, 4)
	anyPinned := slices.ContainsFunc(c.Curves, func(curve report.Curve) bool { return curve.Pinned })
	for i, curve := range c.Curves {
		t := trace{Role: "band", Group: CurveGroup(i), Faint: anyPinned && !curve.Pinned}
		if curve.Band != nil {
			l.add(curve.Band.Label, curve.Stroke, 0, t, outline(curve.Band, digits))
		}
		t.Role = "line"
		for _, line := range curve.Lines {
			name, width := curve.Label, float32(1.75)
			if len(curve.Lines) > 1 {
				name, width = name+", seed "+strconv.FormatInt(line.Seed, 10), 1.1
			} else if curve.Pinned && len(c.Curves) > 1 {
				width = 2.5
			}
			l.add(name, curve.Stroke, width, t, Points(line, digits))
		}
	}
	for i, guide := range c.Guides {
		l.add(guide.Name, guide.Stroke, 1.25, trace{Role: "guide", Group: GuideGroup(i)}, Points(guide.Line, digits))
	}
	if c.Tolerance.Finite() && c.Tolerance >= c.Low && c.Tolerance <= c.High {
		level := report.Line{X: []float64{from, to}, Y: []report.Number{c.Tolerance, c.Tolerance}}
		l.add("tolerance", levelStroke, 1, trace{Role: "level"}, Points(level, exactly))
	}
	return l.finished()
}

// Digits is how many significant digits of y to send: the usual ones, unless the curves agree in
// their leading digits.
func Digits(c *report.Convergence, usual int) int {
	if c.High-c.Low < 0.5*max(c.High, -c.Low) {
		return exactly
	}
	return usual
}

// firstPositive is where a log axis starts.
func firstPositive(curves []report.Curve) float64 {
	first := math.Inf(1)
	for _, curve := range curves {
		for _, line := range curve.Lines {
			if i := slices.IndexFunc(line.X, func(x float64) bool { return x > 0 }); i >= 0 {
				first = min(first, line.X[i])
			}
		}
	}
	return first
}

// Points writes a line as pairs of x and y, with so many significant digits of y.
func Points(line report.Line, digits int) json.RawMessage {
	list := append(make([]byte, 0, 20*len(line.X)+2), '[')
	for i, x := range line.X {
		list = appendPoint(list, x, line.Y[i], digits)
	}
	return closeList(list)
}

// outline goes along a band's upper edge and back along its lower one. Where a seed has diverged
// the upper edge is null, which is drawn above the chart.
func outline(band *report.Band, digits int) json.RawMessage {
	list := append(make([]byte, 0, 40*len(band.X)+2), '[')
	for i, x := range band.X {
		if band.Low[i].Finite() {
			list = appendPoint(list, x, band.High[i], digits)
		}
	}
	for i, x := range slices.Backward(band.X) {
		if band.Low[i].Finite() {
			list = appendPoint(list, x, band.Low[i], digits)
		}
	}
	return closeList(list)
}

func appendPoint(list []byte, x float64, y report.Number, digits int) []byte {
	list = append(appendNumber(append(list, '['), x, 9), ',')
	return append(appendNumber(list, float64(y), digits), ']', ',')
}

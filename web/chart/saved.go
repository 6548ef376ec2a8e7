package chart

import (
	"encoding/json"

	"tracker/web/report/plot"
)

// PinStyle is how a saved report draws a pinned curve: series without their data, and the legend's sample.
type PinStyle struct {
	Line    series `json:"line"`
	Markers series `json:"markers"`
	Marker  string `json:"marker"` // an SVG path
}

// NewPinStyles has a style for each stroke.
func NewPinStyles(strokes []plot.Stroke) (styles []PinStyle) {
	for _, stroke := range strokes {
		s := plot.Series{Stroke: stroke, Weight: plot.Strong}
		styles = append(styles, PinStyle{lineOf(s, nil), markersOf(s, nil, false), stroke.LegendMarker()})
	}
	return styles
}

// Values writes a line as pairs of x and y, for a saved report to place on whichever plot it is pinned to.
func Values(line plot.Line) json.RawMessage {
	l := list{}.open()
	digits := valueDigits(line)
	for i, x := range line.X {
		l = l.open().number(x, xDigits).number(float64(line.Y[i]), digits).close()
	}
	return l.done()
}

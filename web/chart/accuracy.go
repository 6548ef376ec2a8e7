package chart

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"tracker/web/report"
)

// reading is what a tooltip says of a point.
type reading struct {
	Value     string `json:"value"`
	Detail    string `json:"detail"`
	Tentative bool   `json:"tentative"` // its mark is hollow
}

// NewAccuracy lays out costs against tolerances, from loose to tight. It needs at least one tolerance.
func NewAccuracy(a *report.Accuracy) Lines {
	x, y := a.Ranges()
	l := newLines(spanOf(report.AccuracyXTitle, x), spanOf(report.AccuracyYTitle, y))
	l.X.Reversed = true
	for _, line := range a.Lines {
		for _, band := range a.Bands(line) {
			l.add(band.Label, line.Stroke, 0, trace{Role: "band", Group: line.Label}, outline(band, 4))
		}
		points := make([][5]any, len(line.Points))
		for i, p := range line.Points {
			points[i] = [5]any{a.Tolerances[i], p.Passes.Value, nil, "does not converge", nil}
			if p.Passes.Value.Finite() {
				points[i][2], points[i][4] = p.Pin, reading{p.PassesText(), evidence(p), p.Tentative()}
			}
		}
		l.add(line.Label, line.Stroke, 1.75, trace{Role: "line", Group: line.Label}, points)
	}
	if own := float64(a.Tolerance); own > 0 {
		mark := report.Line{X: []float64{own, own}, Y: []report.Number{l.Y.Low, l.Y.High}}
		l.add("tolerance", levelStroke, 1, trace{Role: "level"}, Points(mark, exactly))
	}
	return l.finished()
}

func evidence(p report.AccuracyPoint) string {
	text := english.Plural(p.Seeds, "seed", "") + ", confirmed"
	switch {
	case p.Exact:
		text = "exact"
	case p.Tentative():
		text = english.Plural(p.Seeds, "seed", "") + ", not confirmed"
	}
	return strings.TrimPrefix(p.Setting+" · "+text, " · ")
}

// NewProfile lays out a step line for each method.
func NewProfile(p *report.Profile) Lines {
	l := newLines(spanOf(report.ProfileXTitle, p.Factors), spanOf(report.ProfileYTitle, report.Range{High: 1}.Padded()))
	for i, m := range p.Methods {
		l.add(m.Label, m.Stroke, 1.75, trace{Role: "line", Group: m.Label, Steps: true, Shift: p.Shift(i)}, Points(p.Steps(m), 4))
	}
	return l.finished()
}

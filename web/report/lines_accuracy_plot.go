package report

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// markedSeries is a method's line, with a marker at each point.
func markedSeries(stroke plot.Stroke, method, label string, line plot.SeriesLine) plot.Series {
	return plot.Series{
		Stroke: stroke, Group: label, Method: method, Name: label, Lines: []plot.SeriesLine{line}, Marked: true,
	}
}

// The titles of an Accuracy's axes.
const (
	AccuracyXTitle = "tolerance (relative gap)"
	AccuracyYTitle = "passes to settle"
)

// Plot runs from the loosest tolerance to the tightest. A wide interval of few seeds may reach beyond it.
func (c *Accuracy) Plot() *plot.Plot {
	p := &plot.Plot{Title: c.Problem}
	tolerances := plot.NewExtremes()
	costs := plot.NewExtremes()
	tolerances.Add(num.Numbers(c.Tolerances)...)
	if c.Tolerance > 0 {
		tolerances.Add(c.Tolerance)
		p.Levels = []plot.Level{{Label: "tolerance", Value: float64(c.Tolerance), Upright: true}}
	}
	for _, line := range c.Lines {
		drawn := plot.SeriesLine{Line: plot.Line{X: c.Tolerances}, Label: line.Label}
		for _, point := range line.Points {
			drawn.Y = append(drawn.Y, point.Passes.Value)
			drawn.Notes = append(drawn.Notes, point.note())
		}
		costs.Add(drawn.Y...)
		s := markedSeries(line.Stroke, line.Method, line.Label, drawn)
		if !line.Converges() {
			s.Detail = " (never converges)"
		}
		s.Bands = plot.BandsOf("95% interval", c.Tolerances, func(i int) (low, high num.Number, has bool) {
			passes := line.Points[i].Passes
			return passes.Low, passes.High, passes.Low.Finite()
		})
		p.Series = append(p.Series, s)
	}
	rising := plot.NewRange(tolerances.Least, tolerances.Greatest, true).Padded()
	p.X = plot.Axis{Title: AccuracyXTitle, Range: plot.Range{Low: rising.High, High: rising.Low, Log: true}}
	p.Y = plot.Axis{Title: AccuracyYTitle, Range: costs.MarginedLogRange()}
	return p
}

// Converges reports whether the line has a point to draw.
func (l AccuracyLine) Converges() bool {
	return slices.ContainsFunc(l.Points, func(p AccuracyPoint) bool { return p.Passes.Value.Finite() })
}

// Tentative reports whether the seeds that chose the setting may flatter it.
func (p AccuracyPoint) Tentative() bool { return !p.Confirmed && !p.Exact }

func (p AccuracyPoint) note() plot.PointNote {
	evidence := english.Plural(p.Seeds, "seed", "") + ", confirmed"
	switch {
	case !p.Passes.Value.Finite():
		return plot.PointNote{Value: "does not converge"}
	case p.Exact:
		evidence = "exact"
	case p.Tentative():
		evidence = english.Plural(p.Seeds, "seed", "") + ", not confirmed"
	}
	return plot.PointNote{
		Pin: p.Pin.String(), Value: p.Passes.Text(3, ""), Detail: strings.TrimPrefix(p.Setting+" · "+evidence,
			" · "), Hollow: p.Tentative(),
	}
}

package web

import (
	"context"
	"encoding/json"
	"slices"

	"tracker/web/chart"
	"tracker/web/report"
)

// curveBatch is the curves of some cells, with the titles of their axes.
type curveBatch struct {
	X     string `json:"x"`
	Y     string `json:"y"`
	Piece int    `json:"piece"`
}

const (
	cellBuckets = 40
	pinsAtOnce  = 64
)

// saveCurves saves a short median of the default metric for each setting. The cells of each problem's first heatmaps
// have their turn before the others.
func (a *archive) saveCurves(ctx context.Context, outline *report.Outline) error {
	strokes, err := a.source.report.PinStrokes(ctx, report.View{Experiment: outline.Experiment.Name})
	if err != nil {
		return err
	}
	a.PinStyles = chart.NewPinStyles(strokes)
	lastRun := a.curves.RunsRead() + runsPerStage
	hasRoom := func() bool { return a.size <= sizeForCurves && a.curves.RunsRead() < lastRun }
	for _, onFirstHeatmaps := range []bool{true, false} {
		for _, problem := range outline.Problems {
			view := report.View{Experiment: outline.Experiment.Name, Problem: problem, NoTheory: true}
			pins, others, err := a.source.report.Pins(ctx, view)
			if err != nil {
				return err
			}
			if !onFirstHeatmaps {
				pins = others
			}
			if err := a.saveCurvesOf(ctx, view, pins, hasRoom); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *archive) saveCurvesOf(ctx context.Context, view report.View, pins []report.Pin, hasRoom func() bool) error {
	type curve struct {
		Label  string          `json:"label"`
		Points json.RawMessage `json:"points"`
	}
	// The pins must be on the axes that the page chooses for its own curves.
	page, err := a.source.report.Convergence(ctx, view)
	if err != nil {
		return err
	}
	view.Metric = page.Metric
	view.Against = page.Against
	view.PinsOnly = true
	view.Buckets = cellBuckets
	for view.Pins = range slices.Chunk(pins, pinsAtOnce) {
		if !hasRoom() {
			break
		}
		pinned, err := a.source.report.Convergence(ctx, view)
		if err != nil {
			return err
		}
		curves := map[report.Pin]curve{}
		for _, c := range pinned.Curves {
			if len(c.Lines) > 0 {
				curves[c.Pin] = curve{c.Label, chart.Values(c.Lines[0])}
			}
		}
		text, err := json.Marshal(curves)
		if err != nil {
			return err
		}
		a.Curves = append(a.Curves, curveBatch{pinned.XTitle, pinned.YTitle, a.number(string(text))})
	}
	return nil
}

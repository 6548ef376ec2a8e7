// Package figure draws the report's charts for a paper.
package figure

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"tracker/runner/mistake"
	"tracker/web/report"
)

// Kinds and Formats are what Write accepts.
var (
	Kinds   = []string{"heatmap", "difference", "convergence", "sensitivity", "accuracy", "profile"}
	Formats = []string{"pdf", "svg", "png"}
)

// Widths, in inches. Text keeps its size in points at any of them.
const (
	DefaultWidth = 6.75
	minWidth     = 2.5
	maxWidth     = 20
)

// maxPanels keeps a figure within what a viewer can open.
const maxPanels = 120

// Options say what to draw.
type Options struct {
	Kind, Format string
	Width        float64 // in inches; 0 for DefaultWidth
	OneProblem   bool    // draw sensitivity for the view's problem alone
	Strict       bool    // refuse a choice that the runs lack, where a page only notes it
}

// Check refuses options that Write would.
func (o Options) Check() error {
	switch {
	case !slices.Contains(Kinds, o.Kind):
		return mistake.Errorf("there is no figure %q; expected one of %s", o.Kind, strings.Join(Kinds, ", "))
	case !slices.Contains(Formats, o.Format):
		return mistake.Errorf("a figure cannot be written as %q; expected one of %s", o.Format, strings.Join(Formats, ", "))
	case o.Width != 0 && !(o.Width >= minWidth && o.Width <= maxWidth):
		return mistake.Errorf("the width is %g; expected %g to %d inches", o.Width, minWidth, maxWidth)
	}
	return nil
}

// Write draws a view of the report.
func Write(ctx context.Context, w io.Writer, source *report.Report, view report.View, options Options) error {
	if err := options.Check(); err != nil {
		return err
	}
	s := &sheet{width: vg.Length(cmp.Or(options.Width, DefaultWidth))*vg.Inch - 2*margin}
	if err := s.compose(ctx, source, view, options); err != nil {
		return err
	}
	if view.Tolerance != 0 {
		s.notes([]string{"The tolerance on the relative gap is " + report.ToleranceText(view.Tolerance) + "."})
	}
	return s.write(w, options.Format)
}

func (s *sheet) compose(ctx context.Context, source *report.Report, view report.View, options Options) error {
	switch options.Kind {
	case "convergence":
		chart, err := source.Convergence(ctx, view)
		if err != nil {
			return err
		}
		return cmp.Or(options.refuse(chart.Ignored), s.convergence(chart, view))
	case "sensitivity":
		chart, err := source.Sensitivity(ctx, view)
		if err != nil {
			return err
		}
		if options.OneProblem {
			chart.Panels = slices.DeleteFunc(chart.Panels, func(p report.SensitivityPanel) bool { return p.Problem != view.Problem })
		}
		return cmp.Or(options.refuse(chart.Ignored), s.sensitivity(chart))
	case "accuracy":
		chart, err := source.Accuracy(ctx, view)
		if err != nil {
			return err
		}
		return s.accuracy(chart)
	case "profile":
		chart, err := source.Profile(ctx, view)
		if err != nil {
			return err
		}
		return s.profile(chart)
	}
	heatmaps := source.Heatmaps
	if options.Kind == "difference" {
		heatmaps = source.Difference
	}
	chart, err := heatmaps(ctx, view)
	if err != nil {
		return err
	}
	theory := &report.Theory{}
	if chart.MeanSquare {
		if theory, err = source.MeanSquare(ctx, view); err != nil {
			return err
		}
	}
	return cmp.Or(options.refuse(chart.Ignored), s.heatmaps(chart, theory))
}

func (o Options) refuse(ignored []string) error {
	if o.Strict && len(ignored) > 0 {
		return mistake.Errorf("%s", strings.Join(ignored, " "))
	}
	return nil
}

// nothingToDraw explains an empty chart with its notes.
func nothingToDraw(notes []string) error {
	return mistake.Errorf("%s", strings.TrimSpace("there is nothing to draw. "+strings.Join(notes, " ")))
}

func tooManyPanels(count int) error {
	return mistake.Errorf("the figure would have %d panels, and the limit is %d; choose a problem or fewer methods", count, maxPanels)
}

func (s *sheet) write(w io.Writer, format string) error {
	width, height := s.width+2*margin, s.height()+2*margin
	switch format {
	case "pdf":
		canvas := newPDF(width, height)
		s.draw(draw.NewCanvas(canvas, width, height))
		return canvas.doc.Output(w)
	case "png":
		canvas := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(300))
		s.draw(draw.New(canvas))
		_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
		return err
	}
	canvas := vgsvg.New(width, height)
	s.draw(draw.New(canvas))
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	// Arial and Helvetica have Liberation Sans's widths, so the layout holds without it.
	const family = `style="font-family:Liberation Sans`
	_, err := w.Write(bytes.ReplaceAll(svg.Bytes(), []byte(family), []byte(family+",Arial,Helvetica,sans-serif")))
	return err
}

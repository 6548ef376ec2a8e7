// Package figure draws the report's charts for a paper.
package figure

import (
	"context"
	"errors"
	"io"

	"tracker/web/report"
)

// Kinds and Formats are what Write accepts.
var (
	Kinds   = []string{"heatmap", "difference", "convergence", "sensitivity"}
	Formats = []string{"pdf", "svg", "png"}
)

// Options say what to draw.
type Options struct {
	Kind, Format string
	Width        float64 // in inches; 0 for a page's text width
}

// Write draws a view of the report.
func Write(ctx context.Context, w io.Writer, source *report.Report, view report.View, options Options) error {
	return errors.New("figure: not written yet")
}

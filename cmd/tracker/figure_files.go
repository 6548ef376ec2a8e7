package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/db/export"
	"tracker/runner/grid"
	"tracker/runner/support/wholefile"
	"tracker/web/figure"
	"tracker/web/report"
)

// drawFigures replaces no file unless every figure can be drawn and written.
func drawFigures(cmd *cobra.Command, d *db.DB, file *grid.FigureFile) error {
	source := report.New(d)
	drawn := make([]figure.Drawn, len(file.Figures))
	failures := make([]error, len(file.Figures))
	for i, f := range file.Figures {
		if file.Grid.Name != "" && !f.View.Has("experiment") {
			experiment, err := d.ExperimentOfGrid(cmd.Context(), file.Grid)
			if err != nil {
				return f.Blame("", err)
			}
			f.View.Set("experiment", experiment)
		}
		drawn[i], failures[i] = figure.Draw(cmd.Context(), source, f)
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	if err := saveFigures(file.Figures, drawn); err != nil {
		return err
	}
	for i, f := range file.Figures {
		fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s\n  Suggested caption: %s\n", f.File, export.Printable(drawn[i].Caption))
	}
	return nil
}

// saveFigures writes each file while those before it are still only partial, so that a failure leaves them all as
// they were.
func saveFigures(figures []grid.Figure, drawn []figure.Drawn) error {
	if len(figures) == 0 {
		return nil
	}
	var later error
	err := wholefile.Write(figures[0].File, func(file *os.File) error {
		if _, err := file.Write(drawn[0].Image); err != nil {
			return err
		}
		later = saveFigures(figures[1:], drawn[1:])
		return later
	})
	if err != nil && later == nil {
		return figures[0].Errorf("file", "cannot write the figure: %w", err)
	}
	return later
}

package report

import (
	"context"
	"io"

	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/tables"
)

// WriteCSV writes a row for each cell.
func (h *Heatmaps) WriteCSV(w io.Writer) error {
	axes := func(x, y any) []any {
		if h.Y == "" {
			return []any{x}
		}
		return []any{x, y}
	}
	row := func(before, axes []any, after ...any) []any { return append(append(before, axes...), after...) }
	title := h.Scale.Title
	if h.Colouring == ByOutcome {
		title = "final value"
	}
	if h.A != "" {
		return h.writeDifferenceCSV(w, axes)
	}
	s := tables.NewCSV(w, row([]any{"problem", "method", "held"}, axes(h.X, h.Y),
		title, "state", "outcome", "seeds", "converged", "diverged", "best", "unfinished")...)
	for _, p := range h.Panels {
		for i, c := range p.Cells {
			s.Add(row([]any{h.Problem, p.Label, p.Held}, axes(p.X.values[c.Column], p.Y.values[c.Row]),
				c.Value, c.State, c.Outcome, c.Seeds, c.Converged, c.Diverged, i == p.Best, c.Unfinished.Total())...)
		}
	}
	return s.Close()
}

// WriteCSV writes a row for each point that is drawn of each line and of each edge of a band.
func (c *Convergence) WriteCSV(w io.Writer) error {
	s := tables.NewCSV(w, "curve", "method", "line", "run", c.Against, c.Metric, "thinned", "experiment", "problem")
	points := func(curve Curve, line string, run any, xs []float64, ys []num.Number) {
		for i, x := range xs {
			s.Add(curve.Label, curve.Method, line, run, x, ys[i], curve.Thinned, curve.Experiment, curve.Problem)
		}
	}
	for _, curve := range c.Curves {
		for _, line := range curve.Lines {
			if line.Run == 0 {
				points(curve, "median", nil, line.X, line.Y)
			} else {
				points(curve, "run", line.Run, line.X, line.Y)
			}
		}
		if band := curve.Band; band != nil {
			points(curve, "lowest", nil, band.X, band.Low)
			points(curve, "highest", nil, band.X, band.High)
		}
	}
	for _, guide := range c.Guides {
		points(Curve{Label: guide.Name}, "theory", nil, guide.X, guide.Y)
	}
	return s.Close()
}

// WriteCSV writes a row for each η of each line.
func (c *Sensitivity) WriteCSV(w io.Writer) error {
	s := tables.NewCSV(w, "problem", "method", "held", etaName, "measure",
		"median", "lowest", "highest", "seeds", "outcome")
	for _, panel := range c.Panels {
		for _, line := range panel.Lines {
			for _, p := range line.Points {
				s.Add(panel.Problem, line.Label, line.Held, p.Eta, panel.YTitle, p.Value, p.Lowest, p.Highest, p.Seeds, p.Outcome)
			}
		}
	}
	return s.Close()
}

// WriteCSV writes a row for each method at each tolerance.
func (c *Accuracy) WriteCSV(w io.Writer) error {
	s := tables.NewCSV(w, "problem", "method", "tolerance", "rank", "setting", "run_id",
		passesToSettle, passesToSettle+"_low", passesToSettle+"_high", "seeds", "confirmed")
	for _, line := range c.Lines {
		for i, p := range line.Points {
			s.Add(c.Problem, line.Label, c.Tolerances[i], p.Rank, p.Setting, p.Pin.Run,
				p.Passes.Value, p.Passes.Low, p.Passes.High, p.Seeds, !p.Tentative())
		}
	}
	return s.Close()
}

// WriteCSV writes a row for each step of each line.
func (p *Profile) WriteCSV(w io.Writer) error {
	s := tables.NewCSV(w, "method", "factor", "problems_within", "share_within")
	for _, m := range p.Methods {
		for _, factor := range stepsOf(m) {
			s.Add(m.Label, factor, m.Within(factor), p.share(m, factor))
		}
	}
	return s.Close()
}

// RunsCSV writes every page of Runs, with exact numbers.
func (r *Report) RunsCSV(ctx context.Context, view View, w io.Writer) error {
	l, err := r.listRuns(ctx, view)
	if err != nil {
		return err
	}
	s := tables.NewCSV(w, lists.Map(l.fields, func(f field) any { return f.Name })...)
	for _, i := range l.picked {
		s.Add(lists.Map(l.fields, func(f field) any { return l.value(f, i) })...)
	}
	return s.Close()
}

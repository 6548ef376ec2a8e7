package report

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"

	"tracker/runner/support/sheet"
)

// csvTable writes CSV in which words stay words.
type csvTable struct {
	*csv.Writer
	row []string
}

func newCSV(w io.Writer, header ...any) *csvTable {
	s := &csvTable{Writer: csv.NewWriter(w)}
	s.add(header...)
	return s
}

// add writes a row. A missing number is an empty cell, and an infinite one is "inf".
func (s *csvTable) add(cells ...any) {
	s.row = s.row[:0]
	for _, cell := range cells {
		s.row = append(s.row, csvCell(cell))
	}
	_ = s.Write(s.row) // close reports the error
}

func csvCell(cell any) string {
	switch v := cell.(type) {
	case string:
		return sheet.Text(v)
	case json.RawMessage:
		return string(v)
	case []Number:
		return strings.Join(mapped(v, func(n Number) string { return csvCell(n) }), " ")
	case State:
		return string(v)
	case value:
		if v.numeric {
			return csvCell(v.number)
		}
		return csvCell(v.word)
	case Number:
		return csvCell(float64(v))
	case float64:
		switch {
		case math.IsNaN(v):
			return ""
		case math.IsInf(v, 0):
			return strings.TrimPrefix(strings.ToLower(exact(v)), "+")
		}
		return exact(v)
	case int:
		return strconv.Itoa(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case bool:
		return strconv.FormatBool(v)
	}
	return ""
}

func (s *csvTable) close() error {
	s.Flush()
	return s.Error()
}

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
	s := newCSV(w, row([]any{"problem", "method", "held"}, axes(h.X, h.Y),
		title, "state", "outcome", "seeds", "converged", "diverged", "best", "unfinished")...)
	for _, p := range h.Panels {
		for i, c := range p.Cells {
			s.add(row([]any{h.Problem, p.Label, p.Held}, axes(p.X.values[c.Column], p.Y.values[c.Row]),
				c.Value, c.State, c.Outcome, c.Seeds, c.Converged, c.Diverged, i == p.Best, c.Unfinished.Total())...)
		}
	}
	return s.close()
}

// WriteCSV writes a row for each point that is drawn of each line and of each edge of a band.
func (c *Convergence) WriteCSV(w io.Writer) error {
	s := newCSV(w, "curve", "method", "line", "run", c.Against, c.Metric, "thinned", "experiment", "problem")
	points := func(curve Curve, line string, run any, xs []float64, ys []Number) {
		for i, x := range xs {
			s.add(curve.Label, curve.Method, line, run, x, ys[i], curve.Thinned, curve.Experiment, curve.Problem)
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
	return s.close()
}

// WriteCSV writes a row for each η of each line.
func (c *Sensitivity) WriteCSV(w io.Writer) error {
	s := newCSV(w, "problem", "method", "held", etaName, "measure", "median", "lowest", "highest", "seeds", "outcome")
	for _, panel := range c.Panels {
		for _, line := range panel.Lines {
			for _, p := range line.Points {
				s.add(panel.Problem, line.Label, line.Held, p.Eta, panel.YTitle, p.Value, p.Lowest, p.Highest, p.Seeds, p.Outcome)
			}
		}
	}
	return s.close()
}

// WriteCSV writes a row for each method at each tolerance.
func (c *Accuracy) WriteCSV(w io.Writer) error {
	s := newCSV(w, "problem", "method", "tolerance", "rank", "setting", "run_id",
		passesToSettle, passesToSettle+"_low", passesToSettle+"_high", "seeds", "confirmed")
	for _, line := range c.Lines {
		for i, p := range line.Points {
			s.add(c.Problem, line.Label, c.Tolerances[i], p.Rank, p.Setting, p.Pin.Run,
				p.Passes.Value, p.Passes.Low, p.Passes.High, p.Seeds, !p.Tentative())
		}
	}
	return s.close()
}

// WriteCSV writes a row for each step of each line.
func (p *Profile) WriteCSV(w io.Writer) error {
	s := newCSV(w, "method", "factor", "problems_within", "share_within")
	for _, m := range p.Methods {
		for _, factor := range stepsOf(m) {
			s.add(m.Label, factor, m.Within(factor), p.share(m, factor))
		}
	}
	return s.close()
}

// RunsCSV writes every page of Runs, with exact numbers.
func (r *Report) RunsCSV(ctx context.Context, view View, w io.Writer) error {
	l, err := r.listRuns(ctx, view)
	if err != nil {
		return err
	}
	s := newCSV(w, mapped(l.fields, func(f field) any { return f.Name })...)
	for _, i := range l.picked {
		s.add(mapped(l.fields, func(f field) any { return l.value(f, i) })...)
	}
	return s.close()
}

package report

import (
	"context"
	"slices"
	"strconv"

	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// Plot has a line of steps for each method.
func (p *Profile) Plot() *plot.Plot {
	drawn := &plot.Plot{
		X: plot.Axis{Title: ProfileXTitle, Range: p.Factors},
		Y: plot.Axis{Title: ProfileYTitle, Range: plot.Range{Low: -0.04, High: 1.04}},
	}
	for i, m := range p.Methods {
		s := plot.Series{Stroke: m.Stroke, Group: m.Label, Method: m.Method, Name: m.Label, Steps: true, Shift: p.Shift(i)}
		s.Lines = []plot.SeriesLine{{Line: p.Steps(m), Label: m.Label}}
		if m.Compared > 0 {
			s.Detail = ", " + m.SpeedUpText() + " on " + strconv.Itoa(m.Compared)
		}
		drawn.Series = append(drawn.Series, s)
	}
	return drawn
}

// Profile is a summary's performance profile (Dolan and Moré 2002), to be drawn: the share of the problems
// that each method solves within a factor of the fewest passes.
type Profile struct {
	Problems int
	Baseline string
	Methods  []MethodSummary // those with passes on some problem
	Factors  plot.Range
	Notes    []string
}

// The titles of a profile's axes.
const (
	ProfileXTitle = "factor of the fewest passes"
	ProfileYTitle = "share of problems solved"
)

// Profile is that of the view's Summary.
func (r *Report) Profile(ctx context.Context, view View) (*Profile, error) {
	summary, err := r.Summary(ctx, view)
	if err != nil {
		return nil, err
	}
	return summary.Profile(), nil
}

// Profile leaves room after the last step, to show where each line ends.
func (s *Summary) Profile() *Profile {
	p := &Profile{Problems: s.Problems, Baseline: s.Baseline, Factors: plot.Range{Low: 1, High: 2, Log: true}}
	var without []string
	for _, m := range s.Methods {
		if len(m.Factors) == 0 {
			without = append(without, m.Label)
			continue
		}
		p.Methods = append(p.Methods, m)
		p.Factors.High = max(p.Factors.High, 1.2*slices.Max(m.Factors))
	}
	if p.Methods == nil {
		p.Notes = []string{"A profile needs a ranking by passes to settle, and a method that converges."}
		return p
	}
	p.Notes = []string{"At a factor of 1 a line gives the share of problems on which its method is the fastest, " +
		"and at its end the share that it solves at all. Lines on one level are drawn slightly apart."}
	if without != nil {
		p.Notes = append(p.Notes, "Left out, with no passes to compare: "+lists.Brief(without)+".")
	}
	return p
}

// Steps is a method's line, with both corners of each step.
func (p *Profile) Steps(m MethodSummary) (line plot.Line) {
	for i, factor := range append(stepsOf(m), p.Factors.High) {
		if i > 0 {
			line.X = append(line.X, factor)
			line.Y = append(line.Y, line.Y[len(line.Y)-1])
		}
		line.X = append(line.X, factor)
		line.Y = append(line.Y, p.share(m, factor))
	}
	return line
}

// Shift is how far above its values to draw a method's line, by its index, so that lines on one level all show.
func (p *Profile) Shift(index int) float64 {
	count := float64(len(p.Methods))
	spread := min(0.05, 0.3/float64(p.Problems))
	return ((count-1)/2 - float64(index)) * min(0.007, spread/count)
}

// stepsOf is 1, and each factor at which a method's line rises.
func stepsOf(m MethodSummary) []float64 { return slices.Compact(append([]float64{1}, m.Factors...)) }

func (p *Profile) share(m MethodSummary, factor float64) num.Number {
	return num.Number(m.Within(factor)) / num.Number(p.Problems)
}

// SpeedUpText is as in the summary's table.
func (m MethodSummary) SpeedUpText() string { return m.SpeedUp.Text(2, "×") }

package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tracker/db"
	"tracker/runner/record"
	"tracker/runner/theory"
	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// Guide is a bound or a reference slope from theory.
type Guide struct {
	plot.Stroke
	plot.Line
	Name    string `json:"name"`
	Assumes string `json:"assumes"` // for a bound, also how many of the curve's points lie under it
}

// addGuides adds SPPAM's bound to a chart of the distance, limits to one of the sharpness,
// and reference slopes to a log–log chart of the gap.
func (r *Report) addGuides(ctx context.Context, chart *Convergence, sources []curveSource) error {
	var slopes []theory.Slope
	counted := chart.Against == Iterations || chart.Against == Passes
	for i, s := range sources {
		curve := chart.Curves[i]
		if len(curve.Lines) == 0 {
			continue
		}
		if analysis, ok := s.sppam(); ok && analysis.Bounded() && chart.Metric == record.SquaredDistance && counted {
			start, err := r.db.Series(ctx, s.runs[0].ID, record.SquaredDistance, db.Window{To: 0.5})
			if err != nil {
				return err
			}
			if len(start.Values) > 0 {
				chart.addBound(curve, analysis, start.Values[0])
			}
		}
		if chart.Metric == record.Sharpness {
			chart.addLimit(curve, s.setting)
		}
		slope, ok := theory.SlopeOf(s.analysed())
		applies := ok && counted && !s.problem.network() && s.stable() &&
			(slope != theory.DecayingSGD || s.parameters["eta_decay"].number > 0)
		if applies && chart.LogX && chart.LogY && chart.showsGap() && !slices.Contains(slopes, slope) {
			slopes = append(slopes, slope)
			chart.addSlope(curve.Lines[0], slope, plot.Dashes[len(plot.Dashes)-len(slopes)])
		}
	}
	return nil
}

func (c *Convergence) showsGap() bool {
	return c.Metric == record.Gap || c.Metric == record.RelativeGap
}

// addBound needs no conversion of x: on a quadratic, a pass is an iteration.
func (c *Convergence) addBound(curve Curve, analysis theory.SPPAM, start float64) {
	bound := func(x float64) num.Number { return num.Number(analysis.Bound(x, start)) }
	under, points := 0, 0
	for _, line := range curve.Lines {
		for i, x := range line.X {
			points++
			if line.Y[i] <= bound(x) {
				under++
			}
		}
	}
	guide := Guide{
		Stroke:  curve.ForTheory(),
		Line:    plot.Line{X: curve.Lines[0].X, Y: lists.Map(curve.Lines[0].X, bound)},
		Name:    "bound on the mean of " + curve.Label,
		Assumes: fmt.Sprintf("%s; %d of %d points drawn lie under it", theory.SPPAMAssumes, under, points),
	}
	if top := slices.Max(guide.Y); top.Finite() {
		c.High = max(c.High, top)
	}
	c.Guides = append(c.Guides, guide)
}

// addSlope draws a slope through a line's point a third of the way along the log axis.
func (c *Convergence) addSlope(line plot.Line, slope theory.Slope, dash []float64) {
	first := slices.IndexFunc(line.X, func(x float64) bool { return x > 0 })
	if first < 0 {
		return
	}
	end := line.X[len(line.X)-1]
	i, _ := slices.BinarySearch(line.X, line.X[first]*math.Cbrt(end/line.X[first]))
	if i >= len(line.X)-1 || !(line.Y[i] > 0) || !line.Y[i].Finite() {
		return
	}
	guide := Guide{
		Stroke: plot.Stroke{Colour: "#858585", Dash: dash}, Name: slope.Label +
			", for " + slope.For, Assumes: theory.SlopeAssumes,
	}
	const steps = 40
	for step := range steps + 1 {
		x := line.X[i] * math.Pow(end/line.X[i], float64(step)/steps)
		guide.X = append(guide.X, x)
		guide.Y = append(guide.Y, num.Number(slope.Through(line.X[i], float64(line.Y[i]), x)))
	}
	c.Guides = append(c.Guides, guide)
}

// addLimit draws, on a chart of the sharpness, the most at which a curve's steps would be stable.
func (c *Convergence) addLimit(curve Curve, s *setting) {
	family, _ := theory.FamilyOf(s.analysed())
	limit, formula := family.SharpnessLimit(s.first.Eta, num.Or(s.first.Beta, 0))
	if s.parameters["eta_decay"].number != 0 || !(limit > 0 && num.Finite(limit)) {
		c.note("No limit is drawn for %s: one is known only for gradient steps at a constant η above 0, "+
			"with heavy-ball or Nesterov momentum.", s.method)
		return
	}
	xs := slices.MaxFunc(curve.Lines, func(a, b plot.Line) int { return len(a.X) - len(b.X) }).X
	c.Guides = append(c.Guides, Guide{
		Stroke:  curve.ForTheory(),
		Line:    plot.Line{X: xs, Y: slices.Repeat([]num.Number{num.Number(limit)}, len(xs))},
		Name:    "noiseless limit of " + curve.Label,
		Assumes: formula + " = " + num.Digits(limit, 4),
	})
	span := plot.NewRange(min(float64(c.Low), limit), max(float64(c.High), limit), c.LogY)
	c.Low, c.High = num.Number(span.Low), num.Number(span.High)
}

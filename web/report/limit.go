package report

import (
	"slices"

	"tracker/runner/theory"
)

// addLimit draws, on a chart of the sharpness, the most at which a curve's steps would be stable.
func (c *Convergence) addLimit(curve Curve, s *setting) {
	family, _ := theory.FamilyOf(s.analysed())
	limit, formula := family.SharpnessLimit(s.first.Eta, shown(s.first.Beta, 0))
	if s.parameters["eta_decay"].number != 0 || !(limit > 0 && finite(limit)) {
		c.note("No limit is drawn for %s: one is known only for gradient steps at a constant η above 0, "+
			"with heavy-ball or Nesterov momentum.", s.method)
		return
	}
	xs := slices.MaxFunc(curve.Lines, func(a, b Line) int { return len(a.X) - len(b.X) }).X
	c.Guides = append(c.Guides, Guide{
		Stroke:  curve.guide(),
		Line:    Line{X: xs, Y: slices.Repeat([]Number{Number(limit)}, len(xs))},
		Name:    "noiseless limit of " + curve.Label,
		Assumes: formula + " = " + digits(limit, 4),
	})
	span := NewRange(min(float64(c.Low), limit), max(float64(c.High), limit), c.LogY)
	c.Low, c.High = Number(span.Low), Number(span.High)
}

package report

import "slices"

// The titles of an Accuracy's axes.
const (
	AccuracyXTitle = "tolerance on the relative gap"
	AccuracyYTitle = "passes to settle"
)

// Ranges covers the tolerances, the view's too, and the costs. A wide interval of few seeds may reach beyond them.
func (c *Accuracy) Ranges() (tolerances, passes Range) {
	loosest, tightest := slices.Max(c.Tolerances), slices.Min(c.Tolerances)
	if own := float64(c.Tolerance); own > 0 {
		loosest, tightest = max(loosest, own), min(tightest, own)
	}
	const margin = 1.25
	least, most := infinity, 0.0
	for _, line := range c.Lines {
		for _, point := range filtered(line.Points, func(p AccuracyPoint) bool { return p.Passes.Value > 0 }) {
			least, most = min(least, float64(point.Passes.Value)), max(most, float64(point.Passes.Value))
		}
	}
	return NewRange(tightest, loosest, true).Padded(), NewRange(least/margin, most*margin, true)
}

// Bands is a line's intervals, with a band for each unbroken stretch of them.
func (c *Accuracy) Bands(line AccuracyLine) (bands []*Band) {
	hasInterval := func(i int) bool { return i >= 0 && line.Points[i].Passes.Low.Finite() }
	for i, point := range line.Points {
		if !hasInterval(i) {
			continue
		}
		if !hasInterval(i - 1) {
			bands = append(bands, &Band{Label: "95% interval"})
		}
		b := bands[len(bands)-1]
		b.X, b.Low, b.High = append(b.X, c.Tolerances[i]), append(b.Low, point.Passes.Low), append(b.High, point.Passes.High)
	}
	return bands
}

// Converges reports whether the line has a point to draw.
func (l AccuracyLine) Converges() bool {
	return slices.ContainsFunc(l.Points, func(p AccuracyPoint) bool { return p.Passes.Value.Finite() })
}

// PassesText is as in an answer's table.
func (p AccuracyPoint) PassesText() string { return p.Passes.text(3, "") }

// Tentative reports whether the seeds that chose the setting may flatter it.
func (p AccuracyPoint) Tentative() bool { return !p.Confirmed && !p.Exact }

package report

import (
	"cmp"
	"math"
	"slices"

	"tracker/db"
	"tracker/runner/record"
)

// extremes is the range of some values.
type extremes struct{ least, leastPositive, greatest float64 }

func noExtremes() extremes { return extremes{infinity, infinity, -infinity} }

func (e *extremes) add(values ...Number) {
	for _, value := range values {
		if x := float64(value); finite(x) {
			e.least, e.greatest = min(e.least, x), max(e.greatest, x)
			if x > 0 {
				e.leastPositive = min(e.leastPositive, x)
			}
		}
	}
}

// frame chooses the chart's y axis. Curves that blow up leave by the top, unless all do,
// and exact solves, which plunge to rounding error, by the bottom.
func (c *Convergence) frame(view View, subjects []subject) {
	all, calm, iterative := noExtremes(), noExtremes(), noExtremes()
	anyStable := false
	for i, curve := range c.Curves {
		s := subjects[i]
		anyStable = anyStable || s.stable()
		for _, line := range curve.Lines {
			all.add(line.Y...)
			calm.add(line.Y[0])
			if !solvesExactly(s.known) {
				iterative.add(line.Y...)
			}
			diverged := slices.IndexFunc(s.runs, func(run *db.Run) bool { return run.ID == line.Run && State(run.Outcome) == Diverged })
			if s.stable() && diverged < 0 {
				calm.add(line.Y...)
			}
		}
		if curve.Band != nil {
			all.add(curve.Band.Low...)
			iterative.add(curve.Band.Low...)
			all.add(curve.Band.High...)
			if s.stable() && s.diverged == 0 {
				calm.add(curve.Band.High...)
			}
		}
	}
	// A gap under 0 is rounding; another metric's sign is real.
	wantsLog := !view.LinearY && !c.isScore
	c.LogY = wantsLog && (all.least >= 0 || c.showsGap()) && (finite(all.leastPositive) || !finite(all.least))
	low, high := all.least, all.greatest
	headroom := calm.greatest + (calm.greatest - low)
	if c.LogY {
		low, headroom = all.leastPositive, calm.greatest*1e3
		if floor := min(iterative.leastPositive, calm.greatest*roundingGap); floor > low && finite(iterative.leastPositive) {
			low = floor
			c.note("Exact solves fall below the chart.")
		}
	}
	if anyStable && headroom > low && !c.isScore {
		high = min(high, headroom)
	}
	switch {
	case c.LogY && all.least <= 0:
		c.note("Values of 0 or less are drawn on the floor of the log axis.")
		low = max(low/10, math.SmallestNonzeroFloat64)
	case !c.LogY && wantsLog:
		c.note("The y axis is linear, since the values are not positive.")
	}
	span := NewRange(low, high, c.LogY)
	c.Low, c.High = Number(span.Low), Number(span.High)

	if len(subjects) > 0 {
		tolerance := subjects[0].parameters["tolerance"]
		shared := !slices.ContainsFunc(subjects, func(s subject) bool { return s.parameters["tolerance"] != tolerance })
		if shared && tolerance.numeric && c.Metric == record.RelativeGap {
			c.Tolerance = Number(cmp.Or(view.Tolerance, tolerance.number))
		}
	}
}

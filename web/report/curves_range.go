package report

import (
	"cmp"
	"math"
	"slices"

	"tracker/db"
	"tracker/runner/record"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// chooseYAxis chooses the chart's y axis. Curves that blow up leave by the top, unless all do,
// and exact solves, which plunge to rounding error, by the bottom.
func (c *Convergence) chooseYAxis(view View, sources []curveSource) {
	all := plot.NewExtremes()
	stable := plot.NewExtremes()
	iterative := plot.NewExtremes()
	anyStable := false
	for i, curve := range c.Curves {
		s := sources[i]
		anyStable = anyStable || s.stable()
		for _, line := range curve.Lines {
			all.Add(line.Y...)
			stable.Add(line.Y[0])
			if !solvesExactly(s.known) {
				iterative.Add(line.Y...)
			}
			diverged := slices.IndexFunc(s.runs, func(run *db.Run) bool {
				return run.ID == line.Run && State(run.Outcome) == Diverged
			})
			if s.stable() && diverged < 0 {
				stable.Add(line.Y...)
			}
		}
		if curve.Band != nil {
			all.Add(curve.Band.Low...)
			iterative.Add(curve.Band.Low...)
			all.Add(curve.Band.High...)
			if s.stable() && s.diverged == 0 {
				stable.Add(curve.Band.High...)
			}
		}
	}
	// A gap under 0 is rounding; another metric's sign is real.
	wantsLog := !view.LinearY && !c.isScore
	c.LogY = wantsLog && (all.Least >= 0 || c.showsGap()) && (num.Finite(all.LeastPositive) || !num.Finite(all.Least))
	low, high := all.Least, all.Greatest
	headroom := stable.Greatest + (stable.Greatest - low)
	if c.LogY {
		low, headroom = all.LeastPositive, stable.Greatest*1e3
		floor := min(iterative.LeastPositive, stable.Greatest*roundingGap)
		if floor > low && num.Finite(iterative.LeastPositive) {
			low = floor
			c.note("Exact solves fall below the chart.")
		}
	}
	if anyStable && headroom > low && !c.isScore {
		high = min(high, headroom)
	}
	switch {
	case c.LogY && all.Least <= 0:
		c.note("Values of 0 or less are drawn on the floor of the log axis.")
		low = max(low/10, math.SmallestNonzeroFloat64)
	case !c.LogY && wantsLog:
		c.note("The y axis is linear, since the values are not positive.")
	}
	span := plot.NewRange(low, high, c.LogY)
	c.Low, c.High = num.Number(span.Low), num.Number(span.High)

	if len(sources) > 0 {
		tolerance := sources[0].parameters["tolerance"]
		shared := !slices.ContainsFunc(sources, func(s curveSource) bool { return s.parameters["tolerance"] != tolerance })
		if shared && tolerance.numeric && c.Metric == record.RelativeGap {
			c.Tolerance = num.Number(cmp.Or(view.Tolerance, tolerance.number))
		}
	}
}

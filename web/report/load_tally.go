package report

import (
	"math"

	"tracker/db"
	"tracker/web/report/num"
	"tracker/web/report/stats"
)

// seedTally combines the seeds of one setting after another.
type seedTally struct {
	unjudged, untrained, unstable int

	passes, iterations, gap, distance, rate, testLoss, loss []float64
}

// add counts a run that has ended.
func (t *seedTally) add(s *setting, run *db.Run, score float64) {
	s.grid = append(s.grid, newSeedResult(run, score, s.problem))
	outcome := State(run.Outcome)
	switch outcome {
	case Converged:
		s.converged++
	case Unjudged:
		t.unjudged++
	case Untrained:
		t.untrained++
	case Unstable:
		t.unstable++
	case Diverged:
		s.diverged++
	}
	// A seed that lacks a value is left out, unless it should have one and so has overflowed.
	note := func(values *[]float64, value float64, expected bool) {
		if outcome == Diverged || outcome == Unstable && expected && math.IsNaN(value) {
			value = num.Infinity
		}
		if !math.IsNaN(value) {
			*values = append(*values, value)
		}
	}
	iterations, passes := run.IterationsToSettle, run.PassesToSettle
	if outcome != Converged {
		iterations, passes = num.Infinity, num.Infinity
	}
	note(&t.iterations, iterations, false)
	note(&t.passes, passes, false)
	note(&t.gap, run.FinalRelativeGap, s.problem.hasGap)
	note(&t.loss, run.FinalObjective, true)
	note(&t.testLoss, run.FinalTestLoss, s.problem.hasTestData() && !s.outside)
	note(&t.distance, run.FinalSquaredDistance, false)
	note(&t.rate, run.Rate, false)
}

// finish gives the setting its outcome, medians and merit, and empties the tally.
func (t *seedTally) finish(s *setting) {
	// The outcome is the middle seed's, or the worse of the middle two.
	n := len(s.grid)
	switch {
	case n == 0:
		s.outcome = Pending
	case 2*s.diverged >= n:
		s.outcome = Diverged
	case 2*(s.diverged+t.unstable) >= n:
		s.outcome = Unstable
	case 2*(s.diverged+t.unstable+t.untrained) >= n:
		s.outcome = Untrained
	case 2*(s.diverged+t.unstable+t.untrained+t.unjudged) >= n:
		s.outcome = Unjudged
	case 2*s.converged > n:
		s.outcome = Converged
	default:
		s.outcome = Stable
	}
	s.allStable = n > 0 && s.diverged+t.unstable+t.untrained+t.unjudged == 0
	t.unstable, t.untrained, t.unjudged = 0, 0, 0
	take := func(kept *[]float64) float64 {
		values := *kept
		*kept = values[:0]
		switch {
		case s.outcome == Diverged:
			return num.Infinity
		case len(values) == s.diverged:
			return num.Missing
		}
		return stats.Median(values)
	}
	s.iterations = take(&t.iterations)
	s.passes = take(&t.passes)
	s.gap = take(&t.gap)
	s.loss = take(&t.loss)
	s.testLoss = take(&t.testLoss)
	s.distance = take(&t.distance)
	s.rate = take(&t.rate)
	s.gridMerit = s.meritOn(s.grid)
	s.merit = s.gridMerit
}

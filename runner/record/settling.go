package record

import (
	"math"
	"slices"
	"sort"
)

// Goal is what a run must do to converge.
type Goal struct {
	*Problem
	Tolerance    float64
	Steps        int64 // the budget
	FirstArrival bool  // stop_at_tolerance: arriving is enough
}

// Settling follows a run's evaluated gaps, and finds the iterate from which they stay within the tolerance.
// Its zero value is a run that has none yet. Its size is fixed, so that a checkpoint can hold it.
type Settling struct {
	Arrived, Within bool // ever, and at the latest gap
	Arrival, Since  Tick // the first gap within the tolerance, and the first of those that lead up to the latest
	Disproves       bool // some gap is too far below zero for the optimum to be right

	Late   trend                    // of the last fifth of the budget
	Latest [fewestTrendGaps]float64 // the newest last
	Count  int64
}

// Add takes the next gaps.
func (s *Settling) Add(goal Goal, ticks []Tick, gaps []float64) {
	within := func(gap float64) bool { return goal.Within(gap, goal.Tolerance) }
	least := math.Inf(1)
	for _, gap := range gaps {
		if gap < least {
			least = gap
		}
	}
	s.Disproves = s.Disproves || goal.DisprovedBy(least)
	if !s.Arrived && within(least) {
		s.Arrived = true
		s.Arrival = ticks[slices.IndexFunc(gaps, within)]
	}
	since := len(gaps)
	for since > 0 && within(gaps[since-1]) {
		since--
	}
	if since < len(gaps) && (since > 0 || !s.Within) {
		s.Since = ticks[since]
	}
	s.Within = since < len(gaps) || len(gaps) == 0 && s.Within

	late := sort.Search(len(ticks), func(i int) bool { return ticks[i].Iteration >= goal.Steps-goal.Steps/5 })
	for _, gap := range gaps[late:] {
		s.Late.add(gap)
	}
	newest := gaps[max(0, len(gaps)-fewestTrendGaps):]
	kept := copy(s.Latest[:], s.Latest[len(newest):])
	copy(s.Latest[kept:], newest)
	s.Count += int64(len(gaps))
}

// settled returns the run's cost, if it has converged. One that gets there only in the last tenth of its
// budget has had no time to leave again, so it counts only if its gap was falling steadily.
func (s *Settling) settled(goal Goal) (Tick, bool) {
	if goal.FirstArrival {
		return s.Arrival, s.Arrived
	}
	inTime := float64(s.Since.Iteration) <= 0.9*float64(goal.Steps)
	return s.Since, s.Within && (inTime || s.lastTrend().steady())
}

func (s *Settling) lastTrend() (last trend) {
	if s.Late.Count >= fewestTrendGaps {
		return s.Late
	}
	for _, gap := range s.Latest[max(0, fewestTrendGaps-s.Count):] {
		last.add(gap)
	}
	return last
}

// Judge sets a summary's costs and, unless that is Diverged, its outcome.
func (s *Settling) Judge(goal Goal, summary *Summary) {
	cost := func(at Tick, known bool) (iterations, passes float64) {
		if !known {
			return math.NaN(), math.NaN()
		}
		return float64(at.Iteration), goal.Passes(at.Work)
	}
	at, settled := s.settled(goal)
	untrained := goal.Untrained(summary.FinalGap)
	settled = settled && summary.Outcome != Diverged && !untrained
	summary.IterationsToSettle, summary.PassesToSettle = cost(at, settled)
	// The iterate at which a run diverged is too far out for its gap to mean anything.
	arrived := s.Arrived && !(summary.Outcome == Diverged && s.Arrival.Iteration == summary.Iterations)
	summary.IterationsToTolerance, summary.PassesToTolerance = cost(s.Arrival, arrived)
	switch {
	case summary.Outcome == Diverged:
	case untrained:
		summary.Outcome = Untrained
	case settled:
		summary.Outcome = Converged
	case summary.FinalRelativeGap <= 1:
		summary.Outcome = Stable
	default:
		summary.Outcome = Unstable
	}
}

// fewestTrendGaps is how many gaps it takes to tell a fall from a bounce.
const fewestTrendGaps = 5

// trend describes a stretch of gaps.
type trend struct {
	Count              int
	First, Last, Least float64
	Rise               float64 // the greatest factor by which a gap is above an earlier one
}

func (t *trend) add(gap float64) {
	const tiny = 1e-150 // a gap of zero still gives ratios
	gap = max(gap, tiny)
	if t.Count == 0 {
		t.First, t.Least = gap, gap
	}
	t.Count++
	t.Last = gap
	t.Least = min(t.Least, gap)
	t.Rise = max(t.Rise, gap/t.Least)
}

// steady is true if, on a log scale, the whole fall is over three times the greatest rise.
func (t trend) steady() bool { return t.First/t.Last > t.Rise*t.Rise*t.Rise }

package outside

import (
	"math"
	"slices"

	"tracker/runner/record"
)

// Trial is a finished run without a gap, as its sweep sees it.
type Trial struct {
	Outcome      record.Outcome       // its own, which Judge replaces
	Metric, Loss record.SeriesSummary // of the deciding metric and of the objective; a Count of 0 where it lacks one
}

// little is the share of the way to the sweep's best value that counts as no progress.
const little = 0.1

// Judge gives the runs of a sweep the outcomes that depend on each other. Their order does not matter.
func Judge(trials []Trial, by Metric) {
	metric := newYardstick(trials, by.Highest, func(t *Trial) record.SeriesSummary { return t.Metric })
	loss := newYardstick(trials, false, func(t *Trial) record.SeriesSummary { return t.Loss })
	for i := range trials {
		t := &trials[i]
		rose := t.Outcome == record.Unstable && !(math.Abs(t.Loss.Last-t.Loss.First) <= little*math.Abs(t.Loss.First))
		switch {
		case t.Outcome == record.Diverged || rose:
		case metric.learnedNothing(t.Metric) || t.Metric.Count < 2 && loss.learnedNothing(t.Loss):
			t.Outcome = record.Untrained
		case t.Outcome == record.Unjudged && metric.runs > 1 && metric.nearBest(t.Metric):
			t.Outcome = record.Stable
		}
	}
}

// yardstick is how a sweep did on one series. Its numbers are multiplied by sign, so that less is better.
type yardstick struct {
	sign    float64
	runs    int
	best    float64 // the best last value
	typical float64 // the median first value
	// naive is the worst first value of the runs that went on to beat typical, which is about that of knowing nothing.
	naive float64
}

func newYardstick(trials []Trial, highest bool, of func(*Trial) record.SeriesSummary) yardstick {
	y := yardstick{sign: 1, best: math.Inf(1), naive: math.Inf(-1)}
	if highest {
		y.sign = -1
	}
	var firsts, lasts []float64
	for i := range trials {
		s := of(&trials[i])
		if trials[i].Outcome == record.Diverged || s.Count == 0 || !finite(s.Last) {
			continue
		}
		y.runs++
		y.best = min(y.best, y.sign*s.Last)
		if s.Count > 1 && finite(s.First) {
			firsts = append(firsts, y.sign*s.First)
			lasts = append(lasts, y.sign*s.Last)
		}
	}
	if len(firsts) == 0 {
		return y
	}
	y.typical = slices.Sorted(slices.Values(firsts))[(len(firsts)-1)/2]
	for i, first := range firsts {
		if lasts[i] < y.typical {
			y.naive = max(y.naive, first)
		}
	}
	y.naive = max(y.naive, y.typical)
	return y
}

// learnedNothing is true of a run that ends well short of the best, both about where it began and about where runs
// that know nothing are. Either alone would blame a run that had learned by its first epoch, or one that is only slow.
func (y yardstick) learnedNothing(s record.SeriesSummary) bool {
	first, last := y.sign*s.First, y.sign*s.Last
	if s.Count == 0 || !finite(last) || last-y.best <= little/2*max(math.Abs(last), math.Abs(y.best)) {
		return false
	}
	if s.Count == 1 || !finite(first) {
		// Chance between two classes scores half of what is possible. A lone loss has no such scale.
		return y.sign < 0 && y.best < 0 && last >= 0.6*y.best
	}
	if y.naive > 0 && first > 10*y.naive { // it had blown up before its first value
		first = y.naive
	}
	return first-last < little*(first-y.best) && last > (y.best+y.naive)/2
}

// nearBest is all that a lone value can show of stability.
func (y yardstick) nearBest(s record.SeriesSummary) bool {
	allowed := math.Abs(y.best) // twice the best loss
	if y.sign < 0 {
		allowed *= little
	}
	return s.Count > 0 && y.sign*s.Last <= y.best+allowed
}

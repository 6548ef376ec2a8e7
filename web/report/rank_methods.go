package report

import (
	"cmp"
	"math"
	"slices"

	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/stats"
)

// rankedMethod is a method at its chosen setting, with the seeds that score it.
type rankedMethod struct {
	*methodRuns
	samples       []seedResult
	onFreshSeeds  bool // those seeds played no part in the choice
	basis         basis
	successes     int // of the seeds, those that converge
	estimate      stats.Estimate
	quickestShare num.Number // see methodRuns.quickestShare
	rank          int
}

func newRankedMethod(m *methodRuns) *rankedMethod {
	s := m.chosen
	ranked := &rankedMethod{methodRuns: m, samples: s.scoring, onFreshSeeds: len(s.scoring) > 0 && s.unconfirmed == 0}
	if !ranked.onFreshSeeds {
		ranked.samples = slices.Concat(s.grid, s.choosing)
	}
	ranked.basis = s.basisOn(ranked.samples)
	ranked.successes = byPasses.successes(ranked.samples)
	ranked.estimate = ranked.estimateOf(ranked.basis)
	ranked.quickestShare = num.Number(m.quickestShare())
	return ranked
}

func (m *rankedMethod) estimateOf(b basis) stats.Estimate {
	values := b.values(m.samples)
	switch {
	case b >= byNothing || len(values) == 0:
		return stats.NoEstimate
	case m.chosen.deterministic():
		return stats.Exactly(values[0])
	}
	return stats.EstimateMedian(values, m.chosen.problem.comparesByRatio(b)).Bounded(values)
}

// comparesByRatio is false of the values that have no natural zero.
func (p *problemRuns) comparesByRatio(b basis) bool { return b.converges() || b == byError && p.hasGap }

// hasCost reports whether the method has a cost that speed-ups can compare.
func (m *rankedMethod) hasCost() bool { return m.basis == byPasses && !solvesExactly(m.known) }

// comparisonGroup orders the groups whose members no seeds could compare with another's.
func (m *rankedMethod) comparisonGroup() int {
	switch {
	case m.basis == byScore:
		return 0
	case m.basis >= byNothing:
		return int(m.basis)
	case solvesExactly(m.known): // it does not pay for its passes
		return 3
	case m.basis == byIterations:
		return 2
	}
	return 1
}

// rankMethods ranks the methods, the best first. A rank ends only where the seeds show that every method after
// it is worse than every method before, so other seeds may join two ranks or part them, but not swap them.
func (sc *scope) rankMethods() []*rankedMethod {
	// Ties go by the problem's order of methods, whatever the view's.
	chosen := lists.Filter(sc.problem.methods, func(m *methodRuns) bool { return slices.Contains(sc.methods, m) })
	all := lists.Map(chosen, newRankedMethod)
	slices.SortStableFunc(all, func(a, b *rankedMethod) int {
		return cmp.Or(a.comparisonGroup()-b.comparisonGroup(), int(a.basis-b.basis),
			cmp.Compare(a.estimate.Value, b.estimate.Value))
	})
	lastLevel := -1 // the last method that is level with one so far
	for i, m := range all {
		m.rank = i + 1
		if i <= lastLevel {
			m.rank = all[i-1].rank
		}
		for j := len(all) - 1; j > max(i, lastLevel); j-- {
			if !all[j].shownWorse(m) {
				lastLevel = j
			}
		}
	}
	return all
}

// gapRatio is the factor within which two final gaps are level: a tenth more budget can change one by as much.
const gapRatio = 3

// shownWorse reports whether the seeds show that m is worse than one that is listed before it,
// and would be at any setting that other seeds might have chosen for it.
func (m *rankedMethod) shownWorse(better *rankedMethod) bool {
	b := better.basis
	switch {
	case m.comparisonGroup() != better.comparisonGroup():
		return true
	case b >= byNothing:
		return false
	case b.converges() && !m.basis.converges() &&
		(m.chosen.deterministic() || stats.ShownUnreliable(m.successes, len(m.samples))):
		return true
	case b.converges():
		return m.optimistic().against(better, b).Low*m.quickestShare > levelRatio
	case m.chosen.problem.comparesByRatio(b) && m.chosen.problem.network(): // its gap does not fall by decades
		return m.against(better, b).Low > 1
	case m.chosen.problem.comparesByRatio(b):
		return m.against(better, b).Low > gapRatio
	}
	return m.against(better, b).Low > 0
}

// optimistic is m as if each seed that did not converge had done so at the end of its budget.
func (m *rankedMethod) optimistic() *rankedMethod {
	lucky := *m
	lucky.samples = lists.Map(m.samples, func(s seedResult) seedResult {
		s.cost = min(s.cost, s.spent)
		return s
	})
	return &lucky
}

// against estimates m's value over another's or, where ratios mean nothing, less it. Runs of one seed read the same
// rows, so it compares them seed by seed where it can.
func (m *rankedMethod) against(other *rankedMethod, b basis) stats.Estimate {
	ratios := m.chosen.problem.comparesByRatio(b)
	contrast := func(x, y float64) float64 {
		if ratios {
			x, y = max(x, roundingGap), max(y, roundingGap)
			return num.Or(x/y, 1) // two failures are level
		}
		return num.Or(x-y, 0)
	}
	own, others := m.estimateOf(b), other.estimateOf(b)
	apart := func(x, y num.Number) num.Number {
		if math.IsNaN(float64(x)) || math.IsNaN(float64(y)) {
			return num.Number(num.Missing)
		}
		return num.Number(contrast(float64(x), float64(y)))
	}
	e := stats.Estimate{
		Value: apart(own.Value, others.Value), Low: apart(own.Low, others.High), High: apart(own.High, others.Low),
	}
	pairs := pairBySeed(m.samples, other.samples, b, contrast)
	if len(pairs) > 1 && 2*len(pairs) > min(len(m.samples), len(other.samples)) {
		paired := stats.EstimateMedian(pairs, ratios)
		e.Low, e.High = min(paired.Low, e.Value), max(paired.High, e.Value)
	}
	return e
}

// pairBySeed contrasts the values of each seed that both have.
func pairBySeed(own, others []seedResult, b basis, contrast func(x, y float64) float64) (pairs []float64) {
	bySeed := make(map[int64]float64, len(others))
	for _, s := range others {
		bySeed[s.seed] = b.of(s)
	}
	for _, s := range own {
		if y, both := bySeed[s.seed]; both && s.seed != record.NoSeed && !math.IsNaN(y) && !math.IsNaN(b.of(s)) {
			pairs = append(pairs, contrast(b.of(s), y))
		}
	}
	return pairs
}

// speedUp is over a baseline. Both must have a cost.
func (m *rankedMethod) speedUp(base *rankedMethod) stats.Estimate {
	if m == base {
		return stats.Exactly(1)
	}
	return base.against(m, byPasses)
}

// baseline is the view's choice; else sgd or gd, if it converges; else the slowest method that does. It may be nil.
func (sc *scope) baseline(ranked []*rankedMethod) *rankedMethod {
	withCost := lists.Filter(ranked, (*rankedMethod).hasCost)
	for _, name := range []string{sc.Baseline, "sgd", "gd"} {
		if i := indexOfMethod(lists.Map(withCost, func(m *rankedMethod) *methodRuns { return m.methodRuns }), name); i >= 0 {
			return withCost[i]
		}
	}
	if len(withCost) == 0 {
		return nil
	}
	return withCost[len(withCost)-1]
}

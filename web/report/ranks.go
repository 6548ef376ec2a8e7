package report

import (
	"cmp"
	"math"
	"slices"

	"tracker/runner/record"
)

// finalist is an entrant at its chosen setting, with the seeds that score it.
type finalist struct {
	*entrant
	samples   []sample
	scored    bool // those seeds played no part in the choice
	basis     basis
	successes int // of the seeds, those that converge
	estimate  Estimate
	quickest  Number // see entrant.quickest
	rank      int
}

func newFinalist(m *entrant) *finalist {
	s := m.chosen
	f := &finalist{entrant: m, samples: s.scoring, scored: len(s.scoring) > 0 && s.unconfirmed == 0}
	if !f.scored {
		f.samples = slices.Concat(s.grid, s.choosing)
	}
	f.basis, f.successes = s.basisOn(f.samples), byPasses.successes(f.samples)
	f.estimate, f.quickest = f.estimateOf(f.basis), Number(m.quickest())
	return f
}

func (f *finalist) estimateOf(b basis) Estimate {
	values := b.values(f.samples)
	switch {
	case b >= byNothing || len(values) == 0:
		return noEstimate
	case f.chosen.deterministic():
		return exactly(values[0])
	}
	return estimate(values, f.chosen.problem.comparesByRatio(b)).bounded(values)
}

// comparesByRatio is false of the values that have no natural zero.
func (p *contest) comparesByRatio(b basis) bool { return b.converges() || b == byError && p.judged }

// timed reports whether the finalist has a cost that speed-ups can compare.
func (f *finalist) timed() bool { return f.basis == byPasses && !solvesExactly(f.known) }

// league orders the groups whose members no seeds could compare with another's.
func (f *finalist) league() int {
	switch {
	case f.basis == byScore:
		return 0
	case f.basis >= byNothing:
		return int(f.basis)
	case solvesExactly(f.known): // it does not pay for its passes
		return 3
	case f.basis == byIterations:
		return 2
	}
	return 1
}

// finalists ranks the entrants, the best first. A rank ends only where the seeds show that every method after
// it is worse than every method before, so other seeds may join two ranks or part them, but not swap them.
func (sc *scope) finalists() []*finalist {
	// Ties go by the problem's order of methods, whatever the view's.
	all := mapped(filtered(sc.problem.entrants, func(m *entrant) bool { return slices.Contains(sc.entrants, m) }), newFinalist)
	slices.SortStableFunc(all, func(a, b *finalist) int {
		return cmp.Or(a.league()-b.league(), int(a.basis-b.basis), cmp.Compare(a.estimate.Value, b.estimate.Value))
	})
	lastLevel := -1 // the last method that is level with one so far
	for i, f := range all {
		if f.rank = i + 1; i <= lastLevel {
			f.rank = all[i-1].rank
		}
		for j := len(all) - 1; j > max(i, lastLevel); j-- {
			if !all[j].shownWorse(f) {
				lastLevel = j
			}
		}
	}
	return all
}

// gapRatio is the factor within which two final gaps are level: a tenth more budget can change one by as much.
const gapRatio = 3

// shownWorse reports whether the seeds show that f is worse than one that is listed before it,
// and would be at any setting that other seeds might have chosen for it.
func (f *finalist) shownWorse(better *finalist) bool {
	b := better.basis
	switch {
	case f.league() != better.league():
		return true
	case b >= byNothing:
		return false
	case b.converges() && !f.basis.converges() && (f.chosen.deterministic() || shownUnreliable(f.successes, len(f.samples))):
		return true
	case b.converges():
		return f.atBest().against(better, b).Low*f.quickest > levelRatio
	case f.chosen.problem.comparesByRatio(b) && f.chosen.problem.network(): // its gap does not fall by decades
		return f.against(better, b).Low > 1
	case f.chosen.problem.comparesByRatio(b):
		return f.against(better, b).Low > gapRatio
	}
	return f.against(better, b).Low > 0
}

// atBest is f as if each seed that did not converge had done so at the end of its budget.
func (f *finalist) atBest() *finalist {
	kind := *f
	kind.samples = mapped(f.samples, func(s sample) sample {
		s.cost = min(s.cost, s.spent)
		return s
	})
	return &kind
}

// against estimates f's value over another's or, where ratios mean nothing, less it. Runs of one seed read the same
// rows, so it compares them seed by seed where it can.
func (f *finalist) against(other *finalist, b basis) Estimate {
	ratios := f.chosen.problem.comparesByRatio(b)
	contrast := func(x, y float64) float64 {
		if ratios {
			x, y = max(x, roundingGap), max(y, roundingGap)
			return shown(x/y, 1) // two failures are level
		}
		return shown(x-y, 0)
	}
	own, others := f.estimateOf(b), other.estimateOf(b)
	apart := func(x, y Number) Number {
		if math.IsNaN(float64(x)) || math.IsNaN(float64(y)) {
			return Number(missing)
		}
		return Number(contrast(float64(x), float64(y)))
	}
	e := Estimate{apart(own.Value, others.Value), apart(own.Low, others.High), apart(own.High, others.Low)}
	if pairs := pair(f.samples, other.samples, b, contrast); len(pairs) > 1 && 2*len(pairs) > min(len(f.samples), len(other.samples)) {
		paired := estimate(pairs, ratios)
		e.Low, e.High = min(paired.Low, e.Value), max(paired.High, e.Value)
	}
	return e
}

// pair contrasts the values of each seed that both have.
func pair(own, others []sample, b basis, contrast func(x, y float64) float64) (pairs []float64) {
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

// speedUp is over a baseline. Both must be timed.
func (f *finalist) speedUp(base *finalist) Estimate {
	if f == base {
		return exactly(1)
	}
	return base.against(f, byPasses)
}

// baseline is the view's choice; else sgd or gd, if it converges; else the slowest method that does. It may be nil.
func (sc *scope) baseline(finalists []*finalist) *finalist {
	timed := filtered(finalists, (*finalist).timed)
	for _, name := range []string{sc.Baseline, "sgd", "gd"} {
		if i := named(mapped(timed, func(f *finalist) *entrant { return f.entrant }), name); i >= 0 {
			return timed[i]
		}
	}
	if len(timed) == 0 {
		return nil
	}
	return timed[len(timed)-1]
}

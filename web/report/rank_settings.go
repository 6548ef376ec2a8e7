package report

import (
	"cmp"
	"math"
	"slices"

	"tracker/db"
	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/stats"
)

// seedResult is what a ranking needs of one seed's run. Less is better, and a run that failed is infinite.
type seedResult struct {
	seed  int64
	score float64 // the reader's metric, negated if more is better; NaN where there is none
	cost  float64 // to settle, in passes or, where those are not known, in iterations
	spent float64 // the whole run's, in the same unit
	error float64 // the final relative gap or, where no optimum is known, the final loss
}

func newSeedResult(run *db.Run, score float64, p *problemRuns) seedResult {
	s := seedResult{
		seed: run.Seed, score: score, error: run.FinalRelativeGap,
		cost:  num.Or(num.Or(run.PassesToSettle, run.IterationsToSettle), num.Infinity),
		spent: num.Or(run.Passes, float64(run.Iterations)),
	}
	if !p.hasGap {
		s.error = run.FinalObjective
	}
	if outcome := outcomeOf(run); outcome == Diverged || outcome == Unstable && math.IsNaN(s.error) {
		s.score = num.Infinity
		s.spent = num.Infinity
		s.error = num.Infinity
	}
	return s
}

// basis is what a setting can be ranked by. One with an earlier basis is better than any with a later.
type basis int

const (
	byScore basis = iota
	byPasses
	byIterations
	byError
	byNothing
	allDiverged
	notYetRun
)

// values leaves out the seeds that lack one.
func (b basis) values(samples []seedResult) (values []float64) {
	for _, s := range samples {
		if x := b.of(s); !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	return values
}

func (b basis) of(s seedResult) float64 {
	switch b {
	case byScore:
		return s.score
	case byPasses, byIterations:
		return s.cost
	}
	return s.error
}

func (b basis) converges() bool { return b == byPasses || b == byIterations }

// successes counts the seeds that have a finite value.
func (b basis) successes(samples []seedResult) (count int) {
	for _, s := range samples {
		if num.Finite(b.of(s)) {
			count++
		}
	}
	return count
}

// merit orders settings.
type merit struct {
	basis basis
	risky bool // more than a few seeds have no finite value
	// A cost is the one that four seeds in five stay within, so that luck does not win. Other values are medians.
	value, median float64
}

// meritOn judges a setting by some of its seeds.
func (s *setting) meritOn(samples []seedResult) merit {
	b := s.basisOn(samples)
	if b >= byNothing {
		return merit{basis: b}
	}
	values := b.values(samples)
	m := merit{basis: b, risky: !stats.NearlyAll(b.successes(samples), len(values)), median: stats.Median(values)}
	m.value = m.median
	if b.converges() {
		m.value = stats.Pessimistic(values)
	}
	return m
}

func (s *setting) basisOn(samples []seedResult) basis {
	switch {
	case len(samples) == 0:
		return notYetRun
	case s.outcome == Diverged:
		return allDiverged
	case byScore.successes(samples) > 0:
		return byScore
	case !stats.NearlyAll(byPasses.successes(samples), len(samples)):
	case num.Finite(s.first.Passes) || !s.outside:
		return byPasses
	default:
		return byIterations
	}
	if slices.ContainsFunc(samples, func(s seedResult) bool { return !math.IsNaN(s.error) }) {
		return byError
	}
	return byNothing
}

func (m merit) compare(other merit) int {
	switch {
	case m.basis != other.basis:
		return int(m.basis - other.basis)
	case m.risky && !other.risky:
		return 1
	case other.risky && !m.risky:
		return -1
	}
	return cmp.Or(cmp.Compare(m.value, other.value), cmp.Compare(m.median, other.median))
}

// compareMerit puts the better setting first.
func compareMerit(a, b *setting) int { return breakTie(a.merit.compare(b.merit), a, b) }

// compareOnGrid is compareMerit without the seeds of confirmation.
func compareOnGrid(a, b *setting) int { return breakTie(a.gridMerit.compare(b.gridMerit), a, b) }

// breakTie does not go by ids, which depend on the order in which runs were stored.
func breakTie(order int, a, b *setting) int {
	if order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(b.margin.Factor, a.margin.Factor),
		cmp.Compare(a.finalError(), b.finalError()),
		cmp.Compare(a.first.Settings, b.first.Settings),
		cmp.Compare(a.eta, b.eta),
		cmp.Compare(a.beta, b.beta),
	)
}

// levelRatio is the factor within which two costs are level: a difference that another choice of setting,
// or a little more budget, could undo.
const levelRatio = 1.1

// levelWith reports whether a cost is as good as the best one.
func (m merit) levelWith(best merit) bool {
	return best.basis.converges() && m.basis == best.basis && m.value <= levelRatio*best.value
}

// recommend returns, of the settings that are level with the best in cost, the one with the widest margin.
func recommend(settings []*setting) *setting {
	best := slices.MinFunc(settings, compareMerit)
	level := append(lists.Filter(settings, func(s *setting) bool { return s.merit.levelWith(best.merit) }), best)
	return slices.MinFunc(level, func(a, b *setting) int {
		return cmp.Or(cmp.Compare(b.margin.Factor, a.margin.Factor), compareMerit(a, b))
	})
}

// mostLeaders is how many of a method's best settings can go on to fresh seeds.
const mostLeaders = 16

// leading sorts settings by their merit on the grid, and keeps those that may yet be recommended:
// the best few, and any that is level with the best and has a wider margin than all before it.
func leading(settings []*setting) (leaders []*setting) {
	slices.SortFunc(settings, compareOnGrid)
	var widest num.Number
	for i, s := range settings {
		if i < mostLeaders || s.margin.Factor > widest && s.gridMerit.levelWith(settings[0].gridMerit) {
			leaders = append(leaders, s)
		}
		if s.margin.Factor > widest {
			widest = s.margin.Factor
		}
	}
	return leaders
}

package runner

import (
	"iter"
	"math"
	"slices"
)

// Size counts what runs store if none ends early. The counts are floats so that none overflows.
type Size struct{ Runs, Iterates, Logged, Series, Values float64 }

func (s *Size) add(count, metrics int, when schedule) {
	runs, series := float64(count), float64(metrics)
	logged, evaluated := when.counts()
	values := float64(logged) + float64((series-1)*float64(evaluated))
	if when.distanceAlways {
		values += float64(logged - evaluated)
	}
	if when.evaluateEvery == 0 {
		// The points fall unevenly, so their ticks take about as much space as their values.
		values += float64((series + 2) * float64(evaluated))
	}
	s.Runs += runs
	s.Iterates += float64(runs * float64(when.steps+1))
	s.Logged += float64(runs * float64(logged))
	s.Series += float64(runs * series)
	s.Values += float64(runs * values)
}

// groupsAcrossSeeds is groups, but joins neighbours that differ only in their seed, and so store as much.
func (p *Plan) groupsAcrossSeeds(chosen runSet) iter.Seq2[*group, int] {
	return func(yield func(*group, int) bool) {
		var last *group
		runs := 0
		for g, count := range p.groups(chosen) {
			if last != nil && (g.family != last.family || g.schedule != last.schedule) {
				if !yield(last, runs) {
					return
				}
				runs = 0
			}
			last, runs = g, runs+count
		}
		if last != nil {
			yield(last, runs)
		}
	}
}

func (p *Plan) sizeOf(chosen runSet) (size Size) {
	for g, count := range p.groupsAcrossSeeds(chosen) {
		size.add(count, len(g.metrics()), g.schedule)
	}
	return size
}

// Sizes returns the size of the whole grid, and of the runs that are left to compute.
func (p *Plan) Sizes() (whole, missing Size) {
	whole = p.sizeOf(p.all)
	if slices.Equal(p.all, p.missing) {
		return whole, whole
	}
	return whole, p.sizeOf(p.missing)
}

// Thinning returns the least round log_every whose size fits, or 0 if none does. With evaluateToo,
// evaluate_every must be raised to it as well.
func (p *Plan) Thinning(fits func(Size) bool) (logEvery int64, evaluateToo bool) {
	type choice struct {
		logEvery    int64
		evaluateToo bool
		size        Size
	}
	var choices []choice
	for _, evaluateToo := range []bool{false, true} {
		for logEvery := int64(2); logEvery < math.MaxInt64/100; logEvery = roundUp(float64(logEvery) * 1.5) {
			choices = append(choices, choice{logEvery: logEvery, evaluateToo: evaluateToo})
		}
	}
	for g, count := range p.groupsAcrossSeeds(p.wanted) {
		metrics := len(g.metrics())
		for i, c := range choices {
			evaluateEvery := g.Settings.EvaluateEvery
			if c.evaluateToo {
				evaluateEvery = c.logEvery
			}
			choices[i].size.add(count, metrics, g.newSchedule(g.schedule.steps, c.logEvery, evaluateEvery))
		}
	}
	for _, c := range choices {
		if fits(c.size) {
			return c.logEvery, c.evaluateToo
		}
	}
	return 0, false
}

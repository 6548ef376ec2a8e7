package outside

import (
	"cmp"
	"math"
	"slices"

	"tracker/runner/record"
)

// clock tells how much of the data a run had read by each step.
type clock struct {
	problem  *record.Problem          // may be nil
	rows     func(step int64) float64 // nil where that is not known
	lastStep int64
}

func newClock(p *record.Problem, batch int, logged map[string]series) clock {
	c := clock{problem: p}
	for _, values := range logged {
		c.lastStep = max(c.lastStep, values[len(values)-1].Step)
	}
	passes := logged[passesSeries]
	switch {
	case p == nil:
	case len(passes) > 1 || len(passes) == 1 && passes[0].Step > 0:
		rising := slices.IsSortedFunc(passes, func(a, b Value) int { return cmp.Compare(a.Number, b.Number) })
		if rising && !slices.ContainsFunc(passes, notFinite) {
			c.rows = func(step int64) float64 { return passes.at(step) * float64(max(p.Rows, 1)) }
		}
	case p.Rows == 0:
		c.rows = func(step int64) float64 { return float64(step) }
	case batch > 0:
		c.rows = func(step int64) float64 { return float64(step) * float64(batch) }
	}
	if c.rows != nil && !(c.rows(c.lastStep) < math.MaxInt64) {
		c.rows = nil
	}
	return c
}

func (c clock) work(step int64) int64 {
	if c.rows == nil {
		return record.NoWork
	}
	return int64(math.Round(max(c.rows(step), 0)))
}

func (c clock) chunk(name string, s series) record.Chunk {
	chunk := record.Chunk{Metric: name, Ticks: make([]record.Tick, len(s)), Values: make([]float64, len(s))}
	for i, v := range s {
		chunk.Ticks[i], chunk.Values[i] = record.Tick{Iteration: v.Step, Work: c.work(v.Step)}, v.Number
	}
	return chunk
}

func summarise(logged map[string]series, cost clock, tolerance float64) record.Summary {
	objective, gap := logged[record.Objective], logged[record.Gap]
	s := record.Summary{
		Outcome:               record.Stable,
		Iterations:            cost.lastStep,
		Passes:                cost.problem.Passes(cost.work(cost.lastStep)),
		FinalObjective:        objective.last(),
		FinalGap:              gap.last(),
		FinalRelativeGap:      math.NaN(),
		FinalSquaredDistance:  logged[record.SquaredDistance].last(),
		FinalTestLoss:         logged[record.TestLoss].last(),
		FinalTestError:        logged[record.TestError].last(),
		IterationsToTolerance: math.NaN(),
		PassesToTolerance:     math.NaN(),
		IterationsToSettle:    math.NaN(),
		PassesToSettle:        math.NaN(),
		Rate:                  math.NaN(),
	}
	if slices.ContainsFunc(objective, notFinite) {
		s.Outcome = record.Diverged
	}
	if p := cost.problem; p != nil {
		s.FinalRelativeGap, s.InitialGap = p.RelativeGap(s.FinalGap), p.OwnInitialGap()
		goal, gaps := record.Goal{Problem: p, Tolerance: tolerance, Steps: cost.lastStep}, cost.chunk(record.Gap, gap)
		var settling record.Settling
		settling.Add(goal, gaps.Ticks, gaps.Values)
		settling.Judge(goal, &s)
	} else if s.Outcome != record.Diverged && len(objective) > 0 && objective.last() > objective[0].Number {
		s.Outcome = record.Unstable
	}
	return s
}

package outside

import (
	"math"
	"slices"

	"tracker/runner/record"
)

// clock tells how much of the data a run had read by each step.
type clock struct {
	problem *record.Problem // may be nil
	batch   int
	logged  series // of passes
}

func (c clock) work(step int64) int64 {
	switch {
	case c.problem == nil:
		return record.NoWork
	case len(c.logged) > 1 || len(c.logged) == 1 && c.logged[0].Step > 0:
		return int64(math.Round(max(c.logged.at(step), 0) * float64(max(c.problem.Rows, 1))))
	case c.problem.Rows == 0:
		return max(step, 0)
	case c.batch > 0:
		return max(step, 0) * int64(c.batch)
	}
	return record.NoWork
}

func (c clock) passes(step int64) float64 {
	if work := c.work(step); work != record.NoWork {
		return c.problem.Passes(work)
	}
	return math.NaN()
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
		FinalObjective:        objective.last(),
		FinalGap:              gap.last(),
		FinalRelativeGap:      math.NaN(),
		FinalSquaredDistance:  logged[record.SquaredDistance].last(),
		FinalTestLoss:         logged[record.TestLoss].last(),
		FinalTestError:        logged[record.TestError].last(),
		IterationsToTolerance: math.NaN(),
		PassesToTolerance:     math.NaN(),
		Rate:                  math.NaN(),
	}
	for _, values := range logged {
		s.Iterations = max(s.Iterations, values[len(values)-1].Step)
	}
	s.Passes = cost.passes(s.Iterations)
	if p := cost.problem; p != nil {
		s.FinalRelativeGap = p.RelativeGap(s.FinalGap)
		s.Outcome = record.Judge(s.FinalRelativeGap, tolerance)
		if i := slices.IndexFunc(gap, func(v Value) bool { return p.RelativeGap(v.Number) <= tolerance }); i >= 0 {
			s.IterationsToTolerance, s.PassesToTolerance = float64(gap[i].Step), cost.passes(gap[i].Step)
		}
	} else if len(objective) > 0 && objective.last() > objective[0].Number {
		s.Outcome = record.Unstable
	}
	if slices.ContainsFunc(objective, notFinite) {
		s.Outcome = record.Diverged
	}
	return s
}

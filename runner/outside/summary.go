package outside

import (
	"cmp"
	"maps"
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

func newClock(p *record.Problem, log Log, batch int, logged map[string]series) clock {
	c := clock{problem: p}
	for name, values := range logged {
		if !IsSystem(name) {
			c.lastStep = max(c.lastStep, values[len(values)-1].Step)
		}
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
	case stepsAreEpochs(log, c.lastStep):
		before := epochsBeforeStepZero(p, logged[record.Gap])
		c.rows = func(step int64) float64 { return (float64(step) + before) * float64(p.Rows) }
	case batch > 0:
		c.rows = func(step int64) float64 { return float64(step) * float64(batch) }
	}
	if c.rows != nil && !(c.rows(c.lastStep) < math.MaxInt64) {
		c.rows = nil
	}
	return c
}

var epochNames = []string{"epoch", "epochs", "num_epochs", "n_epochs", "max_epochs", "num_train_epochs"}

// stepsAreEpochs reports whether a run's steps are called epochs, or number no more than the epochs that it was given.
func stepsAreEpochs(log Log, lastStep int64) bool {
	isEpochName := func(name string) bool { return slices.Contains(epochNames, name) }
	if slices.ContainsFunc(endings(Find(log.Tags, StepTag)), isEpochName) {
		return true
	}
	return slices.ContainsFunc(log.Params, func(param Label) bool {
		epochs, ok := count(param.Value)
		return ok && lastStep <= epochs && slices.ContainsFunc(endings(param.Key), isEpochName)
	})
}

// epochsBeforeStepZero is 1 for a loop that counts from 0 and logs after each epoch, and 0 for one that logs its start.
func epochsBeforeStepZero(p *record.Problem, gap series) float64 {
	const singlePrecision = 1e-4 // with room for a long sum
	if len(gap) > 0 && gap[0].Step == 0 && math.Abs(p.RelativeGap(gap[0].Number)-1) > singlePrecision {
		return 1
	}
	return 0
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
		chunk.Ticks[i] = record.Tick{Iteration: v.Step, Work: c.work(v.Step)}
		chunk.Values[i] = v.Number
	}
	return chunk
}

// withoutResult keeps of a summary only how far the run has come.
func withoutResult(s record.Summary, outcome record.Outcome) record.Summary {
	nan := math.NaN()
	return record.Summary{
		Outcome: outcome, Iterations: s.Iterations, Passes: s.Passes, InitialGap: s.InitialGap,
		FinalObjective: nan, FinalGap: nan, FinalRelativeGap: nan,
		FinalSquaredDistance: nan, FinalTestLoss: nan, FinalTestError: nan,
		IterationsToTolerance: nan, PassesToTolerance: nan, IterationsToSettle: nan, PassesToSettle: nan, Rate: nan,
	}
}

func summarise(logged map[string]series, cost clock, tolerance float64) record.Summary {
	objective, gap := logged[record.Objective], logged[record.Gap]
	extent := record.Summary{Iterations: cost.lastStep, Passes: cost.problem.Passes(cost.work(cost.lastStep))}
	s := withoutResult(extent, ownOutcome(logged, cost.problem))
	s.FinalObjective = objective.last()
	s.FinalGap = gap.last()
	s.FinalSquaredDistance = logged[record.SquaredDistance].last()
	s.FinalTestLoss = logged[record.TestLoss].last()
	s.FinalTestError = logged[record.TestError].last()
	if p := cost.problem; p != nil {
		s.FinalRelativeGap = p.RelativeGap(s.FinalGap)
		s.InitialGap = p.OwnInitialGap()
		goal := record.Goal{Problem: p, Tolerance: tolerance, Steps: cost.lastStep}
		gaps := cost.chunk(record.Gap, gap)
		var settling record.Settling
		settling.Add(goal, gaps.Ticks, gaps.Values)
		settling.Judge(goal, &s)
	}
	return s
}

// blownUp is the square of the distance, 1e12, at which a built-in run has diverged. A loss grows as that square.
const blownUp = 1e24

// ownOutcome is what a run's own series say of it. p may be nil.
func ownOutcome(logged map[string]series, p *record.Problem) record.Outcome {
	metric, decided := Decide(slices.Collect(maps.Keys(logged)))
	loss, deciding := logged[record.Objective], logged[metric.Name]
	limit := blownUp
	if p != nil {
		limit *= max(1, math.Abs(p.OptimalObjective)+p.InitialGap)
	}
	// Only the last value counts as blown up, since an implicit method can come back from a huge loss.
	beyond := func(s series) bool { return len(s) > 0 && !(math.Abs(s.last()) <= limit) }
	if slices.ContainsFunc(loss, notFinite) || beyond(loss) || decided && beyond(deciding) ||
		escaped(logged[record.SquaredDistance]) {
		return record.Diverged
	}
	if len(loss) < 2 && decided && !metric.Highest {
		loss = deciding
	}
	switch {
	case len(loss) > 1 && loss.ending() > loss[0].Number:
		return record.Unstable
	case len(loss) > 1 || decided && len(deciding) > 1:
		return record.Stable
	}
	return record.Unjudged
}

// escaped is the built-in runs' test, with the distance at the start for that of the optimum from zero.
func escaped(squaredDistance series) bool {
	if len(squaredDistance) == 0 {
		return false
	}
	scale := 1 + math.Sqrt(squaredDistance[0].Number)
	return slices.ContainsFunc(squaredDistance, func(v Value) bool { return v.Number > blownUp*scale*scale })
}

package runner

import (
	"slices"

	"tracker/runner/record"
)

// schedule says which iterates of a run are logged, and which are evaluated on all the data.
type schedule struct {
	steps, logEvery, evaluateEvery int64
	// distanceAlways is false on wide sparse data, where only evaluated iterates get a distance.
	distanceAlways bool
}

const (
	// freeEvaluation is the cost, about 10 ms, that any run may spend on being evaluated.
	freeEvaluation = 1e8
	// A curve is smooth with smoothPoints, and has fewestPoints whatever they cost.
	smoothPoints, fewestPoints = 100, 20
	// narrowData is the most features on which a distance is always worth its cost.
	narrowData = 1000
)

// newSchedule takes an evaluateEvery of 0 to mean as often as costs no more than the steps do.
func (f *family) newSchedule(steps, logEvery, evaluateEvery int64) schedule {
	if evaluateEvery == 0 {
		cost := f.costs.Evaluation * float64(1+len(f.Settings.Metrics))
		// At even, evaluating costs what the steps do. A run with points to spare spends a quarter of that.
		even := cost / f.costs.Step
		every := min(max(float64(steps)/smoothPoints, even), 4*even, cost*float64(steps)/freeEvaluation, float64(steps/fewestPoints))
		if f.Method.FullBatch {
			every = 1
		}
		evaluateEvery = logEvery * roundUp(every/float64(logEvery))
	}
	wide := f.problem.Dimension() > narrowData && 4*f.costs.Distance > f.costs.Step*float64(logEvery) && f.costs.Distance > f.costs.Step
	return schedule{steps, logEvery, evaluateEvery, !wide}
}

// roundUp returns the first of 1, 2, 5, 10, 20, … that is at least x.
func roundUp(x float64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, digit := range []int64{1, 2, 5} {
			if float64(digit*power) >= x {
				return digit * power
			}
		}
	}
}

// nextEvaluated returns the first evaluated iteration after the given one.
func (s *schedule) nextEvaluated(iteration int64) int64 {
	return min(s.steps, iteration-iteration%s.evaluateEvery+s.evaluateEvery)
}

// counts returns the number of logged and of evaluated iterates of a run that goes to the end.
func (s *schedule) counts() (logged, evaluated int64) {
	before := s.steps - 1 // the last iterate is counted apart
	if before < 0 {
		return 1, 1
	}
	divisor := s.logEvery
	for rest := s.evaluateEvery; rest != 0; {
		divisor, rest = rest, divisor%rest
	}
	both := before / s.evaluateEvery / (s.logEvery / divisor)
	return 2 + before/s.logEvery + before/s.evaluateEvery - both, 2 + before/s.evaluateEvery
}

// metrics lists what the runner stores for the family: batch loss, distance, then those of evaluated iterates.
func (f *family) metrics() []string {
	names := []string{record.BatchLoss, record.SquaredDistance, record.Gap}
	if data := f.problem.Data; data != nil && data.Test != nil {
		names = append(names, record.TestLoss, record.TestError)
	}
	return slices.Concat(names, f.Settings.Metrics)
}

// cost is the work of one of the group's runs, in engine.Costs' units.
func (g *group) cost() float64 {
	const perValue = 30
	logged, evaluated := g.schedule.counts()
	cost := float64(g.schedule.steps)*g.costs.Step + float64(evaluated)*g.costs.Evaluation + float64(logged)*perValue
	if g.schedule.distanceAlways {
		cost += float64(logged) * g.costs.Distance
	}
	return cost
}

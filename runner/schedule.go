package runner

import (
	"cmp"
	"math"
	"slices"

	"tracker/runner/engine"
	"tracker/runner/record"
)

// schedule says which iterates of a run are logged, and which are evaluated on all the data.
type schedule struct {
	steps, logEvery int64
	evaluateEvery   int64 // 0 where the points say
	points          evaluationPoints
	evaluations     int64 // after iterate 0; with points, an estimate
	// distanceAlways is false on wide sparse data, where only evaluated iterates get a distance.
	distanceAlways bool
}

// narrowData is the most features on which a distance is always worth its cost.
const narrowData = 1000

// newSchedule takes an evaluateEvery of 0 to mean every iterate where that is cheap, and otherwise the default points.
func (f *family) newSchedule(steps, logEvery, evaluateEvery int64) schedule {
	distance, step := f.costs.Distance, f.costs.Step
	wide := f.problem.Dimension() > narrowData && 4*distance > step*float64(logEvery) && distance > step
	s := schedule{steps: steps, logEvery: logEvery, distanceAlways: !wide}
	if evaluateEvery > 0 {
		return s.every(evaluateEvery)
	}
	perStep := float64(f.unseeded.Plan.Step.Work) / float64(f.unseeded.Shared.Rows) // in passes
	budget := cmp.Or(f.Settings.Passes, float64(f.Settings.Iterations)*perStep)
	// The distance is left out, since its cost depends on the method.
	cost := (f.costs.Evaluation - distance) * float64(1+len(f.Settings.Metrics))
	wanted := max(budget*cost/freeEvaluation, float64(logEvery)*perStep)
	points := newEvaluationPoints(budget, wanted)
	if min(wanted, points.spacing) <= perStep {
		return s.every(1)
	}
	s.points = points
	s.evaluations = points.count(steps, perStep)
	return s
}

func (s schedule) every(evaluateEvery int64) schedule {
	s.evaluateEvery = evaluateEvery
	s.evaluations = (s.steps + evaluateEvery - 1) / evaluateEvery
	return s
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

// nextEvaluated returns the first evaluated iteration after the pack's.
func (s *schedule) nextEvaluated(pack *engine.Pack) int64 {
	if s.evaluateEvery > 0 {
		return min(s.steps, pack.Iteration-pack.Iteration%s.evaluateEvery+s.evaluateEvery)
	}
	rows := float64(engine.Rows(pack.Problem.Problem))
	point := s.points.after(float64(pack.Work) / rows)
	return pack.IterationReaching(int64(math.Ceil(point*rows)), s.steps)
}

// counts returns the number of logged and of evaluated iterates of a run that goes to the end.
func (s *schedule) counts() (logged, evaluated int64) {
	before := s.steps - 1 // the last iterate is counted apart
	if before < 0 {
		return 1, 1
	}
	both := (s.evaluations - 1) / s.logEvery
	if s.evaluateEvery > 0 {
		both = (s.evaluations - 1) / (s.logEvery / commonDivisor(s.logEvery, s.evaluateEvery))
	}
	return min(s.steps, before/s.logEvery+s.evaluations-both) + 1, s.evaluations + 1
}

func commonDivisor(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// metrics lists what the runner stores for the family: batch loss, distance, then those of evaluated
// iterates, of which the rule's own come last.
func (f *family) metrics() []string {
	names := []string{record.BatchLoss, record.SquaredDistance, record.Gap}
	data := f.problem.Data
	if data != nil && data.Test != nil {
		names = append(names, record.TestLoss, record.TestError)
	}
	return slices.Concat(names, f.Settings.Metrics, f.Method.Log)
}

// cost is the work of one of the group's runs, in engine.Costs' units.
func (g *group) cost() float64 {
	const perValue = 30
	logged, evaluated := g.schedule.counts()
	cost := float64(float64(g.schedule.steps) * g.costs.Step)
	cost += float64(float64(evaluated) * g.costs.Evaluation)
	cost += float64(float64(logged) * perValue)
	if g.schedule.distanceAlways {
		cost += float64(float64(logged) * g.costs.Distance)
	}
	return cost
}

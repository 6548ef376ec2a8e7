package runner

import "math"

// evaluationPoints are the passes at which a run is evaluated by default. They depend on the problem and the budget,
// not on the method, so that all methods are measured alike. They double up to 1/32 of a pass, then come 32 to a pass,
// then 8 to a doubling, and are never further apart than spacing.
type evaluationPoints struct {
	spacing float64 // a power of two, so that finer points hold the coarser ones; 0 for none
}

const (
	earlySpacing      = 1.0 / 32
	pointsPerDoubling = 8
	// freeEvaluation is the cost, about 10 ms, that any run may spend on being evaluated.
	freeEvaluation = 1e8
	// fewestPoints are spread over the budget, whatever they cost.
	fewestPoints = 20
)

// newEvaluationPoints takes the budget and the least spacing that is wanted, in passes.
func newEvaluationPoints(budget, wanted float64) evaluationPoints {
	return evaluationPoints{min(2*powerOfTwoBelow(math.Nextafter(wanted, 0)), powerOfTwoBelow(budget/fewestPoints))}
}

// powerOfTwoBelow returns the greatest that is at most x.
func powerOfTwoBelow(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, exponent-1)
}

// after returns the first point beyond so many passes.
func (e evaluationPoints) after(passes float64) float64 {
	if passes == 0 {
		return 0 // the first step passes many points
	}
	step := e.stepFrom(powerOfTwoBelow(passes))
	return (math.Floor(passes/step) + 1) * step
}

// stepFrom is the distance between the points from a power of two up to the next.
func (e evaluationPoints) stepFrom(power float64) float64 {
	return min(e.spacing, power, max(earlySpacing, power/pointsPerDoubling))
}

// count is about how many of so many steps, each of so many passes, reach a new point.
func (e evaluationPoints) count(steps int64, passesPerStep float64) int64 {
	end := float64(steps) * passesPerStep
	count := 1.0
	for power := powerOfTwoBelow(passesPerStep); power < end; power *= 2 {
		count += (min(2*power, end) - power) / max(e.stepFrom(power), passesPerStep)
	}
	return min(steps, int64(math.Ceil(count)))
}

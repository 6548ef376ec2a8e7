package record

import (
	"math"
	"math/rand/v2"
	"testing"
)

const tolerance = 1e-6

// judged cuts a gap at every step into stretches of the given length.
func judged(gaps []float64, stretch int, goal Goal) Summary {
	ticks := make([]Tick, len(gaps))
	for i := range ticks {
		ticks[i] = Tick{int64(i), 2 * int64(i)}
	}
	goal.Tolerance, goal.Steps = tolerance, int64(len(gaps)-1)
	if goal.Problem == nil {
		goal.Problem = &Problem{Rows: 1, Solution: Solution{InitialGap: 1}}
	}
	var s Settling
	for from := 0; from < len(gaps); from += stretch {
		to := min(from+stretch, len(gaps))
		s.Add(goal, ticks[from:to], gaps[from:to])
	}
	summary := Summary{FinalRelativeGap: gaps[len(gaps)-1], Iterations: goal.Steps}
	s.Judge(goal, &summary)
	return summary
}

func curve(gap func(step float64) float64) []float64 {
	gaps := make([]float64, 101)
	for i := range gaps {
		gaps[i] = gap(float64(i))
	}
	return gaps
}

// falling reaches the tolerance at a step.
func falling(at float64) func(float64) float64 {
	return func(step float64) float64 { return math.Pow(tolerance, (step+0.01)/at) }
}

func TestSettling(t *testing.T) {
	never := math.NaN()
	dipping := func(dips ...float64) []float64 {
		gaps := curve(func(step float64) float64 { return (2 + math.Sin(step)/2) * tolerance })
		for _, at := range dips {
			gaps[int(at)] = tolerance / 2
		}
		return gaps
	}
	relapsing := curve(falling(30))
	relapsing[60] = 2 * tolerance
	for name, c := range map[string]struct {
		gaps            []float64
		goal            Goal
		outcome         Outcome
		arrival, settle float64
	}{
		"a steady fall":                      {curve(falling(30)), Goal{}, Converged, 30, 30},
		"a relapse moves the cost":           {relapsing, Goal{}, Converged, 30, 61},
		"a steady fall in the last tenth":    {curve(falling(97)), Goal{}, Converged, 97, 97},
		"a steady fall to the last step":     {curve(falling(100)), Goal{}, Converged, 100, 100},
		"a fall with a little noise":         {curve(func(s float64) float64 { return falling(96)(s) * (1 + 0.1*math.Mod(s, 2)) }), Goal{}, Converged, 96, 96},
		"a bounce that ends under":           {dipping(100), Goal{}, Stable, 100, never},
		"an early dip":                       {dipping(20), Goal{}, Stable, 20, never},
		"the first arrival where that stops": {dipping(20)[:21], Goal{FirstArrival: true}, Converged, 20, 20},
		"one step":                           {[]float64{1, 0}, Goal{}, Converged, 1, 1},
		"above the start":                    {[]float64{1, 0, 2}, Goal{}, Unstable, 1, never},
		"an optimum too vague": {curve(falling(30)), Goal{Problem: &Problem{Rows: 1, Solution: Solution{InitialGap: 1, GapBound: 2 * tolerance}}},
			Stable, never, never},
	} {
		for _, stretch := range []int{1, 3, 7, 1000} {
			s := judged(c.gaps, stretch, c.goal)
			equal := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
			if s.Outcome != c.outcome || !equal(s.IterationsToTolerance, c.arrival) ||
				!equal(s.IterationsToSettle, c.settle) || !equal(s.PassesToSettle, 2*c.settle) {
				t.Errorf("%s, %d gaps at a time: %+v", name, stretch, s)
			}
		}
	}
}

func TestANoiseFloorAtTheToleranceSeldomConverges(t *testing.T) {
	random, converged := rand.New(rand.NewPCG(1, 2)), 0
	for range 2000 {
		noise := 0.0
		gaps := curve(func(float64) float64 {
			noise = 0.5*noise + random.NormFloat64()
			return tolerance * math.Exp(noise/2)
		})
		if judged(gaps, 1000, Goal{}).Outcome == Converged {
			converged++
		}
	}
	// Half of them end within the tolerance.
	if converged > 40 {
		t.Errorf("%d of 2,000 converged", converged)
	}
}

package runner

import (
	"math"
	"math/rand/v2"
	"testing"

	"tracker/runner/engine"
	"tracker/runner/record"
)

// The size that a plan promises is counted by formula; this walks the iterates.
func TestCountsAreThoseOfTheWalk(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		s := schedule{steps: random.Int64N(200), logEvery: 1 + random.Int64N(30)}.every(1 + random.Int64N(30))
		logged, evaluated := int64(1), int64(1)
		for at := range s.steps {
			if s.nextEvaluated(&engine.Pack{Clock: engine.Clock{Iteration: at}}) == at+1 {
				logged, evaluated = logged+1, evaluated+1
			} else if (at+1)%s.logEvery == 0 {
				logged++
			}
		}
		if gotLogged, gotEvaluated := s.counts(); gotLogged != logged || gotEvaluated != evaluated {
			t.Fatalf("%+v: counted %d and %d, walked %d and %d", s, gotLogged, gotEvaluated, logged, evaluated)
		}
	}
}

func TestEvaluationPointsAreCountedAsTheyFall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		rows := float64(1 + random.IntN(2000))
		passes := float64(1 + random.IntN(100))
		m := newEvaluationPoints(passes, math.Pow(10, -2*random.Float64()))
		walked := 0.0
		for work := 0.0; work < passes*rows; walked++ {
			work = max(work+1, math.Ceil(m.after(work/rows)*rows))
		}
		counted := float64(m.count(int64(passes*rows), 1/rows))
		if math.Abs(counted-walked) > 2+walked/20 {
			t.Errorf("%g passes of %g rows at %+v: counted %g, walked %g", passes, rows, m, counted, walked)
		}
	}
}

func TestRateIsFittedOverTheLaterHalfBeforeTheFloor(t *testing.T) {
	for _, c := range []struct {
		rate  float64
		steps int64
	}{{0.5, 1}, {0.5, 1000}, {0.999, 100}, {0.99999, 1_000_000}, {0.9999, 1_000_000}, {1.01, 2000}} {
		var fit, single rateFit
		var ticks []record.Tick
		var distances []float64
		for i := range c.steps + 1 {
			distance := math.Pow(c.rate, float64(i))
			if c.steps > 1 && i < 5 {
				distance *= float64(1 + i%2) // a start that the fit must ignore
			}
			ticks = append(ticks, record.Tick{Iteration: i})
			distances = append(distances, math.Pow(max(distance, 1e-15), 2))
			single.add(ticks[i:], distances[i:])
		}
		for from := 0; from < len(ticks); from += 37 {
			fit.add(ticks[from:], distances[from:min(from+37, len(ticks))])
		}
		if fit.rate() != single.rate() {
			t.Errorf("%+v: the rate is %v from many at a time, and %v from one", c, fit.rate(), single.rate())
		}
		got := fit.rate()
		if !(math.Abs(got-c.rate) < 1e-12) || len(fit.Samples) > mostSamples {
			t.Errorf("%+v: got %v from %d samples", c, got, len(fit.Samples))
		}
	}
}

package engine

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"tracker/runner/problem"
)

func TestStepsWithinAreThoseThatAPackTakes(t *testing.T) {
	p := solved(t, problem.Spec{Model: problem.Linear, Rows: 23, Features: 2})
	random := rand.New(rand.NewPCG(1, 2))
	for _, m := range testedMethods() {
		spec := specOf(p, m, 1+random.IntN(30), nil)
		if declined(spec, usualLane(spec)) != "" {
			continue
		}
		for passes := int64(0); passes < 200; passes += random.Int64N(25) {
			steps := spec.StepsWithin(t.Context(), float64(passes))
			pack := advance(t, NewPack(p, spec, []Lane{usualLane(spec)}), steps)
			within := pack.Work
			beyond := advance(t, pack, steps+1).Work
			if within > 23*passes || beyond <= 23*passes {
				t.Fatalf("%s: %d steps read %d rows and one more %d, with %d to spend", m.Name, steps, within, beyond, 23*passes)
			}
		}
	}
}

// Counted one by one, these epochs would outlast the deadline.
func TestEqualEpochsAreNotCountedOneByOne(t *testing.T) {
	p := solved(t, problem.Spec{Model: problem.Linear, Rows: 20, Features: 2})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	steps := specFor(p, "svrg", 1, nil).StepsWithin(ctx, 3e12+2)
	if steps != 40e12+20 {
		t.Errorf("%d steps", steps)
	}
}

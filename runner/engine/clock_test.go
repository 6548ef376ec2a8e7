package engine

import (
	"math/rand/v2"
	"testing"

	"tracker/runner/method"
	"tracker/runner/problem"
)

func TestStepsWithinAreThoseThatAPackTakes(t *testing.T) {
	p, random := solved(t, problem.Spec{Model: problem.Linear, Rows: 23, Features: 2}), rand.New(rand.NewPCG(1, 2))
	for _, m := range method.All() {
		spec := specFor(p, m.Name, 1+random.IntN(30), nil)
		pack := NewPack(p, spec, []Lane{usualLane(spec)})
		timeline := spec.Timeline(pack.form)
		for passes := int64(0); passes < 200; passes += random.Int64N(25) {
			steps := timeline.StepsWithin(t.Context(), float64(passes))
			if afresh := spec.StepsWithin(t.Context(), float64(passes), pack.form); afresh != steps {
				t.Fatalf("%s: %d passes hold %d steps, or counted afresh %d", m.Name, passes, steps, afresh)
			}
			pack = advance(t, NewPack(p, spec, pack.lanes), steps)
			within := pack.Work
			beyond := advance(t, pack, steps+1).Work
			if within > 23*passes || beyond <= 23*passes {
				t.Fatalf("%s: %d steps read %d rows and one more %d, with %d to spend", m.Name, steps, within, beyond, 23*passes)
			}
		}
	}
}

func TestEqualEpochsAreNotCountedOneByOne(t *testing.T) {
	p := solved(t, problem.Spec{Model: problem.Linear, Rows: 20, Features: 2})
	spec, counted, calls := specFor(p, "svrg", 1, nil), *method.Lookup("svrg"), 0
	counted.EpochLength = func(method.Epoch) int64 { calls++; return 40 }
	spec.Method = &counted
	form := NewFormer(p.Problem, spec, p.k).Form(usualLane(spec))
	if steps := spec.StepsWithin(t.Context(), 3e8+2, form); steps != 40e8+20 || calls > 10 {
		t.Errorf("%d steps, from %d epoch lengths", steps, calls)
	}
}

package engine

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/method"
	"tracker/runner/problem"
)

// A rule may name a vector at some settings only. A run's state must not depend on which others there were.
func TestAFormersEarlierRunsLeaveNoTrace(t *testing.T) {
	p := solved(t, problem.Spec{Model: problem.Logistic, Rows: 30, Features: 5, L2: weight(0.01)})
	spec := specFor(p, "sgdm", 1, nil)
	branching, withMomentum := *spec.Method, spec.Method.Step
	branching.Step = func(s *method.Step) {
		if s.Beta == 0 {
			method.Lookup("sgd").Step(s)
		} else {
			withMomentum(s)
		}
	}
	spec.Method = &branching
	former, plain := NewFormer(p.Problem, spec, p.k), []Lane{{Eta: 0.1}}
	former.Form(Lane{Eta: 0.1, Beta: 0.5})

	narrowed := advance(t, new(Memory).NewPack(p, former, plain), 10).Narrowed([]int{0})
	if got, want := weights(advance(t, narrowed, 20), 0), weights(advance(t, NewPack(p, spec, plain), 20), 0); !floats.Same(got, want) {
		t.Errorf("the iterate is %v, want %v", got, want)
	}
}

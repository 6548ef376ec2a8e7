package engine

import (
	"slices"
	"testing"

	"tracker/runner/engine/predict"
	"tracker/runner/problem"
)

func TestIdleThreadsChangeNoBits(t *testing.T) {
	for _, s := range []problem.Spec{
		{Rows: 17_001, Features: 16}, {Rows: 130, Features: 2100}, {Rows: 9000, Features: 3000, Density: 0.01},
	} {
		s.Model = problem.Logistic
		s.L2 = weight(0.01)
		p := solved(t, s)
		if len(p.train.Values) < predict.ThreadedValues {
			t.Fatalf("%+v is too small to be shared out", s)
		}
		spec := specFor(p, "nag", 0, nil)
		for _, count := range []int{1, 32} {
			var want []float64
			for _, idle := range []int{0, 1, 5} {
				pack := NewPack(p, spec, spread(p, spec, count))
				pack.UseIdleThreads(func() int { return idle })
				iterate := advance(t, pack, 3).Iterate()
				got := make([]float64, pack.Width())
				iterate.Gap(got)
				got = append(got, iterate.Weights(count-1)...)
				if idle == 0 {
					want = got
				} else if !slices.Equal(got, want) {
					t.Errorf("%d × %d, %d runs: %d more threads change the result", s.Rows, s.Features, count, idle)
				}
			}
		}
	}
}

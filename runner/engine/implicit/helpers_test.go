package implicit_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/engine"
	"tracker/runner/method"
)

// The solver is tested through packs, so that each step starts where a real one does.

// cyclic returns the spec of a built-in method that reads the rows in order.
func cyclic(p *engine.Problem, name string, batch int, joint bool) *engine.Spec {
	all := method.All()
	m := all[slices.IndexFunc(all, func(m *method.Method) bool { return m.Name == name })]
	spec := engine.NewSpec(p.Problem, m,
		engine.Options{Batch: batch, Parameters: m.Parameters, Sampling: "cyclic", Joint: joint})
	spec.Steps = 300
	return spec
}

func advance(t *testing.T, pack *engine.Pack, until int64) *engine.Pack {
	t.Helper()
	trace, err := pack.Advance(t.Context(), until, engine.Logging{})
	if err != nil {
		t.Fatal(err)
	}
	if len(trace.Failures) > 0 {
		t.Fatalf("before iteration %d: %v", until, trace.Failures)
	}
	return pack
}

func weights(pack *engine.Pack, lane int) []float64 {
	iterate := pack.Iterate()
	return iterate.Weights(lane)
}

// difference is the greatest difference, relative to the greatest entry.
func difference(got, want []float64) float64 {
	if floats.HasNaN(got) || floats.HasNaN(want) {
		return math.NaN()
	}
	return floats.Distance(got, want, math.Inf(1)) / max(floats.Norm(want, math.Inf(1)), 1e-300)
}

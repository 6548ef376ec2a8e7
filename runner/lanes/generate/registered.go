package main

import (
	"slices"

	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// step is a program and the methods that record it.
type step struct {
	program *program.Program
	methods []string
}

// registeredPrograms returns each distinct program of the registered methods, with and without l1,
// and each distinct drift.
func registeredPrograms() (steps []step, drifts []*program.Drift) {
	for _, m := range method.All() {
		for _, variant := range []struct {
			l1     float64
			solved bool
		}{{0, false}, {0, true}, {1, true}} {
			shared := method.Shared{Rows: 100, Batch: 1, L2: 0.1, L1: variant.l1, L: 1, Mu: 0.1, Parameters: m.Defaults()}
			recorder := method.Recorder{SolveProximal: variant.solved}
			recorder.RecordStep(m, &method.Setting{Shared: shared, Eta: 0.1, Beta: 0.5}, method.At(0, 0, 1))
			p := recorder.Program.Clone()

			i := slices.IndexFunc(steps, func(s step) bool { return s.program.Equal(p) })
			if i < 0 {
				i, steps = len(steps), append(steps, step{program: p})
			}
			steps[i].methods = slices.Compact(append(steps[i].methods, m.Name))

			d := program.DriftOf(p)
			known := func(other *program.Drift) bool { return other.Equal(&d.Program) }
			if d != nil && !slices.ContainsFunc(drifts, known) {
				drifts = append(drifts, d)
			}
		}
	}
	return steps, drifts
}

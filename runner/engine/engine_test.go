package engine

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"testing"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/method"
	"tracker/runner/problem"
)

func kernels(t testing.TB, name string) *lanes.Kernels {
	k, err := lanes.Choose(name)
	if err != nil {
		t.Fatal(err)
	}
	t.Log("on the kernel", k.Name)
	return k
}

func solved(t testing.TB, s problem.Spec) *Problem {
	t.Helper()
	p, err := problem.Load(t.Context(), s)
	if err == nil {
		err = p.Solve(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return Prepare(p, kernels(t, ""))
}

func weight(w float64) problem.Penalty { return problem.Penalty{Weight: w} }

// wide is sparse enough for lazy steps, and some of its columns are in one row only.
func wide(t testing.TB, model *problem.Model, l2, l1 float64) *Problem {
	return solved(t, problem.Spec{
		Model: model, Rows: 300, Features: 1200, Density: 0.004, Noise: noiseFor(model), L2: weight(l2), L1: weight(l1),
	})
}

func noiseFor(model *problem.Model) float64 {
	if model == problem.Linear {
		return 0.1
	}
	return 0
}

// densely returns the same problem with every zero stored.
func densely(p *Problem) *Problem {
	rows := p.Data.Train
	dense := dataset.Matrix{Rows: rows.Rows, Columns: rows.Columns, Values: make([]float64, rows.Rows*rows.Columns)}
	for i := range rows.Rows {
		indices, values := rows.Row(i)
		for k, j := range indices {
			dense.Values[i*rows.Columns+int(j)] = values[k]
		}
	}
	data := &dataset.Dataset{Train: dataset.Examples{Matrix: dense, Labels: rows.Labels}}
	return Prepare(&problem.Problem{
		Model: p.Model, Data: data, L2: p.L2, L1: p.L1, Baseline: p.Baseline, Record: p.Record,
		Classes: p.Classes, ClassBaselines: p.ClassBaselines, Network: p.Network,
	}, p.k)
}

func specFor(p *Problem, name string, batch int, parameters map[string]float64) *Spec {
	all := testedMethods()
	return specOf(p, all[slices.IndexFunc(all, func(m *method.Method) bool { return m.Name == name })], batch, parameters)
}

func specOf(p *Problem, m *method.Method, batch int, parameters map[string]float64) *Spec {
	all := map[string]float64{}
	maps.Copy(all, m.Parameters)
	maps.Copy(all, parameters)
	spec := NewSpec(p.Problem, m, Options{Batch: batch, Parameters: all, Sampling: "uniform"})
	spec.Seed, spec.Steps = 1, 300
	return spec
}

// changed returns a spec with other options.
func changed(spec *Spec, change func(*Options)) *Spec {
	options := spec.options
	change(&options)
	other := NewSpec(spec.problem, spec.Method, options)
	other.Seed, other.Steps = spec.Seed, spec.Steps
	return other
}

// on returns the same spec for another problem.
func on(p *Problem, spec *Spec) *Spec {
	other := *spec
	other.problem = p.Problem
	return changed(&other, func(*Options) {})
}

func scheduled(spec *Spec, steps int64) *Spec {
	spec = changed(spec, func(o *Options) { o.Schedule = method.Schedule{Shape: "cosine", Warmup: 10 / float64(steps)} })
	spec.Steps = steps
	return spec
}

func declined(spec *Spec, lane Lane) string {
	return cmp.Or(spec.Plan.Decline(lane.Eta, lane.Beta), spec.Decline(lane))
}

func advance(t testing.TB, pack *Pack, until int64) *Pack {
	if _, err := pack.Advance(t.Context(), until, Logging{}); err != nil {
		t.Fatal(err)
	}
	return pack
}

func weights(pack *Pack, lane int) []float64 {
	iterate := pack.Iterate()
	return iterate.Weights(lane)
}

// difference is the greatest difference, relative to the greatest entry.
func difference(got, want []float64) float64 {
	var worst, size float64
	for j := range want {
		worst = max(worst, math.Abs(got[j]-want[j]))
		size = max(size, math.Abs(want[j]))
	}
	return worst / max(size, 1e-300)
}

func usualLane(spec *Spec) Lane {
	eta, beta := spec.Plan.Complete(math.NaN(), math.NaN())
	return Lane{eta, beta}
}

var rowModels = []*problem.Model{problem.Linear, problem.Logistic, problem.Poisson}

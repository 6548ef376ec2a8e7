package engine

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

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
	return solved(t, problem.Spec{Model: model, Rows: 300, Features: 1200, Density: 0.004, Noise: noiseFor(model), L2: weight(l2), L1: weight(l1)})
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
	return Prepare(&problem.Problem{Model: p.Model, Data: data, L2: p.L2, L1: p.L1, Baseline: p.Baseline, Record: p.Record}, p.k)
}

func specFor(p *Problem, name string, batch int, parameters map[string]float64) *Spec {
	m := method.Lookup(name)
	all := m.Defaults()
	for name, value := range parameters {
		all[name] = value
	}
	return &Spec{Method: m, Shared: NewShared(p.Problem, m, batch, all), Sampling: "uniform", Seed: 1}
}

func advance(t testing.TB, pack *Pack, until int64) *Pack {
	if _, err := pack.Advance(context.Background(), until, Logging{}); err != nil {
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
		worst, size = max(worst, math.Abs(got[j]-want[j])), max(size, math.Abs(want[j]))
	}
	return worst / max(size, 1e-300)
}

func usualLane(spec *Spec) Lane {
	s := spec.Method.Complete(*spec.setting(Lane{math.NaN(), math.NaN()}))
	return Lane{s.Eta, s.Beta}
}

// everyKind calls test with every registered method on each kind of problem that it takes.
func everyKind(t *testing.T, test func(t *testing.T, p *Problem, spec *Spec)) {
	problems := map[string]*Problem{
		"quadratic":    solved(t, problem.Spec{Model: problem.Quadratic, Features: 9, Condition: 10, Noise: 0.01}),
		"dense":        solved(t, problem.Spec{Model: problem.Linear, Rows: 80, Features: 130, Noise: 0.1, L2: weight(0.01)}),
		"dense lasso":  solved(t, problem.Spec{Model: problem.Poisson, Rows: 60, Features: 7, L1: weight(0.005)}),
		"sparse":       solved(t, problem.Spec{Model: problem.Logistic, Rows: 60, Features: 300, Density: 0.01, L2: weight(0.01)}),
		"sparse lasso": solved(t, problem.Spec{Model: problem.Logistic, Rows: 60, Features: 300, Density: 0.01, L2: weight(0.001), L1: weight(0.002)}),
	}
	for _, m := range method.All() {
		for kind, p := range problems {
			for _, batch := range []int{1, 4} {
				spec := specFor(p, m.Name, batch, nil)
				former, lane := NewFormer(p.Problem, spec, p.k), usualLane(spec)
				if batch > 1 && (m.FullBatch || p.Data == nil) || former.Decline(lane, former.Form(lane)) != "" {
					continue
				}
				t.Run(fmt.Sprintf("%s/%s/batch %d", m.Name, kind, batch), func(t *testing.T) { test(t, p, spec) })
			}
		}
	}
}

func stepsFor(spec *Spec) int64 {
	if spec.Method.FullBatch {
		return 12
	}
	return 300
}

func TestConformanceReducesTheGap(t *testing.T) {
	everyKind(t, func(t *testing.T, p *Problem, spec *Spec) {
		if spec.Method.Name == "katyusha-naive" {
			return // it can diverge at the paper's settings, which is why it is here
		}
		lane := usualLane(spec)
		pack := NewPack(p, spec, []Lane{lane})
		gap := make([]float64, pack.Width())
		// A constant step leaves plain stochastic methods in a noise ball, so look at the whole curve.
		least := math.Inf(1)
		for steps, i := spec.StepsWithin(t.Context(), 30, pack.form), int64(1); i <= 30; i++ {
			iterate := advance(t, pack, steps*i/30).Iterate()
			iterate.Gap(gap)
			least = min(least, gap[0])
		}
		if start := p.InitialGap(); !(least < start) || !(gap[0] < 10*start) {
			t.Errorf("the gap began at %g, was %g at least and ended at %g", start, least, gap[0])
		}
	})
}

// A run's bits depend on neither the kernel, its neighbours, its lane, when it is measured, nor
// whether it was saved and resumed.
func TestConformanceBitsAreItsOwn(t *testing.T) {
	everyKind(t, func(t *testing.T, p *Problem, spec *Spec) {
		lane, steps := usualLane(spec), stepsFor(spec)
		want := weights(advance(t, NewPack(p, spec, []Lane{lane}), steps), 0)
		random, former := rand.New(rand.NewPCG(1, 2)), NewFormer(p.Problem, spec, p.k)
		for _, kernel := range lanes.Available() {
			crowd := make([]Lane, 5+random.IntN(14))
			for i := range crowd {
				crowd[i] = Lane{lane.Eta * math.Pow(10, 2*random.Float64()-1.5), random.Float64()}
				if !former.Form(crowd[i]).Equal(former.Form(lane)) {
					crowd[i].Eta = lane.Eta
				}
			}
			place := random.IntN(len(crowd))
			crowd[place] = lane
			pack := NewPack(Prepare(p.Problem, kernels(t, kernel)), spec, crowd)
			for at := int64(0); at < steps/2; at += 1 + random.Int64N(steps/6) {
				weights(advance(t, pack, at), 0)
			}
			if got := weights(advance(t, pack.Narrowed([]int{0, place}), steps), 1); !floats.Same(got, want) {
				t.Errorf("%s: the weights differ by %g", kernel, difference(got, want))
			}
		}
	})
}

func TestConformanceStorageDoesNotMatter(t *testing.T) {
	everyKind(t, func(t *testing.T, p *Problem, spec *Spec) {
		if p.Data == nil || !p.Data.Train.Sparse() {
			return
		}
		runs, steps := []Lane{usualLane(spec)}, stepsFor(spec)
		got, want := weights(advance(t, NewPack(p, spec, runs), steps), 0), weights(advance(t, NewPack(densely(p), spec, runs), steps), 0)
		if d := difference(got, want); !(d < 1e-10) {
			t.Errorf("sparse and dense storage differ by %g", d)
		}
	})
}

func TestConformanceBasisDoesNotMatter(t *testing.T) {
	everyKind(t, func(t *testing.T, p *Problem, spec *Spec) {
		unturned, runs, steps := *spec, []Lane{usualLane(spec)}, stepsFor(spec)
		unturned.Unturned = true
		pack := NewPack(p, spec, runs)
		if pack.eigenbasis == nil {
			return
		}
		got, want := advance(t, pack, steps).Iterate(), advance(t, NewPack(p, &unturned, runs), steps).Iterate()
		gaps := [2][]float64{make([]float64, pack.Width()), make([]float64, pack.Width())}
		got.Gap(gaps[0])
		want.Gap(gaps[1])
		if d, e := difference(got.Weights(0), want.Weights(0)), difference(gaps[0], gaps[1]); !(d < 1e-12 && e < 1e-9) {
			t.Errorf("in the eigenbasis the weights differ by %g and the gap by %g", d, e)
		}
	})
}

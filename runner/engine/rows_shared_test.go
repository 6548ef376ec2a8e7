package engine

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"tracker/runner/dataset"
	"tracker/runner/engine/sampling"
	"tracker/runner/problem"
)

// spelledOut returns a problem whose rows are the first so many that a spec draws.
func spelledOut(p *Problem, spec *Spec, count int) *Problem {
	rows := make([]int32, count)
	all := &sampling.Batch{}
	stream := spec.stream(spec.Seed)
	stream.Fill(rows, 0)
	all.Gather(p.train, rows, false)
	data := &dataset.Dataset{Train: all.Examples}
	return Prepare(&problem.Problem{
		Model: p.Model, Data: data, L2: p.L2, L1: p.L1, Baseline: p.Baseline, Record: p.Record,
	}, p.k)
}

func TestACountedBatchTakesTheStepOfItsRows(t *testing.T) {
	const batch, steps = 150, 3
	for _, s := range []problem.Spec{
		{Model: problem.Linear, Rows: 70, Features: 5, Noise: 0.1},
		{Model: problem.Logistic, Rows: 11, Features: 30, Intercept: true, L2: weight(0.01)},
		{Model: problem.Poisson, Rows: 130, Features: 5, L1: weight(0.01)},
		{Model: problem.Logistic, Rows: 20, Features: 900, Density: 0.01, L2: weight(0.01)},
		{Model: problem.Logistic, Rows: 20, Features: 900, Density: 0.01, L1: weight(0.001)},
	} {
		p := solved(t, s)
		for i, kind := range slices.Repeat([]string{"sgd", "adam", "sppam", "joint", "normalised-proximal"}, 3) {
			spec := specFor(p, map[bool]string{false: kind, true: "sppam"}[kind == "joint"], batch, nil)
			order := []string{"uniform", "shuffle", "cyclic"}[i%3]
			spec = changed(spec, func(o *Options) { o.Joint, o.Sampling = kind == "joint", order })
			long := spelledOut(p, spec, batch*steps)
			inOrder := NewSpec(long.Problem, spec.Method, spec.options)
			inOrder.options.Sampling = "cyclic"
			for _, eta := range []float64{0.3, -0.1} {
				lane := Lane{Eta: eta, Beta: 0.5}
				if spec.Decline(lane) != "" {
					continue
				}
				got := advance(t, NewPack(p, spec, []Lane{lane}), steps)
				want := advance(t, NewPack(long, inOrder, []Lane{lane}), steps)
				d := difference(weights(got, 0), weights(want, 0))
				e := difference(got.trace.LastLosses(), want.trace.LastLosses())
				if !spec.counted() || inOrder.counted() || !(d < 1e-10 && e < 1e-10) {
					t.Errorf("%s: the weights differ by %g and the loss by %g",
						fmt.Sprint(s.Model, s.Features, kind, order, eta), d, e)
				}
			}
		}
	}
}

// Whole passes make every correction vanish, and leave gradient descent.
func TestCountedCorrectionsCancel(t *testing.T) {
	for _, density := range []float64{0, 0.01} {
		p := solved(t, problem.Spec{Model: problem.Logistic, Rows: 20, Features: 400, Density: density, L2: weight(0.01)})
		runs := []Lane{{Eta: 0.5}}
		want := weights(advance(t, NewPack(p, specFor(p, "gd", 0, nil), runs), 5), 0)
		for _, name := range []string{"saga", "svrg"} {
			spec := specFor(p, name, 2000, map[string]float64{"epoch": 300})
			spec = changed(spec, func(o *Options) { o.Sampling = "shuffle" })
			d := difference(weights(advance(t, NewPack(p, spec, runs), 5), 0), want)
			if !(d < 1e-12) {
				t.Errorf("%s at density %g differs from gd by %g", name, density, d)
			}
		}
	}
}

func TestAHugeBatchTakesLittleMemoryAndCanBeInterrupted(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, density := range []float64{0, 0.02} {
		p := solved(t, problem.Spec{Model: problem.Linear, Rows: 20, Features: 200, Density: density})
		for i, name := range []string{"sgd", "saga", "sppam", "sppam"} {
			spec := specFor(p, name, 2_000_000, nil)
			spec = changed(spec, func(o *Options) { o.Joint = i == 3 })
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			pack := advance(t, NewPack(p, spec, slices.Repeat([]Lane{{Eta: 0.1, Beta: 0.5}}, 8)), 1)
			runtime.ReadMemStats(&after)
			bytes := after.TotalAlloc - before.TotalAlloc
			if bytes > 4<<20 {
				t.Errorf("%s at density %g took %d bytes", name, density, bytes)
			}
			if _, err := pack.Advance(ended, 2, Logging{}); !errors.Is(err, context.Canceled) {
				t.Errorf("%s went on after an interruption: %v", name, err)
			}
		}
	}
}

func TestDrawsAheadAreThoseOfTheStream(t *testing.T) {
	stream := sampling.NewStream("shuffle", 5, 37)
	random := rand.New(rand.NewPCG(1, 2))
	whole := make([]int32, 15_000)
	stream.Fill(whole, 0)
	d := draws{Stream: sampling.NewStream("shuffle", 5, 37)}
	for at := 0; at < len(whole)-1000; {
		count := 1 + random.IntN(700)
		rows, _ := d.from(int64(at), count)
		if !slices.Equal(rows[:count], whole[at:][:count]) {
			t.Fatalf("the rows from %d differ", at)
		}
		at += count
	}
}

package engine

import (
	"fmt"
	"testing"

	"tracker/runner/problem"
)

// BenchmarkStep times a full pack of every method on every kind of problem. Its unit of work is one
// stored value of one row, in one run; snapshots are counted as the rows that they read.
func BenchmarkStep(b *testing.B) {
	shapes := map[string]problem.Spec{
		"dense":  {Rows: 3000, Features: 70, Scale: "rows"},
		"sparse": {Rows: 3000, Features: 5000, Density: 0.006, Scale: "rows"},
	}
	for _, storage := range []string{"dense", "sparse"} {
		for _, model := range rowModels {
			for _, l1 := range []float64{0, 1e-4} {
				b.Run(fmt.Sprintf("%s/%s/l1=%g", storage, model, l1), func(b *testing.B) {
					s := shapes[storage]
					s.Model = model
					s.L2 = weight(1e-4)
					s.L1 = weight(l1)
					benchmarkMethods(b, solved(b, s))
				})
			}
		}
	}
}

func benchmarkMethods(b *testing.B, p *Problem) {
	for _, m := range testedMethods() {
		if m.FullBatch {
			b.Run(m.Name+"/all", func(b *testing.B) { benchmarkPack(b, p, specOf(p, m, 0, nil)) })
			continue
		}
		for _, batch := range []int{1, 10, 256} {
			spec := specOf(p, m, batch, nil)
			b.Run(fmt.Sprint(m.Name, "/", batch), func(b *testing.B) { benchmarkPack(b, p, spec) })
			if m.Implicit && batch > 1 {
				joint := changed(spec, func(o *Options) { o.Joint = true })
				b.Run(fmt.Sprint(m.Name, "/", batch, "-joint"), func(b *testing.B) { benchmarkPack(b, p, joint) })
			}
			if batch == 1 {
				b.Run(m.Name+"/1-cosine", func(b *testing.B) { benchmarkPack(b, p, scheduled(spec, 1e12)) })
			}
		}
	}
}

func benchmarkPack(b *testing.B, p *Problem, spec *Spec) {
	runs := make([]Lane, spec.PackWidth(spec.Form(usualLane(spec)), p.k))
	for i := range runs {
		runs[i] = usualLane(spec)
		runs[i].Eta *= float64(i+1) / float64(len(runs))
		if spec.Form(runs[i]) != spec.Form(runs[0]) { // it would go to another pack
			runs[i] = runs[i-1]
		}
	}
	pack := advance(b, NewPack(p, spec, runs), 1)
	start := pack.Work
	for b.Loop() {
		advance(b, pack, pack.Iteration+int64(max(1, 500/spec.Shared.Batch)))
	}
	values := float64(pack.Work-start) * float64(len(p.Data.Train.Values)) / float64(p.Data.Train.Rows)
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/values/float64(len(runs)), "ns/value")
}

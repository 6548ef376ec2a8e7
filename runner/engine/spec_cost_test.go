package engine

import (
	"runtime"
	"testing"

	"tracker/runner/problem"
)

func TestLaneBytesCoversAPackWhoseRunsDiverge(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	p := solved(t, problem.Spec{
		Model: problem.Logistic, Rows: 100, Features: 200000, Density: 0.004, L2: weight(0.01), L1: weight(1e-6),
	})
	// These belong to the problem.
	p.gap()
	p.snapshotAtZero()
	for _, name := range []string{"sgd", "svrg", "sgdm", "sppam", "adam", "katyusha", "sarah", "sharpness-aware"} {
		for _, batch := range []int{1, 4} {
			spec := specFor(p, name, batch, nil)
			lane := usualLane(spec)
			before := heap()
			pack := NewPack(p, spec, []Lane{lane, lane, lane, lane})
			advance(t, pack, 210)
			trace, _ := pack.Advance(t.Context(), 212, Logging{Every: 1, Before: 212, Distances: true})
			if len(trace.Divergences) == 0 {
				t.Fatal("no run diverged")
			}
			iterate := pack.Iterate()
			iterate.GradientNorm(make([]float64, pack.Width()))
			used := heap() - before
			estimate := int64(pack.Width()) * spec.LaneBytes(spec.Form(lane), p.k)
			if used > estimate*115/100 { // it leaves out what the lanes share
				t.Errorf("%s, batch %d: the pack takes %d bytes, but the estimate is %d", name, batch, used, estimate)
			}
			runtime.KeepAlive(pack)
		}
	}
}

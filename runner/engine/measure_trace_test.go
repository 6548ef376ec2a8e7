package engine

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/record"
)

// spread gives runs of one form, with steps from far too short to far too long.
func spread(p *Problem, spec *Spec, count int) []Lane {
	usual := usualLane(spec)
	runs := slices.Repeat([]Lane{usual}, count)
	for i := range runs {
		runs[i].Eta *= math.Pow(30, 1-float64(i%5)/2)
		if spec.Form(runs[i]) != spec.Form(usual) {
			runs[i] = usual
		}
	}
	return runs
}

// A trace has the bits of stopping at each logged iterate to measure it.
func TestConformanceTraceIsWhatStoppingShows(t *testing.T) {
	var memory Memory
	divergences := 0
	everyKind(t, func(t *testing.T, p *Problem, spec *Spec) {
		for i, count := range []int{1, 3, 19} {
			runs := spread(p, spec, count)
			log := Logging{
				Every: int64(3 - i), Before: stepsFor(spec), Distances: true,
				DivergenceLimit: 1.01 * p.OptimumLength * p.OptimumLength,
			}
			pack := memory.NewPack(p, spec, runs)
			stopping := NewPack(p, spec, runs)
			width := pack.Width()
			diverged := map[int]bool{}
			for pack.Iteration < log.Before {
				trace, _ := pack.Advance(t.Context(), min(log.Before, pack.Iteration+TraceLength-1), log)
				var want []Divergence
				for at, tick := range trace.Ticks {
					stopped, _ := stopping.Advance(t.Context(), (stopping.Iteration/log.Every+1)*log.Every, Logging{})
					iterate := stopping.Iterate()
					distances := make([]float64, width)
					iterate.SquaredDistance(distances)
					if tick != (record.Tick{Iteration: stopping.Iteration, Work: stopping.Work}) ||
						!floats.Same(trace.Losses[at*width:][:width], stopped.LastLosses()) ||
						!floats.Same(trace.Distances[at*width:][:width], distances) {
						t.Fatalf("%d runs: the trace differs at %+v", count, tick)
					}
					for lane, distance := range distances {
						if !(distance <= log.DivergenceLimit) && !diverged[lane] {
							diverged[lane] = true
							want = append(want, Divergence{lane, at})
							stored := trace.Diverged()
							if !floats.Same(stored.Weights(lane), iterate.Weights(lane)) {
								t.Fatalf("%d runs: lane %d did not keep the iterate at which it diverged", count, lane)
							}
						}
					}
				}
				divergences += len(want)
				if len(trace.Divergences) != len(want) ||
					slices.ContainsFunc(want, func(e Divergence) bool { return !slices.Contains(trace.Divergences, e) }) {
					t.Fatalf("%d runs: the divergences are %v, want %v", count, trace.Divergences, want)
				}
			}
			last := (log.Before - 1) / log.Every * log.Every
			if stopping.Iteration != last {
				t.Errorf("%d runs: the trace ends at %d, want %d", count, stopping.Iteration, last)
			}
		}
	})
	if divergences == 0 {
		t.Error("no run diverged")
	}
}

func TestConformanceHeldIteratesMeasureTheSame(t *testing.T) {
	measure := func(it *Iterate, width int) (gaps, norms []float64) {
		gaps, norms = make([]float64, it.Width()), make([]float64, it.Width())
		it.Gap(gaps)
		it.GradientNorm(norms)
		return gaps[:width], norms[:width]
	}
	everyKind(t, func(t *testing.T, p *Problem, spec *Spec) {
		for _, count := range []int{1, 3, 7} {
			pack := NewPack(p, spec, spread(p, spec, count))
			var gaps, norms []float64
			for pack.HoldCapacity() > 0 && pack.Iteration < 11 {
				iterate := advance(t, pack, pack.Iteration+1).Iterate()
				gap, norm := measure(&iterate, count)
				gaps, norms = append(gaps, gap...), append(norms, norm...)
				iterate.Hold()
			}
			if len(pack.tiles) > 1 {
				continue
			}
			following := NewPack(p, spec, pack.lanes[:count])
			for following.Iteration < pack.Iteration {
				log := Logging{Every: 1, Before: math.MaxInt64, Distances: true, Hold: true}
				if _, err := following.Advance(t.Context(), pack.Iteration, log); err != nil {
					t.Fatal(err)
				}
			}
			for _, pack := range []*Pack{pack, following} {
				held, _ := pack.Held()
				heldGaps, heldNorms := measure(&held, len(gaps))
				if pack.Iteration < 4 || !floats.Same(heldGaps, gaps) || !floats.Same(heldNorms, norms) {
					t.Errorf("%d runs, %d iterates: held, the gaps are %v, want %v", count, pack.Iteration, heldGaps, gaps)
				}
			}
		}
	})
}

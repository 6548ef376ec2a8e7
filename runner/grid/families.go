package grid

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"tracker/runner/method"
	"tracker/runner/problem"
	"tracker/runner/record"
)

// expand crosses the sweeps with their problems and methods, once it has counted that they fit.
func (r *reader) expand(g *Grid, sweeps []sweep) {
	total := 0.0
	swept := map[*method.Method]bool{}
	places := make([]string, len(sweeps))
	for i := range sweeps {
		for p := range sweeps[i].pairs(g.Problems) {
			total += p.runs()
		}
		if total > MaxRuns {
			r.fail(sweeps[i].table,
				"a grid may have at most %s runs, and this sweep brings it to %s; use fewer values or seeds, or split the grid",
				humanize.Comma(MaxRuns), humanize.Commaf(total))
			return
		}
		for _, m := range sweeps[i].methods {
			g.Overlaps, swept[m] = g.Overlaps || swept[m], true
		}
		places[i] = r.where(sweeps[i].table.line)
	}
	g.Runs = int(total)
	g.FreshSeed = freshSeed(sweeps)
	g.Families = func(yield func(Family) bool) {
		for i := range sweeps {
			for p := range sweeps[i].pairs(g.Problems) {
				f := Family{
					Where: places[i], Problem: p.problem, Method: p.method, Settings: p.settings, Etas: p.etas, Betas: p.betas,
				}
				f.Settings.Tolerance = toleranceOn(&g.Problems[p.problem], f.Settings.Tolerance)
				if !p.families(f, p.method.ParameterNames(), yield) {
					return
				}
			}
		}
	}
}

// freshSeed follows from the grid's first seed, so that a grid with other seeds is an independent trial
// of the answer, while one with more seeds or settings can use the confirmation runs that it has.
func freshSeed(sweeps []sweep) int64 {
	const start, block, blocks = 1e9, record.ConfirmationSeeds, 1e9 / record.ConfirmationSeeds
	used := map[int64]bool{}
	for _, s := range sweeps {
		for _, seed := range s.seeds.list {
			used[seed/block] = true
		}
	}
	fresh := start/block + sweeps[0].seeds.At(0)%blocks
	for used[fresh] {
		fresh++
	}
	return fresh * block
}

// pair is one method of a sweep on one problem. Its axes hold only the values that make a difference.
type pair struct {
	*sweep
	problem int
	method  *method.Method
	noisy   bool // it is random even where it samples no rows

	betas     []float64
	samplings []string
	steps     []batchStep
}

// batchStep joins two axes, since the implicit steps differ only above batch 1.
type batchStep struct {
	batch    int
	implicit string
}

func (s *sweep) pairs(specs []problem.Spec) iter.Seq[pair] {
	chosen := distinct(slices.Concat(s.problems...))
	if s.problems == nil {
		for i := range specs {
			chosen = append(chosen, i)
		}
	}
	var explicit, implicit []batchStep
	for _, batch := range s.batches {
		explicit = append(explicit, batchStep{batch: int(batch)})
		if batch == 1 {
			implicit = append(implicit, batchStep{batch: 1})
			continue
		}
		for _, reading := range s.implicits {
			implicit = append(implicit, batchStep{int(batch), reading})
		}
	}
	return func(yield func(pair) bool) {
		for _, i := range chosen {
			for _, m := range s.methods {
				p := pair{sweep: s, problem: i, method: m, betas: s.betas, samplings: s.samplings, steps: explicit}
				if !m.Momentum {
					p.betas = []float64{math.NaN()}
				}
				if m.FullBatch || specs[i].Model.Rowless {
					p.samplings = []string{""}
					p.steps = []batchStep{{}}
					p.noisy = !m.FullBatch && specs[i].Noise > 0
				} else if m.Implicit {
					p.steps = implicit
				}
				p.noisy = p.noisy || specs[i].DrawsStart()
				if !yield(p) {
					return
				}
			}
		}
	}
}

func (p pair) random(sampling string) bool {
	return p.noisy || sampling == "uniform" || sampling == "shuffle"
}

func (p pair) values(parameter string) []float64 {
	if given, ok := p.parameters[parameter]; ok {
		return given
	}
	return []float64{p.method.Parameters[parameter]}
}

// runs counts in floating point, which cannot overflow.
func (p pair) runs() float64 {
	runs := 0.0
	for _, sampling := range p.samplings {
		if p.random(sampling) {
			runs += float64(p.seeds.Count())
		} else {
			runs++
		}
	}
	for parameter := range p.method.Parameters {
		runs *= float64(len(p.values(parameter)))
	}
	runs *= float64(len(p.shapes)) * float64(len(p.warmups))
	return runs * float64(len(p.steps)) * float64(len(p.etas)) * float64(len(p.betas))
}

var unseeded = Seeds{list: []int64{record.NoSeed}}

// families yields f at each value of the given parameters, then of the schedule, the batch and the sampling.
func (p pair) families(f Family, parameters []string, yield func(Family) bool) bool {
	if len(parameters) > 0 {
		earlier := f.Settings.Parameters
		for _, v := range p.values(parameters[0]) {
			f.Settings.Parameters = map[string]float64{parameters[0]: v}
			maps.Copy(f.Settings.Parameters, earlier)
			if !p.families(f, parameters[1:], yield) {
				return false
			}
		}
		return true
	}
	for _, shape := range p.shapes {
		for _, warmup := range p.warmups {
			f.Settings.Schedule = method.Schedule{Shape: shape, Warmup: warmup}
			if shape == "constant" {
				f.Settings.Schedule.Shape = ""
			}
			if !p.sampled(f, yield) {
				return false
			}
		}
	}
	return true
}

func (p pair) sampled(f Family, yield func(Family) bool) bool {
	for _, step := range p.steps {
		for _, sampling := range p.samplings {
			f.Settings.Batch = step.batch
			f.Settings.Implicit = step.implicit
			f.Settings.Sampling = sampling
			f.Seeds = unseeded
			if p.random(sampling) {
				f.Seeds = p.seeds
			}
			if !yield(f) {
				return false
			}
		}
	}
	return true
}

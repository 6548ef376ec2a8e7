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

// families crosses the sweeps with their problems and methods, once it has counted that they fit.
func (r *reader) families(sweeps []sweep, specs []problem.Spec) []Family {
	total := 0.0
	for i := range sweeps {
		for p := range sweeps[i].pairs(specs) {
			total += p.runs()
		}
		if total > MaxRuns {
			r.fail(sweeps[i].table, "a grid may have at most %s runs, and this sweep brings it to %s; use fewer values or seeds, or split the grid",
				humanize.Comma(MaxRuns), humanize.Commaf(total))
			return nil
		}
	}
	var families []Family
	for i := range sweeps {
		where := r.where(sweeps[i].table.line)
		for p := range sweeps[i].pairs(specs) {
			families = append(families, p.families(where)...)
		}
	}
	return families
}

// pair is one method of a sweep on one problem. Its axes hold only the values that make a difference.
type pair struct {
	*sweep
	problem int
	method  *method.Method
	noisy   bool // it is random even though it samples no rows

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
				if m.FullBatch || specs[i].Model == problem.Quadratic {
					p.samplings, p.steps = []string{""}, []batchStep{{}}
					p.noisy = !m.FullBatch && specs[i].Noise > 0
				} else if m.Implicit {
					p.steps = implicit
				}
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

func (p pair) values(parameter method.Parameter) []float64 {
	if given, ok := p.parameters[parameter.Name]; ok {
		return given
	}
	return []float64{parameter.Default}
}

// runs counts in floating point, which cannot overflow.
func (p pair) runs() float64 {
	runs := 0.0
	for _, sampling := range p.samplings {
		if p.random(sampling) {
			runs += float64(p.seeds.count())
		} else {
			runs++
		}
	}
	for _, parameter := range p.method.Parameters {
		runs *= float64(len(p.values(parameter)))
	}
	return runs * float64(len(p.steps)) * float64(len(p.etas)) * float64(len(p.betas))
}

func (p pair) families(where string) []Family {
	all := []Family{{Where: where, Problem: p.problem, Method: p.method, Settings: p.settings, Etas: p.etas, Betas: p.betas}}
	for _, parameter := range p.method.Parameters {
		all = cross(all, p.values(parameter), func(f *Family, v float64) {
			own := map[string]float64{parameter.Name: v}
			maps.Copy(own, f.Settings.Parameters)
			f.Settings.Parameters = own
		})
	}
	all = cross(all, p.steps, func(f *Family, s batchStep) { f.Settings.Batch, f.Settings.Implicit = s.batch, s.implicit })
	return cross(all, p.samplings, func(f *Family, sampling string) {
		f.Settings.Sampling, f.Seeds = sampling, []int64{record.NoSeed}
		if p.random(sampling) {
			f.Seeds = p.seeds.all()
		}
	})
}

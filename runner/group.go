package runner

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"tracker/runner/engine"
	"tracker/runner/grid"
	"tracker/runner/record"
)

// family is a grid's family on its solved problem.
type family struct {
	*grid.Family
	problem  *engine.Problem
	unseeded *engine.Spec
	costs    engine.Costs
	// laneBytes is the memory that each run of a pack takes.
	laneBytes int64
	packWidth int
}

// group is runs that differ only in η and β, and so read the same rows. A pack may also join
// the runs of several seeds: see mixSeeds.
type group struct {
	*family
	spec     *engine.Spec
	schedule schedule
	first    int   // the index of its first η and β
	runs     []run // nil until it is cut into packs
}

type run struct {
	key                 record.Key // see identifier
	index               int
	seed                int64
	typedEta, typedBeta float64
}

func (p *Plan) newFamily(from grid.Family) *family {
	f := &family{Family: &from, problem: p.prepared[from.Problem]}
	s := from.Settings
	f.unseeded = engine.NewSpec(f.problem.Problem, f.Method, engine.Options{
		Batch: s.Batch, Parameters: s.Parameters, Schedule: s.Schedule, Joint: s.Implicit == "joint", Sampling: s.Sampling,
		OwnBasis: slices.Contains(s.Metrics, record.Nonzeros),
	})
	// What is logged must not depend on the runs' own η and β.
	spec := f.unseeded
	typical := f.unseeded.Form(engine.Lane{Eta: 1e-9 / (1 + f.problem.L2), Beta: 0.5})
	f.costs = spec.Costs(typical)
	f.laneBytes = spec.LaneBytes(typical, p.kernels)
	f.packWidth = spec.PackWidth(typical, p.kernels)
	if slices.Contains(s.Metrics, record.Sharpness) {
		const vectors = 3 // of Lanczos's method
		f.costs.Evaluation *= engine.SharpnessCost
		f.laneBytes += 8 * vectors * int64(f.problem.Dimension())
	}
	return f
}

// newGroup gives the wrong schedule if ctx ends. Where epochs differ in length, the steps within a budget
// are counted an epoch at a time. A long count is made once, by NewPlan, where it can be interrupted.
func (p *Plan) newGroup(ctx context.Context, f *family, seed int64, first int) *group {
	const manyPasses = 300
	spec := *f.unseeded
	spec.Seed = seed
	steps := cmp.Or(f.Settings.Iterations, p.counted[first])
	if steps == 0 {
		steps = spec.StepsWithin(ctx, f.Settings.Passes)
		if f.Settings.Passes > manyPasses && !spec.Plan.HasEqualEpochs() {
			p.counted[first] = steps
		}
	}
	spec.Steps = steps
	schedule := f.newSchedule(steps, f.Settings.LogEvery, f.Settings.EvaluateEvery)
	return &group{family: f, spec: &spec, first: first, schedule: schedule}
}

// lane returns the numbers that a run uses.
func (f *family) lane(spec *engine.Spec, r run) engine.Lane {
	eta := r.typedEta
	if f.Settings.EtaUnit != "" {
		eta /= spec.Shared.L
	}
	eta, beta := spec.Plan.Complete(eta, r.typedBeta)
	return engine.Lane{Eta: eta, Beta: beta}
}

// groups yields, in the grid's order, each group that has chosen runs, and their number.
func (p *Plan) groups(chosen runSet) iter.Seq2[*group, int] {
	return func(yield func(*group, int) bool) {
		first := 0
		for from := range p.grid.Families {
			var f *family
			size := len(from.Etas) * len(from.Betas)
			for i := range from.Seeds.Count() {
				count := chosen.count(first, first+size)
				if count > 0 {
					if f == nil {
						f = p.newFamily(from)
					}
					if !yield(p.newGroup(context.Background(), f, from.Seeds.At(i), first), count) {
						return
					}
				}
				first += size
			}
		}
	}
}

// among yields the group's chosen runs, without their keys.
func (g *group) among(chosen runSet) iter.Seq[run] {
	return func(yield func(run) bool) {
		index := g.first
		for _, eta := range g.Etas {
			for _, beta := range g.Betas {
				if chosen.has(index) && !yield(run{index: index, seed: g.spec.Seed, typedEta: eta, typedBeta: beta}) {
					return
				}
				index++
			}
		}
	}
}

// with returns the group with other runs.
func (g group) with(runs []run) *group {
	g.runs = runs
	return &g
}

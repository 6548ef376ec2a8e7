// Package runner plans the runs of a grid, cuts them into packs, and computes and measures them.
package runner

import (
	"iter"

	"tracker/runner/engine"
	"tracker/runner/grid"
	"tracker/runner/lanes"
	"tracker/runner/method"
	"tracker/runner/problem"
	"tracker/runner/record"
)

// Plan is the distinct runs of a grid that make sense, and which of them are left to compute.
type Plan struct {
	Problems []*problem.Problem
	LeftOut  []string // what makes no sense or is there twice, and why

	kernels *lanes.Kernels
	groups  []*group
	wanted  []*group // the part of groups that is this process's to compute
	missing []*group // the part of wanted that is not stored
}

// family is a grid's family on its solved problem.
type family struct {
	*grid.Family
	problem  *engine.Problem
	settings string // as JSON
	costs    engine.Costs
	// laneBytes is the memory that each run of a pack takes.
	laneBytes int64
}

// group is runs that differ only in η and β, and so read the same rows.
type group struct {
	*family
	spec     *engine.Spec
	schedule schedule
	runs     []run
}

type run struct {
	key                 record.Key
	typedEta, typedBeta float64
}

// with returns the group with other runs.
func (g group) with(runs []run) *group {
	g.runs = runs
	return &g
}

// lane returns the numbers that a run uses.
func (f *family) lane(spec *engine.Spec, r run) engine.Lane {
	setting := method.Setting{Shared: spec.Shared, Eta: r.typedEta, Beta: r.typedBeta}
	if f.Settings.EtaUnit != "" {
		setting.Eta /= setting.L
	}
	setting = f.Method.Complete(setting)
	return engine.Lane{Eta: setting.Eta, Beta: setting.Beta}
}

// Runs yields the record of every run in the grid.
func (p *Plan) Runs() iter.Seq[record.Run] {
	return func(yield func(record.Run) bool) {
		for _, g := range p.groups {
			for _, r := range g.runs {
				lane := g.lane(g.spec, r)
				scaled := lane.Eta * g.spec.Shared.L
				if g.Settings.EtaUnit != "" {
					scaled = r.typedEta
				}
				if !yield(record.Run{
					Key: r.key, Problem: g.problem.Record.Key, Method: g.Method.Name,
					TypedEta: r.typedEta, TypedBeta: r.typedBeta, Eta: lane.Eta, EtaScaled: scaled, Beta: lane.Beta,
					Batch: g.Settings.Batch, Seed: g.spec.Seed, Settings: g.settings,
				}) {
					return
				}
			}
		}
	}
}

// ProblemRecords returns the record of each problem that has runs.
func (p *Plan) ProblemRecords() (records []record.Problem) {
	for _, solved := range p.Problems {
		records = append(records, solved.Record)
	}
	return records
}

// Missing returns the keys of the runs that are left to compute.
func (p *Plan) Missing() []record.Key { return keysOf(p.missing) }

func keysOf(groups []*group) (keys []record.Key) {
	for _, g := range groups {
		for _, r := range g.runs {
			keys = append(keys, r.key)
		}
	}
	return keys
}

// Skip takes out of Missing the runs that done marks, in the same order.
func (p *Plan) Skip(done []bool) {
	var missing []*group
	for _, g := range p.missing {
		var runs []run
		for i, r := range g.runs {
			if !done[i] {
				runs = append(runs, r)
			}
		}
		if done = done[len(g.runs):]; len(runs) > 0 {
			missing = append(missing, g.with(runs))
		}
	}
	p.missing = missing
}

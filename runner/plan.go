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
// It is for one goroutine.
type Plan struct {
	Problems []*problem.Problem
	LeftOut  []string // what makes no sense or is there twice, and why

	grid       *grid.Grid
	prepared   []*engine.Problem // for each of the grid's problems
	kernels    *lanes.Kernels
	identifier identifier
	counted    map[int]int64 // the steps of groups with many epochs, by first index

	all     runSet
	wanted  runSet // the part of all that is this process's to compute
	missing runSet // the part of wanted that is not stored

	found  map[familyKey]*grid.Family // see findFamilies
	stages map[int]record.Stage       // by index, in a plan of confirmation
}

// runs yields the chosen runs with their keys, in the grid's order.
func (p *Plan) runs(chosen runSet) iter.Seq2[*group, run] {
	return func(yield func(*group, run) bool) {
		for g := range p.groups(chosen) {
			identity := p.identifier.of(g, g.spec.Seed)
			for r := range g.among(chosen) {
				r.key = identity.key(r)
				if !yield(g, r) {
					return
				}
			}
		}
	}
}

// Runs yields the record of every run in the grid.
func (p *Plan) Runs() iter.Seq[record.Run] {
	return func(yield func(record.Run) bool) {
		var last *family
		var settings string
		rules := map[*method.Method]*record.Rule{}
		for g, r := range p.runs(p.all) {
			if g.family != last {
				last = g.family
				settings = g.Settings.JSON()
			}
			if rules[g.Method] == nil {
				rules[g.Method] = grid.RuleOf(g.Method)
			}
			lane := g.lane(g.spec, r)
			scaled := lane.Eta * g.spec.Shared.L
			if g.Settings.EtaUnit != "" {
				scaled = r.typedEta
			}
			if !yield(record.Run{
				Key: r.key, Problem: g.problem.Record.Key, Method: g.Method.Name, Rule: rules[g.Method],
				TypedEta: r.typedEta, TypedBeta: r.typedBeta, Eta: lane.Eta, EtaScaled: scaled, Beta: lane.Beta,
				Batch: g.Settings.Batch, Seed: g.spec.Seed, Settings: settings, Stage: p.stages[r.index],
			}) {
				return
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

// Skip leaves out of what is to compute the runs that stored marks. It asks about some at a time.
func (p *Plan) Skip(stored func([]record.Key) ([]bool, error)) error {
	const mostKeys = 1 << 15
	var keys []record.Key
	var asked []int
	ask := func() error {
		done, err := stored(keys)
		for i := range done {
			if done[i] {
				p.missing.remove(asked[i])
			}
		}
		keys, asked = keys[:0], asked[:0]
		return err
	}
	for _, r := range p.runs(p.missing) {
		keys, asked = append(keys, r.key), append(asked, r.index)
		if len(keys) == mostKeys {
			if err := ask(); err != nil {
				return err
			}
		}
	}
	return ask()
}

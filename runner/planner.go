package runner

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tracker/runner/engine"
	"tracker/runner/grid"
	"tracker/runner/lanes"
	"tracker/runner/problem"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// NewPlan loads and solves a grid's problems and lists its runs.
func NewPlan(ctx context.Context, g *grid.Grid, kernels *lanes.Kernels, known Solutions) (*Plan, error) {
	problems, err := prepareProblems(ctx, g.Problems, kernels, known)
	if err != nil {
		return nil, err
	}
	return planOn(ctx, g, problems, kernels)
}

// planOn lists the runs of a grid whose problems are ready.
func planOn(ctx context.Context, g *grid.Grid, problems []*engine.Problem, kernels *lanes.Kernels) (*Plan, error) {
	p := &planner{
		Plan: &Plan{grid: g, prepared: problems, kernels: kernels,
			counted: map[int]int64{}, all: newRunSet(g.Runs)},
		listed:  map[record.Key]*problem.Problem{},
		leftOut: map[string]int{},
	}
	p.LeftOut = slices.Clone(g.Unused)
	first, where := 0, ""
	for f := range g.Families {
		p.addFamily(ctx, f, first)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		first = first + len(f.Etas)*len(f.Betas)*f.Seeds.Count()
		where = cmp.Or(where, f.Where)
	}
	for i, reason := range p.LeftOut {
		runs := p.leftOut[reason]
		if runs > 0 {
			p.LeftOut[i] = english.Plural(runs, "run", "") + " of " + reason
		}
	}
	if p.all.count(0, g.Runs) == 0 {
		return nil, mistake.Errorf("%s: no run is left to make: %w", where, errors.New(strings.Join(p.LeftOut, "; ")))
	}
	if g.Overlaps || p.hasDuplicateProblem {
		if err := p.dropRepeats(ctx); err != nil {
			return nil, err
		}
	}
	p.wanted = p.all
	p.missing = slices.Clone(p.all)
	return p.Plan, nil
}

type planner struct {
	*Plan
	listed              map[record.Key]*problem.Problem
	hasDuplicateProblem bool           // two of the problems are the same
	leftOut             map[string]int // the count of runs, by line of LeftOut
}

// addFamily adds the runs that make sense, of a family that starts at the given index.
func (p *planner) addFamily(ctx context.Context, from grid.Family, first int) {
	f := p.newFamily(from)
	sensible, count := p.sensibleRuns(f)
	if count == 0 {
		return
	}
	for i := range f.Seeds.Count() {
		g := p.newGroup(ctx, f, f.Seeds.At(i), first)
		// A run that never moves would count as stable at any η.
		if g.schedule.steps == 0 {
			p.leaveOut(f, count, fmt.Sprintf("not one step fits in passes = %g", f.Settings.Passes))
			return
		}
		for setting := range len(f.Etas) * len(f.Betas) {
			if sensible.has(setting) {
				p.all.add(first + setting)
			}
		}
		first += len(f.Etas) * len(f.Betas)
	}
	p.addProblem(f.problem.Problem)
}

// mostKeysHeld is about how many keys dropRepeats holds at once.
var mostKeysHeld = 1 << 18

// dropRepeats keeps the first of the runs that have one key. It takes a share of the keys at a time.
func (p *planner) dropRepeats(ctx context.Context) error {
	shares := p.grid.Runs/mostKeysHeld + 1
	seen := map[record.Key]struct{}{}
	for share := range shares {
		clear(seen)
		for _, r := range p.runs(p.all) {
			if int(binary.LittleEndian.Uint16(r.key[:]))%shares != share {
				continue
			}
			if _, repeated := seen[r.key]; repeated {
				p.all.remove(r.index)
			}
			seen[r.key] = struct{}{}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

// addProblem lists a problem once, under its first name.
func (p *planner) addProblem(solved *problem.Problem) {
	first := p.listed[solved.Record.Key]
	if first == nil {
		p.listed[solved.Record.Key] = solved
		p.Problems = append(p.Problems, solved)
	} else if first != solved {
		p.hasDuplicateProblem = true
		line := fmt.Sprintf("the name %s: it is the same problem as %s, which has the runs of both",
			solved.Record.Name, first.Record.Name)
		p.explain(line, 0)
	}
}

// leaveOut notes why some of a family's settings of η and β get no runs.
func (p *planner) leaveOut(f *family, settings int, reason string) {
	p.explain(fmt.Sprintf("%s on %s: %s", f.Method.Name, f.problem.Record.Name, reason), settings*f.Seeds.Count())
}

func (p *planner) explain(line string, runs int) {
	if _, said := p.leftOut[line]; !said {
		p.LeftOut = append(p.LeftOut, line)
	}
	p.leftOut[line] += runs
}

// sensibleRuns returns the family's settings of η and β that neither the method nor the engine declines.
func (p *planner) sensibleRuns(f *family) (sensible runSet, count int) {
	spec := f.unseeded
	sensible = newRunSet(len(f.Etas) * len(f.Betas))
	for i, eta := range f.Etas {
		for j, beta := range f.Betas {
			lane := f.lane(spec, run{typedEta: eta, typedBeta: beta})
			reason := ""
			if math.IsNaN(lane.Eta) && math.IsNaN(f.problem.Record.Smoothness) {
				reason = "its η needs L, which could not be estimated for this network; give eta, without eta_unit"
			} else if math.IsInf(lane.Eta, 0) || math.IsNaN(lane.Eta) {
				reason = "its η is not a finite number here"
			} else if math.IsNaN(eta) && lane.Eta <= 0 {
				reason = "its default η is not positive at this β, so give eta"
			} else {
				reason = cmp.Or(spec.Plan.Decline(lane.Eta, lane.Beta), spec.Decline(lane))
			}
			if reason == "" {
				sensible.add(i*len(f.Betas) + j)
				count++
				continue
			}
			p.leaveOut(f, 1, reason)
		}
	}
	return sensible, count
}

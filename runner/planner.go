package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tracker/runner/engine"
	"tracker/runner/grid"
	"tracker/runner/lanes"
	"tracker/runner/method"
	"tracker/runner/mistake"
	"tracker/runner/problem"
	"tracker/runner/record"
)

// NewPlan loads and solves a grid's problems and lists its runs.
func NewPlan(ctx context.Context, g *grid.Grid, kernels *lanes.Kernels, known Solutions) (*Plan, error) {
	problems, err := prepareProblems(ctx, g.Problems, kernels, known)
	if err != nil {
		return nil, err
	}
	p := &planner{Plan: &Plan{kernels: kernels}, seen: map[record.Key]bool{}, revisions: revisions{}, leftOut: map[string]int{}}
	for i := range g.Families {
		p.addFamily(ctx, &g.Families[i], problems[g.Families[i].Problem])
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	for i, reason := range p.LeftOut {
		if runs := p.leftOut[reason]; runs > 0 {
			p.LeftOut[i] = english.Plural(runs, "run", "") + " of " + reason
		}
	}
	if len(p.groups) == 0 {
		return nil, mistake.Errorf("%s: no run is left to make: %w", g.Families[0].Where, errors.New(strings.Join(p.LeftOut, "; ")))
	}
	p.wanted, p.missing = p.groups, p.groups
	return p.Plan, nil
}

type planner struct {
	*Plan
	seen      map[record.Key]bool
	revisions revisions
	leftOut   map[string]int // the count of runs, by line of LeftOut
}

func (p *planner) addFamily(ctx context.Context, from *grid.Family, solved *engine.Problem) {
	f := &family{Family: from, problem: solved, settings: from.Settings.JSON()}
	spec := engine.Spec{
		Method: f.Method, Joint: f.Settings.Implicit == "joint", Sampling: f.Settings.Sampling,
		Unturned: slices.Contains(f.Settings.Metrics, record.Nonzeros),
		Shared:   engine.NewShared(solved.Problem, f.Method, f.Settings.Batch, f.Settings.Parameters),
	}
	former := engine.NewFormer(solved.Problem, &spec, p.kernels)
	runs := p.sensibleRuns(f, &spec, former)
	if len(runs) == 0 {
		return
	}
	// What is logged must not depend on the runs' own η and β.
	typical := former.Form(engine.Lane{Eta: 1e-9 / (1 + solved.L2), Beta: 0.5})
	f.costs, f.laneBytes = former.Costs(typical), former.LaneBytes(typical)
	revision := p.revisions.of(solved.Problem, spec, p.kernels)

	for _, seed := range f.Seeds {
		seeded := spec
		seeded.Seed = seed
		steps := f.Settings.Iterations
		if steps == 0 {
			steps = seeded.StepsWithin(ctx, f.Settings.Passes, typical) // epochs may be of random length
		}
		// A run that never moves would count as stable at any η.
		if steps == 0 {
			p.leaveOut(f, len(runs), fmt.Sprintf("not one step fits in passes = %g", f.Settings.Passes))
			return
		}
		g := &group{family: f, spec: &seeded, schedule: f.newSchedule(steps, f.Settings.LogEvery, f.Settings.EvaluateEvery)}
		identity := g.identity(revision)
		for _, r := range runs {
			if r.key = identity.key(r); !p.seen[r.key] {
				p.seen[r.key], g.runs = true, append(g.runs, r)
			}
		}
		if len(g.runs) > 0 {
			p.groups = append(p.groups, g)
		}
	}
	p.addProblem(solved.Problem)
}

// addProblem lists a problem once, under its first name.
func (p *planner) addProblem(solved *problem.Problem) {
	i := slices.IndexFunc(p.Problems, func(q *problem.Problem) bool { return q.Record.Key == solved.Record.Key })
	if i < 0 {
		p.Problems = append(p.Problems, solved)
	} else if first := p.Problems[i]; first != solved {
		p.explain(fmt.Sprintf("the name %s: it is the same problem as %s, which has the runs of both", solved.Record.Name, first.Record.Name), 0)
	}
}

// leaveOut notes why some of a family's settings of η and β get no runs.
func (p *planner) leaveOut(f *family, settings int, reason string) {
	p.explain(fmt.Sprintf("%s on %s: %s", f.Method.Name, f.problem.Record.Name, reason), settings*len(f.Seeds))
}

func (p *planner) explain(line string, runs int) {
	if _, said := p.leftOut[line]; !said {
		p.LeftOut = append(p.LeftOut, line)
	}
	p.leftOut[line] += runs
}

// sensibleRuns returns the family's settings of η and β that neither the method nor the engine declines.
func (p *planner) sensibleRuns(f *family, spec *engine.Spec, former *engine.Former) (runs []run) {
	for _, eta := range f.Etas {
		for _, beta := range f.Betas {
			r := run{typedEta: eta, typedBeta: beta}
			lane, reason := f.lane(spec, r), ""
			if math.IsInf(lane.Eta, 0) || math.IsNaN(lane.Eta) {
				reason = "its η is not a finite number here"
			} else if math.IsNaN(eta) && lane.Eta <= 0 {
				reason = "its default η is not positive at this β, so give eta"
			} else if f.Method.Decline != nil {
				reason = f.Method.Decline(method.Setting{Shared: spec.Shared, Eta: lane.Eta, Beta: lane.Beta})
			}
			if reason == "" {
				reason = former.Decline(lane, former.Form(lane))
			}
			if reason == "" {
				runs = append(runs, r)
				continue
			}
			p.leaveOut(f, 1, reason)
		}
	}
	return runs
}

package runner

import (
	"context"
	"slices"

	"tracker/runner/engine"
	"tracker/runner/lanes"
	"tracker/runner/problem"
	"tracker/runner/record"
)

// Solutions finds a problem that was solved before.
type Solutions func(ctx context.Context, key record.Key) (stored record.Problem, found bool, err error)

// prepareProblems loads every problem before it solves any, so that bad data is refused early.
func prepareProblems(
	ctx context.Context, specs []problem.Spec, k *lanes.Kernels, known Solutions,
) ([]*engine.Problem, error) {
	var loader problem.Loader
	loaded := make([]*problem.Problem, len(specs))
	for i, spec := range specs {
		var err error
		if loaded[i], err = loader.Load(ctx, spec); err != nil {
			return nil, err
		}
	}
	prepared := make([]*engine.Problem, len(specs))
	for i, p := range loaded {
		stored, found, err := known(ctx, p.Record.Key)
		if err != nil {
			return nil, err
		}
		if found {
			adopt(p, stored)
		} else if err := p.Solve(ctx); err != nil {
			return nil, err
		}
		prepared[i] = engine.Prepare(p, k)
		switch {
		case found:
		case p.Network != nil:
			if err := estimateSmoothness(ctx, p, k); err != nil {
				return nil, err
			}
		default:
			p.Record.InitialGap = prepared[i].InitialGap(record.NoSeed)
		}
	}
	return prepared, nil
}

// adopt gives a problem its stored solution, since stored gaps were measured from that and new ones must be too.
// The columns keep the names that they have now.
func adopt(p *problem.Problem, stored record.Problem) {
	p.Record.Solution, p.Record.Notes = stored.Solution, stored.Notes
	if p.Data == nil || p.Network != nil {
		return
	}
	p.Record.Optimum = slices.Clone(stored.Optimum)
	for j, weight := range p.Named(p.Optimum()) {
		p.Record.Optimum[j].Name = weight.Name
	}
}

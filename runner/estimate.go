package runner

import (
	"context"

	"tracker/runner/engine"
	"tracker/runner/grid"
	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// Estimate is what a grid takes. Its seconds are those of one core with vector instructions.
type Estimate struct {
	Size
	Seconds float64
	// Confirming is what confirmation may take by default, and LeastConfirming what it needs.
	Confirming, LeastConfirming float64
}

// Estimator estimates grids that differ only in their sweeps and budgets, without solving their problems.
type Estimator struct {
	problems []*engine.Problem
	kernels  *lanes.Kernels
}

// NewEstimator takes the grids' problems, loaded and in order, and leaves them unfit to run.
func NewEstimator(loaded []*problem.Problem) (*Estimator, error) {
	kernels, err := lanes.Choose("")
	if err != nil {
		return nil, err
	}
	e := &Estimator{kernels: kernels}
	for _, p := range loaded {
		p.Record.Smoothness, p.Record.RowSmoothness = 1, 1 // the work does not depend on them
		e.problems = append(e.problems, engine.Prepare(p, kernels))
	}
	return e, nil
}

// Estimate assumes that no run ends early.
func (e *Estimator) Estimate(ctx context.Context, g *grid.Grid) (Estimate, error) {
	plan, err := planOn(ctx, g, e.problems, e.kernels)
	if err != nil {
		return Estimate{}, err
	}
	estimate := Estimate{Size: plan.sizeOf(plan.all), Seconds: plan.seconds()}
	estimate.Confirming = max(confirmingShare*estimate.Seconds, confirmingSeconds)

	efforts := plan.efforts()
	least := efforts[len(efforts)-1]
	costliest := map[methodOnProblem]float64{}
	for g := range plan.groups(plan.all) {
		choosing := float64(float64(least.Choosing) * g.seconds(float64(least.Settings)))
		seconds := choosing + float64(float64(least.Scoring)*g.seconds(1))
		who := methodOnProblem{g.Problem, g.Method.Name}
		estimate.LeastConfirming += max(0, seconds-costliest[who])
		costliest[who] = max(costliest[who], seconds)
	}
	return estimate, nil
}

package oracle

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"tracker/runner/engine"
	"tracker/runner/lanes"
	"tracker/runner/method"
	"tracker/runner/problem"
)

var ruleCount = flag.Int("rules", 250, "how many random rules each test runs")

// problems are of every kind that the engine treats in a way of its own.
func problems(t *testing.T) (all []*problem.Problem) {
	l2, l1 := problem.Penalty{Weight: 0.05}, problem.Penalty{Weight: 0.002}
	for _, s := range []problem.Spec{
		{Model: problem.Quadratic, Features: 5, Condition: 2, L2: l2},
		{Model: problem.Linear, Rows: 40, Features: 6, Noise: 0.1},
		{Model: problem.Linear, Rows: 20, Features: 130, Noise: 0.1, L2: l2},
		{Model: problem.Logistic, Rows: 23, Features: 9, L2: l2, L1: l1},
		{Model: problem.Poisson, Rows: 31, Features: 4, L2: l2},
		{Model: problem.Linear, Rows: 40, Features: 100, Density: 0.03, Noise: 0.1},
		{Model: problem.Logistic, Rows: 40, Features: 200, Density: 0.02, L2: l2, L1: l1},
		{Model: problem.Logistic, Rows: 120, Features: 3000, Density: 0.003, L2: l2},
	} {
		if !s.Model.Rowless {
			s.Scale = "rows"
		}
		p, err := problem.Load(t.Context(), s)
		if err == nil {
			err = p.Solve(t.Context())
		}
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

// trial is a random rule with a random setting.
type trial struct {
	Seed    int
	Problem int
	Rule    method.Definition
	Options engine.Options
	Lane    engine.Lane
	Steps   int64
}

func newTrial(seed int, all []*problem.Problem) (trial, *rand.Rand) {
	r := rand.New(rand.NewPCG(uint64(seed), 0))
	c := trial{Seed: seed, Problem: r.IntN(len(all)), Lane: randomLane(r), Steps: pick[int64](r, 20, 45, 70, 290)}
	p := all[c.Problem]
	fullBatch := p.Dimension() < 10 && r.IntN(8) == 0
	c.Rule = randomRule(r, p.Data != nil && !fullBatch)
	c.Rule.FullBatch = fullBatch
	c.Options = engine.Options{Batch: pick(r, 1, 1, 3, 8), Parameters: c.Rule.Parameters, Sampling: "cyclic"}
	c.Options.Joint = c.Options.Batch > 1 && r.IntN(3) == 0
	if r.IntN(3) == 0 {
		c.Options.Schedule = method.Schedule{Shape: pick(r, method.Shapes...), Warmup: pick(r, 0, 0.1, 0.5)}
	}
	return c, r
}

func randomLane(r *rand.Rand) engine.Lane {
	return engine.Lane{Eta: 0.05 + 0.25*r.Float64(), Beta: pick(r, 0, 0.9*r.Float64(), 0.9*r.Float64())}
}

func (c trial) String() string {
	d := c.Rule
	return fmt.Sprintf("seed %d: problem %d, %+v, %+v, %d steps, full batch %t, epochs of %q\n"+
		"# start\n%s\n# epoch_start\n%s\n# step\n%s\n# epoch_end\n%s",
		c.Seed, c.Problem, c.Options, c.Lane, c.Steps, d.FullBatch, d.EpochLength, d.Start, d.EpochStart, d.Step, d.EpochEnd)
}

func (c trial) spec(t *testing.T, p *problem.Problem) *engine.Spec {
	m, err := method.Compile(c.Rule)
	if err != nil {
		t.Fatalf("%v\n%v", err, c)
	}
	spec := engine.NewSpec(p, m, c.Options)
	spec.Seed, spec.Steps = int64(c.Seed), c.Steps
	return spec
}

// prepared makes the problems ready for a kernel, or for "" the fastest.
func prepared(t *testing.T, all []*problem.Problem, kernel string) (ready []*engine.Problem) {
	k, err := lanes.Choose(kernel)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range all {
		ready = append(ready, engine.Prepare(p, k))
	}
	return ready
}

// reading is what can be seen of a run after some steps.
type reading struct {
	Iteration, Work int64
	X, Logged       []float64
}

// readAt advances a pack of the trial's rule, and reads one lane.
func (c trial) readAt(t *testing.T, pack *engine.Pack, iteration int64, lane int) reading {
	trail, err := pack.Advance(t.Context(), iteration, engine.Logging{})
	if err != nil || len(trail.Failures) > 0 || pack.Iteration != iteration {
		t.Fatalf("the pack stopped at step %d of %d: %v, %+v\n%v", pack.Iteration, iteration, err, trail, c)
	}
	iterate := pack.Iterate()
	r := reading{Iteration: iteration, Work: pack.Work, X: iterate.Weights(lane)}
	values := make([]float64, pack.Width())
	for i := range c.Rule.Log {
		pack.Logged(i, values)
		r.Logged = append(r.Logged, values[lane])
	}
	return r
}

package oracle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/engine"
	"tracker/runner/lanes"
	"tracker/runner/method"
)

// A run's bits depend on neither the kernel, its neighbours, its lane, when it is measured, nor
// whether it was saved and restored.
func TestRandomRulesKeepTheirBits(t *testing.T) {
	all := problems(t)
	fastest, kernels := prepared(t, all, ""), map[string][]*engine.Problem{}
	for _, kernel := range lanes.Available() {
		kernels[kernel] = prepared(t, all, kernel)
	}
	plans, forms := map[string]int{}, map[engine.Form]int{}
	for seed := range *ruleCount {
		c, r := newTrial(seed, all)
		c.Options.Sampling = pick(r, "uniform", "shuffle", "cyclic")
		if c.Rule.EpochLength != "" && r.IntN(3) == 0 {
			c.Rule.EpochLength = "20 * random"
		}
		spec := c.spec(t, all[c.Problem])
		plans[kindOf(spec.Plan)]++
		forms[spec.Form(c.Lane)]++
		want := c.readAt(t, engine.NewPack(fastest[c.Problem], spec, []engine.Lane{c.Lane}), c.Steps, 0)

		for _, kernel := range lanes.Available() {
			p, pause := kernels[kernel][c.Problem], 1+r.Int64N(c.Steps-1)
			runs, place := crowd(r, spec, c.Lane)
			pack := engine.NewPack(p, spec, runs)
			c.readAt(t, pack, 1+r.Int64N(pause), place)
			c.readAt(t, pack, pause, place)

			// The run goes on in a pack of another width, with some of its neighbours.
			kept := append(r.Perm(len(runs))[:r.IntN(len(runs))], place)
			resumed := pack.Narrowed(kept)
			for how, got := range map[string]reading{
				"restored": c.readAt(t, resumed, c.Steps, len(kept)-1),
				"unbroken": c.readAt(t, pack, c.Steps, place),
			} {
				if !floats.Same(got.X, want.X) || !floats.Same(got.Logged, want.Logged) || got.Work != want.Work {
					t.Fatalf("on %s, %s at step %d in lane %d of %d, x is %g from the lone run's, and the log %v for %v\n%v",
						kernel, how, pause, place, len(runs), floats.Distance(got.X, want.X, 2), got.Logged, want.Logged, c)
				}
			}
		}
	}

	t.Log(plans, fmt.Sprintf("%+v", forms))
	for _, kind := range []string{"one pass", "several points", "row-wise", "staged"} {
		if plans[kind] < *ruleCount/50 {
			t.Errorf("only %d of %d rules have a plan that is %s", plans[kind], *ruleCount, kind)
		}
	}
	if len(forms) < 10 {
		t.Errorf("the rules take only %d of the engine's forms", len(forms))
	}
}

func kindOf(p *method.Plan) string {
	switch {
	case p.RowWise:
		return "row-wise"
	case p.OnePass == nil:
		return "staged"
	case len(p.OnePass.Points) > 1:
		return "several points"
	}
	return "one pass"
}

// crowd puts a run at a random place among others of its form.
func crowd(r *rand.Rand, spec *engine.Spec, run engine.Lane) (runs []engine.Lane, place int) {
	for range r.IntN(pick(r, 4, 12, lanes.MaxWidth)) {
		if other := randomLane(r); spec.Form(other) == spec.Form(run) {
			runs = append(runs, other)
		}
	}
	place = r.IntN(len(runs) + 1)
	return slices.Insert(runs, place, run), place
}

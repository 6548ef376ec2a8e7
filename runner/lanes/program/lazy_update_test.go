package program_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// step is a built-in method's, with the numbers of one run.
type step struct {
	Program      *program.Program
	Coefficients []float64
	Vectors      int
}

// record returns nil for a method that does not take one pass.
func record(m *method.Method, eta, beta, l2, l1 float64) *step {
	return stepOf(planOf(m, l2, l1), eta, beta)
}

func planOf(m *method.Method, l2, l1 float64) *method.Plan {
	shared := method.Shared{Rows: 50, Batch: 1, L2: l2, L1: l1, L: 1, Mu: l2, Parameters: m.Parameters}
	return m.Plan(shared, method.Options{SolveProximal: l1 > 0, HasRows: true})
}

func stepOf(plan *method.Plan, eta, beta float64) *step {
	if plan.OnePass == nil {
		return nil
	}
	return &step{
		plan.OnePass.Program, plan.NumbersAt(eta, beta, method.Time{Steps: 100, EpochLength: 100}, nil), plan.Vectors,
	}
}

func (s *step) known() bool {
	return !slices.ContainsFunc(s.Program.Instructions, func(in program.Instruction) bool {
		return slices.ContainsFunc(in.Terms, func(t program.Term) bool {
			return t.Coefficient >= 0 && math.IsNaN(s.Coefficients[t.Coefficient])
		})
	})
}

// run applies sums and thresholds to one column that has no gradient.
func run(p *program.Program, coefficients, column []float64) []float64 {
	values := make([]float64, program.Results)
	copy(values, column)
	values[program.One] = 1
	for _, in := range p.Instructions {
		result := 0.0
		if in.Op != program.Sum {
			result = in.Op.Apply(values[in.A], values[in.B], values[in.C])
		}
		for _, term := range in.Terms {
			switch term.Coefficient {
			case program.Plus:
				result += values[term.Value]
			case program.Minus:
				result -= values[term.Value]
			default:
				result += coefficients[term.Coefficient] * values[term.Value]
			}
		}
		values = append(values, result)
	}
	next := slices.Clone(column)
	for _, store := range p.Stores {
		next[store.Vector] = values[store.Value]
	}
	return next
}

func TestWhichStepsHaveALazyUpdate(t *testing.T) {
	for _, c := range []struct {
		method                   string
		l1                       float64
		updates, shrinks, pulled bool
	}{
		{"sgd", 0, true, false, false},
		{"sgdm", 0, true, false, false},
		{"sppam", 0, true, false, false},
		{"katyusha", 0, true, false, false},
		{"sgd", 1, true, true, false},
		{"saga", 1, true, true, true},
		{"svrg", 1, true, true, true},
		{"sgdm", 1, false, false, false},
		{"svrg++", 1, false, false, false},
		{"adam", 0, false, false, false},
	} {
		d := program.LazyUpdateOf(record(method.Lookup(c.method), 0.1, 0.5, 0.1, c.l1).Program)
		if (d != nil) != c.updates {
			t.Errorf("%+v: the lazy update is %v", c, d)
		} else if d != nil {
			if _, pulled := d.Pull(); d.Shrinks != c.shrinks || pulled != c.pulled {
				t.Errorf("%+v: shrinks is %v and pulled %v", c, d.Shrinks, pulled)
			}
		}
	}
}

// The steps of a stretch may differ, as they do with eta_decay, so the order of joining matters.
func TestJoinEqualsRepeatedSteps(t *testing.T) {
	const l2 = 0.01
	doubleRoot := math.Pow(1-math.Sqrt(0.9), 2) / l2
	for _, m := range method.All() {
		for _, l1 := range []float64{0, 0.002} {
			plan := planOf(m, l2, l1)
			for _, c := range []struct{ eta, beta, decay float64 }{
				{0.5, 0, 0}, {0.5, 0.999, 0}, {doubleRoot, 0.9, 0}, {2, 0.5, 0.7},
				{1 / l2, 0.1, 0}, {1.5 / l2, 0.1, 0}, {2.1 / l2, 0.5, 0},
			} {
				var steps []*step
				for i := range 100 {
					steps = append(steps, stepOf(plan, c.eta/math.Pow(float64(1+i), c.decay), c.beta))
				}
				// The numbers of a rule's own state are not known here.
				if steps[0] == nil || !steps[0].known() {
					continue
				}
				d := program.LazyUpdateOf(steps[0].Program)
				if d == nil {
					continue
				}
				// A pull has the closed form only while a step keeps the sign of x.
				if _, pulled := d.Pull(); pulled && c.eta*l2 > 1 {
					continue
				}
				for _, count := range []int{0, 1, 2, 7, len(steps)} {
					got, want := joinedAndStepped(d, steps[:count], steps[0].Vectors)
					scale := 1 + max(slices.Max(want), -slices.Min(want))
					if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*scale }) {
						t.Errorf("%s, l1 = %v, %+v: %d steps give %v, but their lazy update %v", m.Name, l1, c, count, want, got)
					}
				}
			}
		}
	}
}

func joinedAndStepped(d *program.LazyUpdate, steps []*step, vectors int) (joined, stepped []float64) {
	random := rand.New(rand.NewPCG(1, uint64(len(steps))))
	for range vectors {
		stepped = append(stepped, random.NormFloat64())
	}
	if g, pulled := d.Pull(); pulled {
		stepped[g] = math.Copysign(stepped[g], -stepped[0]) // away from zero
	}
	joined = run(&d.Program, join(d, steps), stepped)
	for _, step := range steps {
		stepped = run(step.Program, step.Coefficients, stepped)
	}
	return joined, stepped
}

// join returns the coefficients of a stretch, from those of its two halves.
func join(d *program.LazyUpdate, steps []*step) []float64 {
	stretch := slices.Repeat([]float64{math.NaN()}, d.Coefficients)
	switch half := len(steps) / 2; len(steps) {
	case 0:
		d.NoSteps(stretch, 1)
	case 1:
		d.OneStep(stretch, 1, steps[0].Coefficients, 1)
	default:
		stretch = run(d.Join, join(d, steps[half:]), join(d, steps[:half]))
	}
	return stretch
}

func TestPushIsTheGradientsWeight(t *testing.T) {
	const eta, l2 = 0.25, 4
	for name, want := range map[string]float64{"sgd": -eta, "saga": -eta, "sppa": -eta / (1 + eta*l2)} {
		step := record(method.Lookup(name), eta, 0, l2, 0)
		d := program.LazyUpdateOf(step.Program)
		push := []float64{math.NaN()}
		d.Push(push, step.Coefficients, 1)
		if !d.Scales() || push[0] != want {
			t.Errorf("%s: scales is %v and the push %v, want %v", name, d.Scales(), push[0], want)
		}
	}
}

// Each instruction doubles the monomials of x's weight.
func TestAProgramThatReusesItsResultsIsGivenUpQuickly(t *testing.T) {
	p := &program.Program{Instructions: []program.Instruction{{Terms: []program.Term{{Value: 0, Coefficient: 0}}}}}
	for last := program.Results; len(p.Instructions) < 200; last++ {
		terms := []program.Term{{Value: last, Coefficient: 0}, {Value: last, Coefficient: 1}}
		p.Instructions = append(p.Instructions, program.Instruction{Terms: terms})
		p.Stores = []program.Store{{Value: last + 1}}
	}
	d := program.LazyUpdateOf(p)
	if d != nil {
		t.Errorf("the lazy update is %v", d)
	}
}

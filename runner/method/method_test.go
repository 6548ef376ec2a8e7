package method

import (
	"math"
	"strings"
	"testing"
)

func compiled(t testing.TB, d Definition) *Method {
	t.Helper()
	m, err := Compile(d)
	if err != nil {
		t.Fatalf("%.200q: %v", d.Step, err)
	}
	return m
}

func planned(m *Method, s Shared) *Plan {
	s.Rows = 100
	s.Batch = 4
	s.L = 2
	s.Parameters = m.Parameters
	return m.Plan(s, Options{HasRows: true})
}

func TestExpressionsMeanWhatPythonsDo(t *testing.T) {
	for code, want := range map[string]float64{
		"-2**2": -4, "2**-1": 0.5, "2**3**2": 512, "-2**-2": -0.25, "2**-1**2": 0.5, "2**-1*4": 2, "2*-3**2": -18,
		"1 - 2 - 3": -4, "8 / 4 / 2": 1, "1 / 2 * 4": 2, "1--1": 2, "+-+2": -2, "7 / 2": 3.5, "0**0": 1,
		"-7 % 3": 2, "7 % -3": -2, "2 * 7 % 4": 2, "1 + 7 % 4": 4, "5.5 % 2": 1.5,
		"1 + 2 < 4": 1, "1 < 2 < 3": 1, "3 > 2 > 1": 1, "3 > 2 > 2": 0, "1 < 3 > 2": 1, "(3 > 2) > 1": 0, "1 < (2 < 3)": 0,
		"2 == 2 == 2": 1, "(2 == 2) == 2": 0, "3 != 2 != 1": 1, "1 < 2 == 1": 0, "1 < 2 == 2": 1, "2 == 2 >= 2": 1,
		"2 and 3": 3, "0 or 5": 5, "1 or 0 and 0": 1, "1 < 2 and 3": 3, "0 == 1 or 4": 4,
		"1.": 1, ".5": 0.5, "1_000": 1000, "1.e-3": 1e-3, "1E+2": 100, "1e2-1": 99, "100000000000000000000": 1e20,
		"max(1, 3, 2)": 3, "ceil(-1.5)": -1, "floor(-1.5)": -2, "sign(0)": 0, "where(0, 1, 2)": 2,
		"n/b-L": 23, "6 ∗ 2 – 1 ≠ 11": 0,
	} {
		m := compiled(t, Definition{Step: descend, DefaultEta: code})
		if got, _ := planned(m, Shared{}).Complete(math.NaN(), 0); got != want {
			t.Errorf("%s is %v, want %v", code, got, want)
		}
	}
}

func TestAnyOtherNameIsFree(t *testing.T) {
	for _, name := range strings.Fields("let in contains matches nil true count all mean loss norm λ order android l2e") {
		compiled(t, Definition{Step: strings.ReplaceAll("@ = @-1\nx = x - @ * gradient(x)", "@", name)})
	}
}

func TestRevisionFollowsMeaning(t *testing.T) {
	const step = "m = beta * m + gradient(x)\nx = x - eta * m"
	first := compiled(t, Definition{Step: step}).Revision()
	for _, same := range []Definition{
		{Step: "\n  m=beta*m+gradient( x )  # momentum\r\n\n\tx = (x -\n (eta * m))\n"},
		{Step: "m ← β·m + gradient(x); x −= 𝜂⋅m"},
		{Step: step, Name: "other", Title: "Other", Source: "Someone", DefaultEta: "1.0/L # usual"},
	} {
		if compiled(t, same).Revision() != first {
			t.Errorf("%+v has another revision", same)
		}
	}
	seen := map[[32]byte]bool{first: true}
	for _, other := range []Definition{
		{Step: "m = beta * (m + gradient(x))\nx = x - eta * m"},
		{Step: "x = x - eta * m\nm = beta * m + gradient(x)"},
		{Step: strings.Replace(step, "gradient", "data_gradient", 1)},
		{Step: step + " * 0.1"},
		{Step: step + " * 0.10000000000000002"},
		{Step: step + " * (t <= 1)"},
		{Step: step + " * (t == 1)"},
		{Step: step, FullBatch: true},
		{Step: step, DefaultEta: "2 / L"},
		{Step: step, DefaultBeta: "0.5"},
		{Step: step, Start: "m = 1"},
		{Step: step, EpochLength: "n", Start: "m = 1"},
		{Step: step, EpochLength: "n", EpochStart: "m = 1"},
		{Step: step, EpochLength: "n", EpochEnd: "m = 1"},
		{Step: step, EpochLength: "2 * n", EpochEnd: "m = 1"},
		{Step: step + "\nh = eta"},
		{Step: step + "\nh = eta", Log: []string{"h"}},
	} {
		revision := compiled(t, other).Revision()
		if seen[revision] {
			t.Errorf("%+v has the revision of another rule", other)
		}
		seen[revision] = true
	}
}

func TestEachDistinctPointCostsItsRows(t *testing.T) {
	for step, want := range map[string]int64{
		"x = x - gradient(x)":                                       4,
		"x = x - loss(x) * gradient(x) - data_gradient(x)":          4,
		"y = x\nx = x - gradient(x) - gradient(y)":                  4,
		"x = x - gradient(2 * x) - loss(2 * x) * x":                 4,
		"x = x - gradient(x) - gradient(x + l1 * x)":                4, // l1 is 0 here
		"g = gradient(x)\nunused = gradient(2 * x)\nx = x - g":      4,
		"x = x - gradient(x - gradient(x))":                         8,
		"x = x - gradient(x) * loss(2 * x)":                         8,
		"x = proximal(x, eta) - gradient(x)":                        8,
		"x = x - gradient(x) - full_gradient(x)":                    104,
		"x = x - reduced_gradient(x, w)":                            4,
		"x = x - reduced_gradient(x, w) - reduced_gradient(2*x, w)": 8,
		"x = x - table_gradient(x)":                                 4,
	} {
		got := planned(compiled(t, Definition{Start: "w = x", Step: step}), Shared{}).Step.Work
		if got != want {
			t.Errorf("%q reads %d rows, want %d", step, got, want)
		}
	}
	for name, want := range map[string][3]int64{
		"svrg": {0, 100, 4}, "saga": {100, 0, 4}, "sarah": {0, 100, 8}, "momo": {0, 0, 4},
	} {
		p := planned(Lookup(name), Shared{})
		got := [3]int64{p.Start.Work, p.EpochStart.Work, p.Step.Work}
		if got != want {
			t.Errorf("%s reads %v rows at its start, an epoch's and a step, want %v", name, got, want)
		}
	}
}

func TestScheduleFactors(t *testing.T) {
	for schedule, want := range map[Schedule][]float64{
		{}:                {1, 1, 1},
		{"constant", 0.5}: {1. / 2, 1, 1, 1, 1},                 // 2.5 steps round to 2
		{"", 0.5}:         {1. / 4, 2. / 4, 3. / 4, 1, 1, 1, 1}, // and 3.5 to 4
		{"linear", 0}:     {1, 0.75, 0.5, 0.25},
		{"linear", 0.01}:  {1, 0.5},
		{"cosine", 0.4}:   {0.5, 1, 1, 0.75, 0.25},
		{"cosine", 1}:     {0.25, 0.5, 0.75, 1},
		{"steps", 0.2}:    {0.5, 1, 1, 1, 1, 1, 0.1, 0.1, 0.01, 0.01},
	} {
		for step, factor := range want {
			got := schedule.Factor(float64(step), float64(len(want)))
			if !(math.Abs(got-factor) < 1e-15) {
				t.Errorf("%v: step %d of %d has the factor %v, want %v", schedule, step, len(want), got, factor)
			}
		}
	}
}

func TestBuiltinsWithoutL1AreLeftOut(t *testing.T) {
	for _, name := range []string{"sgd", "sppam", "adam", "adamw", "adagrad", "svrg", "saga", "sarah", "katyusha"} {
		reason := planned(Lookup(name), Shared{L1: 0.1}).Decline(0.1, 0.5)
		if reason != "" {
			t.Errorf("%s is left out with l1: %s", name, reason)
		}
	}
	for _, name := range []string{"rmsprop", "lion", "sps", "momo", "prodigy", "schedule-free"} {
		reason := planned(Lookup(name), Shared{L1: 0.1}).Decline(0.1, 0.5)
		if !strings.Contains(reason, "never applies l1") {
			t.Errorf("with l1, the reason to leave out %s is %q", name, reason)
		}
	}
}

func TestBuiltinsAcceptTheirOwnDefaults(t *testing.T) {
	for _, m := range All() {
		if m.usesGraph {
			continue
		}
		p := planned(m, Shared{L2: 0.1})
		eta, beta := p.Complete(math.NaN(), math.NaN())
		reason := p.Decline(eta, beta)
		if reason != "" {
			t.Errorf("%s declines its own defaults: %s", m.Name, reason)
		}
	}
}

// Only a linear rule can skip the columns that a sparse row lacks.
func TestScheduleFreeIsLinear(t *testing.T) {
	for _, schedule := range []Schedule{{}, {"cosine", 0.1}} {
		if !planned(Lookup("schedule-free"), Shared{L2: 0.1, Schedule: schedule}).Linear() {
			t.Errorf("it is not, with the schedule %v", schedule)
		}
	}
}

// The engine rotates the data under a linear rule, so none may be called linear that depends on the basis.
func TestOnlyRulesThatIgnoreTheBasisAreLinear(t *testing.T) {
	const descent = "x = x - eta * gradient(x)"
	for _, c := range []struct {
		rule Definition
		l1   float64
		want bool
	}{
		{Definition{Step: descent}, 0, true},
		{Definition{Step: descent, EpochLength: "n", EpochEnd: "x = x / 2"}, 0, true},
		{Definition{Step: "x = shrink(x - eta * gradient(x), eta)"}, 0, true},
		{Definition{Step: "x = shrink(x - eta * gradient(x), eta)"}, 0.1, false},
		{Definition{Step: "x = x - eta * sign(gradient(x))"}, 0, false},
		{Definition{Step: descent + " + 1"}, 0, false},
		{Definition{Step: descent + " + v", Start: "v = x + 1"}, 0, false},
		{Definition{Step: descent, EpochLength: "n", EpochEnd: "x = abs(x)"}, 0, false},
		{Definition{Step: descent, EpochLength: "n", EpochEnd: "x = x - Dt(D(x))"}, 0, false},
	} {
		c.rule.Name = "own"
		got := planned(compiled(t, c.rule), Shared{L1: c.l1}).Linear()
		if got != c.want {
			t.Errorf("%+v with l1 %g: Linear is %t", c.rule, c.l1, got)
		}
	}
}

package theory

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var families = []Family{HeavyBall, Nesterov, Proximal}

func near(t *testing.T, what string, got, want, relative float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= relative*math.Abs(want)) {
		t.Errorf("%s is %.10g, want %.10g within a relative %g", what, got, want, relative)
	}
}

// measuredRate runs a method's own update rule on f(x) = λx²/2.
func measuredRate(f Family, eta, beta, lambda float64) float64 {
	const steps = 4000
	x, previous, growth := 1.0, 1.0, 0.0
	for range steps {
		v := x + beta*(x-previous)
		next := [...]float64{HeavyBall: v - eta*lambda*x, Nesterov: v - eta*lambda*v, Proximal: v / (1 + eta*lambda)}[f]
		size := math.Hypot(next, x)
		x, previous, growth = next/size, x/size, growth+math.Log(size)
	}
	return math.Exp(growth / steps)
}

func TestRateMatchesTheUpdateRules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		eta, beta := 10*random.Float64()-5, 4*random.Float64()-2
		for _, f := range families {
			want := max(measuredRate(f, eta, beta, 0.3), measuredRate(f, eta, beta, 2))
			near(t, "the rate", f.Rate(eta, beta, []float64{0.3, 0, 2}), want, 0.005)
		}
	}
	if !math.IsNaN(HeavyBall.Rate(1, 0, []float64{math.NaN(), 1})) || !math.IsNaN(HeavyBall.Rate(1, 0, []float64{0})) {
		t.Error("an unknown spectrum has a rate")
	}
}

func TestStableStepsAreWhereTheRateIsUnderOne(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for k := -50; k <= 50; k++ {
		beta := float64(k) / 10
		for _, f := range families {
			for _, eigenvalues := range [][]float64{{1}, {1, 1.2}, {1, 4, 10}} {
				steps := f.StableSteps(beta, eigenvalues)
				for range 200 {
					eta := random.NormFloat64() * math.Pow(10, 2*random.Float64()-1)
					inside := slices.ContainsFunc(steps, func(i Interval) bool { return i.Contains(eta) })
					if rate := f.Rate(eta, beta, eigenvalues); inside != (rate < 1) {
						t.Fatalf("family %d, β = %g, η = %g, λ = %v: the rate is %g, but the stable steps are %v", f, beta, eta, eigenvalues, rate, steps)
					}
				}
			}
		}
	}
}

func TestKnownRegions(t *testing.T) {
	for f, want := range map[Family][]Interval{
		HeavyBall: {{0, 3.8}},
		Nesterov:  {{0, 19.0 / 14}}, // not the printed 1/361 to 24/19
		Proximal:  {{math.Inf(-1), -3.8}, {0, math.Inf(1)}},
	} {
		got := f.StableSteps(0.9, []float64{1})
		if len(got) != len(want) {
			t.Fatalf("family %d is stable in %v, want %v", f, got, want)
		}
		for k := range want {
			near(t, "the low end", got[k].Low, want[k].Low, 1e-15)
			near(t, "the high end", got[k].High, want[k].High, 1e-15)
		}
	}
	near(t, "the rate that Proposition 4 as printed rules out", Proximal.ModeRate(-4, -1), 0.577, 1e-3)
	if Nesterov.ModeRate(0.001, 0.9) >= 1 || Nesterov.ModeRate(1.3, 0.9) >= 1 {
		t.Error("Nesterov is unstable outside the printed range")
	}
	if rate := Proximal.ModeRate(-1, 0); !math.IsInf(rate, 1) {
		t.Errorf("a singular step has the rate %g", rate)
	}
}

func TestSPPAMConditions(t *testing.T) {
	near(t, "the ημ that forgets the start at β = 0.9", ForgetsStartAbove(0.9), 4.8056, 1e-5)
	misprinted := SPPAM{Eta: 20, Mu: 1, Beta: 0.5}
	near(t, "σ₁", misprinted.Contraction(), 0.0408, 1e-3)
	if misprinted.BeatsSPPA() {
		t.Error("the counter-example to Corollary 1 as printed beats SPPA")
	}
	random := rand.New(rand.NewPCG(3, 3))
	for range 2000 {
		s := SPPAM{Eta: math.Pow(10, 4*random.Float64()-1), Mu: 0.7, Beta: random.Float64()}
		_, _, tau := s.weights()
		if s.ForgetsStart() != (tau < 0.5) || s.BeatsSPPA() != (s.Contraction() < 1/(1+2*s.Eta*s.Mu)) {
			t.Fatalf("%+v: a condition disagrees with its definition", s)
		}
	}
	if s := (SPPAM{Eta: 0.5, Mu: 1}); s.Bounded() || !math.IsNaN(s.Bound(3, 1)) {
		t.Error("there is a bound at θ > 1")
	}
}

// On one coordinate the second moments of (x_t, x_{t−1}) can be followed exactly.
func TestSPPAMBoundsHold(t *testing.T) {
	random, tested := rand.New(rand.NewPCG(4, 4)), 0
	for range 500 {
		s := SPPAM{Eta: math.Pow(10, 2*random.Float64()), Mu: 1, Beta: random.Float64(), Noise: random.Float64() / 10}
		if !s.Bounded() {
			continue
		}
		tested++
		lambda := 1 + random.ExpFloat64()/4
		c1, c2 := Proximal.Coefficients(s.Eta*lambda, s.Beta)
		now, cross, before := 3.0, 3.0, 3.0
		for step := 1.0; step <= 40; step++ {
			next := c1*c1*now + 2*c1*c2*cross + c2*c2*before + math.Pow(s.Eta*s.Noise/(1+s.Eta*lambda), 2)
			if next > s.OneStep(now, before) || next > s.Bound(step, 3) {
				t.Fatalf("%+v: d_%g = %g is above a bound", s, step, next)
			}
			now, cross, before = next, c1*now+c2*cross, now
		}
	}
	if tested < 200 {
		t.Errorf("only %d settings had a bound", tested)
	}
}

func TestSlopes(t *testing.T) {
	for method, want := range map[string]float64{"sgd": 0.8, "svrg": 0.08, "katyusha": 0.0008} {
		slope, _ := SlopeOf(method)
		near(t, method+"'s line", slope.Through(10, 8, 1000), want, 1e-15)
	}
	if _, ok := SlopeOf("adam"); ok {
		t.Error("adam has a reference slope")
	}
}

func TestSharpnessLimitIsWhereTheRatePassesOne(t *testing.T) {
	const eta = 0.3
	for _, family := range []Family{HeavyBall, Nesterov} {
		for _, beta := range []float64{0, 0.3, 0.9, 0.99} {
			limit, _ := family.SharpnessLimit(eta, beta)
			under, over := family.ModeRate(0.999*eta*limit, beta), family.ModeRate(1.001*eta*limit, beta)
			if !(under < 1 && over > 1) {
				t.Errorf("family %d at β = %v has rates of %v and %v beside its limit", family, beta, under, over)
			}
		}
	}
}

package problem

import (
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"tracker/runner/record"
	"tracker/runner/support/testkit"
)

func load(t testing.TB, s Spec) *Problem {
	t.Helper()
	p, err := Load(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func solved(t testing.TB, s Spec) *Problem {
	t.Helper()
	return certified(t, load(t, s))
}

func certified(t testing.TB, p *Problem) *Problem {
	t.Helper()
	if err := p.Solve(t.Context()); err != nil {
		t.Fatal(err)
	}
	if !p.Record.Certified {
		t.Fatalf("not certified: the bound is %g", p.Record.GapBound)
	}
	return p
}

func near(t testing.TB, what string, got, want, relative float64) {
	t.Helper()
	if !(math.Abs(got-want) <= relative*math.Abs(want)) {
		t.Errorf("%s is %.17g, want %.17g within a relative %g", what, got, want, relative)
	}
}

func weight(t *testing.T, p *Problem, name string) float64 {
	t.Helper()
	for _, w := range p.Record.Optimum {
		if w.Name == name {
			return w.Value
		}
	}
	t.Fatalf("no weight is called %q", name)
	return 0
}

func nonzeros(p *Problem) (count int) {
	for _, w := range p.Record.Optimum {
		if w.Value != 0 {
			count++
		}
	}
	return count
}

func public(t testing.TB, s Spec) Spec {
	s.Data = testkit.PublicData(t, s.Data)
	return s
}

func fixed(weight float64) Penalty  { return Penalty{Weight: weight} }
func perRow(weight float64) Penalty { return Penalty{Weight: weight, PerRow: true} }

var news20 = Spec{
	Model: Logistic, Data: "news20.bz2", Positive: strings.Fields("1 2 3 4 5 6 7 8 9 10"), Scale: "rows",
	L2: fixed(1e-5),
}

var fashion = Spec{Model: Softmax, Data: "fashion.npz", Scale: "rows", L2: fixed(1e-4)}

func TestGoldenOptima(t *testing.T) {
	const folder = "../testdata/golden/"
	specs := map[string]Spec{
		"linear":         {Model: Linear, Data: "linear.libsvm"},
		"elastic-net":    {Model: Linear, Data: "linear.libsvm", Scale: "rows", L2: fixed(0.01), L1: fixed(0.05)},
		"logistic":       {Model: Logistic, Data: "logistic.libsvm", Intercept: true, L2: fixed(0.01)},
		"logistic-lasso": {Model: Logistic, Data: "logistic.libsvm", L1: fixed(0.01)},
		"poisson":        {Model: Poisson, Data: "poisson.libsvm", L2: fixed(0.001)},
		"sparse":         {Model: Logistic, Data: "sparse.libsvm", L2: fixed(0.02)},
		"fused-chain":    {Model: Linear, Data: "linear.libsvm", Fused: fixed(0.02), Graph: GraphSpec{Chain: true}},
		"fused-graph": {
			Model: Logistic, Data: "logistic.libsvm", Intercept: true, L2: fixed(0.005), L1: fixed(0.002),
			Fused: fixed(0.004), Graph: GraphSpec{File: folder + "edges.csv"},
		},
	}
	text, err := os.ReadFile(folder + "optima.csv")
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil || len(rows) != len(specs)+1 {
		t.Fatalf("read %d rows: %v", len(rows), err)
	}
	for _, row := range rows[1:] {
		s := specs[row[0]]
		s.Data = folder + s.Data
		want, _ := strconv.ParseFloat(row[1], 64)
		allowed := 1e-13
		if s.Fused.Weight > 0 {
			allowed = 1e-10 // as golden.toml says of Clarabel's optima
		}
		near(t, row[0], solved(t, s).Record.OptimalObjective, want, allowed)
	}
}

func TestPublicOptima(t *testing.T) {
	for _, c := range []struct {
		spec Spec
		want float64
	}{
		{Spec{Model: Logistic, Data: "a9a", L2: perRow(1)}, 0.3233795824648475},
		{Spec{Model: Logistic, Data: "heart_scale", L2: perRow(1)}, 0.3638029611412474},
		{Spec{Model: Logistic, Data: "mushrooms", L2: fixed(1e-4)}, 0.01265362049760917},
		{Spec{Model: Linear, Data: "housing_scale", L1: fixed(0.1)}, 18.14448451394173},
		{news20, 0.1207051580734799},
		{Spec{Model: Linear, Data: "rcv1_small.libsvm", L2: fixed(1e-5)}, 0.003027476196338646},
		{Spec{Model: Poisson, Data: "randhie.csv", Target: "mdvis", Intercept: true}, -0.3551879267549022},
		{Spec{Model: Linear, Data: "winequality-red.csv", Target: "quality", Scale: "columns", Intercept: true},
			0.208383583610704},
		{Spec{Model: Logistic, Data: "penguins.csv", Target: "sex", Ignore: []string{"year"}, Scale: "columns",
			Intercept: true, L2: fixed(0.01)}, 0.2939742678879156},
		{Spec{Model: Softmax, Data: "digits.npz", Scale: "rows", L2: fixed(1e-4)}, 0.3176366926745161},
		{fashion, 0.6839646588813899},
	} {
		t.Run(c.spec.Data, func(t *testing.T) {
			p := solved(t, public(t, c.spec))
			near(t, "F*", p.Record.OptimalObjective, c.want, 1e-12)
			if p.Record.Case != record.Unique {
				t.Errorf("the case is %q", p.Record.Case)
			}
			switch c.spec.Data {
			case "housing_scale":
				if nonzeros(p) != 10 {
					t.Errorf("%d weights are not zero, want 10", nonzeros(p))
				}
			case "randhie.csv": // as Stata prints them
				near(t, "lncoins", weight(t, p, "lncoins"), -0.0525351, 1e-6)
				near(t, "physlm", weight(t, p, "physlm"), 0.2717140, 1e-6)
				near(t, "the intercept", p.Weights(p.Optimum())[p.Dimension()-1], 0.7003529, 1e-6)
			}
		})
	}
}

func TestLongleyMatchesNIST(t *testing.T) {
	p := solved(t, public(t, Spec{Model: Linear, Data: "longley.csv", Target: "TOTEMP",
		Ignore: []string{"Obs"}, Intercept: true}))
	near(t, "GNPDEFL", weight(t, p, "GNPDEFL"), 15.0618722713733, 1e-12)
	near(t, "YEAR", weight(t, p, "YEAR"), 1829.15146461355, 1e-12)
	near(t, "the intercept", p.Weights(p.Optimum())[p.Dimension()-1], -3482258.63459582, 1e-12)
}

func TestHardToFit(t *testing.T) {
	p := solved(t, Spec{Model: Linear, Data: "testdata/three-points.libsvm", L2: fixed(0.35), L1: fixed(0.15)})
	near(t, "x*", p.Optimum()[0], 31.0/61, 1e-15)

	p = solved(t, Spec{Model: Poisson, Data: "testdata/large-counts.csv", Target: "claims", Intercept: true})
	near(t, "F*", p.Record.OptimalObjective, -620.7322730493008, 1e-14)
	near(t, "the slope", p.Optimum()[0], 0.000906968368, 1e-8)
	near(t, "the intercept", p.Weights(p.Optimum())[1], 3.17654120, 1e-8)
}

func TestPublicDataWithoutAPenalty(t *testing.T) {
	for _, c := range []struct {
		spec Spec
		kind record.Case
		note string
	}{
		{Spec{Model: Logistic, Data: "mushrooms"}, record.Infimum,
			"is separable, so F has no minimiser: gaps are measured against its infimum, 0,"},
		{Spec{Model: Logistic, Data: "rcv1_small.libsvm"}, record.Infimum, "separable"},
		{Spec{Model: Logistic, Data: "a9a"}, record.Infimum,
			"partly separable, so F has no minimiser: gaps are measured against its infimum, 0.3226207,"},
		{Spec{Model: Linear, Data: "a9a"}, record.LeastNorm, "least norm"},
		{Spec{Model: Linear, Data: "rcv1_small.libsvm"}, record.LeastNorm, "least norm"},
		{Spec{Model: Logistic, Data: "heart_scale"}, record.Unique, ""},
	} {
		t.Run(c.spec.Model.Name+" "+c.spec.Data, func(t *testing.T) {
			r := solved(t, public(t, c.spec)).Record
			if r.Case != c.kind || !strings.Contains(strings.Join(r.Notes, "\n"), c.note) {
				t.Errorf("the case is %q with the notes %q, want %q and %q", r.Case, r.Notes, c.kind, c.note)
			}
		})
	}
}

func TestNewsWithoutAPenalty(t *testing.T) {
	s := news20
	s.L2 = Penalty{}
	r := solved(t, public(t, s)).Record
	if r.Case != record.Infimum {
		t.Errorf("the case is %q", r.Case)
	}
	// Ten rows repeat with both labels: eight as 1 + 1, one as 1 + 2 and one as 3 + 1. Their least losses add up to
	// 22·log 2.
	near(t, "the infimum", r.OptimalObjective, 22*math.Ln2/float64(r.Rows), 1e-14)
}

func TestPublicLassos(t *testing.T) {
	for _, s := range []Spec{
		{Model: Linear, Data: "rcv1_small.libsvm", L1: perRow(1)},
		{Model: Linear, Data: "rcv1_small.libsvm", L1: perRow(0.1)},
		{Model: Logistic, Data: "rcv1_small.libsvm", L1: perRow(0.1)},
		{Model: Logistic, Data: "mushrooms", L1: perRow(1)},
		{Model: Linear, Data: "longley.csv", Target: "TOTEMP", Intercept: true, L1: fixed(1e-3)},
	} {
		t.Run(s.Model.Name+" "+s.Data, func(t *testing.T) { checkOptimal(t, solved(t, public(t, s))) })
	}
}

// Rounding leaves this residual near 1e-14, so that of the shortest minimiser may be a little larger.
func TestShortestLassoIsKeptDespiteRounding(t *testing.T) {
	p := load(t, public(t, Spec{Model: Poisson, Data: "mushrooms", L1: fixed(1e-4)}))
	s := newSolver(t.Context(), p, true)
	a, _ := s.minimise()
	if !a.stationary() || a.kind != record.LeastNorm || !a.knownShortest {
		t.Errorf("the case is %q, with a residual of %g, and sure is %v", a.kind, a.relativeResidual, a.knownShortest)
	}
}

// checkOptimal checks the conditions for a minimum with plain loops that share nothing with the solver.
func checkOptimal(t testing.TB, p *Problem) {
	t.Helper()
	train, x := &p.Data.Train, p.Optimum()
	gradient, size := make([]float64, len(x)), make([]float64, len(x))
	for i, b := range train.Labels {
		row := denseRow(p, i)
		z, terms := 0.0, 1.0
		for j, a := range row {
			z, terms = z+a*x[j], terms+math.Abs(a*x[j])
		}
		mean := map[*Model]float64{Linear: z, Logistic: 1 / (1 + math.Exp(-z)), Poisson: math.Exp(z)}[p.Model]
		if p.Model == Poisson {
			terms *= 1 + mean
		}
		for j, a := range row {
			gradient[j] += (mean - b) * a / float64(train.Rows)
			size[j] += math.Abs(a) * (terms + math.Abs(b)) / float64(train.Rows)
		}
	}
	for j, g := range gradient {
		excess := math.Abs(g+p.L2*x[j]) - p.L1
		if x[j] != 0 {
			excess = math.Abs(g + p.L2*x[j] + math.Copysign(p.L1, x[j]))
		}
		if !(excess <= 1e-11*size[j]) {
			t.Fatalf("weight %d, %g, is not optimal: its subgradient is %g beside terms of %g",
				j, x[j], excess, size[j])
		}
	}
}

func denseRow(p *Problem, i int) []float64 {
	indices, values := p.Data.Train.Row(i)
	if !p.Data.Train.Sparse() {
		return values
	}
	row := make([]float64, p.Columns())
	for k, j := range indices {
		row[j] = values[k]
	}
	return row
}

func BenchmarkSolve(b *testing.B) {
	for name, s := range map[string]Spec{
		"news20":     news20,
		"fashion":    fashion,
		"newsGroups": {Model: Softmax, Data: "news20.bz2", Scale: "rows", L2: fixed(1e-5)},
		"a9a":        {Model: Logistic, Data: "a9a", Scale: "rows", L2: fixed(1e-5)},
		"dense":      {Model: Logistic, Rows: 20_000, Features: 200, Scale: "rows", L2: fixed(1e-5)},
		"wideLasso":  {Model: Linear, Data: "rcv1_small.libsvm", L1: perRow(0.1)},
	} {
		b.Run(name, func(b *testing.B) {
			if s.Data != "" {
				s = public(b, s)
			}
			var loader Loader
			for b.Loop() {
				p, err := loader.Load(b.Context(), s)
				if err != nil {
					b.Fatal(err)
				}
				certified(b, p)
			}
		})
	}
}

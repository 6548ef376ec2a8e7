package problem

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"tracker/runner/lanes"
	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// awkwardClasses draws a small table of awkward columns. A strong signal leaves some classes separable.
func awkwardClasses(t *testing.T, seed int) Spec {
	random, columns := rand.New(rand.NewPCG(uint64(seed), 13)), table{}
	n := pick(random, 6, 20, 20, 40)
	width := pick(random, 1, 2, 3, 5)
	classes := pick(random, 2, 3, 3, 4)
	columns.add(n, func(int) float64 { return random.NormFloat64() })
	for len(columns) < width {
		columns.addAwkward(random, n)
	}
	z, strength := mat.NewDense(n, classes, nil), pick(random, 0.3, 1, 1, 4, 20)
	for _, column := range columns {
		mean, deviation := stat.MeanStdDev(column, nil)
		for k := range classes {
			weight := strength * random.NormFloat64() / max(deviation, 1e-12*math.Abs(mean), 1e-300)
			for i, value := range column {
				z.Set(i, k, z.At(i, k)+weight*(value-mean)+random.NormFloat64()/2)
			}
		}
	}
	labels := columns.add(n, func(i int) float64 { return float64(floats.MaxIdx(z.RawRowView(i))) })
	if slices.Max(labels) == slices.Min(labels) {
		labels[0]++
	}
	return Spec{
		Model: Softmax, Data: columns.write(t), Target: "y", Intercept: random.IntN(3) > 0,
		L2: fixed(pick(random, 0, 0, 0, 1e-8, 1e-3)), L1: fixed(pick(random, 0, 0, 0, 1e-6, 1e-4, 0.01)),
		Scale: pick(random, "none", "none", "columns"),
	}
}

func TestAwkwardClassesAreNeverCertifiedAndWrong(t *testing.T) {
	counts, tables := map[string]int{}, *awkwardTables/3
	for seed := *firstTable; seed < *firstTable+tables; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p := load(t, awkwardClasses(t, seed))
			if err := p.Solve(t.Context()); err != nil {
				t.Fatal(err)
			}
			t.Logf("%d × %d × %d, l2 %g, l1 %g: %s, %v, within %g", p.Record.Rows, p.Columns(), p.Classes, p.L2, p.L1,
				p.Record.Case, p.Record.Certified, p.Record.GapBound)
			counts[string(p.Record.Case)]++
			if !p.Record.Certified {
				counts["uncertified"]++
				if !strings.Contains(strings.Join(p.Record.Notes, " "), "could not certify") {
					t.Errorf("the notes are %q", p.Record.Notes)
				}
			}
			checkAgainstOracle(t, p)
		})
	}
	t.Log(counts)
	if counts["uncertified"] > max(1, tables/50) {
		t.Errorf("too many tables were not certified: %v", counts)
	}
}

func TestSoftmaxBoundsHoldAwayFromTheOptimum(t *testing.T) {
	for seed := *firstTable; seed < *firstTable+*awkwardTables/6; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p := load(t, awkwardClasses(t, seed))
			random := rand.New(rand.NewPCG(uint64(seed), 14))
			gapAt := exactGaps(t, p)
			s := newSoftmax(t.Context(), p, seed%2 == 0)
			precise := s.newClassPairs().prepare(math.Inf(1))
			for _, spread := range []float64{1e-13, 1e-9, 1e-5, 1e-2, 0.5} {
				x := nearOptimum(p, random, spread)
				checkBounds(t, p, s, precise.bound, x, gapAt(x))
			}
		})
	}
}

// The two classes' weights are ∓w/2, so l2 counts half as much and l1 the same.
func TestTwoClassesAgreeWithLogistic(t *testing.T) {
	for seed := range 40 {
		s, _ := awkwardSpec(t, seed)
		if s.Model != Logistic {
			continue
		}
		s.Scale = "columns"
		one := solved(t, s)
		s.Model, s.L2.Weight = Softmax, 2*s.L2.Weight
		two := solved(t, s)
		a, b := one.Record, two.Record
		if math.Abs(a.OptimalObjective-b.OptimalObjective) > 1e-12 ||
			(a.Case == record.Infimum) != (b.Case == record.Infimum) {
			t.Errorf("seed %d: F* is %v (%s), and logistic's %v (%s)",
				seed, b.OptimalObjective, b.Case, a.OptimalObjective, a.Case)
		}
		near(t, "L", b.Smoothness, 2*a.Smoothness, 1e-9)
		near(t, "L_max", b.RowSmoothness, 2*a.RowSmoothness, 1e-12)
		if a.Case == record.Infimum {
			continue
		}
		near(t, "the greatest curvature", b.GreatestCurvature, 2*a.GreatestCurvature, 1e-6)
		w, x := one.Optimum(), two.Optimum()
		floats.Scale(0.5, w)
		off := floats.Distance(x, slices.Concat(floats.ScaleTo(make([]float64, len(w)), -1, w), w), 2)
		if off > 1e-6*floats.Norm(x, 2) {
			t.Errorf("seed %d: the weights are %v, and half of logistic's %v", seed, x, w)
		}
	}
}

func TestSoftmaxCases(t *testing.T) {
	const mixed = "x,y\n1,a\n1,b\n1,c\n2,a\n2,a\n2,b\n2,c\n"
	for _, c := range []struct {
		text string
		l1   float64
		kind record.Case
		note string
	}{
		{mixed, 0, record.LeastNorm, "common to all classes"},
		{mixed, 0.001, record.Unique, ""},
		{mixed + "1,d\n2,d\n2,d\n2,d\n2,d\n2,b\n2,b\n", 0.001, record.LeastNorm, "common to all classes"},
		{"x,y\n1,a\n2,b\n3,c\n", 0, record.Infimum, "The data is separable"},
		{mixed + "3,d\n", 0, record.Infimum, "The data is partly separable"},
	} {
		p := solved(t, Spec{Model: Softmax, Data: write(t, "t.csv", c.text), Intercept: true, L1: fixed(c.l1)})
		checkAgainstOracle(t, p)
		if p.Record.Case != c.kind || !strings.Contains(strings.Join(p.Record.Notes, " "), c.note) {
			t.Errorf("%q: the case is %q, and the notes %q", c.text, p.Record.Case, p.Record.Notes)
		}
	}
}

func TestShortestSoftmaxSharesItsWeights(t *testing.T) {
	random, columns := rand.New(rand.NewPCG(3, 4)), table{}
	first := columns.add(60, func(int) float64 { return random.NormFloat64() })
	columns.add(60, func(i int) float64 { return 2 * first[i] })
	columns.add(60, func(int) float64 { return float64(random.IntN(3)) })
	x := solved(t, Spec{Model: Softmax, Data: columns.write(t), Target: "y"}).Optimum()
	near(t, "the first class's weight", x[0], -x[2]-x[4], 1e-10)
	for k := range 3 {
		near(t, "the doubled column's weight", x[2*k+1], 2*x[2*k], 1e-10)
	}
}

func TestIteratingOnSoftmaxAgreesWithFactoring(t *testing.T) {
	for _, penalties := range [][2]float64{{1e-3, 0}, {0, 1e-3}, {1e-3, 1e-3}, {0, 0}} {
		s := Spec{Model: Softmax, Rows: 600, Features: 30, Classes: 4, Density: 0.2, Intercept: true}
		s.L2, s.L1 = fixed(penalties[0]), fixed(penalties[1])
		want, wide := solved(t, s), newSoftmax(t.Context(), load(t, s), false)
		got := wide.certify(wide.minimise())
		near(t, "F*", got.objective, want.Record.OptimalObjective, 1e-14)
		if !wide.certified(got) || got.kind != want.Record.Case || floats.Distance(got.x, want.Optimum(), 2) > 1e-6 {
			t.Errorf("with the penalties %v, the case is %q and the bound %g", penalties, got.kind, got.bound)
		}
	}
}

func TestManyWeightsArePreconditionedByClass(t *testing.T) {
	spec := Spec{Model: Softmax, Rows: 400, Features: 64, Classes: 40, Scale: "columns", L2: fixed(1e-4)}
	s := newSoftmax(t.Context(), load(t, spec), true)
	found := s.certify(s.minimise())
	if !s.certified(found) || len(s.factors) != s.Classes {
		t.Errorf("the bound is %g, with %d factors", found.bound, len(s.factors))
	}
}

func TestSoftmaxCurvaturesAreTheHessiansEigenvalues(t *testing.T) {
	p := solved(t, Spec{Model: Softmax, Rows: 200, Features: 4, Classes: 3, Intercept: true})
	d := p.Dimension()
	hessian := mat.NewSymDense(d, nil)
	for j := range d {
		ahead, behind := p.Optimum(), p.Optimum()
		ahead[j] += 1e-5
		behind[j] -= 1e-5
		for k, change := range difference(p.Gradient(ahead), p.Gradient(behind)) {
			hessian.SetSym(j, k, change/2e-5)
		}
	}
	var eigen mat.EigenSym
	eigen.Factorize(hessian, false)
	values := eigen.Values(nil)
	near(t, "the least curvature", p.Record.LeastCurvature, values[p.Columns()], 1e-6) // after the common shifts' zeros
	near(t, "the greatest curvature", p.Record.GreatestCurvature, values[d-1], 1e-6)
}

func TestKernelsDoNotChangeASoftmaxOptimum(t *testing.T) {
	defer func(fastest func() *lanes.Kernels) { linalg.Kernels = fastest }(linalg.Kernels)
	records := map[string]bool{}
	for _, name := range lanes.Available() {
		k, _ := lanes.Choose(name)
		linalg.Kernels = func() *lanes.Kernels { return k }
		dense := solved(t, Spec{Model: Softmax, Rows: 300, Features: 20, Classes: 10, L2: fixed(1e-3)})
		sparse := solved(t, Spec{Model: Softmax, Rows: 300, Features: 40, Classes: 3, Density: 0.1, L1: fixed(1e-3)})
		records[fmt.Sprint(dense.Record, sparse.Record)] = true
	}
	if len(records) != 1 {
		t.Errorf("the kernels give %d different records", len(records))
	}
}

func TestSoftmaxCanBeCancelledAtAnyMoment(t *testing.T) {
	for seed := *firstTable; seed < *firstTable+*awkwardTables/6; seed++ {
		p, err := load(t, awkwardClasses(t, seed)), context.Canceled
		for patience := 0; errors.Is(err, context.Canceled); patience += 1 + patience/2 {
			err = p.Solve(&countdown{Context: t.Context(), patience: patience})
		}
		if err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestClassBaselines(t *testing.T) {
	s := Spec{Model: Softmax, Data: write(t, "t.csv", "x,y\n1,b\n2,a\n3,b\n4,c\n"), Intercept: true, L2: fixed(0.1)}
	p := solved(t, s)
	weights := p.Weights(make([]float64, p.Dimension()))
	start := p.Gradient(make([]float64, p.Dimension()))
	for k, share := range []float64{0.25, 0.5, 0.25} {
		near(t, "the intercept at x₀", weights[2*k+1], math.Log(share), 1e-15)
		stored := p.Record.Optimum[2*k+1]
		if stored.Name != "abc"[k:k+1]+": intercept" || stored.Baseline != weights[2*k+1] ||
			math.Abs(start[2*k+1]) > 1e-15 {
			t.Errorf("class %d has the intercept %+v, and its gradient at x₀ is %g", k, stored, start[2*k+1])
		}
	}
	restored, err := Restore(t.Context(), p.Record)
	if err != nil || !Current(p.Record) || !slices.Equal(restored.Baselines(), p.Baselines()) {
		t.Errorf("restoring it gave the error %v", err)
	}
	ones := load(t, Spec{Model: Softmax, Data: write(t, "t.csv", "x,one,y\n1,1,b\n2,1,a\n3,1,b\n4,1,c\n"), L2: s.L2})
	if ones.Record.Key == p.Record.Key {
		t.Error("a column of ones has the intercept's key")
	}
}

func TestSyntheticClassesFollowTheirModel(t *testing.T) {
	s := Spec{Model: Softmax, Rows: 20_000, Features: 2, Classes: 3}
	p, drawn := solved(t, s), normals(stream(0, weightStream), 6)
	for j, x := range p.Optimum() {
		want := drawn[j] - (drawn[j%2]+drawn[2+j%2]+drawn[4+j%2])/3
		if math.Abs(x-want) > 0.06 {
			t.Errorf("weight %d is %.3f, and was drawn as %.3f", j, x, want)
		}
	}
	got := p.Record.DataHash[:16]
	if got != "bbbd7d0b9a669b28" {
		t.Errorf("the data's hash starts with %s", got)
	}
	s.Rows, s.Classes = 5, 9
	_, err := Load(t.Context(), s)
	if err == nil || !strings.Contains(err.Error(), "of the 9 classes") {
		t.Errorf("too few rows gave the error %v", err)
	}
}

package problem

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"tracker/runner/dataset"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

var randomProblems = flag.Int("problems", 250, "how many random problems to solve")

// fromRows makes a problem from a dense matrix and its labels.
func fromRows(t testing.TB, model *Model, a *mat.Dense, labels []float64, l2, l1 float64) *Problem {
	t.Helper()
	n, d := a.Dims()
	m := dataset.Matrix{Rows: n, Columns: d, Values: slices.Clone(a.RawMatrix().Data)}
	data, err := dataset.FromMatrix(t.Context(), m, func(*dataset.Matrix) []float64 { return labels }, dataset.Source{})
	if err != nil {
		t.Fatal(err)
	}
	return &Problem{Model: model, Data: data, L2: l2, L1: l1}
}

func asDense(p *Problem) *mat.Dense {
	a := mat.NewDense(p.Data.Train.Rows, p.Dimension(), nil)
	for i := range p.Data.Train.Rows {
		a.SetRow(i, denseRow(p, i))
	}
	return a
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// awkwardProblem draws data that is tall or wide, dense or sparse, in mixed units, and with columns that repeat.
func awkwardProblem(t *testing.T, random *rand.Rand) *Problem {
	n, d := pick(random, 1, 3, 12, 40, 150), pick(random, 1, 2, 10, 30, 70)
	density := pick(random, 1, 1, 0.3, 0.05)
	spread := pick(random, 0.0, 0, 1, 3)
	repeats := pick(random, 0, 0, 0.2)
	a := mat.NewDense(n, d, nil)
	for j := range d {
		unit, binary := math.Pow(10, spread*(2*random.Float64()-1)), random.IntN(4) == 0
		repeated := j > 0 && random.Float64() < repeats
		for i := range n {
			switch {
			case repeated:
				a.Set(i, j, a.At(i, j-1)+float64(j%2)*a.At(i, 0))
			case i+j > 0 && random.Float64() >= density:
			case binary:
				a.Set(i, j, 1)
			default:
				a.Set(i, j, unit*random.NormFloat64())
			}
		}
	}
	model, size := pick(random, Linear, Logistic, Poisson), pick(random, 2, 5, 1000)
	labels := make([]float64, n)
	for i := range labels {
		labels[i] = map[*Model]float64{
			Linear: float64(size) * random.NormFloat64(), Logistic: float64(random.IntN(2)),
			Poisson: float64(random.IntN(size)),
		}[model]
	}
	return fromRows(t, model, a, labels, pick(random, 0, 0, 1e-8, 0.1), pick(random, 0, 0, 1e-4, 0.03))
}

func TestRandomProblemsAreSolved(t *testing.T) {
	for seed := range uint64(*randomProblems) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p := awkwardProblem(t, rand.New(rand.NewPCG(seed, 7)))
			t.Logf("%s, %d × %d, l2 %g, l1 %g", p.Model, p.Data.Train.Rows, p.Dimension(), p.L2, p.L1)
			checkOptimal(t, certified(t, p))
			r := p.Record
			if !(r.StrongConvexity <= r.Smoothness && r.Smoothness <= r.RowSmoothness*(1+1e-12)) {
				t.Errorf("μ = %g, L = %g and L_max = %g are out of order",
					r.StrongConvexity, r.Smoothness, r.RowSmoothness)
			}
		})
	}
}

func TestConstantsAreTheHessiansEigenvalues(t *testing.T) {
	for _, s := range []Spec{
		{Model: Linear, Rows: 100, Features: 100, Condition: 10},
		{Model: Linear, Rows: 30, Features: 80},
		{Model: Linear, Rows: 30, Features: 80, L2: fixed(0.01)},
		{Model: Linear, Rows: 30, Features: 700},
		{Model: Linear, Rows: 3000, Features: 610, Density: 0.01, L2: fixed(1e-4)},
		{Model: Logistic, Rows: 300, Features: 20, L2: fixed(1e-3)},
		{Model: Logistic, Rows: 300, Features: 20},
		{Model: Logistic, Rows: 700, Features: 330, L2: fixed(1e-3)},
		{Model: Logistic, Rows: 200, Features: 900, Density: 0.02, L2: fixed(1e-3)},
		{Model: Poisson, Rows: 300, Features: 20, Intercept: true, L1: fixed(0.01)},
	} {
		t.Run(fmt.Sprintf("%s %d×%d", s.Model, s.Rows, s.Features), func(t *testing.T) {
			p := solved(t, s)
			a, x := asDense(p), p.Optimum()
			atOptimum := func(z float64) float64 { return 1 }
			bound := func(float64) float64 { return 1 }
			switch s.Model {
			case Logistic:
				atOptimum = func(z float64) float64 { return 1 / (2 + 2*math.Cosh(z)) }
				bound = func(float64) float64 { return 0.25 }
			case Poisson:
				atOptimum = func(z float64) float64 { return math.Exp(z + p.Baseline) }
				bound = func(float64) float64 { return math.Exp(p.Baseline) }
			}
			spectrum := func(curvature func(z float64) float64) (values []float64, row float64) {
				weighted := mat.DenseCopyOf(a)
				for i := range s.Rows {
					r := weighted.RawRowView(i)
					floats.Scale(math.Sqrt(curvature(floats.Dot(r, x))), r)
					row = max(row, floats.Dot(r, r))
				}
				var h mat.SymDense
				h.SymOuterK(1/float64(s.Rows), weighted.T())
				var eigen mat.EigenSym
				eigen.Factorize(&h, false)
				values = eigen.Values(nil)
				floats.AddConst(p.L2, values)
				return slices.DeleteFunc(values, func(v float64) bool { return v < 1e-12 }), row + p.L2
			}
			local, localRow := spectrum(atOptimum)
			global, globalRow := local, localRow
			if s.Model != Linear {
				global, globalRow = spectrum(bound)
			}
			r := p.Record
			near(t, "L", r.Smoothness, max(slices.Max(global), slices.Max(local)), 1e-9)
			near(t, "L_max", r.RowSmoothness, max(globalRow, localRow), 1e-12)
			near(t, "the greatest curvature", r.GreatestCurvature, slices.Max(local), 1e-9)
			near(t, "the least curvature", r.LeastCurvature, local[0], 1e-8)
			mu := p.L2
			if s.Model == Linear && len(local) == len(x) {
				mu = local[0]
			}
			near(t, "μ", r.StrongConvexity, mu, 1e-8)
		})
	}
}

func TestLeastNormIsThePseudoInverses(t *testing.T) {
	for _, shape := range [][3]int{{40, 12, 9}, {40, 12, 3}, {20, 60, 20}, {20, 700, 15}, {500, 350, 200}} {
		n := shape[0]
		d := shape[1]
		rank := shape[2]
		random := stream(1, 1)
		var a mat.Dense
		a.Mul(mat.NewDense(n, rank, normals(random, n*rank)), mat.NewDense(rank, d, normals(random, rank*d)))
		labels := normals(random, n)
		p := certified(t, fromRows(t, Linear, &a, labels, 0, 0))
		var svd mat.SVD
		svd.Factorize(&a, mat.SVDThin)
		var want mat.VecDense
		svd.SolveVecTo(&want, mat.NewVecDense(n, labels), rank)
		if p.Record.Case != record.LeastNorm || !floats.EqualApprox(p.Optimum(), want.RawVector().Data, 1e-12) {
			t.Errorf("%v: the case is %q, and x* is off by %g",
				shape, p.Record.Case, floats.Distance(p.Optimum(), want.RawVector().Data, 2))
		}
	}
}

func TestRepeatedColumnsShareTheirWeight(t *testing.T) {
	for _, c := range []struct {
		model    *Model
		features int
		l1       float64
	}{{Logistic, 5, 0}, {Poisson, 5, 0}, {Linear, 5, 0.01}, {Logistic, 5, 0.001}, {Poisson, 305, 0}} {
		single := solved(t, Spec{Model: c.model, Rows: 4000, Features: c.features, Density: 4 / float64(c.features),
			L1: fixed(c.l1)})
		// A column that is doubled in size takes twice the weight, unless l1 gives it all.
		multiple := 2.0
		if c.l1 > 0 {
			multiple = 1
		}
		var scaled, both mat.Dense
		scaled.Scale(multiple, asDense(single))
		both.Augment(asDense(single), &scaled)
		double := certified(t, fromRows(t, c.model, &both, single.Data.Train.Labels, 0, c.l1))
		want := slices.Concat(single.Optimum(), single.Optimum())
		floats.Scale(1/(1+multiple*multiple), want)
		floats.Scale(multiple, want[c.features:])
		if single.Record.Case != record.Unique || double.Record.Case != record.LeastNorm ||
			!floats.EqualApprox(double.Optimum(), want, 1e-11) {
			t.Errorf("%v: the cases are %q and %q, and x* is off by %g",
				c, single.Record.Case, double.Record.Case, floats.Distance(double.Optimum(), want, 2))
		}
	}
}

func TestShortestLassoRespectsSigns(t *testing.T) {
	// The third column is the mean of the others, so x = (3.9 − t, 0.4 − t, 2t) is optimal for 0 ≤ t ≤ 0.4.
	// Without that limit the shortest would have t = 0.72.
	p := certified(t, fromRows(t, Linear, mat.NewDense(2, 3, []float64{1, 0, 0.5, 0, 1, 0.5}), []float64{4, 0.5}, 0,
		0.05))
	x := p.Optimum()
	if p.Record.Case != record.LeastNorm || !floats.EqualApprox(x, []float64{3.5, 0, 0.8}, 1e-13) {
		t.Errorf("the case is %q and x* is %v", p.Record.Case, x)
	}
}

func TestIllConditionedLeastSquares(t *testing.T) {
	for _, condition := range []float64{1e3, 1e7, 1e10} {
		p := solved(t, Spec{Model: Linear, Rows: 60, Features: 40, Condition: condition})
		truth := normals(stream(0, weightStream), 40)
		if p.Record.Case != record.Unique || !floats.EqualApprox(p.Optimum(), truth, 1e-15*condition) {
			t.Errorf("condition %g: the case is %q, and x* is off by %g",
				condition, p.Record.Case, floats.Distance(p.Optimum(), truth, 2))
		}
		near(t, "μ", p.Record.StrongConvexity, 1.0/60, 1e-14*condition)
	}
}

func TestPoissonInfimumOfThePapersProblem(t *testing.T) {
	for _, condition := range []float64{1, 3, 5} {
		p := solved(t, Spec{Model: Poisson, Rows: 100, Features: 100, Condition: condition})
		want := 0.0 // a square matrix fits every count
		for _, b := range p.Data.Train.Labels {
			if b > 0 {
				want += (b - b*math.Log(b)) / 100
			}
		}
		near(t, "the infimum", p.Record.OptimalObjective, want, 3e-15)
		notes := strings.Join(p.Record.Notes, "\n")
		if p.Record.Case != record.Infimum || !strings.Contains(notes, "zero counts") ||
			!strings.Contains(notes, "no global L") {
			t.Errorf("the case is %q with the notes %q", p.Record.Case, notes)
		}
	}
}

func TestInfimumOrMinimum(t *testing.T) {
	for name, c := range map[string]struct {
		rows, labels []float64
		kind         record.Case
		want         float64
	}{
		"separable":         {[]float64{1, 0, 0, 1, -1, -1}, []float64{1, 1, 0}, record.Infimum, 0},
		"partly, at a tilt": {[]float64{1, 1, 1, 1, 1, 2}, []float64{1, 0, 1}, record.Infimum, 2 * math.Ln2 / 3},
		"one far row": {[]float64{1, 0, 1, 0, 1, 0, 500, 0, 0, 1, 0, 1}, []float64{1, 1, 0, 1, 0, 1},
			record.Unique, math.Log(27) / 6},
		"optimal at zero": {[]float64{1, 0, 1, 0, 0, 1, 0, 1}, []float64{1, 0, 1, 0}, record.Unique, math.Ln2},
	} {
		r := certified(t, fromRows(t, Logistic, mat.NewDense(len(c.labels), 2, c.rows), c.labels, 0, 0)).Record
		if r.Case != c.kind {
			t.Errorf("%s: the case is %q", name, r.Case)
		}
		near(t, name, r.OptimalObjective, c.want, 1e-15)
		near(t, name+": the initial gap", r.InitialGap, math.Ln2-c.want, 1e-14)
	}
}

func TestOrdinaryBoundsAreFarBelowAnyTolerance(t *testing.T) {
	for _, c := range []struct {
		spec Spec
		most float64
	}{
		{Spec{Model: Quadratic, Features: 100, Condition: 1e6, L1: fixed(1)}, 1e-30},
		{Spec{Model: Linear, Rows: 500, Features: 50, Noise: 1}, 1e-24},
		{Spec{Model: Linear, Rows: 100, Features: 100, Condition: 1000}, 1e-24},
		{Spec{Model: Linear, Rows: 3000, Features: 700, Density: 0.01, Noise: 1}, 1e-22},
		{Spec{Model: Logistic, Rows: 500, Features: 50, L2: fixed(1e-4)}, 1e-18},
		{Spec{Model: Poisson, Rows: 500, Features: 50, Intercept: true}, 1e-18},
		{Spec{Model: Logistic, Rows: 500, Features: 3000, Density: 0.01, L1: fixed(1e-4)}, 1e-14},
	} {
		r := solved(t, c.spec).Record
		if !(r.GapBound <= c.most*r.InitialGap && r.GapRounding <= 1e-12*r.InitialGap) {
			t.Errorf("%+v: the bound is %g, the rounding %g and the initial gap %g",
				c.spec, r.GapBound, r.GapRounding, r.InitialGap)
		}
	}
}

func TestQuadratic(t *testing.T) {
	p := solved(t, Spec{Model: Quadratic, Features: 100, Condition: 10})
	r := p.Record
	if r.Smoothness != 10 || r.StrongConvexity != 1 || r.Rows != 0 || r.Features != 100 ||
		r.InitialGap != -r.OptimalObjective {
		t.Errorf("the record is %+v", r)
	}
	if !floats.EqualApprox(p.Optimum(), normals(stream(0, weightStream), 100), 1e-15) {
		t.Error("x* is not the draw")
	}

	p = solved(t, Spec{Model: Quadratic, Features: 20, Condition: 10, L2: fixed(0.5), L1: fixed(2)})
	x, objective := p.Optimum(), 0.0
	for j, g := range p.Gradient(x) {
		if x[j] == 0 && math.Abs(g) > 2 || x[j] != 0 && math.Abs(g+0.5*x[j]+math.Copysign(2, x[j])) > 1e-14 {
			t.Errorf("weight %d is not optimal", j)
		}
		objective += (p.Quadratic.Eigenvalues[j]+0.5)*x[j]*x[j]/2 - p.Quadratic.B[j]*x[j] + 2*math.Abs(x[j])
	}
	near(t, "F*", p.Record.OptimalObjective, objective, 1e-14)

	r = solved(t, Spec{Model: Quadratic, Eigenvalues: []float64{3, 0, 2}}).Record
	if r.Case != record.LeastNorm || r.Optimum[1].Value != 0 || r.StrongConvexity != 0 || r.LeastCurvature != 2 {
		t.Errorf("with a zero eigenvalue the record is %+v", r)
	}
}

func TestRoot(t *testing.T) {
	for seed := range uint64(60) {
		p := awkwardProblem(t, rand.New(rand.NewPCG(seed, 8)))
		a, root := asDense(p), p.Root()
		n, d := a.Dims()
		if root.Rows != min(n, d) || root.Columns != d || root != p.Root() {
			t.Fatalf("seed %d: R is %d × %d for %d × %d", seed, root.Rows, root.Columns, n, d)
		}
		r := mat.NewDense(root.Rows, d, root.Values)
		var got, want mat.Dense
		got.Mul(r.T(), r)
		want.Mul(a.T(), a)
		for j := range d {
			for k := range d {
				off := math.Abs(float64(n)*got.At(j, k) - want.At(j, k))
				if off > 1e-13*math.Sqrt(want.At(j, j)*want.At(k, k)) || k < j && j < n && r.At(j, k) != 0 {
					t.Fatalf("seed %d: entry %d, %d is wrong", seed, j, k)
				}
			}
		}
	}
}

func TestRootResolvesNearlyCollinearColumns(t *testing.T) {
	const tiny = 1.0 / (1 << 30)
	a := mat.NewDense(4, 3, []float64{1, 1, 2, 1, 1 + tiny, 2, 3, 3, 6, 1, 1, 2})
	r := mat.NewDense(3, 3, fromRows(t, Linear, a, make([]float64, 4), 0, 0).Root().Values)
	var image mat.VecDense
	image.MulVec(r, mat.NewVecDense(3, []float64{1, -1, 0}))
	near(t, "‖Re‖", image.Norm(2), tiny/2, 1e-5)
	image.MulVec(r, mat.NewVecDense(3, []float64{2, 0, -1}))
	if image.Norm(2) > 1e-14 {
		t.Errorf("a null vector's image has the length %g", image.Norm(2))
	}
}

func TestThreadsDoNotChangeABit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, s := range []Spec{
		{Model: Logistic, Rows: 4000, Features: 50, L2: fixed(1e-4)},
		{Model: Linear, Rows: 4000, Features: 50, Noise: 1},
		{Model: Poisson, Rows: 5000, Features: 3000, Density: 0.01, L2: fixed(1e-3), L1: fixed(1e-3)},
		{Model: Logistic, Rows: 600, Features: 420, L2: fixed(1e-3)},
		{Model: Poisson, Rows: 1500, Features: 6000, Density: 0.01},
		{Model: Linear, Rows: 5000, Features: 30, Condition: 1e7, Noise: 1, L1: fixed(1e-9)},
		{Model: Softmax, Rows: 3000, Features: 50, Classes: 5, L2: fixed(1e-4)},
		{Model: Softmax, Rows: 3000, Features: 1000, Classes: 35, Density: 0.05, L2: fixed(1e-2)},
	} {
		var results []string
		for _, threads := range []int{1, 5} {
			runtime.GOMAXPROCS(threads)
			results = append(results, fmt.Sprint(solved(t, s).Record))
		}
		if results[0] != results[1] {
			t.Errorf("the %s problem's record depends on the number of threads", s.Model)
		}
	}
}

// countdown is a context that ends once it has been asked a given number of times.
type countdown struct {
	context.Context
	asked    atomic.Int64
	patience int
}

func (c *countdown) Err() error {
	if c.asked.Add(1) > int64(c.patience) {
		return context.Canceled
	}
	return nil
}

func TestSolveCanBeCancelledAtAnyMoment(t *testing.T) {
	for seed := range uint64(30) {
		want := fmt.Sprint(certified(t, awkwardProblem(t, rand.New(rand.NewPCG(seed, 9)))).Record)
		p := awkwardProblem(t, rand.New(rand.NewPCG(seed, 9)))
		for patience := 0; ; patience += 1 + patience/2 {
			err := p.Solve(&countdown{Context: t.Context(), patience: patience})
			if err == nil {
				break
			}
			if !errors.Is(err, context.Canceled) || p.Record.Optimum != nil {
				t.Fatalf("seed %d: the error is %v and the optimum %v", seed, err, p.Record.Optimum)
			}
		}
		if fmt.Sprint(p.Record) != want {
			t.Errorf("seed %d: cancelled attempts changed the answer", seed)
		}
	}
}

func TestColumnsThatCannotBeSettledAreNamed(t *testing.T) {
	for want, rows := range map[string][]float64{
		`the values of the column "3" are too small`: {1, 1, 0, 1, 2, 0, 0, 0, 1e-200},
		`the last digits of the columns "1" and "3", which cancel each other; leave one out`: {
			1, 1, 1.7000000000011, 2, -1, 3.4, 3, 0, 5.1},
	} {
		p := fromRows(t, Linear, mat.NewDense(3, 3, rows), []float64{1, 3, 1}, 0, 0)
		if err := p.Solve(t.Context()); !mistake.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

// Wide data takes the iterative path, which small problems would otherwise never test.
func TestIteratingAgreesWithFactoring(t *testing.T) {
	for seed := range uint64(*randomProblems) {
		p := awkwardProblem(t, rand.New(rand.NewPCG(seed, 10)))
		want, _, _ := p.solveData(t.Context(), true)
		p.algebra = algebra{}
		got, _, _ := p.solveData(t.Context(), false)
		if !got.Certified && want.GreatestCurvature > 1e6*want.LeastCurvature {
			continue // it may give up on a hard problem, but must say so
		}
		off := math.Abs(got.OptimalObjective - want.OptimalObjective)
		if !got.Certified || off > 1e-12*(want.InitialGap+math.Abs(want.OptimalObjective)) ||
			(got.Case == record.Infimum) != (want.Case == record.Infimum) {
			t.Errorf("seed %d: F* is %v (%s, certified %v), want %v (%s)",
				seed, got.OptimalObjective, got.Case, got.Certified, want.OptimalObjective, want.Case)
		}
	}
}

func TestWideDataWithConflictingRepeats(t *testing.T) {
	const n, d = 200, 900
	random := rand.New(rand.NewPCG(3, 4))
	a, labels := mat.NewDense(n, d, nil), make([]float64, n)
	for i := range n {
		labels[i] = float64(random.IntN(2))
		for range 20 {
			a.Set(i, random.IntN(d), random.Float64())
		}
	}
	// One row comes three times, with both labels. All the others can be separated.
	a.SetRow(1, a.RawRowView(0))
	a.SetRow(2, a.RawRowView(0))
	copy(labels, []float64{1, 1, 0})
	p := certified(t, fromRows(t, Logistic, a, labels, 0, 0))
	checkOptimal(t, p)
	if p.Record.Case != record.Infimum {
		t.Errorf("the case is %q", p.Record.Case)
	}
	near(t, "the infimum", p.Record.OptimalObjective, math.Log(27.0/4)/n, 1e-15)
}

func TestCostlyStepsMustKeepAPaceThatEndsCertified(t *testing.T) {
	for _, c := range []struct {
		work          int
		before, after float64
		tooSlow       bool
	}{{200, 1, 1e-3, false}, {200, 1e-7, 5e-8, true}, {20, 1e-7, 1e-7, false}, {900, 1e-12, 1e-12, false}} {
		b := budget{work: c.work, workLimit: 1000}
		got := b.tooSlow(&point{relativeResidual: c.before}, &point{relativeResidual: c.after}, 0)
		if got != c.tooSlow {
			t.Errorf("%+v: hopeless is %v", c, got)
		}
	}
}

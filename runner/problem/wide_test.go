package problem

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"tracker/runner/record"
)

// texts draws word counts in which some rows repeat the one before, exactly or but for a common word.
func texts(n, d int) (a *mat.Dense, counts []float64) {
	random := rand.New(rand.NewPCG(5, 6))
	a, counts = mat.NewDense(n, d, nil), make([]float64, n)
	for i := range n {
		counts[i] = float64(1 + random.IntN(9))
		if i%10 >= 8 {
			a.SetRow(i, a.RawRowView(i-1))
			a.RawRowView(i)[i/10] += float64(i % 2)
			continue
		}
		for range 40 {
			a.RawRowView(i)[int(math.Pow(float64(d), random.Float64()))-1]++
		}
	}
	return a, counts
}

func TestWideDataWithoutAPenaltyIsInterpolated(t *testing.T) {
	a, counts := texts(120, 4000)
	p := certified(t, fromRows(t, Linear, a, counts, 0, 0))
	var svd mat.SVD
	svd.Factorize(asDense(p), mat.SVDThin)
	var want mat.VecDense
	svd.SolveVecTo(&want, mat.NewVecDense(len(counts), counts), svd.Rank(1e-12))
	if p.Record.Case != record.LeastNorm || !floats.EqualApprox(p.Optimum(), want.RawVector().Data, 1e-11) {
		t.Errorf("the case is %q, and x* is off by %g",
			p.Record.Case, floats.Distance(p.Optimum(), want.RawVector().Data, 2))
	}
	for _, kind := range []record.Case{record.LeastNorm, record.Infimum} {
		p = fromRows(t, Poisson, a, counts, 0, 0)
		found, near := newSolver(t.Context(), p, false).interpolate()
		if !near || found.kind != kind {
			t.Errorf("%s: the rows were not interpolated", kind)
		}
		checkOptimal(t, certified(t, p))
		if p.Record.Case != kind {
			t.Errorf("the case is %q, want %q", p.Record.Case, kind)
		}
		counts[0] = 0
	}
}

func TestWideDataWithDependentRows(t *testing.T) {
	a, counts := texts(120, 4000)
	floats.AddTo(a.RawRowView(0), a.RawRowView(20), a.RawRowView(40))
	for _, model := range []*Model{Linear, Poisson} {
		checkOptimal(t, certified(t, fromRows(t, model, a, counts, 0, 0)))
	}
}

func TestLassoWithNearlyAWeightForEachRow(t *testing.T) {
	a, counts := texts(200, 4000)
	checkOptimal(t, certified(t, fromRows(t, Linear, a, counts, 0, 1e-3)))
}

func TestWideDataInExtremeUnits(t *testing.T) {
	for _, unit := range []float64{1e-200, 1e-60, 1e60} {
		a, counts := texts(120, 4000)
		a.Scale(unit, a)
		near(t, "F*", certified(t, fromRows(t, Linear, a, counts, 0, 0)).Record.OptimalObjective, 0.275, 1e-14)
	}
}

// Two rows that nearly agree can still be told apart, by huge weights that hardly show in the gradient.
func TestWideDataWithNearlyEqualRows(t *testing.T) {
	for _, model := range []*Model{Linear, Logistic, Poisson} {
		for _, difference := range []float64{1e-5, 1e-7, 1e-9, 1e-12} {
			a, labels := texts(400, 20_000)
			for i := range labels {
				a.Set(i, 19_000+i, 1) // so no other row is a copy
				if model == Logistic {
					labels[i] = float64(i % 2)
				}
			}
			a.SetRow(1, a.RawRowView(0))
			a.Set(1, 19_000, 1+difference)
			labels[0], labels[1] = 0, 1
			infimum := 0.0
			for _, b := range labels {
				if model == Poisson && b > 0 {
					infimum += (b - b*math.Log(b)) / 400
				}
			}
			p := fromRows(t, model, a, labels, 0, 0)
			if err := p.Solve(t.Context()); err != nil {
				t.Fatal(err)
			}
			r := p.Record
			off := r.OptimalObjective - infimum
			if !(off <= r.GapBound+1e-14 && r.GapBound < 0.01) || !r.Certified && difference >= 1e-7 {
				t.Errorf("%s, rows %g apart: F* is %g too high, and the bound is %g",
					model, difference, off, r.GapBound)
			}
			if !r.Certified && !strings.Contains(strings.Join(r.Notes, " "), "F* may be up to") {
				t.Errorf("the notes are %q", r.Notes)
			}
		}
	}
}

package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tracker/runner/problem"
	"tracker/runner/problem/linalg"
)

func preparedTable(t *testing.T, s problem.Spec) *Problem {
	t.Helper()
	if s.Data != "" {
		s.Data = "../problem/testdata/" + s.Data
		s.Target = "y"
		s.Intercept = true
	}
	p, err := problem.Load(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	if err := p.Solve(t.Context()); err != nil {
		t.Fatal(err)
	}
	return Prepare(p, linalg.Kernels())
}

func gapAt(p *Problem, x []float64) float64 {
	it := p.inOneLane(nil)
	gap := make([]float64, 1)
	copy(it.x.Flat(), x)
	it.Gap(gap)
	return gap[0]
}

func TestRoundingNearTheOptimumDisprovesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range []problem.Spec{
		{Model: problem.Linear, Data: "twice-measured.csv", L1: problem.Penalty{Weight: 1e-4}},
		{Model: problem.Linear, Data: "timestamps.csv"},
		{Model: problem.Poisson, Data: "timestamps.csv"},
		{Model: problem.Logistic, Data: "timestamps.csv", L2: problem.Penalty{Weight: 1e-3}},
		{Model: problem.Poisson, Data: "start-end-duration.csv"},
		{Model: problem.Logistic, Rows: 300, Features: 20, L1: problem.Penalty{Weight: 1e-3}},
		{Model: problem.Quadratic, Features: 20, Condition: 100, L1: problem.Penalty{Weight: 3}},
	} {
		p := preparedTable(t, s)
		for range 500 {
			x := p.Optimum()
			spread := math.Pow(10, -16+8*random.Float64())
			for j := range x {
				x[j] *= 1 + spread*random.NormFloat64()
			}
			gap := gapAt(p, x)
			if !(gap >= 0) {
				t.Fatalf("%s %s: the gap is %g, and GapRounding %g", s.Model, s.Data, gap, p.Record.GapRounding)
			}
		}
	}
}

func TestMovingAlongCollinearColumnsDisprovesNothing(t *testing.T) {
	for _, model := range []*problem.Model{problem.Linear, problem.Poisson} {
		for _, scale := range []string{"none", "columns"} {
			p := preparedTable(t, problem.Spec{Model: model, Data: "start-end-duration.csv", Scale: scale})
			for far := 1e-12; far < 1e3; far *= -1.5 {
				x := p.Optimum()
				for j, sign := range []float64{1, -1, 1} { // start − end + duration = 0
					x[j] += sign * far * p.Data.Columns[j].Scale
				}
				gap := gapAt(p, x)
				if !(gap >= 0) {
					t.Fatalf("%s, scale %s: the gap is %g at a distance of %g", model, scale, gap, far)
				}
			}
		}
	}
}

func TestAPointBelowAWrongOptimumDisprovesIt(t *testing.T) {
	p := preparedTable(t, problem.Spec{Model: problem.Logistic, Rows: 300, Features: 20})
	right := p.Optimum()
	p.Record.Optimum = slices.Clone(p.Record.Optimum)
	p.Record.Optimum[0].Value += 1e-4
	gap := gapAt(Prepare(p.Problem, p.k), right)
	if !p.Record.DisprovedBy(gap) {
		t.Errorf("the gap is %g, and GapRounding %g", gap, p.Record.GapRounding)
	}
}

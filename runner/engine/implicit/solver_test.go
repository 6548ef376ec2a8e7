package implicit_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/engine"
	"tracker/runner/portable"
	"tracker/runner/problem"
	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// randomRows returns an unsolved problem, with Poisson counts of up to most.
func randomRows(random *rand.Rand, model *problem.Model, rows, columns int, most, l2, l1 float64) *engine.Problem {
	train := dataset.Examples{Matrix: dataset.Matrix{Rows: rows, Columns: columns}}
	for range rows * columns {
		train.Values = append(train.Values, random.NormFloat64())
	}
	for range rows {
		label := math.Floor(math.Pow(most+1, random.Float64()))
		if model == problem.Logistic {
			label = float64(random.IntN(2))
		}
		train.Labels = append(train.Labels, label)
	}
	p := &problem.Problem{Model: model, Data: &dataset.Dataset{Train: train}, L2: l2, L1: l1}
	p.Record.Optimum = make([]record.Weight, columns)
	return engine.Prepare(p, linalg.Kernels())
}

func slopeOf(model *problem.Model, z, label float64) (slope, derivative float64) {
	switch {
	case model == problem.Logistic:
		return 1/(1+math.Exp(-z)) - label, 1 / (2 + 2*math.Cosh(z))
	case model == problem.Poisson:
		return math.Exp(z) - label, math.Exp(z)
	case model.Name == "huber" && math.Abs(z-label) > 1:
		return math.Copysign(1, z-label), 0
	}
	return z - label, 1
}

var decades = func() (runs []engine.Lane) {
	for power := -12; power <= 12; power++ {
		runs = append(runs, engine.Lane{Eta: math.Pow10(power)})
	}
	return runs
}()

var rowModels = []*problem.Model{problem.Linear, problem.Logistic, problem.Poisson, problem.ModelNamed("huber")}

// The one-row step is checked against bisection on its defining equation, by the error in a·x.
func TestImplicitStepIsAccurate(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 120 {
		model := rowModels[trial%4]
		l2 := []float64{0, 0.1}[trial/4%2]
		l1 := []float64{0, 0, 0.01, 0.3, 0}[trial%5]
		p := randomRows(random, model, 3, 5, 1e6, l2, l1)
		spec := cyclic(p, "sppa", 1, false)
		before := advance(t, engine.NewPack(p, spec, decades), 2)
		pack := advance(t, engine.NewPack(p, spec, decades), 3)
		_, a := p.Data.Train.Row(2)
		for lane, run := range decades {
			v := weights(before, lane)
			eta := run.Eta
			product := func(s float64) (z float64) {
				for j := range a {
					z += a[j] * portable.SoftThreshold(v[j]-eta*s*a[j], eta*l1) / (1 + eta*l2)
				}
				return z
			}
			low, high := -1e30, 1e30
			for range 400 {
				s := low/2 + high/2
				slope, _ := slopeOf(model, product(s), p.Data.Train.Labels[2])
				if s > slope {
					high = s
				} else {
					low = s
				}
			}
			// Rounding s, or the mean beside its label, moves the product by this much.
			got := floats.Dot(a, weights(pack, lane))
			want := product(low)
			_, derivative := slopeOf(model, want, p.Data.Train.Labels[2])
			rounding := floats.Norm(v, 1) + math.Abs(want) + eta*math.Abs(low)/(1+eta*l2) +
				p.Data.Train.Labels[2]/(1/eta+derivative)
			if !(math.Abs(got-want) <= 1e-14*floats.Dot(a, a)*rounding+1e-14*rounding) {
				t.Errorf("%s, l2 %g, l1 %g, η %g: a·x = %v, want %v", model, l2, l1, eta, got, want)
			}
		}
	}
}

// A joint step is checked by its optimality condition, with each entry's residual turned into a
// distance by that entry's curvature.
func TestJointStepIsOptimal(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for trial := range 96 {
		model := rowModels[trial%4]
		l2 := []float64{0, 0.1}[trial/4%2]
		l1 := []float64{0, 0.05}[trial/8%2]
		rows := []int{3 + trial/4%2, 12}[trial/16%2]
		columns := 7
		name := []string{"sppa", "ppa", "sppa"}[trial/32]
		p := randomRows(random, model, rows, columns, []float64{10, 10, 1e6}[trial/32], l2, l1)
		spec := cyclic(p, name, rows, true)
		before := advance(t, engine.NewPack(p, spec, decades), 1)
		pack := advance(t, engine.NewPack(p, spec, decades), 2)
		for lane, run := range decades {
			for _, step := range [][2][]float64{
				{make([]float64, columns), weights(before, lane)}, {weights(before, lane), weights(pack, lane)},
			} {
				miss := jointMiss(p, run.Eta, step[0], step[1])
				if !(miss < 1e-11) {
					t.Errorf("%s on %s, %d rows, l2 %g, l1 %g, η %g: off by %g", name, model, rows, l2, l1, run.Eta, miss)
				}
			}
		}
	}
}

func jointMiss(p *engine.Problem, eta float64, v, x []float64) (worst float64) {
	for j := range x {
		g := p.L2*x[j] + (x[j]-v[j])/eta
		curvature := p.L2 + 1/eta
		size := 0.0
		for i, label := range p.Data.Train.Labels {
			_, a := p.Data.Train.Row(i)
			slope, derivative := slopeOf(p.Model, floats.Dot(a, x), label)
			share := a[j] / float64(p.Data.Train.Rows)
			g = g + share*slope
			curvature = curvature + share*a[j]*derivative
			size = size + math.Abs(share*label)
		}
		if x[j] == 0 {
			g = portable.SoftThreshold(g, p.L1)
		} else {
			g += math.Copysign(p.L1, x[j])
		}
		worst = max(worst, math.Abs(g)/(curvature*floats.Norm(x, 2)+size+1e-300))
	}
	return worst
}

func TestNegativeStepSolvesItsEquation(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, rows := range []int{3, 20} {
		for _, name := range []string{"ppa", "sppa"} {
			p := randomRows(random, problem.Linear, rows, 6, 10, 0.1, 0)
			spec := cyclic(p, name, rows, true)
			runs := []engine.Lane{{Eta: -0.01}, {Eta: -3}, {Eta: -1000}}
			before := advance(t, engine.NewPack(p, spec, runs), 1)
			after := advance(t, engine.NewPack(p, spec, runs), 2)
			for lane, run := range runs {
				x := weights(after, lane)
				v := p.Gradient(x)
				floats.AddScaled(v, p.L2, x)
				floats.AddScaledTo(v, x, run.Eta, v)
				d := difference(v, weights(before, lane))
				if !(d < 1e-10) {
					t.Errorf("%s on %d rows, η %g: x + η∇F(x) is off by %g", name, rows, run.Eta, d)
				}
			}
		}
	}
}

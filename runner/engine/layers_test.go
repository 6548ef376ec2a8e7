package engine

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/problem"
	"tracker/runner/record"
)

// layered gives a synthetic problem hidden layers, or none, and constants that no solver has found.
func layered(t testing.TB, s problem.Spec, activation problem.Activation, hidden ...int) *Problem {
	p, err := problem.Load(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	p.Record.Solution = record.Solution{Case: record.Unknown, InitialGap: 1, Smoothness: 2, RowSmoothness: 4}
	if hidden != nil {
		p.Network = &problem.Network{
			Widths: slices.Concat([]int{p.Columns()}, hidden, []int{p.Outputs()}), Activation: activation,
		}
	} else {
		p.Record.Optimum = make([]record.Weight, p.Dimension())
	}
	return Prepare(p, kernels(t, ""))
}

// plainLoss is the mean loss plus the l2 term, written out for one point.
func plainLoss(p *Problem, rows *dataset.Examples, x []float64) (sum float64) {
	all := rows.Dense()
	for i, label := range rows.Labels {
		z := all[i*rows.Columns:][:rows.Columns]
		left := x
		widths := []int{p.Outputs()}
		if p.Network != nil {
			widths = p.Network.Widths[1:]
		}
		for layer, width := range widths {
			next := make([]float64, width)
			for o := range next {
				next[o] = floats.Dot(left[:len(z)], z)
				left = left[len(z):]
			}
			if p.Network != nil {
				floats.Add(next, left[:width])
				left = left[width:]
			}
			for o := 0; o < width && layer < len(widths)-1; o++ {
				next[o] = map[problem.Activation]float64{
					problem.Tanh: math.Tanh(next[o]), problem.ReLU: max(next[o], 0),
				}[p.Network.Activation]
			}
			z = next
		}
		switch c := z[0] + p.Offset(); p.Model {
		case problem.Linear:
			sum += (c - label) * (c - label) / 2
		case problem.Logistic:
			sum += math.Log1p(math.Exp(c)) - label*c
		case problem.Poisson:
			sum += math.Exp(c) - label*c
		default:
			floats.Add(z, p.Baselines())
			sum += floats.LogSumExp(z) - z[int(label)]
		}
	}
	return sum/float64(rows.Rows) + p.L2/2*floats.Dot(x, x)
}

func eachLayeredProblem(t *testing.T, test func(t *testing.T, p *Problem)) {
	for _, model := range []*problem.Model{problem.Linear, problem.Logistic, problem.Poisson, problem.Softmax} {
		for i, hidden := range [][]int{nil, {3}, {6, 2}, {2, 3}} {
			s := problem.Spec{Model: model, Rows: 190, Features: 5, Holdout: 0.25, L2: weight(0.01), Intercept: hidden == nil}
			if model == problem.Softmax {
				s.Classes = 3
			}
			if i%2 == 1 {
				s.Features, s.Density = 12, 0.15
			}
			activation := []problem.Activation{problem.Tanh, problem.ReLU}[i/3]
			t.Run(fmt.Sprint(model, hidden), func(t *testing.T) { test(t, layered(t, s, activation, hidden...)) })
		}
	}
}

func TestAStepFollowsTheLossOfItsLayers(t *testing.T) {
	eachLayeredProblem(t, func(t *testing.T, p *Problem) {
		loss := func(x []float64) float64 { return plainLoss(p, &p.Data.Train, x) }
		pack := advance(t, NewPack(p, specFor(p, "gd", 0, nil), []Lane{{Eta: 0.1}, {Eta: 0.25}, {Eta: 0.3}}), 3)
		x := weights(pack, 1)
		iterate := pack.Iterate()
		testLoss := make([]float64, pack.Width())
		errors := make([]float64, pack.Width())
		iterate.Test(testLoss, errors)
		want := plainLoss(p, p.Data.Test, x) - p.L2/2*floats.Dot(x, x)
		if math.Abs(testLoss[1]-want) > 1e-13 {
			t.Errorf("the test loss is %v, want %v", testLoss[1], want)
		}

		gradient := floats.SubTo(make([]float64, len(x)), x, weights(advance(t, pack, 4), 1))
		floats.Scale(1/0.25, gradient)
		d := difference(gradient, fd.Gradient(nil, loss, x, &fd.Settings{Formula: fd.Central}))
		if !(d < 1e-7) {
			t.Errorf("the gradient differs by %g", d)
		}
		got, wantBatch := pack.trace.LastLosses()[1], loss(x)-p.L2/2*floats.Dot(x, x)
		if math.Abs(got-wantBatch) > 1e-13 {
			t.Errorf("the batch loss is %v, want %v", got, wantBatch)
		}
	})
}

func TestSharpnessIsTheHessiansGreatestEigenvalue(t *testing.T) {
	eachLayeredProblem(t, func(t *testing.T, p *Problem) {
		spec := specFor(p, "gd", 0, nil)
		runs := []Lane{{Eta: 0.1}, {Eta: 0.25}, {Eta: math.NaN()}}
		sharpness := func(runs []Lane) []float64 {
			iterate := advance(t, NewPack(p, spec, runs), 5).Iterate()
			out := make([]float64, iterate.Width())
			if err := iterate.Sharpness(t.Context(), out); err != nil {
				t.Fatal(err)
			}
			return out
		}
		got := sharpness(runs)
		x := weights(advance(t, NewPack(p, spec, runs), 5), 1)
		alone := sharpness(runs[1:2])
		if alone[0] != got[1] {
			t.Errorf("alone it is %v, and in a pack %v", alone[0], got[1])
		}

		// Each column is a difference of exact gradients, over a step that crosses no kink of a ReLU.
		const h = 1e-7
		gradient := func(x []float64) []float64 {
			at := p.inOneLane(x)
			at.pack.sumGradients(at.x, func(int, lanes.Array) {})
			return at.pack.gradient.Lane(0)
		}
		hessian := mat.NewSymDense(len(x), nil)
		for i := range x {
			above, below := slices.Clone(x), slices.Clone(x)
			above[i], below[i] = x[i]+h, x[i]-h
			for j, change := range floats.SubTo(above, gradient(above), gradient(below)) {
				hessian.SetSym(i, j, change/(2*h)/float64(p.train.Rows))
			}
		}
		var eigen mat.EigenSym
		eigen.Factorize(hessian, false)
		want := slices.Max(eigen.Values(nil)) + p.L2
		if !(math.Abs(got[1]-want) < 1e-6*want) {
			t.Errorf("the sharpness is %v, want %v", got[1], want)
		}
	})
}

func TestAnEpochOnANetworkCostsFivePasses(t *testing.T) {
	p := layered(t, problem.Spec{Model: problem.Linear, Rows: 40, Features: 3}, problem.Tanh, 4)
	pack := advance(t, NewPack(p, specFor(p, "katyusha", 4, nil), []Lane{{0.1, 0.5}}), 20)
	if pack.Work != 5*40 {
		t.Errorf("it reads %d rows", pack.Work)
	}
}

// A batch of whole passes makes the correction vanish, whether the slopes are kept or taken afresh.
func TestCorrectionsCancelOnLayers(t *testing.T) {
	eachLayeredProblem(t, func(t *testing.T, p *Problem) {
		runs := []Lane{{Eta: 0.2}}
		want := weights(advance(t, NewPack(p, specFor(p, "gd", 0, nil), runs), 7), 0)
		for _, name := range []string{"svrg", "saga", "sarah"} {
			spec := changed(specFor(p, name, 2*p.train.Rows, map[string]float64{"epoch": 6}),
				func(o *Options) { o.Sampling = "cyclic" })
			if declined(spec, runs[0]) != "" {
				continue
			}
			d := difference(weights(advance(t, NewPack(p, spec, runs), 7), 0), want)
			if !(d < 1e-12) {
				t.Errorf("%s differs from gd by %g", name, d)
			}
		}
	})
}

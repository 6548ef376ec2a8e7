package problem

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"tracker/runner/record"
)

// withoutGLM is least squares, of which the solver is told only that it is convex and smooth.
func withoutGLM() *Model {
	described := *Linear.Loss
	described.GLM = nil
	return &Model{Loss: &described}
}

// forEveryConvexLoss calls test for each loss that is no GLM's.
func forEveryConvexLoss(t *testing.T, test func(t *testing.T, model *Model)) {
	for _, model := range append(slices.Clone(Models), withoutGLM()) {
		if !model.Rowless && model.merelyConvex() {
			t.Run(model.Name, func(t *testing.T) { test(t, model) })
		}
	}
}

// randomConvex draws an awkward problem for an even seed, and a fused one for an odd seed.
func randomConvex(t *testing.T, model *Model, seed uint64) *Problem {
	random := rand.New(rand.NewPCG(seed, 7))
	p := awkwardProblem(t, random)
	if seed%2 == 1 {
		p = randomFused(t, seed)
	}
	p.Model = model
	if !model.OfResidual {
		for i := range p.Data.Train.Labels {
			p.Data.Train.Labels[i], _ = model.Draw(random.NormFloat64(), random)
		}
	}
	return p
}

func TestConvexLossesAreCertifiedOrSaySo(t *testing.T) {
	forEveryConvexLoss(t, func(t *testing.T, model *Model) {
		const problems = 400
		uncertified := 0
		for seed := range uint64(problems) {
			p := randomConvex(t, model, seed)
			if err := p.Solve(t.Context()); err != nil {
				t.Fatal(err)
			}
			notes := strings.Join(p.Record.Notes, " ")
			if p.Record.Certified == strings.Contains(notes, "could not certify") {
				t.Errorf("seed %d: certified is %t, and the notes are %q", seed, p.Record.Certified, notes)
			}
			if !p.Record.Certified {
				uncertified++
			}
		}
		if uncertified > problems/100 {
			t.Errorf("%d of %d problems were not certified", uncertified, problems)
		}
	})
}

func TestConvexBoundsHoldAwayFromTheOptimum(t *testing.T) {
	forEveryConvexLoss(t, func(t *testing.T, model *Model) {
		informative := 0
		for seed := range uint64(150) {
			p := randomConvex(t, model, seed)
			random := rand.New(rand.NewPCG(seed, 1))
			s := newSolver(t.Context(), p, true)
			best := s.search()
			for _, spread := range []float64{1e-7, 1e-5, 1e-2, 1} {
				x := best.moved(spread, product(best.x, normals(random, len(best.x))))
				gap := objective(p, x) - best.objective
				bound := convexBoundAt(s, x)
				if gap > bound+4*best.rounding {
					t.Errorf("seed %d, spread %g: the gap is %g, and its bound %g", seed, spread, gap, bound)
				}
				if bound < 1e-3*best.objective {
					informative++
				}
			}
		}
		if informative < 150 {
			t.Errorf("only %d bounds said anything", informative)
		}
	})
}

// convexBoundAt is the least of all the bounds, of which the solver tries some only at a stationary point.
func convexBoundAt(s *solver, x []float64) float64 {
	if s.Graph != nil {
		f := s.withGraph()
		return f.certify(f.at(x)).bound
	}
	here := s.exactAt(x)
	if s.L1 > 0 {
		return least(s.boundWithoutSystem(here), s.boundOnTiedWeights(here))
	}
	return least(s.boundWithoutSystem(here), s.boundByBrackets(here, s.newtonCorrection))
}

func TestTheGeneralSolverAgreesWithLeastSquares(t *testing.T) {
	for seed := range uint64(200) {
		general := randomConvex(t, withoutGLM(), seed)
		if err := general.Solve(t.Context()); err != nil {
			t.Fatal(err)
		}
		special := certified(t, randomConvex(t, Linear, seed))
		checkNotBeaten(t, general, special.Optimum())
		checkNotBeaten(t, special, general.Optimum())
	}
}

// The report's theory takes these for the Hessian's eigenvalues at x*, so no curvature that the solver adds may show.
func TestConvexConstantsAreTheHessiansEigenvalues(t *testing.T) {
	forEveryConvexLoss(t, func(t *testing.T, model *Model) {
		for _, s := range []Spec{{}, {L2: fixed(0.01)}, {L1: fixed(0.01)}, {Features: 700, Rows: 1500, Density: 0.01}} {
			s.Model, s.Noise = Linear, 2
			if s.Rows == 0 {
				s.Rows, s.Features = 200, 10
			}
			p := load(t, s)
			p.Model = model
			if !model.OfResidual {
				t.Skip("these labels are for a loss of the residual")
			}
			r := &certified(t, p).Record
			atOptimum := weightedSpectrum(t, p, p.exactRows(p.Optimum()).curvatures)
			near(t, "the greatest curvature", r.GreatestCurvature, slices.Max(atOptimum), 1e-8)
			if r.Case == record.Unique && !math.IsNaN(r.LeastCurvature) {
				near(t, "the least curvature", r.LeastCurvature, slices.Min(atOptimum), 1e-7)
			}
			most := weightedSpectrum(t, p, slices.Repeat([]float64{model.MaxCurvature}, r.Rows))
			near(t, "L", r.Smoothness, slices.Max(most), 1e-8)
			near(t, "μ", r.StrongConvexity, p.L2, 0)
		}
	})
}

// weightedSpectrum returns the eigenvalues of AᵀWA/n + l2·I.
func weightedSpectrum(t *testing.T, p *Problem, weights []float64) []float64 {
	a := asDense(p)
	a.Apply(func(i, _ int, v float64) float64 { return v * math.Sqrt(weights[i]/float64(len(weights))) }, a)
	var hessian mat.SymDense
	hessian.SymOuterK(1, a.T())
	var eigen mat.EigenSym
	if !eigen.Factorize(&hessian, false) {
		t.Fatal("the eigenvalues did not converge")
	}
	values := eigen.Values(nil)
	for k := range values {
		values[k] += p.L2
	}
	return values
}

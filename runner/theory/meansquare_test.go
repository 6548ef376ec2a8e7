package theory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// unevenRows draws data whose rows and columns differ in size.
func unevenRows(seed uint64, rows, features int) []float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	data := make([]float64, rows*features)
	for k := range data {
		data[k] = random.NormFloat64() * (1 + float64(k%features)/float64(features)) * (1 + float64(k/features%3)/2) / math.Sqrt(float64(features))
	}
	return data
}

// exactRadius is the spectral radius of E[T ⊗ T], where the random matrix T is one step of the update rule
// on the errors (e_t, e_{t−1}). It shares nothing with the analysis under test.
func exactRadius(s Sampled, eta, beta float64) float64 {
	d, n := s.Features, len(s.Data)/s.Features
	var mean, meanSquare mat.Dense
	mean.ReuseAs(2*d, 2*d)
	meanSquare.ReuseAs(4*d*d, 4*d*d)
	for i := range n {
		a := s.Data[i*d : (i+1)*d]
		hessian, step := mat.NewDense(d, d, nil), mat.NewDense(2*d, 2*d, nil)
		hessian.Outer(eta, mat.NewVecDense(d, a), mat.NewVecDense(d, a))
		for j := range d {
			hessian.Set(j, j, hessian.At(j, j)+eta*s.L2+1)
		}
		var inverse mat.Dense
		_ = inverse.Inverse(hessian) // of I + η∇²F_i, which is positive definite
		for j := range d {
			step.Set(d+j, j, 1)
			for k := range d {
				one := float64(1 - min(1, max(j-k, k-j)))
				fromV, fromX := one, one-hessian.At(j, k)
				if s.Family == Nesterov {
					fromV, fromX = fromV+fromX, 0
				} else if s.Family == Proximal {
					fromV, fromX = inverse.At(j, k), 0
				}
				step.Set(j, k, (1+beta)*fromV+fromX)
				step.Set(j, d+k, -beta*fromV)
			}
		}
		var square mat.Dense
		square.Kronecker(step, step)
		mean.Add(&mean, step)
		meanSquare.Add(&meanSquare, &square)
	}
	b := float64(s.Batch)
	var batched mat.Dense
	batched.Kronecker(&mean, &mean)
	batched.Scale((1-1/b)/float64(n*n), &batched)
	meanSquare.Scale(1/b/float64(n), &meanSquare)
	batched.Add(&batched, &meanSquare)
	var eigen mat.Eigen
	eigen.Factorize(&batched, mat.EigenNone)
	radius := 0.0
	for _, value := range eigen.Values(nil) {
		radius = max(radius, cmplx.Abs(value))
	}
	return radius
}

func TestMeanSquareBoundaryIsExact(t *testing.T) {
	const low, high = 1e-3, 1e3
	betas := []float64{-0.6, 0, 0.5, 0.9, 0.97}
	crossings, bands := 0, 0
	for _, family := range families {
		for _, batch := range []int{1, 3, 50} {
			for _, l2 := range []float64{0, 0.02} {
				s := Sampled{family, unevenRows(1, 7, 3), 3, l2, batch}
				stable, err := s.StableSteps(t.Context(), betas, low, high)
				if err != nil {
					t.Fatal(err)
				}
				for k, beta := range betas {
					etas := floats.LogSpan(make([]float64, 12), 1.1*low, high/1.1)
					for _, interval := range stable[k] {
						for _, end := range []float64{interval.Low, interval.High} {
							if end != low && end != high {
								etas = append(etas, end*0.99, end*1.01)
								crossings++
							}
						}
					}
					bands += max(0, len(stable[k])-1)
					for _, eta := range etas {
						inside := slices.ContainsFunc(stable[k], func(i Interval) bool { return i.Contains(eta) })
						if radius := exactRadius(s, eta, beta); inside != (radius < 1) {
							t.Errorf("family %d, batch %d, l2 %g, β %g, η %g: the radius is %g, but the stable steps are %v", family, batch, l2, beta, eta, radius, stable[k])
						}
					}
				}
			}
		}
	}
	if crossings < 60 || bands == 0 {
		t.Errorf("the test met only %d crossings and %d unstable bands", crossings, bands)
	}
}

func TestMeanSquareIgnoresTheNullSpace(t *testing.T) {
	narrow := unevenRows(2, 6, 3)
	var wide []float64
	for row := range slices.Chunk(narrow, 3) {
		wide = append(wide, 0.6*row[0], row[1], row[2], 0.8*row[0], 0, 0, 0, 0)
	}
	for _, family := range families {
		want, _ := Sampled{family, narrow, 3, 0, 1}.StableSteps(t.Context(), []float64{0.9}, 1e-3, 1e3)
		got, err := Sampled{family, wide, 8, 0, 1}.StableSteps(t.Context(), []float64{0.9}, 1e-3, 1e3)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "the limit", got[0][0].High, want[0][0].High, 1e-6)
	}
}

func TestMeanSquareWithTinyEigenvalues(t *testing.T) {
	// One row for each coordinate: the large one alone decides, and plain SGD needs (1 − ηa²)² < 1 there.
	stable, err := Sampled{HeavyBall, []float64{1, 0, 0, 1e-9}, 2, 0, 1}.StableSteps(t.Context(), []float64{0}, 1e-9, 1e3)
	if err != nil || len(stable[0]) != 1 || stable[0][0].Low != 1e-9 {
		t.Fatalf("the stable steps are %v, %v", stable, err)
	}
	near(t, "the limit", stable[0][0].High, 2, crossingPrecision)
}

func TestMeanSquareOverAHugeRangeOfSteps(t *testing.T) {
	for _, family := range families {
		s := Sampled{family, unevenRows(2, 6, 3), 3, 0, 1}
		want, _ := s.StableSteps(t.Context(), []float64{0.9}, 1e-3, 1e3)
		got, err := s.StableSteps(t.Context(), []float64{0.9}, 1e-200, 1e3)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "the limit", got[0][0].High, want[0][0].High, 2*crossingPrecision)
	}
}

func TestMeanSquareRefusals(t *testing.T) {
	if err := MeanSquareFits(32561, 123); !errors.Is(err, ErrTooLarge) {
		t.Errorf("for a large problem the error is %v", err)
	}
	s := Sampled{Proximal, unevenRows(3, 5, 2), 2, 0, 1}
	if _, err := s.StableSteps(t.Context(), []float64{0}, -1, 1); err == nil {
		t.Error("negative steps were accepted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.StableSteps(ctx, []float64{0}, 1e-3, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("once cancelled the error is %v", err)
	}
}

func BenchmarkMeanSquareHeatmap(b *testing.B) {
	for _, family := range families {
		for _, batch := range []int{1, 10} {
			b.Run(fmt.Sprintf("family=%d/batch=%d", family, batch), func(b *testing.B) {
				s := Sampled{family, unevenRows(4, 100, 100), 100, 0, batch}
				for b.Loop() {
					if _, err := s.StableSteps(b.Context(), floats.Span(make([]float64, 20), 0, 0.95), 1e-3, 1e3); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

package tridiagonal

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/lapack/gonum"
)

func TestEigenvaluesAtAnyScale(t *testing.T) {
	for _, scale := range []float64{1e-300, 1e-130, 1, 1e160, 1e300} {
		diagonal, beside := []float64{2 * scale, 2 * scale, 2 * scale}, []float64{scale, scale}
		least, greatest := Least(diagonal, beside)/scale, Greatest(diagonal, beside)/scale
		if !(math.Abs(least-(2-math.Sqrt2)) < 1e-14 && math.Abs(greatest-(2+math.Sqrt2)) < 1e-14) {
			t.Errorf("at scale %g, the extremes are %g and %g of it", scale, least, greatest)
		}
	}
}

func TestOneEntryIsItsOwnEigenvalue(t *testing.T) {
	for _, entry := range []float64{0, 0.1, -3, 1e300} {
		if least, greatest := Least([]float64{entry}, nil), Greatest([]float64{entry}, nil); least != entry || greatest != entry {
			t.Errorf("%v gives %v and %v", entry, least, greatest)
		}
	}
}

func TestRandomMatricesAgreeWithLAPACK(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 60; n++ {
		diagonal, beside := make([]float64, n), make([]float64, n)
		for i := range n {
			diagonal[i], beside[i] = random.NormFloat64(), max(0, random.NormFloat64())
		}
		values := slices.Clone(diagonal)
		gonum.Implementation{}.Dsterf(n, values, slices.Clone(beside))
		least, greatest := Least(diagonal, beside[:n-1]), Greatest(diagonal, beside[:n-1])
		if !(math.Abs(least-values[0]) < 1e-14 && math.Abs(greatest-values[n-1]) < 1e-14) {
			t.Errorf("size %d: %v and %v, want %v and %v", n, least, greatest, values[0], values[n-1])
		}
	}
}

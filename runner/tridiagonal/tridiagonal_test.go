package tridiagonal

import (
	"math"
	"testing"
)

func TestEigenvaluesAtAnyScale(t *testing.T) {
	for _, scale := range []float64{1e-300, 1e-130, 1, 1e160, 1e300} {
		got := Eigenvalues([]float64{2 * scale, 2 * scale, 2 * scale}, []float64{scale, scale})
		for i, want := range []float64{2 - math.Sqrt2, 2, 2 + math.Sqrt2} {
			if !(math.Abs(got[i]/scale-want) < 1e-14) {
				t.Errorf("at scale %g, eigenvalue %d is %g, want %g", scale, i, got[i], want*scale)
			}
		}
	}
}

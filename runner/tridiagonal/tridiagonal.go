// Package tridiagonal finds the eigenvalues of the matrices that Lanczos's method builds.
package tridiagonal

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
)

// Eigenvalues returns those of a symmetric tridiagonal matrix, in rising order.
func Eigenvalues(diagonal, beside []float64) []float64 {
	// Gonum's Dsterf panics in its own scaling of very large or small entries. A power of two rounds nothing.
	_, exponent := math.Frexp(max(floats.Norm(diagonal, math.Inf(1)), floats.Norm(beside, math.Inf(1))))
	values := shifted(diagonal, -exponent)
	gonum.Implementation{}.Dsterf(len(values), values, shifted(beside, -exponent))
	return shifted(values, exponent)
}

func shifted(values []float64, exponent int) []float64 {
	result := make([]float64, len(values))
	for i, value := range values {
		result[i] = math.Ldexp(value, exponent)
	}
	return result
}

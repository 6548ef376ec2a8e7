// Package tridiagonal finds the extreme eigenvalues of the symmetric matrices that Lanczos's method builds.
package tridiagonal

import (
	"math"
	"slices"

	"tracker/runner/portable"
)

// Greatest returns the greatest eigenvalue, or NaN if an entry is not finite.
func Greatest(diagonal, beside []float64) float64 { return greatest(1, diagonal, beside) }

// Least returns the least.
func Least(diagonal, beside []float64) float64 { return -greatest(-1, diagonal, beside) }

// greatest is for the matrix times sign. It bisects: x is above every eigenvalue if all pivots of the matrix less x are negative.
func greatest(sign float64, diagonal, beside []float64) float64 {
	entries := slices.Concat(diagonal, []float64{0}, beside)
	unit := portable.Unit(entries)
	for i := range entries {
		entries[i] /= sign * unit
		if !(math.Abs(entries[i]) < 2) {
			return math.NaN()
		}
	}
	diagonal, before := entries[:len(diagonal)], entries[len(diagonal):]
	isAbove := func(x float64) bool {
		pivot := -1.0
		for i, entry := range diagonal {
			pivot = entry - x - before[i]*before[i]/pivot
			if pivot >= 0 {
				return false
			}
		}
		return true
	}
	// No row sums to 8. The halvings go on past the largest entry's last digit, since a small eigenvalue often has more.
	low := -8.0
	for step := 8.0; step > 0x1p-100 && low+step > low; step = float64(step / 2) {
		if !isAbove(low + step) {
			low += step
		}
	}
	return float64(low * unit)
}

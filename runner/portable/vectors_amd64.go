//go:build !noasm && !gccgo && !safe

package portable

import "gonum.org/v1/gonum/floats"

// Gonum's assembly is twice as fast as Go, and rounds just as the code for other processors does.

// Dot returns u·v.
func Dot(u, v []float64) float64 { return floats.Dot(u, v) }

// AddScaledTo sets dst to u + c·v, and returns it.
func AddScaledTo(dst, u []float64, c float64, v []float64) []float64 {
	return floats.AddScaledTo(dst, u, c, v)
}

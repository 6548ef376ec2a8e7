package problem

import (
	"math"
	"slices"

	"tracker/runner/portable"
	"tracker/runner/record"
)

// newQuadratic makes the quadratic whose minimiser without a penalty is standard normal.
func newQuadratic(s Spec) *DiagonalQuadratic {
	quadratic := &DiagonalQuadratic{Eigenvalues: slices.Clone(s.Eigenvalues), Noise: s.Noise}
	if len(quadratic.Eigenvalues) == 0 {
		quadratic.Eigenvalues = evenlySpaced(max(s.Condition, 1), s.Features)
	}
	quadratic.B = normals(stream(s.DataSeed, weightStream), len(quadratic.Eigenvalues))
	for j, eigenvalue := range quadratic.Eigenvalues {
		quadratic.B[j] *= eigenvalue
	}
	return quadratic
}

// solveQuadratic solves a quadratic, one coordinate at a time.
func (p *Problem) solveQuadratic() record.Solution {
	greatest := slices.Max(p.Quadratic.Eigenvalues) + p.L2
	solution := record.Solution{
		Case:              record.Unique,
		Certified:         true,
		Smoothness:        greatest,
		RowSmoothness:     greatest,
		StrongConvexity:   slices.Min(p.Quadratic.Eigenvalues) + p.L2,
		LeastCurvature:    greatest,
		GreatestCurvature: greatest,
		Optimum:           make([]record.Weight, p.Dimension()),
	}
	var gap portable.Sum
	for j, eigenvalue := range p.Quadratic.Eigenvalues {
		solution.Optimum[j].Feature = int64(j + 1)
		curvature := eigenvalue + p.L2
		thresholded := portable.SoftThreshold(p.Quadratic.B[j], p.L1)
		if curvature == 0 {
			if p.L1 == 0 {
				solution.Case = record.LeastNorm
			}
			continue
		}
		x := thresholded / curvature
		solution.Optimum[j].Value = x
		solution.LeastCurvature = min(solution.LeastCurvature, curvature)
		solution.Residual = max(solution.Residual, math.Abs(math.FMA(curvature, x, -thresholded)))
		gap = gap.Add(thresholded * x / 2)
	}
	solution.InitialGap = gap.Value()
	solution.OptimalObjective = 0 - solution.InitialGap
	// Each weight is within three roundings of its true value.
	solution.GapBound = 16 * roundoff * roundoff * solution.InitialGap
	for j, rate := range p.quadraticRoundingRates() {
		solution.GapRounding += float64(rate * 4 * roundoff * math.Abs(solution.Optimum[j].Value))
	}
	return solution
}

func (p *Problem) quadraticRoundingRates() []float64 {
	rates := make([]float64, len(p.Quadratic.B))
	for j, b := range p.Quadratic.B {
		rates[j] = 8 * roundoff * (math.Abs(b) + p.L1)
	}
	return rates
}

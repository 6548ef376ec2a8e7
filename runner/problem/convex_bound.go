package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/portable"
	"tracker/runner/problem/dd"
)

// These bounds hold for any convex loss whose curvature is at most L. If a row's dual slope is one that its loss has
// within ρ of its z, the row's part of the duality gap is at most Lρ². That is checked by working out the slopes at
// z − ρ and z + ρ, so nothing is assumed about the curvature in between.

// zRounding is how far from row i's z the point may be at which its slope, as it was worked out, is exact.
func (s *solver) zRounding(here *point, i int) float64 {
	return float64(2 * roundoff * (math.Abs(here.z[i]) + math.Abs(s.Data.Train.Labels[i])))
}

// gapWithin bounds the rows' part of the gap, given the ρ of each, or nil if all keep their own slopes.
func (s *solver) gapWithin(here *point, radii []float64) float64 {
	squares := 0.0
	for i := range here.z {
		radius := s.zRounding(here, i)
		if radii != nil {
			radius += radii[i]
		}
		squares += float64(radius * radius)
	}
	return s.Model.MaxCurvature * squares / float64(s.a.Rows)
}

// certifyConvex is certify for a loss that is merely convex.
func (s *solver) certifyConvex(a candidate) candidate {
	here := s.exactAt(a.x)
	a.point = here.point
	a.bound = s.boundWithoutSystem(here)
	switch {
	case a.bound <= s.goal(a.point) || !here.stationary():
	case s.L1 > 0:
		a.bound = least(a.bound, s.boundOnTiedWeights(here))
	default:
		a.bound = least(a.bound, s.boundByBrackets(here, s.newtonCorrection))
	}
	return a
}

// boundByBrackets corrects the slopes of the rows that have curvature by a Newton step, which cancels
// here.exactGradient. A row that cannot have its new slope gets the nearest that it can, and the step is found again.
func (s *solver) boundByBrackets(here dualPoint, correct corrector) float64 {
	rows := &keptRows{slopes: slices.Clone(here.slopes), weights: slices.Clone(here.weights), changed: true}
	radii := make([]float64, s.a.Rows)
	l := s.Model.losses()
	for range 8 {
		c := correct(here, rows)
		// Along a direction without curvature, what is left of the gradient counts in full, and not by its square.
		unresolved := s.L2 == 0 && !(c.stepError <= 1e-6*rootMeanProduct(here.slopes, nil))
		if unresolved || floats.HasNaN(c.change) {
			break
		}
		bracketed := true
		for i, weight := range rows.weights {
			if weight == 0 {
				continue
			}
			rowError := float64(c.stepError * math.Sqrt(float64(s.a.Rows)/weight)) // no row's leverage exceeds 1
			radii[i] = 2*(math.Abs(c.change[i])+rowError) + 2*s.zRounding(here.point, i)
			for _, side := range []float64{-1, 1} {
				end := l.slope(here.z[i]+float64(side*radii[i]), s.Data.Train.Labels[i])
				needed := float64(weight * (float64(side*c.change[i]) + rowError))
				if !(needed <= side*(end-here.slopes[i])) {
					rows.slopes[i] = end
					rows.weights[i] = 0
					bracketed = false
				}
			}
		}
		if bracketed {
			return s.gapWithin(here.point, radii) + c.gap
		}
	}
	return math.Inf(1)
}

// boundOnTiedWeights corrects the slopes until l1 balances the gradient of each tied weight exactly.
// The bound holds if no other entry of the gradient then exceeds l1.
func (s *solver) boundOnTiedWeights(here dualPoint) float64 {
	face, tied := s.onTiedWeights(here.point)
	if face == nil {
		return math.Inf(1)
	}
	onFace := here
	onFace.exactGradient = gather(here.exactGradient, tied)
	for k, j := range tied {
		side := here.x[j]
		if side == 0 {
			side = -here.gradient[j]
		}
		onFace.exactGradient[k] = onFace.exactGradient[k].Add(dd.From(math.Copysign(s.L1, side)))
	}
	bound := face.boundByBrackets(onFace, face.newtonCorrection)

	moved := math.Sqrt(s.Model.MaxCurvature*bound) + float64(here.gradientError*portable.Norm(here.slopes))
	for j, g := range here.gradient {
		_, isTied := slices.BinarySearch(tied, j)
		if !isTied && !(float64(math.Abs(g)*(1+roundoff*2))+float64(moved*s.columnSizes[j]) <= s.L1) {
			return math.Inf(1)
		}
	}
	return bound
}

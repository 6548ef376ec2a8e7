package problem

import (
	"math"

	"tracker/runner/problem/dd"
	"tracker/runner/problem/linalg"
)

// Every bound on F(x) − inf F is a duality gap. A dual point is a slope sᵢ for each row, and the gap has two parts.
// For a GLM the rows' part is at most the mean of (sᵢ − ℓ′ᵢ)²/ℓ″ᵢ, if each sᵢ is a slope that its loss can have.
// The penalty's part is small where Aᵀs/n is near minus the penalty's gradient; without a penalty it must be zero.

const (
	// roundoff is the greatest relative error of one operation.
	roundoff = 0x1p-53
	// certifiedShare is the bound, as a share of F's scale, up to which an optimum is certified.
	certifiedShare = 1e-12
)

// scale is the size of F's values between x₀ and here.
func (s *solver) scale(here *point) float64 {
	scale := math.Abs(here.objective) + max(0, s.start.objective-here.objective)
	if !s.Model.NonNegative() {
		scale += s.start.curvatures[0] // its two terms may cancel
	}
	return scale
}

// goal is a bound that no tolerance would notice, so that no more work need go into a better one.
func (s *solver) goal(here *point) float64 {
	initialGap := max(s.start.objective-here.objective, 1e-6*s.scale(here))
	switch {
	case s.L1+s.Fused > 0:
		return 1e-15 * initialGap
	case s.Model.LeastSquares():
		return 1e-24 * initialGap
	}
	return 1e-18 * initialGap
}

func (s *solver) certified(a candidate) bool {
	return a.bound <= certifiedShare*s.scale(a.point) && !math.IsInf(a.bound, 1)
}

// least is the lesser of two bounds, of which the second may be NaN.
func least(bound, other float64) float64 {
	if other < bound {
		return other
	}
	return bound
}

// certify gives a candidate its bound, by the cheapest dual point that meets the goal.
func (s *solver) certify(a candidate) candidate {
	if s.Model.merelyConvex() {
		return s.certifyConvex(a)
	}
	a.bound = math.Inf(1)
	goal := s.goal(a.point)
	if s.L2 > 0 && a.rounding <= 1e-14*s.scale(a.point) {
		a.bound = least(a.bound, s.boundByPenalty(s.f.plainDual(a.point)))
		if a.bound <= goal {
			return a
		}
	}
	here := s.f.exactAt(a.x)
	a.point = here.point
	a.bound = least(a.bound, s.boundWithoutSystem(here))
	if a.bound > goal && s.L1 == 0 && here.stationary() {
		a.bound = least(a.bound, s.boundByCorrection(here, s.f.newtonCorrection))
	}
	return a
}

// boundWithoutSystem is the best of the bounds that cost no more than a pass over the data.
func (s *solver) boundWithoutSystem(here dualPoint) float64 {
	bound := math.Inf(1)
	if s.Model.NonNegative() {
		// F is never negative. A loss near 0 is off by as large a share as the rounding moves its z.
		rounding := float64(2 * here.slopeGap)
		if s.Model.merelyConvex() {
			rounding += float64(2 * math.Sqrt(here.objective*here.slopeGap)) // no slope's square exceeds 2Lℓ
		}
		bound = least(bound, float64(here.objective*(1+4096*roundoff))+rounding)
	}
	switch {
	case s.L1+s.L2 > 0:
		return least(bound, s.boundByPenalty(here))
	case s.Classes > 0 || s.Graph != nil || s.Model.merelyConvex():
	case bound > s.goal(here.point) && (!s.narrow || s.a.Columns >= s.a.Rows):
		return least(bound, s.boundByDistinctRows(here))
	}
	return bound
}

// dualPoint is a point, with its slopes as they were worked out taken for a dual point.
type dualPoint struct {
	*point
	// weights holds each row's ℓ″, with no floor.
	weights []float64
	// exactGradient is the gradient before it was rounded, if exactAt found it.
	exactGradient []dd.Number
	// slopeGap is the rows' part of the gap, which comes from the rounding of z and of the slopes.
	slopeGap float64
	// gradientError is the share of the size of its terms by which an entry of the gradient may be wrong.
	gradientError float64
}

// plainDual takes a point as the solver found it.
func (s *solver) plainDual(here *point) dualPoint {
	sumError := float64(s.a.Rows+2) * roundoff
	if s.Model.LeastSquares() {
		return s.newDual(here, nil, 4*sumError*roundoff)
	}
	return s.newDual(here, s.productErrors(here.x), sumError)
}

// exactAt is at, with the products in twice the precision.
func (s *solver) exactAt(x []float64) dualPoint {
	rows := s.exactRows(x)
	gradient := linalg.ExactGradient(s.a, rows.slopes)
	for j, g := range gradient {
		gradient[j] = g.Add(dd.Product(s.L2, x[j]))
	}
	here := s.newDual(s.newPoint(x, rows, dd.Rounded(gradient)), nil, 4*float64(s.a.Rows)*roundoff*roundoff)
	here.exactGradient = gradient
	return here
}

// newDual takes the error of each row's product, or nil if it was only rounded once.
func (s *solver) newDual(here *point, productErrors []float64, gradientError float64) dualPoint {
	if s.Model.merelyConvex() {
		return dualPoint{
			point: here, weights: here.curvatures, slopeGap: s.gapWithin(here, nil), gradientError: gradientError,
		}
	}
	d := dualPoint{point: here, weights: s.Model.trueCurvatures(here.z), gradientError: gradientError}
	for i, weight := range d.weights {
		slopeError := float64(2 * roundoff * math.Abs(here.slopes[i]))
		if !s.Model.LeastSquares() {
			moved := float64(roundoff * (4 + math.Abs(here.z[i])))
			if productErrors != nil {
				moved += productErrors[i]
			}
			// Where h is tiny, rounding can do no more than lose it.
			slopeError = min(2*slopeError, 2*weight) + float64(weight*moved)
		}
		if slopeError != 0 {
			d.slopeGap += float64(slopeError * (slopeError / weight))
		}
	}
	d.slopeGap = d.slopeGap/float64(s.a.Rows) + float64(16*roundoff*roundoff*s.scale(here))
	return d
}

// boundByPenalty keeps the slopes for l2's strong convexity to answer for the gradient, or shrinks them
// until no entry of the gradient exceeds l1.
func (s *solver) boundByPenalty(here dualPoint) float64 {
	slopeError := here.gradientError * rootMeanProduct(here.slopes, nil)
	var squares, excess, unbalanced float64
	for j, g := range here.gradient {
		x := here.x[j]
		entryError := float64(slopeError*s.columnSizes[j]) + float64(2*roundoff*(math.Abs(g)+float64(s.L2*math.Abs(x))))
		residual := max(0, math.Abs(g)+entryError-s.L1)
		excess = max(excess, residual)
		if x != 0 {
			residual = math.Abs(g+math.Copysign(s.L1, x)) + entryError
			unbalanced += float64(residual * math.Abs(x))
		}
		squares += float64(residual * residual)
	}
	bound := math.Inf(1)
	if s.L2 > 0 {
		bound = here.slopeGap + squares/(2*s.L2)
	}
	if s.L1 == 0 {
		return bound
	}
	cut := excess / (s.L1 + excess)
	return least(bound, 2*(here.slopeGap+s.gapOfCut(here, cut))+unbalanced+float64(cut*s.penalty(here.x)))
}

// gapOfCut bounds the rows' part of the gap if every slope loses the share cut.
func (s *solver) gapOfCut(here dualPoint, cut float64) float64 {
	chord := cut * here.objective // the gap is convex in the cut, and at 1 it is at most the loss
	if s.Model.merelyConvex() {
		return chord
	}
	rows := 0.0
	for i, slope := range here.slopes {
		gap := cut * cut * squareOver(slope, here.weights[i])
		if s.Model.GLM.MeanIsShare {
			gap = least(cut*(math.Abs(here.z[i])+1), gap) // no slope's gap exceeds the loss
		}
		rows += gap
	}
	rows /= float64(s.a.Rows)
	if s.Classes > 0 {
		return least(chord, rows)
	}
	return rows
}

// squareOver returns v²/weight, which is 0 for 0/0.
func squareOver(v, weight float64) float64 {
	if v == 0 {
		return 0
	}
	return v * (v / weight)
}

// boundByDistinctRows compares F with a model that gives every distinct row its copies' mean label.
// It is tight where the data can be interpolated or separated.
func (s *solver) boundByDistinctRows(here dualPoint) float64 {
	gap := 0.0
	for _, group := range s.distinctRows() {
		i := group.first
		toMean := dd.From(s.Data.Train.Labels[i]).Sub(group.meanLabel)
		gap += float64(group.copies * squareOver(toMean.Add(dd.From(here.slopes[i])).High, here.weights[i]))
	}
	return 2 * (here.slopeGap + gap/float64(s.a.Rows))
}

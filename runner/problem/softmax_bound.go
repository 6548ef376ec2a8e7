package problem

import (
	"math"
	"slices"

	"tracker/runner/portable"
	"tracker/runner/problem/dd"
	"tracker/runner/problem/linalg"
)

// For a softmax model a dual point is a distribution qᵢ over the classes for each row. The rows' part of the gap
// is the mean of KL(qᵢ‖pᵢ), which is at most Σₖ (qᵢₖ − pᵢₖ)²/pᵢₖ. So each entry counts as a row of the other models
// does, with the weight pᵢₖ. The row's top takes what the others leave, which makes qᵢ add up to exactly 1.

func (s *softmax) plainDual(here *point) dualPoint {
	return s.newDual(here, s.productErrors(here.x), float64(s.a.Rows+2*s.Classes+40)*roundoff)
}

// productErrors bounds the error of each row's outputs in ordinary precision.
func (s *softmax) productErrors(x []float64) []float64 {
	return s.errorsOfProducts(s.rowTerms(x), largest(s.Baselines()))
}

// newDual takes the error of each row's products, or nil if they were only rounded once.
func (s *softmax) newDual(here *point, productErrors []float64, gradientError float64) dualPoint {
	// One class's slopes may be larger than those of all classes together are on average.
	d := dualPoint{point: here, weights: here.shares, gradientError: gradientError * math.Sqrt(float64(s.Classes))}
	for i := range s.a.Rows {
		shares := s.row(here.shares, i)
		top := s.top(here, i)
		common := float64(roundoff * float64(2*s.Classes+16))
		squares := 0.0
		if productErrors != nil {
			common += float64(4 * productErrors[i])
		}
		for k, z := range s.row(here.z, i) {
			moved := common - float64(2*roundoff*z)
			if moved > 1e-3 {
				moved = portable.Expm1(2 * moved)
			}
			if k != top {
				squares += float64(shares[k] * moved * moved)
			}
		}
		d.slopeGap += squares / shares[top] // the top's error is the sum of the others'
	}
	d.slopeGap = 4*d.slopeGap/float64(s.a.Rows) + float64(16*roundoff*roundoff*s.scale(here))
	return d
}

// balancedGradient returns the exact gradient of some slopes, with each top's replaced by minus the sum of the others.
func (s *softmax) balancedGradient(here *point, slope func(i, class int) dd.Number) []dd.Number {
	return linalg.ExactGradients(s.a, s.Classes, func(slopes []dd.Number, i int) {
		top := s.top(here, i)
		sum := dd.Number{}
		for k := range slopes {
			if k != top {
				slopes[k] = slope(i, k)
				sum = sum.Add(slopes[k])
			}
		}
		slopes[top] = sum.Neg()
	})
}

// keptGradient is f's exact gradient from a point's slopes, of which some may have been dropped.
func (s *softmax) keptGradient(here *point, slopes []float64) []dd.Number {
	return s.balancedGradient(here, func(i, class int) dd.Number {
		if class == s.label(i) {
			return dd.From(s.row(here.shares, i)[class]).Sub(dd.From(1))
		}
		return dd.From(s.row(slopes, i)[class])
	})
}

// centred turns the changes of the outputs into the shares by which the kept weights change.
func (s *softmax) centred(change []float64, rows *keptRows) []float64 {
	for i := range s.a.Rows {
		linalg.Centre(s.row(change, i), s.row(rows.weights, i))
	}
	return change
}

func (s *softmax) newtonCorrection(here dualPoint, rows *keptRows) correction {
	h := s.classGram(rows.weights)
	residual := slices.Clone(here.exactGradient)
	if rows.changed {
		residual = s.keptGradient(here.point, rows.slopes)
		dd.AddScaled(residual, dd.From(s.L2), dd.Vector(here.x))
		s.products, s.dropping = math.MaxInt32, true // the last factor sees directions that h does not
	}
	c := s.refine(here, rows, residual, newtonSystem{
		diagonal: h.Diagonal(),
		solve:    func(rhs []float64, tolerance float64) []float64 { return s.solve(h, here.point, rhs, tolerance) },
		times:    func(step []float64) []float64 { return s.centred(s.outputs.Times(step), rows) },
		gradient: func(slopes []float64) []dd.Number {
			return s.balancedGradient(here.point, func(i, k int) dd.Number { return dd.From(s.row(slopes, i)[k]) })
		},
	})
	c.gap *= 2 // a top takes both its correction and what was dropped
	return c
}

// slopeLengths returns the length of each row's slopes.
func (p *Problem) slopeLengths(slopes []float64) []float64 {
	lengths := make([]float64, p.Data.Train.Rows)
	for i := range lengths {
		lengths[i] = portable.Norm(p.row(slopes, i))
	}
	return lengths
}

func (p *Problem) softmaxRoundingRates(x []float64) []float64 {
	a := &p.Data.Train.Matrix
	rows, _ := p.fitClasses(linalg.NewOutputs(a, p.Classes), x)
	sizes := slices.Repeat(columnSizes(linalg.NewGram(a, nil)), p.Classes)
	return p.roundingRates(x, p.slopeLengths(rows.slopes), sizes)
}

// gapRounding is the error to allow for in a gap that is measured near the optimum, as two losses for each row.
func (s *softmax) gapRounding(optimum *point) float64 {
	rows := 0.0
	for i, productError := range s.productErrors(optimum.x) {
		_, values := s.a.Row(i)
		productError /= math.Sqrt(float64(len(values) + 2)) // the errors of a sum grow as the root of its length
		terms := 2 + portable.Log(float64(s.Classes)) - s.row(optimum.z, i)[s.label(i)]
		rows += float64(portable.Norm1(s.row(optimum.slopes, i))*productError) + float64(4*roundoff*terms)
	}
	return s.weightRounding(optimum.x, s.slopeLengths(optimum.slopes)) + 2*rows/float64(s.a.Rows)
}

package problem

import (
	"math"

	"tracker/runner/problem/linalg"
)

// productErrors bounds the error of each row's a·x + c in ordinary precision.
func (s *solver) productErrors(x []float64) []float64 {
	return s.errorsOfProducts(s.termSizes(x), s.Offset())
}

func (s *solver) errorsOfProducts(termSizes []float64, offset float64) []float64 {
	errors := make([]float64, s.a.Rows)
	for i, terms := range termSizes {
		_, values := s.a.Row(i)
		errors[i] = float64(len(values)+2) * roundoff * (float64(1.05*terms) + math.Abs(offset))
	}
	return errors
}

// gapRounding is the error to allow for in a gap that is measured near the optimum. A linear model's gap is worked
// out from x − x*, so its error vanishes with that. The others subtract two losses for each row.
func (s *solver) gapRounding(optimum *point) float64 {
	rounding := s.weightRounding(optimum.x, optimum.slopes)
	if s.Model.LeastSquares() {
		return rounding
	}
	rows := 0.0
	for i, productError := range s.productErrors(optimum.x) {
		_, values := s.a.Row(i)
		productError /= math.Sqrt(float64(len(values) + 2)) // the errors of a sum grow as the root of its length
		terms := s.lossTerms(optimum, i)
		rows += float64(math.Abs(optimum.slopes[i])*productError) + float64(4*roundoff*terms)
	}
	return rounding + 2*rows/float64(s.a.Rows)
}

// lossTerms bounds the terms that row i's loss is summed from.
func (s *solver) lossTerms(here *point, i int) float64 {
	z := here.z[i]
	slope := here.slopes[i]
	label := s.Data.Train.Labels[i]
	if s.Model.merelyConvex() {
		return math.Abs(slope) * (math.Abs(z) + math.Abs(label))
	}
	return s.Model.GLM.Terms(z, slope, here.curvatures[i], label)
}

// weightRounding is the part of gapRounding that comes from rounding x*.
func (s *solver) weightRounding(x, slopes []float64) float64 {
	rounding := 0.0
	for j, rate := range s.roundingRates(x, slopes, s.columnSizes) {
		rounding += float64(rate * 4 * roundoff * math.Abs(x[j]))
	}
	if s.L1+s.Fused > 0 {
		rounding += float64(4 * roundoff * s.penalty(x))
	}
	return rounding
}

// RoundingRates returns how much more than GapRounding a gap may be too low for each unit by which a weight
// differs from x*'s. A run can go far along collinear columns, where F changes by nothing but rounding.
func (p *Problem) RoundingRates() []float64 {
	x := p.Optimum()
	if p.Quadratic != nil {
		return p.quadraticRoundingRates()
	} else if p.Classes > 0 {
		return p.softmaxRoundingRates(x)
	}
	return p.roundingRates(x, p.exactRows(x).slopes, columnSizes(linalg.NewGram(&p.Data.Train.Matrix, nil)))
}

func (p *Problem) roundingRates(x, slopes, columnSizes []float64) []float64 {
	// The errors of a sum grow as the root of its length.
	share := 2*linalg.Collinear + float64(4*roundoff*math.Sqrt(float64(len(x))))
	rates := make([]float64, len(x))
	slopeSize := rootMeanProduct(slopes, nil)
	shifts := p.shifts()
	for j, size := range columnSizes {
		if shifts != nil {
			size = linalg.Magnitude(size, shifts[j%len(shifts)])
		}
		rates[j] = share * (float64(size*slopeSize) + p.L1 + float64(p.L2*math.Abs(x[j])))
	}
	if p.Graph != nil {
		for _, e := range p.Graph.Edges {
			rates[e[0]] += float64(share * p.Fused)
			rates[e[1]] += float64(share * p.Fused)
		}
	}
	return rates
}

// shifts returns what centring took from each column, in its present units, or nil if none was centred.
func (p *Problem) shifts() (shifts []float64) {
	for j, column := range p.Data.Columns {
		if column.Shift != 0 {
			if shifts == nil {
				shifts = make([]float64, len(p.Data.Columns))
			}
			shifts[j] = column.Shift / column.Scale
		}
	}
	return shifts
}

package plot

import (
	"math"

	"tracker/web/report/num"
)

// Extremes is the range of some values.
type Extremes struct{ Least, LeastPositive, Greatest float64 }

// NewExtremes has seen no value yet.
func NewExtremes() Extremes { return Extremes{num.Infinity, num.Infinity, -num.Infinity} }

// Add passes over the values that are not finite.
func (e *Extremes) Add(values ...num.Number) {
	for _, value := range values {
		if x := float64(value); num.Finite(x) {
			e.Least, e.Greatest = min(e.Least, x), max(e.Greatest, x)
			if x > 0 {
				e.LeastPositive = min(e.LeastPositive, x)
			}
		}
	}
}

// LogSpaced reports whether rising numbers lie more evenly on a log axis than on a linear one.
func LogSpaced(xs []float64) bool {
	if len(xs) < 2 || xs[0] <= 0 {
		return false
	}
	if len(xs) == 2 {
		return xs[1] >= 5*xs[0]
	}
	unevenness := func(log bool) (sum float64) {
		span := Range{xs[0], xs[len(xs)-1], log}
		for i, x := range xs {
			sum += math.Abs(span.Place(x) - float64(i)/float64(len(xs)-1))
		}
		return sum
	}
	return unevenness(true) < unevenness(false)
}

// MarginedLogRange spans the positive values on a log axis, with room for their markers and intervals.
func (e Extremes) MarginedLogRange() Range {
	const margin = 1.25
	return NewRange(e.LeastPositive/margin, e.Greatest*margin, true)
}

// Range is the stretch of numbers that an axis or a colour scale covers. A Low above High reverses it.
type Range struct {
	Low, High float64
	Log       bool
}

// NewRange widens a range that holds one number or none.
func NewRange(low, high float64, log bool) Range {
	switch {
	case !(low <= high):
		return Range{1, 10, log}
	case log && math.Log10(high)-math.Log10(low) < 1e-9:
		return Range{max(low/2, math.SmallestNonzeroFloat64), min(high*2, math.MaxFloat64), log}
	case !log && high-low <= 1e-12*math.Abs(high):
		pad := math.Abs(high) / 10
		if pad < 1e-305 {
			pad = 1
		}
		return Range{max(low-pad, -math.MaxFloat64), min(high+pad, math.MaxFloat64), log}
	}
	return Range{low, high, log}
}

// Padded leaves a little room at each end.
func (r Range) Padded() Range {
	const share = 0.03
	if r.Log {
		factor := math.Exp(share * (math.Log(r.High) - math.Log(r.Low)))
		return Range{max(r.Low/factor, math.SmallestNonzeroFloat64), min(r.High*factor, math.MaxFloat64), true}
	}
	pad := share*r.High - share*r.Low
	return Range{max(r.Low-pad, -math.MaxFloat64), min(r.High+pad, math.MaxFloat64), false}
}

// Limited is the range between two limits, or else itself. A limit that is not positive makes it linear.
func (r Range) Limited(limits []float64) Range {
	if limits == nil {
		return r
	}
	return Range{limits[0], limits[1], r.Log && min(limits[0], limits[1]) > 0}
}

// Place is 0 at Low and 1 at High. On a log range, what is not positive lies at -Inf.
func (r Range) Place(x float64) float64 {
	if r.Log {
		return (math.Log(max(x, 0)) - math.Log(r.Low)) / (math.Log(r.High) - math.Log(r.Low))
	}
	// Halves cannot overflow.
	return (x/2 - r.Low/2) / (r.High/2 - r.Low/2)
}

package report

import (
	"math"
	"strconv"
)

// Tick labels a place on a ramp.
type Tick struct {
	Place float64 `json:"place"`
	Label string  `json:"label"`
}

// Range is the stretch of numbers that an axis or a colour scale covers.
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

// Place is 0 at Low and 1 at High. On a log range, what is not positive lies at -Inf.
func (r Range) Place(x float64) float64 {
	if r.Log {
		return (math.Log(max(x, 0)) - math.Log(r.Low)) / (math.Log(r.High) - math.Log(r.Low))
	}
	// Halves cannot overflow.
	return (x/2 - r.Low/2) / (r.High/2 - r.Low/2)
}

// Ticks labels round numbers in the range, at most about so many.
func (r Range) Ticks(most int) []Tick {
	most = max(most, 3)
	var ticks []Tick
	add := func(x float64, label string) {
		if place := r.Place(x); place >= -1e-9 && place <= 1+1e-9 {
			ticks = append(ticks, Tick{min(max(place, 0), 1), label})
		}
	}
	if low, high := math.Log10(r.Low), math.Log10(r.High); r.Log && high-low >= 0.9 {
		if high-low < 2.2 && 3*(high-low) <= float64(most)+1 {
			for power := int(math.Floor(low)); float64(power) <= high; power++ {
				for _, digit := range []float64{1, 2, 5} {
					add(digit*math.Pow10(power), digits(digit*math.Pow10(power), 1))
				}
			}
			return ticks
		}
		step := max(1, roundStep((high-low)/float64(most)))
		for power := int(math.Floor(low/step) * step); float64(power) <= high+1; power += int(step) {
			if low >= -3 && high < 5 || power == 0 {
				add(math.Pow10(power), digits(math.Pow10(power), 1))
			} else {
				add(math.Pow10(power), "1e"+strconv.Itoa(power))
			}
		}
		return ticks
	}
	step := roundStep(r.High/float64(most) - r.Low/float64(most))
	first := math.Floor(r.Low / step)
	for i := range most + 3 {
		x := (first + float64(i)) * step
		add(x, digits(x, max(1, 1+int(math.Log10(math.Abs(first)+float64(most)+3)+1))))
	}
	return ticks
}

// roundStep is the least of 1, 2 and 5 times a power of ten that is at least x.
func roundStep(x float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(x))))
	for _, digit := range []float64{1, 2, 5} {
		if digit*power >= x {
			return digit * power
		}
	}
	return 10 * power
}

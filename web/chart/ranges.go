package chart

import (
	"slices"

	"tracker/web/report"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// Axis places numbers on one scale for all rows of an answer.
type Axis struct{ plot.Range }

// newAxis spans the finite values. It is logarithmic if they are all positive.
func newAxis(values []num.Number) Axis {
	values = slices.DeleteFunc(values, func(n num.Number) bool { return !n.Finite() })
	if len(values) == 0 {
		return Axis{}
	}
	low, high := float64(slices.Min(values)), float64(slices.Max(values))
	return Axis{plot.Range{Low: low, High: high, Log: low > 0}}
}

// NewEtaAxis spans every η that the results mention.
func NewEtaAxis(results []report.MethodResult) Axis {
	var etas []num.Number
	for _, s := range results {
		etas = append(etas, s.Eta, s.LargestStable.Eta)
		for _, interval := range s.Converging {
			etas = append(etas, interval.Low.Eta, interval.High.Eta)
		}
	}
	return newAxis(etas)
}

// NewValueAxis spans the intervals of the values that can be compared. With fewer than two it has no spread.
func NewValueAxis(answer *report.Answer) Axis {
	var ends []num.Number
	count := 0
	for _, s := range answer.Methods {
		if Comparable(answer, s) {
			ends = append(ends, s.Value.Low, s.Value.Value, s.Value.High)
			count++
		}
	}
	if count < 2 {
		return Axis{}
	}
	return newAxis(ends)
}

// Comparable is false of a value that is missing or in another unit, and of passes that are not paid for.
func Comparable(answer *report.Answer, s report.MethodResult) bool {
	return s.Value.Value.Finite() && s.Measure == answer.Measure && (answer.Baseline == "" || s.SpeedUp.Value.Finite())
}

// Spread reports whether there are different values to tell apart.
func (a Axis) Spread() bool { return a.Low < a.High }

// At runs from 0 to 1.
func (a Axis) At(n num.Number) float64 { return min(max(a.Place(float64(n)), 0), 1) }

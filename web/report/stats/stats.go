// Package stats estimates a median from one value for each seed, with its 95% interval.
package stats

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// Text writes an estimate to so many digits: "15.2 passes (14–16.4)".
func (e Estimate) Text(count int, unit string) string {
	if !e.Value.Finite() {
		return num.None
	}
	value := num.Digits(float64(e.Value), count)
	low := num.Digits(float64(e.Low), count)
	high := num.Digits(float64(e.High), count)
	if low == high && e.Low < e.High && count < 6 {
		return e.Text(count+1, unit)
	}
	if low == high {
		if value+unit == "1 passes" {
			return "1 pass"
		}
		return value + unit
	}
	dash := "–"
	if e.Low < 0 || strings.Contains(low+high, "e") {
		dash = " to "
	}
	return value + unit + " (" + low + dash + high + ")"
}

// Estimate is a median over seeds with its 95% interval. One seed gives no interval.
type Estimate struct {
	Value num.Number `json:"value"`
	Low   num.Number `json:"low"`
	High  num.Number `json:"high"`
}

// NoEstimate has no value and no interval.
var NoEstimate = Exactly(num.Missing)

// Exactly is a value that no seed could change.
func Exactly(x float64) Estimate { return Estimate{num.Number(x), num.Number(x), num.Number(x)} }

// eachTail is the chance that the true median lies beyond one end of its interval.
const eachTail = 0.025

// fewestOrdered is the least count of values whose extremes hold the true median 95 times in 100.
const fewestOrdered = 6

// EstimateMedian takes one value for each seed, and sorts them. The interval's ends are two of the values, so it
// assumes nothing of their distribution. Too few for that get Student's interval, of their logarithms if they are
// ratios.
func EstimateMedian(values []float64, ratios bool) Estimate {
	n := len(values)
	e := Estimate{num.Number(Median(values)), num.Number(num.Missing), num.Number(num.Missing)}
	switch {
	case n >= fewestOrdered:
		beyond := valuesBeyond(n)
		e.Low = num.Number(values[beyond])
		e.High = num.Number(values[n-1-beyond])
	case n > 1 && values[0] == values[n-1]:
		return Exactly(values[0])
	case n > 1 && num.Finite(values[0]) && num.Finite(values[n-1]):
		low, high := studentInterval(values, ratios && values[0] > 0)
		e.Low = num.Number(min(low, values[0]))
		e.High = num.Number(max(high, values[n-1]))
	}
	return e
}

// Bounded keeps an interval from reaching where its sorted values suggest that none can be: a loss under 0, or
// an accuracy above 1. Scores of which more is better come negated.
func (e Estimate) Bounded(values []float64) Estimate {
	switch least, greatest := values[0], values[len(values)-1]; {
	case least >= 0:
		e.Low = max(e.Low, 0)
	case least >= -1 && greatest <= 0:
		e.Low, e.High = max(e.Low, -1), min(e.High, 0)
	}
	return e
}

// valuesBeyond is how many of n sorted values lie outside each end of the median's interval.
func valuesBeyond(n int) int {
	below := distuv.Binomial{N: float64(n), P: 0.5}
	count := max(0, n/2-int(math.Sqrt(float64(n)))-2)
	for below.CDF(float64(count+1)) <= eachTail {
		count++
	}
	return count
}

func studentInterval(values []float64, log bool) (low, high float64) {
	if log {
		low, high = studentInterval(lists.Map(values, math.Log), false)
		return math.Exp(low), math.Exp(high)
	}
	n := float64(len(values))
	mean, deviation := stat.MeanStdDev(values, nil)
	reach := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(1-eachTail) * stat.StdErr(deviation, n)
	return mean - reach, mean + reach
}

// NearlyAll allows one failure in every 40 seeds.
func NearlyAll(successes, seeds int) bool { return seeds > 0 && seeds-successes <= seeds/40 }

// ShownUnreliable reports whether so few successes rule out a rate of nine in ten.
func ShownUnreliable(successes, seeds int) bool {
	return distuv.Binomial{N: float64(seeds), P: 0.9}.CDF(float64(successes)) <= eachTail
}

// Pessimistic sorts values, and returns the one that four in five do not exceed.
func Pessimistic(values []float64) float64 {
	slices.Sort(values)
	return values[(4*len(values)+4)/5-1]
}

// Median sorts values, which hold no NaN, and returns the middle one or the mean of the middle two.
func Median(values []float64) float64 {
	n := len(values)
	if n == 0 {
		return num.Missing
	}
	slices.Sort(values)
	low, high := values[(n-1)/2], values[n/2]
	if low == high {
		return low
	}
	return low/2 + high/2
}

package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a median over seeds with its 95% interval. One seed gives no interval.
type Estimate struct {
	Value Number `json:"value"`
	Low   Number `json:"low"`
	High  Number `json:"high"`
}

var noEstimate = exactly(missing)

func exactly(x float64) Estimate { return Estimate{Number(x), Number(x), Number(x)} }

// eachTail is the chance that the true median lies beyond one end of its interval.
const eachTail = 0.025

// fewestOrdered is the least count of values whose extremes hold the true median 95 times in 100.
const fewestOrdered = 6

// estimate takes one value for each seed, and sorts them. The interval's ends are two of the values, so it assumes
// nothing of their distribution. Too few for that get Student's interval, of their logarithms if they are ratios.
func estimate(values []float64, ratios bool) Estimate {
	n := len(values)
	e := Estimate{Number(median(values)), Number(missing), Number(missing)}
	switch {
	case n >= fewestOrdered:
		beyond := valuesBeyond(n)
		e.Low, e.High = Number(values[beyond]), Number(values[n-1-beyond])
	case n > 1 && values[0] == values[n-1]:
		return exactly(values[0])
	case n > 1 && finite(values[0]) && finite(values[n-1]):
		low, high := studentInterval(values, ratios && values[0] > 0)
		e.Low, e.High = Number(min(low, values[0])), Number(max(high, values[n-1]))
	}
	return e
}

// bounded keeps an interval from reaching where its sorted values suggest that none can be: a loss under 0, or
// an accuracy above 1. Scores of which more is better come negated.
func (e Estimate) bounded(values []float64) Estimate {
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
		low, high = studentInterval(mapped(values, math.Log), false)
		return math.Exp(low), math.Exp(high)
	}
	n := float64(len(values))
	mean, deviation := stat.MeanStdDev(values, nil)
	reach := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(1-eachTail) * stat.StdErr(deviation, n)
	return mean - reach, mean + reach
}

// nearlyAll allows one failure in every 40 seeds.
func nearlyAll(successes, seeds int) bool { return seeds > 0 && seeds-successes <= seeds/40 }

// shownUnreliable reports whether so few successes rule out a rate of nine in ten.
func shownUnreliable(successes, seeds int) bool {
	return distuv.Binomial{N: float64(seeds), P: 0.9}.CDF(float64(successes)) <= eachTail
}

// pessimistic sorts values, and returns the one that four in five do not exceed.
func pessimistic(values []float64) float64 {
	slices.Sort(values)
	return values[(4*len(values)+4)/5-1]
}

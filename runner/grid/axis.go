package grid

import (
	"math"
	"math/big"
	"strconv"

	"github.com/dustin/go-humanize"

	"tracker/runner/portable"
)

// rangeDigits is how many significant digits the inner values of a range keep.
const rangeDigits = 12

// axis reads one value or a list, without repeats. An absent key gives the fallback.
func axis[T comparable](r *reader, n *node, read func(*node) []T, fallback ...T) []T {
	if n == nil {
		return fallback
	}
	if len(n.list()) == 0 {
		r.fail(n, "the list is empty; give at least one value")
	}
	var values []T
	for _, item := range n.list() {
		values = append(values, read(item)...)
	}
	if len(values) == 0 {
		return fallback
	}
	return distinct(values)
}

func distinct[T comparable](values []T) []T {
	seen := make(map[T]bool, len(values))
	var kept []T
	for _, v := range values {
		if !seen[v] {
			seen[v] = true
			kept = append(kept, v)
		}
	}
	return kept
}

func (r *reader) words(n *node, known []string, fallback ...string) []string {
	return axis(r, n, func(item *node) []string { return []string{r.word(item, known...)} }, fallback...)
}

func (r *reader) numbers(n *node, d domain, fallback ...float64) []float64 {
	return axis(r, n, func(item *node) []float64 { return r.numberOrRange(item, d) }, fallback...)
}

func (r *reader) numberOrRange(n *node, d domain) []float64 {
	if n.kind != table {
		if x := r.number(n, d, math.NaN()); !math.IsNaN(x) {
			return []float64{x}
		}
		return nil
	}
	values := r.span(r.section(n, inRange), d)
	if d.whole {
		for i := range values {
			values[i] = math.Round(values[i])
		}
	}
	return values
}

// span expands a range.
func (r *reader) span(n *node, d domain) []float64 {
	isLog := n.has("log")
	if isLog == n.has("linear") || n.has("count") == n.has("step") || isLog && n.has("step") {
		if !n.damaged {
			r.fail(n, "a range is { linear = [a, b], count = n }, { linear = [a, b], step = s } or { log = [a, b], count = n }")
		}
		return nil
	}
	ends := n.get("linear")
	if isLog {
		ends = n.get("log")
	}
	if len(ends.list()) != 2 {
		r.fail(ends, "expected the range's two ends, as in [0.1, 1]")
		return nil
	}
	before := len(r.faults)
	a, b := r.number(ends.items[0], d, 1), r.number(ends.items[1], d, 1)
	count := int(r.number(n.get("count"), wholeNumbers(1, maxRangeCount), 0))
	step := r.number(n.get("step"), anyNumber, 0)
	if len(r.faults) == before && n.has("step") {
		count = r.countSteps(n.get("step"), a, b, math.Abs(step))
	}
	switch {
	case len(r.faults) > before:
	case isLog && !(a > 0 && b > 0 || a < 0 && b < 0):
		r.fail(ends, "a log range cannot reach or cross zero; give the ends themselves, as in [1e-3, 10], "+
			"not their exponents, or use linear")
	case a == b:
		return []float64{a}
	case count == 1:
		r.fail(n.get("count"), "a range holds both its ends, so it needs at least 2 values")
	case r.rangeValues > maxRangeValues:
	default:
		r.rangeValues += count
		if r.rangeValues > maxRangeValues {
			r.fail(n, "the ranges of a grid may hold at most %s values in all", humanize.Comma(maxRangeValues))
			return nil
		}
		spaced := evenlySpaced
		if isLog {
			spaced = logSpaced
		}
		values := roundInner(spaced(a, b, count))
		if len(distinct(values)) < count {
			r.fail(n, "the range's values differ by less than their %d digits; list them instead", rangeDigits)
		}
		return values
	}
	return nil
}

// countSteps returns the number of values from a to b, which must be a whole number of steps apart.
func (r *reader) countSteps(n *node, a, b, step float64) int {
	if step == 0 {
		r.expected(n, "a number other than 0")
		return 0
	}
	ratio := new(big.Rat).Sub(decimal(b), decimal(a))
	strides, _ := ratio.Quo(ratio.Abs(ratio), decimal(step)).Float64()
	whole := math.Round(strides)
	if whole >= maxRangeCount {
		r.fail(n, "a range may hold at most %s values, and this step gives %.6g", humanize.Comma(maxRangeCount), whole+1)
		return 0
	}
	// The allowance lets 0.333333333333 stand for a third.
	if math.Abs(strides-whole) > 1e-9*whole {
		beyond := a + math.Copysign(math.Ceil(strides)*step, b-a)
		r.fail(n, "a range holds both its ends, and steps of %s from %s miss %s; end it at %s, or give a count",
			n, formatNumber(a, -1), formatNumber(b, -1), formatNumber(beyond, rangeDigits))
	}
	return int(whole) + 1
}

// decimal returns the number that was typed, of which x is only the nearest float.
func decimal(x float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
	return exact
}

func evenlySpaced(a, b float64, count int) []float64 {
	x, step := decimal(a), decimal(b)
	step.Quo(step.Sub(step, x), big.NewRat(int64(count-1), 1))
	values := make([]float64, count)
	for i := range values {
		values[i], _ = x.Float64()
		x.Add(x, step)
	}
	return values
}

// logSpaced works in 128 bits, because math.Pow's last bit differs between processors and these
// numbers are part of a run's identity.
func logSpaced(a, b float64, count int) []float64 {
	wide := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(128) }
	n := float64(count - 1)
	ratio := wide(b)
	ratio.Quo(ratio, wide(a))

	// Newton's method for factorⁿ = ratio, from a guess that cannot overflow.
	var mantissa big.Float
	exponent := ratio.MantExp(&mantissa)
	m, _ := mantissa.Float64()
	whole, fraction := math.Modf((portable.Log(m)/math.Ln2 + float64(exponent)) / n)
	factor := wide(portable.Pow(2, fraction))
	factor.SetMantExp(factor, int(whole))
	for range 3 {
		change := power(factor, count-1)
		change.Quo(ratio, change).Sub(change, wide(1)).Quo(change, wide(n))
		factor.Add(factor, change.Mul(change, factor))
	}

	x := wide(a)
	values := make([]float64, count)
	for i := range values {
		values[i], _ = x.Float64()
		x.Mul(x, factor)
	}
	return values
}

func power(x *big.Float, n int) *big.Float {
	if n == 1 {
		return new(big.Float).Set(x)
	}
	result := power(x, n/2)
	result.Mul(result, result)
	if n%2 == 1 {
		result.Mul(result, x)
	}
	return result
}

func roundInner(values []float64) []float64 {
	for i := 1; i < len(values)-1; i++ {
		if rounded := parseNumber(strconv.FormatFloat(values[i], 'e', rangeDigits-1, 64)); !math.IsNaN(rounded) {
			values[i] = rounded
		}
	}
	return values
}

// cross returns a copy of each item for each value, with the last axis crossed varying fastest.
func cross[T, V any](items []T, values []V, set func(*T, V)) []T {
	crossed := make([]T, 0, len(items)*len(values))
	for _, item := range items {
		for _, v := range values {
			crossed = append(crossed, item)
			set(&crossed[len(crossed)-1], v)
		}
	}
	return crossed
}

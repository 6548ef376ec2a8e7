package outside

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
)

// series has one value for each step, by rising step.
type series []Value

// Sort orders values by series, step, time and then as they came, and drops those that repeat another in all of that.
func Sort(values []Value) []Value {
	byPlace := func(a, b Value) int {
		return cmp.Or(strings.Compare(a.Series, b.Series), cmp.Compare(a.Step, b.Step), cmp.Compare(a.Time, b.Time))
	}
	if !slices.IsSortedFunc(values, byPlace) {
		slices.SortStableFunc(values, byPlace)
	}
	kept := values[:0]
	var seen map[uint64]bool // at the present place
	for _, v := range values {
		if len(kept) == 0 || byPlace(v, kept[len(kept)-1]) != 0 {
			kept = append(kept, v)
			seen = nil
			continue
		}
		if seen == nil {
			seen = map[uint64]bool{math.Float64bits(kept[len(kept)-1].Number): true}
		}
		if bits := math.Float64bits(v.Number); !seen[bits] {
			kept = append(kept, v)
			seen[bits] = true
		}
	}
	return kept
}

// GroupBySeries cuts values into the stretches that belong to one series.
func GroupBySeries(values []Value) iter.Seq[[]Value] {
	return func(yield func([]Value) bool) {
		for len(values) > 0 {
			length := 1
			for length < len(values) && values[length].Series == values[0].Series {
				length++
			}
			if !yield(values[:length]) {
				return
			}
			values = values[length:]
		}
	}
}

// tidy makes a series of values that are ordered by step and then by time. The last value at a step
// stands. Values logged with no step all arrive at step 0, and are numbered in turn.
func tidy(values []Value) series {
	stepless := values[0].Step == 0 && values[len(values)-1].Step == 0
	s := make(series, 0, len(values))
	for i, v := range values {
		if stepless {
			v.Step = int64(i)
		} else if i+1 < len(values) && values[i+1].Step == v.Step {
			continue
		}
		s = append(s, v)
	}
	return s
}

// last returns the last value, or NaN.
func (s series) last() float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return s[len(s)-1].Number
}

// ending is the median of the last tenth of the values, which one unlucky batch does not move.
func (s series) ending() float64 {
	var numbers []float64
	for _, v := range s[len(s)-max(1, len(s)/10):] {
		numbers = append(numbers, v.Number)
	}
	slices.Sort(numbers)
	return numbers[len(numbers)/2]
}

// at interpolates the series at a step. It goes on in a straight line past either end.
func (s series) at(step int64) float64 {
	i, found := slices.BinarySearchFunc(s, step, func(v Value, step int64) int { return cmp.Compare(v.Step, step) })
	if found {
		return s[i].Number
	}
	from, to := Value{}, s[0] // a single value makes a line with the origin
	if len(s) > 1 {
		i = min(max(i, 1), len(s)-1)
		from, to = s[i-1], s[i]
	}
	return from.Number + (to.Number-from.Number)*float64(step-from.Step)/float64(to.Step-from.Step)
}

func notFinite(v Value) bool { return !finite(v.Number) }

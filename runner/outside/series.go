package outside

import (
	"cmp"
	"math"
	"slices"
)

// series has one value for each step, by rising step.
type series []Value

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

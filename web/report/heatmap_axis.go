package report

import (
	"math"
	"slices"
	"strings"

	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// Axis is a parameter's values, in rising order, one for each column or row.
type Axis struct {
	Name   string       `json:"name"`
	Title  string       `json:"title"`
	Labels []string     `json:"labels"`
	Values []num.Number `json:"values"` // NaN for a word
	Log    bool         `json:"log"`

	values []value
}

func (p *plane) axis(name string, values []value) Axis {
	if name == "" {
		return Axis{Labels: []string{""}, Values: []num.Number{num.Number(num.Missing)}, values: values}
	}
	axis := Axis{Name: name, Title: p.anchor.axisTitle(name), Labels: labels(values), values: values}
	axis.Values = lists.Map(values, func(v value) num.Number {
		if !v.numeric {
			return num.Number(num.Missing)
		}
		return num.Number(v.number)
	})
	axis.Log = values[0].numeric && plot.LogSpaced(lists.Map(values, func(v value) float64 { return v.number }))
	return axis
}

// Ticks labels cells: those at the round numbers of a continuous axis, if the grid has them, and evenly spaced ones.
func (a Axis) Ticks(d plot.Direction) (sets plot.TickSets) {
	if a.Name == "" {
		return nil
	}
	count := len(a.Labels)
	densest := 0
	for _, ticks := range a.roundCells() {
		sets = append(sets, d.Fit(ticks))
		densest = max(densest, len(ticks))
	}
	for _, stride := range []int{1, 2, 3, 4, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000} {
		// A few more ticks are not worth the loss of round ones.
		if stride == 1 || stride < count && count/stride >= 2*densest {
			sets = append(sets, d.Fit(a.every(stride)))
		}
	}
	return sets.Sorted()
}

func (a Axis) tick(cell int, label string) plot.Tick {
	return plot.Tick{Place: (float64(cell) + 0.5) / float64(len(a.Labels)), Label: label}
}

// roundCells is each series of round numbers of which all are values of the axis.
func (a Axis) roundCells() (sets [][]plot.Tick) {
	span := plot.Range{Low: float64(a.Values[0]), High: float64(a.Values[len(a.Values)-1]), Log: a.Log}
	if !(span.Low < span.High) {
		return nil
	}
	for _, values := range span.RoundNumbers() {
		var ticks []plot.Tick
		for i, label := range span.TickLabels(values) {
			slack := num.Number(1e-9 * math.Abs(values[i]))
			cell, _ := slices.BinarySearch(a.Values, num.Number(values[i])-slack)
			if cell < len(a.Values) && a.Values[cell] <= num.Number(values[i])+slack {
				ticks = append(ticks, a.tick(cell, label))
			}
		}
		// On an uneven grid, they may all lie at one end.
		if len(ticks) == len(values) && ticks[len(ticks)-1].Place-ticks[0].Place >= 0.5 {
			sets = append(sets, ticks)
		}
	}
	return sets
}

// every labels cells a stride apart, from the start that gives the shortest labels.
func (a Axis) every(stride int) (best []plot.Tick) {
	least := num.Infinity
	for start := range stride {
		var ticks []plot.Tick
		length := 0
		for cell := start; cell < len(a.Labels); cell += stride {
			ticks = append(ticks, a.tick(cell, a.Labels[cell]))
			length += len(strings.Trim(a.Labels[cell], "-0."))
		}
		if cost := float64(length+2) / float64(len(ticks)); cost < least {
			best = ticks
			least = cost
		}
	}
	return best
}

// Between is the first and last cell from one value to another, or all the cells if none lies there.
func (a Axis) Between(low, high float64) (first, last int) {
	inside := func(v num.Number) bool { return float64(v) >= low && float64(v) <= high }
	first = slices.IndexFunc(a.Values, inside)
	if first < 0 {
		return 0, len(a.Values) - 1
	}
	return first, first + len(lists.Filter(a.Values, inside)) - 1
}

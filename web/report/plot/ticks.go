package plot

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// Tick labels a place on an axis, from 0 to 1.
type Tick struct {
	Place float64 `json:"place"`
	Label string  `json:"label"`
}

// TickSet is one way to label an axis.
type TickSet struct {
	Ticks []Tick
	Needs float64 // the least length of the axis at which they read well, in ems of their font
}

// TickSets is the ways to label an axis, from the sparsest. Only a browser or a figure knows the axis's length.
type TickSets []TickSet

// Fitting is the densest ticks for an axis of so many ems, or else the sparsest.
func (sets TickSets) Fitting(ems float64) (ticks []Tick) {
	for i, set := range sets {
		if i == 0 || set.Needs <= ems {
			ticks = set.Ticks
		}
	}
	return ticks
}

// Direction is the way that an axis runs.
type Direction int

const (
	Across Direction = iota
	Up
)

// In ems. A digit of a common sans-serif font is up to 0.64 wide.
const digitWidth, labelGap, lineSpacing = 0.6, 0.7, 1.7

// mostTicks is enough for a saved report to zoom in on.
const mostTicks = 64

func labelWidth(t Tick) float64 { return digitWidth * float64(utf8.RuneCountInString(t.Label)) }

// Fit finds the length at which no two labels come close.
func (d Direction) Fit(ticks []Tick) TickSet {
	slices.SortFunc(ticks, func(a, b Tick) int { return cmp.Compare(a.Place, b.Place) })
	set := TickSet{Ticks: ticks}
	for i := 1; i < len(ticks); i++ {
		distance := lineSpacing
		if d == Across {
			distance = (labelWidth(ticks[i-1])+labelWidth(ticks[i]))/2 + labelGap
		}
		set.Needs = max(set.Needs, min(distance/(ticks[i].Place-ticks[i-1].Place), 1e9))
	}
	return set
}

// Sorted puts the sparsest first.
func (sets TickSets) Sorted() TickSets {
	slices.SortStableFunc(sets, func(a, b TickSet) int { return len(a.Ticks) - len(b.Ticks) })
	return sets
}

// Ticks labels round numbers in the range.
func (r Range) Ticks(d Direction) (sets TickSets) {
	for _, values := range r.RoundNumbers() {
		var ticks []Tick
		for i, label := range r.TickLabels(values) {
			ticks = append(ticks, Tick{min(max(r.Place(values[i]), 0), 1), label})
		}
		set := d.Fit(ticks)
		// A long axis gets more space between its ticks, as well as more ticks.
		set.Needs = max(set.Needs, 0.42*float64(len(ticks)*len(ticks)))
		sets = append(sets, set)
	}
	return sets.Sorted()
}

// RoundNumbers is each evenly spaced series of round numbers that has from 2 to mostTicks in the range.
func (r Range) RoundNumbers() (series [][]float64) {
	low, high := min(r.Low, r.High), max(r.Low, r.High)
	offer := func(values []float64) {
		values = lists.Filter(values, func(x float64) bool { return math.Abs(r.Place(x)-0.5) <= 0.5+1e-9 })
		if len(values) >= 2 && len(values) <= mostTicks {
			series = append(series, values)
		}
	}
	if first, last := math.Log10(low), math.Log10(high); r.Log && last-first >= 0.9 {
		decades := func(stride int, factors ...int64) (values []float64) {
			for power := stride * int(math.Floor(first/float64(stride))); float64(power) <= last+1; power += stride {
				for _, factor := range factors {
					values = append(values, decimal(factor, power))
				}
			}
			return values
		}
		for _, stride := range []int{200, 100, 50, 20, 10, 5, 4, 3, 2, 1} {
			if float64(stride) <= last-first+1e-9 && float64(stride*mostTicks) >= last-first {
				offer(decades(stride, 1))
			}
		}
		if last-first < 3.3 {
			offer(decades(1, 1, 3))
			offer(decades(1, 1, 2, 5))
		}
		return series
	}
	magnitude := int(math.Floor(math.Log10(high/2 - low/2)))
	for power := magnitude + 1; power >= magnitude-2; power-- {
		for _, factor := range []int64{5, 2, 1} {
			step := decimal(factor, power)
			first, last := math.Floor(low/step), math.Ceil(high/step)
			var values []float64
			for i := 0.0; i <= last-first && last-first <= mostTicks+2; i++ {
				values = append(values, decimal(int64(first+i)*factor, power))
			}
			offer(values)
		}
	}
	return series
}

// decimal is the number nearest to whole·10^power, which a product need not be.
func decimal(whole int64, power int) float64 {
	x, _ := strconv.ParseFloat(strconv.FormatInt(whole, 10)+"e"+strconv.Itoa(power), 64)
	return x
}

// TickLabels writes all of an axis's round numbers one way: in full, or with exponents if some would be long.
func (r Range) TickLabels(values []float64) []string {
	largest := 1e6
	if r.Log {
		largest = 1e5
	}
	long := slices.ContainsFunc(values, func(x float64) bool {
		return x != 0 && (math.Abs(x) < 1e-3 || math.Abs(x) >= largest)
	})
	return lists.Map(values, func(x float64) string {
		if long && x != 0 && x != 1 {
			return num.ShortExponent.Replace(strconv.FormatFloat(x, 'e', -1, 64))
		}
		return strconv.FormatFloat(x, 'f', -1, 64)
	})
}

// RampLength is the least length of a colour scale, in ems.
const RampLength = 24

// RampTicks labels a colour scale, and each end of it beyond which some value lies. A page sets a label
// that is near an end wholly inside the scale.
func (r Range) RampTicks(below, above bool) []Tick {
	ticks := r.Ticks(Across).Fitting(RampLength)
	end := func(x float64) string {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', max(2, 1+num.DigitsBetween(r.Low, r.High)), 64), 64)
		return r.TickLabels([]float64{rounded, r.Low, r.High})[0]
	}
	if below {
		ticks = slices.Insert(ticks, 0, Tick{0, "≤ " + end(r.Low)})
	}
	if above {
		ticks = append(ticks, Tick{1, "≥ " + end(r.High)})
	}
	clear := func(left, right Tick) bool {
		_, until := left.extent()
		from, _ := right.extent()
		return from-until >= 1.5*labelGap
	}
	var kept []Tick
	for i, tick := range ticks {
		last := ticks[len(ticks)-1]
		if i == len(ticks)-1 || below && i == 0 || clear(tick, last) && (kept == nil || clear(kept[len(kept)-1], tick)) {
			kept = append(kept, tick)
		}
	}
	return kept
}

// Alignment is the share of a colour scale's label that lies left of its place.
func (t Tick) Alignment() float64 {
	switch {
	case t.Place < 0.04:
		return 0
	case t.Place > 0.96:
		return 1
	}
	return 0.5
}

// extent is where a label starts and ends on the shortest colour scale, in ems.
func (t Tick) extent() (from, until float64) {
	from = t.Place*RampLength - t.Alignment()*labelWidth(t)
	return from, from + labelWidth(t)
}

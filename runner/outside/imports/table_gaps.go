package imports

import (
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tracker/runner/outside"
)

// gaps tells a value that was not logged from one that was NaN. A table mostly has an empty cell for the first
// and "nan" for the second, but NumPy writes "nan" for both, and pandas an empty cell for both.
type gaps struct {
	*table
	series      []*column
	nanIsGap    map[*column]bool
	gapless     map[*column]bool // no run has a value after an empty cell that follows a value
	runsCutOff  map[*column]int
	firstCutOff map[*column]int // a row
}

func (t *table) readGaps(series []*column) *gaps {
	g := &gaps{t, series, map[*column]bool{}, map[*column]bool{}, map[*column]int{}, map[*column]int{}}
	for _, c := range series {
		anyEmpty := false
		interrupted := false
		recovering := 0
		for _, rows := range t.runs {
			var begun, afterEmpty, afterNaN, recovers bool
			for _, i := range rows {
				switch cell := c.At(i); {
				case isEmpty(cell):
					anyEmpty, afterEmpty = true, begun
				case math.IsNaN(cell.Number):
					afterNaN = true
				default:
					begun = true
					interrupted = interrupted || afterEmpty
					recovers = recovers || afterNaN
				}
			}
			if recovers {
				recovering++
			}
		}
		g.nanIsGap[c] = !anyEmpty && 2*recovering > len(t.runs)
		g.gapless[c] = !interrupted
	}
	return g
}

// appendValues adds a run's values of a series, one for each step that has any.
func (g *gaps) appendValues(values []outside.Value, c *column, rows []int) []outside.Value {
	first := len(values)
	nanIsGap := g.nanIsGap[c]
	lastAt := -1
	add := func(row int, number float64) {
		if len(values) > first && values[len(values)-1].Step == g.steps[row] {
			values = values[:len(values)-1]
		}
		values = append(values, outside.Value{Series: c.Name, Step: g.steps[row], Number: number})
	}
	for at, i := range rows {
		if cell := c.At(i); cell.IsNumber && !(nanIsGap && math.IsNaN(cell.Number)) {
			add(i, cell.Number)
			lastAt = at
		}
	}
	if lastAt < 0 || !c.isMeasure || !g.gapless[c] || nanIsGap {
		return values
	}
	rose := values[len(values)-1].Number > values[first].Number
	if after := rows[lastAt+1:]; g.goesOn(rows[lastAt], after, rose && !isScore(c)) {
		g.runsCutOff[c]++
		if g.runsCutOff[c] == 1 {
			g.firstCutOff[c] = after[0]
		}
		for _, i := range after {
			if g.steps[i] > g.steps[rows[lastAt]] {
				add(i, math.NaN())
			}
		}
	}
	return values
}

func isScore(c *column) bool {
	metric, _ := outside.Decide([]string{c.Name})
	return metric.Highest
}

// goesOn reports whether a run went on training after the last row that has some value. A closing row of
// other metrics does not show that, and rows with no value at all may be padding, unless the loss was rising.
func (g *gaps) goesOn(last int, after []int, rising bool) bool {
	return slices.ContainsFunc(after, func(i int) bool {
		usual, novel := false, false
		for _, c := range g.series {
			if c.At(i).IsNumber {
				usual, novel = true, novel || !c.At(last).IsNumber
			}
		}
		return g.steps[i] > g.steps[last] && !novel && (usual || rising)
	})
}

func (g *gaps) explain() {
	for _, c := range g.series {
		if g.nanIsGap[c] {
			g.note("NaN in %s is read as not logged, since most runs have values after it", c.Name)
		}
		if runs := g.runsCutOff[c]; runs > 0 {
			g.note("%s turns empty while the rows go on in %s, first on %s; that is how pandas writes NaN, and is read as NaN",
				c.Name, english.Plural(runs, "run", ""), g.cells.Where(g.firstCutOff[c]))
		}
	}
}

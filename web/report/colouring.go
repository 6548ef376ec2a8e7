package report

import (
	"math"
	"slices"
)

// Scale is a heatmap's legend.
type Scale struct {
	Title    string   `json:"title"`
	Ramp     Ramp     `json:"ramp"`     // from place 0 to place 1; none where no cell is Shaded
	Ticks    []Tick   `json:"ticks"`    // along the ramp
	Swatches []Swatch `json:"swatches"` // for each other state that occurs
}

// Painting is what a figure may choose of a colour scale.
type Painting struct {
	Limits []float64 // its two ends; none for the usual ones
	A, B   string    // what to call the methods of a difference map
}

// Repaint colours panels of this kind of chart, which may be of several problems, on one scale.
func (h *Heatmaps) Repaint(panels []Panel, painting Painting) Scale { return h.paint(panels, painting) }

// colouring falls back to the first that is offered, with a note, since a view outlives a change of problem.
func (sc *scope) colouring(offered []measure) (m measure, notes []string) {
	i := findMeasure(offered, string(sc.Colour), byName)
	if i < 0 && sc.Colour != "" {
		notes = []string{"This chart cannot be coloured by " + string(sc.Colour) + ", only by " + some(mapped(offered, byName)) + "."}
	}
	if len(offered) == 0 {
		offered = filtered(summaryMeasures, func(m measure) bool { return m.name == ByLoss })
	}
	return offered[max(i, 0)].takenAt(sc.ColourAt, sc.problem), notes
}

// state says how a setting's cell looks, given its value.
func (m measure) state(s *setting, value float64) State {
	switch {
	case m.name == ByOutcome, s.outcome == Untrained, s.outcome == Pending:
		return s.state()
	case s.outcome == Diverged && (m.name != ByShare || s.converged == 0):
		return Diverged
	case math.IsNaN(value):
		return Unmeasured
	case math.IsInf(value, 0) && m.kind == costMeasure:
		return NotConverged
	}
	return Shaded
}

// paint colours the shaded cells on one scale, within the limits if there are any. Otherwise it ends at the
// worst stable cell, and spans at most 16 decades, so that runs that blow up or vanish do not take all its colours.
func (m measure) paint(panels []Panel, painting Painting) Scale {
	scale := Scale{Title: m.title, Swatches: swatchesOf(panels)}
	all, stable := noExtremes(), noExtremes()
	shaded := false
	eachShaded(panels, func(cell *Cell) {
		shaded = true
		all.add(min(max(cell.Value, -math.MaxFloat64), math.MaxFloat64))
		if cell.Outcome != Unstable {
			stable.add(cell.Value)
		}
	})
	if !shaded {
		return scale
	}
	// Under 0, a loss is a real value, and a gap is rounding.
	signed := all.least < 0 && m.kind == valueMeasure
	log := m.logarithmic() && !signed && finite(all.leastPositive)
	low, high := all.least, all.greatest
	if log {
		low = all.leastPositive
	}
	if m.highest && stable.least < high {
		low = stable.least
	} else if !m.highest && stable.greatest > low {
		high = stable.greatest
	}
	if log && high/low > 1e4 {
		high = min(math.Pow10(int(math.Ceil(math.Log10(high)))), math.MaxFloat64)
		low = max(low, high*1e-16)
	}
	if m.name == ByShare {
		low, high = 0, 1
	}
	shadeOf := sequentialShades()
	scale.Ramp = sequential
	if m.highest {
		scale.Ramp, shadeOf = reversed(sequential), reversed(shadeOf)
	}
	scale.colourCells(panels, NewRange(low, high, log).Limited(painting.Limits), shadeOf)
	return scale
}

// colourCells gives the shaded cells their colours, and the ramp its ticks.
func (s *Scale) colourCells(panels []Panel, span Range, shades []string) {
	below, above := false, false
	eachShaded(panels, func(cell *Cell) {
		value := float64(cell.Value)
		cell.Colour = shade(shades, span.Place(value))
		below, above = below || value < span.Low, above || value > span.High
	})
	s.Ticks = span.rampTicks(below, above)
}

func shade(shades []string, place float64) string {
	return shades[int(math.Round(min(max(place, 0), 1)*float64(len(shades)-1)))]
}

func reversed[S ~[]string](list S) S {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}

func eachShaded(panels []Panel, do func(*Cell)) {
	for _, panel := range panels {
		for i := range panel.Cells {
			if panel.Cells[i].State == Shaded {
				do(&panel.Cells[i])
			}
		}
	}
}

func swatchesOf(panels []Panel) []Swatch {
	var states []State
	for _, panel := range panels {
		for i := range panel.Cells {
			states = include(states, panel.Cells[i].State)
		}
	}
	return append([]Swatch{}, filtered(swatches, func(s Swatch) bool { return slices.Contains(states, s.State) })...)
}

package report

import (
	"math"
	"slices"

	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// Swatch is an entry of a heatmap's legend: how the cells in one state look.
type Swatch struct {
	State State  `json:"state"`
	Label string `json:"label"`
	Light string `json:"light"` // on a light page and on paper
	Dark  string `json:"dark"`
}

// Those that lie beside the sequential ramp are dull, so that no reader takes them for one of its colours.
var swatches = []Swatch{
	{Converged, "converged", "#1b6cb3", "#3f93dc"},
	{Stable, "stable", "#a6cee8", "#27506f"},
	{Untrained, "untrained: it learned nothing", "#c9bfd9", "#5d5275"},
	{Unstable, "unstable", "#f3b65f", "#d9a04a"},
	{OnlyA, "only A", "#08305c", "#0b3f78"},
	{OnlyB, "only B", "#662a00", "#7a3300"},
	{Neither, "neither", "#cfd2d6", "#4a4f57"},
	{NotConverged, "not converged", "#d5d8dd", "#8a909a"},
	{Unmeasured, "not measured", "#9a9fa8", "#555b64"},
	{Unjudged, "unjudged: too little was logged", "#b9b4a8", "#625e55"},
	{Diverged, "diverged", "#f0cbc6", "#63393a"},
	{Failed, "failed", "#e3d6c3", "#4f4536"},
	{Killed, "killed", "#e3d6c3", "#4f4536"},
	{Abandoned, "abandoned", "#e3d6c3", "#4f4536"},
	{Running, "running", "#dcefe2", "#27402f"},
	{Pending, "not yet run", "#f6f6f4", "#24272c"},
}

// Scale is a heatmap's legend.
type Scale struct {
	Title    string      `json:"title"`
	Ramp     plot.Ramp   `json:"ramp"`     // from place 0 to place 1; none where no cell is Shaded
	Ticks    []plot.Tick `json:"ticks"`    // along the ramp
	Swatches []Swatch    `json:"swatches"` // for each other state that occurs
}

// ScaleOptions is what a figure may choose of a colour scale.
type ScaleOptions struct {
	Limits []float64 // its two ends; none for the usual ones
	A, B   string    // what to call the methods of a difference map
}

// Repaint colours panels of this kind of chart, which may be of several problems, on one scale.
func (h *Heatmaps) Repaint(panels []Panel, options ScaleOptions) Scale {
	return h.paint(panels, options)
}

// colouring falls back to the first that is offered, with a note, since a view outlives a change of problem.
func (sc *scope) colouring(offered []measure) (m measure, notes []string) {
	i := findMeasure(offered, string(sc.Colour), byName)
	if i < 0 && sc.Colour != "" {
		notes = []string{
			"This chart cannot be coloured by " + string(sc.Colour) + ", only by " +
				lists.Brief(lists.Map(offered, byName)) + ".",
		}
	}
	if len(offered) == 0 {
		offered = lists.Filter(summaryMeasures, func(m measure) bool { return m.name == ByLoss })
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
func (m measure) paint(panels []Panel, options ScaleOptions) Scale {
	scale := Scale{Title: m.title, Swatches: swatchesOf(panels)}
	all, stable := plot.NewExtremes(), plot.NewExtremes()
	shaded := false
	eachShaded(panels, func(cell *Cell) {
		shaded = true
		all.Add(min(max(cell.Value, -math.MaxFloat64), math.MaxFloat64))
		if cell.Outcome != Unstable {
			stable.Add(cell.Value)
		}
	})
	if !shaded {
		return scale
	}
	// Under 0, a loss is a real value, and a gap is rounding.
	signed := all.Least < 0 && m.kind == valueMeasure
	log := m.logarithmic() && !signed && num.Finite(all.LeastPositive)
	low, high := all.Least, all.Greatest
	if log {
		low = all.LeastPositive
	}
	if m.highest && stable.Least < high {
		low = stable.Least
	} else if !m.highest && stable.Greatest > low {
		high = stable.Greatest
	}
	if log && high/low > 1e4 {
		high = min(math.Pow10(int(math.Ceil(math.Log10(high)))), math.MaxFloat64)
		low = max(low, high*1e-16)
	}
	if m.name == ByShare {
		low, high = 0, 1
	}
	shadeOf := plot.SequentialShades()
	scale.Ramp = plot.Sequential
	if m.highest {
		scale.Ramp = reversed(plot.Sequential)
		shadeOf = reversed(shadeOf)
	}
	scale.colourCells(panels, plot.NewRange(low, high, log).Limited(options.Limits), shadeOf)
	return scale
}

// colourCells gives the shaded cells their colours, and the ramp its ticks.
func (s *Scale) colourCells(panels []Panel, span plot.Range, shades []string) {
	below, above := false, false
	eachShaded(panels, func(cell *Cell) {
		value := float64(cell.Value)
		cell.Colour = plot.Shade(shades, span.Place(value))
		below, above = below || value < span.Low, above || value > span.High
	})
	s.Ticks = span.RampTicks(below, above)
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
			states = lists.Include(states, panel.Cells[i].State)
		}
	}
	return append([]Swatch{}, lists.Filter(swatches, func(s Swatch) bool { return slices.Contains(states, s.State) })...)
}

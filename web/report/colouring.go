package report

import (
	"math"
	"slices"

	"tracker/runner/support/mistake"
)

// Colouring is what a heatmap's colours show.
type Colouring string

const (
	ByOutcome    Colouring = "outcome"
	ByGap        Colouring = "gap"
	ByDistance   Colouring = "distance"
	ByIterations Colouring = "iterations"
	ByPasses     Colouring = "passes"
	ByRate       Colouring = "rate"
	ByShare      Colouring = "share"
	ByTestLoss   Colouring = "test_loss"
	ByLoss       Colouring = "loss" // the final objective, where no optimum is known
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

// measure is what a colouring reads from a setting. Less is better, but for a share.
type measure struct {
	name  Colouring
	title string
	log   bool
	of    func(*setting) float64
}

var measures = []measure{
	{ByGap, "final relative gap", true, func(s *setting) float64 { return s.gap }},
	{ByLoss, "final loss", true, func(s *setting) float64 { return s.loss }},
	{ByOutcome, "outcome", false, (*setting).finalError},
	{ByDistance, "final squared distance", true, func(s *setting) float64 { return s.distance }},
	{ByPasses, "passes to settle", true, func(s *setting) float64 { return s.passes }},
	{ByIterations, "iterations to settle", true, func(s *setting) float64 { return s.iterations }},
	{ByRate, "measured rate per iteration", false, func(s *setting) float64 { return s.rate }},
	{ByShare, "share of seeds converged", false, func(s *setting) float64 { return float64(s.converged) / float64(len(s.runs)) }},
	{ByTestLoss, "final test loss", true, func(s *setting) float64 { return s.testLoss }},
}

// Colourings lists every colouring's name.
func Colourings() []string { return mapped(measures, func(m measure) string { return string(m.name) }) }

// measures is those that the problem's runs can have, the default first.
func (p *contest) measures() []measure {
	offered := filtered(measures, func(m measure) bool {
		switch m.name {
		case ByOutcome:
			return true
		case ByTestLoss:
			return p.tested
		case ByLoss:
			return !p.judged || p.network()
		case ByDistance, ByRate:
			return p.judged && !p.network()
		}
		return p.judged
	})
	if i := slices.IndexFunc(offered, func(m measure) bool { return m.name == ByLoss }); i >= 0 {
		offered[i].title = p.lossTitle()
	}
	return offered
}

// chooseMeasure falls back to the first, with a note, since a view outlives a change of problem.
func chooseMeasure(name Colouring, offered []measure) (m measure, notes []string) {
	if i := slices.IndexFunc(offered, func(m measure) bool { return m.name == name }); i >= 0 {
		return offered[i], nil
	}
	if name != "" {
		notes = []string{"This chart cannot be coloured by " + string(name) + "."}
	}
	return offered[0], notes
}

// spellings lets a colouring be named by its metric or by its column in the export.
var spellings = map[Colouring]Colouring{
	"relative_gap": ByGap, "final_gap": ByGap, "squared_distance": ByDistance, "objective": ByLoss,
	passesToSettle: ByPasses, iterationsToSettle: ByIterations,
	"passes_to_tolerance": ByPasses, "iterations_to_tolerance": ByIterations,
}

func (c Colouring) check() error {
	if c == "" || slices.Contains(Colourings(), string(c)) {
		return nil
	}
	return mistake.Errorf("colour is %q; expected one of %s", c, some(Colourings()))
}

func measureOptions(offered []measure) []Option {
	return mapped(offered, func(m measure) Option { return Option{string(m.name), m.title} })
}

// state says how a setting's cell looks, given its value.
func (m measure) state(s *setting, value float64) State {
	switch {
	case m.name == ByOutcome || s.outcome == Untrained || !s.ranked() && (m.name != ByShare || s.converged == 0):
		return s.outcome
	case math.IsNaN(value):
		return Unmeasured
	case math.IsInf(value, 0) && (m.name == ByPasses || m.name == ByIterations):
		return NotConverged
	}
	return Shaded
}

// paint colours the shaded cells on one scale, within the limits if there are any. Otherwise it ends at the
// worst stable cell, and spans at most 16 decades, so that runs that blow up or vanish do not take all its colours.
func (m measure) paint(panels []Panel, painting Painting) Scale {
	scale := Scale{Title: m.title, Swatches: swatchesOf(panels)}
	least, leastPositive, greatest, greatestStable := infinity, infinity, -infinity, -infinity
	shaded := false
	eachShaded(panels, func(cell *Cell) {
		shaded = true
		value := float64(cell.Value)
		least, greatest = min(least, value), max(greatest, value)
		if value > 0 {
			leastPositive = min(leastPositive, value)
		}
		if cell.Outcome != Unstable && finite(value) {
			greatestStable = max(greatestStable, value)
		}
	})
	if !shaded {
		return scale
	}
	// Under 0, a loss is a real value, and a gap is rounding.
	signed := least < 0 && (m.name == ByLoss || m.name == ByTestLoss)
	log := m.log && !signed && finite(leastPositive)
	low, high := least, min(greatest, math.MaxFloat64)
	if log {
		low = leastPositive
	}
	if greatestStable > low {
		high = greatestStable
	}
	if log && high/low > 1e4 {
		high = min(math.Pow10(int(math.Ceil(math.Log10(high)))), math.MaxFloat64)
		low = max(low, high*1e-16)
	}
	span, shadeOf := NewRange(low, high, log), sequentialShades()
	scale.Ramp = sequential
	if m.name == ByShare {
		span, scale.Ramp, shadeOf = Range{0, 1, false}, reversed(sequential), reversed(shadeOf)
	}
	scale.colourCells(panels, span.Limited(painting.Limits), shadeOf)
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

package plot

// Stroke is how a line is drawn. Within an experiment no two methods have both the same dash and marker.
type Stroke struct {
	Colour string    `json:"colour"`
	Dash   []float64 `json:"dash,omitempty"` // lengths on and off, in pixels; none for a solid line
	Marker Marker    `json:"marker"`
}

// LegendMarker is the marker as an SVG path, at the size of a page's legend.
func (s Stroke) LegendMarker() string { return s.Marker.Path(3.8) }

// ForTheory is the stroke of a line from theory that belongs to this one.
func (s Stroke) ForTheory() Stroke { return Stroke{Colour: s.Colour, Dash: []float64{1.5, 2.5}} }

// Dashes are the patterns that a Stroke can have, the plainest first.
var Dashes = [...][]float64{nil, {7, 4}, {2, 3}, {9, 3, 2, 3}, {15, 4}, {3, 7}, {8, 3, 2, 3, 2, 3}}

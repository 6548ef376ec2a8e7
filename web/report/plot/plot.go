// Package plot is the geometry and style that a page and a figure share: ranges, ticks, lines, bands, strokes,
// markers and colour scales. It knows nothing of runs, and draws nothing.
package plot

import (
	"math"
	"slices"

	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// Line is points by rising x. A y that is not finite breaks it.
type Line struct {
	Run  int64        `json:"run,omitempty"` // 0 for a median
	Seed int64        `json:"seed"`
	X    []float64    `json:"x"`
	Y    []num.Number `json:"y"`
}

// Band is the spread around a line. It has no top where High is not finite, and no bottom where only Low is −Inf.
// It ends where Low is otherwise not finite.
type Band struct {
	Label string       `json:"label"`
	X     []float64    `json:"x"`
	Low   []num.Number `json:"low"`
	High  []num.Number `json:"high"`
}

// Plot is a chart of lines, as both the page and a figure draw it.
type Plot struct {
	Title    string // its problem, if it has one
	X, Y     Axis
	Series   []Series
	Levels   []Level
	Zoomable bool
	Floor    float64 // the place of 0 on a log y axis, which lies below one that has been cut short
}

// Axis is a range with a title.
type Axis struct {
	Title string
	Range
}

// Series is what one entry of a legend stands for.
type Series struct {
	Stroke
	Group   string // links it to its entry in the page's legend
	Method  string // "" for theory
	Pin     string // of a pinned curve
	Name    string // a method's label, or what a line from theory is
	Detail  string // what follows the name, with the comma or space between: its setting
	Explain string // what a caption says of it
	Weight  Weight
	Lines   []SeriesLine
	Bands   []*Band
	Marked  bool    // each point has a marker, where otherwise a few along the line do
	Steps   bool    // a value holds until the next point
	Shift   float64 // it is drawn this far above its values
}

// Weight is how much a series stands out.
type Weight int

const (
	Plain     Weight = iota
	Strong           // pinned
	Faint            // beside pinned ones
	Reference        // from theory
)

// Width is that of the series' lines, in pixels.
func (s Series) Width() float64 {
	width := map[Weight]float64{Plain: 1.75, Strong: 2.5, Faint: 1.5, Reference: 1.25}[s.Weight]
	if len(s.Lines) > 1 {
		return 0.6 * width
	}
	return width
}

// MarkerRadius is in pixels.
func (s Series) MarkerRadius() float64 { return 2.2 + 0.75*s.Width() }

// Opacity is that of the series' lines and markers.
func (s Series) Opacity() float64 {
	if s.Weight == Faint {
		return 0.4
	}
	return 1
}

// BandOpacity is a band's share of its line's opacity.
const BandOpacity = 0.16

// SeriesLine is one line of a series.
type SeriesLine struct {
	Line
	Label string      // for a tooltip
	Notes []PointNote // one for each point, or none
}

// PointNote is what there is to know of a point beyond its value.
type PointNote struct {
	Pin    string `json:"pin,omitempty"`
	Value  string `json:"value,omitempty"` // in place of the number
	Detail string `json:"detail,omitempty"`
	Hollow bool   `json:"-"` // its marker
}

// Level is a dotted line right across a plot.
type Level struct {
	Label   string
	Value   float64
	Upright bool // the value is of x
}

// LevelDash is the pattern of a Level's line.
var LevelDash = []float64{2, 3}

// Point is a place within the axes, from 0 to 1, rightwards and upwards. NaN breaks a line.
type Point struct{ X, Y float64 }

// Drawn is false of a break.
func (p Point) Drawn() bool { return !math.IsNaN(p.X) && !math.IsNaN(p.Y) }

// Inside reports whether the point lies within the axes.
func (p Point) Inside() bool { return math.Abs(p.X-0.5) <= 0.5+1e-9 && math.Abs(p.Y-0.5) <= 0.5+1e-9 }

// farthest bounds a place, in lengths of the axis, so that it can be clipped.
const farthest = 1e3

// place puts a value of 0 or less on the floor of a log y axis. It has no place on a log x axis.
func (p *Plot) place(x float64, y num.Number) Point {
	point := Point{p.X.Place(x), p.Y.Place(float64(y))}
	switch {
	case p.X.Log && x <= 0:
		point.X = num.Missing
	case !y.Finite():
		point.Y = num.Missing
	case p.Y.Log && y <= 0:
		point.Y = p.Floor
	}
	return Point{min(max(point.X, -farthest), farthest), min(max(point.Y, -farthest), farthest)}
}

// Points places a line of a series.
func (p *Plot) Points(s Series, line Line) []Point {
	points := make([]Point, len(line.X))
	for i, x := range line.X {
		points[i] = p.place(x, line.Y[i]+num.Number(s.Shift))
		if s.Weight == Reference && p.Y.Log && line.Y[i] <= 0 {
			points[i].Y = num.Missing
		}
	}
	return points
}

// Outline goes along a band's upper edge and back along its lower one.
func (p *Plot) Outline(band *Band) []Point {
	var upper, lower []Point
	for i, x := range band.X {
		low := p.place(x, band.Low[i])
		if math.IsInf(float64(band.Low[i]), -1) && band.High[i].Finite() {
			low.Y = -farthest
		}
		if low.Drawn() {
			high := p.place(x, band.High[i])
			upper = append(upper, Point{low.X, num.Or(high.Y, farthest)})
			lower = append(lower, low)
		}
	}
	slices.Reverse(lower)
	return append(upper, lower...)
}

// Ends places a level's line. They are not Inside if the axes do not reach it.
func (p *Plot) Ends(level Level) []Point {
	if level.Upright {
		return []Point{{p.X.Place(level.Value), 0}, {p.X.Place(level.Value), 1}}
	}
	return []Point{{0, p.Y.Place(level.Value)}, {1, p.Y.Place(level.Value)}}
}

// Markers places the solid and the hollow markers of a line's points. Unless the series marks each point,
// or there are few, about so many are spread along the line.
func (s Series) Markers(line SeriesLine, points []Point, count int) (solid, hollow []Point) {
	if s.Marker == 0 {
		return nil, nil
	}
	inside := lists.Filter(points, Point.Inside)
	if s.Steps {
		return s.spread(alongSteps(inside), count), nil
	}
	each := s.Marked || len(inside) <= 2*count && len(points) <= 4*count
	if !each {
		solid = s.spread(inside, count)
	}
	for i, point := range points {
		alone := (i == 0 || !points[i-1].Drawn()) && (i == len(points)-1 || !points[i+1].Drawn())
		switch {
		case !point.Inside():
		case line.Notes != nil && line.Notes[i].Hollow:
			hollow = append(hollow, point)
		case each || alone:
			solid = append(solid, point)
		}
	}
	return solid, hollow
}

// alongSteps is many points on the flat parts of a line of steps.
func alongSteps(corners []Point) (points []Point) {
	for i := 1; i < len(corners); i++ {
		for x := corners[i-1].X; x < corners[i].X; x += 0.005 {
			points = append(points, Point{x, corners[i].Y})
		}
	}
	return points
}

// spread picks points at even distances, from a start that differs between strokes so that their markers
// seldom cover each other. Only a new high or low adds to the distance, so that noise does not.
func (s Stroke) spread(points []Point, count int) (picked []Point) {
	distances := make([]float64, len(points))
	heights := NewExtremes()
	for i, point := range points {
		heights.Add(num.Number(point.Y))
		distances[i] = point.X - points[0].X + 0.7*(heights.Greatest-heights.Least)
	}
	if len(points) == 0 {
		return nil
	}
	const goldenRatio = 0.618
	_, phase := math.Modf(goldenRatio * float64(int(s.Marker)+MarkerCount*len(s.Dash)))
	spacing := min(1.5/float64(count), distances[len(points)-1]/2)
	next := (0.2 + 0.8*phase) * spacing
	for i, point := range points {
		if distances[i] >= next {
			picked = append(picked, point)
			next = max(next+spacing, distances[i]+spacing/2)
		}
	}
	return picked
}

// BandsOf has a band for each unbroken stretch of the points that have a spread.
func BandsOf(label string, xs []float64, spread func(i int) (low, high num.Number, has bool)) (bands []*Band) {
	var open *Band
	for i, x := range xs {
		low, high, has := spread(i)
		if !has {
			open = nil
			continue
		}
		if open == nil {
			open = &Band{Label: label}
			bands = append(bands, open)
		}
		open.X = append(open.X, x)
		open.Low = append(open.Low, low)
		open.High = append(open.High, high)
	}
	return bands
}

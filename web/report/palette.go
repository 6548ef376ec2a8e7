package report

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"sync"
)

// Stroke is how a line is drawn. Within an experiment no two methods have both the same dash and marker.
type Stroke struct {
	Colour string    `json:"colour"`
	Dash   []float64 `json:"dash,omitempty"` // lengths on and off, in pixels; none for a solid line
	Marker Marker    `json:"marker"`
}

// LegendMarker is the marker as an SVG path, at the size of a page's legend.
func (s Stroke) LegendMarker() string { return s.Marker.Path(3.8) }

// guide is the stroke of a line from theory that belongs to this one.
func (s Stroke) guide() Stroke { return Stroke{Colour: s.Colour, Dash: []float64{1.5, 2.5}} }

var dashes = [...][]float64{nil, {7, 4}, {2, 3}, {9, 3, 2, 3}, {15, 4}, {3, 7}, {8, 3, 2, 3, 2, 3}}

// The hues are those of Okabe and Ito and of Paul Tol, at a lightness that shows on white and on
// black. No palette keeps thirty colours apart for every reader, so relatives share a hue and a
// marker, and differ in their dashes.
var hues = []struct {
	marker  Marker
	colours map[string]string
}{
	{Circle, map[string]string{"sgd": "#e69f00", "gd": "#c08a1e"}},
	{Square, map[string]string{"sgdm": "#d55e00", "gdm": "#e0713a"}},
	{LeftTriangle, map[string]string{"snag": "#cc79a7", "nag": "#d9829b"}},
	{DownTriangle, map[string]string{"sppa": "#56b4e9", "ppa": "#3fa9cf"}},
	{Triangle, map[string]string{"sppam": "#1878c8", "ppam": "#4a7bd0"}},
	{Diamond, map[string]string{"svrg": "#009e73", "svrg++": "#44aa99"}},
	{Plus, map[string]string{"saga": "#999933", "sarah": "#74882a"}},
	{Cross, map[string]string{"adam": "#858585", "adamw": "#6b8ba4"}},
	{RightTriangle, map[string]string{"adagrad": "#a9714b", "rmsprop": "#c48f6c"}},
	{Hourglass, map[string]string{"lion": "#b39b00"}},
	{DownTriangle, map[string]string{"sps": "#5c9e31", "momo": "#3f8a50"}},
	{Hourglass, map[string]string{"prodigy": "#7570e0"}},
	{LeftTriangle, map[string]string{"schedule-free": "#0099a8"}},
	{Star, map[string]string{
		"katyusha": "#aa4499", "katyusha-ns": "#b85cc4", "katyusha-naive": "#9a6fd8",
		"katyusha-magnet": "#96609a", "katyusha-x": "#b8507c",
	}},
	{Circle, map[string]string{"sadmm": "#b5654f"}},
	{Square, map[string]string{"svrg-admm": "#2f8f8a"}},
	{Cross, map[string]string{"asvrg-admm": "#7f6fb8", "asvrg-admm-ns": "#a087c9"}},
}

// spareColours are brighter, so that a researcher's own methods and pinned curves stand out.
var spareColours = []string{
	"#ee3377", "#8a5cff", "#00b31e", "#cc3311", "#e020e0", "#00b5c4",
	"#ff7f6b", "#4d6bff", "#86b300", "#ff66b8", "#00bd8a", "#b98aff",
}

// MethodColour is a method's colour, as "#rrggbb", unless another of its experiment's own methods has taken that.
func MethodColour(name string) string { return usualStroke(name).Colour }

// usualStroke has a marker only for a built-in method.
func usualStroke(name string) Stroke {
	for _, hue := range hues {
		if colour, known := hue.colours[name]; known {
			return Stroke{Colour: colour, Marker: hue.marker}
		}
	}
	return Stroke{Colour: spareColours[hashed(name, len(spareColours))]}
}

func hashed(text string, count int) int {
	hash := fnv.New32a()
	hash.Write([]byte(text))
	return int(hash.Sum32() % uint32(count))
}

// palette has the strokes of an experiment's methods. They do not depend on the view, so a curve keeps
// its own while others come and go.
type palette struct {
	colours map[string]string // by method
	strokes map[string]Stroke // by label
}

func newPalette(methods []string, problems []*contest) palette {
	p := palette{map[string]string{}, map[string]Stroke{}}
	used := noStrokes()
	for _, name := range methods {
		usual := usualStroke(name)
		if usual.Marker == 0 {
			usual.Colour = used.freeColour(hashed(name, len(spareColours)), nearlyTheSame, used)
		}
		p.colours[name] = used.takeColour(usual.Colour)
	}
	// Solid lines go to stochastic methods first, since dashes break up a noisy curve. Built-in methods
	// choose before the others, so that they look the same in most experiments.
	type line struct {
		turn          int
		method, label string
	}
	var lines []line
	for _, problem := range problems {
		for key, d := range problem.divisions {
			l := line{0, key.method, d.label}
			if usualStroke(key.method).Marker == 0 {
				l.turn = 2
			} else if d.known != nil && d.known.FullBatch {
				l.turn = 1
			}
			lines = append(lines, l)
		}
	}
	slices.SortFunc(lines, func(a, b line) int {
		return cmp.Or(a.turn-b.turn, compareMethods(a.method, b.method), cmp.Compare(a.label, b.label))
	})
	for _, l := range lines {
		if _, done := p.strokes[l.label]; !done {
			p.strokes[l.label] = used.take(p.colours[l.method], usualStroke(l.method).Marker)
		}
	}
	return p
}

func (p palette) colour(method string) string { return cmp.Or(p.colours[method], MethodColour(method)) }

func (p palette) stroke(label string) Stroke { return p.strokes[label] }

// used is all of the palette's strokes, so that further lines can differ from them.
func (p palette) used() *usedStrokes {
	used := noStrokes()
	for _, label := range slices.Sorted(maps.Keys(p.strokes)) {
		stroke := p.strokes[label]
		used.takeColour(stroke.Colour)
		dash := slices.IndexFunc(dashes[:], func(dash []float64) bool { return slices.Equal(dash, stroke.Dash) })
		used.patterns[dash*markerCount+int(stroke.Marker-1)]++
	}
	return used
}

// usedStrokes hands out colours and patterns that differ from those before.
type usedStrokes struct {
	patterns  [len(dashes) * markerCount]int // how often each is used, by dash and then by marker
	distances []float64                      // from each of the candidateColours to the nearest used one
}

func noStrokes() *usedStrokes {
	return &usedStrokes{distances: slices.Repeat([]float64{infinity}, len(candidateColours()))}
}

// take gives a colour the first free dash with a marker, or else the first free dash and marker.
func (u *usedStrokes) take(colour string, marker Marker) Stroke {
	rarest := slices.Min(u.patterns[:])
	pattern := slices.Index(u.patterns[:], rarest)
	for own := int(marker - 1); marker != 0 && own < len(u.patterns); own += markerCount {
		if u.patterns[own] == rarest {
			pattern = own
			break
		}
	}
	u.patterns[pattern]++
	return Stroke{colour, dashes[pattern/markerCount], Marker(pattern%markerCount + 1)}
}

// Distances between colours, as colourDistance measures them.
const nearlyTheSame, clearlyApart = 15, 170

// freeColour is the first spare colour, from the preferred one on, that is so far from every used one, and is
// not one of those in the background. Failing that it is the colour farthest from all.
func (u *usedStrokes) freeColour(preferred int, distance float64, background *usedStrokes) string {
	for i := range spareColours {
		spare := (preferred + i) % len(spareColours)
		if u.distances[spare] >= distance && background.distances[spare] >= nearlyTheSame {
			return spareColours[spare]
		}
	}
	distances := slices.Clone(u.distances)
	for i := range distances {
		distances[i] = min(distances[i], background.distances[i])
	}
	return candidateColours()[slices.Index(distances, slices.Max(distances))].String()
}

func (u *usedStrokes) takeColour(colour string) string {
	taken := parseColour(colour)
	for i, candidate := range candidateColours() {
		u.distances[i] = min(u.distances[i], colourDistance(taken, candidate))
	}
	return colour
}

// rgb is red, green and blue, each from 0 to 255.
type rgb [3]float64

func parseColour(text string) rgb {
	var red, green, blue uint8
	fmt.Sscanf(text, "#%02x%02x%02x", &red, &green, &blue)
	return rgb{float64(red), float64(green), float64(blue)}
}

func (c rgb) String() string {
	return fmt.Sprintf("#%02x%02x%02x", uint8(math.Round(c[0])), uint8(math.Round(c[1])), uint8(math.Round(c[2])))
}

// colourDistance weighs the channels roughly as the eye does.
func colourDistance(a, b rgb) float64 {
	red, green, blue := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return math.Sqrt(3*red*red + 4*green*green + 2*blue*blue)
}

// candidateColours is the spare colours, and then a lattice of those that show on white and on black.
var candidateColours = sync.OnceValue(func() []rgb {
	colours := mapped(spareColours, parseColour)
	const levels = 9
	for i := range levels * levels * levels {
		var colour rgb
		luminance := 0.0
		for channel, weight := range [...]float64{0.2126, 0.7152, 0.0722} {
			share := float64(i%levels) / (levels - 1)
			colour[channel], luminance = math.Round(255*share), luminance+weight*math.Pow(share, 2.2)
			i /= levels
		}
		if luminance > 0.14 && luminance < 0.42 {
			colours = append(colours, colour)
		}
	}
	return colours
})

// Package palette gives methods and pinned curves colours, dashes and markers that tell them apart.
package palette

import (
	"cmp"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"sync"

	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// The hues are those of Okabe and Ito and of Paul Tol, at a lightness that shows on white and on
// black. No palette keeps thirty colours apart for every reader, so relatives share a hue and a
// marker, and differ in their dashes.
var hues = []struct {
	marker  plot.Marker
	colours map[string]string
}{
	{plot.Circle, map[string]string{"sgd": "#e69f00", "gd": "#c08a1e"}},
	{plot.Square, map[string]string{"sgdm": "#d55e00", "gdm": "#e0713a"}},
	{plot.LeftTriangle, map[string]string{"snag": "#cc79a7", "nag": "#d9829b"}},
	{plot.DownTriangle, map[string]string{"sppa": "#56b4e9", "ppa": "#3fa9cf"}},
	{plot.Triangle, map[string]string{"sppam": "#1878c8", "ppam": "#4a7bd0"}},
	{plot.Diamond, map[string]string{"svrg": "#009e73", "svrg++": "#44aa99"}},
	{plot.Plus, map[string]string{"saga": "#999933", "sarah": "#74882a"}},
	{plot.Cross, map[string]string{"adam": "#858585", "adamw": "#6b8ba4"}},
	{plot.RightTriangle, map[string]string{"adagrad": "#a9714b", "rmsprop": "#c48f6c"}},
	{plot.Hourglass, map[string]string{"lion": "#b39b00"}},
	{plot.DownTriangle, map[string]string{"sps": "#5c9e31", "momo": "#3f8a50"}},
	{plot.Hourglass, map[string]string{"prodigy": "#7570e0"}},
	{plot.LeftTriangle, map[string]string{"schedule-free": "#0099a8"}},
	{plot.Star, map[string]string{
		"katyusha": "#aa4499", "katyusha-ns": "#b85cc4", "katyusha-naive": "#9a6fd8",
		"katyusha-magnet": "#96609a", "katyusha-x": "#b8507c",
	}},
	{plot.Circle, map[string]string{"sadmm": "#b5654f"}},
	{plot.Square, map[string]string{"svrg-admm": "#2f8f8a"}},
	{plot.Cross, map[string]string{"asvrg-admm": "#7f6fb8", "asvrg-admm-ns": "#a087c9"}},
}

// spareColours are brighter, so that a researcher's own methods and pinned curves stand out.
var spareColours = []string{
	"#ee3377", "#8a5cff", "#00b31e", "#cc3311", "#e020e0", "#00b5c4",
	"#ff7f6b", "#4d6bff", "#86b300", "#ff66b8", "#00bd8a", "#b98aff",
}

// MethodColour is a method's colour, as "#rrggbb", unless another of its experiment's own methods has taken that.
func MethodColour(name string) string { return usualStroke(name).Colour }

// usualStroke has a marker only for a built-in method.
func usualStroke(name string) plot.Stroke {
	for _, hue := range hues {
		if colour, known := hue.colours[name]; known {
			return plot.Stroke{Colour: colour, Marker: hue.marker}
		}
	}
	return plot.Stroke{Colour: spareColours[hashed(name, len(spareColours))]}
}

func hashed(text string, count int) int {
	hash := fnv.New32a()
	hash.Write([]byte(text))
	return int(hash.Sum32() % uint32(count))
}

// Palette has the strokes of an experiment's methods. They do not depend on the view, so a curve keeps
// its own while others come and go.
type Palette struct {
	colours map[string]string      // by method
	strokes map[string]plot.Stroke // by label
}

// Line is a method, or a variant of one, that needs a stroke.
type Line struct {
	Method, Label string
	FullBatch     bool
}

// New hands out colours in the order of the lines.
func New(lines []Line) Palette {
	p := Palette{map[string]string{}, map[string]plot.Stroke{}}
	used := noStrokes()
	for _, l := range lines {
		if p.colours[l.Method] != "" {
			continue
		}
		usual := usualStroke(l.Method)
		if usual.Marker == 0 {
			usual.Colour = used.freeColour(hashed(l.Method, len(spareColours)), nearlyTheSame, used)
		}
		p.colours[l.Method] = used.takeColour(usual.Colour)
	}
	byTurn := func(a, b Line) int { return a.turn() - b.turn() }
	for _, l := range slices.SortedStableFunc(slices.Values(lines), byTurn) {
		if _, done := p.strokes[l.Label]; !done {
			p.strokes[l.Label] = used.take(p.colours[l.Method], usualStroke(l.Method).Marker)
		}
	}
	return p
}

// turn gives solid lines to stochastic methods first, since dashes break up a noisy curve. Built-in methods
// choose before the others, so that they look the same in most experiments.
func (l Line) turn() int {
	switch {
	case usualStroke(l.Method).Marker == 0:
		return 2
	case l.FullBatch:
		return 1
	}
	return 0
}

// Colour is a method's, also if the palette lacks it.
func (p Palette) Colour(method string) string { return cmp.Or(p.colours[method], MethodColour(method)) }

// Stroke is that of a line's label.
func (p Palette) Stroke(label string) plot.Stroke { return p.strokes[label] }

// Spare hands out strokes that differ from a palette's and from each other.
type Spare struct {
	used       *usedStrokes // the palette's, and those handed out
	pinColours *usedStrokes
}

// Spare starts afresh each time.
func (p Palette) Spare() *Spare {
	used := noStrokes()
	for _, label := range slices.Sorted(maps.Keys(p.strokes)) {
		stroke := p.strokes[label]
		used.takeColour(stroke.Colour)
		dash := slices.IndexFunc(plot.Dashes[:], func(dash []float64) bool { return slices.Equal(dash, stroke.Dash) })
		used.patterns[dash*plot.MarkerCount+int(stroke.Marker-1)]++
	}
	return &Spare{used, noStrokes()}
}

// Like is a stroke of the given colour that differs in its dashes.
func (s *Spare) Like(colour string, marker plot.Marker) plot.Stroke {
	return s.used.take(colour, marker)
}

// Named is a stroke that follows from a name, unless an earlier one would look like it.
func (s *Spare) Named(name string) plot.Stroke {
	return s.used.take(s.takeColour(hashed(name, len(spareColours))), plot.Marker(hashed(name, plot.MarkerCount)+1))
}

// Several is the next strokes, for lines that have no names yet.
func (s *Spare) Several(count int) (strokes []plot.Stroke) {
	for i := range count {
		strokes = append(strokes, s.used.take(s.takeColour(i), 0))
	}
	return strokes
}

func (s *Spare) takeColour(preferred int) string {
	return s.pinColours.takeColour(s.pinColours.freeColour(preferred, clearlyApart, s.used))
}

// usedStrokes hands out colours and patterns that differ from those before.
type usedStrokes struct {
	patterns  [len(plot.Dashes) * plot.MarkerCount]int // how often each is used, by dash and then by marker
	distances []float64                                // from each of the candidateColours to the nearest used one
}

func noStrokes() *usedStrokes {
	return &usedStrokes{distances: slices.Repeat([]float64{num.Infinity}, len(candidateColours()))}
}

// take gives a colour the first free dash with a marker, or else the first free dash and marker.
func (u *usedStrokes) take(colour string, marker plot.Marker) plot.Stroke {
	rarest := slices.Min(u.patterns[:])
	pattern := slices.Index(u.patterns[:], rarest)
	for own := int(marker - 1); marker != 0 && own < len(u.patterns); own += plot.MarkerCount {
		if u.patterns[own] == rarest {
			pattern = own
			break
		}
	}
	u.patterns[pattern]++
	return plot.Stroke{
		Colour: colour, Dash: plot.Dashes[pattern/plot.MarkerCount], Marker: plot.Marker(pattern%plot.MarkerCount + 1),
	}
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
	taken := plot.ParseColour(colour)
	for i, candidate := range candidateColours() {
		u.distances[i] = min(u.distances[i], colourDistance(taken, candidate))
	}
	return colour
}

// colourDistance weighs the channels roughly as the eye does.
func colourDistance(a, b plot.RGB) float64 {
	red, green, blue := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return math.Sqrt(3*red*red + 4*green*green + 2*blue*blue)
}

// candidateColours is the spare colours, and then a lattice of those that show on white and on black.
var candidateColours = sync.OnceValue(func() []plot.RGB {
	colours := lists.Map(spareColours, plot.ParseColour)
	const levels = 9
	for i := range levels * levels * levels {
		var colour plot.RGB
		luminance := 0.0
		for channel, weight := range [...]float64{0.2126, 0.7152, 0.0722} {
			share := float64(i%levels) / (levels - 1)
			colour[channel] = math.Round(255 * share)
			luminance += weight * math.Pow(share, 2.2)
			i /= levels
		}
		if luminance > 0.14 && luminance < 0.42 {
			colours = append(colours, colour)
		}
	}
	return colours
})

package report

import (
	"fmt"
	"hash/fnv"
	"math"
	"sync"
)

// The hues are those of Okabe and Ito and of Paul Tol, at a lightness that shows on white and on
// black. No palette keeps thirty colours apart for every reader, so relatives share a hue, and
// curves of one hue differ in their dashes.
var hues = [][]struct{ method, colour string }{
	{{"sgd", "#e69f00"}, {"gd", "#c08a1e"}},
	{{"sgdm", "#d55e00"}, {"gdm", "#e0713a"}},
	{{"snag", "#cc79a7"}, {"nag", "#d9829b"}},
	{{"sppa", "#56b4e9"}, {"ppa", "#3fa9cf"}},
	{{"sppam", "#1878c8"}, {"ppam", "#4a7bd0"}},
	{{"svrg", "#009e73"}, {"svrg++", "#44aa99"}},
	{{"saga", "#999933"}, {"sarah", "#74882a"}},
	{{"adam", "#858585"}, {"adamw", "#6b8ba4"}},
	{{"adagrad", "#a9714b"}, {"rmsprop", "#c48f6c"}},
	{{"lion", "#b39b00"}},
	{{"sps", "#5c9e31"}, {"momo", "#3f8a50"}},
	{{"prodigy", "#7570e0"}},
	{{"schedule-free", "#0099a8"}},
	{
		{"katyusha", "#aa4499"}, {"katyusha-ns", "#b85cc4"}, {"katyusha-naive", "#9a6fd8"},
		{"katyusha-magnet", "#96609a"}, {"katyusha-x", "#b8507c"},
	},
	{{"sadmm", "#b5654f"}},
	{{"svrg-admm", "#2f8f8a"}},
	{{"asvrg-admm", "#7f6fb8"}, {"asvrg-admm-ns", "#a087c9"}},
}

// spareColours are brighter, so that a researcher's own methods stand out.
var spareColours = []string{
	"#ee3377", "#8a5cff", "#00b31e", "#cc3311", "#e020e0", "#00b5c4",
	"#ff7f6b", "#4d6bff", "#86b300", "#ff66b8", "#00bd8a", "#b98aff",
}

// look is how a method is drawn.
type look struct {
	colour string
	hue    int
	smooth bool // it samples no rows
}

// palette has the looks of an experiment's methods.
type palette map[string]look

// MethodColour is a method's colour, as "#rrggbb", unless another of its experiment's own methods has taken that.
func MethodColour(name string) string { return usualLook(name).colour }

func usualLook(name string) look {
	for hue, relatives := range hues {
		for _, relative := range relatives {
			if relative.method == name {
				return look{colour: relative.colour, hue: hue}
			}
		}
	}
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return spareLook(int(hash.Sum32() % uint32(len(spareColours))))
}

func spareLook(i int) look {
	i %= len(spareColours)
	return look{colour: spareColours[i], hue: len(hues) + i}
}

// newPalette gives a method whose usual colour is taken the next spare one that is free, while any is.
func newPalette(methods []string, fullBatch map[string]bool) palette {
	p, taken := palette{}, map[string]bool{}
	for _, name := range methods {
		l := usualLook(name)
		for tries := 0; taken[l.colour] && tries < len(spareColours); tries++ {
			l = spareLook(l.hue - len(hues) + 1)
		}
		l.smooth = fullBatch[name]
		p[name], taken[l.colour] = l, true
	}
	return p
}

func (p palette) look(name string) look {
	if l, known := p[name]; known {
		return l
	}
	return usualLook(name)
}

// Stroke is how a line is drawn.
type Stroke struct {
	Colour string    `json:"colour"`
	Dash   []float64 `json:"dash,omitempty"` // lengths on and off, in pixels; none for a solid line
}

var dashes = [][]float64{nil, {7, 4}, {2, 3}, {9, 3, 2, 3}, {14, 4}, {4, 7}}

// strokes gives the lines of one chart their colours and dashes. The solid line of each hue goes
// to a stochastic method, since dashes break up a noisy curve.
func strokes(looks []look) []Stroke {
	result, linesOfHue := make([]Stroke, len(looks)), map[int]int{}
	for _, smooth := range []bool{false, true} {
		for i, l := range looks {
			if l.smooth == smooth {
				result[i] = Stroke{l.colour, dashes[linesOfHue[l.hue]%len(dashes)]}
				linesOfHue[l.hue]++
			}
		}
	}
	return result
}

// Ramp is the evenly spaced stops of a colour scale, as "#rrggbb".
type Ramp []string

var (
	// viridis, by van der Walt and Smith (CC0), from bright to dark.
	sequential = Ramp{"#fde725", "#addc30", "#5ec962", "#28ae80", "#21918c", "#2c728e", "#3b528b", "#472d7b", "#440154"}
	diverging  = Ramp{"#b35200", "#e8913a", "#f8cf9c", "#f3f1ec", "#b3d4ea", "#5a9fd4", "#1561a9"}
)

// shades is how many colours a ramp is cut into.
const shades = 256

// Shades blends the stops into the colours that cells take.
func (r Ramp) Shades() []string {
	stops := make([][3]float64, len(r))
	for i, stop := range r {
		var red, green, blue uint8
		fmt.Sscanf(stop, "#%02x%02x%02x", &red, &green, &blue)
		stops[i] = [3]float64{float64(red), float64(green), float64(blue)}
	}
	table := make([]string, shades)
	for shade := range table {
		place := float64(shade) / (shades - 1) * float64(len(r)-1)
		i := min(int(place), len(r)-2)
		mix := func(channel int) uint8 {
			return uint8(math.Round(stops[i][channel] + (place-float64(i))*(stops[i+1][channel]-stops[i][channel])))
		}
		table[shade] = fmt.Sprintf("#%02x%02x%02x", mix(0), mix(1), mix(2))
	}
	return table
}

var (
	sequentialShades = sync.OnceValue(sequential.Shades)
	divergingShades  = sync.OnceValue(diverging.Shades)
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
	{Untrained, "untrained: no better than a constant", "#c9bfd9", "#5d5275"},
	{Unstable, "unstable", "#f3b65f", "#d9a04a"},
	{OnlyA, "only A", "#08305c", "#0b3f78"},
	{OnlyB, "only B", "#662a00", "#7a3300"},
	{Neither, "neither", "#cfd2d6", "#4a4f57"},
	{NotConverged, "not converged", "#d5d8dd", "#8a909a"},
	{Unmeasured, "not measured", "#9a9fa8", "#555b64"},
	{Diverged, "diverged", "#f0cbc6", "#63393a"},
	{Pending, "not yet run", "#f6f6f4", "#24272c"},
}

package plot

import (
	"math"
	"sync"

	"tracker/web/report/lists"
)

// Ramp is the evenly spaced stops of a colour scale, as "#rrggbb".
type Ramp []string

var (
	// Sequential is viridis, by van der Walt and Smith (CC0), from bright to dark.
	Sequential = Ramp{"#fde725", "#addc30", "#5ec962", "#28ae80", "#21918c", "#2c728e", "#3b528b", "#472d7b", "#440154"}
	Diverging  = Ramp{"#b35200", "#e8913a", "#f8cf9c", "#f3f1ec", "#b3d4ea", "#5a9fd4", "#1561a9"}
)

// shadeCount is how many colours a ramp is cut into.
const shadeCount = 256

// Shades blends the stops into the colours that cells take.
func (r Ramp) Shades() []string {
	stops := lists.Map(r, ParseColour)
	table := make([]string, shadeCount)
	for shade := range table {
		place := float64(shade) / (shadeCount - 1) * float64(len(r)-1)
		i := min(int(place), len(r)-2)
		var mixed RGB
		for channel := range mixed {
			mixed[channel] = stops[i][channel] + (place-float64(i))*(stops[i+1][channel]-stops[i][channel])
		}
		table[shade] = mixed.String()
	}
	return table
}

var (
	SequentialShades = sync.OnceValue(Sequential.Shades)
	DivergingShades  = sync.OnceValue(Diverging.Shades)
)

// Shade picks one of a ramp's shades, from place 0 to place 1.
func Shade(shades []string, place float64) string {
	return shades[int(math.Round(min(max(place, 0), 1)*float64(len(shades)-1)))]
}

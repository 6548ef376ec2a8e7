package report

import "sync"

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
	stops := mapped(r, parseColour)
	table := make([]string, shades)
	for shade := range table {
		place := float64(shade) / (shades - 1) * float64(len(r)-1)
		i := min(int(place), len(r)-2)
		var mixed rgb
		for channel := range mixed {
			mixed[channel] = stops[i][channel] + (place-float64(i))*(stops[i+1][channel]-stops[i][channel])
		}
		table[shade] = mixed.String()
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

package figure

import (
	"strconv"
	"strings"

	"tracker/runner/grid"
	"tracker/web/report"
)

// OfView is the figure of a chart as a page shows it.
func OfView(kind, file string, view report.View) grid.Figure {
	f := grid.Figure{Kind: kind, File: file, View: view.Query()}
	f.View.Del("problem")
	if view.Problem != "" && kind != "sensitivity" && kind != "profile" {
		f.Problems = []string{view.Problem}
	}
	if kind == "heatmap" || kind == "difference" {
		var ends []float64
		for text := range strings.SplitSeq(f.View.Get("cells"), "_") {
			if end, err := strconv.ParseFloat(text, 64); err == nil {
				ends = append(ends, end)
			}
		}
		for i, limits := range []*[]float64{&f.XRange, &f.YRange} {
			if len(ends) >= 2*i+2 && ends[2*i] <= ends[2*i+1] {
				*limits = ends[2*i : 2*i+2]
			}
		}
	}
	return f.WithoutIdleKeys()
}

package chart

import (
	"math"

	"github.com/go-echarts/go-echarts/v2/opts"

	"tracker/web/report"
)

// Theory is the lines that are drawn over heatmaps, as theory.js reads them. The slow ones come after the page.
type Theory struct {
	Overlays []overlay `json:"overlays"`
	Notes    []string  `json:"notes"`
}

type overlay struct {
	report.Overlay
	Series []series `json:"series"`
}

// NewTheory gives each line a halo, so that it shows on any cell.
func NewTheory(theory *report.Theory) Theory {
	t := Theory{Notes: theory.Notes}
	for _, o := range theory.Overlays {
		l := list{}.open()
		for _, line := range o.Lines {
			for _, point := range line {
				l = l.open().number(point[0], 7).number(point[1], 7).close()
			}
			l = l.open().number(math.NaN(), 0).number(math.NaN(), 0).close()
		}
		points := l.done()
		o.Lines = nil
		t.Overlays = append(t.Overlays, overlay{o, []series{
			lineSeries(points, faintLayer, o.Dash(), opts.LineStyle{Color: paper, Width: 4, Opacity: opts.Float(0.85)}),
			lineSeries(points, lineLayer, o.Dash(), opts.LineStyle{Color: ink, Width: 1.75}),
		}})
	}
	return t
}

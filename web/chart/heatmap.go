package chart

import (
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/go-echarts/go-echarts/v2/types"

	"tracker/web/report"
	"tracker/web/report/plot"
)

// Heatmap is one panel, as heatmap.js reads it.
type Heatmap struct {
	Option  map[string]any          `json:"option"`
	Label   string                  `json:"label"`
	Measure string                  `json:"measure"`
	X       cellAxis                `json:"x"`
	Y       cellAxis                `json:"y"`
	Start   [2]int                  `json:"start"` // the cell that the keyboard starts on
	Cells   json.RawMessage         `json:"cells"`
	States  map[report.State]string `json:"states"` // what a cell with no colour from the scale says
	Sides   []string                `json:"sides,omitempty"`
}

type cellAxis struct {
	report.Axis
	tickChoices
}

func newCellAxis(axis report.Axis, d plot.Direction) cellAxis {
	return cellAxis{axis, newTickChoices(axis.Ticks(d), -0.5, float64(len(axis.Labels))-0.5)}
}

// NewHeatmap lays out a panel on its scale. Ticks, marks and theory lie on value axes, in units of cells.
// The cells lie on hidden axes of categories, which ECharts needs for them.
func NewHeatmap(panel *report.Panel, scale *report.Scale) Heatmap {
	h := Heatmap{
		Label: panel.Label, Measure: scale.Title, Cells: cells(panel), Sides: panel.Sides, States: map[report.State]string{},
		X: newCellAxis(panel.X, plot.Across), Y: newCellAxis(panel.Y, plot.Up),
	}
	if panel.Best >= 0 {
		h.Start = [2]int{panel.Cells[panel.Best].Column, panel.Cells[panel.Best].Row}
	}
	for _, swatch := range scale.Swatches {
		h.States[swatch.State] = swatch.Label
	}
	all, colours := cellSeries(panel, scale)
	for _, mark := range panel.Marks() {
		l := list{}.open()
		for _, cell := range mark.Cells {
			l = l.open().whole(cell.Column, cell.Row).close()
		}
		style := opts.ItemStyle{Color: "#fff", BorderColor: "#111", BorderWidth: 1, Opacity: opts.Float(1)}
		marks := markerSeries(l.done(), markLayer, mark.Marker, 4.5, style)
		marks.Name = mark.Label
		all = append(all, marks)
	}
	f := frame{
		xTitle: panel.X.Title, yTitle: panel.Y.Title, fontSize: 10,
		low: -0.5, right: float64(len(panel.X.Labels)) - 0.5, up: float64(len(panel.Y.Labels)) - 0.5,
		margins: opts.Grid{Left: "50", Right: "12", Top: "3", Bottom: "40"},
	}
	c := f.chart()
	c.ExtendXAxis(opts.XAxis{Type: "category", Show: opts.Bool(false), Data: h.X.Labels})
	c.ExtendYAxis(opts.YAxis{Type: "category", Show: opts.Bool(false), Data: h.Y.Labels})
	h.Option = f.option(c, all)
	if colours != nil {
		h.Option["visualMap"] = colours
	}
	return h
}

// visualMap gives each shaded cell the colour of its index. That of go-echarts cannot name a series.
type visualMap struct {
	opts.VisualMap
	SeriesIndex int `json:"seriesIndex"`
}

var hatching = map[string]any{
	"color": hatch, "dashArrayX": []int{1, 0}, "dashArrayY": []int{1, 4}, "rotation": -math.Pi / 4,
}

// cellSeries has a series for each state.
func cellSeries(panel *report.Panel, scale *report.Scale) (all []series, colours *visualMap) {
	var shades []string
	shadeOf := map[string]int{}
	lists := map[report.State]list{}
	for i := range panel.Cells {
		cell := &panel.Cells[i]
		if _, known := shadeOf[cell.Colour]; !known && cell.State == report.Shaded {
			shadeOf[cell.Colour] = len(shades)
			shades = append(shades, cell.Colour)
		}
		if lists[cell.State] == nil {
			lists[cell.State] = list{}.open()
		}
		lists[cell.State] = lists[cell.State].open().whole(cell.Column, cell.Row, shadeOf[cell.Colour]).close()
	}
	for i, state := range slices.Sorted(maps.Keys(lists)) {
		s := series{Z: bandLayer, ItemStyle: &itemStyle{}}
		s.SingleSeries = charts.SingleSeries{Name: string(state), Type: types.ChartHeatMap, Data: lists[state].done()}
		s.XAxisIndex, s.YAxisIndex = 1, 1
		for _, swatch := range scale.Swatches {
			if swatch.State == state {
				s.ItemStyle.Color = "light-dark(" + swatch.Light + "," + swatch.Dark + ")"
			}
		}
		switch state {
		case report.Diverged:
			s.ItemStyle.Decal = hatching
		case report.Shaded:
			// One colour more, so that even a single one spans a range.
			colours = &visualMap{opts.VisualMap{Type: "continuous", Show: opts.Bool(false), Max: float32(len(shades))}, i}
			colours.InRange = &opts.VisualMapInRange{Color: append(shades, shades[0])}
		}
		all = append(all, s)
	}
	return all, colours
}

func sideText(side report.Cell) string {
	if !side.Value.Finite() {
		return string(side.Outcome)
	}
	return side.Value.String() + ", " + string(side.Outcome)
}

// cells is what a tooltip says of each.
func cells(panel *report.Panel) json.RawMessage {
	l := make(list, 0, 64*len(panel.Cells)+2).open()
	for i, reading := range panel.Readings() {
		cell := &panel.Cells[i]
		pins := cell.Pin.String()
		if cell.Rival != nil {
			pins += " " + cell.Rival.String()
		}
		l = l.open().whole(cell.Column, cell.Row).words(string(cell.State), pins, reading, string(cell.Outcome))
		l = l.whole(cell.Seeds, cell.Converged, cell.Diverged).words(cell.Unfinished.String())
		if cell.Sides != nil {
			l = l.words(sideText(cell.Sides[0]), sideText(cell.Sides[1]))
		}
		l = l.close()
	}
	return l.done()
}

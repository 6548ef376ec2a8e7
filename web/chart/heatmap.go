package chart

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/go-echarts/go-echarts/v2/types"

	"tracker/web/report"
)

// Heatmap is one panel, as heatmap.js reads it. It has a series of tiles for each state.
type Heatmap struct {
	Option   map[string]any  `json:"option"`
	Label    string          `json:"label"`
	Measure  string          `json:"measure"`
	X        report.Axis     `json:"x"`
	Y        report.Axis     `json:"y"`
	Best     *[2]int         `json:"best"`
	Shades   []string        `json:"shades"`
	Swatches []report.Swatch `json:"swatches"`
}

// NewHeatmap lays out a panel on its scale.
func NewHeatmap(panel *report.Panel, scale *report.Scale) Heatmap {
	h := Heatmap{Label: panel.Label, Measure: scale.Title, X: panel.X, Y: panel.Y, Swatches: scale.Swatches}
	if len(h.Y.Labels) == 0 {
		h.Y.Labels, h.Y.Values = []string{""}, []report.Number{0}
	}
	if panel.Best >= 0 {
		h.Best = &[2]int{panel.Cells[panel.Best].Column, panel.Cells[panel.Best].Row}
	}
	shades := map[string]int{}
	tiles := map[report.State][]byte{}
	for i := range panel.Cells {
		cell := &panel.Cells[i]
		shade, known := shades[cell.Colour]
		if !known {
			shade = len(h.Shades)
			shades[cell.Colour] = shade
			h.Shades = append(h.Shades, cell.Colour)
		}
		list := tiles[cell.State]
		if list == nil {
			list = []byte{'['}
		}
		tiles[cell.State] = appendTile(list, cell, shade)
	}

	c := charts.NewHeatMap()
	c.SetGlobalOptions(
		charts.WithYAxisOpts(opts.YAxis{Type: "category", Name: h.Y.Title, Data: h.Y.Labels}),
		charts.WithXAxisOpts(opts.XAxis{Type: "category", Name: h.X.Title, Data: h.X.Labels}),
	)
	c.MultiSeries = charts.MultiSeries{}
	for _, state := range slices.Sorted(maps.Keys(tiles)) {
		data := json.RawMessage(closeList(tiles[state]))
		c.MultiSeries = append(c.MultiSeries, charts.SingleSeries{Name: string(state), Type: types.ChartHeatMap, Data: data})
	}
	h.Option = options(c)
	return h
}

// appendTile writes by hand, since a page may hold 100,000 tiles. None of its texts is a user's.
func appendTile(list []byte, cell *report.Cell, shade int) []byte {
	list = append(list, '[')
	for _, n := range [...]int{cell.Column, cell.Row, shade} {
		list = append(strconv.AppendInt(list, int64(n), 10), ',')
	}
	pins := cell.Pin.String()
	if cell.Rival != nil {
		pins += " " + cell.Rival.String()
	}
	for _, text := range [...]string{pins, cell.Value.String(), string(cell.Outcome)} {
		list = append(append(append(list, '"'), text...), '"', ',')
	}
	for _, n := range [...]int{cell.Seeds, cell.Converged, cell.Diverged} {
		list = append(strconv.AppendInt(list, int64(n), 10), ',')
	}
	return append(closeList(list), ',')
}

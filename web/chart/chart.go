// Package chart states the report's heatmaps and plots as go-echarts options, with what a tooltip says of them.
// The page's scripts add only what a browser alone knows: the chart's size, and the colours of its theme.
package chart

import (
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/go-echarts/go-echarts/v2/types"

	"tracker/web/report/plot"
)

// Colours of the style sheet, which option.js looks up.
const (
	ink   = "var(--ink)"
	soft  = "var(--soft)"
	rule  = "var(--rule)"
	paper = "var(--paper)"
	hatch = "var(--hatch)"
)

// The order of drawing, from the back.
const (
	bandLayer = iota + 1
	faintLayer
	lineLayer
	markLayer
)

// series adds the options for which go-echarts has no field, or one of too narrow a type.
type series struct {
	charts.SingleSeries
	LineStyle   *lineStyle `json:"lineStyle,omitempty"`
	ItemStyle   *itemStyle `json:"itemStyle,omitempty"`
	MarkLine    *markLine  `json:"markLine,omitempty"`
	Z           int        `json:"z,omitempty"`
	Progressive int        `json:"progressive"` // 0 draws it in one go
}

type lineStyle struct {
	opts.LineStyle
	Dash []float64 `json:"type,omitempty"`
	Join string    `json:"join"`
}

type markLine struct {
	opts.MarkLines
	LineStyle lineStyle `json:"lineStyle"`
}

type itemStyle struct {
	opts.ItemStyle
	Decal map[string]any `json:"decal,omitempty"`
}

func lineSeries(data any, layer int, dash []float64, style opts.LineStyle) series {
	return series{
		SingleSeries: charts.SingleSeries{Type: types.ChartLine, Data: data, Symbol: "none"},
		LineStyle:    &lineStyle{style, dash, "round"}, Z: layer,
	}
}

// markerSeries draws a marker of a radius in pixels at each point.
func markerSeries(data any, layer int, marker plot.Marker, radius float64, style opts.ItemStyle) series {
	// ECharts fits a path's box to the symbol's size, so two moves make that box a square around the centre.
	symbol := "path://M-16 -16M16 16" + marker.Path(10)
	return series{
		SingleSeries: charts.SingleSeries{Type: types.ChartScatter, Data: data, Symbol: symbol, SymbolSize: 3.2 * radius},
		ItemStyle:    &itemStyle{ItemStyle: style}, Z: layer,
	}
}

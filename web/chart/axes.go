package chart

import (
	"math"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"tracker/web/report/plot"
)

// tickChoices is the ways to label an ECharts axis, of which option.js takes the densest that fits.
type tickChoices struct {
	Ladder []tickSet `json:"ladder"`
}

type tickSet struct {
	Needs  float64   `json:"needs"`
	At     []float64 `json:"at"`
	Labels []string  `json:"labels"`
}

// newTickChoices is for an ECharts axis from low to high.
func newTickChoices(sets plot.TickSets, low, high float64) tickChoices {
	axis := tickChoices{make([]tickSet, len(sets))}
	for i, set := range sets {
		own := &axis.Ladder[i]
		own.Needs = math.Ceil(10*set.Needs) / 10
		for _, tick := range set.Ticks {
			own.At = append(own.At, math.Round(10*(low+tick.Place*(high-low)))/10)
			own.Labels = append(own.Labels, tick.Label)
		}
	}
	return axis
}

// frame is what differs between the axes of plots and of heatmaps.
type frame struct {
	xTitle, yTitle string
	low, right, up float64 // both axes start at low
	fontSize       int
	gridLines      bool // or else tick marks
	margins        opts.Grid
}

// chart has two value axes, and leaves the legend and the tooltip to the page, where users' text stays text.
func (f frame) chart() *charts.Line {
	label := &opts.AxisLabel{Color: soft, FontSize: f.fontSize, Margin: 7}
	if !f.gridLines {
		label.Margin = 9 // clear of the tick marks
	}
	label.ShowMinLabel = opts.Bool(true)
	label.ShowMaxLabel = opts.Bool(true)
	line := &opts.AxisLine{Show: opts.Bool(false), OnZero: opts.Bool(false)}
	split := &opts.SplitLine{Show: opts.Bool(f.gridLines), LineStyle: &opts.LineStyle{Color: rule}}
	c := charts.NewLine()
	c.SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}),
		charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(false)}),
		charts.WithGridOpts(f.margins),
		charts.WithXAxisOpts(opts.XAxis{
			Type: "value", Name: f.xTitle, NameLocation: "middle", NameGap: f.fontSize + 15, Min: f.low, Max: f.right,
			AxisLabel: label, AxisLine: line, SplitLine: split,
		}),
		charts.WithYAxisOpts(opts.YAxis{
			Type: "value", Name: f.yTitle, NameLocation: "middle", Min: f.low, Max: f.up,
			AxisLabel: label, AxisLine: line, SplitLine: split,
		}),
	)
	return c
}

// extensions puts the wider types of this package into a chart's options.
type extensions struct {
	charts.BaseConfigurationVisitor
	series    []series
	tickMarks bool
}

type axisExtras struct {
	NameTextStyle   opts.TextStyle `json:"nameTextStyle"`
	NameMoveOverlap bool           `json:"nameMoveOverlap"`
	NameRotate      *int           `json:"nameRotate,omitempty"`
}

func (e extensions) VisitSeriesOpt(charts.MultiSeries) any { return e.series }

func (e extensions) tick() *opts.AxisTick {
	return &opts.AxisTick{Show: opts.Bool(e.tickMarks), LineStyle: &opts.LineStyle{Color: soft}}
}

var titleStyle = opts.TextStyle{Color: soft, FontSize: 12}

func (e extensions) VisitXAxis(axes []opts.XAxis) any {
	var wider []any
	for _, axis := range axes {
		axis.AxisTick = e.tick()
		wider = append(wider, struct {
			opts.XAxis
			axisExtras
		}{axis, axisExtras{NameTextStyle: titleStyle}})
	}
	return wider
}

func (e extensions) VisitYAxis(axes []opts.YAxis) any {
	var wider []any
	for _, axis := range axes {
		extras := axisExtras{NameTextStyle: titleStyle}
		if len([]rune(axis.Name)) == 1 {
			extras.NameRotate = new(0)
		}
		wider = append(wider, struct {
			opts.YAxis
			axisExtras
			AxisTick *opts.AxisTick `json:"axisTick"`
		}{axis, extras, e.tick()})
	}
	return wider
}

func (f frame) option(c *charts.Line, all []series) map[string]any {
	c.Accept(extensions{series: all, tickMarks: !f.gridLines})
	c.Validate()
	return c.JSON()
}

// Package chart turns the report's heatmaps and curves into go-echarts options, with the facts that
// the page's scripts need beside them. The scripts add what only a browser knows: sizes and theme.
package chart

import (
	"math"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// options leaves out the parts that the page provides itself, as text that stays text.
func options(c interface {
	Validate()
	JSON() map[string]any
}) map[string]any {
	c.Validate()
	option := c.JSON()
	option["animation"] = false
	for _, part := range []string{"title", "legend", "tooltip", "toolbox", "color"} {
		delete(option, part)
	}
	return option
}

func titled(x, y string) []charts.GlobalOpts {
	return []charts.GlobalOpts{
		charts.WithXAxisOpts(opts.XAxis{Type: "value", Name: x}),
		charts.WithYAxisOpts(opts.YAxis{Type: "value", Name: y}),
	}
}

// exactly asks appendNumber for every digit.
const exactly = -1

// appendNumber writes JSON, which has only null for a number that is not finite.
func appendNumber(text []byte, x float64, digits int) []byte {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return append(text, "null"...)
	case x == math.Trunc(x) && math.Abs(x) < 1e15:
		return strconv.AppendInt(text, int64(x), 10)
	}
	return strconv.AppendFloat(text, x, 'g', digits, 64)
}

// closeList ends a JSON array whose items each end in a comma.
func closeList(text []byte) []byte {
	if text[len(text)-1] == ',' {
		text = text[:len(text)-1]
	}
	return append(text, ']')
}

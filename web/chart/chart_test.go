package chart_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracker/web/chart"
	"tracker/web/report"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// sent is a chart as the page's scripts read it.
type sent struct {
	Option struct {
		Series []struct {
			Type, Name, Symbol string
			Data               [][]any
			LineStyle          struct {
				Color string
				Type  []float64
			}
			ItemStyle struct{ Color, BorderColor string }
			AreaStyle *struct{ Color string }
			MarkLine  struct{ Data []struct{ YAxis float64 } }
		}
		VisualMap struct {
			SeriesIndex int
			InRange     struct{ Color []string }
		}
	}
	Traces []struct{ Group string }
	Cells  [][]any
	X, Y   struct {
		Ladder []struct {
			At     []float64
			Labels []string
		}
	}
}

func send(t *testing.T, chart any) (s sent) {
	t.Helper()
	text, err := json.Marshal(chart)
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func plotOf(series plot.Series) *plot.Plot {
	return &plot.Plot{
		X: plot.Axis{Range: plot.Range{Low: 0, High: 4}}, Y: plot.Axis{Range: plot.Range{Low: 1e-20, High: 1, Log: true}},
		Series: []plot.Series{series}, Levels: []plot.Level{{Label: "tolerance", Value: 1e-5}, {Label: "out of sight", Value: 10}},
	}
}

func TestALineIsStatedWithItsPlacesValuesAndStyle(t *testing.T) {
	inf := num.Number(math.Inf(1))
	line := plot.Line{X: []float64{0, 1, 2, 3}, Y: []num.Number{1, 1e-10, 0, inf}}
	got := send(t, chart.NewLines(plotOf(plot.Series{
		Stroke: plot.Stroke{Colour: "#123456", Dash: []float64{7, 4}, Marker: plot.Square}, Group: "g", Marked: true,
		Lines: []plot.SeriesLine{{Line: line, Label: "</script>", Notes: []plot.PointNote{{}, {Hollow: true}, {}, {}}}},
		Bands: []*plot.Band{{X: []float64{0, 4}, Low: []num.Number{1e-20, 1e-20}, High: []num.Number{1, inf}}},
	})))
	series := got.Option.Series
	same(t, "a trace for each series", []int{len(series), len(got.Traces)}, []int{5, 5})
	same(t, "points", series[0].Data, [][]any{
		{0., 1e5, 0., 1.}, {25e3, 5e4, 1., 1e-10}, {5e4, 0., 2., 0.}, {75e3, nil, 3., nil},
	})
	same(t, "stroke", []any{
		series[0].LineStyle.Color, series[0].LineStyle.Type, series[0].Name,
	}, []any{"#123456", []float64{7, 4}, "</script>"})
	same(t, "solid markers", []any{series[1].Type, series[1].Data}, []any{"scatter", [][]any{{0., 1e5}, {5e4, 0.}}})
	same(t, "hollow markers", []any{series[2].ItemStyle.BorderColor, series[2].Data},
		[]any{"#123456", [][]any{{25e3, 5e4}}})
	same(t, "a band with no top", series[3].Data, [][]any{{0., 1e5}, {1e5, 1e8}, {1e5, 0.}, {0., 0.}})
	same(t, "the level", series[4].MarkLine.Data[0].YAxis, 75e3)
}

func TestThePageHasTheTicksThatAFigureHas(t *testing.T) {
	drawn := plotOf(plot.Series{})
	sets := send(t, chart.NewLines(drawn)).Y.Ladder
	for i, set := range drawn.Y.Ticks(plot.Up) {
		for j, tick := range set.Ticks {
			same(t, "tick", []any{sets[i].Labels[j], math.Round(sets[i].At[j])}, []any{tick.Label, math.Round(1e5 * tick.Place)})
		}
	}
}

func TestValuesKeepTheDigitsThatTellThemApart(t *testing.T) {
	for _, values := range [][2]float64{{0.31415926535, 0.31415926536}, {28677, 123456.5}} {
		line := plot.Line{X: []float64{199_999, 200_000}, Y: []num.Number{num.Number(values[0]), num.Number(values[1])}}
		points := send(t, chart.NewLines(plotOf(plot.Series{Lines: []plot.SeriesLine{{Line: line}}}))).Option.Series[0].Data
		same(t, "values", [][]any{points[0][2:], points[1][2:]}, [][]any{{199_999., values[0]}, {200_000., values[1]}})
	}
}

func TestAHeatmapIsStatedWithItsColoursAndMarks(t *testing.T) {
	panel := &report.Panel{
		X: report.Axis{Name: "eta", Labels: []string{"0.1", "1", "10"}, Values: []num.Number{0.1, 1, 10}, Log: true},
		Y: report.Axis{Labels: []string{""}, Values: []num.Number{0}}, Best: 1,
		Cells: []report.Cell{
			{State: report.Shaded, Colour: "#000001", Value: 28677, Outcome: report.Converged, Seeds: 3, Converged: 2, Pin: report.Pin{Experiment: 1, Run: 2}},
			{Column: 1, State: report.Shaded, Colour: "#000002"}, {Column: 2, State: report.Diverged},
		},
	}
	got := send(t, chart.NewHeatmap(panel, &report.Scale{
		Swatches: []report.Swatch{{State: report.Diverged, Light: "#aaa", Dark: "#bbb"}},
	}))
	series, colours := got.Option.Series, got.Option.VisualMap
	same(t, "diverged", series[0].ItemStyle.Color, "light-dark(#aaa,#bbb)")
	same(t, "shaded", []any{series[colours.SeriesIndex].Data, colours.InRange.Color[:2]},
		[]any{[][]any{{0., 0., 0.}, {1., 0., 1.}}, []string{"#000001", "#000002"}})
	same(t, "the mark", []any{series[2].Name, series[2].Data}, []any{"best setting", [][]any{{1., 0.}}})
	same(t, "a cell", got.Cells[0], []any{0., 0., "shaded", "1.2", "28677", "converged", 3., 2., 0., ""})
	densest := got.X.Ladder[len(got.X.Ladder)-1]
	same(t, "ticks", []any{densest.At, densest.Labels, len(got.Y.Ladder)}, []any{[]float64{0, 1, 2}, panel.X.Labels, 0})
}

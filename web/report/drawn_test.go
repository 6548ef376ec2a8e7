package report_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"tracker/runner/method"
	"tracker/runner/record"
	"tracker/web/report"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// wantApart checks that no two curves share a colour, nor all that is left of them in greyscale.
func wantApart(t *testing.T, curves []report.Curve) {
	t.Helper()
	owners := map[string]string{}
	for _, curve := range curves {
		for _, look := range []string{curve.Colour, fmt.Sprint(curve.Marker, curve.Dash)} {
			if owner, taken := owners[look]; taken || curve.Marker == 0 {
				t.Errorf("%s and %s are both drawn with %s", owner, curve.Label, look)
			}
			owners[look] = curve.Label
		}
	}
}

func strokesByLabel(chart *report.Convergence) map[string]plot.Stroke {
	strokes := map[string]plot.Stroke{}
	for _, curve := range chart.Curves {
		strokes[curve.Label] = curve.Stroke
	}
	return strokes
}

func TestEveryMethodHasAStrokeOfItsOwnInEveryView(t *testing.T) {
	var runs []made
	for _, m := range method.All() {
		runs = append(runs, sweep(m.Name, reaching(5))...)
	}
	for i := range 40 {
		runs = append(runs, sweep(fmt.Sprint("mine-", i), reaching(5))...)
	}
	f := holding(t, runs...)
	all := f.convergence("")
	same(t, "curves", len(all.Curves), len(runs))
	wantApart(t, all.Curves)
	strokes := strokesByLabel(all)
	const some = "method=mine-31&method=gd&method=katyusha-x"
	for i, curve := range f.convergence(some).Curves {
		same(t, curve.Label, curve.Stroke, strokes[curve.Label])
		same(t, "on sensitivity", must(f.Sensitivity(t.Context(), viewOf(some))).Panels[0].Lines[i].Stroke, curve.Stroke)
	}
}

func TestPinsKeepStrokesOfTheirOwn(t *testing.T) {
	var runs []made
	for eta := range 4 {
		for _, run := range seeds("sgd", reaching(2+eta), reaching(3+eta), reaching(4+eta)) {
			run.eta = float64(eta + 1)
			runs = append(runs, run)
		}
	}
	f := holding(t, append(runs, sweep("saga", reaching(3))...)...)
	var pins []string
	for _, cell := range f.heatmaps("").Panels[0].Cells {
		pins = append(pins, "&pin="+cell.Pin.String())
	}
	whole := f.convergence("seeds=each" + strings.Join(pins, ""))
	same(t, "curves", len(whole.Curves), 5)
	wantApart(t, whole.Curves)
	strokes := strokesByLabel(whole)
	for _, query := range []string{
		"", "best=off" + strings.Join(pins, ""), "method=saga" + strings.Join(pins, ""), pins[0] + pins[1],
	} {
		for label, stroke := range strokesByLabel(f.convergence(query)) {
			same(t, label+" with "+query, stroke, strokes[label])
		}
	}
	for _, s := range whole.Plot().Series {
		same(t, "the weight of "+s.Name+s.Detail,
			s.Weight, map[string]plot.Weight{"sgd": plot.Strong, "saga": plot.Faint}[s.Name])
	}
	same(t, "a seed's label", whole.Plot().Series[0].Lines[2].Label, "sgd, η = 1, seed 3")
}

func TestComparedCurvesSayWhereTheyAreFrom(t *testing.T) {
	f := newFixture(t)
	f.record("first", []record.Problem{problemNamed("bowl", 0.1)}, sweep("sgd", reaching(2)))
	other := made{method: "sgd", eta: 2, beta: nan, gaps: reaching(4), problem: 1}
	f.record("second", []record.Problem{problemNamed("bowl", 0.1), problemNamed("valley", 1)},
		[]made{{method: "sgd", eta: 3, beta: nan, gaps: reaching(3)}, other})
	pin := func(query string) string { return "&pin=" + f.heatmaps(query).Panels[0].Cells[0].Pin.String() }
	first := pin("experiment=first")
	own := pin("experiment=second")
	valley := pin("experiment=second&problem=valley")
	for query, want := range map[string][]string{
		first:                     {"sgd, η = 3 in second", "sgd, η = 1 in first"},
		"&best=off" + own + first: {"sgd, η = 3 in second", "sgd, η = 1 in first"},
		"&best=off" + first:       {"sgd, η = 1 in first"},
		"&best=off" + valley:      {"sgd, η = 2 on valley"},
		valley:                    {"sgd, η = 3 on bowl", "sgd, η = 2 on valley"},
	} {
		chart := f.convergence("experiment=second" + query)
		var csv strings.Builder
		must(0, chart.WriteCSV(&csv))
		var labels []string
		for i, s := range chart.Plot().Series {
			labels = append(labels, s.Name+s.Detail)
			same(t, "neither side is faded", s.Weight, plot.Plain)
			mentions(t, []string{csv.String()}, ",false,"+chart.Curves[i].Experiment+","+chart.Curves[i].Problem+"\n")
			mentions(t, []string{csv.String()}, want[i])
		}
		same(t, query, labels, want)
	}
	curves := f.convergence("experiment=second" + first).Curves
	if a, b := curves[0], curves[1]; a.Colour != b.Colour || slices.Equal(a.Dash, b.Dash) {
		t.Errorf("a method's best in two experiments has the strokes %v and %v", a.Stroke, b.Stroke)
	}
}

func TestNeighboursReadDifferently(t *testing.T) {
	var runs []made
	for i, eta := range []float64{1.0001, 1.0002} {
		for j, beta := range []float64{0.999, 0.99999} {
			runs = append(runs, made{
				method: "sgdm", eta: eta, beta: beta, gaps: []float64{0.5, 0.3141592 - 1e-7*float64(i+2*j)},
			})
		}
	}
	f := holding(t, runs...)
	panel := f.heatmaps("").Panels[0]
	same(t, "axes", [][]string{panel.X.Labels, panel.Y.Labels}, [][]string{{"1.0001", "1.0002"}, {"0.999", "0.99999"}})
	readings := panel.Readings()
	same(t, "cells", []any{len(slices.Compact(slices.Clone(readings))), readings[0]}, []any{4, "0.3141592"})
	same(t, "a curve", f.convergence("").Curves[0].Label, "sgdm, η = 1.0002, β = 0.99999")
	mentions(t, f.answer("").Table.Rows[0], "1.0002")
	mentions(t, f.answer("").Table.Rows[0], "0.99999")
}

func TestTheBandShowsSeedsThatDiverge(t *testing.T) {
	f := holding(t, seeds("sgd", []float64{0.5, nan}, []float64{0.4, 0.3, nan}, []float64{0.3, 0.2, 0.1, 0.05})...)
	chart := f.convergence("against=iterations")
	band := chart.Curves[0].Band
	same(t, "while most are left", [][]num.Number{band.Low[:3], band.High[:3]},
		[][]num.Number{{1, 0.3, 0.2}, {1, 0.5, inf}})
	outline := chart.Plot().Outline(band)
	if len(outline) != 6 || outline[2].Y <= 1 {
		t.Errorf("the band should leave by the top and end with the median, but goes through %v", outline)
	}
}

func TestAZoomBetweenLoggedPointsShowsTheLineThroughIt(t *testing.T) {
	gaps := wavy(3*record.ChunkLength, 0)
	f := holding(t, slices.Concat(sweep("saga", gaps), seeds("sgd", gaps, gaps))...)
	for _, before := range []int{7, record.ChunkLength - 1, record.ChunkLength} {
		chart := f.convergence(fmt.Sprintf("against=iterations&from=%d.25&to=%[1]d.75", before))
		for _, curve := range chart.Curves {
			same(t, curve.Label, []any{curve.Lines[0].X, curve.Lines[0].Y},
				[]any{
					[]float64{float64(before), float64(before + 1)}, []num.Number{num.Number(gaps[before-1]), num.Number(gaps[before])},
				})
		}
	}
}

func TestTheMedianOfLongSeedsIsExactWhereItIsDrawn(t *testing.T) {
	gaps := [][]float64{wavy(700_000, 0), wavy(690_000, 1), wavy(700_000, 2)}
	chart := holding(t, seeds("sgd", gaps...)...).convergence("against=iterations")
	mentions(t, chart.Notes, "at some of their iterates")
	line := chart.Curves[0].Lines[0]
	for i, x := range line.X[1:] {
		var three []float64
		for _, seed := range gaps {
			three = append(three, seed[min(int(x), len(seed))-1])
		}
		slices.Sort(three)
		if float64(line.Y[i+1]) != three[1] {
			t.Fatalf("the median at %g is %g, not %g", x, line.Y[i+1], three[1])
		}
	}
	var csv strings.Builder
	must(0, chart.WriteCSV(&csv))
	rows := strings.Split(csv.String(), "\n")
	same(t, "the CSV", []bool{
		strings.Contains(rows[0], ",thinned,"), strings.Contains(rows[1], ",true,"),
	}, []bool{true, true})
}

func TestTicksLeaveRoomForTheirLabels(t *testing.T) {
	wantRoom := func(what any, ticks []plot.Tick, ems float64, alignment func(plot.Tick) float64) {
		t.Helper()
		free := math.Inf(-1)
		for _, tick := range ticks {
			width := 0.6 * float64(len([]rune(tick.Label)))
			left := tick.Place*ems - alignment(tick)*width
			if left < free || len(ticks) < 2 {
				t.Errorf("%v: on %g ems the ticks are %v", what, ems, ticks)
			}
			free = left + width + 0.69
		}
	}
	for _, span := range []plot.Range{
		{High: 200_000}, {Low: 0.31415, High: 0.31416},
		{Low: 1e-30, High: 1, Log: true}, {Low: 0.1, High: 1e-14, Log: true}, {Low: 3, High: 40, Log: true},
	} {
		for _, ems := range []float64{16, 30, 100} {
			wantRoom(span, span.Ticks(plot.Across).Fitting(ems), ems, func(plot.Tick) float64 { return 0.5 })
		}
	}
	for power := 5; power < 40; power += 4 {
		f := holding(t, sweep("sgd", []float64{0.5, math.Pow10(-power)}, []float64{0.5, 0.004}, unstable)...)
		wantRoom(power, f.heatmaps("").Scale.Ticks, plot.RampLength, plot.Tick.Alignment)
	}
}

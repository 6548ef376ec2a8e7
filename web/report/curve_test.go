package report_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"

	"tracker/runner/record"
	"tracker/web/report/num"
)

var inf = num.Number(math.Inf(1))

func TestADivergedSeedIsInfinitelyBad(t *testing.T) {
	curve := holding(t, seeds("sgd", []float64{0.5, 0.25, 0.125}, []float64{0.1, nan},
		[]float64{0.75, 0.5, 0.25})...).convergence("").Curves[0]
	same(t, "x", curve.Lines[0].X, []float64{0, 0.1, 0.2, 0.3})
	same(t, "median", curve.Lines[0].Y, []num.Number{1, 0.5, 0.5, 0.25})
	same(t, "band", [][]num.Number{curve.Band.Low, curve.Band.High},
		[][]num.Number{{1, 0.1, 0.25, 0.125}, {1, 0.75, inf, inf}})
	same(t, "label", curve.Label, "sgd, η = 1 (1 of 3 seeds diverged)")

	f := holding(t, seeds("sgd", []float64{nan}, []float64{2, nan}, []float64{0.5, 0.5, 0.5})...)
	same(t, "most diverged", f.convergence("").Curves[0].Lines[0].Y, []num.Number{1, 2, inf, inf})
	same(t, "zoomed past their ends", f.convergence("against=iterations&from=3").Curves[0].Lines[0].Y, []num.Number{inf})
	same(t, "single seeds", len(f.convergence("seeds=each").Curves[0].Lines), 3)
}

func TestASeedThatStoppedKeepsItsLastValue(t *testing.T) {
	f := holding(t, seeds("sgd", []float64{1e-7}, []float64{0.5, 1e-8}, []float64{0.5, 0.5, 0.5, 1e-9})...)
	same(t, "whole", f.convergence("").Curves[0].Lines[0].Y, []num.Number{1, 0.5, 1e-7, 1e-7, 1e-8})
	same(t, "zoomed", f.convergence("against=iterations&from=3").Curves[0].Lines[0].Y, []num.Number{1e-7, 1e-8})
}

// wavy is a long run with a spike up and a spike down.
func wavy(length int, phase float64) []float64 {
	gaps := make([]float64, length)
	for i := range gaps {
		gaps[i] = 0.3 + 0.1*math.Sin(float64(i)+phase)
	}
	gaps[length/3], gaps[length/2] = 50, 1e-5
	return gaps
}

func TestThinningKeepsSpikesAndZoomGivesEveryIterate(t *testing.T) {
	// The shorter is read whole, and the longer thinned by the database.
	for _, length := range []int{30_000, 1_000_000} {
		gaps := [][]float64{wavy(length, 0), wavy(length, 1), wavy(length, 2)}
		gaps[1][length/5] = 900
		f := holding(t, seeds("sgd", gaps...)...)
		for _, query := range []string{"against=iterations", "against=iterations&xscale=log"} {
			chart := f.convergence(query)
			line, band := chart.Curves[0].Lines[0], chart.Curves[0].Band
			top := slices.Index(line.Y, slices.Max(line.Y))
			same(t, "spikes", []any{line.X[top], line.Y[top], slices.Min(line.Y)},
				[]any{float64(length/3 + 1), num.Number(50), num.Number(1e-5)})
			same(t, "one seed's spike", []num.Number{slices.Max(band.High), chart.High}, []num.Number{900, 900})
			same(t, "ends", []float64{line.X[0], line.X[len(line.X)-1]}, []float64{0, float64(length)})
			if size := len(must(json.Marshal(chart))); size > 100_000 || !chart.Curves[0].Thinned {
				t.Errorf("%d iterates take %d bytes", length, size)
			}
		}
		var want []num.Number
		for i := 20_000; i <= 20_500; i++ {
			three := []float64{gaps[0][i-1], gaps[1][i-1], gaps[2][i-1]}
			slices.Sort(three)
			want = append(want, num.Number(three[1]))
		}
		same(t, "zoom", f.convergence("against=iterations&from=20000&to=20500").Curves[0].Lines[0].Y, want)
	}
}

func TestPinsReachOtherExperiments(t *testing.T) {
	f := holding(t, sweep("sgd", stable, reaching(2))...)
	old := f.heatmaps("").Panels[0].Cells[0].Pin
	f.record("later", []record.Problem{problemNamed("valley", 1)}, sweep("sgd", reaching(3), nil))
	cells := f.heatmaps("experiment=later").Panels[0].Cells
	chart := f.convergence(fmt.Sprintf("experiment=later&pin=%v&pin=%v&pin=%v&pin=1.999&pin=7r999",
		old, cells[0].Pin, cells[1].Pin))
	var labels []string
	for _, curve := range chart.Curves {
		labels = append(labels, curve.Label)
	}
	same(t, "labels", labels, []string{"sgd, η = 1 on valley in later", "sgd, η = 1 on bowl in grid"})
	a, b := chart.Curves[0].Stroke, chart.Curves[1].Stroke
	if a.Marker == b.Marker && slices.Equal(a.Dash, b.Dash) {
		t.Errorf("two curves of one method have the strokes %v and %v", a, b)
	}
	mentions(t, chart.Notes, "999 is no longer there")
	mentions(t, chart.Notes, "has not been run yet")
}

func TestACurveThatBlowsUpDoesNotFlattenTheRest(t *testing.T) {
	chart := holding(t, slices.Concat(sweep("sgd", []float64{1e20, nan}), sweep("saga", reaching(2)))...).convergence("")
	same(t, "range", []num.Number{chart.Low, chart.High}, []num.Number{1e-9, 1e3})
}

func TestReferenceSlopesAreForLogLogCharts(t *testing.T) {
	f := holding(t, sweep("saga", slices.Repeat([]float64{0.5}, 1000))...)
	same(t, "on a linear axis", len(f.convergence("").Guides), 0)
	guide := f.convergence("xscale=log&against=iterations").Guides[0]
	for i, x := range guide.X {
		if product := x * float64(guide.Y[i]); math.Abs(product-0.5*guide.X[0]) > 1e-9 {
			t.Fatalf("%s has %g at %g", guide.Name, guide.Y[i], x)
		}
	}
}

func TestAnExactSolveDoesNotSqueezeTheRest(t *testing.T) {
	f := holding(t, slices.Concat(sweep("ppa", []float64{1e-40}), sweep("saga", reaching(2)))...)
	same(t, "beside another", f.convergence("").Low, 1e-16)
	same(t, "alone", f.convergence("method=ppa").Low, 1e-40)
}

func TestACachedCurveIsReadOnceAndDrawnAlike(t *testing.T) {
	f := holding(t, seeds("sgd", wavy(3000, 0), wavy(3000, 1), wavy(2000, 2))...)
	queries := []string{"", "yscale=linear", "tolerance=0.1", "xscale=log", "seeds=each", "metric=gap", "from=1&to=9"}
	draw := func() (charts []string) {
		for _, query := range queries {
			charts = append(charts, string(must(json.Marshal(f.convergence(query)))))
		}
		return charts
	}
	uncached := draw()
	cache := f.CacheCurves()
	same(t, "charts", draw(), uncached)
	same(t, "runs read", cache.RunsRead(), 3*5) // the first three views share a curve
}

func TestExactSolvesDoNotFlattenSensitivity(t *testing.T) {
	f := holding(t, slices.Concat(sweep("sgd", stable, reaching(2)), sweep("ppa", stable, []float64{1e-30}))...)
	low := func(query string) float64 { return must(f.Sensitivity(t.Context(), viewOf(query))).Plots()[0].Y.Low }
	if beside, alone := low(""), low("method=ppa"); beside < 1e-18 || beside > 1e-9 || alone > 1e-30 {
		t.Errorf("the axis starts at %g beside sgd, and at %g alone", beside, alone)
	}
}

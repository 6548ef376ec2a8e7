package report_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"tracker/runner/record"
	"tracker/web/report"
)

func states(panel report.Panel) (list []report.State) {
	for _, cell := range panel.Cells {
		list = append(list, cell.State)
	}
	return list
}

func values(panel report.Panel) (list []float64) {
	for _, cell := range panel.Cells {
		list = append(list, float64(cell.Value))
	}
	return list
}

func TestEachStateLooksDifferent(t *testing.T) {
	f := holding(t, sweep("sgd", reaching(2), stable, unstable, diverged, nil)...)
	for colouring, want := range map[string][]report.State{
		"outcome": {report.Converged, report.Stable, report.Unstable, report.Diverged, report.Pending},
		"passes":  {report.Shaded, report.NotConverged, report.NotConverged, report.Diverged, report.Pending},
		"gap":     {report.Shaded, report.Shaded, report.Shaded, report.Diverged, report.Pending},
	} {
		chart := f.heatmaps("colour=" + colouring)
		panel := chart.Panels[0]
		same(t, colouring, []any{states(panel), panel.Strip, panel.Best}, []any{want, true, 0})
		light := map[string]bool{}
		for _, swatch := range chart.Scale.Swatches {
			light[swatch.Light] = true
		}
		unshaded := slices.Compact(slices.DeleteFunc(want, func(s report.State) bool { return s == report.Shaded }))
		same(t, colouring+" swatches", len(light), len(unshaded))
	}
}

// cube has a final gap of ηβ/batch, over two values of each.
func cube() (runs []made) {
	for _, batch := range []float64{1, 4} {
		for _, beta := range []float64{0.25, 0.5} {
			for _, eta := range []float64{0.5, 1} {
				runs = append(runs, made{
					method: "sgdm", eta: eta, beta: beta, settings: fmt.Sprintf(`,"batch":%g`, batch), gaps: []float64{eta * beta / batch},
				})
			}
		}
	}
	return runs
}

func TestAnyTwoParametersAreAxes(t *testing.T) {
	f := holding(t, cube()...)
	for query, want := range map[string][]any{
		"":                          {"batch = 4", "at.batch", []float64{1. / 32, 1. / 16, 1. / 16, 1. / 8}},
		"at.batch=1.0":              {"batch = 1", "at.batch", []float64{1. / 8, 1. / 4, 1. / 4, 1. / 2}},
		"x=batch&y=eta&at.beta=0.5": {"β = 0.5", "at.beta", []float64{1. / 4, 1. / 16, 1. / 2, 1. / 8}},
		"x=beta&y=batch":            {"η = 0.5", "at.eta", []float64{1. / 8, 1. / 4, 1. / 32, 1. / 16}},
	} {
		chart := f.heatmaps(query)
		controls := must(f.Arrange(t.Context(), report.Pages[0], viewOf(query))).Controls
		hold := slices.IndexFunc(controls, func(c report.Control) bool { return strings.HasPrefix(c.Key, "at.") })
		same(t, query, []any{chart.Panels[0].Held, controls[hold].Key, values(chart.Panels[0])}, want)
	}
	mentions(t, f.heatmaps("at.batch=7").Notes, "No run here has batch = 7")
	if _, err := f.Heatmaps(t.Context(), viewOf("x=bach")); err == nil {
		t.Error("an unknown parameter became an axis")
	}
}

func TestAProblemsParameterIsAnAxis(t *testing.T) {
	runs := slices.Concat(sweep("sgd", []float64{0.1}, []float64{0.2}), sweep("sgd", []float64{0.3}, []float64{0.4}))
	runs[2].problem, runs[3].problem = 1, 1
	f := newFixture(t)
	f.record("grid", []record.Problem{problemNamed("strong", 1), problemNamed("weak", 0.01)}, runs)
	panel := f.heatmaps("y=l2").Panels[0]
	same(t, "panel", []any{panel.Y.Labels, values(panel)}, []any{[]string{"0.01", "1"}, []float64{0.3, 0.4, 0.1, 0.2}})
}

func TestKatyushasRuleGivesAStrip(t *testing.T) {
	chart := holding(t, append(cube(),
		made{method: "katyusha", eta: 0.5, beta: 0.7, ruleBeta: true, gaps: stable},
		made{method: "katyusha", eta: 1, beta: 0.6, ruleBeta: true, gaps: stable},
	)...).heatmaps("")
	panel := chart.Panels[1]
	same(t, "panel", []any{
		len(chart.Panels), panel.Strip, panel.Held, len(panel.Cells),
	}, []any{2, true, "β follows from η", 2})
}

func TestPanelsShareOneScale(t *testing.T) {
	chart := holding(t, slices.Concat(sweep("sgd", []float64{1e-8}, []float64{1e-4}),
		sweep("saga", []float64{1e-4}, []float64{1}))...).heatmaps("")
	a := chart.Panels[0].Cells
	b := chart.Panels[1].Cells
	ramp := chart.Scale.Ramp
	same(t, "colours", []string{a[0].Colour, a[1].Colour, b[1].Colour}, []string{ramp[0], b[0].Colour, ramp[len(ramp)-1]})
}

func TestTheDifferenceMap(t *testing.T) {
	f := holding(t, slices.Concat(
		sweep("saga", reaching(2), reaching(8), reaching(2), diverged, stable, nil, reaching(1)),
		sweep("sgd", reaching(8), reaching(2), stable, reaching(2), diverged, stable),
		cube(),
	)...)
	chart := must(f.Difference(t.Context(), viewOf("a=saga&b=sgd&colour=iterations")))
	panel := chart.Panels[0]
	same(t, "states", states(panel), []report.State{
		report.Shaded, report.Shaded, report.OnlyA, report.OnlyB, report.Neither, report.Pending,
	})
	same(t, "ratios", values(panel)[:2], []float64{4, 0.25})
	same(t, "A's colour is blue", panel.Cells[0].Colour, "#1561a9")

	strip := must(f.Difference(t.Context(), viewOf("a=sgdm&b=sgd&at.batch=1"))).Panels[0]
	same(t, "a strip lies under every row", values(strip), []float64{1e-9 / 0.25, 1e-9 / 0.5})
}

func TestTheNoiselessLimitIsDrawnWhereItLies(t *testing.T) {
	// With a greatest curvature of 1, heavy ball is stable up to η = 2 + 2β.
	var runs []made
	for _, beta := range []float64{0, 0.4, 0.8} {
		for eta := 0.75; eta < 5; eta++ {
			runs = append(runs, made{method: "gdm", eta: eta, beta: beta, gaps: stable})
			if eta > 2+2*beta {
				runs[len(runs)-1].gaps = diverged
			}
		}
	}
	runs[0].gaps = diverged
	f := holding(t, runs...)
	for query, along := range map[string]int{"": 0, "x=beta&y=eta": 1} {
		overlay := f.heatmaps(query).Panels[0].Overlays[0]
		same(t, "agreement", overlay.Agreement, "14 of 15 cells agree")
		same(t, "lines", len(overlay.Lines), 1)
		for _, point := range overlay.Lines[0] {
			eta, beta := 0.75+point[along], 0.4*point[1-along]
			if math.Abs(eta-(2+2*beta)) > 0.005 {
				t.Fatalf("%q: the line goes through η = %g, β = %g", query, eta, beta)
			}
		}
	}
	same(t, "switched off", len(f.heatmaps("theory=off").Panels[0].Overlays), 0)
}

func TestARowOfBetaNearOneIsNotCutByTheLimit(t *testing.T) {
	var runs []made
	for _, beta := range []float64{0.9, 0.999, 0.9999} {
		for eta := 1.5; eta < 6; eta++ {
			runs = append(runs, made{method: "gdm", eta: eta, beta: beta, gaps: stable})
		}
	}
	for _, point := range holding(t, runs...).heatmaps("").Panels[0].Overlays[0].Lines[0] {
		if eta := 1.5 + point[0]; eta < 3.5 {
			t.Fatalf("the line reaches η = %g, in row %g", eta, point[1])
		}
	}
}

func TestADifferenceGivesBothSides(t *testing.T) {
	f := holding(t, slices.Concat(sweep("sgd", reaching(4), diverged), sweep("saga", stable, reaching(2)))...)
	chart := must(f.Difference(t.Context(), viewOf("a=sgd&b=saga&colour=iterations")))
	mentions(t, chart.Notes, "do not overlap")
	mentions(t, chart.Notes, "4 for sgd, η = 1, and 2 for saga, η = 2")
	var csv strings.Builder
	must(0, chart.WriteCSV(&csv))
	mentions(t, []string{csv.String()}, "only-b,sgd,inf,diverged,1,0,1,saga,2,converged,1,1,0")
}

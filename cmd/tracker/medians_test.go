package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tracker/db"
	"tracker/db/dbtest"
	"tracker/web/report"
	"tracker/web/report/num"
)

// reported runs a grid, and returns its report beside its export.
func reported(t *testing.T, grid string) (*report.Report, results) {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", grid)
	tracker(t, dir, "run", "grid.toml")
	d, err := db.Open(t.Context(), filepath.Join(dir, "tracker.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { d.Close() })
	return report.New(d), exported(t, dir)
}

// middle is the median of a query's values, of which there must be five.
func (r results) middle(query string) float64 {
	r.t.Helper()
	if n := r.number(`SELECT count(*) FROM (` + query + `)`); n != 5 {
		r.t.Fatalf("%s gives %g values", query, n)
	}
	return r.number(query + ` ORDER BY 1 LIMIT 1 OFFSET 2`)
}

func equalNumbers(t *testing.T, what string, got num.Number, want float64) {
	t.Helper()
	if float64(got) != want {
		t.Errorf("%s is %g; the export gives %g", what, float64(got), want)
	}
}

func TestTheReportEqualsTheExport(t *testing.T) {
	source, export := reported(t, `iterations = 300
seeds = 5
confirm = 5
tolerance = 1e-5
[[problem]]
model = "linear"
rows = 20
features = 6
[[sweep]]
methods = ["sgd", "sgdm", "sppam", "svrg"]
eta = { log = [0.03, 10], count = 16 }
beta = [0, 0.4, 0.8]
`)
	ctx := t.Context()
	// SQLite reads 9e999 as infinity.
	const worst = `iif(outcome = 'diverged', 9e999, coalesce(%s, 9e999))`
	ofSetting := func(run int64) string {
		return fmt.Sprintf(
			`runs WHERE (method, eta, coalesce(beta, -1)) = (SELECT method, eta, coalesce(beta, -1) FROM runs WHERE id = %d)`, run)
	}
	median := func(expression string, run int64) float64 {
		return export.middle(fmt.Sprintf(`SELECT `+worst+` FROM %s`, expression, ofSetting(run)))
	}
	const last = `(SELECT %s FROM iterates WHERE run_id = runs.id ORDER BY iteration DESC LIMIT 1)`

	var mixed []report.Pin
	for colouring, expression := range map[report.Colouring]string{
		report.ByGap: fmt.Sprintf(last, "relative_gap"), report.ByDistance: fmt.Sprintf(last, "squared_distance"),
		report.ByIterations: "iterations_to_settle", report.ByPasses: "passes_to_settle", report.ByShare: "",
	} {
		chart, err := source.Heatmaps(ctx, report.View{Colour: colouring})
		if err != nil {
			t.Fatal(err)
		}
		cells := 0
		for _, panel := range chart.Panels {
			for _, cell := range panel.Cells {
				cells++
				run := cell.Pin.Run
				where := fmt.Sprintf("%s of %s at %d, %d", colouring, panel.Method, cell.Column, cell.Row)
				if colouring != report.ByShare {
					equalNumbers(t, where, cell.Value, median(expression, run))
					continue
				}
				equalNumbers(t, where, cell.Value, export.number(`SELECT avg(outcome = 'converged') FROM `+ofSetting(run)))
				equalNumbers(t, "diverged seeds", num.Number(cell.Diverged),
					export.number(`SELECT sum(outcome = 'diverged') FROM `+ofSetting(run)))
				equalNumbers(t, "η", panel.X.Values[cell.Column],
					export.number(`SELECT eta FROM runs WHERE id = ? AND method = ?`, run, panel.Method))
				if !panel.Strip {
					equalNumbers(t, "β", panel.Y.Values[cell.Row], export.number(`SELECT beta FROM runs WHERE id = ?`, run))
				}
				if cell.Diverged > 0 && cell.Diverged < 5 {
					mixed = append(mixed, cell.Pin)
				}
			}
		}
		equalNumbers(t, "the count of cells", num.Number(cells), export.number(`SELECT count(*) / 5 FROM runs`))
	}

	for view, expression := range map[[2]string]string{
		{"", ""}:                       fmt.Sprintf(last, "relative_gap"),
		{"passes", ""}:                 "passes_to_settle",
		{"objective", report.Lowest}:   `(SELECT min(objective) FROM iterates WHERE run_id = runs.id)`,
		{"batch_loss", report.Highest}: `(SELECT max(batch_loss) FROM iterates WHERE run_id = runs.id)`,
	} {
		chart := dbtest.Must(source.Sensitivity(ctx, report.View{Metric: view[0], MetricAt: view[1]}))
		for _, line := range chart.Panels[0].Lines {
			equalNumbers(t, "the points of "+line.Label, num.Number(len(line.Points)), 16)
			for _, point := range line.Points {
				where := fmt.Sprint(view, " of ", line.Label, " at ", point.Eta)
				equalNumbers(t, where, point.Value, median(expression, point.Pin.Run))
				if point.Value.Finite() {
					extreme := `SELECT %s(` + fmt.Sprintf(worst, expression) + `) FROM ` + ofSetting(point.Pin.Run)
					equalNumbers(t, "the lowest "+where, point.Lowest, export.number(fmt.Sprintf(extreme, "min")))
					equalNumbers(t, "the highest "+where, point.Highest, export.number(fmt.Sprintf(extreme, "max")))
				}
			}
		}
	}

	answers, err := source.Answers(ctx, report.View{})
	if err != nil {
		t.Fatal(err)
	}
	scored := func(method string) float64 {
		return export.middle(
			`SELECT passes_to_settle FROM confirmations WHERE stage = 'scoring' AND method = '` + method + `'`)
	}
	methods := answers[0].Methods
	for i, m := range methods {
		equalNumbers(t, m.Method+"'s passes", m.Value.Value, scored(m.Method))
		equalNumbers(t, m.Method+"'s scored η",
			m.Eta, export.number(`SELECT eta FROM confirmations WHERE stage = 'scoring' AND method = ?`, m.Method))
		equalNumbers(t, m.Method+"'s speed-up", m.SpeedUp.Value, scored("sgd")/scored(m.Method))
		equalNumbers(t, m.Method+"'s share", m.ShareConverged, export.number(`SELECT avg(most) FROM (
			SELECT sum(outcome = 'converged') >= 3 AS most FROM runs WHERE method = ? GROUP BY eta, beta)`, m.Method))
		const along = `SELECT %s(eta) FROM (SELECT eta FROM runs WHERE method = ? AND beta IS ? GROUP BY eta HAVING sum(outcome IN (%s)) >= 3)`
		edge := func(which, outcomes string) float64 {
			return export.number(fmt.Sprintf(along, which, outcomes), m.Method, float64(m.Beta))
		}
		equalNumbers(t, m.Method+"'s largest stable η", m.LargestStable.Eta, edge("max", `'converged', 'stable'`))
		equalNumbers(t, m.Method+"'s least converging η", m.Converging[0].Low.Eta, edge("min", `'converged'`))
		equalNumbers(t, m.Method+"'s greatest converging η",
			m.Converging[len(m.Converging)-1].High.Eta, edge("max", `'converged'`))
		if i > 0 && m.Value.Value < methods[i-1].Value.Value {
			t.Errorf("%s is ranked under a slower method", m.Method)
		}
	}

	chart, err := source.Convergence(ctx, report.View{Against: report.Iterations, Pins: mixed})
	if err != nil || len(mixed) == 0 || len(chart.Curves) != 4+len(mixed) {
		t.Fatalf("%d settings have some diverged seeds; %v", len(mixed), err)
	}
	for _, curve := range chart.Curves {
		seeds := map[float64][]float64{}
		var iteration, gap float64
		export.each(
			`SELECT iteration, relative_gap FROM iterates WHERE relative_gap < 9e999 AND run_id IN (SELECT id FROM `+
				ofSetting(curve.Pin.Run)+`)`,
			func() { seeds[iteration] = append(seeds[iteration], gap) }, &iteration, &gap)
		for i, x := range curve.Lines[0].X {
			alive := slices.Sorted(slices.Values(seeds[x]))
			where := fmt.Sprintf("%s at %g", curve.Label, x)
			equalNumbers(t, "the median of "+where,
				curve.Lines[0].Y[i], append(alive, math.Inf(1), math.Inf(1))[min(2, len(alive))])
			equalNumbers(t, "the band's floor of "+where, curve.Band.Low[i], alive[0])
			const lastOfFive = 4 // the band is open at the top once a seed has diverged
			equalNumbers(t, "the band's top of "+where,
				curve.Band.High[i], append(alive, math.Inf(1), math.Inf(1))[min(lastOfFive, len(alive))])
		}
	}
}

func TestTheoryOverlaysAgreeWithRuns(t *testing.T) {
	source, _ := reported(t, `iterations = 1500
log_every = 50
evaluate_every = 50
confirm = 0
seeds = 3
[[problem]]
name = "rows"
model = "linear"
rows = 40
features = 10
[[problem]]
name = "bowl"
model = "quadratic"
features = 3
condition = 10
noise = 0.1
[[sweep]]
problems = "rows"
methods = ["sgd", "sgdm", "katyusha"]
eta = { log = [0.01, 100], count = 13 }
eta_unit = "1/L"
beta = [0, 0.3, 0.6, 0.9]
[[sweep]]
problems = "bowl"
methods = ["gdm", "nag", "ppam"]
eta = { linear = [-2.03, 1.97], count = 21 }
beta = { linear = [-1.45, 1.55], count = 11 }
[[sweep]]
problems = "bowl"
methods = "sppam"
eta = [1, 3, 10, 30]
beta = [0.1, 0.9]
`)
	ctx := t.Context()
	agrees := func(o report.Overlay, share float64) {
		t.Helper()
		if o.Compared == 0 || float64(o.Agree) < share*float64(o.Compared) || len(o.Lines) == 0 || o.Assumes == "" {
			t.Errorf("%s on %s: %s, with %d lines", o.Name, o.Panel, o.Agreement, len(o.Lines))
		}
	}
	theory, err := source.MeanSquare(ctx, report.View{Problem: "rows"})
	if err != nil || len(theory.Overlays) != 2 {
		t.Fatalf("%+v, %v", theory, err)
	}
	for _, overlay := range theory.Overlays {
		agrees(overlay, 0.9)
	}
	chart, err := source.Heatmaps(ctx, report.View{Problem: "bowl"})
	if err != nil || chart.MeanSquare {
		t.Fatalf("the mean-square boundary is offered on a quadratic, or %v", err)
	}
	for _, panel := range chart.Panels {
		if panel.Method == "sppam" {
			agrees(panel.Overlays[1], 1)
		} else {
			agrees(panel.Overlays[0], 0.99)
		}
	}
	curves, err := source.Convergence(ctx, report.View{
		Problem: "bowl", Methods: []string{"sppam"}, Metric: "squared_distance", Select: map[string]string{"eta": "10"},
	})
	if err != nil || len(curves.Guides) != 1 || !strings.Contains(curves.Guides[0].Assumes, "31 of 31 points") {
		t.Errorf("%+v, %v", curves.Guides, err)
	}
}

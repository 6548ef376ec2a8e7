package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rivo/uniseg"

	"tracker/db/dbtest"
	"tracker/runner/support/testkit"
)

// methodResult is a record of tracker rank's JSON.
type methodResult struct {
	Problem, Method, Measure string
	Rank, Seeds              int
	Eta, Beta, Value, Margin *float64
	Low                      *float64 `json:"value_low"`
	High                     *float64 `json:"value_high"`
	Converged                int      `json:"seeds_converged"`
	Confirmed                bool
	Settings                 map[string]any
}

func ranked(t *testing.T, dir string, flags ...string) (results []methodResult) {
	t.Helper()
	dbtest.Check(json.Unmarshal(
		[]byte(tracker(t, dir, append([]string{"rank", "--format", "json"}, flags...)...).stdout), &results))
	return results
}

// raceGrid has methods that are level, methods that differ, and a noise floor near the tolerance.
func raceGrid(top string) string {
	return top + `
passes = 30
[[problem]]
model = "linear"
rows = 120
features = 6
noise = 0.3
holdout = 0.25
l2 = 0.01
[[sweep]]
methods = ["sgd", "sgdm", "svrg", "saga", "gd"]
eta = { log = [0.01, 10], count = 10 }
beta = 0
`
}

func ranIn(t *testing.T, grid string) (dir string, said result) {
	t.Helper()
	dir = t.TempDir()
	writeFile(t, dir, "grid.toml", grid)
	return dir, tracker(t, dir, "run", "grid.toml")
}

func TestAnotherToleranceRanksAsAGridWithItWould(t *testing.T) {
	const top = "seeds = 5\nconfirm = 0\nlog_every = 20\n"
	dir, _ := ranIn(t, raceGrid(top+"tolerance = 1e-8"))
	for _, tolerance := range []string{"0.05", "1e-4"} {
		own, _ := ranIn(t, raceGrid(top+"tolerance = "+tolerance))
		got := tracker(t, dir, "rank", "--details", "--tolerance", tolerance)
		want := tracker(t, own, "rank", "--details")
		if diff := cmp.Diff(want.stdout, got.stdout); diff != "" || !strings.Contains(got.stdout, "Not confirmed") {
			t.Errorf("at %s (-own grid +judged anew):\n%s", tolerance, diff)
		}
	}
}

func TestRankingByAMetric(t *testing.T) {
	dir, _ := ranIn(t, raceGrid("seeds = 3\nconfirm = 0\nlog_every = 20\nmetrics = [\"gradient_norm\"]"))
	r := exported(t, dir)
	const last = `(SELECT %s FROM iterates WHERE run_id = id ORDER BY iteration DESC LIMIT 1)`
	for flags, c := range map[string]struct{ value, best string }{
		"--by test_error":                     {"final_test_error", "min"},
		"--by gradient_norm":                  {fmt.Sprintf(last, "gradient_norm"), "min"},
		"--by test_loss --at best":            {"(SELECT min(test_loss) FROM iterates WHERE run_id = id)", "min"},
		"--by objective --at best":            {"(SELECT min(objective) FROM iterates WHERE run_id = id)", "min"},
		"--by batch_loss --highest --at best": {"(SELECT max(batch_loss) FROM iterates WHERE run_id = id)", "max"},
	} {
		m := ranked(t, dir, append(strings.Fields(flags), "--methods", "saga")...)[0]
		want := r.number(`SELECT ` + c.best +
			`(v) FROM (SELECT v, row_number() OVER (PARTITION BY eta ORDER BY v) AS place FROM (
			SELECT eta, ` + c.value + ` AS v FROM runs WHERE method = 'saga' AND eta NOT IN (
				SELECT eta FROM runs WHERE method = 'saga' AND outcome = 'diverged'))) WHERE place = 2`)
		if *m.Value != want || m.Measure != strings.Fields(flags)[1] || *m.Low > want || *m.High < want {
			t.Errorf("%s: %s is %v (%v to %v); the export gives %v", flags, m.Measure, *m.Value, *m.Low, *m.High, want)
		}
	}
	for flags, want := range map[string]string{
		"--by tset_loss":     "you can rank by passes_to_settle, batch_loss",
		"--by value":         "does not say whether more is better",
		"--at best":          "need --by",
		"--tolerance 0":      "expected a number above 0",
		"--methods sgd,adam": `no method "adam"`,
		"--problem other":    `no problem "other"`,
		"--format xml":       "table, csv, json, latex",
	} {
		if got := finish(t, command(dir, append([]string{"rank"}, strings.Fields(flags)...)...)); got.status != 2 ||
			!strings.Contains(got.stderr, want) {
			t.Errorf("%s: status %d and %q; want 2 and %q", flags, got.status, got.stderr, want)
		}
	}
}

func TestStoppedRunsCannotBeJudgedMoreTightly(t *testing.T) {
	dir, _ := ranIn(t, raceGrid("confirm = 0\ntolerance = 1e-3\nstop_at_tolerance = true"))
	if got := finish(t, command(dir, "rank", "--tolerance", "1e-4")); got.status != 2 ||
		!strings.Contains(got.stderr, "were stopped at") {
		t.Errorf("status %d and %q", got.status, got.stderr)
	}
	if loose, own := ranked(t, dir, "--tolerance", "0.1")[0], ranked(t, dir)[0]; *loose.Value >= *own.Value {
		t.Errorf("a looser tolerance takes %v passes, and the grid's %v", *loose.Value, *own.Value)
	}
}

// awkwardGrid has two problems with names that are code elsewhere, and a swept batch.
const awkwardGrid = `passes = 40
seeds = 2
confirm = 6
log_every = 50
[[problem]]
name = '=1+1 & 50%_{\x}'
model = "linear"
rows = 40
features = 4
l2 = [0.1, 1e-3]
[[sweep]]
methods = ["sgdm", "sppam", "svrg++", "katyusha-magnet", "ppam"]
eta = { log = [1e-5, 10], count = 8 }
eta_unit = "1/L"
beta = [-0.125, 0.9]
batch = [1, 4]
`

func TestEveryFormatOfTheRanking(t *testing.T) {
	dir, said := ranIn(t, awkwardGrid)
	if table := tracker(t, dir, "rank").stdout; table != said.stdout || !strings.Contains(table, "mean rank") {
		t.Errorf("rank prints\n%s\nand run\n%s", table, said.stdout)
	}
	for line := range strings.Lines(tracker(t, dir, "rank", "--details").stdout) {
		if uniseg.StringWidth(line) > 100 {
			t.Errorf("a line is over 100 columns: %s", line)
		}
	}
	for _, flags := range [][]string{{}, {"--summary"}} {
		var objects []map[string]any
		dbtest.Check(json.Unmarshal(
			[]byte(tracker(t, dir, append([]string{"rank", "--format", "json"}, flags...)...).stdout), &objects))
		rows := dbtest.Must(csv.NewReader(
			strings.NewReader(tracker(t, dir, append([]string{"rank", "--format", "csv"}, flags...)...).stdout)).ReadAll())
		if len(rows) != len(objects)+1 || len(objects) < 5 {
			t.Fatalf("%v: %d rows and %d objects", flags, len(rows), len(objects))
		}
		for i, object := range objects {
			for j, name := range rows[0] {
				cell, number := rows[i+1][j], 0.0
				fmt.Sscan(cell, &number)
				if value, isNumber := object[name].(float64); isNumber && value != number || strings.HasPrefix(cell, "=") {
					t.Errorf("%v: %s is %v in JSON, and %q in CSV", flags, name, object[name], cell)
				}
			}
		}
	}

	tables := tracker(t, dir, "rank", "--format", "latex", "--details").stdout +
		tracker(t, dir, "rank", "--format", "latex", "--summary").stdout
	winners := slices.DeleteFunc(ranked(t, dir), func(m methodResult) bool { return m.Rank > 1 || m.Value == nil })
	if bold := strings.Count(tables, "\n"+`\textbf{1} &`); bold != len(winners) || bold == 0 {
		t.Errorf("%d rows are bold, for %d winners:\n%s", bold, len(winners), tables)
	}
	writeFile(t, dir, "paper.tex",
		`\documentclass{article}\usepackage{booktabs}\begin{document}`+"\n"+tables+`\end{document}`)
	latex := process(testkit.Program(t, "pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "paper.tex")
	latex.Dir = dir
	if log, err := latex.CombinedOutput(); err != nil {
		t.Errorf("pdflatex: %v\n%s", err, log)
	}
}

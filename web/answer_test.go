package web_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tracker/db"
	"tracker/runner/record"
	"tracker/web/browsertest"
	"tracker/web/report"
	"tracker/web/report/tables"
)

// floored is decay down to a floor that rises with η, so that each tolerance has its own best settings.
func floored(run record.Run, iteration int64) float64 {
	return max(decay(run, iteration), 1e-4*math.Pow(run.Eta, 3))
}

// ranked is what tracker rank reads for a page's query.
func ranked(t *testing.T, path, query string) *report.Ranking {
	t.Helper()
	database, err := db.Open(t.Context(), path)
	must(t, err)
	defer database.Close()
	values, err := url.ParseQuery(query)
	must(t, err)
	view, err := report.ParseView(values)
	must(t, err)
	ranking, err := report.Rank(t.Context(), database, view)
	must(t, err)
	return ranking
}

func firstAnswer(t *testing.T, path, query string) report.Answer {
	t.Helper()
	answers, err := ranked(t, path, query).Answers()
	must(t, err)
	return answers[0]
}

// wantTable compares the page's headline and all of a table's cells, folded ones too.
func wantTable(t *testing.T, page *browsertest.Page, selector, headline string, table tables.Table) {
	t.Helper()
	got := browsertest.Eval[[][]string](page, fmt.Sprintf(`[...document.querySelectorAll("%s tr")].map(row =>
		[...row.querySelectorAll(":scope > :not(.range)")].map(cell => cell.textContent.trim()))`, selector))
	if want := append([][]string{table.Header}, table.Rows...); !reflect.DeepEqual(got, want) {
		t.Errorf("%s shows\n%q, want\n%q", page.Address(), got, want)
	}
	if got := page.Text("#headline"); got != headline {
		t.Errorf("%s says %q, want %q", page.Address(), got, headline)
	}
}

// wantAnswer also checks that the heatmaps' marks and the curves are the table's settings.
func wantAnswer(t *testing.T, page *browsertest.Page, answer report.Answer) {
	t.Helper()
	wantTable(t, page, "#ranking", answer.Headline, answer.Table)
	for _, m := range answer.Methods {
		wantText(t, page, "#convergence .legend", m.Label+", "+m.Setting)
		area := fmt.Sprintf(`[data-label^="Heatmap of %s:"] .area`, m.Label)
		best := drawn[[]float64](page, area, `option.series.find(s => s.name === "best setting").data[0]
			.map((cell, i) => (cell + 0.5) / ([option.xAxis, option.yAxis][i][0].max + 0.5))`)
		page.Hover(area, best[0], 1-best[1])
		wantText(t, page, "#tooltip strong", m.Setting)
	}
}

func wantChosen(t *testing.T, page *browsertest.Page, name, label string) {
	t.Helper()
	if got := page.Text(fmt.Sprintf(`select[name=%q] :checked`, name)); got != label {
		t.Errorf("on %s the menu %s shows %q, want %q", page.Address(), name, got, label)
	}
}

func TestThePageRanksAsTheTerminalDoes(t *testing.T) {
	t.Parallel()
	path := stored(t, fixture{gap: floored, others: []string{"hard"}})
	origin := serve(t, path)
	page := browsertest.New(t)
	for _, query := range []string{
		"", "tolerance=0.003&baseline=sgdm", "problem=hard&tolerance=0.1&method=sgd&method=sppam",
	} {
		page.Open(origin + "/overview?" + query)
		wantAnswer(t, page, firstAnswer(t, path, query))
		page.Click(`nav a[href^="/summary"]`)
		summary, err := ranked(t, path, query).Summary()
		must(t, err)
		wantTable(t, page, "#overall", summary.Headline, summary.Table)
	}

	const byMetric = "rank=gap&rank_at=best&rank_order=lowest"
	page.Open(origin + "/overview?" + byMetric)
	wantAnswer(t, page, firstAnswer(t, path, byMetric))
	wantChosen(t, page, "rank", "gap, F(x) − F*")
	wantChosen(t, page, "rank_at", "best value")
	page.Choose("rank", "speed")
	wantAnswer(t, page, firstAnswer(t, path, ""))

	const query = "problem=hard&tolerance=0.01"
	for extension, format := range map[string]string{"csv": "csv", "json": "json", "tex": "latex"} {
		var want bytes.Buffer
		must(t, ranked(t, path, query).Write(&want, io.Discard, report.Layout{Format: format}))
		if _, got := get(t, origin+"/download/answer."+extension+"?"+query); got != want.String() {
			t.Errorf("the download is\n%s\nwant\n%s", got, &want)
		}
	}
}

func TestTheToleranceIsFollowedAndKept(t *testing.T) {
	t.Parallel()
	path := stored(t, fixture{name: "stopped", stopped: true}, fixture{gap: floored, others: []string{"hard"}})
	origin := serve(t, path)
	own := firstAnswer(t, path, "")
	loose := firstAnswer(t, path, "tolerance=0.001")
	if own.Methods[0].Setting == loose.Methods[0].Setting {
		t.Fatal("the tolerance changes no setting")
	}
	page := browsertest.New(t)
	for _, start := range []string{saved(t, path, ""), origin + "/overview"} {
		page.Open(start)
		wantChosen(t, page, "tolerance", "1e-6 (the grid's)")
		page.Choose("tolerance", "0.001")
		wantAnswer(t, page, loose)
		if level := browsertest.Eval[float64](page, `(({option, y}) => Number((y.low * (y.high / y.low) **
			(option.series.find(s => s.id === "tolerance").markLine.data[0].yAxis / option.yAxis[0].max)).toPrecision(2)))(
			JSON.parse(document.querySelector("#convergence script").text))`); level != 0.001 {
			t.Errorf("the curves' tolerance is at %g", level)
		}
		for i := range page.Count("#masthead nav a") - 1 { // it does not act on the last, the set-up
			page.Click(fmt.Sprintf("#masthead nav a:nth-child(%d)", i+1))
			wantChosen(t, page, "tolerance", "1e-3")
			wantCount(t, page,
				`a[download]:not([href*="tolerance=0.001"]), [data-source^="/"]:not([data-source*="tolerance=0.001"])`, 0)
		}
		page.Click(`nav a[href^="/setup"]`)
		page.Click(`nav a[href^="/overview"]`)
		page.Choose("problem", "hard")
		wantAnswer(t, page, firstAnswer(t, path, "problem=hard&tolerance=0.001"))
		page.Choose("tolerance", "")
		wantChosen(t, page, "tolerance", "1e-6 (the grid's)")
	}

	// At η = 1 the gap stops at 1e-4.
	page.Open(origin + "/runs?problem=toy&filter=sppam+eta=1&outcome=converged&tolerance=2.5e-4")
	wantChosen(t, page, "tolerance", "2.5e-4")
	wantText(t, page, "#runs h2", "9 runs")
	page.Click("tbody a")
	wantText(t, page, "#run .controls > .outcome", "converged")
	page.Choose("tolerance", "")
	wantText(t, page, "#run .controls > .outcome", "stable")

	_, refusal := get(t, origin+"/sensitivity?experiment=stopped&method=sgd&tolerance=1e-9")
	if !strings.Contains(refusal, `href="/sensitivity?experiment=stopped&amp;method=sgd">Use the grid`) {
		t.Errorf("there is no way out of a tolerance that is too tight:\n%s", refusal)
	}
	page.Open(origin + "/overview?experiment=stopped")
	wantCount(t, page, `select[name="tolerance"] option`, 6)
}

func TestTheTableAtAGlance(t *testing.T) {
	t.Parallel()
	path := stored(t, fixture{})
	answer := firstAnswer(t, path, "")
	page := browsertest.New(t)
	page.Open(serve(t, path) + "/overview")
	visible := func(selector string) int {
		return browsertest.Eval[int](page,
			fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).length`, selector))
	}
	const firstRow = ".ranking thead + tbody tr:first-child > :not(.range)"
	wantText(t, page, "#forgiveness", answer.Forgiveness)
	wantText(t, page, ".ranking tr:has(.brink) th", "sgd", "sgdm")
	wantCount(t, page, ".brink", 2)
	ranks := make([]int, len(answer.Methods))
	for i, m := range answer.Methods {
		ranks[i] = m.Rank
	}
	wantCount(t, page, ".ranking tbody", len(slices.Compact(ranks)))
	for width, want := range map[int64]int{1280: answer.Table.Brief, 390: 3, 320: 3} {
		page.Resize(width, 800)
		atFirst := visible(firstRow)
		page.Click("#all-columns")
		if all := visible(firstRow); atFirst != want || all != len(answer.Table.Header) {
			t.Errorf("%d pixels show %d columns, and %d with the details", width, atFirst, all)
		}
		if browsertest.Eval[bool](page, `[ranking, document.documentElement].some(e => e.scrollWidth > e.clientWidth)`) {
			t.Errorf("the table is wider than %d pixels", width)
		}
		page.Click("#all-columns")
	}
}

func TestConfirmationComesIn(t *testing.T) {
	t.Parallel()
	path := databasePath(t)
	origin := serve(t, path)
	grid := fixture{}.plan(t, path)
	grid.end(grid.runs)
	fresh := grid.planConfirmation()
	page := browsertest.New(t)
	page.Open(origin)
	wantText(t, page, ".state", "105 runs, confirming")
	page.Click(".cards a")
	wantText(t, page, "#evidence:not(.confirmed) b", "Not confirmed yet")

	grid.end(fresh[1:])
	grid.close()
	page.Await(`document.querySelector(".state").innerText.includes("confirmation incomplete")`)

	again := fixture{}.plan(t, path)
	again.planConfirmation()
	again.end(fresh[:1])
	again.close()
	page.Await(`document.querySelector(".state").innerText.includes("finished")`)
	page.Settle()
	wantText(t, page, "#evidence.confirmed", "Confirmed", "8 seeds")
	wantAnswer(t, page, firstAnswer(t, path, ""))

	page.Open(origin + "/runs/" + fresh[0].Key.String())
	wantText(t, page, "#run", "Confirmation run", "on toy", "to score that setting")
	wantCount(t, page, "#run .chips a", 8)
	wantCount(t, page, "#convergence .legend .pinned", 1)
	setting := page.Text("#run h2")
	page.Click("#stage a")
	wantText(t, page, "#run h2", setting)
	wantCount(t, page, "#stage", 0)
}

func TestAccuracyAndProfileCharts(t *testing.T) {
	t.Parallel()
	path := stored(t, fixture{gap: floored, others: []string{"hard"}})
	page := browsertest.New(t)
	page.Open(serve(t, path) + "/accuracy?tolerance=0.001")
	const chart = "#accuracy .area"
	labels := drawn[string](page, chart,
		`option.xAxis[0].axisLabel.customValues.map(option.xAxis[0].axisLabel.formatter).join(" ")`)
	if !strings.HasPrefix(labels, "1e-1 ") || !strings.HasSuffix(labels, " 1e-6") {
		t.Errorf("the tolerances read %s", labels)
	}
	marked := drawn[float64](page, chart,
		`option.series.find(s => s.id === "tolerance").markLine.data[0].xAxis / option.xAxis[0].max`)
	page.Hover(chart, marked, 0.5)
	answer := firstAnswer(t, path, "tolerance=0.001")
	cost := slices.Index(answer.Table.Header, "passes to settle")
	for i, m := range answer.Methods {
		wantText(t, page, "#tooltip", "= 0.001", answer.Table.Rows[i][cost]+"\n"+m.Setting+" · 3 seeds, not confirmed")
	}

	page.Click(`nav a[href^="/summary"]`)
	page.Choose("baseline", "sgdm")
	summary, err := ranked(t, path, "tolerance=0.001&baseline=sgdm").Summary()
	must(t, err)
	wantTable(t, page, "#overall", summary.Headline, summary.Table)
	for across, factor := range map[float64]float64{0.001: 1, 0.999: math.Inf(1)} {
		page.Hover("#profile .area", across, 0.5)
		for _, m := range summary.Methods {
			if want := fmt.Sprintf("\n%s\n%g\n",
				m.Label, float64(m.Within(factor))/2); !strings.Contains(page.Text("#tooltip")+"\n", want) {
				t.Errorf("the profile lacks %q:\n%s", want, page.Text("#tooltip"))
			}
		}
	}
}

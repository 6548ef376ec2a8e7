package web_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"tracker/runner/record"
	"tracker/web/browsertest"
)

const (
	sgdmCells = `[data-label^="Heatmap of sgdm"] .area`
	curves    = "#convergence .area"
)

var experimentPages = []string{
	"/overview", "/summary", "/convergence", "/accuracy", "/difference", "/sensitivity", "/runs", "/setup",
}

func wantText(t *testing.T, page *browsertest.Page, selector string, texts ...string) {
	t.Helper()
	got := page.Text(selector)
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("%s lacks %q:\n%s", selector, text, got)
		}
	}
}

func wantCount(t *testing.T, page *browsertest.Page, selector string, want int) {
	t.Helper()
	if got := page.Count(selector); got != want {
		t.Errorf("%d of %s, want %d, on %s", got, selector, want, page.Address())
	}
}

// drawn evaluates an expression in the options that ECharts holds for a chart.
func drawn[T any](page *browsertest.Page, chart, expression string) T {
	return browsertest.Eval[T](page, fmt.Sprintf(
		`(option => %s)(echarts.getInstanceByDom(document.querySelector(%q).parentElement.querySelector(".canvas")).getOption())`, expression, chart))
}

func xLabels(page *browsertest.Page) string {
	return drawn[string](page, curves,
		`option.xAxis[0].axisLabel.customValues.map(option.xAxis[0].axisLabel.formatter).join(" ")`)
}

// cellColour reads the canvas in the middle of a cell of sgdm's 5 by 3 heatmap.
func cellColour(page *browsertest.Page, column, row int) string {
	return browsertest.Eval[string](page, fmt.Sprintf(`{
		const area = document.querySelector(%q);
		const [x, y] = [area.offsetLeft + area.offsetWidth * (%d + 0.5) / 5, area.offsetTop + area.offsetHeight * (2.5 - %d) / 3];
		const layers = [...area.parentElement.querySelectorAll("canvas")].map(layer => layer.getContext("2d").getImageData(x, y, 1, 1).data);
		"#" + [...layers.findLast(pixel => pixel[3]).slice(0, 3)].map(c => c.toString(16).padStart(2, "0")).join("")
	}`, sgdmCells, column, row))
}

func TestReading(t *testing.T) {
	t.Parallel()
	origin := serve(t, stored(t, fixture{name: "older", problem: "another"}, fixture{}))
	page := browsertest.New(t)
	page.Open(origin)
	wantText(t, page, ".cards", "older", "trial", "105 runs, finished")
	page.Await(`document.querySelector(".cards img").naturalWidth`)
	page.Click(`.cards a[href$="trial"]`)
	wantText(t, page, "#headline", "sppam")
	wantCount(t, page, ".panel", 3)
	wantCount(t, page, ".panel.strip", 1)
	if marked := drawn[string](page, sgdmCells,
		`String(option.series.find(s => s.name === "best setting").data)`); marked != "3,2" {
		t.Errorf("the best cell is marked at %s", marked)
	}
	if page.Colours(".panel") < 5 || page.Colours("#convergence") < 3 {
		t.Error("the charts are blank")
	}

	// At η = 0.1 and β = 0.5 the median seed shrinks the gap by exp(-0.15) a step: to 1e-6 in 93 steps.
	page.Choose("colour", "iterations")
	page.Hover(sgdmCells, 0.5, 0.5)
	wantText(t, page, "#tooltip", "sgdm", "η = 0.1", "β = 0.5", "93", "3 converged, 0 diverged")
	wantCount(t, page, ".panel .cursor:not([hidden])", 3)
	wantText(t, page, ".readout:not([hidden])", "139")

	page.ClickAt(sgdmCells, 0.5, 0.5)
	pinned := page.Address()
	wantText(t, page, ".legend .pinned", "sgdm", "η = 0.1, β = 0.5")
	wantCount(t, page, ".mark.pinned", 1)
	page.Reload()
	wantCount(t, page, ".legend .pinned", 1)
	wantCount(t, page, `option[value="iterations"]:checked`, 1)
	page.Back()
	wantCount(t, page, ".legend .pinned", 0)

	page.Choose("colour", "outcome")
	light := cellColour(page, 2, 0)
	if swatch := browsertest.Eval[string](page,
		`document.querySelector(".swatch rect").getAttribute("fill")`); light != swatch || light == cellColour(page, 0, 0) {
		t.Errorf("a converged cell is %s, a stable one %s, and the key says %s", light, cellColour(page, 0, 0), swatch)
	}

	page.Open(pinned)
	page.Click(`nav a[href^="/convergence"]`)
	page.Choose("with", "older")
	page.Click("#comparison .chips button")
	wantCount(t, page, ".legend .pinned", 2)
	wantText(t, page, ".legend .pinned", "older")
	page.Click(".legend .pinned a")
	wantText(t, page, "main", "Provenance", "A grid that repeats this run", "[[sweep]]")

	page.Open(origin + "/runs")
	page.Click(`input[name="filter"]`)
	page.Press("sgdm eta>=10" + kb.Enter)
	wantText(t, page, "#runs h2", "9 runs")
	page.Click(`th a[title="Sort by beta"]`)
	page.Click(`th a[title="Sort by beta"]`)
	wantText(t, page, "tbody tr:first-child", "0.9", "diverged")

	run := key("trial", "toy", "sgdm", 0.1, 0.5, 1, 1)
	page.Start("about:blank")
	page.Open(origin + "/#/experiments/2/runs/" + run.String())
	wantText(t, page, "#run h2", "sgdm", "η = 0.1, β = 0.5")

	page.Resize(390, 800)
	page.Darken()
	for _, path := range append(experimentPages, "/", "/runs/1") {
		page.Open(origin + path)
		if browsertest.Eval[bool](page, `document.documentElement.scrollWidth > document.documentElement.clientWidth`) {
			t.Errorf("%s is wider than a phone", path)
		}
	}
	page.Open(origin + "/overview?colour=outcome")
	if cellColour(page, 2, 0) == light {
		t.Error("the cells keep their light colours in the dark")
	}
}

func TestKeyboard(t *testing.T) {
	t.Parallel()
	origin := serve(t, stored(t, fixture{methods: []string{"sgdm"}}))
	page := browsertest.New(t)
	page.Open(origin + "/overview")
	tabTo := func(selector string) {
		t.Helper()
		for presses := 0; page.Count(selector+":focus") == 0; presses++ {
			if presses > 60 {
				t.Fatalf("Tab never reaches %s", selector)
			}
			page.Press(kb.Tab)
		}
	}
	tabTo(".panel .plot")
	wantText(t, page, "#tooltip", "η = 1, β = 0.9")
	page.Press(kb.ArrowLeft + kb.ArrowDown + kb.Enter)
	wantText(t, page, ".legend .pinned", "η = 0.1, β = 0.5")
	wantCount(t, page, ".panel .plot:focus", 1)
	page.Press("+")
	if columns := drawn[int](page, sgdmCells, `option.xAxis[0].max - option.xAxis[0].min`); columns >= 5 {
		t.Errorf("zoomed in, %d columns are drawn", columns)
	}
	tabTo("#convergence .plot")
	page.Press(kb.ArrowLeft)
	wantText(t, page, "#tooltip", "sgdm")
	whole := xLabels(page)
	page.Press("+")
	if xLabels(page) == whole {
		t.Error("+ does not zoom")
	}
	page.Press("-")
	if got := xLabels(page); got != whole {
		t.Errorf("zoomed out, the axis is %s, not %s", got, whole)
	}
	tabTo(".unpin")
	page.Press(kb.Enter)
	wantCount(t, page, ".legend .pinned", 0)
}

func TestCellsFillInWithoutLosingTheZoom(t *testing.T) {
	t.Parallel()
	path := databasePath(t)
	origin := serve(t, path)
	page := browsertest.New(t)
	page.Open(origin + "/overview")
	wantText(t, page, "main", "tracker init")
	browsertest.Eval[bool](page, "window.sameDocument = true")

	grid := fixture{methods: []string{"sgdm"}}.plan(t, path)
	page.Await(`document.querySelector(".state")?.innerText.includes("0 of 45 runs")`)
	grid.end(grid.runs[:27])
	page.Await(`document.querySelector(".state").innerText.includes("27 of 45 runs, running")`)
	page.Settle()
	wantText(t, page, ".key", "not yet run")
	page.Drag(curves, 0.25, 0.5)
	page.Drag(sgdmCells, 0.5, 0.95)
	const cells = `option.xAxis[1].min + " to " + option.xAxis[1].max + ": " + option.series.filter(s => s.type === "heatmap" && s.data.length).map(s => s.name)`
	address, labels := page.Address(), xLabels(page)
	if got := drawn[string](page, sgdmCells, cells); got != "2 to 4: pending,shaded" || strings.HasPrefix(labels, "0 ") {
		t.Fatalf("zoomed, the cells are %s and the curves' axis is %s", got, labels)
	}

	pending := cellColour(page, 2, 1)

	grid.end(grid.runs[27:])
	grid.close()
	page.Await(`document.querySelector(".state").innerText.includes("45 runs, finished")`)
	page.Await(`!document.querySelector(".key").innerText.includes("not yet run")`)
	page.Hover(sgdmCells, 0.9, 0.5)
	if got := drawn[string](page, sgdmCells, cells); got != "2 to 4: diverged,shaded" ||
		cellColour(page, 2, 1) == pending {
		t.Errorf("filled in, the cells are %s", got)
	}
	if page.Address() != address || xLabels(page) != labels ||
		!browsertest.Eval[bool](page, "window.sameDocument === true") {
		t.Errorf("the page was reloaded or lost its zoom: %s, %s", page.Address(), xLabels(page))
	}
}

func TestASpikeSurvivesThinningAndZoomFetchesTheIterates(t *testing.T) {
	t.Parallel()
	spike := func(_ record.Run, iteration int64) float64 {
		if iteration == 654_321 {
			return 0.75
		}
		return 1e-3 + 1e-4*math.Sin(float64(iteration))
	}
	origin := serve(t, stored(t, fixture{
		methods: []string{"sgd"}, etas: []float64{1}, seeds: 1, iterations: 1_000_000, gap: spike,
	}))
	page := browsertest.New(t)
	const points = `JSON.parse(document.querySelector("#convergence script").text).option.series[0].data.map(point => point.slice(2))`
	page.Open(origin + "/convergence?against=iterations")
	if !browsertest.Eval[bool](page, points+`.some(([x, y]) => x === 654321 && y === 0.75) && `+points+`.length < 5000`) {
		t.Error("the thinned curve lacks the spike, or is not thinned")
	}
	if top := drawn[float64](page, curves,
		`Math.max(...option.series[0].data.map(point => point[1])) / option.yAxis[0].max`); top < 0.9 {
		t.Errorf("the spike reaches %g of the chart's height", top)
	}
	for range 3 {
		page.Drag(curves, 0.48, 0.52)
	}
	if !browsertest.Eval[bool](page, points+`.length > 50 && `+points+`.every(([x], i, all) => x === all[0][0] + i)`) {
		t.Errorf("%s does not show every iterate", page.Address())
	}
}

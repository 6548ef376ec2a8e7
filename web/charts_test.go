package web_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"tracker/db"
	"tracker/runner/grid"
	"tracker/runner/record"
	"tracker/web/browsertest"
	"tracker/web/figure"
	"tracker/web/report"
)

func TestAChartsTableDrawsItsDownload(t *testing.T) {
	path := stored(t, fixture{others: []string{"slow"}})
	origin := serve(t, path)
	database, err := db.Open(t.Context(), path)
	must(t, err)
	defer database.Close()
	links := regexp.MustCompile(`href="(/download/(\w+)\.toml[^"]*)"`)
	kinds := map[string]bool{}
	for _, address := range []string{
		"/overview?problem=slow&method=sppam&method=sgd&colour=passes&cells=0.01_1_0_0.5&tolerance=0.01",
		"/convergence?pin=1.20&pin=1r40&seeds=each&xscale=log&against=iterations&from=2&to=50.5&best=off",
		"/difference?a=sgd&b=sgdm&yscale=linear&metric=gap", "/sensitivity?at.beta=0.5&metric=passes_to_settle", "/sensitivity?metric=objective&metric_at=lowest&yscale=linear", "/accuracy", "/summary?baseline=sgdm",
	} {
		_, page := get(t, origin+address)
		for _, link := range links.FindAllStringSubmatch(page, -1) {
			target := origin + strings.ReplaceAll(link[1], "&amp;", "&")
			_, table := get(t, target)
			_, download := get(t, strings.Replace(target, ".toml", ".pdf", 1))
			saved := filepath.Join(t.TempDir(), "figure.toml")
			must(t, os.WriteFile(saved, []byte(table), 0o666))
			file, err := grid.ReadFigures(saved)
			must(t, err)
			drawn, err := figure.Draw(t.Context(), report.New(database), file.Figures[0])
			must(t, err)
			if string(drawn.Image) != download || link[2] == "heatmap" && !strings.Contains(table, "x_range = [0.01, 1]") {
				t.Errorf("on %s, this table does not draw the download:\n%s", address, table)
			}
			kinds[link[2]] = true
		}
	}
	if len(kinds) != len(figure.Kinds) {
		t.Errorf("only these charts offer a table: %v", kinds)
	}
}

func TestEveryTooltipGivesTheStoredValueAtTheIterateThatItNames(t *testing.T) {
	t.Parallel()
	// From one iterate to the next, a value changes up to a thousandfold.
	noise := func(run record.Run, iteration int64) float64 {
		return math.Pow(10, -2+1.5*math.Sin(float64(iteration*(run.Seed+int64(len(run.Method))))))
	}
	methods := []string{"sgd", "sppam"}
	origin := serve(t, stored(t, fixture{
		methods: methods, etas: []float64{1}, betas: []float64{0}, seeds: 2, iterations: 200_000, gap: noise,
	}))
	page := browsertest.New(t)
	rowPattern := regexp.MustCompile(`^(\w+),.*?(?:seed (\d))? ([\d.e-]+)(?: at ([\d.e]+))?$`)
	elsewhere := 0
	for query, perUnit := range map[string]float64{
		"against=iterations": 1, "against=passes&seeds=each&xscale=log": 10, "against=iterations&from=150000.2&to=150000.7": 1,
	} {
		page.Open(origin + "/convergence?" + query)
		page.Hover(curves, 0.5, 0.5)
		tooltips := browsertest.Eval[[][]string](page, fmt.Sprintf(`Array.from({length: 60}, (_, i) => {
			const area = document.querySelector(%q), box = area.getBoundingClientRect();
			area.dispatchEvent(new PointerEvent("pointermove", {clientX: box.left + box.width * i / 59, clientY: box.top + box.height * (i %% 7) / 6}));
			return [...document.querySelectorAll("#tooltip:not([hidden]) :is(strong, div)")].map(row => row.textContent);
		})`, curves))
		for _, tooltip := range tooltips {
			if len(tooltip) < 3 {
				t.Fatalf("with %s a tooltip reads %q", query, tooltip)
			}
			for _, row := range tooltip[1:] {
				parts := rowPattern.FindStringSubmatch(row)
				_, named, _ := strings.Cut(tooltip[0], " = ")
				if parts[4] != "" {
					named = parts[4]
					elsewhere++
				}
				x, _ := strconv.ParseFloat(named, 64)
				at := func(seed int64) float64 {
					return noise(record.Run{Method: parts[1], Seed: seed}, int64(math.Round(x*perUnit)))
				}
				want := (at(1) + at(2)) / 2
				if seed, err := strconv.ParseInt(parts[2], 10, 64); err == nil {
					want = at(seed)
				}
				if got, _ := strconv.ParseFloat(parts[3], 64); !(math.Abs(got/want-1) < 5.1e-4) {
					t.Fatalf("with %s, %q under %q should read %g", query, row, tooltip[0], want)
				}
			}
		}
		if page.Colours("#convergence") < 3 {
			t.Errorf("with %s the chart is blank", query)
		}
	}
	if elsewhere == 0 {
		t.Error("no two thinned curves kept different iterates")
	}

	const written = `import(document.querySelector("script[type=module][src]").src.replace("main", "scale")).then(({format}) =>
		[format(28677, 4, []), format(0.3141592, 4, [0.3141594]), format(0.3141592, 4, [0.5]), format(1234567, 7, [])].join(" "))`
	if got := browsertest.Eval[string](page, written); got != "28677 0.3141592 0.3142 1234567" {
		t.Errorf("numbers are written as %s", got)
	}
}

// framed is the column and row under the frame of sgdm's heatmap, among those that show.
func framed(page *browsertest.Page) string {
	return drawn[string](page, sgdmCells, fmt.Sprintf(`{
		const area = document.querySelector(%q), frame = area.querySelector(".cursor");
		const column = option.xAxis[1].min + Math.round(frame.offsetLeft / frame.offsetWidth);
		const row = option.yAxis[1].max - Math.round(frame.offsetTop / frame.offsetHeight);
		return "η = " + option.xAxis[1].data[column] + ", β = " + option.yAxis[1].data[row];
	}`, sgdmCells))
}

func TestACellIsReadAsItIsNow(t *testing.T) {
	t.Parallel()
	path := databasePath(t)
	long := "a-method-of-my-own-with-a-long-name-that-differs-only-at-its-very-end"
	running := fixture{methods: []string{"sgdm", "sppam", long}, betas: []float64{0.999, 0.9999}}.plan(t, path)
	running.end(running.runs[:6])
	must(t, running.recorder.Flush())
	page := browsertest.New(t)
	page.Resize(1000, 500)
	page.Open(serve(t, path) + "/overview?theory=off&colour=iterations")
	focus := func() {
		browsertest.Eval[bool](page, fmt.Sprintf(`document.querySelector(%q).parentElement.focus(), true`, sgdmCells))
	}
	page.Press(kb.Tab)
	focus()
	page.Press(kb.ArrowRight + kb.ArrowRight + kb.ArrowUp)
	wantText(t, page, "#tooltip", "η = 0.1, β = 0.9999", "not yet run")

	running.end(running.runs[6:])
	running.close()
	page.Await(`document.querySelector("#tooltip:not([hidden])")?.innerText.includes("3 converged")`)
	wantCount(t, page, `[data-label^="Heatmap of sgdm"] .plot:focus`, 1)
	page.Press(kb.Enter)
	wantText(t, page, "#tooltip", "to unpin")
	page.Press("+")
	wantText(t, page, "#tooltip strong", "η = 0.1, β = 0.9999", framed(page))
	page.Press("-")
	wantText(t, page, "#tooltip strong", framed(page))

	// The other panels read their cells out, and their captions stay whole.
	wantCount(t, page, ".readout:not([hidden])", 2)
	if browsertest.Eval[bool](page, `[...document.querySelectorAll(".panel figcaption, .panel figcaption > *")]
		.some(e => e.scrollWidth > e.clientWidth + 1 || !e.checkVisibility())`) {
		t.Error("a caption is cut or hidden")
	}
	if gap := drawn[float64](page, sgdmCells, `option.yAxis[0].nameGap - option.yAxis[0].axisLabel.margin -
		echarts.format.getTextRect("0.9999", "10px " + option.textStyle.fontFamily).width`); gap < 4 {
		t.Errorf("the vertical title is %g pixels from its labels", gap)
	}

	// Coming from below, the focus must clear the colour key.
	browsertest.Eval[bool](page,
		fmt.Sprintf(
			`document.activeElement.blur(), scrollBy(0, document.querySelector(%q).getBoundingClientRect().top - 20), true`,
			sgdmCells))
	focus()
	page.Await(fmt.Sprintf(
		`document.querySelector(%q).getBoundingClientRect().top >= document.querySelector("#key").getBoundingClientRect().bottom`, sgdmCells))

	page.Resize(390, 800)
	for _, tap := range []struct {
		across float64
		pinned int
	}{{0.1, 1}, {0.3, 1}, {0.3, 2}} {
		page.Tap(sgdmCells, tap.across, 0.75)
		wantCount(t, page, ".legend .pinned", tap.pinned)
		wantText(t, page, "#tooltip:not([hidden])", "Tap again")
	}
}

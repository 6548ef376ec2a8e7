package web_test

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"tracker/web/browsertest"
)

const curveNames = "#convergence .legend > li:not(.aside)"

func tab(page *browsertest.Page, path string) {
	page.Click(fmt.Sprintf(`#masthead nav a[href^=%q]`, path))
}

// wantKeys checks some keys of the address. An empty value must be absent.
func wantKeys(t *testing.T, page *browsertest.Page, query string) {
	t.Helper()
	_, raw, _ := strings.Cut(page.Address(), "?")
	got, _ := url.ParseQuery(raw)
	want, _ := url.ParseQuery(query)
	for key, values := range want {
		if strings.Join(got[key], " ") != strings.Join(values, " ") {
			t.Errorf("%s has %s = %q, want %q", page.Address(), key, got[key], values)
		}
	}
}

func TestChoicesAreVisibleAndSurvive(t *testing.T) {
	t.Parallel()
	page := browsertest.New(t)
	origin := serve(t, stored(t, fixture{name: "older", methods: []string{"sgd"}}, crowded))

	// A hold acts only where it has a menu.
	page.Open(origin + "/overview?method=sgdm")
	best := page.Text(curveNames)
	page.Choose("y", "batch")
	page.Choose("at.beta", "0")
	wantText(t, page, curveNames, "β = 0,")
	page.Choose("y", "beta")
	wantText(t, page, curveNames, best)
	tab(page, "/sensitivity")
	wantChosen(t, page, "at.beta", "0")
	tab(page, "/convergence")
	wantChosen(t, page, "at.beta", "0")
	wantText(t, page, curveNames, "β = 0,")

	const chosen = "method=sgd&method=sgdm&colour=outcome&at.batch=2&from=1&to=5&with=older&pin=2.20&best=off&metric=gap&details=on"
	page.Open(origin + "/overview?cells=0.1_1&" + chosen)
	page.Choose("problem", "hard")
	for _, path := range append(experimentPages, "/overview") {
		tab(page, path)
	}
	wantKeys(t, page, "problem=hard&cells=0.1_1&"+chosen)
	page.Choose("x", "batch")
	wantKeys(t, page, "x=batch&y=beta&cells=&"+chosen)
	page.Choose("x", "beta")
	wantKeys(t, page, "x=beta&y=batch")

	page.Open(origin + "/difference?method=sgd")
	wantChosen(t, page, "a", "sgd")
	wantCount(t, page, curveNames, 2)
	page.Hover(".panel .area", 0.9, 0.5)
	wantText(t, page, "#tooltip", "gap of sgd\ndiverged", ", converged")
	rival := page.Text(`select[name="b"] :checked`)
	page.Choose("a", "m6")
	wantText(t, page, ".panel figcaption b", "m6 against "+rival)
	_, csv := get(t, browsertest.Eval[string](page, `document.querySelector('a[href^="/download/convergence.csv"]').href`))
	if strings.Contains(csv, "sgd,") || !strings.Contains(csv, "m6,") {
		t.Errorf("the download is not of the two curves:\n%.300s", csv)
	}

	for _, path := range []string{"/overview", "/summary"} {
		page.Open(origin + path + "?baseline=sgd&method=sgd&method=sgdm&method=m1")
		page.Click(".menu.many summary")
		page.Click(`#methods [value="sgd"]`)
		wantKeys(t, page, "baseline=")
		if text := page.Text("main"); strings.Contains(text, "cannot be the baseline") {
			t.Errorf("%s:\n%s", path, text)
		}
	}

	page.Open(origin + "/convergence?pin=2.20&best=off")
	page.Click(".unpin")
	wantCount(t, page, curveNames, len(crowded.methods))

	pins := url.Values{}
	for run := range 64 {
		pins.Add("pin", fmt.Sprint("2r", 20+run))
	}
	page.Open(origin + "/overview?" + pins.Encode())
	page.ClickAt(".panel .area", 0.5, 0.25)
	wantCount(t, page, ".legend .pinned", 64)
	wantCount(t, page, `.unpin[value="2r20"]`, 0)
	wantText(t, page, "#curves .notes", "takes the place of the oldest")

	page.Open(origin + "/runs")
	page.Click(`input[name="filter"]`)
	page.Press("sgd eta>=10")
	page.Click(`th a[title="Sort by seed"]`)
	wantKeys(t, page, "filter=sgd+eta>%3D10&sort=seed")
	page.Click("tbody a")
	page.Click("#to-runs")
	wantKeys(t, page, "filter=sgd+eta>%3D10&sort=seed")
	wantText(t, page, "#runs h2", "8 runs")
	page.Click(`input[name="filter"]`)
	page.Press(" hard\r")
	page.Back()
	if typed := browsertest.Eval[string](page,
		`document.querySelector('input[name="filter"]').value`); typed != "sgd eta>=10" {
		t.Errorf("after Back the box holds %q", typed)
	}
}

func TestTheOverviewOpensOnTheLeadingMethods(t *testing.T) {
	t.Parallel()
	page := browsertest.New(t)
	path := stored(t, crowded)
	var ranked []string
	for _, m := range firstAnswer(t, path, "").Methods {
		ranked = append(ranked, m.Label)
	}
	page.Open(serve(t, path) + "/overview")
	if browsertest.Eval[bool](page,
		`document.querySelector(".panel .area").getBoundingClientRect().bottom > innerHeight`) {
		t.Error("the winner's heatmap is below the fold")
	}
	for _, count := range []int{6, len(ranked)} {
		for _, selector := range []string{".ranking tbody .method a", ".panel figcaption b", curveNames} {
			got := strings.Fields(regexp.MustCompile(",.*").ReplaceAllString(page.Text(selector), ""))
			if fmt.Sprint(got) != fmt.Sprint(ranked[:count]) {
				t.Errorf("%s has %v, want %v", selector, got, ranked[:count])
			}
		}
		page.Click(`button[name="ranks"]`)
	}
}

func TestASavedReportsMenusCombine(t *testing.T) {
	t.Parallel()
	page := browsertest.New(t)
	page.Open(saved(t, stored(t, fixture{batches: []int{1, 2}}), ""))
	page.Choose("at.batch", "2")
	page.Choose("baseline", "sgdm")
	page.ClickAt(sgdmCells, 0.5, 0.5)
	wantText(t, page, ".legend .pinned", "sgdm, η = 0.1, β = 0.5, batch = 2")
	page.Choose("at.batch", "")
	page.Choose("colour", "iterations")
	page.Choose("metric", "gap")
	wantKeys(t, page, "colour=iterations&baseline=sgdm&metric=gap")

	page.Choose("colour", "gap")
	page.Choose("metric", "relative_gap")
	tab(page, "/difference")
	page.Choose("a", "sgd")
	page.Choose("b", "sgdm")
	wantText(t, page, ".panel figcaption b", "sgd against sgdm")
	wantText(t, page, curveNames, "sgd,", "sgdm,")
	wantCount(t, page, "#notice:not([hidden])", 0)
}

func TestThereIsAWayOn(t *testing.T) {
	path := stored(t, fixture{}, fixture{name: "blown", etas: []float64{10, 100}, methods: []string{"sgd", "sgdm"}})
	stopped := fixture{name: "stopped"}.plan(t, path)
	stopped.end(stopped.runs[:10])
	stopped.close()
	origin := serve(t, path)
	for _, c := range []struct {
		address, text string
		wanted        bool
	}{
		{"/overview?experiment=deleted&colour=gap", "afresh", false},
		{"/overview?experiment=trial&problem=deleted", "afresh", true},
		{"/overview?experiment=stopped", "Run its file again", true},
		{"/overview?experiment=trial", "Run its file again", false},
		{"/sensitivity?experiment=blown", "Every one of these settings diverged", true},
		{"/difference?experiment=blown", "Every setting of both methods diverged", true},
		{"/convergence?experiment=trial&against=iterations&from=5.2&to=5.4", `<figure id="convergence">`, true},
		{"/convergence?experiment=trial&against=iterations&from=1e6", "No iterate was logged", true},
		{"/convergence?experiment=trial&against=iterations&from=1e6", "/download/", false},
		{"/overview?experiment=trial", "<dt>unstable</dt>", true},
	} {
		if _, body := get(t, origin+c.address); strings.Contains(body, c.text) != c.wanted {
			t.Errorf("%s: has %q is %t", c.address, c.text, !c.wanted)
		}
	}
}

func TestAFailedDownloadSaysWhy(t *testing.T) {
	t.Parallel()
	page := browsertest.New(t)
	page.Open(serve(t, stored(t, fixture{})) + "/overview")
	browsertest.Eval[bool](page,
		`document.querySelector("#download-heatmap a").href = "/download/heatmap.csv?problem=gone", true`)
	page.Click("#download-heatmap summary")
	page.ExpectErrors()
	page.Click("#download-heatmap a")
	page.Await(`document.querySelector("#notice:not([hidden])")?.innerText.includes('no problem "gone"')`)
}

func TestPagesOfARunningGridAreThoseOfAFreshServer(t *testing.T) {
	path := databasePath(t)
	grid := fixture{gap: floored}.plan(t, path)
	defer grid.close()
	following := serve(t, path)
	compare := func() {
		must(t, grid.recorder.Flush())
		fresh := serve(t, path)
		for _, address := range []string{
			"/overview", "/overview?tolerance=0.01", "/summary?rank=gap&rank_at=best", "/runs?sort=outcome",
		} {
			_, got := get(t, following+address)
			_, want := get(t, fresh+address)
			_, got, _ = strings.Cut(got, "<header")
			if !strings.HasSuffix(want, "<header"+got) {
				t.Errorf("%s differs from a fresh server's", address)
			}
		}
	}
	for _, part := range [][2]int{{0, 0}, {40, 101}, {0, 40}, {101, len(grid.runs)}} {
		grid.end(grid.runs[part[0]:part[1]])
		compare()
	}
	grid.end(grid.planConfirmation())
	compare()
}

package main

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tracker/web/browsertest"
)

// serving starts a call that serves the report, and returns the address that it prints.
func serving(t testing.TB, dir string, args ...string) string {
	t.Helper()
	return watch(t, command(dir, append(args, "--addr", "127.0.0.1:0")...)).await(`Report: (\S+)\n`)
}

func rootGrid(t testing.TB) string {
	t.Helper()
	path, err := filepath.Abs("../../grid.toml")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheRootGridInABrowser(t *testing.T) {
	dir := t.TempDir()
	address := serving(t, dir, "run", rootGrid(t), "--serve")
	page := browsertest.New(t)
	// The list can be opened before the experiment is stored.
	page.Start(strings.Replace(address, "overview", "", 1))
	page.Await(`document.querySelector(".state")?.innerText.includes("finished")`)

	tracker(t, dir, "report", "report.html")
	file := filepath.Join(dir, "report.html")
	if info, err := os.Stat(file); err != nil || info.Size() >= 10_000_000 {
		t.Fatalf("the saved report: %v, %v", info, err)
	}
	for _, start := range []string{address, "file://" + filepath.ToSlash(file)} {
		page.Open(start)
		if page.Count(".panel") < 6 || page.Colours(".panel") < 5 || page.Colours("#convergence") < 5 {
			t.Errorf("%s: the charts are not drawn", start)
		}
		page.Await(`document.querySelector(".agreement li") && !document.querySelector("#theory-key").innerText.includes("Working out")`)
		page.ClickAt(".panel .area", 0.3, 0.5)
		if pinned := page.Text(".legend .pinned"); !strings.Contains(pinned, "η = ") {
			t.Errorf("%s: a click on a cell pinned %q", start, pinned)
		}
		page.Click(`input[name="theory"]`)
		if page.Count(".agreement li") > 0 {
			t.Errorf("%s: theory cannot be switched off", start)
		}
	}
}

func TestSetUpAgreesWithItsNotes(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "data.csv", "dose,kind\n"+strings.Repeat("10,a\n20,b\n30,c\n20,a\n", 5))
	writeFile(t, dir, "grid.toml", `iterations = 5
confirm = 0
[[problem]]
model = "softmax"
data = "data.csv"
target = "kind"
holdout = 0.25
intercept = true
l2 = 0.1
[[sweep]]
methods = ["sgd"]
eta = 0.5
eta_unit = "1/L"
batch = 10
`)
	tracker(t, dir, "run", "grid.toml")
	address, err := url.Parse(serving(t, dir, "serve"))
	if err != nil {
		t.Fatal(err)
	}
	jar, _ := cookiejar.New(nil)
	for path, wanted := range map[string][]string{
		"/setup":  {"3 classes: ", "training rows</dt><dd>15<", "with the intercept</dt><dd>2<", "read as numbers: dose"},
		"/runs/1": {"η·L</dt><dd>0.5<", "<dt>L at batch 10</dt>"},
	} {
		address.Path = path
		response, err := (&http.Client{Jar: jar}).Get(address.String())
		if err != nil {
			t.Fatal(err)
		}
		page, _ := io.ReadAll(response.Body)
		response.Body.Close()
		for _, text := range wanted {
			if !strings.Contains(string(page), text) {
				t.Errorf("%s lacks %s", path, text)
			}
		}
	}
}

func TestReportRefusals(t *testing.T) {
	dir := t.TempDir()
	for _, c := range [][2]string{{"tracker.db", "must end in .html"}, {"report.html", "tracker.db"}} {
		if r := finish(t, command(dir, "report", c[0])); r.status != 2 || !strings.Contains(r.stderr, c[1]) {
			t.Errorf("report %s: %+v", c[0], r)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("a refusal left %v", left)
	}
}

// BenchmarkFirstHeatmap reports the time from asking a new server for the page, with nothing in the
// browser's cache, until the first heatmap is on its canvas.
func BenchmarkFirstHeatmap(b *testing.B) {
	dir := b.TempDir()
	tracker(b, dir, "run", rootGrid(b))
	page := browsertest.New(b)
	total := 0.0
	for b.Loop() {
		page.Open(regexp.MustCompile(`/(\?.*)?$`).ReplaceAllString(serving(b, dir, "serve"), "/overview$1"))
		total += browsertest.Eval[float64](page,
			`Math.min(...[...document.querySelectorAll(".panel .plot")].map(plot => plot.dataset.drawn))`)
		page.Start("about:blank")
	}
	b.ReportMetric(total/float64(b.N), "ms-to-heatmap")
	b.ReportMetric(0, "ns/op")
}

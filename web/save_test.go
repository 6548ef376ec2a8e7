package web_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tracker/web"
	"tracker/web/browsertest"
	"tracker/web/report"
)

func saved(t *testing.T, database, experiment string) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "report.html"))
	must(t, err)
	must(t, web.Save(t.Context(), file, database, experiment))
	must(t, file.Close())
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file.Name()), "/")}).String()
}

func TestTheSavedFileWorksFromDisk(t *testing.T) {
	t.Parallel()
	page := browsertest.New(t)
	page.Open(saved(t, stored(t, fixture{}, fixture{name: "newer"}), "trial"))
	wantText(t, page, "h1", "trial")
	page.Choose("colour", "iterations")
	page.Hover(sgdmCells, 0.5, 0.5)
	wantText(t, page, "#tooltip", "η = 0.1", "93")
	page.ClickAt(sgdmCells, 0.5, 0.5)
	page.Reload()
	wantText(t, page, ".legend .pinned", "sgdm", "η = 0.1, β = 0.5")
	if points := drawn[int](page, curves,
		`option.series.findLast(s => s.lineStyle?.width === 2.5)?.data.length ?? 0`); points < 20 {
		t.Errorf("the pinned curve has %d points", points)
	}
	page.Click(`nav a[href^="/convergence"]`)
	wantCount(t, page, ".legend .pinned", 1)
	page.Choose("against", report.Iterations)
	page.Click(`input[name="xscale"]`)
	if labels := xLabels(page); !strings.HasPrefix(labels, "1 2 5 10 ") || !strings.HasSuffix(labels, " 200") {
		t.Errorf("the log axis of iterations reads %s", labels)
	}
	page.Drag(curves, 0.5, 0.9)
	if labels := xLabels(page); strings.HasPrefix(labels, "1 ") {
		t.Errorf("zoomed, the axis reads %s", labels)
	}
	for range 4 {
		page.Back()
	}
	wantCount(t, page, ".panel", 3)
}

func TestManySeedsCostASavedFileOnlyItsOtherCurves(t *testing.T) {
	restore := web.LimitSaving(40, 1)
	file := saved(t, stored(t, fixture{}), "")
	restore()
	t.Parallel()
	page := browsertest.New(t)
	page.Open(file)
	wantText(t, page, curveNames, "sgd,", "sgdm,", "sppam,")
	wantCount(t, page, `select[name="metric"] option:enabled`, 1)
	page.Choose("tolerance", "0.001")
	page.Back()
	page.Choose("colour", "iterations")
	wantCount(t, page, "#notice:not([hidden])", 0)
}

func TestTheTheorySwitchActsOnASavedFilesCurves(t *testing.T) {
	t.Parallel()
	page := browsertest.New(t)
	file := saved(t, stored(t, fixture{methods: []string{"saga"}}), "")
	for _, path := range []string{"/convergence", "/overview"} {
		page.Open(file + "#" + path + "?xscale=log")
		page.Await(`document.querySelector('[data-group^="guide"]')`)
		others := drawn[int](page, curves, "option.series.length") - 1
		for _, want := range []int{0, 1} {
			page.Click(`#curves input[name="theory"]`)
			wantCount(t, page, `.legend [data-group^="guide"]`, want)
			if got := drawn[int](page, curves, "option.series.length") - others; got != want {
				t.Errorf("%s draws %d slopes, want %d", page.Address(), got, want)
			}
		}
	}
}

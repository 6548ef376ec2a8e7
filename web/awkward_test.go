package web_test

import (
	"fmt"
	"math"
	"net/url"
	"strings"
	"testing"

	"tracker/runner/record"
	"tracker/web/browsertest"
)

func TestMarkupStaysText(t *testing.T) {
	t.Parallel()
	const markup = `</script><img src=x onerror=alert(1)>"'&amp;{a}<!--`
	database := stored(t, fixture{
		name: "e" + markup, problem: "p" + markup, others: []string{"q"}, methods: []string{"sgdm", "m" + markup},
	})
	origin := serve(t, database)
	page := browsertest.New(t)
	for _, start := range []string{origin + "/overview", saved(t, database, "")} {
		page.Open(start)
		wantText(t, page, "h1", "e"+markup)
		page.Hover(`[data-label^="Heatmap of m"] .area`, 0.5, 0.5)
		wantText(t, page, "#tooltip", "m"+markup)
		page.ClickAt(`[data-label^="Heatmap of m"] .area`, 0.5, 0.5)
		wantText(t, page, ".legend .pinned", "m"+markup)
		page.Hover(curves, 0.1, 0.5)
		wantText(t, page, "#tooltip", "m"+markup)
		page.Click(`nav a[href^="/accuracy"]`)
		page.Hover("#accuracy .area", 0.5, 0.5)
		wantText(t, page, "#tooltip", "m"+markup)
		for i := range page.Count("#masthead nav a") {
			page.Click(fmt.Sprintf("#masthead nav a:nth-child(%d)", i+1))
			wantText(t, page, "main", markup)
			wantCount(t, page, "[onerror]", 0)
		}
	}
	for _, path := range []string{"/", "/runs/1"} {
		page.Open(origin + path)
		wantText(t, page, "main", "e"+markup)
		wantCount(t, page, "[onerror]", 0)
	}
}

func TestDegenerateExperiments(t *testing.T) {
	t.Parallel()
	after := func(first int64, value func(record.Run) float64) func(record.Run, int64) float64 {
		return func(run record.Run, iteration int64) float64 {
			if iteration < first {
				return 1
			}
			return value(run)
		}
	}
	cases := []struct {
		fixture
		tooltip, labels string
	}{
		{fixture{name: "all diverged", gap: after(3, func(record.Run) float64 { return math.Inf(1) })}, "diverged", "1"},
		{fixture{name: "one run", methods: []string{"sgdm"}, etas: []float64{0.1}, betas: []float64{0.5}, seeds: 1}, "converged", "1e-8"},
		{fixture{name: "zero", gap: after(3, func(record.Run) float64 { return 0 })}, "0", "1"},
		{fixture{name: "huge", etas: []float64{1e-300, 1, 1e300}, gap: after(3, func(run record.Run) float64 { return run.Eta })}, "1", "1e-200"},
	}
	path := databasePath(t)
	for _, c := range cases {
		c.store(t, path)
	}
	origin := serve(t, path)
	page := browsertest.New(t)
	for _, c := range cases {
		query := "?colour=gap&experiment=" + url.QueryEscape(c.name)
		page.Open(origin + "/overview" + query)
		page.Hover(sgdmCells, 0.5, 0.5)
		wantText(t, page, "#tooltip b", c.tooltip)
		labels := drawn[string](page, curves,
			`option.yAxis[0].axisLabel.customValues.map(option.yAxis[0].axisLabel.formatter).join(" ")`)
		if !strings.Contains(" "+labels+" ", " "+c.labels+" ") {
			t.Errorf("%s: the curves' axis reads %q, without %s", c.name, labels, c.labels)
		}
		if c.name == "all diverged" {
			wantText(t, page, "#answer", "converged")
			wantCount(t, page, "#warnings", 1)
		}
		check := func() {
			if text := page.Text("main"); strings.Contains(text, "NaN") ||
				strings.Contains(text, "Inf") || page.Count("#failure") > 0 {
				t.Errorf("%s:\n%s", page.Address(), text)
			}
		}
		check()
		page.Click(`input[name="yscale"]`)
		for i := range page.Count("#masthead nav a") {
			page.Click(fmt.Sprintf("#masthead nav a:nth-child(%d)", i+1))
			check()
		}
	}
}

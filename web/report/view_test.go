package report_test

import (
	"math"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tracker/runner/method"
	"tracker/runner/support/mistake"
	"tracker/web/report"
	"tracker/web/report/palette"
	"tracker/web/report/plot"
)

func TestAViewSurvivesItsURL(t *testing.T) {
	name := rapid.StringN(1, 12, -1)
	pin := rapid.Custom(func(r *rapid.T) report.Pin {
		return report.Pin{
			Experiment: rapid.Int64Min(0).Draw(r, "e"), Run: rapid.Int64Min(1).Draw(r, "r"), Alone: rapid.Bool().Draw(r, "alone"),
		}
	})
	rapid.Check(t, func(r *rapid.T) {
		view := report.View{
			Experiment: name.Draw(r, "experiment"), Problem: name.Draw(r, "problem"), Filter: name.Draw(r, "filter"),
			Methods:  rapid.SliceOfNDistinct(name, 0, 3, rapid.ID).Draw(r, "methods"),
			Pins:     rapid.SliceOfNDistinct(pin, 0, 3, rapid.ID).Draw(r, "pins"),
			Select:   rapid.MapOfN(name, name, 0, 3).Draw(r, "select"),
			Colour:   report.Colouring(rapid.SampledFrom(report.Colourings()).Draw(r, "colour")),
			NoTheory: rapid.Bool().Draw(r, "theory"), LinearY: rapid.Bool().Draw(r, "y"), EachSeed: rapid.Bool().Draw(r, "seeds"),
			From: rapid.Float64Range(0, 1).Draw(r, "from"), To: rapid.Float64Range(2, 1e18).Draw(r, "to"),
			Page: rapid.IntMin(0).Draw(r, "page"),
		}
		same(t, "view", viewOf(view.Query().Encode()), view)
	})
	same(t, "the default view's query", report.View{}.Query().Encode(), "")
}

func TestAWrongViewNamesItsKey(t *testing.T) {
	for _, query := range []string{
		"colour_at=red", "pin=1", "pin=1x2", "page=0", "from=NaN", "from=2&to=1", "xscale=ln", "metric_at=time", "rank_order=luck",
	} {
		key, _, _ := strings.Cut(query, "=")
		if _, err := report.ParseView(must(url.ParseQuery(query))); !mistake.Is(err) || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: %v", query, err)
		}
	}
}

func TestMethodColoursDifferAndShowOnWhiteAndBlack(t *testing.T) {
	seen := map[string]bool{}
	for _, m := range method.All() {
		seen[palette.MethodColour(m.Name)] = true
	}
	same(t, "distinct colours", len(seen), len(method.All()))
	for i := range 100 {
		seen[palette.MethodColour("mine"+strconv.Itoa(i))] = true
	}
	for colour := range seen {
		luminance := 0.0
		for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
			luminance += weight * math.Pow(float64(must(strconv.ParseUint(colour[1+2*i:3+2*i], 16, 8)))/255, 2.2)
		}
		if onWhite, onBlack := 1.05/(luminance+0.05), (luminance+0.05)/0.05; onWhite < 2 || onBlack < 3.5 {
			t.Errorf("%s has a contrast of %.1f on white and %.1f on black", colour, onWhite, onBlack)
		}
	}
}

func TestTicksLieWhereTheirLabelsSay(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		log := rapid.Bool().Draw(r, "log")
		end := func(label string) float64 {
			return rapid.Float64Range(1, 10).Draw(r, label) * math.Pow10(rapid.IntRange(-300, 300).Draw(r, label+" power"))
		}
		a, b := end("a"), end("b")
		if !log && rapid.Bool().Draw(r, "negative") {
			a = -a
		}
		span := plot.NewRange(min(a, b), max(a, b), log).Padded()
		ticks := span.Ticks(plot.Up).Fitting(20)
		if len(ticks) < 2 || len(ticks) > 10 {
			r.Fatalf("%v has the ticks %v", span, ticks)
		}
		for _, tick := range ticks {
			if place := span.Place(must(strconv.ParseFloat(tick.Label, 64))); !(math.Abs(place-tick.Place) < 0.01) {
				r.Fatalf("%v has %v, which belongs at %g", span, tick, place)
			}
		}
	})
}

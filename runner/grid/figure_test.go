package grid

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func figuresIn(t *testing.T, text string) (*FigureFile, error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("f.toml", []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return ReadFigures("f.toml")
}

func TestAFigureIsRead(t *testing.T) {
	file, err := figuresIn(t, `[[figure]]
kind = "Convergence"
file = "out/a.PDF"
width = 3.25
problems = "ridge"
methods = ["sppam", "sgd"]
at = { batch = 1_000, "β" = 0.9 }
theory = false
title = ""
y_range = [1e-8, 1]
legend = "upper right"
colours = { sgd = "navy", sppam = "#F80" }
[figure.labels]
"1.17" = "tuned"
`)
	if err != nil {
		t.Fatal(err)
	}
	want := Figure{
		Kind: "convergence", File: filepath.Join("out", "a.PDF"), Width: 3.25, Problems: []string{"ridge"}, Strict: true,
		View:  url.Values{"method": {"sppam", "sgd"}, "at.batch": {"1000"}, "at.beta": {"0.9"}, "theory": {"off"}},
		Title: new(""), YRange: []float64{1e-8, 1}, Legend: "upper right",
		Colours: map[string]string{"sgd": "#000080", "sppam": "#ff8800"}, Labels: map[string]string{"1.17": "tuned"},
	}
	if diff := cmp.Diff(want, file.Figures[0], cmpopts.IgnoreUnexported(Figure{})); diff != "" {
		t.Error(diff)
	}
}

func TestATableReadsBackAsItsFigure(t *testing.T) {
	want := Figure{
		Kind: "heatmap", File: "a.pdf", Problems: []string{"a \"b\"\n[c]"}, XRange: []float64{1e-3, 1.0 / 3}, Strict: true,
		View: url.Values{"experiment": {"007"}, "method": {"svrg++", "1e3"}, "at.opt.lr": {"1e-07"}, "at.schedule": {"cosine"}, "tolerance": {"0.001"}},
	}
	file, err := figuresIn(t, want.Table())
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, file.Figures[0], cmpopts.IgnoreUnexported(Figure{})); diff != "" {
		t.Error(diff)
	}
}

func TestAFiguresMistakesNameTheirPlace(t *testing.T) {
	const start = "[[figure]]\nkind = \"convergence\"\nfile = \"a.pdf\"\n"
	for text, want := range map[string]string{
		"":                                  "f.toml: there is no [[figure]]",
		"[[figures]]":                       "f.toml:1: figures: unknown key; did you mean [[figure]]?",
		"[[figure]]\nfile = 'a.pdf'":        "f.toml:1: figure: it has no kind",
		"[[figure]]\nkind = 'heatmaps'":     `f.toml:2: kind: expected heatmap,`,
		"[[figure]]\nfile = 'tracker.db'":   "f.toml:2: file: expected a name with the extension pdf, svg or png",
		start + start:                       "f.toml:6: file: the figure on line 1 has the same file",
		start + "colors = {}":               "f.toml:4: colors: unknown key; did you mean colours?",
		start + "eta = 1":                   "f.toml:4: eta: this key belongs under a [[sweep]] heading",
		start + "colour = 'gap'":            "f.toml:4: colour: this key is for heatmap or difference",
		start + "colours.sgd = 'bleu'":      "f.toml:4: colours.sgd: expected a colour",
		start + "labels = ['a']":            "f.toml:4: labels: expected a table",
		start + "labels = { 1.17 = 'a' }":   "put a name that has a dot in quotes",
		start + "y_range = [1, 1e-8]":       "f.toml:4: y_range: expected the low end first",
		start + "y_range = 5":               "f.toml:4: y_range: expected a low and a high end",
		start + "width = 8.5e1":             "f.toml:4: width: expected a width from 2.5 to 20 inches",
		start + "methods = ['sgd',\n'sgd']": `f.toml:5: methods: "sgd" is listed twice`,
	} {
		if _, err := figuresIn(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, without %q", text, err, want)
		}
	}
}

func TestFiguresAreNoPartOfTheExperiment(t *testing.T) {
	const (
		top     = "seeds = 2\n"
		problem = "\n[[problem]]\nmodel = \"linear\"\nrows = 9\nfeatures = 2\n# l2 = 1\n"
		sweep   = "\n# Tuned.\n[[sweep]]\nmethods = \"sgd\"\n"
		figure  = "\n# For the paper.\n[[figure]]\nkind = \"heatmap\"\n\nfile = \"a.pdf\"\nmethods = " +
			"[\n\"sgd\",\n]\n[figure.labels]\nsgd = \"SGD\"\n# x = \"eta\"\n"
	)
	for _, text := range []string{
		top + problem + sweep + figure, top + problem + figure + sweep, top + problem + sweep + figure[1:] + "\n\n",
		top + "figure = [{ kind = \"profile\", file = \"b.svg\" }]\n" + problem + sweep,
	} {
		if got := parse(t, text).Text; got != top+problem+sweep {
			t.Errorf("%q is stored as %q", text, got)
		}
	}
}

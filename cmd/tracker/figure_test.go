package main

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tracker/db/dbtest"
	"tracker/runner/support/testkit"
)

const figureGrid = `iterations = 200
seeds = 3
tolerance = 1e-3
[[problem]]
name = "<b>&"
model = "linear"
rows = 30
features = 5
[[sweep]]
methods = ["sgd", "sgdm", "sppam"]
eta = { log = [0.01, 100], count = 5 }
beta = [0, 0.5]
batch = [1, 5]
`

func TestFigureRefusesANameThatTheFontCannotShow(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", "confirm = 0\n"+strings.Replace(figureGrid, "<b>&", "回归", 1))
	tracker(t, dir, "run", "grid.toml")
	wantRefusal(t, dir, "the font has no '回'", "figure", "convergence", "curves.pdf")
	tracker(t, dir, "figure", "convergence", "curves.svg")
	writeFile(t, dir, "f.toml", "[[figure]]\nkind = 'convergence'\nfile = 'curves.pdf'\ntitles.'回归' = 'Regression'\n")
	tracker(t, dir, "figure", "f.toml")
}

func TestFigure(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", figureGrid)
	tracker(t, dir, "run", "grid.toml")
	draw := func(t *testing.T, kind, name string, flags ...string) []byte {
		t.Helper()
		tracker(t, dir, append([]string{"figure", kind, name}, flags...)...)
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	holds := func(t *testing.T, data []byte, texts ...string) {
		t.Helper()
		for _, text := range texts {
			if !bytes.Contains(data, []byte(text)) {
				t.Errorf("the figure lacks %q", text)
			}
		}
	}

	t.Run("labels", func(t *testing.T) {
		for call, want := range map[string]struct{ drawn, caption []string }{
			"heatmap a.svg --metric passes_to_tolerance --at batch=5": {
				[]string{">η<", ">β<", ">passes to settle<", ">sppam<", "batch = 5", ">mean square<", "best setting"},
				[]string{"Passes to settle on <b>&.", "cells agree"}},
			"convergence a.svg --metric squared_distance":            {[]string{"squared distance", "sgdm, η = "}, []string{"lowest to highest of 3 seeds"}},
			"sensitivity a.svg --at beta=0.5":                        {[]string{"final relative gap", "sgdm, β = 0.5"}, []string{"lowest to highest seed"}},
			"sensitivity a.svg --against passes":                     {[]string{"passes to settle"}, nil},
			"sensitivity a.svg --metric batch_loss --metric-at best": {[]string{"lowest batch loss"}, nil},
			"difference a.svg --methods sgdm,sgd":                    {[]string{"sgdm against sgd"}, []string{"Blue where sgdm is better."}},
			"accuracy a.svg":                                         {[]string{"&lt;b&gt;&amp;", "passes to settle", ">sppam<"}, []string{"95% interval", "not confirmed"}},
			"profile a.svg --tolerance 0.1 --baseline sppam": {
				[]string{"sppam, 1× on 1"}, []string{"over 1 problem", "speed-up over sppam", "The tolerance on the relative gap is 1e-1."}},
		} {
			printed := tracker(t, dir, strings.Fields("figure "+call)...).stdout
			svg := dbtest.Must(os.ReadFile(filepath.Join(dir, "a.svg")))
			holds(t, svg, want.drawn...)
			holds(t, []byte(printed), want.caption...)
			if bytes.Contains(svg, []byte(".</text>")) {
				t.Errorf("%s draws a sentence", call)
			}
		}
	})
	t.Run("a URL gives the same figure as flags, which override it", func(t *testing.T) {
		byURL := draw(t, "heatmap", "a.svg", "--view",
			"http://127.0.0.1:8080/overview?experiment=grid&method=sgdm&colour=rate&y=batch#top", "--metric", "share")
		if !bytes.Equal(byURL, draw(t, "heatmap", "a.svg", "--methods", "sgdm", "--metric", "share", "--y", "batch")) {
			t.Error("the figures differ")
		}
	})
	t.Run("PNG", func(t *testing.T) {
		image, err := png.DecodeConfig(bytes.NewReader(draw(t, "sensitivity", "a.PNG", "--width", "3")))
		if err != nil || image.Width != 900 {
			t.Errorf("3 inches at 300 dots an inch gave %d dots, %v", image.Width, err)
		}
	})
	t.Run("PDF", func(t *testing.T) {
		pdf := draw(t, "heatmap", "a.pdf")
		holds(t, pdf, "%PDF-", "/FontFile2")
		if bytes.Contains(pdf, []byte("/Subtype /Image")) {
			t.Error("the PDF holds a bitmap")
		}
		table := tracker(t, dir, "rank", "--format", "latex").stdout
		writeFile(t, dir, "paper.tex",
			`\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\noindent\includegraphics{a.pdf}`+
				"\n\n"+table+`\end{document}`)
		latex := process(testkit.Program(t, "pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "paper.tex")
		latex.Dir = dir
		if log, err := latex.CombinedOutput(); err != nil || bytes.Contains(log, []byte("pdfTeX warning")) {
			t.Fatalf("pdflatex: %v\n%s", err, log)
		}
		text, err := process(testkit.Program(t, "pdftotext"), filepath.Join(dir, "paper.pdf"), "-").Output()
		if err != nil {
			t.Fatal(err)
		}
		holds(t, text, "η", "β", "final relative gap", "best setting", "passes to settle")
	})
	t.Run("mistakes", func(t *testing.T) {
		for call, want := range map[string]string{
			"pie b.pdf":                          "heatmap, difference, convergence, sensitivity",
			"accuracy b.pdf --metric gap":        "no --metric",
			"profile b.pdf --tolerance 1e-300":   "nothing to draw",
			"heatmap b.pdf --tolerance -1":       "above 0",
			"heatmap tracker.db":                 "pdf, svg, png",
			"heatmap b.pdf --methods adam":       "it has sgd, sgdm, sppam",
			"heatmap b.pdf --problem x":          "it has <b>&",
			"heatmap b.pdf --metric x":           "outcome",
			"heatmap b.pdf --metric test_loss":   "test_loss",
			"heatmap b.pdf --at batch":           "batch=10",
			"heatmap b.pdf --at batch=3":         "batch = 3",
			"heatmap b.pdf --width 500":          "inches",
			"heatmap b.pdf --view grid":          "URL",
			"heatmap b.pdf --db none.db":         "no database",
			"heatmap none/b.pdf":                 "cannot write",
			"convergence b.pdf --metric x":       "relative_gap",
			"convergence b.pdf --from 1e9":       "nothing to draw",
			"difference b.pdf --methods sgd":     "two --methods",
			"sensitivity b.pdf --metric outcome": "passes_to_settle, iterations_to_settle",
		} {
			r := finish(t, command(dir, strings.Fields("figure "+call)...))
			if r.status != 2 || !strings.Contains(r.stderr, want) {
				t.Errorf("%s: exit status %d, %s", call, r.status, r.stderr)
			}
		}
		if _, err := os.Stat(filepath.Join(dir, "b.pdf")); err == nil {
			t.Error("a refused call left a file")
		}
	})
}

func TestFiguresOfAFile(t *testing.T) {
	dir := t.TempDir()
	const grid = "confirm = 0\n" + figureGrid +
		"[[problem]]\nname = \"second\"\nmodel = \"linear\"\nrows = 20\nfeatures = 3\n"
	const figures = `
[[figure]]
kind = "convergence"
file = "curves.svg"
problems = ["second", "<b>&"]
methods = ["sppam", "sgd"]
labels = { sppam = "Ours" }
colours = { sppam = "#123456" }
titles = { second = "Noiseless" }

[[figure]]
kind = "heatmap"
file = "maps.pdf"
theory = false
`
	writeFile(t, dir, "grid.toml", grid+figures)
	tracker(t, dir, "run", "grid.toml")
	const everything = "SELECT *, (SELECT count(*) || ' ' || max(id) FROM runs) FROM experiments"
	stored := tracker(t, dir, "sql", "--format", "csv", everything).stdout
	writeFile(t, dir, "grid.toml", grid+strings.Replace(figures, "Ours", "SPPAM", 1))
	tracker(t, dir, "run", "grid.toml")
	if got := tracker(t, dir, "sql", "--format", "csv", everything).stdout; got != stored {
		t.Errorf("editing a figure changed %s to %s", stored, got)
	}

	// A grid's figures are of its own experiment, and lie beside it, though a newer one has its name.
	other := filepath.Join(dir, "other")
	dbtest.Must(0, os.Mkdir(other, 0o777))
	writeFile(t, other, "grid.toml",
		"confirm = 0\n[[problem]]\nmodel = \"linear\"\nrows = 9\nfeatures = 2\n[[sweep]]\nmethods = \"gd\"\n")
	tracker(t, other, "run", "grid.toml", "--db", "../tracker.db")
	printed := tracker(t, other, "figure", "../grid.toml", "--db", "../tracker.db").stdout
	svg := readText(t, filepath.Join(dir, "curves.svg"))
	pdf := readText(t, filepath.Join(dir, "maps.pdf"))
	if !regexp.MustCompile(`(?s)>Noiseless<.*#123456.*>&lt;b&gt;&amp;<.*>SPPAM<.*>sgd`).MatchString(svg) ||
		strings.Contains(svg, "sgdm") {
		t.Errorf("the figure is not as its table says:\n%.2000s", svg)
	}
	if !strings.Contains(printed, "On Noiseless: SPPAM, η = ") {
		t.Errorf("the captions are %s", printed)
	}
	tracker(t, dir, "figure", "grid.toml")
	if readText(t, filepath.Join(dir, "maps.pdf")) != pdf {
		t.Error("the same figure gave another PDF")
	}

	const first = "[[figure]]\nkind = 'accuracy'\nfile = 'curves.svg'\n[[figure]]\nkind = 'convergence'\n"
	for rest, want := range map[string]string{
		"file = 'b.pdf'\nmethods = 'adam'":       "f.toml:7: methods: grid has no method \"adam\"",
		"file = 'b.pdf'\nlabels.adam = 'Adam'":   "f.toml:7: labels: grid has no method \"adam\"",
		"file = 'b.pdf'\nproblems = 'third'":     "f.toml:7: problems: grid has no problem \"third\"",
		"file = 'b.pdf'\nxscale = 'logarithmic'": "f.toml:7: xscale: xscale is \"logarithmic\"",
		"file = 'b.pdf'\ny_range = [0, 1]":       "f.toml:7: y_range: the axis is logarithmic",
		"file = 'b.pdf'\ny_title = '∇f'":         "f.toml:7: y_title: the font has no '∇'",
		"file = 'b.pdf'\nat.batch = 3":           "f.toml:4: figure: No run here has batch = 3",
		"file = 'none/b.pdf'":                    "f.toml:6: file: cannot write",
	} {
		writeFile(t, dir, "f.toml", first+rest)
		wantRefusal(t, dir, want, "figure", "f.toml", "--experiment", "grid")
	}
	wantRefusal(t, dir, "--width does not go with", "figure", "f.toml", "--width", "3")
	if readText(t, filepath.Join(dir, "curves.svg")) != svg {
		t.Error("a file was replaced though another figure failed")
	}
}

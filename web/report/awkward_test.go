package report_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tracker/runner/record"
	"tracker/runner/support/mistake"
	"tracker/web/figure"
	"tracker/web/report"
	"tracker/web/report/num"
)

// svgTexts is the text of a figure, which must be well-formed and hold only plain shapes at real places.
func svgTexts(t *testing.T, svg []byte) (texts []string) {
	t.Helper()
	if bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
		t.Errorf("the figure holds a number that is not finite")
	}
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "g", "path", "text"}, token.Name.Local) {
				t.Errorf("the figure holds a <%s>", token.Name.Local)
			}
		case xml.CharData:
			texts = append(texts, string(token))
		}
	}
}

// drawEverything asks for every chart in every form, and returns the text of the figures and the cells of the CSV
// files.
func (f *fixture) drawEverything(t *testing.T) (texts, cells []string) {
	t.Helper()
	ctx := t.Context()
	read := func(write func(io.Writer) error) {
		var file bytes.Buffer
		must(0, write(&file))
		cells = append(cells, slices.Concat(must(csv.NewReader(&file).ReadAll())...)...)
	}
	queries := []string{"seeds=each&xscale=log", "yscale=linear&against=passes&x=beta&y=eta"}
	for _, colouring := range report.Colourings() {
		queries = append(queries, "colour="+colouring)
	}
	for i, query := range queries {
		view := viewOf(query)
		heatmaps := must(f.Heatmaps(ctx, view))
		for _, chart := range []interface{ WriteCSV(io.Writer) error }{
			heatmaps, must(f.Difference(ctx, view)), must(f.Convergence(ctx, view)), must(f.Sensitivity(ctx, view)),
			must(f.Accuracy(ctx, view)), must(f.Profile(ctx, view)),
		} {
			must(json.Marshal(chart))
			read(chart.WriteCSV)
		}
		read(func(w io.Writer) error { return f.RunsCSV(ctx, view, w) })
		must(json.Marshal(must(f.Answers(ctx, view))))
		must(f.Outline(ctx, view))
		must(f.MeanSquare(ctx, view))
		for _, row := range must(f.Runs(ctx, view)).Rows {
			must(f.Details(ctx, fmt.Sprint(row.ID), report.View{}))
		}
		for _, kind := range figure.Kinds {
			if i > 2 && kind != "heatmap" {
				continue
			}
			if drawn, err := figure.Draw(ctx, f.Report, figure.OfView(kind, "a.svg", view)); err == nil {
				texts = append(append(texts, drawn.Caption), svgTexts(t, drawn.Image)...)
			} else if !mistake.Is(err) || !strings.Contains(err.Error(), "nothing to draw") {
				t.Errorf("%s, %s: %v", kind, query, err)
			}
		}
	}
	return texts, cells
}

func TestEveryRunDiverged(t *testing.T) {
	f := holding(t, slices.Concat(sweep("sgd", diverged, diverged), seeds("saga", diverged, diverged))...)
	texts, _ := f.drawEverything(t)
	mentions(t, texts, "saga, η = 1 (2 of 2 seeds diverged)")
	same(t, "headline", f.answer("").Headline, "Every setting diverged.")
	chart := f.heatmaps("")
	same(t, "no best cell and no ramp", []int{chart.Panels[0].Best, len(chart.Scale.Ramp)}, []int{-1, 0})
}

func TestOneRun(t *testing.T) {
	f := holding(t, sweep("sgd", reaching(10))...)
	texts, _ := f.drawEverything(t)
	mentions(t, texts, "best setting")
	same(t, "row", f.answer("").Table.Rows, [][]string{
		{"1", "sgd", "1", "1", "1/1", "≥1×", "100%", "≥ 1", "≥ 1", "≤ 1 to ≥ 1", "1e-9"},
	})
	same(t, "band", f.convergence("").Curves[0].Band, nil)
}

func TestNothingHasEnded(t *testing.T) {
	for _, runs := range [][]made{nil, sweep("sgd", nil, nil)} {
		f := holding(t, runs...)
		f.drawEverything(t)
		same(t, "headline", f.answer("").Headline, "No run has ended yet.")
	}
}

func TestAGapOfExactlyZero(t *testing.T) {
	f := holding(t, slices.Concat(sweep("sgd", []float64{1e-3, 0}, stable), sweep("saga", []float64{0}))...)
	f.drawEverything(t)
	chart := f.heatmaps("")
	cells := chart.Panels[0].Cells
	same(t, "cell", []any{cells[0].Value, cells[0].Colour, cells[1].Colour != cells[0].Colour},
		[]any{num.Number(0), chart.Scale.Ramp[0], true})
	curves := f.convergence("")
	same(t, "curve", []any{curves.Curves[0].Lines[0].Y, curves.LogY, curves.Low > 0},
		[]any{[]num.Number{1, 1e-3, 0}, true, true})
	mentions(t, curves.Notes, "floor")
}

func TestValuesOfEverySize(t *testing.T) {
	runs := slices.Concat(
		sweep("sgd", []float64{1e300, 1e-300}, []float64{1e300}, []float64{math.Inf(1)}),
		seeds("saga", []float64{1e308}, []float64{1.7e308}), sweep("svrg", []float64{5e-324}))
	runs[0].eta, runs[1].eta = 1e-300, 1e300
	f := holding(t, runs...)
	texts, cells := f.drawEverything(t)
	mentions(t, texts, "−200")
	mentions(t, cells, "1e-300")
	same(t, "cells", values(f.heatmaps("").Panels[0]), []float64{1e-300, math.Inf(1), 1e300})
	same(t, "a median that must not overflow", f.answer("method=saga").Methods[0].FinalGap, 1.35e308)
	chart := f.convergence("method=sgd")
	same(t, "range", []num.Number{chart.Low, chart.High}, []num.Number{1e-300, 1e300})
}

func TestNamesStayText(t *testing.T) {
	const problem, method = `=1+1</text><script>&$\x$`, "@<b>(\\\x00😀"
	f := newFixture(t)
	runs := slices.Concat(sweep(method, stable, reaching(2)), sweep("sgd", stable, stable))
	runs[0].eta, runs[1].settings = -1, `,"=key":"-word"`
	f.record("<i>", []record.Problem{problemNamed(problem, 0.1)}, runs)
	texts, cells := f.drawEverything(t)
	mentions(t, texts, problem)
	mentions(t, texts, "@<b>")
	mentions(t, cells, "'"+problem)
	for _, cell := range cells {
		if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(cell, "=+-@") == 0 {
			t.Fatalf("a spreadsheet would take %q for a formula", cell)
		}
	}
	for _, format := range figure.Formats {
		must(figure.Draw(t.Context(), f.Report, figure.OfView("heatmap", "a."+format, report.View{})))
	}
}

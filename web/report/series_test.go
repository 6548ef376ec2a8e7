package report_test

import (
	"fmt"
	"slices"
	"testing"

	"tracker/db"
	"tracker/web/report"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// trained is a sweep in which the training loss, the last accuracy and the best accuracy each have another winner.
func trained(t *testing.T) *fixture {
	f := newFixture(t)
	for _, run := range []struct {
		lr             float64
		loss, accuracy []float64
	}{
		{0.001, []float64{2, 1.5, 1}, []float64{0.1, 0.6, 0.8}},
		{0.01, []float64{2, 1, 0.5}, []float64{0.1, 0.9, 0.7}},
		{0.1, []float64{2, 0.5, 0.1}, []float64{0.1, 0.7, 0.6}},
		{1, []float64{2, 2, 2}, []float64{0.1, 0.1, 0.1}},
	} {
		f.logAll("FINISHED", fmt.Sprint("optimizer=adam lr=", run.lr),
			series{"train_loss": run.loss, "val_acc": run.accuracy, "seconds": {0, nan, 100 * run.lr}, "width": {3, 1, run.lr}})
	}
	return f
}

func (f *fixture) runs(query string) (etas []string) {
	table := must(f.Runs(f.t.Context(), viewOf(query)))
	column := slices.IndexFunc(table.Columns, func(c report.Column) bool { return c.Name == "eta" })
	for _, row := range table.Rows {
		etas = append(etas, row.Cells[column])
	}
	return etas
}

func (f *fixture) sensitivity(query string) report.SensitivityPanel {
	return must(f.Sensitivity(f.t.Context(), viewOf(query))).Panels[0]
}

func heights(line report.SensitivityLine) (values []num.Number) {
	for _, point := range line.Points {
		values = append(values, point.Value)
	}
	return values
}

func TestAValidationMetricDecidesUnlessAnotherIsChosen(t *testing.T) {
	f := trained(t)
	f.drawEverything(t)
	for query, want := range map[string]string{
		"":                              "adam at η = 0.001 has the highest final val_acc, 0.8.",
		"rank_at=best":                  "adam at η = 0.01 has the highest val_acc at any step, 0.9.",
		"rank=train_loss":               "adam at η = 0.1 has the lowest final train_loss, 0.1.",
		"rank=width&rank_order=highest": "adam at η = 1 has the highest final width, 1.",
	} {
		same(t, query, f.answer(query).Headline, want)
	}
	same(t, "largest stable η", f.answer("").Methods[0].LargestStable, report.Bound{Eta: 0.1})
	same(t, "curves", []any{f.convergence("").Metric, f.convergence("").LogY}, []any{"val_acc", false})
}

func TestAnySeriesColoursAndIsDrawnAgainstEta(t *testing.T) {
	f := trained(t)
	for _, c := range []struct {
		heatmap, sensitivity, title string
		want                        []float64
	}{
		{"", "", "final val_acc", []float64{0.8, 0.7, 0.6, 0.1}},
		{"rank_at=best", "rank_at=best", "highest val_acc", []float64{0.8, 0.9, 0.7, 0.1}},
		{"colour_at=best", "metric_at=best", "highest val_acc", []float64{0.8, 0.9, 0.7, 0.1}},
		{"colour=loss", "metric=objective", "final train_loss", []float64{1, 0.5, 0.1, 2}},
		{"colour=width&colour_at=lowest", "metric=width&metric_at=lowest", "lowest width", []float64{0.001, 0.01, 0.1, 1}},
	} {
		chart := f.heatmaps(c.heatmap)
		panel := f.sensitivity(c.sensitivity)
		same(t, c.heatmap, []any{chart.Scale.Title, values(chart.Panels[0])}, []any{c.title, c.want})
		same(t, c.sensitivity, fmt.Sprint(panel.YTitle, heights(panel.Lines[0])), fmt.Sprint(c.title, c.want))
	}
	const brightest = "#fde725"
	same(t, "the best accuracy's colour", f.heatmaps("").Panels[0].Cells[0].Colour, brightest)
	same(t, "the best loss's colour", f.heatmaps("colour=train_loss").Panels[0].Cells[2].Colour, brightest)
	same(t, "at chance", f.heatmaps("").Panels[0].Cells[3].State, report.Untrained)
}

func TestADifferenceInAScoreIsBlueWhereTheFirstIsBetter(t *testing.T) {
	f := trained(t)
	f.logAll("FINISHED", "optimizer=sgd lr=0.001", series{"val_acc": {0.1, 0.3, 0.55}})
	chart := must(f.Difference(t.Context(), viewOf("a=adam&b=sgd")))
	same(t, "difference", []any{chart.Scale.Title, values(chart.Panels[0])},
		[]any{"final val_acc of adam minus that of sgd; blue where adam is better", []float64{0.25}})
}

func TestAnySeriesSortsAndFilters(t *testing.T) {
	f := trained(t)
	for query, want := range map[string][]string{
		"sort=val_acc":                          {"1", "0.1", "0.01", "0.001"},
		"sort=max(val_acc)&order=desc":          {"0.01", "0.001", "0.1", "1"},
		"filter=best(val_acc)>0.75+seconds<0.5": {"0.001"},
		"filter=min(train_loss)<=0.5&sort=lr":   {"0.01", "0.1"},
		"filter=try+untrained":                  {"1"},
	} {
		same(t, query, f.runs(query), want)
	}
}

func TestASeriesThatRisesCanBeTheHorizontalAxis(t *testing.T) {
	f := trained(t)
	chart := f.convergence("against=seconds&rank_at=best")
	same(t, "axes", chart.Axes, []string{"iterations", "seconds"})
	same(t, "line", chart.Curves[0].Lines[0], plot.Line{
		Run: 2, Seed: -1, X: []float64{0, 0.5, 1}, Y: []num.Number{0.1, 0.9, 0.7},
	})
	same(t, "end", chart.End, 1.0)
	mentions(t, f.convergence("against=width").Notes, "logged no width to be drawn against")
}

func TestARandomSearchHasALineThroughEveryEta(t *testing.T) {
	f := newFixture(t)
	for i, loss := range []float64{3, 1, 2} {
		f.log(fmt.Sprintf("lr=%d decay=0.%d", i+1, 7-i), "val_loss", 9, loss)
	}
	line := f.sensitivity("").Lines[0]
	same(t, "line", []any{line.Held, heights(line)}, []any{"other parameters vary", []num.Number{3, 1, 2}})
}

func TestWithNothingToJudgeByNothingIsClaimed(t *testing.T) {
	f := newFixture(t)
	f.log("lr=1", "width", 1, 2)
	f.log("lr=2", "width", 1, 3)
	f.drawEverything(t)
	answer, panel := f.answer(""), f.heatmaps("").Panels[0]
	mentions(t, []string{answer.Headline}, "none is called best or stable")
	m := answer.Methods[0]
	same(t, "claims", []any{
		m.Setting, m.LargestStable.Eta.Finite(), panel.Best, answer.Warnings,
	}, []any{"", false, -1, []string(nil)})
	same(t, "cells", states(panel), []report.State{report.Unjudged, report.Unjudged})
}

func TestUnfinishedRunsAreCountedMarkedAndDrawn(t *testing.T) {
	f := trained(t)
	f.logAll("RUNNING", "optimizer=adam lr=0.03", series{"val_acc": {0.1, 0.99}})
	f.logAll("FAILED", "optimizer=adam lr=3", series{"val_acc": {0.1, 0.2}})
	f.logAll("KILLED", "optimizer=adam lr=0.01 seed=2", series{"val_acc": {0.1, 0.3}})
	f.drawEverything(t)
	same(t, "counts", must(f.Outline(t.Context(), report.View{})).Unfinished,
		db.Unfinished{Running: 1, Failed: 1, Killed: 1})
	mentions(t, f.answer("").Warnings, "3 unfinished runs: 1 running, 1 failed, 1 killed")
	same(t, "best", f.answer("").Methods[0].Eta, num.Number(0.001))

	panel := f.heatmaps("").Panels[0]
	same(t, "cells", states(panel), []report.State{
		report.Shaded, report.Shaded, report.Running, report.Shaded, report.Untrained, report.Failed,
	})
	marked := map[string][]int{}
	for _, mark := range panel.Marks() {
		for _, cell := range mark.Cells {
			marked[mark.Label] = append(marked[mark.Label], cell.Column)
		}
	}
	same(t, "marks", marked, map[string][]int{
		"best setting": {0}, "a run is going on": {2}, "a run was cut short": {1, 5},
	})

	curves := map[string][]num.Number{}
	for _, curve := range f.convergence("pin=" + panel.Cells[1].Pin.String() +
		"&pin=" + panel.Cells[2].Pin.String()).Curves {
		curves[curve.Label] = curve.Lines[0].Y
	}
	same(t, "curves", curves, map[string][]num.Number{
		"adam, η = 0.001": {0.1, 0.6, 0.8}, "adam, η = 0.03, run 5 (running)": {0.1, 0.99},
		"adam, η = 0.01": {0.1, 0.9, 0.7}, "adam, η = 0.01, run 7 (killed)": {0.1, 0.3},
	})
	same(t, "runs", f.runs("filter=failed+running&sort=val_acc"), []string{"3", "0.03"})
}

func TestAnIntervalStaysWithinWhatItsMetricCanBe(t *testing.T) {
	f := newFixture(t)
	for seed, accuracy := range []float64{0.5, 0.99} {
		f.logAll("FINISHED", fmt.Sprint("lr=1 seed=", seed), series{"val_acc": {0.1, accuracy}, "loss": {2, 1 - accuracy}})
	}
	accuracy := f.answer("").Methods[0].Value
	loss := f.answer("rank=loss").Methods[0].Value
	same(t, "ends", fmt.Sprint(accuracy.Low, accuracy.High, loss.Low), "0 1 0")
}

func TestACrashedColumnIsNoEdgeOfTheGrid(t *testing.T) {
	f := newFixture(t)
	f.log("lr=1", "loss", 9, 2)
	f.log("lr=2", "loss", 9, 1)
	f.logAll("FAILED", "lr=4", series{"loss": {9}})
	m := f.answer("").Methods[0]
	same(t, "claims", []any{m.LargestStable, m.Margin, m.Warnings},
		[]any{report.Bound{Eta: 2}, report.Margin{Factor: 1, Beyond: report.Failed}, []string(nil)})
}

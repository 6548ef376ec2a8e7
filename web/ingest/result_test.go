package ingest

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/web/report"
	"tracker/web/report/num"
)

var nan = math.NaN()

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func last(runs []db.Run) db.Run { return runs[len(runs)-1] }

func TestRunOnAStoredProblem(t *testing.T) {
	c := newClient(t)
	c.plan("grid", 1)
	const near = 1.0 / 1024 // within the grid's tolerance, but not the default one
	id := c.whole("0", "problem=ridge optimizer=mine lr=1e-1 momentum=0.9 beta=4 seed=2 batch_size=10 decay=0.50 note=nan",
		"objective", 3, 2, 1+near, 1+near/2)
	run := last(c.shown("grid"))
	equal(t, "key", run.Key.String(), id)
	equal(t, "run", run.Run, record.Run{ID: run.ID, Key: run.Key, Problem: record.Key{1}, Method: "mine",
		TypedEta: 0.1, Eta: 0.1, EtaScaled: 0.5, TypedBeta: 0.9, Beta: 0.9, Batch: 10, Seed: 2,
		Settings: `{"batch":10,"beta":4,"decay":0.5,"note":"nan","source":"mlflow","tolerance":0.001}`})
	equal(t, "summary", run.Summary, record.Summary{Outcome: record.Converged, Iterations: 3, Passes: 0.3,
		FinalObjective: 1 + near/2, FinalGap: near / 2, FinalRelativeGap: near / 4, IterationsToTolerance: 2, PassesToTolerance: 0.2,
		IterationsToSettle: 2, PassesToSettle: 0.2,
		FinalSquaredDistance: nan, FinalTestLoss: nan, FinalTestError: nan, Rate: nan})
	equal(t, "relative gap", c.series(run, record.RelativeGap), db.Series{Iterations: []int64{0, 1, 2, 3},
		Passes: []float64{0, 0.1, 0.2, 0.3}, Values: []float64{1, 0.5, near / 2, near / 4}})

	c.call("runs/log-metric", object{"run_id": id, "key": "passes", "step": 2, "value": 5})
	equal(t, "passes logged late", c.series(run, record.Gap).Passes, []float64{0, 2.5, 5, 7.5})
	c.call("runs/log-metric", object{"run_id": id, "key": "passes", "step": 3, "value": 1})
	equal(t, "passes that fall", c.series(run, record.Gap).Passes, []float64{nan, nan, nan, nan})

	c.whole("0", "problem=ridge lr=2 eta_unit=1/L", "objective", 3)
	run = last(c.shown("grid"))
	equal(t, "η in units of 1/L", []float64{run.TypedEta, run.Eta, run.EtaScaled}, []float64{2, 0.5, 2})
}

func TestOutcomes(t *testing.T) {
	c := newClient(t)
	c.plan("grid", 1)
	for _, test := range []struct {
		params, series string
		values         []float64
		outcome        record.Outcome
		gap            float64
		noGap          string
	}{
		{"problem=ridge", "objective", []float64{3, 2}, record.Stable, 1, ""},
		{"problem=ridge tolerance=0.5", "objective", []float64{3, 2}, record.Converged, 1, ""},
		{"problem=ridge", "objective", []float64{3, 1 - 1e-7}, record.Converged, 0, ""},
		{"problem=ridge", "objective", []float64{3, 4}, record.Unstable, 3, ""},
		{"problem=ridge", "objective", []float64{3, math.Inf(-1)}, record.Diverged, math.Inf(1), ""},
		{"problem=ridge", "objective", []float64{3, 0.5}, record.Stable, nan, "below the problem's optimum"},
		{"problem=ridge", "loss", []float64{3, 1}, record.Stable, nan, "no objective"},
		{"problem=rigde", "objective", []float64{3, 1}, record.Stable, nan, "no stored problem"},
		{"", "loss", []float64{-1, -2}, record.Stable, nan, ""},
		{"", "Train/Loss", []float64{1, 2}, record.Unstable, nan, ""},
		{"", "loss", []float64{1, nan, 0}, record.Diverged, nan, ""},
		{"", "loss", []float64{9e35}, record.Diverged, nan, ""},
		{"", "loss", []float64{1, 5e49}, record.Diverged, nan, ""},
		{"", "loss", []float64{1, 5e49, 0.5}, record.Stable, nan, ""},
		{"problem=ridge", "objective", []float64{3, 5e49}, record.Diverged, 5e49, ""},
		{"", "value", []float64{math.Inf(1)}, record.Diverged, nan, ""},
		{"", "rmse", []float64{1, 2}, record.Unstable, nan, ""},
		{"", "seconds", []float64{1, nan}, record.Unjudged, nan, ""},
	} {
		c.whole("0", test.params, test.series, test.values...)
		run := last(c.shown("Default"))
		if run.Outcome != test.outcome || !sameBits(run.FinalGap, test.gap) || !strings.Contains(run.Settings, test.noGap) ||
			(run.ProblemID == 0) != math.IsNaN(test.gap) || !math.IsNaN(run.Passes) {
			t.Errorf("%v gave %+v", test, run)
		}
	}
}

func TestEveryRunShowsButOnlyAnEndedOneIsAResult(t *testing.T) {
	c := newClient(t)
	c.plan("grid", 1)
	id := c.start("0", "problem=ridge")
	want := func(when string, outcome record.Outcome, gaps ...float64) {
		t.Helper()
		c.refresh()
		for _, experiment := range []string{"Default", "grid"} {
			run := last(c.shown(experiment))
			equal(t, when, []any{len(c.shown(experiment)), run.Outcome, run.Iterations, c.series(run, record.Gap).Values},
				[]any{1, outcome, int64(len(gaps) - 1), gaps})
			equal(t, when+", whether it has a result", !run.Pending(), !math.IsNaN(run.FinalGap) || outcome == record.Diverged)
		}
	}
	c.log(id, "objective", 0, 3, 2)
	equal(t, "a live curve", c.series(last(c.shown("Default")), record.Objective).Values, []float64{3, 2})
	want("running", record.Running, 2, 1)
	c.setStatus(id, outside.Finished)
	want("finished", record.Stable, 2, 1)
	c.setStatus(id, outside.Running)
	want("resumed", record.Running, 2, 1)
	c.setStatus(id, outside.Killed)
	want("killed", record.Killed, 2, 1)
	c.setStatus(id, outside.Failed)
	want("failed", record.Failed, 2, 1)
	c.log(id, "objective", 2, nan)
	want("failed by diverging", record.Diverged, 2, 1, nan)
	c.call("runs/delete", object{"run_id": id})
	equal(t, "deleted", len(c.shown("Default"))+len(c.shown("grid")), 0)
	c.call("runs/restore", object{"run_id": id})
	want("restored", record.Diverged, 2, 1, nan)
}

func TestRunsStayWhenTheGridRunsAgain(t *testing.T) {
	c := newClient(t)
	c.plan("grid", 1)
	c.whole("1", "problem=ridge", "objective", 3, 2)
	c.plan("grid", 2)
	c.plan("later", 1)
	equal(t, "runs in its own and a later experiment", []int{len(c.shown("grid")), len(c.shown("later"))}, []int{1, 1})

	c.whole("1", "problem=ridge", "objective", 3, 2)
	equal(t, "the problem in its own experiment", last(c.shown("grid")).Problem, record.Key{2})
	a := c.send(request("runs/log-parameter", object{"run_id": c.start("0", ""), "key": "problem", "value": "ridge"}))
	if a.Code != invalidValue || !strings.Contains(a.Message, "ridge (id 1), ridge (id 2)") {
		t.Errorf("an ambiguous problem gave %v", a.failure)
	}
}

func TestLoopsAsPeopleWriteThem(t *testing.T) {
	c := newClient(t)
	id := c.start("0", "")
	c.call("runs/log-parameter", object{
		"run_uuid": id, "key": "optimizer", "value": "SGD (\nParameter Group 0\n    lr: 0.1\n)",
	})
	for time, value := range []float64{5, 6, 4} {
		c.call("runs/log-metric", object{"run_id": id, "key": "loss", "value": value, "timestamp": time})
		c.call("runs/log-metric", object{"run_id": id, "key": "accuracy", "value": value, "timestamp": time, "step": 1})
	}
	c.setStatus(id, outside.Finished)
	run := last(c.shown("Default"))
	equal(t, "method", run.Method, "SGD")
	equal(t, "values without steps", c.series(run, record.Objective).Values, []float64{5, 6, 4})
	equal(t, "values at one step", c.series(run, "accuracy").Values, []float64{4})
	equal(t, "their history", c.history(id, "accuracy"), []float64{5, 6, 4})
}

func TestNumericParametersAreAxesAndSeedsAreGrouped(t *testing.T) {
	c := newClient(t)
	for i := range 12 {
		c.whole("0", fmt.Sprintf("width=%d dropout=0.%d seed=%d folder=out/%d", 16<<(i/4), i/2%2, i%2, i),
			"loss", 20, float64(i))
	}
	heatmaps, err := report.New(c.database).Heatmaps(t.Context(), report.View{Experiment: "Default"})
	if err != nil || len(heatmaps.Panels) != 1 {
		t.Fatalf("got %+v, %v", heatmaps, err)
	}
	medians := map[num.Number]int{}
	for _, cell := range heatmaps.Panels[0].Cells {
		medians[cell.Value] = cell.Seeds
	}
	equal(t, "seeds by median loss", medians, map[num.Number]int{0.5: 2, 2.5: 2, 4.5: 2, 6.5: 2, 8.5: 2, 10.5: 2})

	swept := c.call("experiments/create", object{"name": "swept"}).ExperimentID
	for i, activation := range []string{"relu", "tanh", "gelu", "silu"} {
		c.whole(swept, "lr=1 activation="+activation, "loss", 20, float64(i))
	}
	answers, err := report.New(c.database).Answers(t.Context(), report.View{Experiment: "swept"})
	if err != nil || !strings.Contains(answers[0].Headline, "activation = relu") {
		t.Errorf("a sweep over words gave %+v, %v", answers, err)
	}
}

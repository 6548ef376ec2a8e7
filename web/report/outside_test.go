package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tracker/web/ingest"
	"tracker/web/report"
	"tracker/web/report/num"
)

// log stores a finished run as an MLflow client would, with parameters written as "lr=0.1 seed=2".
func (f *fixture) log(parameters, name string, values ...float64) {
	f.logAll("FINISHED", parameters, series{name: values})
}

type series map[string][]float64

// logAll leaves out a value of NaN, so that series can have different steps.
func (f *fixture) logAll(status, parameters string, all series) {
	type object = map[string]any
	var answer struct {
		Run struct {
			Info struct {
				ID string `json:"run_id"`
			}
		}
	}
	post := func(path string, body object) {
		request := httptest.NewRequest(http.MethodPost, "/api/2.0/mlflow/runs/"+path,
			bytes.NewReader(must(json.Marshal(body))))
		request.Header.Set("Authorization", "Bearer token")
		response := httptest.NewRecorder()
		ingest.Handler(f.db, "token").ServeHTTP(response, request)
		if response.Code != http.StatusOK {
			f.t.Fatalf("%s: %s", path, response.Body)
		}
		must(0, json.Unmarshal(response.Body.Bytes(), &answer))
	}
	var params, metrics []object
	for _, parameter := range strings.Fields(parameters) {
		key, value, _ := strings.Cut(parameter, "=")
		params = append(params, object{"key": key, "value": value})
	}
	for name, values := range all {
		for step, value := range values {
			if !math.IsNaN(value) {
				metrics = append(metrics, object{"key": name, "value": value, "step": step, "timestamp": 1})
			}
		}
	}
	post("create", object{"experiment_id": "0", "run_name": "try " + parameters})
	post("log-batch", object{"run_id": answer.Run.Info.ID, "params": params, "metrics": metrics})
	post("update", object{"run_id": answer.Run.Info.ID, "status": status})
	must(0, f.db.RefreshOutsideRuns(f.t.Context()))
}

func TestOutsideRunsWithNoProblemGoByTheirLoss(t *testing.T) {
	f := newFixture(t)
	for _, decay := range []float64{1, 2} {
		for _, lr := range []float64{0.25, 0.5} {
			for seed := range 3 {
				f.log(fmt.Sprintf("method=mine lr=%g decay=%g seed=%d out=run-%[1]g-%g-%d job_id=%[4]d",
					lr, decay, seed, int(1000*lr+10*decay)+seed),
					"loss", 9, 5, float64(seed)-lr*decay*8)
			}
		}
	}
	f.log("method=other problem=images", "loss", 9, -100)
	f.drawEverything(t)
	chart := f.heatmaps("")
	same(t, "heatmap", []any{chart.Colouring, chart.X, chart.Y, values(chart.Panels[0])},
		[]any{report.ByLoss, "eta", "decay", []float64{-1, -3, -3, -7}})
	same(t, "headline", f.answer("").Headline,
		"mine at η = 0.5, decay = 2 has the lowest final loss, -7 (-9.484 to -4.516).")
	curves := f.convergence("")
	same(t, "curve", []any{curves.Against, curves.LogY, curves.Curves[0].Lines[0].Y},
		[]any{"iterations", false, []num.Number{9, 5, -7}})
	mentions(t, f.answer("problem=images+(outside)").Warnings, "no stored problem")
}

func TestAWordThatAloneTellsRunsApartIsAParameter(t *testing.T) {
	f := newFixture(t)
	for i, schedule := range []string{"a", "b", "c", "d"} {
		f.log("lr=1 schedule="+schedule, "loss", 9, float64(i))
	}
	same(t, "setting", f.answer("").Methods[0].Setting, "η = 1, schedule = a")
	same(t, "cells", values(f.heatmaps("x=schedule").Panels[0]), []float64{0, 1, 2, 3})
}

func TestAProblemsNameIsNotTakenForARunsName(t *testing.T) {
	f := newFixture(t)
	for i, problem := range []string{"a", "b", "c", "d"} {
		f.log(fmt.Sprintf("lr=%d problem=%s", i+1, problem), "loss", 9, 1)
	}
	same(t, "problems", len(must(f.Answers(t.Context(), report.View{}))), 4)
}

func TestOutsideRunsStandBesideTheBuiltInMethods(t *testing.T) {
	f := holding(t, sweep("sgd", reaching(8), diverged)...)
	for _, lr := range []string{"1", "2"} {
		f.log("problem=bowl method=sgd batch_size=1 lr="+lr, "objective", 1, 0.5, 1e-9)
	}
	same(t, "headline", f.answer("experiment=grid").Headline,
		"sgd (outside) and sgd are level, as far as the seeds can tell: they settle in 0.2 to 0.8 passes.")
	panels := f.heatmaps("experiment=grid").Panels
	same(t, "overlays", []int{len(panels[0].Overlays), len(panels[1].Overlays)}, []int{1, 0})
	same(t, "curves", len(f.convergence("experiment=grid").Curves), 2)
	same(t, "difference", states(must(f.Difference(t.Context(), viewOf("experiment=grid"))).Panels[0]),
		[]report.State{report.Shaded, report.OnlyA})
	same(t, "snippet", must(f.Details(t.Context(), "3", report.View{})).Snippet, "")
}

package ingest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/record"
)

const testToken = "secret"

// client calls a handler on a database of its own.
type client struct {
	testing.TB
	database *db.DB
	handler  http.Handler
}

func newClient(t testing.TB) client {
	database, err := db.Create(t.Context(), filepath.Join(t.TempDir(), "tracker.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { database.Close() })
	return client{t, database, Handler(database, testToken)}
}

// answer has the fields of every answer that the tests read.
type answer struct {
	failure
	ExperimentID string `json:"experiment_id"`
	Experiment   struct{ Name string }
	Run          runAnswer
	Runs         []runAnswer
	Metrics      []metric
	Next         string `json:"next_page_token"`
}

type runAnswer struct {
	Info struct {
		ID   string `json:"run_id"`
		Name string `json:"run_name"`
	}
	Data batch
}

// request is a GET without a body, and otherwise a POST of a string or of a value's JSON.
func request(path string, body any) *http.Request {
	method, text := http.MethodPost, []byte(nil)
	switch body := body.(type) {
	case nil:
		method = http.MethodGet
	case string:
		text = []byte(body)
	default:
		text, _ = json.Marshal(body)
	}
	r := httptest.NewRequest(method, "/api/2.0/mlflow/"+path, bytes.NewReader(text))
	r.Header.Set("Authorization", "Bearer "+testToken)
	return r
}

func (c client) send(r *http.Request) (a answer) {
	c.Helper()
	w := httptest.NewRecorder()
	c.handler.ServeHTTP(w, r)
	if err := json.Unmarshal(w.Body.Bytes(), &a); err != nil {
		c.Errorf("%s answered %q: %v", r.URL, w.Body, err)
	}
	a.status = w.Code
	return a
}

// call wants success.
func (c client) call(path string, body any) answer {
	c.Helper()
	a := c.send(request(path, body))
	if a.status != http.StatusOK {
		c.Errorf("%s: %d %s: %s", path, a.status, a.Code, a.Message)
	}
	return a
}

// start makes a run with parameters written as "key=value key=value".
func (c client) start(experimentID, params string) string {
	c.Helper()
	id := c.call("runs/create", object{"experiment_id": experimentID}).Run.Info.ID
	var labels []outside.Label
	for _, param := range strings.Fields(params) {
		key, value, _ := strings.Cut(param, "=")
		labels = append(labels, outside.Label{Key: key, Value: value})
	}
	c.call("runs/log-batch", object{"run_id": id, "params": labels})
	return id
}

func batchOf(id, name string, firstStep int, numbers ...float64) object {
	values := make([]outside.Value, len(numbers))
	for i, x := range numbers {
		values[i] = outside.Value{Series: name, Step: int64(firstStep + i), Time: 1e12, Number: x}
	}
	return object{"run_id": id, "metrics": metrics(values)}
}

func (c client) log(id, name string, firstStep int, numbers ...float64) {
	c.Helper()
	c.call("runs/log-batch", batchOf(id, name, firstStep, numbers...))
}

func (c client) setStatus(id string, status outside.Status) {
	c.Helper()
	c.call("runs/update", object{"run_id": id, "status": status})
}

// whole logs a run from start to end.
func (c client) whole(experimentID, params, name string, numbers ...float64) string {
	c.Helper()
	id := c.start(experimentID, params)
	c.log(id, name, 0, numbers...)
	c.setStatus(id, outside.Finished)
	return id
}

func (c client) history(id, name string) (numbers []float64) {
	c.Helper()
	for _, m := range c.call("metrics/get-history?run_id="+id+"&metric_key="+name, nil).Metrics {
		numbers = append(numbers, float64(*m.Value))
	}
	return numbers
}

// plan stores a grid with one built-in run on a problem of 100 rows whose objective falls from 3
// to 1. Variants are different problems under the same name.
func (c client) plan(experiment string, variant byte) {
	c.Helper()
	p := record.Problem{Key: record.Key{variant}, Name: "ridge", Model: "linear", Rows: 100, Settings: "{}",
		DataHash: string('a' + rune(variant)),
		Solution: record.Solution{Case: record.Unique, Certified: true, OptimalObjective: 1, InitialGap: 2, Smoothness: 4, RowSmoothness: 14}}
	run := record.Run{Key: record.Key{variant, 1}, Problem: p.Key, Method: "sppam", Settings: `{"tolerance":0.001}`}
	recorder, err := c.database.Record(c.Context(), record.Experiment{
		Name: experiment, Path: experiment + ".toml",
	}, []record.Problem{p},
		slices.Values([]record.Run{run}), record.Provenance{})
	if err != nil {
		c.Fatal(err)
	}
	recorder.Close()
}

// refresh does what a server does every second.
func (c client) refresh() {
	c.Helper()
	if err := c.database.RefreshOutsideRuns(c.Context()); err != nil {
		c.Fatal(err)
	}
}

// shown returns the outside runs that an experiment shows.
func (c client) shown(experiment string) []db.Run {
	c.Helper()
	e, err := c.database.Experiment(c.Context(), experiment)
	if err != nil {
		c.Fatal(err)
	}
	runs, err := c.database.Runs(c.Context(), e.ID)
	if err != nil {
		c.Fatal(err)
	}
	return slices.DeleteFunc(runs, func(r db.Run) bool { return !r.External })
}

func (c client) series(run db.Run, name string) db.Series {
	c.Helper()
	s, err := c.database.Series(c.Context(), run.ID, name, db.Window{})
	if err != nil {
		c.Fatal(err)
	}
	return s
}

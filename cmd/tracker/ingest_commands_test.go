package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tracker/db/dbtest"
	"tracker/web/browsertest"
)

// logRun logs a run with the parameter alpha and a loss, and returns its id.
func (s ingestServer) logRun(alpha float64, status string) string {
	s.t.Helper()
	var created struct {
		Run struct{ Info map[string]any }
	}
	dbtest.Check(s.call("POST", "runs/create", `{}`, &created))
	id := created.Run.Info["run_id"]
	dbtest.Check(s.call("POST", "runs/log-batch", fmt.Sprintf(`{"run_id": %q, "params": [{"key": "alpha", "value": "%v"}],
		"metrics": [{"key": "loss", "value": 9}, {"key": "loss", "step": 1, "value": %[2]v}]}`, id, alpha), new(any)))
	dbtest.Check(s.call("POST", "runs/update", fmt.Sprintf(`{"run_id": %q, "status": %q}`, id, status), new(any)))
	return fmt.Sprint(id)
}

func (s ingestServer) upload(run, name string, body io.Reader) error {
	request := dbtest.Must(http.NewRequest("PUT", s.uri+"/api/2.0/mlflow-artifacts/artifacts/"+run+"/"+name, body))
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	if err == nil {
		response.Body.Close()
	}
	return err
}

func TestCommandsHideNoUnfinishedRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := ingesting(t, dir)
	var running string
	for i, status := range []string{"FINISHED", "FAILED", "KILLED", "RUNNING"} {
		running = s.logRun(float64(4-i), status)
	}
	wantIn(t, tracker(t, dir, "list").stdout, "running (1 running, 1 failed, 1 killed)")

	wantRefusal(t, dir, `no run has the parameter "lr"; they have alpha`, "params", "Default", "--eta", "lr")
	wantIn(t, tracker(t, dir, "params", "Default", "--eta", "alpha").stdout, "alpha")
	s.logRun(5, "FINISHED")
	wantIn(t, tracker(t, dir, "rank").stdout, "η = 4")

	if status, page := fetchPage(s.report, "runs/"+running); status != http.StatusOK ||
		!strings.Contains(page, "running") {
		t.Errorf("the page of a running run has status %d", status)
	}
	if _, page := fetchPage(s.report, "experiments/0"); !strings.Contains(page, "η = 4") {
		t.Error("the link to the default experiment does not lead to its answer")
	}

	wantIn(t, tracker(t, dir, "merge", "tracker.db", "--db", "copy.db").stdout,
		"5 new runs", "Default has 5 runs, of which 2 finished, 1 running, 1 failed, 1 killed.")
	wantIn(t, ask(t, dir,
		`SELECT eta, outcome, final_objective, length(name) FROM runs JOIN logged_runs ON run_id = id`, "--db", "copy.db"),
		"4,stable,4,8\n3,failed,,8\n2,killed,,8\n1,running,,8\n5,stable,5,8")
	wantIn(t, tracker(t, dir, "rm", "Default", "--db", "copy.db").stdout, "5 runs (1 running, 1 failed, 1 killed)")
}

func TestARunningRunHasALiveCurve(t *testing.T) {
	page := browsertest.New(t)
	s := ingesting(t, t.TempDir())
	s.logRun(1, "FAILED")
	run := s.logRun(2, "RUNNING")
	page.Open(s.uri + "/convergence")
	wantIn(t, page.Text("#masthead"), "1 running, 1 failed")
	wantIn(t, page.Text(".legend"), "(running)")

	dbtest.Check(s.call("POST", "runs/log-batch", fmt.Sprintf(`{"run_id": %q, "tags": [{"key": "gpu", "value": "<b>none"}],
		"metrics": [{"key": "loss", "step": 2, "value": 0.123456}]}`, run), new(any)))
	page.Await(`document.querySelector("#convergence script").textContent.includes("0.123456")`)

	dbtest.Check(s.upload(run, "notes/a.html", strings.NewReader("<script>")))
	page.Open(s.uri + "/runs/" + run)
	wantIn(t, page.Text("#logged"), "<b>none", "notes/a.html")
	if _, body := fetchPage(s.report,
		browsertest.Eval[string](page, `document.querySelector("#artifacts a").href`)); body != "<script>" {
		t.Errorf("the artifact's link gives %q", body)
	}
}

func TestAnUnfinishedRunFromOutsideHoldsUpNoGrid(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	grid := twelveRows + "[[sweep]]\nmethods = 'sgd'\neta = [0.01, 0.1]\n"
	writeFile(t, dir, "grid.toml", "confirm = 0\n"+grid)
	tracker(t, dir, "run", "grid.toml")
	s := ingesting(t, dir)
	dbtest.Check(s.call("POST", "runs/log-batch", fmt.Sprintf(`{"run_id": %q, "params": [{"key": "problem", "value": "1"}],
		"metrics": [{"key": "objective", "value": 1e6}]}`, s.logRun(1, "RUNNING")), new(any)))
	writeFile(t, dir, "grid.toml", grid)
	printed := tracker(t, dir, "run", "grid.toml")
	wantIn(t, printed.stdout+printed.stderr, "1 unfinished run")
	if ask(t, dir, `SELECT count(*) > 0 FROM confirmations`) != "1" {
		t.Error("the grid was not confirmed")
	}
}

func TestAServerWithoutIngestSaysSo(t *testing.T) {
	t.Parallel()
	status, answer := fetchPage(serving(t, t.TempDir(), "serve"), "/api/2.0/mlflow/experiments/get?experiment_id=0")
	wantIn(t, fmt.Sprint(status, answer), "403", `"error_code"`, "tracker serve --ingest")
}

func TestAnUploadSurvivesAKillWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := ingesting(t, dir)
	run := s.logRun(1, "FINISHED")
	dbtest.Check(s.upload(run, "model.html", strings.NewReader("the first version")))

	partial := func() []string {
		return dbtest.Must(filepath.Glob(filepath.Join(dir, "tracker.db-artifacts", "incoming", "*")))
	}
	body, sender := io.Pipe()
	defer sender.Close()
	go s.upload(run, "model.html", body)
	dbtest.Must(sender.Write(make([]byte, 1<<20)))
	await(t, "a part of the upload", func() bool {
		return len(partial()) == 1 && dbtest.Must(os.Stat(partial()[0])).Size() > 0
	})
	s.kill()

	s = ingesting(t, dir)
	if status, text := fetchPage(s.report, "runs/"+run+"/artifact?path=model.html"); status != http.StatusOK ||
		text != "the first version" {
		t.Errorf("the artifact has status %d and %d bytes", status, len(text))
	}
	dbtest.Check(s.upload(run, "another", strings.NewReader("")))
	if left := partial(); len(left) > 0 {
		t.Errorf("the killed upload has left %q", left)
	}
}

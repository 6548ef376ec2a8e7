package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tracker/db"
	"tracker/runner/support/testkit"
	"tracker/web/browsertest"
	"tracker/web/report"
)

const pythonManual = "docs/python.md"

// ingestServer is a running `tracker serve --ingest`.
type ingestServer struct {
	t          *testing.T
	dir        string
	report     string // its address
	uri, token string
	kill       func()
}

// ingesting starts a server in dir, which also stands in for the user's home.
func ingesting(t *testing.T, dir string, environment ...string) ingestServer {
	t.Helper()
	cmd := command(dir, "serve", "--ingest", "--addr", "127.0.0.1:0")
	cmd.Env = slices.Concat(cmd.Env, []string{
		"HOME=" + dir, "XDG_CONFIG_HOME=" + dir, "AppData=" + dir, "MLFLOW_TRACKING_TOKEN=",
	}, environment)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	s := ingestServer{t: t, dir: dir, kill: func() {
		cmd.Process.Kill()
		cmd.Wait()
	}}
	t.Cleanup(s.kill)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if address, isReport := strings.CutPrefix(lines.Text(), "Report: "); isReport {
			s.report = address
		}
		switch name, value, _ := strings.Cut(lines.Text(), "="); name {
		case "MLFLOW_TRACKING_URI":
			s.uri = value
		case "MLFLOW_TRACKING_TOKEN":
			s.token = value
			return s
		}
	}
	t.Fatal("the server printed no token")
	return s
}

// python runs a script with nothing set but the two printed lines, and returns its output.
func (s ingestServer) python(script string, args ...string) string {
	s.t.Helper()
	script, _ = filepath.Abs(script)
	cmd := process(testkit.Python(s.t), append([]string{script}, args...)...)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "MLFLOW_TRACKING_URI="+s.uri,
		"MLFLOW_TRACKING_TOKEN="+s.token, "MLFLOW_DISABLE_TELEMETRY=true",
		"MLFLOW_REQUIREMENTS_INFERENCE_TIMEOUT=1") // the client would import everything again for each model
	r := finish(s.t, cmd)
	if r.status != 0 {
		s.t.Fatalf("%s: exit status %d\n%s", script, r.status, r.stderr)
	}
	return r.stdout
}

func (s ingestServer) call(method, path, body string, answer any) error {
	request, _ := http.NewRequest(method, s.uri+"/api/2.0/mlflow/"+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s: %s", path, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}

func wantNumbers(t *testing.T, r results, want map[string]float64) {
	t.Helper()
	for query, number := range want {
		if got := r.number(query); got != number {
			t.Errorf("%s: got %v, want %v", query, got, number)
		}
	}
}

// heatmapCells counts the cells of each of an experiment's heatmaps that have the given number of seeds.
func heatmapCells(t *testing.T, dir, experiment string, seeds int) map[string]int {
	t.Helper()
	database, err := db.Open(t.Context(), filepath.Join(dir, "tracker.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	heatmaps, err := report.New(database).Heatmaps(t.Context(), report.View{Experiment: experiment})
	if err != nil {
		t.Fatal(err)
	}
	cells := map[string]int{}
	for _, panel := range heatmaps.Panels {
		for _, cell := range panel.Cells {
			if cell.Seeds == seeds && !panel.Strip {
				cells[panel.Method]++
			}
		}
	}
	return cells
}

func TestIngestKeepsAcknowledgedWritesThroughKills(t *testing.T) {
	dir := t.TempDir()
	s := ingesting(t, dir)
	var created struct {
		Run struct{ Info map[string]any }
	}
	if err := s.call("POST", "runs/create", `{}`, &created); err != nil {
		t.Fatal(err)
	}
	id, acknowledged := created.Run.Info["run_id"], 0
	for round := range 4 {
		killed, enough := make(chan struct{}), acknowledged+20
		// As a client would, this starts with the write that the last kill left unanswered.
		for s.call("POST", "runs/log-metric",
			fmt.Sprintf(`{"run_id":%q,"key":"loss","step":%d,"value":%[2]d}`, id, acknowledged), new(any)) == nil {
			acknowledged++
			if acknowledged == enough {
				time.AfterFunc(time.Duration(1+3*round)*time.Millisecond, func() { s.kill(); close(killed) })
			}
		}
		if acknowledged < enough {
			t.Fatal("the server stopped answering before it was killed")
		}
		<-killed
		restarted := ingesting(t, dir)
		if restarted.token != s.token {
			t.Fatal("the token changed")
		}
		s = restarted
	}
	var history struct {
		Metrics []struct{ Step, Value float64 }
	}
	if err := s.call("GET", fmt.Sprintf("metrics/get-history?run_id=%s&metric_key=loss", id), "", &history); err != nil {
		t.Fatal(err)
	}
	if extra := len(history.Metrics) - acknowledged; extra < 0 || extra > 1 {
		t.Errorf("%d writes were acknowledged and %d are stored", acknowledged, len(history.Metrics))
	}
	for i, m := range history.Metrics {
		if m.Step != float64(i) || m.Value != float64(i) {
			t.Fatalf("value %d is %+v", i, m)
		}
	}
}

func TestIngestWithMLflowsClient(t *testing.T) {
	s := ingesting(t, t.TempDir(), "MLFLOW_TRACKING_TOKEN=chosen")
	if s.token != "chosen" {
		t.Errorf("the token is %q", s.token)
	}
	s.python("testdata/mlflow/test_client.py")
	wantNumbers(t, exported(t, s.dir), map[string]float64{
		`SELECT count(*) FROM runs WHERE outcome = 'diverged' AND eta = 0.1`:                                               1,
		`SELECT count(*) FROM metrics WHERE name = 'val/x' AND abs(value) = 9e999`:                                         2,
		`SELECT count(*) FROM metrics JOIN runs ON id = run_id WHERE name = 'loss' AND value = seed - step`:                8 * 1500,
		`SELECT count(*) FROM iterates i JOIN runs ON id = run_id WHERE objective = seed - iteration AND i.passes IS NULL`: 8 * 1500,
	})
}

func TestIngestTheManualsTrainingLoop(t *testing.T) {
	s := ingesting(t, t.TempDir())
	writeFile(t, s.dir, "loop.py", codeBlocks(t, pythonManual, "python")[0])
	s.python(filepath.Join(s.dir, "loop.py"))
	if cells := heatmapCells(t, s.dir, "training", 1); cells["heavy ball"] != 12 {
		t.Errorf("the heatmaps have %v cells", cells)
	}
	// Heavy ball on x²/2 is stable for η < 2(1 + β).
	wantNumbers(t, exported(t, s.dir), map[string]float64{
		`SELECT count(*) FROM runs WHERE (outcome = 'stable') = (eta < 2 * (1 + beta))`: 12,
	})
}

func TestIngestTheExampleBesideSPPAM(t *testing.T) {
	testkit.Python(t)
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", codeBlocks(t, pythonManual, "toml")[0])
	tracker(t, dir, "run", "grid.toml")
	tracker(t, dir, "export", "problem.npz")
	s := ingesting(t, dir)
	printed := s.python("../../examples/own_method.py", "problem.npz")

	tracker(t, dir, "run", "grid.toml")
	tracker(t, dir, "rm", "--unused")
	tracker(t, dir, "merge", "tracker.db", "--db", "merged/tracker.db")
	for _, dir := range []string{dir, filepath.Join(dir, "merged")} {
		if cells := heatmapCells(t, dir, "grid", 2); cells["qhm"] != 20 || cells["sppam"] != 20 {
			t.Errorf("the heatmaps in %s have %v cells", dir, cells)
		}
	}
	r := exported(t, dir, "--experiment", "grid")
	wantNumbers(t, r, map[string]float64{
		`SELECT count(*) FROM runs WHERE method = 'qhm' AND problem = 'ridge'`:                       40,
		`SELECT count(*) FROM runs WHERE method = 'qhm' AND eta = 1 AND outcome = 'converged'`:       8,
		`SELECT count(*) FROM runs WHERE method = 'qhm' AND eta = 100 AND final_relative_gap > 1e10`: 8,
		`SELECT max(passes) FROM runs WHERE method = 'qhm'`:                                          25,
	})
	// NumPy's objective at x₀ is the engine's only if the exported problem is the very same.
	if start := r.number(
		`SELECT max(abs(relative_gap - 1)) FROM iterates WHERE iteration = 0`); !(math.Abs(start) < 1e-12) {
		t.Errorf("the relative gap at x₀ is off by %v", start)
	}

	t.Run("pages", func(t *testing.T) {
		page := browsertest.New(t)
		page.Open(s.uri + "/overview?experiment=grid")
		for _, method := range []string{"qhm", "sppam"} {
			panel := fmt.Sprintf(`.panel:has([data-label^="Heatmap of %s"])`, method)
			page.Await(fmt.Sprintf(`document.querySelector('%s [data-drawn]')`, panel))
			if colours := page.Colours(panel); colours < 4 {
				t.Errorf("the heatmap of %s has %d colours", method, colours)
			}
		}
		for _, view := range []string{"convergence", "difference", "sensitivity", "runs"} {
			page.Open(s.uri + "/" + view + "?experiment=grid")
			if !strings.Contains(page.Text("main"), "qhm") {
				t.Errorf("the page %s lacks the outside method", view)
			}
		}
		_, link, _ := strings.Cut(printed, " at: ")
		page.Start(strings.Fields(link)[0])
		page.Await(`location.pathname.startsWith("/runs/") && document.querySelector("main")?.innerText.includes("qhm")`)
	})

	tracker(t, dir, "rm", "own-method")
	wantNumbers(t, exported(t, dir), map[string]float64{`SELECT count(*) FROM runs`: 80})
}

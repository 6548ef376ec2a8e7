package main

import (
	"strings"
	"testing"

	"tracker/runner/support/testkit"
)

// logScript runs a script against a new server, and returns that and the script's last line.
func logScript(t *testing.T, packages, script string, args ...string) (ingestServer, string) {
	testkit.Python(t, strings.Fields(packages)...)
	t.Parallel()
	s := ingesting(t, t.TempDir())
	lines := strings.Split(strings.TrimSpace(s.python("testdata/mlflow/"+script, args...)), "\n")
	return s, lines[len(lines)-1]
}

// wantRows wants some columns of an experiment's runs, in the order of η.
func (s ingestServer) wantRows(experiment, columns, want string) {
	s.t.Helper()
	got := ask(s.t, s.dir, `SELECT `+columns+` FROM runs r JOIN logged_runs l ON l.run_id = r.id WHERE r.id IN (
		SELECT run_id FROM experiment_runs JOIN experiments e ON e.id = experiment_id WHERE e.name = '`+
		experiment+`') ORDER BY eta, r.id`)
	got = strings.ReplaceAll(got, "\n", " ")
	if got != want {
		s.t.Errorf("%s has\n%s, want\n%s", experiment, got, want)
	}
}

func hasArtifact(pattern string) string {
	return `EXISTS (SELECT 1 FROM artifacts a WHERE a.run_id = r.id AND path GLOB '` + pattern + `' AND bytes > 0)`
}

func TestIngestLightningsAutolog(t *testing.T) {
	s, _ := logScript(t, "lightning", "lightning_sweep.py", "autolog")
	s.wantRows("autolog", "method, eta, beta, status, outcome, "+hasArtifact("model/m-*/data/model.pth"),
		"SGD,0.001,0.9,finished,untrained,1 SGD,0.1,0.9,finished,stable,1")
}

func TestIngestLightningsLogger(t *testing.T) {
	s, _ := logScript(t, "lightning", "lightning_sweep.py", "logger")
	s.wantRows("logger", "eta, beta, status, outcome, "+hasArtifact("*.ckpt"),
		"0.001,0.9,finished,untrained,1 0.1,0.9,finished,stable,1")
}

func TestIngestScikitLearnsAutolog(t *testing.T) {
	s, _ := logScript(t, "sklearn matplotlib", "sklearn_sweep.py")
	s.wantRows("sklearn", "method, eta, seed, status, "+hasArtifact("model/m-*/model.pkl")+", "+hasArtifact("*.png"),
		"SGDClassifier,0.01,1,finished,1,1 SGDClassifier,10,1,finished,1,1")
	s.wantRows("search", "eta, outcome", ",parent 0.01,stable 0.1,stable 1,stable")
}

func TestIngestAPyTorchLoop(t *testing.T) {
	s, pandasPick := logScript(t, "torch matplotlib", "torch_sweep.py")
	s.wantRows("torch", "name, method, beta, outcome, (SELECT count(*) FROM artifacts a WHERE a.run_id = r.id)",
		"lr 0.0005,Adam,0.9,stable,2 lr 0.001,Adam,0.9,stable,2 lr 0.01,Adam,0.9,stable,2 "+
			"lr 0.02,Adam,0.9,failed,0 lr 0.03,Adam,0.9,running,0 lr 10,Adam,0.9,untrained,2")
	wantIn(t, tracker(t, s.dir, "rank").stdout, "η = "+pandasPick+",", "final val_accuracy")
}

func TestIngestSweepsAsPeopleLogThem(t *testing.T) {
	s, _ := logScript(t, "sklearn", "mlflow_sweeps.py")
	rank := func(experiment string, flags ...string) string {
		return tracker(t, s.dir, append([]string{"rank", "--experiment", experiment}, flags...)...).stdout
	}
	s.wantRows("nested", "method, eta, outcome",
		"plain,,parent heavy,,parent plain,0.01,stable heavy,0.01,stable plain,0.1,stable heavy,0.1,stable")
	wantIn(t, rank("nested"), "heavy at η = 0.1")
	for experiment, method := range map[string]string{"twice": "outside", "prefixed": "sgd"} {
		if cells := heatmapCells(t, s.dir, experiment, 1); cells[method] != 6 {
			t.Errorf("the heatmaps of %s have %v cells", experiment, cells)
		}
	}
	wantIn(t, rank("rmse"), "η = 0.5, β = 0 ", "rmse")
	wantIn(t, rank("last-only"), "η = 0.1")
	wantIn(t, rank("last-only", "--at", "best"), "η = 1")
	s.wantRows("autolog", "method, eta, status, (SELECT count(*) > 0 FROM series_summaries s WHERE s.run_id = r.id)",
		"SGDRegressor,0.01,finished,1")
}

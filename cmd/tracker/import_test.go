package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracker/runner/support/testkit"
)

func queried(t *testing.T, dir, database, query string) string {
	t.Helper()
	return tracker(t, dir, "sql", "--db", database, "--format", "csv", query).stdout
}

func TestImportTheManualsTable(t *testing.T) {
	dir := t.TempDir()
	table := codeBlocks(t, "docs/import.md", "csv")[0]
	call := manualCalls(t, "docs/import.md")[0]
	const query = "SELECT id, method, eta, iterations, final_objective FROM runs ORDER BY id"
	imported := func(text, want string, more ...string) {
		t.Helper()
		writeFile(t, dir, "sweep.csv", text)
		if r := finish(t, command(dir, append(call, more...)...)); !strings.Contains(r.stdout+r.stderr, want) {
			t.Fatalf("no %q in:\n%s%s", want, r.stdout, r.stderr)
		}
	}
	imported(table+"b,adam,0.001,2,oops,\n", `line 6 has "oops"`)
	if _, err := os.Stat(filepath.Join(dir, "tracker.db")); err == nil {
		t.Error("a failed import made a database")
	}
	imported(table, "2 new runs.")
	imported(table, "0 new runs, 2 already there.")
	if answer := tracker(t, dir, "rank", "--experiment", "sweep").stdout; !strings.Contains(answer, "1     adam") {
		t.Errorf("the ranking is:\n%s", answer)
	}
	grown := table + "a,sgd,0.1,2,0.5,0.9\nc,sgd,1,0,2.3,\n"
	imported(grown, "1 new run, 1 brought up to date, 1 already there.")
	const want = "id,method,eta,iterations,final_objective\n1,sgd,0.1,2,0.5\n2,adam,0.001,1,0.6\n3,sgd,1,0,2.3\n"

	imported(table, "there its loss goes on to step 2")
	imported(strings.ReplaceAll(grown, "2.3", "2.4")+"d,sgd,2,0,1,\n", "there its loss is 2.3 at step 0")
	imported(strings.ReplaceAll(grown, "adam", "lion"), `there its optimizer is "adam"`)
	if diff := cmp.Diff(want, queried(t, dir, "tracker.db", query)); diff != "" {
		t.Error(diff)
	}
	imported(strings.ReplaceAll(grown, "adam", "lion"), "1 brought up to date", "--replace")
	imported(table, "2 new runs.", "--experiment", "another")

	if r := finish(t, command(dir, "import", "tracker.db", "--db", "other.db")); r.status != 2 ||
		!strings.Contains(r.stderr, "tracker merge") {
		t.Errorf("status %d: %s", r.status, r.stderr)
	}
}

func TestImportEqualsLoggingLive(t *testing.T) {
	testkit.Python(t, "sqlalchemy", "alembic")
	s := ingesting(t, t.TempDir())
	const script, named = "testdata/import_sweep.py", " JOIN logged_runs l USING (run_id) "
	stores := []string{s.uri, "./files/mlruns", "sqlite:///mlflow.db"}
	const results = `SELECT l.name, method, eta, beta, settings, outcome, iterations, final_objective
		FROM runs r JOIN logged_runs l ON l.run_id = r.id `
	queries := []string{
		results + "ORDER BY 1",
		`SELECT l.name, l.status, l.user, p.name FROM logged_runs l LEFT JOIN logged_runs p ON p.run_id = l.parent_id ORDER BY 1`,
		`SELECT l.name, p.name, value FROM params p` + named + `ORDER BY 1, 2`,
		`SELECT l.name, t.name, value FROM tags t` + named + `WHERE t.name != 'mlflow.parentRunId' ORDER BY 1, 2`,
		`SELECT l.name, m.name, step, value FROM logged_runs l CROSS JOIN metrics m ON m.run_id = l.run_id ORDER BY 1, 2, 3`,
		`SELECT l.name, iif(path LIKE 'net/m-%', substr(path, 39), path), sha256 FROM artifacts` + named + `ORDER BY 1, 2`,
	}
	compare := func(want string) {
		t.Helper()
		for database, source := range map[string]string{"files.db": "files/mlruns", "sql.db": "mlflow.db"} {
			before := readText(t, filepath.Join(s.dir, "mlflow.db"))
			if said := tracker(t, s.dir, "import", source, "--db", database).stdout; said != source+": "+want+"\n" {
				t.Errorf("got %q, want %q", said, want)
			}
			if readText(t, filepath.Join(s.dir, "mlflow.db")) != before {
				t.Error("mlflow.db has changed")
			}
			for _, query := range queries {
				live := queried(t, s.dir, "tracker.db", query)
				if diff := cmp.Diff(live, queried(t, s.dir, database, query)); diff != "" || strings.Count(live, "\n") < 4 {
					t.Errorf("%s: %s\n%s\n%s", source, query, live, diff)
				}
			}
		}
	}
	s.python(script, append([]string{"sweep"}, stores...)...)
	compare("11 new runs, 5 artifacts.")
	s.python(script, append([]string{"more"}, stores...)...)
	compare("0 new runs, 2 brought up to date, 8 already there, 1 now deleted, 1 artifact.")
	compare("0 new runs, 10 already there.")

	tracker(t, s.dir, "import", "table.csv", "--run", "run", "--step", "step", "--eta", "opt/alpha", "--db", "table.db")
	query := results + "WHERE eta NOT NULL ORDER BY 1"
	if diff := cmp.Diff(queried(t, s.dir, "tracker.db", query), queried(t, s.dir, "table.db", query)); diff != "" {
		t.Errorf("the table that pandas wrote: %s", diff)
	}

	// The store records where its artifacts were.
	moved := filepath.Join(s.dir, "moved")
	os.Mkdir(moved, 0o755)
	for _, name := range []string{"mlflow.db", "mlruns"} {
		if err := os.Rename(filepath.Join(s.dir, name), filepath.Join(moved, name)); err != nil {
			t.Fatal(err)
		}
	}
	if said := tracker(t, s.dir, "import", "moved/mlflow.db", "--db",
		"moved.db").stdout; !strings.Contains(said, "10 new runs, 4 artifacts") {
		t.Error(said)
	}
}

// TestImportTheClusterRecipe runs the manual's job script as Slurm would, for two tasks at once, of which one is
// killed.
func TestImportTheClusterRecipe(t *testing.T) {
	python := testkit.Python(t)
	shell := testkit.Program(t, "bash")
	dir := t.TempDir()
	writeFile(t, dir, "job.sh", codeBlocks(t, "docs/clusters.md", "bash")[0])
	writeFile(t, dir, "train.py", `import os, signal, sys, mlflow
task = int(sys.argv[1])
mlflow.set_experiment("cluster")
with mlflow.start_run():
    mlflow.log_param("lr", task + 1)
    for step in range(3):
        mlflow.log_metric("loss", 3 - step, step=step)
    if task == 1:
        os.kill(os.getpid(), signal.SIGKILL)
`)
	var jobs []*exec.Cmd
	for task := range 2 {
		job := process(shell, "job.sh")
		job.Dir = dir
		job.Env = append(os.Environ(), "PATH="+filepath.Dir(python)+string(os.PathListSeparator)+os.Getenv("PATH"),
			fmt.Sprint("SLURM_JOB_ID=", 700+task), fmt.Sprint("SLURM_ARRAY_TASK_ID=", task), "MLFLOW_DISABLE_TELEMETRY=true")
		if err := job.Start(); err != nil {
			t.Fatal(err)
		}
		jobs = append(jobs, job)
	}
	for _, job := range jobs {
		job.Wait()
	}
	for _, call := range manualCalls(t, "docs/clusters.md") {
		if call[0] == "import" {
			tracker(t, dir, expandPatterns(dir, call)...)
		}
	}
	const want = "experiment,eta,outcome,iterations\ncluster,1,stable,2\ncluster,2,running,2\n"
	const query = `SELECT e.name AS experiment, eta, outcome, iterations
		FROM runs r JOIN experiment_runs x ON x.run_id = r.id JOIN experiments e ON e.id = x.experiment_id ORDER BY eta`
	if diff := cmp.Diff(want, queried(t, dir, "tracker.db", query)); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkImportAMillionRows(b *testing.B) {
	for _, runs := range []int{100, 10_000} {
		b.Run(fmt.Sprint(runs, " runs"), func(b *testing.B) {
			dir := b.TempDir()
			file, err := os.Create(filepath.Join(dir, "sweep.csv"))
			if err != nil {
				b.Fatal(err)
			}
			table := bufio.NewWriter(file)
			fmt.Fprintln(table, "run,optimizer,lr,momentum,seed,step,loss,val_acc,seconds")
			for i := range 1_000_000 {
				run, step := i%runs, float64(i/runs)
				loss := math.Exp(-step/float64(50+run%7)) + 0.1*math.Abs(math.Sin(float64(i)))
				fmt.Fprintf(table, "run-%d,%s,%g,0.%d,%d,%g,%v,%v,%.2f\n", run, []string{"sgd", "adam"}[run%2],
					math.Pow10(-(run / 2 % 5)), run/10%10, run/100, step, loss, 1-loss/2, 0.37*step)
			}
			table.Flush()
			file.Close()
			for i := 0; b.Loop(); i++ {
				tracker(b, dir, "import", "sweep.csv", "--run", "run", "--step", "step",
					"--method", "optimizer", "--db", fmt.Sprint(i, ".db"))
			}
		})
	}
}

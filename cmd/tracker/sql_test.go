package main

import (
	"bufio"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"tracker/db"
	"tracker/runner/support/testkit"
)

const queriedGrid = `iterations = 50
seeds = 3
[[problem]]
model = "linear"
rows = 40
features = 4
noise = 0.1
l2 = 0.01
[[sweep]]
methods = ["sgd", "sgdm"]
eta = [0.01, 0.1, 100]
beta = [0.5, 0.9]
`

func queriedFolder(t *testing.T) string {
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", queriedGrid)
	tracker(t, dir, "run", "grid.toml")
	return dir
}

const sqlManual = "docs/sql.md"

// otherProgram runs a program in dir and returns its output.
func otherProgram(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := process(program, args...)
	cmd.Dir = dir
	r := finish(t, cmd)
	if r.status != 0 {
		t.Fatalf("%s: exit status %d\n%s", program, r.status, r.stderr)
	}
	return r.stdout
}

func TestSQLManual(t *testing.T) {
	dir := queriedFolder(t)
	for _, args := range manualCalls(t, sqlManual) {
		tracker(t, dir, args...)
	}
	queries := codeBlocks(t, sqlManual, "sql")
	if len(queries) == 0 {
		t.Fatal("the manual has no queries")
	}
	for _, query := range queries {
		if r := tracker(t, dir, "sql", query); strings.Count(r.stdout, "\n") < 2 {
			t.Errorf("no rows from\n%s", query)
		}
	}
	manual := readText(t, filepath.Join(projectRoot, sqlManual))
	for _, table := range db.Tables {
		for _, column := range table.Names() {
			if !strings.Contains(manual, "`"+column+"`") {
				t.Errorf("the manual lacks %s.%s", table.Name, column)
			}
		}
	}

	tracker(t, dir, "export", "results.sqlite")
	t.Run("sqlite3", func(t *testing.T) {
		shell := testkit.Program(t, "sqlite3")
		const query = `SELECT method, outcome, count(*) AS n, sum(iterations) AS i FROM runs GROUP BY 1, 2`
		want := tracker(t, dir, "sql", query, "--format", "csv").stdout
		for _, file := range []string{"results.sqlite", "tracker.db"} {
			got := otherProgram(t, dir, shell, "-header", "-separator", ",", file, query+"; PRAGMA integrity_check")
			if got != want+"integrity_check\nok\n" {
				t.Errorf("%s gave\n%swant\n%s", file, got, want)
			}
		}
	})

	t.Run("pandas", func(t *testing.T) {
		tracker(t, dir, "export", "iterates.csv")
		tracker(t, dir, "export", "data.npz")
		otherProgram(t, dir, testkit.Python(t), "-c", codeBlocks(t, "docs/export.md", "python")[0]+`
import numpy as np
assert len(curves) > 100
table = pd.read_sql("SELECT * FROM iterates", connection).astype(float)
assert table.equals(pd.read_csv("iterates.csv", float_precision="round_trip").astype(float))
d = np.load("data.npz")
def objective(x): return np.mean((d["X"] @ x - d["y"]) ** 2) / 2 + d["l2"] / 2 * x @ x
assert str(d["model"]) == "linear" and d["X"].shape == (40, 4)
assert np.isclose(objective(d["optimum"]), d["optimal_objective"], rtol=1e-12, atol=0)
assert np.isclose(objective(np.zeros(4)), table.objective[0], rtol=1e-12, atol=0)
`)
	})
}

func TestExportOfSparseData(t *testing.T) {
	python, dir := testkit.Python(t), t.TempDir()
	writeFile(t, dir, "grid.toml", `iterations = 5
[[problem]]
name = "größe"
model = "logistic"
rows = 60
features = 300
density = 0.02
holdout = 0.25
l2 = 0.1
[[problem]]
model = "quadratic"
eigenvalues = [1, 4]
[[sweep]]
methods = "gd"
`)
	tracker(t, dir, "run", "grid.toml")
	tracker(t, dir, "export", "sparse.npz", "--problem", "größe")
	tracker(t, dir, "export", "bowl.npz", "--problem", "quadratic")
	otherProgram(t, dir, python, "-c", `
import numpy as np, scipy.sparse
d = np.load("sparse.npz")
assert str(d["problem"]) == "größe"
assert (scipy.sparse.load_npz("sparse.npz").toarray() == d["X"]).all()
assert d["X"].shape == (45, len(d["features"])) and len(d["X_test"]) == len(d["y_test"]) == 15
b = np.load("bowl.npz")
assert np.allclose(b["eigenvalues"] * b["optimum"], b["b"])
`)
}

func TestCtrlCEndsAnEndlessQuery(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send a process Ctrl-C")
	}
	// The first rows fill the output's buffer; then the query goes on for ever without another.
	cmd := command(queriedFolder(t), "sql",
		`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n WHERE i < 1500`)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	bufio.NewReader(out).ReadByte()
	cmd.Process.Signal(os.Interrupt)
	cmd.Wait()
	if cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v", cmd.ProcessState)
	}
}

func TestADatabaseInAReadOnlyFolder(t *testing.T) {
	// A mount binds root too, unlike permissions.
	unshare := testkit.Program(t, "unshare")
	if err := process(unshare, "-rm", "true").Run(); err != nil {
		testkit.Lack(t, "needs a mount namespace: "+err.Error())
	}
	dir := queriedFolder(t)
	out := filepath.Join(t.TempDir(), "out.db")
	got := otherProgram(t, dir, unshare, "-rm", "sh", "-ec", `mount --bind -o ro "$1" "$1"; cd "$1"
		tracker export "$2" >/dev/null
		tracker sql 'SELECT count(DISTINCT run_id) AS n FROM iterates'
		tracker rm grid || echo "status $?"`, "sh", dir, out)
	if want := " n\n27\nstatus 2\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

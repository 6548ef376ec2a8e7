//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tracker/db/dbtest"
)

func sweepOf(method string) string {
	return "seeds = 4\nconfirm = 0\n" + twelveRows + "[[sweep]]\nmethods = '" + method + "'\neta = [0.01, 0.1]\n"
}

func TestAGridKeepsItsRunsAndItsTableWhileAnEditRuns(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", sweepOf("saga"))
	tracker(t, dir, "run", "grid.toml", "--shard", "0/2", "--db", "tracker.db")
	// The first version waits for one run that the test holds.
	w, release := working(t, dir), pretendOwner(t, dir)
	dbtest.Must(
		w.db.Exec(`INSERT INTO claims SELECT max(id), 1000 FROM planned_runs WHERE id NOT IN (SELECT id FROM runs)`))
	var stdout, stderr bytes.Buffer
	first := command(dir, "run", "grid.toml")
	first.Stdout, first.Stderr = &stdout, &stderr
	dbtest.Check(first.Start())
	defer first.Process.Kill()
	await(t, "the other runs", func() bool { return w.number(`SELECT count(*) FROM runs`) == 7 })

	writeFile(t, dir, "grid.toml", sweepOf("svrg"))
	if got := tracker(t, dir, "run", "grid.toml").stdout; !strings.Contains(got, "svrg") || strings.Contains(got, "saga") {
		t.Errorf("the edit's table is:\n%s", got)
	}
	tracker(t, dir, "rm", "grid", "--unused")
	wantRefusal(t, dir, "is running", "rm", "grid-before-edit")
	release()
	if err := first.Wait(); err != nil || !strings.Contains(stdout.String(), "saga") ||
		strings.Contains(stdout.String(), "svrg") {
		t.Errorf("the first version ended with %v:\n%s%s", err, &stderr, &stdout)
	}
	wantNumbers(t, w, map[string]float64{`SELECT count(*) FROM runs`: 8, `SELECT count(*) FROM experiments`: 0})
}

func TestRunsRemovedWhileAGridStartsAreComputedAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", sweepOf("sgd"))
	tracker(t, dir, "run", "grid.toml")
	// A removal commits after the plan has seen the runs, and before the grid can hold them.
	w := working(t, dir)
	removal := dbtest.Must(w.db.Begin())
	dbtest.Must(
		removal.Exec(`DELETE FROM experiments; DELETE FROM members; DELETE FROM planned_runs; DELETE FROM summaries;
		DELETE FROM chunks; UPDATE changes SET removals = removals + 1`))
	cmd := command(dir, "run", "grid.toml")
	stderr := dbtest.Must(cmd.StderrPipe())
	dbtest.Check(cmd.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "Nothing to compute") {
			dbtest.Check(removal.Commit())
		}
	}
	dbtest.Check(cmd.Wait())
	wantNumbers(t, w, map[string]float64{`SELECT count(*) FROM runs WHERE id > 8`: 8})
}

func TestALinkNeverOpensAnotherRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "first.toml", sweepOf("sgd"))
	writeFile(t, dir, "second.toml", strings.Replace(sweepOf("saga"), "seeds = 4", "seeds = 60", 1))
	tracker(t, dir, "run", "first.toml")
	tracker(t, dir, "rm", "first")
	tracker(t, dir, "run", "second.toml")
	address, r := serving(t, dir, "serve"), exported(t, dir)
	wantNumbers(t, r, map[string]float64{`SELECT min(id) FROM runs`: 9, `SELECT min(id) FROM problems`: 2})
	var key string
	dbtest.Check(r.db.QueryRow(`SELECT key FROM runs WHERE key GLOB '[1-9][0-9][0-9][0-9]*[a-f]*'`).Scan(&key))
	for page, want := range map[string]int{"runs/8": 404, "runs/9": 200, "runs/" + key[:4]: 404, "runs/" + key[:31]: 200} {
		if status, _ := fetchPage(address, page); status != want {
			t.Errorf("%s has status %d, want %d", page, status, want)
		}
	}
	wantRefusal(t, dir, "there is no run", "replay", "8")
	wantRefusal(t, dir, "there is no run", "replay", key[:4])
}

func TestEachExperimentsPagesTellOfItsOwnFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "raw.csv", "bill,mass,y\n1,2,3\n2,NA,1\n3,1,4\n0,1,2\n")
	writeFile(t, dir, "clean.csv", "beak,mass,y\n1,2,3\n3,1,4\n0,1,2\n")
	for _, name := range []string{"raw", "clean"} {
		const grid = "[[problem]]\nmodel = 'linear'\ndata = '%s.csv'\ntarget = 'y'\n[[sweep]]\nmethods = 'gd'\n"
		writeFile(t, dir, name+".toml", fmt.Sprintf(grid, name))
		tracker(t, dir, "run", name+".toml")
	}
	address := serving(t, dir, "serve")
	for own, other := range map[string]string{"raw": "clean", "clean": "raw"} {
		for _, page := range []string{"setup", "runs/1"} {
			_, text := fetchPage(address, page+"?experiment="+own)
			if !strings.Contains(text, own+".csv") || strings.Contains(text, other+".csv") {
				t.Errorf("%s of %s does not name its own file alone", page, own)
			}
		}
		if _, text := fetchPage(address, "runs?experiment="+own); !strings.Contains(text, "/runs/1?experiment="+own) {
			t.Errorf("the runs of %s link to another experiment", own)
		}
	}
}

func TestAFullDiskLeavesTheOldFilesWhole(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", strings.Replace(sweepOf("sgd"), "features = 3", "features = 100\nl2 = 0.1", 1))
	tracker(t, dir, "run", "grid.toml")
	for _, call := range []string{
		"report a.html", "figure heatmap a.pdf", "replay 1 --force --weights weights.csv",
		"export --force a.npz", "export --force a.sqlite", "export --force a.parquet", "export --force a.csv",
	} {
		name := call[strings.LastIndex(call, " ")+1:]
		writeFile(t, dir, name, "old")
		cmd := process("sh", "-c", "ulimit -f 1; exec tracker "+call+" --db tracker.db")
		cmd.Dir = dir
		if r := finish(t, cmd); r.status == 0 || !strings.Contains(r.stderr, name+": file too large") {
			t.Errorf("%s gave status %d: %s", call, r.status, r.stderr)
		}
		if got := readText(t, filepath.Join(dir, name)); got != "old" {
			t.Errorf("%s left %d bytes", call, len(got))
		}
	}
	for _, entry := range dbtest.Must(os.ReadDir(dir)) {
		if strings.HasPrefix(entry.Name(), ".") {
			t.Errorf("%s was left", entry.Name())
		}
	}
}

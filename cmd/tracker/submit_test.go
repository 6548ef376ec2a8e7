package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const submittedGrid = `iterations = 200
seeds = 2

[[problem]]
model = "linear"
data = "points.libsvm"
l2 = 0.01

[[sweep]]
methods = ["sgdm", "sppam", "katyusha"]
eta = { log = [1e-3, 1], count = 4 }
beta = [0, 0.5]
`

func TestSubmitAgainAfterACancelledTask(t *testing.T) {
	startCluster(t)
	dir := filepath.Join(t.TempDir(), "it's 100%j $HOME")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	writeFile(t, dir, "points.libsvm", "1 1:1 2:0.5\n-1 1:0.25 2:2\n3 1:-1\n")
	writeFile(t, dir, "study.toml", submittedGrid)
	submit := func(options ...string) (array string, r result) {
		r = tracker(t, dir, append([]string{"submit", "study.toml", "--shards", "3", "--"}, options...)...)
		return regexp.MustCompile(`\d+`).FindString(r.stdout), r
	}
	ask := func(database, query string) string {
		return tracker(t, dir, "sql", "--db", database, "--format", "csv", query).stdout
	}
	inFolder := func(name string) string {
		found, _ := filepath.Glob(filepath.Join(dir, "tracker.db.shards", "*", name))
		if len(found) != 1 {
			t.Fatalf("want one %s, found %q", name, found)
		}
		return found[0]
	}
	partition := func(state string) { askSlurm(t, "scontrol", "update", "PartitionName=main", "State="+state) }
	const countRuns = "SELECT count(*) FROM runs"

	// While the partition is down, one task is cancelled and the grid is edited under the others.
	partition("DOWN")
	array, _ := submit("--time=5")
	askSlurm(t, "scancel", array+"_1")
	writeFile(t, dir, "study.toml", "half an edit")
	partition("UP")
	awaitEmptyQueue(t)
	if log, _ := os.ReadFile(inFolder("merge.log")); !strings.Contains(string(log), "runs missing") {
		t.Errorf("the merge does not speak of missing runs:\n%s", log)
	}
	if got := ask("tracker.db", "SELECT count(*) BETWEEN 1 AND 47 AS some FROM runs"); got != "some\n1\n" {
		t.Fatalf("two of three shards gave %s", ask("tracker.db", countRuns))
	}

	// Without the shards, only the main database says what is done. A submission made while another
	// is queued waits for it.
	if err := os.RemoveAll(filepath.Join(dir, "tracker.db.shards")); err != nil {
		t.Fatal(err)
	}
	writeFile(t, dir, "study.toml", submittedGrid)
	partition("DOWN")
	submit()
	if _, r := submit(); !strings.Contains(r.stderr, "It starts after job") {
		t.Errorf("the second submission did not wait for the first:\n%s", r.stderr)
	}
	partition("UP")
	awaitEmptyQueue(t)
	for _, done := range []string{"shard-0-of-3.db", "shard-2-of-3.db"} {
		if got := ask(inFolder(done), countRuns); got != "count(*)\n0\n" {
			t.Errorf("%s computed runs again: %s", done, got)
		}
	}

	tracker(t, dir, "run", "study.toml", "--db", "alone.db")
	for _, query := range []string{
		"SELECT name, grid, count(*) FROM experiments JOIN experiment_runs ON id = experiment_id",
		"SELECT key, outcome, iteration, gap, batch_loss, squared_distance FROM runs JOIN iterates ON id = run_id ORDER BY key, iteration",
	} {
		if got, want := ask("tracker.db", query), ask("alone.db", query); got != want {
			t.Errorf("%s\nthe cluster gave\n%.500s\nand one process\n%.500s", query, got, want)
		}
	}
}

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

func TestOnACluster(t *testing.T) {
	startCluster(t)
	t.Run("a later submission waits", testALaterSubmissionWaits)
	t.Run("submit again after a cancelled task", testSubmitAgainAfterACancelledTask)
}

func testALaterSubmissionWaits(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", gridFor("model = \"quadratic\"\nfeatures = 2"))
	start := func(shards string, options ...string) *watched {
		cmd := command(dir, append([]string{
			"submit", "grid.toml", "--shards", shards, "--", "--partition=unseen",
		}, options...)...)
		cmd.Env = append(cmd.Env, "SQUEUE_STATES=RUNNING", "SQUEUE_PARTITION=main",
			"SQUEUE_NAMES=none", "SBATCH_ARRAY_INX=0-3")
		return watch(t, cmd)
	}
	jobs := func(submission *watched) (array, merge string) {
		return submission.await(`Job (\d+) computes`), submission.await(`Job (\d+) merges`)
	}
	conditions := func(job string) string {
		return askSlurm(t, "squeue", "--all", "--noheader", "--format=%E", "--jobs="+job)
	}
	waits := func(job, earlier string) bool {
		return regexp.MustCompile(`afterany:` + earlier + `\D`).MatchString(conditions(job))
	}

	one, other := start("2"), start("2")
	first, firstMerge := jobs(one)
	second, secondMerge := jobs(other)
	if waits(first, second) {
		first, second = second, first
	}
	if !waits(second, first) {
		t.Errorf("of two submissions at once, neither waits: %s", conditions(first+","+second))
	}
	if tasks := askSlurm(t, "squeue", "--all", "--noheader", "--format=%K", "--jobs="+firstMerge); tasks != "N/A\n" {
		t.Errorf("the merge is an array: %s", tasks)
	}
	askSlurm(t, "scancel", firstMerge, secondMerge, second)
	third, _ := jobs(start("2", "-d", "singleton"))
	if !waits(third, first) || !strings.Contains(conditions(third), "singleton") {
		t.Errorf("with only job %s left, the next waits for %s", first, conditions(third))
	}
	if refused := start("11"); refused.status() != 2 || !strings.Contains(refused.String(), "MaxArraySize") {
		t.Errorf("too many shards gave:\n%s", refused)
	}
	t.Setenv("SBATCH_WAIT", "1")
	waiting := start("2", "--job-name=waited")
	waiting.await(`Job \d+ computes`)
	await(t, "the merge is queued too", func() bool {
		return askSlurm(t, "squeue", "--all", "--noheader", "--format=%j", "--name=waited") == "waited\nwaited\n"
	})
	askSlurm(t, "scancel", "--partition=unseen")
	awaitEmptyQueue(t)
}

func testSubmitAgainAfterACancelledTask(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's 100%j $HOME")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	writeFile(t, dir, "points.libsvm", "1 1:1 2:0.5\n-1 1:0.25 2:2\n3 1:-1\n")
	writeStudy := func() {
		writeFile(t, dir, "study.toml", submittedGrid+"[[method]]\nfile = 'mine.toml'\n")
		writeFile(t, dir, "mine.toml", "name = 'sgdm'\nstep = 'm = beta * m + gradient(x); x = x - eta * m'\n")
	}
	writeStudy()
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
	writeFile(t, dir, "mine.toml", "half an edit")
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
	writeStudy()
	partition("DOWN")
	submit()
	if _, r := submit(); !strings.Contains(r.stderr, "It starts after job") {
		t.Errorf("the second submission did not wait for the first:\n%s", r.stderr)
	}
	partition("UP")
	awaitEmptyQueue(t)
	if log, _ := os.ReadFile(inFolder("merge.log")); !strings.Contains(string(log), "Confirmed: each setting") {
		t.Errorf("the merge does not give the confirmed answer:\n%s", log)
	}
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

func TestIfCompleteNeitherComputesNorUndoesAnEdit(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "points.libsvm", "1 1:1 2:0.5\n-1 1:0.25 2:2\n3 1:-1\n")
	writeFile(t, dir, "copy.toml", submittedGrid)
	writeFile(t, dir, "study.toml", submittedGrid)
	expect := func(words string) {
		t.Helper()
		const state = "SELECT grid, (SELECT count(*) FROM runs) FROM experiments"
		before := tracker(t, dir, "sql", "--format", "csv", state).stdout
		r := tracker(t, dir, "run", "copy.toml", "--as", "study.toml", "--if-complete")
		if !strings.Contains(r.stdout+r.stderr, words) || tracker(t, dir, "sql", "--format", "csv", state).stdout != before {
			t.Errorf("want %q and no change, got:\n%s%s", words, r.stderr, r.stdout)
		}
	}
	tracker(t, dir, "run", "study.toml", "--shard", "0/2", "--db", "tracker.db")
	expect("runs are missing")
	tracker(t, dir, "run", "study.toml")
	expect("Confirmed: each setting")
	writeFile(t, dir, "study.toml", strings.Replace(submittedGrid, "seeds = 2", "seeds = 3", 1))
	tracker(t, dir, "run", "study.toml")
	expect("another version")
}

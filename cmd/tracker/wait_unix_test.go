//go:build unix

package main

import (
	"database/sql"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// lockDatabase runs statements on tracker.db as another program would, and keeps their locks until release.
func lockDatabase(t *testing.T, dir, statements string) (release func()) {
	t.Helper()
	pool, err := sql.Open("sqlite", filepath.Join(dir, "tracker.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { pool.Close() })
	if _, err := pool.Exec("PRAGMA busy_timeout = 30000;" + statements); err != nil {
		t.Fatal(err)
	}
	return func() { pool.Close() }
}

func TestALongWaitIsExplainedAndCanBeEnded(t *testing.T) {
	t.Parallel()
	grid := gridFor("model = \"quadratic\"\nfeatures = 2")
	var interrupted, patient []*watched
	var releases []func()
	for lock, calls := range map[string][][]string{
		"BEGIN IMMEDIATE": {{"run", "grid.toml"}, {"merge", "other.db"}, {"rm", "--unused"}},
		"PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE": {{"list"}, {"sql", "SELECT 1"}, {"export", "runs.csv"}},
	} {
		dir := t.TempDir()
		writeFile(t, dir, "grid.toml", grid)
		tracker(t, dir, "run", "grid.toml")
		tracker(t, dir, "run", "grid.toml", "--db", "other.db")
		releases = append(releases, lockDatabase(t, dir, lock))
		for _, call := range calls {
			interrupted = append(interrupted, watch(t, command(dir, call...)))
			patient = append(patient, watch(t, command(dir, call...)))
		}
	}
	for _, waiting := range interrupted {
		waiting.await("tracker.db is locked. Waiting for another process")
		if status := waiting.interrupt(); status != 130 {
			t.Errorf("%q: exit status %d after Ctrl-C", waiting.cmd.Args, status)
		}
	}
	for _, release := range releases {
		release()
	}
	for _, waiting := range patient {
		if status := waiting.status(); status != 0 {
			t.Errorf("%q: exit status %d once the lock was gone\n%s", waiting.cmd.Args, status, waiting)
		}
	}
}

func TestCtrlCEndsAGridWhoseResultsCannotBeStored(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", `iterations = 1_000_000
seeds = 1
[[problem]]
model = "linear"
rows = 100
features = 4
[[sweep]]
methods = "sgd"
eta = { log = [1e-3, 1e-1], count = 16 }`)
	run := watch(t, command(dir, "run", "grid.toml", "--jobs", "1"))
	// Once the runs are under way, the lock lets their results fill the queue.
	await(t, "results are being stored", func() bool {
		log, err := os.Stat(filepath.Join(dir, "tracker.db-wal"))
		return err == nil && log.Size() > 4<<20
	})
	lockDatabase(t, dir, "BEGIN IMMEDIATE")
	run.await("tracker.db is locked")
	if status := run.interrupt(); status != 130 {
		t.Errorf("exit status %d\n%s", status, run)
	}
}

func TestSubmitDoesNotWaitForTheReportToClose(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", gridFor("model = \"quadratic\"\nfeatures = 2"))
	tracker(t, dir, "run", "grid.toml")
	serve := command(dir, "serve", "--ingest", "--addr", "127.0.0.1:0")
	serve.Env = append(serve.Env, "MLFLOW_TRACKING_TOKEN=unused")
	server := watch(t, serve)
	origin := server.await(`Report: (http://[^/]+)`)
	token := server.await(`token=(\w+)\n`)
	poll := func() {
		request, _ := http.NewRequest(http.MethodGet, origin+"/overview", nil)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		if err != nil || response.Body.Close() != nil || response.StatusCode != 200 {
			t.Fatalf("the report gave %v, %v", response, err)
		}
	}
	poll()

	if err := os.WriteFile(filepath.Join(dir, "sbatch"), []byte("#!/bin/sh\necho 7"), 0o755); err != nil {
		t.Fatal(err)
	}
	cmd := command(dir, "submit", "grid.toml", "--shards", "2")
	cmd.Env = append(cmd.Env, "PATH="+dir)
	submit := watch(t, cmd)
	for deadline, ended := time.Now().Add(time.Minute), false; !ended && time.Now().Before(deadline); poll() {
		select {
		case <-submit.ended:
			ended = true
		case <-time.After(500 * time.Millisecond):
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "tracker.db-shm")); submit.status() != 0 || err == nil {
		t.Errorf("the jobs would meet a WAL (%v):\n%s", err, submit)
	}
}

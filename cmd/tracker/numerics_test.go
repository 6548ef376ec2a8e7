package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npz"
)

// withOldRuns returns a folder whose database has 32 runs that numerics version 1 computed.
func withOldRuns(t *testing.T) string { return withDatabase(t, "numerics-1.db.gz") }

// withDatabase returns a folder whose tracker.db is a packed file of testdata.
func withDatabase(t *testing.T, name string) string {
	packed, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	database, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	writeFile(t, dir, "tracker.db", string(database))
	return dir
}

func TestRunsOfAnotherNumericsVersionReplayToRounding(t *testing.T) {
	dir := withOldRuns(t)
	var key, problem string
	replayed := 0
	exported(t, dir).each(`SELECT key, problem FROM runs`, func() {
		replayed++
		if problem == "held-out" {
			wantRefusal(t, dir, "held out other rows", "replay", key)
			return
		}
		said := tracker(t, dir, "replay", key).stdout
		if !strings.Contains(said, "Numerics version 1 made") ||
			strings.Contains(said, "intercept started at 0") == (problem == "sparse") {
			t.Errorf("the replay of a run on %s says: %s", problem, said)
		}
	}, &key, &problem)
	if replayed != 32 {
		t.Errorf("replayed %d runs, want 32", replayed)
	}
}

func TestAnOldProblemKeepsItsMeaning(t *testing.T) {
	dir := withOldRuns(t)
	tracker(t, dir, "replay", "1", "--weights", "weights.csv")
	weights, _ := os.ReadFile(filepath.Join(dir, "weights.csv"))
	_, written, _ := strings.Cut(strings.TrimSpace(string(weights)), "intercept,")
	const thenWritten = -0.05353827011634831
	if got := parse(t, written); !(math.Abs(got-thenWritten) < 1e-12) {
		t.Errorf("the intercept is %v, want %v", got, thenWritten)
	}

	tracker(t, dir, "export", "linear.npz", "--problem", "linear")
	arrays, err := npz.Open(filepath.Join(dir, "linear.npz"))
	if err != nil {
		t.Fatal(err)
	}
	defer arrays.Close()
	var start []float64
	var best float64
	if arrays.Read("start.npy", &start) != nil || arrays.Read("optimal_objective.npy", &best) != nil {
		t.Fatal("the export has only", arrays.Keys())
	}
	want := exported(t, dir).number(`SELECT optimal_objective FROM problems WHERE name = 'linear'`)
	if start[6] != 0 || !(math.Abs(best-want) < 1e-14) {
		t.Errorf("it starts at %v with F* = %v, want 0 and %v", start, best, want)
	}
}

func TestAGridRunAgainKeepsNoRunOfAnotherVersion(t *testing.T) {
	dir := withOldRuns(t)
	before := exported(t, dir)
	var grid string
	before.each(`SELECT grid FROM experiments`, func() { writeFile(t, dir, "grid.toml", grid) }, &grid)
	tracker(t, dir, "run", "grid.toml")
	old := before.fingerprints()
	now := exported(t, dir, "--experiment", "grid").fingerprints()
	for key := range now {
		if _, kept := old[key]; kept {
			t.Errorf("run %s was kept", key)
		}
	}
	if len(now) != len(old) {
		t.Errorf("the experiment has %d runs, want %d", len(now), len(old))
	}
}

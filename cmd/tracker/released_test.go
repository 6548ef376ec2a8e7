package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"runtime"
	"testing"
)

// A change to any bit of a built-in method would have users compute their grids again, and could not
// replay their runs. The database is from the first release, and has every kind of step.
func TestRunsOfTheFirstReleaseReplay(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the runs were made on amd64, and Go's exp and log round differently elsewhere")
	}
	packed, err := os.ReadFile("testdata/first-release.db.gz")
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
	dir, key, replayed := t.TempDir(), "", 0
	writeFile(t, dir, "tracker.db", string(database))
	exported(t, dir).each(`SELECT key FROM runs`, func() {
		tracker(t, dir, "replay", key)
		replayed++
	}, &key)
	if replayed != 64 {
		t.Errorf("replayed %d runs, want 64", replayed)
	}
}

package db_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tracker/db"
	"tracker/db/dbtest"
	"tracker/migrations"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

func folderContents(folder string) map[string]string {
	files := map[string]string{}
	for _, entry := range must(os.ReadDir(folder)) {
		files[entry.Name()] = string(must(os.ReadFile(filepath.Join(folder, entry.Name()))))
	}
	return files
}

func TestOtherFilesAreRefusedUntouched(t *testing.T) {
	const foreign = "not a tracker database"
	text := func(content string) func(string) {
		return func(path string) { check(os.WriteFile(path, []byte(content), 0o644)) }
	}
	for name, c := range map[string]struct {
		make    func(path string)
		message string
	}{
		"text":     {text(strings.Repeat("a,b\n1,2\n", 100)), foreign},
		"one byte": {text("x"), foreign},
		"SQLite":   {func(path string) { tamper(path, `CREATE TABLE runs (x)`) }, foreign},
		"WAL":      {func(path string) { tamper(path, `PRAGMA journal_mode = WAL; CREATE TABLE runs (x)`) }, foreign},
		"newer": {func(path string) {
			check(dbtest.CreateAt(t, path).Close())
			tamper(path, `PRAGMA user_version = 999`)
		}, "newer release"},
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, "tracker.db")
		c.make(path)
		before := folderContents(folder)
		_, openErr := db.Open(t.Context(), path)
		_, createErr := db.Create(t.Context(), path)
		for _, err := range []error{openErr, createErr} {
			if !mistake.Is(err) || !strings.Contains(err.Error(), c.message) {
				t.Errorf("%s: %v", name, err)
			}
		}
		same(t, name, folderContents(folder), before)
	}
}

func TestAMissingOrEmptyFileIsNoDatabase(t *testing.T) {
	folder := t.TempDir()
	check(os.WriteFile(filepath.Join(folder, "empty.db"), nil, 0o644))
	for _, name := range []string{"missing.db", "empty.db"} {
		if _, err := db.Edit(t.Context(), filepath.Join(folder, name)); !errors.Is(err, fs.ErrNotExist) || !mistake.Is(err) {
			t.Errorf("%s: %v", name, err)
		}
	}
	same(t, "files", folderContents(folder), map[string]string{"empty.db": ""})
}

func TestAPathStaysText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "η 50%25 #1 &mode=ro.db")
	d := dbtest.CreateAt(t, path)
	dbtest.Store(t, d, "first", dbtest.Runs(0, 1), 10)
	same(t, "iterates", query(t, d, `SELECT count(*) FROM iterates`), "11")
	same(t, "exists", fileSize(path) > 0, true)
}

func TestANetworkFileSystemGetsNoWAL(t *testing.T) {
	d := filled(t, 2, 10)
	check(d.Close())
	db.PretendNetwork(t)
	d = dbtest.CreateAt(t, d.Path())
	same(t, "computed", dbtest.Store(t, d, "first", dbtest.Runs(0, 4), 10), 2)
	same(t, "iterates", query(t, d, `SELECT count(*) FROM iterates`), "44")
	same(t, "files", must(filepath.Glob(d.Path()+"*")), []string{d.Path()})
}

var freeze = flag.Bool("freeze", false, "write the test database of the newest format, as each release must")

// sample has a long run, runs without a seed or momentum, a shared, an unused and a half-written one.
func sample(t *testing.T) *db.DB {
	d, runs := halfDone(t)
	more := dbtest.Runs(1, 5)
	more[0].Seed = record.NoSeed
	more[0].Batch = 0
	more[0].Beta = math.NaN()
	dbtest.Store(t, d, "second", more, 10)
	dbtest.Store(t, d, "second", more[:3], 10)
	dbtest.Compute(t, dbtest.Begin(t, d, "first", append(runs, more[0])), more[:1], 10)
	dbtest.Store(t, d, "long", dbtest.Runs(5, 6), 300)
	return d
}

func TestEveryFormatIsStillRead(t *testing.T) {
	want := sample(t)
	newest := len(migrations.Scripts())
	frozen := func(format int) string { return fmt.Sprintf("testdata/format-%d.db.gz", format) }
	values := contents(t, want)
	if *freeze {
		check(want.Close())
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		must(w.Write(must(os.ReadFile(want.Path()))))
		check(w.Close())
		check(os.WriteFile(frozen(newest), packed.Bytes(), 0o644))
	}
	for format := 1; format <= newest; format++ {
		path := filepath.Join(t.TempDir(), "it's 50%.db")
		packed, err := os.ReadFile(frozen(format))
		if format == newest && errors.Is(err, fs.ErrNotExist) {
			break // it is not released yet
		}
		check(err)
		check(os.WriteFile(path, must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))), 0o644))
		before := folderContents(filepath.Dir(path))
		d := must(db.Open(t.Context(), path))
		same(t, "values", contents(t, d), values)
		same(t, "provenance", must(d.Run(t.Context(), "2")).Provenance, dbtest.By)
		same(t, "outline", must(d.Series(t.Context(), 6, record.BatchLoss, db.Window{Buckets: 1})).Iterations,
			[]int64{1, 300})
		check(d.Close())
		same(t, "untouched by reading", maps.Equal(folderContents(filepath.Dir(path)), before), true)
		d = dbtest.CreateAt(t, path)
		same(t, "values once upgraded", contents(t, d), values)
		runs := dbtest.Runs(0, 1)
		claims := must(dbtest.Begin(t, d, "first", runs).Claim(t.Context(), dbtest.KeysOf(runs)))
		same(t, "checkpoint", string(claims[0].Checkpoint.State), "the state at iterate nine")
	}
}

package db_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tracker/db"
	"tracker/db/dbtest"
	"tracker/runner/outside"
	"tracker/runner/record"
)

// mixedSweep has the runs that the first release logged into testdata/outside-format-1.db.gz.
func mixedSweep() []outside.Run {
	type series = map[string][]float64
	runs := []outside.Run{
		dbtest.Logged("parent", outside.Finished, "optimizer=adam", series{"best_loss": {0.001}}),
		dbtest.Logged("good", outside.Finished, "optimizer.lr=0.01", series{"loss": {2, 1, 0.5}, "val_acc": {0.1, 0.8, 0.9}}),
		dbtest.Logged("chance", outside.Finished, "lr=1", series{"loss": {2, 2, 2}, "val_acc": {0.1, 0.11, 0.1}}),
		dbtest.Logged("blown", outside.Finished, "lr=10", series{"loss": {2, 5e49}}),
		dbtest.Logged("failed", outside.Failed, "lr=0.1", series{"loss": {2, 1.5}, "val_acc": {0.1, 0.5}}),
		dbtest.Logged("running", outside.Running, "lr=0.2", series{"loss": {2, 1.25}, "val_acc": {0.1, 0.6}}),
		dbtest.Logged("merged", outside.Finished, "optimizer=lion lr=0.5 seed=3 batch_size=8 width=16",
			series{"loss": {2, 1, 0.25}, "val_acc": {0.2, 0.7, 0.8}}),
	}
	for i := 1; i <= 3; i++ {
		runs[i].Tags = append(runs[i].Tags, outside.Label{Key: outside.ParentTag, Value: runs[0].Key.String()})
	}
	return runs
}

// results is all that follows from the logs, without ids.
func results(t *testing.T, d *db.DB) (all []string) {
	for _, text := range []string{
		`method, eta, batch, seed, settings, outcome, iterations, final_objective FROM runs`,
		`eta, iteration, objective FROM runs JOIN iterates ON run_id = id`,
		`eta, name, step, value FROM runs JOIN metrics ON run_id = id`,
		`eta, name, count, first, last, lowest, lowest_step, highest, highest_step, rises FROM runs JOIN series_summaries ON run_id = id`,
	} {
		all = append(all, strings.Split(query(t, d, `SELECT `+text+` ORDER BY 1, 2, 3`), "; ")...)
	}
	return all
}

func TestOutsideRunsComeOutAlikeInAnyOrder(t *testing.T) {
	ctx := t.Context()
	d := dbtest.Create(t)
	runs := mixedSweep()
	same(t, "stored", must(d.StoreOutsideRuns(ctx, runs)), db.Stored{Added: 7})
	same(t, "outcomes",
		query(t, d, `SELECT name, method, outcome, final_objective FROM runs JOIN logged_runs ON run_id = id`),
		"parent adam parent <nil>; good adam stable 0.5; chance adam untrained 2; blown adam diverged 5e+49; "+
			"failed outside failed <nil>; running outside abandoned <nil>; merged lion stable 0.25")
	e := must(d.Experiment(ctx, "sweep"))
	same(t, "counts", fmt.Sprint(e.Runs, e.Finished, e.Unfinished, " ", e.State()), "7 5 1 failed, 1 abandoned incomplete")
	same(t, "metric", must(d.DecidingMetric(ctx, e.ID)), outside.Metric{Name: "val_acc", Highest: true})
	same(t, "extent", must(d.Extents(ctx, []*db.Run{&must(d.Runs(ctx, e.ID))[2]}, "val_acc")),
		[]db.Extent{{Last: 0.1, Lowest: 0.1, Highest: 0.11}})
	same(t, "series", must(d.LoggedSeries(ctx, e.ID)), []string{"best_loss", "loss", "val_acc"})
	same(t, "as Go reads it", must(d.Runs(ctx, e.ID))[5].Outcome, record.Abandoned)
	same(t, "its parent", must(d.LoggedRuns(ctx, e.ID))[2].ParentID, 1)

	random := rand.New(rand.NewPCG(1, 2))
	for range 4 {
		other := dbtest.Create(t)
		for _, i := range random.Perm(len(runs)) {
			must(other.StoreOutsideRuns(ctx, runs[i:i+1]))
		}
		same(t, "results", results(t, other), results(t, d))
	}
}

func TestStoringAnOutsideRunAgainKeepsTheLater(t *testing.T) {
	ctx := t.Context()
	d := dbtest.Create(t)
	runs := mixedSweep()
	must(d.StoreOutsideRuns(ctx, runs))
	before := contents(t, d)
	same(t, "again", must(d.StoreOutsideRuns(ctx, append(runs, runs[0]))), db.Stored{Known: 8})
	same(t, "contents", contents(t, d), before)

	later := dbtest.Logged("running", outside.Finished, "lr=0.2", map[string][]float64{"loss": {2, 1.25, 1}})
	later.End = 2e12
	same(t, "a later state", must(d.StoreOutsideRuns(ctx, []outside.Run{later})), db.Stored{Replaced: 1})
	same(t, "an earlier one", must(d.StoreOutsideRuns(ctx, runs)), db.Stored{Known: 7})
	same(t, "the run", query(t, d, `SELECT id, outcome, final_objective FROM runs WHERE eta = 0.2`), "6 stable 1")
}

func TestAnAbandonedRunThatWritesIsRunning(t *testing.T) {
	ctx := t.Context()
	d := dbtest.Create(t)
	run := mixedSweep()[5]
	run.Heard = time.Now().Add(-31 * time.Minute).UnixMilli()
	must(d.CreateOutsideRun(ctx, run))
	same(t, "silent", query(t, d, `SELECT outcome FROM runs`), "abandoned")
	for step := range int64(300) {
		value := outside.Value{Series: "loss", Step: 2 + step, Number: 1}
		check(d.ChangeOutsideRun(ctx, run.Key, outside.Change{Log: outside.Log{Values: []outside.Value{value}}}))
	}
	same(t, "live", query(t, d, `SELECT outcome, count(objective) FROM runs JOIN iterates ON run_id = id`), "running 302")
	check(d.RefreshOutsideRuns(ctx))
	same(t, "refreshed", query(t, d, `SELECT iterations, count, (SELECT count(*) FROM outside_batches)
		FROM runs JOIN series_summaries ON run_id = id WHERE name = 'loss'`), "301 302 2")
	var values []float64
	check(d.EachStretch(ctx, must(d.Runs(ctx, 1)), "val_acc",
		func(_ int, _ []record.Tick, more []float64) { values = append(values, more...) }))
	same(t, "stretches", values, []float64{0.1, 0.6})
}

func TestAParentIsRunningWhileItsChildrenAre(t *testing.T) {
	d, runs := dbtest.Create(t), mixedSweep()[:2]
	runs[0].Status = outside.Running
	runs[1].Heard = time.Now().UnixMilli()
	must(d.StoreOutsideRuns(t.Context(), runs))
	same(t, "statuses", query(t, d, `SELECT status FROM logged_runs ORDER BY run_id`), "running; finished")
}

func TestOldOutsideRunsAreAsIfLoggedNow(t *testing.T) {
	now := dbtest.Create(t)
	must(now.StoreOutsideRuns(t.Context(), mixedSweep()))
	path := filepath.Join(t.TempDir(), "old.db")
	packed := must(os.ReadFile("testdata/outside-format-1.db.gz"))
	check(os.WriteFile(path, must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))), 0o644))

	unchanged := must(db.Open(t.Context(), path))
	merged := dbtest.Create(t)
	same(t, "read as it is", results(t, unchanged), results(t, now))
	same(t, "copied", merge(t, merged, unchanged).Copied, 7)
	check(unchanged.Close())
	same(t, "merged", results(t, merged), results(t, now))
	same(t, "upgraded", results(t, dbtest.CreateAt(t, path)), results(t, now))
}

func TestMergeAndRemoveTakeArtifactsAlong(t *testing.T) {
	ctx := t.Context()
	other := dbtest.Create(t)
	d := dbtest.Create(t)
	runs := mixedSweep()
	files := func(d *db.DB) (texts []string) {
		for _, path := range must(filepath.Glob(filepath.Join(d.ArtifactFolder(), "[0-9a-f]*"))) {
			texts = append(texts, string(must(os.ReadFile(path))))
		}
		return slices.Sorted(slices.Values(texts))
	}
	must(other.StoreOutsideRuns(ctx, runs))
	check(other.ChangeExperiment(ctx, "sweep", db.ExperimentChange{
		Tags: []outside.Label{{Key: outside.Eta.Tag(), Value: "width"}},
	}))
	model := must(other.CreateModel(ctx, "sweep", outside.Model{ID: "m-1", Name: "net", Run: runs[1].Key.String()}))
	check(other.StoreArtifact(ctx, model.ID, "weights", strings.NewReader("weights")))
	for _, text := range []string{"first", "second"} {
		check(other.StoreArtifact(ctx, runs[4].Key.String(), "log.txt", strings.NewReader(text)))
		merge(t, d, other)
		same(t, "files", [][]string{files(d), files(other)}, [][]string{{text, "weights"}, {text, "weights"}})
	}
	same(t, "contents",
		query(t, d, `SELECT run_id, path FROM artifacts UNION ALL SELECT id, eta FROM runs WHERE eta NOT NULL`),
		"5 log.txt; 2 net/m-1/weights; 7 16")
	same(t, "tags", query(t, d, `SELECT * FROM tags`), query(t, other, `SELECT * FROM tags`))

	check(os.RemoveAll(other.ArtifactFolder()))
	same(t, "notes", len(merge(t, dbtest.Create(t), other).Notes), 1)

	kept := dbtest.Logged("kept", outside.Finished, "", nil)
	kept.Experiment.Name = "another"
	must(d.StoreOutsideRuns(ctx, []outside.Run{kept}))
	check(d.StoreArtifact(ctx, kept.Key.String(), "copy", strings.NewReader("weights")))
	same(t, "removed", must(d.Remove(ctx, "sweep")).Runs, 7)
	same(t, "left", files(d), []string{"weights"})
}

// largeSweep has a million steps in all, with three series.
func largeSweep(count int) []outside.Run {
	runs := make([]outside.Run, count)
	curve := make([]float64, 1_000_000/count)
	for i := range runs {
		for step := range curve {
			curve[step] = math.Exp(-float64(step*i) / 1e6)
		}
		runs[i] = dbtest.Logged(fmt.Sprint(i), outside.Finished,
			fmt.Sprintf("optimizer=sgd lr=%d momentum=0.%d seed=%d", i/100, i/10%10, i%10),
			map[string][]float64{"loss": curve, "val_loss": curve, "seconds": curve})
	}
	return runs
}

func BenchmarkStoreOutsideRuns(b *testing.B) {
	for _, count := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			runs := largeSweep(count)
			for b.Loop() {
				must(dbtest.Create(b).StoreOutsideRuns(b.Context(), runs))
			}
		})
	}
}

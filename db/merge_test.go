package db_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"tracker/db"
	"tracker/db/dbtest"
	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

func merge(t *testing.T, into, from *db.DB) db.Merged {
	return must(into.Merge(t.Context(), from, func(float64) {}))
}

func TestMergedShardsEqualOneProcess(t *testing.T) {
	d, runs := dbtest.Create(t), dbtest.Runs(0, 12)
	for i := 3; i >= 0; i-- {
		shard := dbtest.Create(t)
		dbtest.Compute(t, dbtest.Begin(t, shard, "first", runs), runs[3*i:3*i+3], 300)
		same(t, "merged", merge(t, d, shard), db.Merged{Copied: 3, Experiments: []string{"first"}})
		same(t, "again", merge(t, d, shard), db.Merged{Known: 3, Experiments: []string{"first"}})
		e := must(d.Experiment(t.Context(), "first"))
		same(t, "missing", e.Runs-e.Finished, 3*i)
	}
	same(t, "values", contents(t, d), contents(t, filled(t, 12, 300)))
	same(t, "provenance", must(d.Run(t.Context(), "5")).Provenance, dbtest.By)
	same(t, "left to compute", dbtest.Store(t, d, "first", runs, 300), 0)
}

func TestMergeCopiesALongPlan(t *testing.T) {
	d := dbtest.Create(t)
	shard := dbtest.Create(t)
	runs := dbtest.Runs(0, 5000)
	dbtest.Compute(t, dbtest.Begin(t, shard, "first", runs), runs[4990:], 5)
	same(t, "copied", merge(t, d, shard).Copied, 10)
	same(t, "runs", must(d.Runs(t.Context(), 1)), must(shard.Runs(t.Context(), 1)))
}

func TestMergeKeepsOutRunsMeasuredFromAnotherOptimum(t *testing.T) {
	for _, c := range []struct {
		objective, weight float64
		copied            int
		note              string
	}{{1e-16, 0, 2, "by rounding"}, {0, 1e-14, 2, "by rounding"}, {1e-6, 0, 0, "left out"}, {0, 0.01, 0, "left out"}} {
		solved := dbtest.Problem
		solved.Optimum = slices.Clone(solved.Optimum)
		solved.OptimalObjective += c.objective
		solved.Optimum[0].Value += c.weight
		d := filled(t, 1, 10)
		other := dbtest.Create(t)
		runs := dbtest.Runs(0, 3)
		dbtest.Compute(t, must(other.Record(t.Context(), record.Experiment{Name: "second"},
			[]record.Problem{solved}, slices.Values(runs), dbtest.By)), runs, 10)
		if merged := merge(t, d, other); merged.Copied != c.copied || len(merged.Notes) != 1 ||
			!strings.Contains(merged.Notes[0], c.note) {
			t.Errorf("%+v: merged %+v", c, merged)
		}
		same(t, "left to compute", dbtest.Store(t, d, "second", runs, 10), 2-c.copied)
	}
}

func TestMergeSpreadsNoDamage(t *testing.T) {
	d, other := filled(t, 2, 20), filled(t, 3, 20)
	tamper(d.Path(), `UPDATE chunks SET data = x'00' WHERE run_id = 1`)
	tamper(other.Path(), `UPDATE chunks SET data = x'00' WHERE run_id = 3`)
	merged := merge(t, d, other)
	same(t, "merged", []any{merged.Copied, merged.Known, merged.Notes[len(merged.Notes)-1]},
		[]any{1, 1, "its run 3 is damaged, and was left out"})
	same(t, "finished", must(d.Finished(t.Context(), dbtest.KeysOf(dbtest.Runs(0, 3)))), []bool{true, true, false})
}

func TestMergeSavesTheWholeRunsOfABrokenFile(t *testing.T) {
	broken := filled(t, 5, 5000)
	var page, size int64
	must(fmt.Sscan(query(t, broken, `SELECT pageno, pgsize FROM dbstat
		WHERE name = 'chunks' AND pagetype = 'leaf' ORDER BY path LIMIT 1 OFFSET 4`), &page, &size))
	check(broken.Close())
	content := must(os.ReadFile(broken.Path()))
	clear(content[(page-1)*size : page*size])
	check(os.WriteFile(broken.Path(), content, 0o644))

	d := dbtest.Create(t)
	merged := merge(t, d, dbtest.CreateAt(t, broken.Path()))
	lost := dbtest.Store(t, d, "first", dbtest.Runs(0, 5), 5000)
	if merged.Copied < 3 || lost == 0 || lost != len(merged.Notes) {
		t.Errorf("merged %+v, and computed %d again", merged, lost)
	}
	const sums = `SELECT run_id, count(*), sum(batch_loss) FROM iterates GROUP BY 1`
	same(t, "values", query(t, d, sums), query(t, filled(t, 5, 5000), sums))
}

func TestMergeKeepsRunsFromOutside(t *testing.T) {
	other := filled(t, 2, 10)
	run := outside.Run{Key: dbtest.KeyOf("outside"), Experiment: record.Experiment{Name: "mine"}, Status: outside.Running}
	must(other.CreateOutsideRun(t.Context(), run))
	check(other.ChangeOutsideRun(t.Context(), run.Key, outside.Change{Status: outside.Finished, Log: outside.Log{
		Params: []outside.Label{{Key: "problem", Value: "ridge"}},
		Values: []outside.Value{{Series: "accuracy", Number: 0.5}, {Series: "objective", Number: 2}},
	}}))
	d := dbtest.Create(t)
	same(t, "copied", merge(t, d, other).Copied, 3)
	same(t, "values", contents(t, d), contents(t, other))
	same(t, "removed", must(other.Remove(t.Context(), "mine")).Runs, 1)
	same(t, "left", query(t, other, `SELECT count(*) FROM outside_batches UNION SELECT count(*) FROM metrics`), "0")
}

func TestMergeFollowsTheLaterGrid(t *testing.T) {
	earlier := filled(t, 5, 10)
	tamper(earlier.Path(), `UPDATE experiments SET updated = updated - 1000`)
	later := filled(t, 2, 10)
	for _, order := range [][]*db.DB{{earlier, later}, {later, earlier}} {
		d := dbtest.Create(t)
		merge(t, d, order[0])
		same(t, "notes", len(merge(t, d, order[1]).Notes), 1)
		same(t, "runs", query(t, d, `SELECT count(*) FROM experiment_runs UNION ALL SELECT count(*) FROM runs`), "2; 5")
	}
}

func TestRemoveKeepsSharedRunsAndFreesSpace(t *testing.T) {
	ctx, d := t.Context(), filled(t, 10, 20_000)
	dbtest.Store(t, d, "second", dbtest.Runs(6, 12), 20_000)
	dbtest.Store(t, d, "second", dbtest.Runs(6, 11), 20_000)
	const kept = `SELECT run_id, count(*), sum(gap) FROM iterates WHERE run_id BETWEEN 7 AND 11 GROUP BY 1`
	before := query(t, d, kept)

	removal := must(d.Remove(ctx, "first"))
	same(t, "removal", []any{removal.Runs, removal.Shared, removal.Freed > 6*20_000*16}, []any{6, 4, true})
	unused, _, _ := d.Unused(ctx)
	same(t, "unused", []int{unused, must(d.RemoveUnused(ctx)).Runs}, []int{1, 1})
	same(t, "kept", query(t, d, kept), before)
	same(t, "runs", query(t, d, `SELECT count(*) FROM runs`), "5")
	if _, err := d.Remove(ctx, "first"); !errors.Is(err, db.ErrNotFound) {
		t.Errorf("removing twice: %v", err)
	}

	running := dbtest.Begin(t, d, "second", dbtest.Runs(6, 11))
	if _, err := d.Remove(ctx, "second"); !mistake.Is(err) {
		t.Errorf("removing a running experiment: %v", err)
	}
	check(running.Close())
	must(d.Remove(ctx, "second"))
	same(t, "left", query(t, d, `SELECT count(*) FROM chunks, packed_optima UNION SELECT count(*) FROM problems`), "0")
	same(t, "integrity", query(t, d, `PRAGMA main.integrity_check`), "ok")
	check(d.Close())
	empty := dbtest.Create(t)
	check(empty.Close())
	same(t, "size", fileSize(d.Path()), fileSize(empty.Path()))
}

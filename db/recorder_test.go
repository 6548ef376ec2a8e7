package db_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tracker/db"
	"tracker/db/dbtest"
	"tracker/runner/record"
)

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	ctx := t.Context()
	d := dbtest.Create(t)
	runs := dbtest.Runs(0, 40)
	runs[1].Seed = record.NoSeed
	runs[1].Batch = 0
	runs[1].Beta = math.NaN()
	dbtest.Compute(t, dbtest.Begin(t, d, "first", runs), runs[:39], 20)

	e := must(d.Experiment(ctx, "first"))
	same(t, "experiment", []any{e.Grid, e.Runs, e.Finished, e.State()}, []any{"# first", 40, 39, "incomplete"})
	stored := must(d.Runs(ctx, e.ID))
	for i, r := range runs {
		r.ID = int64(i + 1)
		same(t, "run", stored[i].Run, r)
		same(t, "pending", stored[i].Pending(), i == 39)
		if i < 39 {
			same(t, "summary", stored[i].Summary, *dbtest.SummaryOf(r, 20))
		}
	}
	want := dbtest.Problem
	want.ID = 1
	p, found, err := d.SolvedProblem(ctx, want.Key)
	same(t, "problem", []any{p, found, err}, []any{want, true, nil})

	detail := must(d.Run(ctx, strings.ToUpper(runs[2].Key.String()[:6])))
	same(t, "detail", []any{detail.ID, detail.Provenance, detail.Solved.Name, detail.Experiments[0].Name, detail.Metrics},
		[]any{
			int64(3), dbtest.By, "ridge", "first", []string{"batch_loss", "squared_distance", "objective", "gap", "relative_gap"},
		})
	same(t, "objective", must(d.Series(ctx, 3, record.Objective, db.Window{})), db.Series{
		Iterations: []int64{0, 10, 20}, Passes: []float64{0, 2.5, 5},
		Values: []float64{0.875, 0.5 + runs[2].Eta/11, 0.5 + runs[2].Eta/21},
	})
	for _, reference := range []string{"41", "zzzz", "", "3.0"} {
		if _, err := d.Run(ctx, reference); !errors.Is(err, db.ErrNotFound) {
			t.Errorf("run %q: %v", reference, err)
		}
	}
}

func TestAnEditedGridComputesOnlyWhatIsNew(t *testing.T) {
	d := filled(t, 10, 10)
	same(t, "again", dbtest.Store(t, d, "first", dbtest.Runs(0, 10), 10), 0)
	before := must(d.Changes(t.Context()))
	same(t, "edited", dbtest.Store(t, d, "first", dbtest.Runs(5, 12), 10), 2)
	same(t, "members", query(t, d, `SELECT min(run_id), max(run_id), count(*) FROM experiment_runs`), "6 12 7")
	same(t, "changed", must(d.Changes(t.Context())) != before, true)
}

func statuses(t *testing.T, r *db.Recorder, runs []record.Run) (all []record.Status) {
	for _, claim := range must(r.Claim(t.Context(), dbtest.KeysOf(runs))) {
		all = append(all, claim.Status)
	}
	return all
}

func TestRunsOfALiveProcessAreBusy(t *testing.T) {
	d, runs := dbtest.Create(t), dbtest.Runs(0, 3)
	first := dbtest.Begin(t, d, "a", runs)
	second := dbtest.Begin(t, dbtest.CreateAt(t, d.Path()), "b", runs)
	same(t, "first", statuses(t, first, runs[:2]), []record.Status{record.Granted, record.Granted})
	same(t, "second", statuses(t, second, runs), []record.Status{record.Busy, record.Busy, record.Granted})
	same(t, "state", must(d.Experiment(t.Context(), "a")).Running, true)
	if second.Write([]record.Update{dbtest.WholeRun(runs[0], 10)}) == nil {
		t.Error("a run was written by a recorder that does not own it")
	}
	check(first.Write([]record.Update{dbtest.WholeRun(runs[0], 10)}))
	check(first.Close())
	same(t, "later", statuses(t, second, runs[:2]), []record.Status{record.Finished, record.Granted})
}

func TestARecorderThatLostItsLockStops(t *testing.T) {
	d, runs := dbtest.Create(t), dbtest.Runs(0, 1)
	first := dbtest.Begin(t, d, "a", runs)
	statuses(t, first, runs)
	if err := os.Remove(d.Path() + "-owner-1"); err != nil {
		t.Skip("this system does not delete a locked file: ", err)
	}
	same(t, "taken over", dbtest.Store(t, d, "a", runs, 10), 1)
	check(first.Write([]record.Update{dbtest.WholeRun(runs[0], 10)}))
	if err := first.Close(); err == nil || !strings.Contains(err.Error(), "taken over") {
		t.Errorf("Close: %v", err)
	}
}

// halfDone leaves a run with a checkpoint at iterate 9 and a chunk past it.
func halfDone(t *testing.T) (*db.DB, []record.Run) {
	d, runs := dbtest.Create(t), dbtest.Runs(0, 1)
	r := dbtest.Begin(t, d, "first", runs)
	statuses(t, r, runs)
	check(r.Write([]record.Update{
		{Run: runs[0].Key, Chunks: []record.Chunk{dbtest.Stretch(runs[0], record.Gap, 0, 10, 1)},
			Checkpoint: &record.Checkpoint{Iteration: 9, State: []byte("the state at iterate nine")}},
		{Run: runs[0].Key, Chunks: []record.Chunk{dbtest.Stretch(runs[0], record.Gap, 10, 15, 1)}},
	}))
	check(r.Close())
	return d, runs
}

func TestARunResumesFromItsCheckpoint(t *testing.T) {
	d, runs := halfDone(t)
	same(t, "shown",
		query(t, d, `SELECT count(*) FROM runs UNION ALL SELECT count(*) FROM iterates UNION ALL SELECT count(*) FROM experiment_runs`), "0; 0; 0")
	if _, err := d.Series(t.Context(), 1, record.Gap, db.Window{}); !errors.Is(err, db.ErrNotFound) {
		t.Errorf("the series of an unfinished run: %v", err)
	}
	r := dbtest.Begin(t, d, "first", runs)
	same(t, "claim", must(r.Claim(t.Context(), dbtest.KeysOf(runs))),
		[]record.Claim{{Checkpoint: &record.Checkpoint{Iteration: 9, State: []byte("the state at iterate nine")}}})
	check(r.Write([]record.Update{
		{Run: runs[0].Key, Chunks: []record.Chunk{dbtest.Stretch(runs[0], record.Gap, 10, 21, 1)}, Summary: dbtest.SummaryOf(runs[0], 20)},
	}))
	check(r.Close())
	same(t, "finished", must(d.Finished(t.Context(), dbtest.KeysOf(runs))), []bool{true})
	same(t, "gap", must(d.Series(t.Context(), 1, record.Gap, db.Window{})).Values,
		dbtest.Stretch(runs[0], record.Gap, 0, 21, 1).Values)
	same(t, "checkpoints", query(t, d, `SELECT count(*) FROM checkpoints`), "0")
}

func TestADamagedCheckpointStartsTheRunAgain(t *testing.T) {
	for _, damage := range []string{
		`UPDATE checkpoints SET state = ` + flipBit("state"), `UPDATE chunks SET data = ` + flipBit("data"),
	} {
		d, runs := halfDone(t)
		tamper(d.Path(), damage)
		same(t, damage, must(dbtest.Begin(t, d, "first", runs).Claim(t.Context(), dbtest.KeysOf(runs))), []record.Claim{{}})
		same(t, "chunks", query(t, d, `SELECT count(*) FROM chunks`), "0")
	}
}

func TestADamagedRunIsReportedAndComputedAgain(t *testing.T) {
	for name, damage := range map[string]string{
		"changed":   `UPDATE chunks SET data = ` + flipBit("data"),
		"cut short": `UPDATE chunks SET data = substr(data, 1, 100)`,
		"text":      `UPDATE chunks SET data = 'x'`,
		"lost":      `DELETE FROM chunks`,
	} {
		t.Run(name, func(t *testing.T) {
			d, runs := filled(t, 3, 5000), dbtest.Runs(0, 3)
			const sums = `SELECT run_id, count(*), sum(batch_loss) FROM iterates GROUP BY 1`
			whole := query(t, d, sums)
			tamper(d.Path(), damage+` WHERE run_id = 2 AND metric = 'batch_loss' AND first_iteration = 1`)
			same(t, "finished", must(d.Finished(t.Context(), dbtest.KeysOf(runs))), []bool{true, false, true})
			_, seriesErr := d.Series(t.Context(), 2, record.BatchLoss, db.Window{})
			_, queryErr := tryQuery(t, d, sums)
			for _, err := range []error{seriesErr, queryErr} {
				if damaged, ok := errors.AsType[*db.DamagedError](err); !ok || damaged.RunID != 2 {
					t.Errorf("reading gave %v", err)
				}
			}
			same(t, "another run", query(t, d, `SELECT count(*) FROM iterates WHERE run_id IN (1, 3)`), "10002")
			same(t, "computed", dbtest.Store(t, d, "first", runs, 5000), 1)
			same(t, "mended", query(t, d, sums), whole)
		})
	}
}

func TestADamagedOptimumIsSolvedAgain(t *testing.T) {
	d := filled(t, 1, 10)
	tamper(d.Path(), `UPDATE packed_optima SET data = `+flipBit("data"))
	_, found, err := d.SolvedProblem(t.Context(), dbtest.Problem.Key)
	same(t, "damaged", []any{found, err}, []any{false, nil})
	dbtest.Store(t, d, "first", dbtest.Runs(0, 1), 10)
	same(t, "mended", query(t, d, `SELECT * FROM optima`), "1 1 age -1.5; 1 5 <nil> 1e-300")
}

func TestWritersShareANewDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tracker.db")
	runs := dbtest.Runs(0, 300)
	computed := make([]int, 4)
	var writers sync.WaitGroup
	for i := range computed {
		writers.Go(func() { computed[i] = dbtest.Store(t, dbtest.CreateAt(t, path), "first", runs, 20) })
	}
	writers.Wait()
	same(t, "computed", computed[0]+computed[1]+computed[2]+computed[3], 300)
	d := dbtest.CreateAt(t, path)
	same(t, "iterates", query(t, d, `SELECT count(*) FROM iterates`), "6300")
	same(t, "integrity", query(t, d, `PRAGMA main.integrity_check`), "ok")
}

func TestQueuedRunsCommitByThemselvesAndAfterCtrlC(t *testing.T) {
	d, runs := dbtest.Create(t), dbtest.Runs(0, 2)
	ctx, interrupt := context.WithCancel(t.Context())
	r := must(d.Record(ctx, record.Experiment{Name: "first"},
		[]record.Problem{dbtest.Problem}, slices.Values(runs), dbtest.By))
	statuses(t, r, runs)
	check(r.Write([]record.Update{dbtest.WholeRun(runs[0], 10)}))
	for deadline := time.Now().Add(time.Minute); !must(d.Finished(ctx, dbtest.KeysOf(runs)))[0]; {
		if time.Now().After(deadline) {
			t.Fatal("the queued run was never committed")
		}
		time.Sleep(20 * time.Millisecond)
	}
	check(r.Write([]record.Update{dbtest.WholeRun(runs[1], 10)}))
	interrupt()
	check(r.Close())
	same(t, "finished", must(d.Finished(t.Context(), dbtest.KeysOf(runs))), []bool{true, true})
	check(d.Close())
	same(t, "files", must(filepath.Glob(d.Path()+"*")), []string{d.Path()})
}

func TestTheWALStaysBoundedUnderReaders(t *testing.T) {
	const limit = 1 << 20
	db.SetWALLimit(t, limit)
	d := filled(t, 1, 5000)
	reading, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for reading.Err() == nil {
				must(d.Series(t.Context(), 1, record.BatchLoss, db.Window{}))
			}
		})
	}
	var largest int64
	for i := range 40 {
		dbtest.Store(t, d, "more", dbtest.Runs(i+1, i+2), 30_000)
		largest = max(largest, fileSize(d.Path()+"-wal"))
	}
	stop()
	readers.Wait()
	if largest > 5*limit || fileSize(d.Path()) < 15*limit {
		t.Errorf("the WAL reached %d bytes, and the database %d", largest, fileSize(d.Path()))
	}
}

func TestRecordingAPlanStopsWhenCancelled(t *testing.T) {
	d, runs := dbtest.Create(t), dbtest.Runs(0, 10_000)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	given := 0
	_, err := d.Record(ctx, record.Experiment{Name: "a"},
		[]record.Problem{dbtest.Problem}, func(yield func(record.Run) bool) {
			for _, r := range runs {
				// The first time through is for the digest.
				given++
				if given > len(runs) {
					cancel()
				}
				if !yield(r) {
					return
				}
			}
		}, dbtest.By)
	if !errors.Is(err, context.Canceled) || given == 2*len(runs) {
		t.Errorf("the error is %v, after %d runs", err, given-len(runs))
	}
	same(t, "the experiments", len(must(d.Experiments(t.Context()))), 0)
}

func TestRunsAreFoundInAnyOrder(t *testing.T) {
	d, all := dbtest.Create(t), dbtest.Runs(0, 300)
	random := rand.New(rand.NewPCG(1, 2))
	stored := map[record.Key]bool{}
	for range 12 {
		from := random.IntN(250)
		runs := slices.Concat(all[from:from+random.IntN(50)], all[from/2:from/2+20], all[from:from+3])
		var want []bool
		held, fresh := map[record.Key]bool{}, 0
		for _, r := range runs {
			want = append(want, stored[r.Key])
			if !stored[r.Key] && !held[r.Key] {
				fresh++
			}
			held[r.Key] = true
		}
		same(t, "finished", must(d.Finished(t.Context(), dbtest.KeysOf(runs))), want)
		same(t, "computed", dbtest.Store(t, d, "first", runs, 5), fresh)
		members := map[record.Key]bool{}
		for _, r := range must(d.Runs(t.Context(), 1)) {
			members[r.Key], stored[r.Key] = !r.Pending(), true
		}
		same(t, "members", members, held)
	}
}

// Package dbtest fills real databases with made-up runs, for tests.
package dbtest

import (
	"crypto/sha256"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tracker/db"
	"tracker/runner/record"
)

// Must and Check end a test that cannot be set up.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

func Check(err error) {
	if err != nil {
		panic(err)
	}
}

func KeyOf(label ...any) record.Key {
	sum := sha256.Sum256(fmt.Append(nil, label...))
	return record.Key(sum[:16])
}

var (
	nan     = math.NaN()
	By      = record.Provenance{Version: "v1", Numerics: 1, Kernel: "go", Time: time.UnixMilli(1_700_000_000_000)}
	Problem = record.Problem{
		Key: KeyOf("problem"), Name: "ridge", Model: "linear", Rows: 8, Features: 5, L2: 0.25, DataHash: "abc",
		Settings: `{"model":"linear"}`, DataNotes: []string{"a note"},
		Solution: record.Solution{
			Case: record.Unique, Certified: true, Residual: 1e-17, OptimalObjective: 0.5, InitialGap: 4,
			Smoothness: 2, RowSmoothness: 3, StrongConvexity: 0.25, LeastCurvature: nan, GreatestCurvature: nan,
			Optimum: []record.Weight{{Feature: 1, Name: "age", Value: -1.5}, {Feature: 5, Value: 1e-300}},
		},
	}
)

// Runs returns the runs numbered from one number up to another.
func Runs(from, to int) (runs []record.Run) {
	for i := from; i < to; i++ {
		eta := float64(i+1) / 8
		runs = append(runs, record.Run{
			Key: KeyOf(i), Problem: Problem.Key, Method: "sgdm", TypedEta: eta, TypedBeta: nan,
			Eta: eta, EtaScaled: 2 * eta, Beta: 0.9, Batch: 2, Seed: int64(i % 3), Settings: `{"tolerance":1e-06}`,
		})
	}
	return runs
}

func KeysOf(runs []record.Run) (keys []record.Key) {
	for _, r := range runs {
		keys = append(keys, r.Key)
	}
	return keys
}

// Stretch gives a metric at every step-th iterate from one up to another, with the value η/(i + 1).
func Stretch(r record.Run, metric string, from, to, step int64) record.Chunk {
	c := record.Chunk{Metric: metric}
	for i := from; i < to; i += step {
		c.Ticks = append(c.Ticks, record.Tick{Iteration: i, Work: 2 * i})
		c.Values = append(c.Values, r.Eta/float64(i+1))
	}
	return c
}

func SummaryOf(r record.Run, iterations int64) *record.Summary {
	gap := r.Eta / float64(iterations+1)
	return &record.Summary{
		Outcome: record.Stable, Iterations: iterations, Passes: float64(iterations) / 4,
		FinalObjective: 0.5 + gap, FinalGap: gap, FinalRelativeGap: gap / 4, FinalSquaredDistance: gap,
		FinalTestLoss: nan, FinalTestError: nan, IterationsToTolerance: nan, PassesToTolerance: nan, Rate: 0.99,
		IterationsToSettle: nan, PassesToSettle: nan,
	}
}

// WholeRun is a run from start to end, with its gap at every tenth iterate.
func WholeRun(r record.Run, iterations int64) record.Update {
	return record.Update{Run: r.Key, Summary: SummaryOf(r, iterations), Chunks: []record.Chunk{
		Stretch(r, record.BatchLoss, 1, iterations+1, 1),
		Stretch(r, record.SquaredDistance, 0, iterations+1, 1),
		Stretch(r, record.Gap, 0, iterations+1, 10),
	}}
}

func Create(t testing.TB) *db.DB { return CreateAt(t, filepath.Join(t.TempDir(), "tracker.db")) }

func CreateAt(t testing.TB, path string) *db.DB {
	d := Must(db.Create(t.Context(), path))
	t.Cleanup(func() { d.Close() })
	return d
}

func Begin(t testing.TB, d *db.DB, name string, runs []record.Run) *db.Recorder {
	e := record.Experiment{Name: name, Grid: "# " + name, Path: "/grids/" + name + ".toml"}
	r := Must(d.Record(t.Context(), e, []record.Problem{Problem}, slices.Values(runs), By))
	t.Cleanup(func() { r.Close() })
	return r
}

// Compute stores those of runs that it is granted, closes the recorder, and returns their count.
func Compute(t testing.TB, r *db.Recorder, runs []record.Run, iterations int64) (granted int) {
	for some := range slices.Chunk(runs, 16) {
		for i, claim := range Must(r.Claim(t.Context(), KeysOf(some))) {
			if claim.Status == record.Granted {
				Check(r.Write([]record.Update{WholeRun(some[i], iterations)}))
				granted++
			}
		}
	}
	Check(r.Close())
	return granted
}

// Store makes an experiment of runs and finishes it.
func Store(t testing.TB, d *db.DB, name string, runs []record.Run, iterations int64) (computed int) {
	return Compute(t, Begin(t, d, name, runs), runs, iterations)
}

// StoreOne makes an experiment of one run with the given series.
func StoreOne(t testing.TB, d *db.DB, name string, run record.Run, iterations int64, chunks ...record.Chunk) {
	r := Begin(t, d, name, []record.Run{run})
	Must(r.Claim(t.Context(), []record.Key{run.Key}))
	Check(r.Write([]record.Update{{Run: run.Key, Chunks: chunks, Summary: SummaryOf(run, iterations)}}))
	Check(r.Close())
}

// Confirm gives the experiment of a grid's runs some scoring runs, and finishes those.
func Confirm(t testing.TB, d *db.DB, name string, grid, scoring []record.Run) (computed int) {
	for i := range scoring {
		scoring[i].Stage = record.Scoring
	}
	r := Begin(t, d, name, grid)
	Check(r.Confirm(t.Context(), scoring))
	return Compute(t, r, scoring, 10)
}

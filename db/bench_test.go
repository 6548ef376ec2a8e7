package db_test

import (
	"fmt"
	"slices"
	"testing"

	"tracker/db"
	"tracker/db/dbtest"
	"tracker/runner/record"
)

// BenchmarkLongRuns stores 512 runs of 50,000 iterates and two metrics, in packs of 32.
func BenchmarkLongRuns(b *testing.B) {
	const iterations = 50_000
	runs := dbtest.Runs(0, 512)
	var chunks []record.Chunk
	for from := int64(0); from < iterations; from += record.ChunkLength {
		chunks = append(chunks, dbtest.Stretch(runs[0], record.BatchLoss, from, min(from+record.ChunkLength, iterations), 1))
	}
	b.SetBytes(int64(len(runs)) * iterations * 2 * 8)
	for b.Loop() {
		d := dbtest.Create(b)
		r := dbtest.Begin(b, d, "long", runs)
		for pack := range slices.Chunk(runs, 32) {
			must(r.Claim(b.Context(), dbtest.KeysOf(pack)))
			for i, loss := range chunks {
				distance := loss
				distance.Metric = record.SquaredDistance
				updates := make([]record.Update, len(pack))
				for j, run := range pack {
					updates[j] = record.Update{Run: run.Key, Chunks: []record.Chunk{loss, distance}}
					if i == len(chunks)-1 {
						updates[j].Summary = dbtest.SummaryOf(run, iterations)
					}
				}
				check(r.Write(updates))
			}
		}
		check(r.Close())
		check(d.Close())
		b.ReportMetric(float64(fileSize(d.Path()))/float64(db.Size(512, 1024, 1024*iterations)), "size/estimate")
	}
}

func storeShortRuns(b *testing.B, d *db.DB, runs []record.Run) {
	r := dbtest.Begin(b, d, "short", runs)
	update := dbtest.WholeRun(runs[0], 100)
	update.Chunks[2] = dbtest.Stretch(runs[0], record.Gap, 0, 101, 1)
	for some := range slices.Chunk(runs, 1024) {
		must(r.Claim(b.Context(), dbtest.KeysOf(some)))
		for pack := range slices.Chunk(some, 32) {
			updates := slices.Repeat([]record.Update{update}, len(pack))
			for i, run := range pack {
				updates[i].Run = run.Key
			}
			check(r.Write(updates))
		}
	}
	check(r.Close())
}

// BenchmarkShortRuns stores 100,000 runs of 100 iterates and three metrics.
func BenchmarkShortRuns(b *testing.B) {
	runs := dbtest.Runs(0, 100_000)
	for b.Loop() {
		d := dbtest.Create(b)
		storeShortRuns(b, d, runs)
		check(d.Close())
		b.ReportMetric(float64(fileSize(d.Path()))/float64(db.Size(100_000, 300_000, 302*100_000)), "size/estimate")
	}
	b.ReportMetric(float64(b.N*len(runs))/b.Elapsed().Seconds(), "runs/s")
}

func BenchmarkReadManyRuns(b *testing.B) {
	d, runs := dbtest.Create(b), dbtest.Runs(0, 100_000)
	storeShortRuns(b, d, runs)
	b.Run("Experiments", func(b *testing.B) {
		for b.Loop() {
			must(d.Experiments(b.Context()))
		}
	})
	b.Run("Runs", func(b *testing.B) {
		for b.Loop() {
			must(d.Runs(b.Context(), 1))
		}
	})
	b.Run("Finished", func(b *testing.B) {
		for b.Loop() {
			must(d.Finished(b.Context(), dbtest.KeysOf(runs)))
		}
	})
	b.Run("Series", func(b *testing.B) {
		for b.Loop() {
			must(d.Series(b.Context(), 500, record.RelativeGap, db.Window{Buckets: 500}))
		}
	})
}

// BenchmarkThinning draws a curve of 10 million iterates.
func BenchmarkThinning(b *testing.B) {
	const iterations = 10_000_000
	d, runs := dbtest.Create(b), dbtest.Runs(0, 1)
	r := dbtest.Begin(b, d, "long", runs)
	must(r.Claim(b.Context(), dbtest.KeysOf(runs)))
	for from := int64(0); from < iterations; from += record.ChunkLength {
		check(r.Write([]record.Update{
			{Run: runs[0].Key, Chunks: []record.Chunk{dbtest.Stretch(runs[0], record.Gap, from, from+record.ChunkLength, 1)}},
		}))
	}
	check(r.Write([]record.Update{{Run: runs[0].Key, Summary: dbtest.SummaryOf(runs[0], iterations)}}))
	check(r.Close())
	for _, buckets := range []int{300, 1000, 4000} {
		b.Run(fmt.Sprint(buckets), func(b *testing.B) {
			for b.Loop() {
				must(d.Series(b.Context(), 1, record.Gap, db.Window{Buckets: buckets}))
			}
		})
	}
}

//go:build unix

package db_test

import (
	"syscall"
	"testing"

	"tracker/db"
	"tracker/db/dbtest"
)

func TestRunsAreSortedWithoutRoomForATemporaryFile(t *testing.T) {
	const count = 200_000 // more than SQLite sorts in memory
	d := dbtest.Create(t)
	dbtest.Check(dbtest.Begin(t, d, "first", dbtest.Runs(0, count)).Close())
	e := must(d.Experiment(t.Context(), "first"))

	var before syscall.Rlimit
	dbtest.Check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	dbtest.Check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: before.Max}))
	taken := 0
	err := d.EachComputedBatch(t.Context(), e.ID, 1<<14, func(runs []db.Run) error { taken += len(runs); return nil })
	dbtest.Check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before))
	same(t, "the runs taken, and the error", []any{taken, err}, []any{count, nil})
}

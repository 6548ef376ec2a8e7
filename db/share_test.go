package db_test

import (
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tracker/db"
	"tracker/db/dbtest"
)

func hasWAL(d *db.DB) bool { return fileSize(d.Path()+"-shm") > 0 }

func within(t *testing.T, limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	return ctx
}

func TestAnotherMachineNeverSharesTheWAL(t *testing.T) {
	local := filled(t, 2, 10)
	db.PretendNetwork(t)
	for _, open := range []func(context.Context, string) (*db.DB, error){db.Open, db.Create} {
		if _, err := open(within(t, 100*time.Millisecond), local.Path()); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("beside a WAL that is in use: %v", err)
		}
	}
	same(t, "computed meanwhile", dbtest.Store(t, local, "first", dbtest.Runs(0, 3), 10), 1)
}

func TestAnIdleServerLetsAnotherMachineIn(t *testing.T) {
	server := filled(t, 2, 10)
	same(t, "a WAL at first", hasWAL(server), true)
	check(server.CloseWhenIdle())
	t.Run("another machine", func(t *testing.T) {
		db.PretendNetwork(t)
		remote := must(db.Create(within(t, time.Minute), server.Path()))
		defer remote.Close()
		same(t, "computed", dbtest.Store(t, remote, "first", dbtest.Runs(0, 3), 10), 1)
	})
	for i, local := range []*db.DB{server, dbtest.CreateAt(t, server.Path())} {
		same(t, "computed", dbtest.Store(t, local, "first", dbtest.Runs(0, 4+i), 10), 1)
		same(t, "a WAL afterwards", hasWAL(local), false)
	}
	same(t, "iterates", query(t, server, `SELECT count(*) FROM iterates`), "55")
}

func TestAnIdleServerDoesNotWriteToANewFile(t *testing.T) {
	server := filled(t, 2, 10)
	check(server.CloseWhenIdle())
	check(must(db.CreateShared(within(t, time.Minute), server.Path())).Close())
	if os.Remove(server.Path()) != nil {
		t.Skip("this system does not remove open files")
	}
	dbtest.CreateAt(t, server.Path())
	if _, err := server.RemoveUnused(t.Context()); err == nil || !strings.Contains(err.Error(), "moved or deleted") {
		t.Errorf("got %v", err)
	}
}

// A checkpoint copies the first page first. Until it ends, the file is whole only with its WAL.
func TestAServerStartsDuringACheckpoint(t *testing.T) {
	writer := filled(t, 2, 10) // too little for a checkpoint of its own
	path := filepath.Join(t.TempDir(), "tracker.db")
	check(os.WriteFile(path+"-wal", must(os.ReadFile(writer.Path()+"-wal")), 0o600))
	before := must(os.ReadFile(writer.Path()))
	check(writer.Close())
	after := must(os.ReadFile(writer.Path()))
	pageSize := binary.BigEndian.Uint16(after[16:])
	copy(before, after[:pageSize])
	check(os.WriteFile(path, before, 0o600))

	server := must(db.Open(t.Context(), path))
	defer server.Close()
	check(server.CloseWhenIdle())
	same(t, "runs", query(t, server, `SELECT count(*) FROM runs`), "2")
}

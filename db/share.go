package db

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"tracker/runner/support/mistake"
)

// A WAL needs memory shared by all who use the file, which machines on a network do not have. So a file
// gets one only when it is made on a local disk, and loses it for good once another machine comes to it.
// That needs the file to itself for a moment, which is why servers do not keep it open.

// leaveWAL gives an existing file a rollback journal.
func (d *DB) leaveWAL(ctx context.Context) error {
	if fileSize(d.path) == 0 {
		return nil
	}
	awaited := forWriter
	if _, err := os.Stat(d.path + "-wal"); err == nil {
		awaited = forLocals
	}
	return d.whileBusy(ctx, awaited, func() error {
		// In this mode SQLite reads a WAL only once it has the file to itself, and shares no memory.
		// It also keeps every lock that it gets, so each try has its own connection.
		alone := connect(d.path, "mode=rw&_pragma=locking_mode(EXCLUSIVE)")
		defer alone.Close()
		if _, err := d.format(ctx, alone); err != nil {
			return err
		}
		if _, err := alone.Exec(`PRAGMA journal_mode = DELETE`); err != nil {
			return err
		}
		os.Remove(d.path + "-shm") // in this mode SQLite passes over one that a crash left
		return nil
	})
}

// CloseWhenIdle makes d hold the file's locks only while it is in use.
func (d *DB) CloseWhenIdle() error {
	// While a file is open, no later one gets its identity. This connection takes no locks,
	// so it must read nothing: it would find a file in the middle of a checkpoint damaged.
	pin := connect(d.path, frozenOptions)
	opened, pinErr := pin.Conn(context.Background())
	if pinErr == nil {
		opened.Close() // the pool keeps it open
	}
	pinned, statErr := os.Stat(d.path)
	if err := errors.Join(pinErr, statErr); err != nil {
		pin.Close()
		return d.explain(err)
	}
	d.pinned = pinned
	stop, stopped := make(chan struct{}), make(chan struct{})
	d.stopClosing = sync.OnceFunc(func() {
		close(stop)
		<-stopped
	})
	go func() {
		defer close(stopped)
		defer pin.Close()
		for ticks := time.Tick(250 * time.Millisecond); ; {
			select {
			case <-ticks:
				d.closeIdle()
			case <-stop:
				return
			}
		}
	}()
	return nil
}

func (d *DB) closeIdle() {
	d.readers.SetMaxIdleConns(0)
	d.readers.SetMaxIdleConns(idleConnections)
	if d.writer != nil {
		d.writer.restIfIdle()
	}
}

// checkSameFile keeps a connection that is opened again from writing to another database.
func (d *DB) checkSameFile() error {
	if now, _ := os.Stat(d.path); d.pinned != nil && !os.SameFile(d.pinned, now) {
		return mistake.Errorf("%s was moved or deleted while it was being served: start the server again", d.name)
	}
	return nil
}

package db

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// briefWait is all the waiting that is left to SQLite, which does it silently and cannot be cancelled.
const briefWait = "_pragma=busy_timeout(20)"

// A wait is explained once it has lasted longWait, and again after each reminder.
const longWait, reminder = 2 * time.Second, 10 * time.Minute

// What a wait is for.
const (
	forWriter = "another process to finish writing to it"
	forAnyone = "another process to finish with it, such as an export or an open transaction in a SQLite client"
	forLocals = "the programs that have it open to close it, such as 'tracker run' or a SQLite client: " +
		"their write-ahead log cannot be shared between machines"
)

// whileBusy repeats try while another connection is in its way, for as long as ctx lasts.
func (d *DB) whileBusy(ctx context.Context, awaited string, try func() error) error {
	for start := time.Now(); ctx.Err() == nil; {
		if err := try(); !hasCode(err, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL) {
			return err
		}
		pause := 2 * time.Millisecond
		if time.Since(start) > longWait {
			d.explainWait(awaited)
			pause = 50 * time.Millisecond
		}
		time.Sleep(rand.N(pause))
	}
	return ctx.Err()
}

// explainWait speaks for all the goroutines that wait.
func (d *DB) explainWait(awaited string) {
	last := d.waitExplained.Load()
	now := time.Now()
	if now.Sub(time.Unix(last, 0)) > reminder && d.waitExplained.CompareAndSwap(last, now.Unix()) {
		fmt.Fprintf(os.Stderr, "%s is locked. Waiting for %s.\n", d.name, awaited)
	}
}

// beginRead starts a transaction that already holds its lock, so that none of its queries has to wait.
func (d *DB) beginRead(ctx context.Context) (tx *sql.Tx, err error) {
	err = d.whileBusy(ctx, forWriter, func() error {
		// The driver pays for a context that can be cancelled at every row, and reads are short.
		if tx, err = d.readers.Begin(); err != nil {
			return err
		}
		if _, err = tx.Exec(d.lockForReading()); err != nil {
			tx.Rollback()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return tx, nil
}

// lockForReading is a statement that reads only the file's header.
func (d *DB) lockForReading() string {
	if d.copy != nil {
		return `PRAGMA file.schema_version`
	}
	return `PRAGMA schema_version`
}

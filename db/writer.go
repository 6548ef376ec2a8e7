package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// writer is the process's one connection that writes.
type writer struct {
	turn sync.Mutex
	pool *sql.DB
	conn *sql.Conn
	wal  *wal // nil on a network file system
}

// The cache is given in pages: SQLite would turn kilobytes into pages before it knows their size.
const writeOptions = "mode=rwc&_txlock=immediate&_pragma=busy_timeout(20)&_pragma=cache_size(2048)&_pragma=temp_store(MEMORY)"

func newWriter(ctx context.Context, d *DB) (_ *writer, err error) {
	w := &writer{pool: connect(d.path, writeOptions)}
	defer func() {
		if err != nil {
			w.close()
		}
	}()
	if err := whileBusy(ctx, func() error { return d.migrate(ctx, w.pool) }); err != nil {
		return nil, err
	}
	limit := walLimitFor(d.path)
	// A WAL needs memory shared by all who use the file, which machines on a network do not have.
	// It needs no sync at a commit: a power cut can then lose the last commits, but tear nothing.
	journal := fmt.Sprintf(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
		PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = %d`, limit)
	remote := networked(nearestExisting(d.path))
	if remote {
		journal = `PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL`
	}
	if err := whileBusy(ctx, func() (err error) { w.conn, err = w.pool.Conn(ctx); return err }); err != nil {
		return nil, err
	}
	if err := whileBusy(ctx, func() error { _, err := w.conn.ExecContext(ctx, journal); return err }); err != nil {
		return nil, err
	}
	if !remote {
		w.wal = newWAL(d.path, limit)
	}
	return w, nil
}

func (w *writer) close() error {
	w.turn.Lock()
	defer w.turn.Unlock()
	if w.wal != nil {
		w.wal.close()
		w.wal = nil
	}
	if w.conn != nil {
		w.conn.Close()
	}
	return w.pool.Close()
}

// write commits what do does, or nothing. It waits for other writers as long as ctx lasts, and
// may call do more than once.
func (d *DB) write(ctx context.Context, do func(*sql.Tx) error) error {
	w := d.writer
	if w == nil {
		return errors.New("the database is open only for reading")
	}
	return d.explain(whileBusy(ctx, func() error {
		w.turn.Lock()
		defer w.turn.Unlock()
		err := transact(w.conn, func(tx *sql.Tx) error {
			if err := do(tx); err != nil {
				return err
			}
			_, err := tx.Exec(`UPDATE changes SET count = count + 1`)
			return err
		})
		if err == nil && w.wal != nil {
			w.wal.afterCommit()
		}
		return err
	}))
}

func transact(conn *sql.Conn, do func(*sql.Tx) error) error {
	tx, err := conn.BeginTx(context.Background(), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// whileBusy repeats try while another connection is in its way. SQLite's own timeout does not
// cover every such case, and cannot be cancelled.
func whileBusy(ctx context.Context, try func() error) error {
	for ctx.Err() == nil {
		if err := try(); !hasCode(err, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL) {
			return err
		}
		time.Sleep(rand.N(2 * time.Millisecond))
	}
	return ctx.Err()
}

// exec runs a statement outside any transaction.
func (w *writer) exec(statement string) error {
	w.turn.Lock()
	defer w.turn.Unlock()
	_, err := w.conn.ExecContext(context.Background(), statement)
	return err
}

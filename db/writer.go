package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"
)

// writer is the process's one connection that writes.
type writer struct {
	db   *DB
	turn sync.Mutex
	pool *sql.DB
	conn *sql.Conn // nil while it rests
	wal  *wal      // nil with a rollback journal
	used time.Time
}

// The cache is given in pages: SQLite would turn kilobytes into pages before it knows their size.
const writeOptions = "mode=rwc&_txlock=immediate&_pragma=cache_size(2048)&_pragma=temp_store(MEMORY)&" + briefWait

func newWriter(ctx context.Context, d *DB) (*writer, error) {
	w := &writer{db: d, pool: connect(d.path, writeOptions)}
	err := d.whileBusy(ctx, forAnyone, func() error { return d.migrate(ctx, w.pool) })
	if err == nil {
		err = w.use(ctx, func() error { return nil })
	}
	if err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

// use calls do with the connection open and to itself, until no other process is in the way.
func (w *writer) use(ctx context.Context, do func() error) error {
	return w.db.whileBusy(ctx, forAnyone, func() error {
		w.turn.Lock()
		defer w.turn.Unlock()
		defer func() { w.used = time.Now() }()
		if w.conn == nil {
			if err := w.connect(); err != nil {
				w.rest()
				return err
			}
		}
		return do()
	})
}

// connect suits the connection to the journal that the file has.
func (w *writer) connect() (err error) {
	ctx := context.Background()
	if err := w.db.checkSameFile(); err != nil {
		return err
	}
	if w.conn, err = w.pool.Conn(ctx); err != nil {
		return err
	}
	var journal string
	if err := w.conn.QueryRowContext(ctx, `SELECT journal_mode FROM pragma_journal_mode`).Scan(&journal); err != nil {
		return err
	}
	if journal != "wal" {
		_, err := w.conn.ExecContext(ctx, `PRAGMA synchronous = FULL`)
		return err
	}
	// A WAL needs no sync at a commit: a power cut can then lose the last commits, but tear nothing.
	limit := walLimitFor(w.db.path)
	w.wal = newWAL(w.db.path, limit)
	_, err = w.conn.ExecContext(ctx, fmt.Sprintf(`PRAGMA synchronous = NORMAL;
		PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = %d`, limit))
	return err
}

// rest closes the file until the next use.
func (w *writer) rest() {
	if w.wal != nil {
		w.wal.close()
	}
	w.pool.SetMaxIdleConns(0)
	if w.conn != nil {
		w.conn.Close()
	}
	w.wal = nil
	w.conn = nil
}

func (w *writer) restIfIdle() {
	w.turn.Lock()
	defer w.turn.Unlock()
	if time.Since(w.used) > time.Second {
		w.rest()
	}
}

func (w *writer) close() error {
	w.turn.Lock()
	defer w.turn.Unlock()
	w.rest()
	return w.pool.Close()
}

// write commits what do does, or nothing. It waits for other writers as long as ctx lasts, and
// may call do more than once.
func (d *DB) write(ctx context.Context, do func(*sql.Tx) error) error {
	w := d.writer
	if w == nil {
		return errors.New("the database is open only for reading")
	}
	return d.explain(w.use(ctx, func() error {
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

// exec runs a statement outside any transaction.
func (w *writer) exec(statement string) error {
	ctx := context.Background()
	return w.use(ctx, func() error {
		_, err := w.conn.ExecContext(ctx, statement)
		return err
	})
}

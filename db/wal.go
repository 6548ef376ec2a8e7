package db

import (
	"database/sql"
)

// walLimit is the size past which the writer waits for the WAL to start over.
var walLimit int64 = 64 << 20

// walLimitFor lowers the limit on a disk that is nearly full, to leave the room to the database.
func walLimitFor(database string) int64 {
	if free, err := FreeSpace(database); err == nil {
		return min(walLimit, max(free/16, 1<<20))
	}
	return walLimit
}

// wal keeps the write-ahead log short. It copies the log to the database beside the writer, so
// that the writer seldom waits for the disk.
type wal struct {
	path          string
	pool          *sql.DB // one connection, so that checkpoints take turns
	limit         int64
	waitAt        int64 // the limit, or more while a reader is in the way
	database, log writeback
	grew          chan struct{}
	stopped       chan struct{}
}

func newWAL(database string, limit int64) *wal {
	w := &wal{
		path:     database + "-wal",
		pool:     connect(database, "mode=rw&_pragma=busy_timeout(500)&_pragma=synchronous(NORMAL)"),
		limit:    limit,
		waitAt:   limit,
		database: writeback{path: database},
		log:      writeback{path: database + "-wal"},
		grew:     make(chan struct{}, 1),
		stopped:  make(chan struct{}),
	}
	w.pool.SetMaxOpenConns(1)
	go func() {
		defer close(w.stopped)
		for range w.grew {
			w.checkpoint("PASSIVE")
			if fileSize(w.path) > w.limit/4 {
				w.database.start()
			}
		}
	}()
	return w
}

// checkpoint reports whether it did all that was asked. One that fails loses nothing: the log
// keeps the data, and a lasting cause, such as a full disk, will fail a commit.
func (w *wal) checkpoint(mode string) bool {
	var busy, frames, copied int
	err := w.pool.QueryRow(`PRAGMA wal_checkpoint(`+mode+`)`).Scan(&busy, &frames, &copied)
	return err == nil && busy == 0
}

// afterCommit is called while this process cannot write.
func (w *wal) afterCommit() {
	// SQLite cuts the file back to w.limit when the log starts over.
	size := fileSize(w.path)
	if size > w.limit/4 {
		w.log.start()
	}
	switch {
	case size <= w.limit:
		w.waitAt = w.limit
	case size > w.waitAt:
		if !w.checkpoint("RESTART") {
			// A long read, such as an export, needs the log. Do not wait for it at every commit.
			w.waitAt = size + w.limit/2
		}
		return
	}
	if size > 1<<20 {
		select {
		case w.grew <- struct{}{}:
		default:
		}
	}
}

func (w *wal) close() {
	close(w.grew)
	<-w.stopped
	// Closing the last connection does the same, but locks readers out while it does.
	w.pool.Exec(`PRAGMA busy_timeout = 0`)
	w.checkpoint("TRUNCATE")
	w.pool.Close()
	w.log.close()
	w.database.abandon()
}

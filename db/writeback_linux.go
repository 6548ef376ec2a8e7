package db

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// writeback asks the system to start writing a file to disk, so that SQLite's next sync finds
// little left to do. It is only a hint, so its failures do not matter.
type writeback struct {
	path string
	file *os.File
}

func (w *writeback) start() {
	if w.file == nil {
		w.file, _ = os.Open(w.path)
	}
	if w.file != nil {
		_ = unix.SyncFileRange(int(w.file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
	}
}

func (w *writeback) close() { w.file.Close() }

var abandoned sync.Map

// abandon keeps the file open until the process ends. Closing any descriptor of a database drops
// the locks of all the process's connections to it.
func (w *writeback) abandon() { abandoned.Store(w.file, nil) }

package web

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"tracker/db"
	"tracker/web/report"
)

// source keeps a database open that may not exist yet, and may be deleted and made again.
type source struct {
	path string

	mutex   sync.Mutex
	info    os.FileInfo // of the file that is open
	opened  time.Time
	last    snapshot
	changes int64 // the database's count when last was read
	read    time.Time
}

// snapshot is the database as a request finds it.
type snapshot struct {
	database    *db.DB
	report      *report.Report
	experiments []db.Experiment // without their sizes
	changes     string          // differs whenever a page might
}

// ownerPatience is how long a process is believed to be running: one that is killed changes nothing in the database.
const ownerPatience = 2 * time.Second

// current fails with fs.ErrNotExist while there is no database.
func (s *source) current(ctx context.Context) (snapshot, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	file, _ := os.Stat(s.path)
	if s.last.database != nil && (file == nil || !os.SameFile(file, s.info)) {
		s.last.database.Close()
		s.last = snapshot{}
	}
	if old := s.last.database; old != nil && time.Since(s.opened) > ownerPatience && old.Outdated(ctx) {
		s.forget()
	}
	if s.last.database == nil {
		database, err := db.Open(ctx, s.path)
		if err != nil {
			return snapshot{}, err
		}
		if err := database.CloseWhenIdle(); err != nil {
			database.Close()
			return snapshot{}, err
		}
		s.info = file
		s.opened = time.Now()
		s.last = snapshot{database: database, report: report.New(database)}
	}
	changes, err := s.last.database.Changes(ctx)
	if err != nil {
		if ctx.Err() == nil {
			s.forget() // opening it again copes with a disk that has filled
		}
		return snapshot{}, err
	}
	if s.last.changes != "" && changes == s.changes &&
		!(mayChangeUnseen(s.last.experiments) && time.Since(s.read) > ownerPatience) {
		return s.last, nil
	}
	experiments, err := s.last.database.ExperimentStates(ctx)
	if err != nil {
		return snapshot{}, err
	}
	if changes == s.changes && abandoned(experiments) != abandoned(s.last.experiments) {
		s.last.report = report.New(s.last.database)
	}
	s.changes = changes
	s.read = time.Now()
	s.last.experiments = experiments
	s.last.changes = fmt.Sprint(s.opened.UnixNano(), changes, anyRunning(experiments), abandoned(experiments))
	return s.last, nil
}

// forget makes the next request open the database again.
func (s *source) forget() {
	old := s.last.database
	time.AfterFunc(10*time.Second, func() { old.Close() }) // requests may still be reading it
	s.last = snapshot{}
}

// warm reads the newest experiment while the reader is still opening a browser. A failure can wait
// for the first request.
func (s *source) warm(ctx context.Context) {
	if found, err := s.current(ctx); err == nil {
		found.report.Outline(ctx, report.View{})
	}
}

func anyRunning(experiments []db.Experiment) bool {
	return slices.ContainsFunc(experiments, func(e db.Experiment) bool { return e.Running })
}

// mayChangeUnseen reports whether something is running, and so could be killed or fall silent without a write.
func mayChangeUnseen(experiments []db.Experiment) bool {
	return slices.ContainsFunc(experiments, func(e db.Experiment) bool { return e.Running || e.Unfinished.Running > 0 })
}

func abandoned(experiments []db.Experiment) (count int) {
	for _, e := range experiments {
		count += e.Unfinished.Abandoned
	}
	return count
}

func (s *source) close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.last.database != nil {
		s.last.database.Close()
	}
}

package export

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"tracker/db"
	"tracker/runner/support/mistake"
	"tracker/runner/support/wholefile"
)

// checkTarget refuses a path that an export must not replace.
func checkTarget(d *db.DB, path string, force bool) error {
	// SQLite would apply the old file's journal to the new file.
	busy := slices.ContainsFunc([]string{"-wal", "-journal"}, func(suffix string) bool {
		info, err := os.Stat(wholefile.Target(path) + suffix)
		return err == nil && (info.Size() > 0 || suffix == "-wal")
	})
	switch info, err := os.Stat(path); {
	case d.Is(path):
		return mistake.Errorf("%s is the working database: export to another file", path)
	case err == nil && !info.Mode().IsRegular():
		return mistake.Errorf("%s is not an ordinary file: export to another", path)
	case err == nil && !force:
		return mistake.Errorf("%s exists: give --force to replace it", path)
	case busy:
		return mistake.Errorf("%s is open in another program, or has a journal left beside it: close it, or export to another file", path)
	}
	return nil
}

// replace makes path the whole of what write writes, or leaves it as it was.
func replace(d *db.DB, path string, force bool, write func(*output) error) error {
	opened := false
	err := wholefile.Write(path, func(file *os.File) error {
		opened = true
		out := &output{file: file}
		out.syncs.SetLimit(1)
		// The file may have appeared in the meantime.
		return cmp.Or(write(out), out.syncs.Wait(), checkTarget(d, path, force))
	})
	failure, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok || failure.Path != path:
		return err
	case !opened:
		return mistake.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return fmt.Errorf("cannot write %s: %w", path, failure.Err)
}

// output is a file that syncs beside the writing, so that the disk is busy all along and not
// only at the end.
type output struct {
	file     *os.File
	unsynced int
	syncs    errgroup.Group
}

func (f *output) Write(data []byte) (int, error) {
	if f.unsynced += len(data); f.unsynced > 16<<20 && f.syncs.TryGo(f.file.Sync) {
		f.unsynced = 0
	}
	return f.file.Write(data)
}

func (f *output) WriteAt(data []byte, offset int64) (int, error) { return f.file.WriteAt(data, offset) }

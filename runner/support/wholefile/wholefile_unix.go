//go:build unix

package wholefile

import (
	"io/fs"
	"os"
	"syscall"
)

// hold takes a lock that lasts until the file is closed, however the process ends. Where the file
// system has no locks, removeUnlessHeld gets none either.
func hold(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX) }

func removeUnlessHeld(path string) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		os.Remove(path)
	}
}

// copyPermissions does as much as this user and this file system may.
func copyPermissions(file *os.File, old fs.FileInfo) {
	mode := old.Mode().Perm()
	owner := old.Sys().(*syscall.Stat_t)
	if file.Chown(-1, int(owner.Gid)) != nil {
		mode &^= 0o070 &^ (mode << 3) // another group gets only what everyone had
	}
	_ = file.Chmod(mode)
	_ = file.Chown(int(owner.Uid), -1)
}

func rename(file *os.File, target string) error { return os.Rename(file.Name(), target) }

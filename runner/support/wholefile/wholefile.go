// Package wholefile replaces files so that a full disk or a killed process leaves the old one whole.
package wholefile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// partialPrefix starts the name of a file that is being written, beside the one that it will replace.
const partialPrefix = ".tracker-partial-"

// Write makes the file at path all of what write writes, or leaves it as it was. As a plain write
// would, it follows links, keeps the file's permissions, and writes straight to a device or a pipe.
// It first deletes what killed processes have left in that folder.
func Write(path string, write func(*os.File) error) error {
	target := Target(path)
	old, err := os.Stat(target)
	if err == nil && (!old.Mode().IsRegular() || isDescriptor(target)) {
		return writeInPlace(path, os.O_TRUNC, write)
	}
	// A rename would replace even a file that may not be written.
	if err := writeInPlace(path, 0, func(*os.File) error { return nil }); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	clearLeftovers(filepath.Dir(target))
	err = replace(target, old, write)
	failure, ok := errors.AsType[*fs.PathError](err)
	if ok && strings.HasPrefix(filepath.Base(failure.Path), partialPrefix) {
		failure.Path = path
	}
	return err
}

// Target follows the links in path, even to a file that does not exist yet.
func Target(path string) string {
	const mostLinks = 40
	for range mostLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(cmp.Or(folder, "."))
		if err != nil || name == "" {
			break
		}
		path = filepath.Join(folder, name)
		link, err := os.Readlink(path)
		if err != nil || isDescriptor(path) {
			break
		}
		path = link
		if !filepath.IsAbs(link) {
			path = folder + string(filepath.Separator) + link // Join would resolve .. without regard to links
		}
	}
	return path
}

// isDescriptor tells where /dev/stdout leads: to a file that is open already, and so must stay the same one.
func isDescriptor(path string) bool {
	return strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/fd/")
}

func writeInPlace(path string, flags int, write func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Close())
}

func replace(target string, old fs.FileInfo, write func(*os.File) error) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600
	}
	file, err := createPartial(filepath.Dir(target), mode)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err := write(file); err != nil {
		return err
	}
	if old != nil {
		copyPermissions(file, old)
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return rename(file, target)
}

// createPartial returns a new file that clearLeftovers spares while it is open.
func createPartial(folder string, mode fs.FileMode) (*os.File, error) {
	for {
		path := filepath.Join(folder, partialPrefix+rand.Text()[:8])
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return nil, err
		}
		hold(file)
		// Until it was held, another process could take it for a leftover.
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return file, nil
		}
		file.Close()
	}
}

func clearLeftovers(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), partialPrefix) && entry.Type().IsRegular() {
			removeUnlessHeld(filepath.Join(folder, entry.Name()))
		}
	}
}

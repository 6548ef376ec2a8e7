package db

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"tracker/runner/support/wholefile"
)

// An artifact's file is named by the hash of its contents, so no name that a client gives reaches the file system.
// A file enters and leaves the folder only during a write transaction, and is there whenever a row names it.

// ArtifactFolder returns the folder beside the database that holds its artifacts.
func (d *DB) ArtifactFolder() string { return d.path + "-artifacts" }

func (d *DB) incomingFolder() string { return filepath.Join(d.ArtifactFolder(), "incoming") }

// isHash also guards against a database from elsewhere whose rows name other files.
var isHash = regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString

// staged is a whole file that waits in the incomingFolder.
type staged struct {
	path, sha256 string
	bytes        int64
}

func (d *DB) stage(contents io.Reader) (s staged, err error) {
	info, err := os.Stat(d.path)
	if err != nil {
		return s, err
	}
	// Those who may read the database may read its artifacts.
	mode := info.Mode().Perm()
	if err := os.MkdirAll(d.incomingFolder(), mode|mode&0o444>>2|0o700); err != nil {
		return s, err
	}
	hash := sha256.New()
	s.path = filepath.Join(d.incomingFolder(), rand.Text())
	err = wholefile.Write(s.path, func(file *os.File) (err error) {
		s.bytes, err = io.Copy(io.MultiWriter(file, hash), contents)
		return err
	})
	s.sha256 = hex.EncodeToString(hash.Sum(nil))
	return s, err
}

// admit moves a staged file into the folder. A transaction that is tried again finds it there.
func (d *DB) admit(s staged) error {
	target := filepath.Join(d.ArtifactFolder(), s.sha256)
	err := os.Rename(s.path, target)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(target)
	}
	return err
}

func (d *DB) openStored(sha256 string) (*os.File, error) {
	if !isHash(sha256) {
		return nil, fs.ErrNotExist
	}
	root, err := os.OpenRoot(d.ArtifactFolder())
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Open(sha256)
}

func (d *DB) hasFile(a Artifact) bool {
	info, err := os.Stat(filepath.Join(d.ArtifactFolder(), a.SHA256))
	return err == nil && info.Size() == a.Bytes
}

// dropUnnamed deletes those of some files that no row names, and returns their size.
func (d *DB) dropUnnamed(ctx context.Context, hashes []string) (freed int64, err error) {
	if len(hashes) == 0 {
		return 0, nil
	}
	err = d.write(ctx, func(tx *sql.Tx) error {
		unnamed, err := column[string](tx, `SELECT value FROM json_each(?)
			WHERE NOT EXISTS (SELECT 1 FROM outside_files WHERE sha256 = value)`, jsonText(hashes))
		for _, hash := range unnamed {
			if !isHash(hash) {
				continue
			}
			path := filepath.Join(d.ArtifactFolder(), hash)
			if size := fileSize(path); os.Remove(path) == nil {
				freed += size
			}
		}
		return err
	})
	return freed, err
}

// tidyArtifacts deletes the files that no row names and what killed uploads have left, and returns their size.
func (d *DB) tidyArtifacts(ctx context.Context) (freed int64, err error) {
	entries, err := os.ReadDir(d.ArtifactFolder())
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	waiting, _ := os.ReadDir(d.incomingFolder())
	for _, entry := range waiting {
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > time.Hour &&
			os.Remove(filepath.Join(d.incomingFolder(), entry.Name())) == nil {
			freed += info.Size()
		}
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	dropped, err := d.dropUnnamed(ctx, names)
	return freed + dropped, err
}

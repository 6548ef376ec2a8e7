package db

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"tracker/runner/outside"
	"tracker/runner/support/mistake"
)

// Artifact is a file that a run or a model has logged.
type Artifact struct {
	Path   string // as its client named it, with slashes
	Bytes  int64
	SHA256 string // of its contents, and its name in the ArtifactFolder
}

const maxArtifactPath = 2000

// StoreArtifact stores all of a file or none of it, in the place of any with its path.
// The owner is the id of a run or a model.
func (d *DB) StoreArtifact(ctx context.Context, owner, path string, contents io.Reader) error {
	return d.storeArtifact(ctx, owner, path, time.Now().UnixMilli(), contents)
}

func (d *DB) storeArtifact(ctx context.Context, owner, path string, stored int64, contents io.Reader) error {
	if !fs.ValidPath(path) || path == "." || len(path) > maxArtifactPath || strings.ContainsRune(path, 0) {
		return mistake.Errorf(
			"the artifact's path %.80q must have 1 to %d bytes of text, and no part that is empty, '.' or '..'",
			path, maxArtifactPath)
	}
	// So that a refusal does not wait for the upload.
	if _, err := readValue(ctx, d, func(tx *sql.Tx) (int64, error) { return placeFor(tx, owner, path) }); err != nil {
		return err
	}
	file, err := d.stage(contents)
	if err != nil {
		return err
	}
	defer os.Remove(file.path)
	var replaced []string
	err = d.write(ctx, func(tx *sql.Tx) error {
		experimentID, err := placeFor(tx, owner, path)
		if err != nil {
			return err
		}
		replaced, err = column[string](tx, `SELECT sha256 FROM outside_files WHERE owner = ? AND path = ?`, owner, path)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`INSERT OR REPLACE INTO outside_files VALUES (?1, ?2, ?3, ?4, ?5, ?6);
			UPDATE outside_runs SET heard = max(heard, ?6) WHERE key = unhex(?1)`,
			owner, path, experimentID, file.bytes, file.sha256, stored)
		if err != nil {
			return err
		}
		return d.admit(file)
	})
	if err == nil {
		_, err = d.dropUnnamed(ctx, replaced)
	}
	return err
}

// atOrBelow is true of the rows of outside_files that the owner ?1 has at the path ?2, or in that folder.
const atOrBelow = `owner = ?1 AND (?2 = '' OR path = ?2 OR path > ?2 || '/' AND path < ?2 || '0')`

// placeFor returns the owner's experiment, unless the path would make one name both a file and a folder.
func placeFor(tx *sql.Tx, owner, path string) (experimentID int64, err error) {
	var folders []string
	for i, c := range path {
		if c == '/' {
			folders = append(folders, path[:i])
		}
	}
	clashes, err := column[string](tx,
		`SELECT path FROM outside_files WHERE owner = ?1 AND path > ?2 || '/' AND path < ?2 || '0'
		UNION ALL SELECT path FROM outside_files WHERE owner = ?1 AND path IN (SELECT value FROM json_each(?3)) LIMIT 1`,
		owner, path, jsonText(folders))
	if err != nil {
		return 0, err
	}
	if len(clashes) > 0 {
		return 0, mistake.Errorf("the artifact %.80q cannot stand beside %.80q: one name would be both a file and a folder",
			path, clashes[0])
	}
	key, isRun := outside.ParseKey(owner)
	err = tx.QueryRow(`SELECT experiment_id FROM outside_runs WHERE key = ?
		UNION ALL SELECT experiment_id FROM outside_models WHERE id = ?`,
		keyOrNull(key, isRun && key.String() == owner), owner).Scan(&experimentID)
	if errors.Is(err, sql.ErrNoRows) {
		err = notFound("no run or model with the id %.80q was logged here", owner)
	}
	return experimentID, err
}

// OwnedArtifacts returns the file that a run or a model has at a path, or else all in that folder, by path.
func (d *DB) OwnedArtifacts(ctx context.Context, owner, path string) ([]Artifact, error) {
	return readValue(ctx, d, func(tx *sql.Tx) ([]Artifact, error) {
		return selectArtifacts(tx, `outside_files WHERE `+atOrBelow, owner, path)
	})
}

// DeleteArtifacts deletes those of OwnedArtifacts.
func (d *DB) DeleteArtifacts(ctx context.Context, owner, path string) error {
	var hashes []string
	err := d.write(ctx, func(tx *sql.Tx) (err error) {
		hashes, err = column[string](tx, `DELETE FROM outside_files WHERE `+atOrBelow+` RETURNING sha256`, owner, path)
		return err
	})
	if err == nil {
		_, err = d.dropUnnamed(ctx, hashes)
	}
	return err
}

func runArtifacts(tx *sql.Tx, runID int64) ([]Artifact, error) {
	return selectArtifacts(tx, `artifacts WHERE run_id = ?`, runID)
}

func selectArtifacts(tx *sql.Tx, from string, args ...any) (artifacts []Artifact, err error) {
	err = each(tx, func(rows *sql.Rows) error {
		var a Artifact
		err := rows.Scan(&a.Path, &a.Bytes, &a.SHA256)
		artifacts = append(artifacts, a)
		return err
	}, `SELECT path, bytes, sha256 FROM `+from+` ORDER BY path`, args...)
	return artifacts, err
}

// OpenArtifact opens an artifact's file.
func (d *DB) OpenArtifact(a Artifact) (*os.File, error) {
	file, err := d.openStored(a.SHA256)
	if errors.Is(err, fs.ErrNotExist) {
		err = notFound("the file of the artifact %.80q is not in %s-artifacts: keep that folder beside the database",
			a.Path, d.name)
	}
	return file, err
}

package ingest

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"tracker/db"
)

// artifactsRoute is followed by the id of a run or a model, and then by a path.
const artifactsRoute = "/api/2.0/mlflow-artifacts/artifacts"

// artifactScheme makes a client send its files there.
const artifactScheme = "mlflow-artifacts:/"

// maxArtifact is above the checkpoints of the networks that are swept on one machine.
const maxArtifact = 8 << 30

// reserve is the room on the disk that uploads leave for the database.
const reserve = 256 << 20

func ownerAndPath(joined string) (owner, name string) {
	owner, name, _ = strings.Cut(strings.TrimRight(joined, "/"), "/")
	return owner, name
}

// addressed reads the address of an artifact. The client does not escape a question mark in its name.
func addressed(r *http.Request) (owner, name string) {
	if rest, err := url.PathUnescape(r.URL.RawQuery); err == nil && rest != "" {
		return ownerAndPath(r.PathValue("path") + "?" + rest)
	}
	return ownerAndPath(r.PathValue("path"))
}

func (s server) putArtifact(r *http.Request) (any, error) {
	owner, name := addressed(r)
	limit := int64(maxArtifact)
	why := fmt.Sprintf("the limit of %d GiB", maxArtifact>>30)
	free, err := db.FreeSpace(s.database.Path())
	if err == nil && r.ContentLength <= limit && int64(free)-reserve < limit {
		limit = max(int64(free)-reserve, 0)
		why = "the room that is left on the server's disk"
	}
	tooLarge := &failure{
		http.StatusRequestEntityTooLarge, invalidValue, fmt.Sprintf("the artifact %.80q is over %s", name, why),
	}
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	err = s.database.StoreArtifact(r.Context(), owner, name, http.MaxBytesReader(nil, r.Body, limit))
	if errors.As(err, new(*http.MaxBytesError)) {
		err = tooLarge
	}
	return object{}, err
}

// listArtifacts names what is directly in a folder.
func (s server) listArtifacts(r *http.Request) (any, error) {
	owner, folder := ownerAndPath(r.FormValue("path"))
	all, err := s.database.OwnedArtifacts(r.Context(), owner, folder)
	files := []object{}
	listed := map[string]bool{}
	for _, a := range all {
		name, _, isFolder := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(a.Path, folder), "/"), "/")
		if name == "" || listed[name] {
			continue
		}
		file := object{"path": name, "is_dir": isFolder}
		if !isFolder {
			file["file_size"] = a.Bytes
		}
		files = append(files, file)
		listed[name] = true
	}
	return object{"files": files}, err
}

func (s server) getArtifact(r *http.Request) (any, error) {
	owner, name := addressed(r)
	found, err := s.database.OwnedArtifacts(r.Context(), owner, name)
	if err != nil {
		return nil, err
	}
	return Download(s.database, found, name)
}

func (s server) deleteArtifacts(r *http.Request) (any, error) {
	owner, name := addressed(r)
	return object{}, s.database.DeleteArtifacts(r.Context(), owner, name)
}

// refuseParts has the very words that make a client send a large file in one piece.
func refuseParts(*http.Request) (any, error) {
	return nil, &failure{http.StatusBadRequest, "NOT_IMPLEMENTED",
		"Multipart upload is not supported for the current artifact repository"}
}

// Download returns a handler for one request, which sends the artifact with a path as a file that no browser renders.
func Download(database *db.DB, among []db.Artifact, name string) (http.Handler, error) {
	for _, a := range among {
		if a.Path != name {
			continue
		}
		file, err := database.OpenArtifact(a)
		if err != nil {
			return nil, err
		}
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			defer file.Close()
			header := w.Header()
			header.Set("Content-Type", "application/octet-stream")
			header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}))
			header.Set("X-Content-Type-Options", "nosniff")
			header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
			http.ServeContent(w, r, "", time.Time{}, file)
		}), nil
	}
	return nil, fmt.Errorf("the artifact %.80q was %w", name, db.ErrNotFound)
}

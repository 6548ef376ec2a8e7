package web

import (
	"net/http"

	"tracker/db"
	"tracker/web/ingest"
)

// serveArtifact sends a file that a run from outside has logged.
func (s *source) serveArtifact(w http.ResponseWriter, r *http.Request) {
	file, err := s.findArtifact(r)
	if err != nil {
		http.Error(w, err.Error(), status(err))
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	file.ServeHTTP(w, r)
}

func (s *source) findArtifact(r *http.Request) (http.Handler, error) {
	found, err := s.current(r.Context())
	if err != nil {
		return nil, err
	}
	run, err := found.database.Run(r.Context(), r.PathValue("run"))
	if err != nil {
		return nil, err
	}
	var artifacts []db.Artifact
	if run.Logged != nil {
		artifacts = run.Logged.Artifacts
	}
	return ingest.Download(found.database, artifacts, r.URL.Query().Get("path"))
}

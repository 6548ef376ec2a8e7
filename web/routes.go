package web

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/a-h/templ"

	"tracker/db"
	"tracker/runner/support/mistake"
	"tracker/templates"
	"tracker/web/ingest"
	"tracker/web/report"
)

// request is a view of a database, asked for by a browser or by a saved report.
type request struct {
	snapshot
	*templates.Page
	ctx   context.Context
	query url.Values
}

// A builder makes the content of a page, and fills in the request's Page.
type builder func(*request) (templ.Component, error)

var errNoPage = errors.New("there is no page at this address")

func routes(s *source) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.page(func(r *request) (templ.Component, error) { return homePage(r, s.path) }))
	for _, page := range report.Pages {
		mux.Handle("GET "+page.Path, s.page(func(r *request) (templ.Component, error) { return experimentPage(r, page) }))
	}
	mux.Handle("GET /runs/{run}", s.page(runPage))
	mux.HandleFunc("GET /runs/{run}/artifact", s.serveArtifact)
	mux.Handle("GET /experiments/{experiment}", http.HandlerFunc(s.serveExperimentByID))
	mux.Handle("GET /download/{file}", s.file(download))
	mux.Handle("GET /theory", s.file(meanSquare))
	mux.Handle("GET /thumbnail.png", s.file(thumbnail))
	mux.HandleFunc("GET /changes", s.serveChanges)
	mux.HandleFunc("GET /assets/{version}/{folder}/{file}", serveAsset)
	mux.Handle("GET /", s.page(func(*request) (templ.Component, error) { return nil, errNoPage }))
	return mux
}

// begin returns a request that can be answered with a failure even if there is an error.
func (s *source) begin(w http.ResponseWriter, r *http.Request) (*request, error) {
	w.Header().Set("Cache-Control", "no-store")
	found, err := s.current(r.Context())
	view, badView := report.ParseView(r.URL.Query())
	page := &templates.Page{
		Path: r.URL.Path, Address: view, View: view, Assets: assetRoot(), Scripts: scripts(), Changes: found.changes,
	}
	return &request{snapshot: found, Page: page, ctx: r.Context(), query: r.URL.Query()}, errors.Join(err, badView)
}

func (s *source) page(build builder) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		r, err := s.begin(w, raw)
		var content templ.Component
		_, isTab := report.PageAt(r.Path)
		switch {
		case errors.Is(err, fs.ErrNotExist), err == nil && len(r.experiments) == 0 && isTab:
			content, err = homePage(r, s.path)
		case err == nil:
			content, err = build(r)
		}
		if err != nil {
			content = failurePage(r, err)
		}
		templ.Handler(templates.Whole(r.Page, content), templ.WithStatus(status(err))).ServeHTTP(w, raw)
	})
}

// file serves what is no page. It holds the body back, so that a failure is never half a file.
func (s *source) file(write func(*request, http.Header, io.Writer) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		var body bytes.Buffer
		r, err := s.begin(w, raw)
		if err == nil {
			err = write(r, w.Header(), &body)
		}
		if err != nil {
			http.Error(w, err.Error(), status(err))
			return
		}
		body.WriteTo(w)
	})
}

// serveChanges is what open pages poll. A database that cannot be read has no state, like its page.
func (s *source) serveChanges(w http.ResponseWriter, r *http.Request) {
	found, _ := s.begin(w, r)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	io.WriteString(w, found.changes)
}

// serveExperimentByID is where MLflow's links to an experiment lead.
func (s *source) serveExperimentByID(w http.ResponseWriter, r *http.Request) {
	target := "/"
	if found, err := s.current(r.Context()); err == nil {
		for _, e := range found.experiments {
			if ingest.ExperimentID(e.Experiment) != r.PathValue("experiment") {
				continue
			}
			target = templates.Link("/overview", report.View{Experiment: e.Name})
		}
	}
	http.Redirect(w, r, target, http.StatusSeeOther)
}

func status(err error) int {
	switch {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, errNoPage), errors.Is(err, report.ErrNotFound),
		errors.Is(err, db.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return http.StatusNotFound
	case mistake.Is(err):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

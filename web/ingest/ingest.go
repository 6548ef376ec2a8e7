// Package ingest serves the logging part of MLflow's REST API, so that scripts written for MLflow
// log into a tracker database.
package ingest

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"tracker/db"
	"tracker/runner/mistake"
)

// maxRequest is above the largest batch that MLflow's client makes, which is about 1.7 MB of ASCII.
const maxRequest = 16 << 20

type server struct{ database *db.DB }

// endpoint answers one call with a value to be sent as JSON.
type endpoint func(*http.Request) (any, error)

// Handler serves everything under /api/ to clients that present the token.
func Handler(database *db.DB, token string) http.Handler {
	s := server{database}
	endpoints := map[string]endpoint{
		"GET experiments/get":         s.getExperiment,
		"GET experiments/get-by-name": s.getExperimentByName,
		"POST experiments/create":     post(s.createExperiment),
		"POST experiments/search":     post(s.searchExperiments),
		"GET runs/get":                s.getRun,
		"POST runs/create":            post(s.createRun),
		"POST runs/update":            post(s.updateRun),
		"POST runs/delete":            post(s.setDeleted(true)),
		"POST runs/restore":           post(s.setDeleted(false)),
		"POST runs/search":            post(s.searchRuns),
		"POST runs/log-batch":         post(s.logBatch),
		"POST runs/log-metric":        post(s.logMetric),
		"POST runs/log-parameter":     post(s.logParameter),
		"POST runs/set-tag":           post(s.setTag),
		"GET metrics/get-history":     s.getHistory,
	}
	origins := http.NewCrossOriginProtection()
	return endpoint(func(r *http.Request) (any, error) {
		if origins.Check(r) != nil {
			return nil, &failure{http.StatusForbidden, "PERMISSION_DENIED", "pages from another origin may not log runs"}
		}
		if !presents(r, token) {
			return nil, &failure{http.StatusUnauthorized, "UNAUTHENTICATED",
				"set MLFLOW_TRACKING_TOKEN to the token that 'tracker serve --ingest' printed"}
		}
		answer, ok := endpoints[r.Method+" "+strings.TrimPrefix(r.URL.Path, "/api/2.0/mlflow/")]
		if !ok {
			return nil, &failure{http.StatusNotFound, "ENDPOINT_NOT_FOUND", fmt.Sprintf(
				"tracker stores parameters, metrics and tags, but no artifacts, models or traces: %s %s is not supported", r.Method, r.URL.Path)}
		}
		return answer(r)
	})
}

func presents(r *http.Request, token string) bool {
	given := []byte(r.Header.Get("Authorization"))
	return token != "" && subtle.ConstantTimeCompare(given, []byte("Bearer "+token)) == 1
}

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
	answer, err := e(r)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err != nil {
		// The client reads no answer until it has sent its whole request.
		io.Copy(io.Discard, r.Body)
		f := asFailure(err)
		w.WriteHeader(f.status)
		answer = f
	}
	json.NewEncoder(w).Encode(answer)
}

// post makes an endpoint of a function that takes the request's JSON body.
func post[Request any](answer func(context.Context, Request) (any, error)) endpoint {
	return func(r *http.Request) (any, error) {
		body, err := io.ReadAll(r.Body)
		if errors.As(err, new(*http.MaxBytesError)) {
			return nil, &failure{http.StatusRequestEntityTooLarge, invalidValue,
				fmt.Sprintf("the request is over the limit of %d MiB", maxRequest>>20)}
		}
		var request Request
		if err == nil {
			err = json.Unmarshal(body, &request)
		}
		if err != nil {
			return nil, &failure{http.StatusBadRequest, "MALFORMED_REQUEST", "cannot read the request: " + err.Error()}
		}
		return answer(r.Context(), request)
	}
}

const invalidValue = "INVALID_PARAMETER_VALUE"

// failure is an error in MLflow's form. Its clients repeat a call after a status of 500 or more.
type failure struct {
	status  int
	Code    string `json:"error_code"`
	Message string `json:"message"`
}

func (f *failure) Error() string { return f.Message }

func notFound(format string, args ...any) error {
	return &failure{http.StatusNotFound, "RESOURCE_DOES_NOT_EXIST", fmt.Sprintf(format, args...)}
}

func asFailure(err error) *failure {
	if errors.Is(err, db.ErrNotFound) {
		err = notFound("%v", err)
	}
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if mistake.Is(err) {
		return &failure{http.StatusBadRequest, invalidValue, err.Error()}
	}
	return &failure{http.StatusInternalServerError, "INTERNAL_ERROR", err.Error()}
}

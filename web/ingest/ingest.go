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
	"strconv"
	"strings"
	"time"

	"tracker/db"
	"tracker/runner/support/mistake"
)

// maxRequest is above the largest batch that MLflow's client makes, which is about 1.7 MB of ASCII.
const maxRequest = 16 << 20

type server struct{ database *db.DB }

// endpoint answers one call with a value to be sent as JSON, or with a handler that sends a file.
type endpoint func(*http.Request) (any, error)

// Off answers a client of a server that takes no runs.
var Off http.Handler = refuse(&failure{http.StatusForbidden, "PERMISSION_DENIED",
	"this server only shows the report: to log runs, start it with 'tracker serve --ingest'"})

// Handler serves everything under /api/ to clients that present the token.
func Handler(database *db.DB, token string) http.Handler {
	calls := server{database}.routes()
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var answer http.Handler = calls
		switch {
		case origins.Check(r) != nil:
			answer = refuse(&failure{http.StatusForbidden, "PERMISSION_DENIED", "pages from another origin may not log runs"})
		case !presents(r, token):
			answer = refuse(&failure{http.StatusUnauthorized, "UNAUTHENTICATED",
				"set MLFLOW_TRACKING_TOKEN to the token that 'tracker serve --ingest' printed"})
		}
		answer.ServeHTTP(w, r)
	})
}

func (s server) routes() http.Handler {
	mux := http.NewServeMux()
	for call, answer := range map[string]endpoint{
		"GET experiments/get":                        s.getExperiment,
		"GET experiments/get-by-name":                s.getExperimentByName,
		"POST experiments/create":                    post(s.createExperiment),
		"POST experiments/search":                    post(s.searchExperiments),
		"POST experiments/update":                    post(s.renameExperiment),
		"POST experiments/delete":                    post(s.setExperimentDeleted(true)),
		"POST experiments/restore":                   post(s.setExperimentDeleted(false)),
		"POST experiments/set-experiment-tag":        post(s.setExperimentTag),
		"POST experiments/delete-experiment-tag":     post(s.deleteExperimentTag),
		"GET runs/get":                               s.getRun,
		"POST runs/create":                           post(s.createRun),
		"POST runs/update":                           post(s.updateRun),
		"POST runs/delete":                           post(s.setDeleted(true)),
		"POST runs/restore":                          post(s.setDeleted(false)),
		"POST runs/search":                           post(s.searchRuns),
		"POST runs/log-batch":                        post(s.logBatch),
		"POST runs/log-metric":                       post(s.logMetric),
		"POST runs/log-parameter":                    post(s.logParameter),
		"POST runs/set-tag":                          post(s.setTag),
		"POST runs/delete-tag":                       post(s.deleteTag),
		"POST runs/log-inputs":                       post(s.logLinks(modelInputs)),
		"POST runs/outputs":                          post(s.logLinks(modelOutputs)),
		"POST runs/log-model":                        post(s.logLinks(describedOnly)),
		"GET metrics/get-history":                    s.getHistory,
		"POST logged-models":                         post(s.createModel),
		"POST logged-models/search":                  post(s.searchModels),
		"GET logged-models/{model}":                  s.getModel,
		"PATCH logged-models/{model}":                s.updateModel,
		"POST logged-models/{model}/params":          s.updateModel,
		"PATCH logged-models/{model}/tags":           s.updateModel,
		"DELETE logged-models/{model}":               s.deleteModel,
		"DELETE logged-models/{model}/tags/{key...}": s.deleteModelTag,
	} {
		mux.Handle(strings.Replace(call, " ", " /api/2.0/mlflow/", 1), answer)
	}
	mux.Handle("GET "+artifactsRoute, endpoint(s.listArtifacts))
	mux.Handle("GET "+artifactsRoute+"/{path...}", endpoint(s.getArtifact))
	mux.Handle("PUT "+artifactsRoute+"/{path...}", endpoint(s.putArtifact))
	mux.Handle("DELETE "+artifactsRoute+"/{path...}", endpoint(s.deleteArtifacts))
	mux.Handle("POST /api/2.0/mlflow-artifacts/mpu/", endpoint(refuseParts))
	mux.Handle("/", endpoint(func(r *http.Request) (any, error) {
		return nil, &failure{http.StatusNotFound, "ENDPOINT_NOT_FOUND", fmt.Sprintf(
			"tracker stores runs, artifacts and models, but has no model registry or traces: %s %s is not supported",
			r.Method, r.URL.Path)}
	}))
	return mux
}

func refuse(f *failure) endpoint { return func(*http.Request) (any, error) { return nil, f } }

func presents(r *http.Request, token string) bool {
	given := []byte(r.Header.Get("Authorization"))
	return token != "" && subtle.ConstantTimeCompare(given, []byte("Bearer "+token)) == 1
}

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, err := e(r)
	if file, isFile := answer.(http.Handler); isFile {
		file.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err != nil {
		asFailure(err).send(w, r)
		return
	}
	json.NewEncoder(w).Encode(answer)
}

// send answers at once, and then reads on for a while: MLflow's client reads nothing until it has sent its whole
// request.
func (f *failure) send(w http.ResponseWriter, r *http.Request) {
	body, _ := json.Marshal(f)
	connection := http.NewResponseController(w)
	connection.EnableFullDuplex()
	connection.SetReadDeadline(time.Now().Add(time.Minute))
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(f.status)
	w.Write(body)
	connection.Flush()
	io.Copy(io.Discard, r.Body)
}

// post makes an endpoint of a function that takes the request's JSON body.
func post[Request any](answer func(context.Context, Request) (any, error)) endpoint {
	return func(r *http.Request) (any, error) {
		body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxRequest))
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

package ingest

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/mistake"
	"tracker/runner/record"
)

// MLflow's clients count on an experiment "0". It is stored with its first run.
var defaultExperiment = record.Experiment{Name: "Default"}

func experimentID(e record.Experiment) string {
	if e.Name == defaultExperiment.Name {
		return "0"
	}
	return strconv.FormatInt(e.ID, 10)
}

// experiments lists the stored experiments and the default one.
func (s server) experiments(ctx context.Context) ([]record.Experiment, error) {
	all, err := s.database.ExperimentNames(ctx)
	if !slices.ContainsFunc(all, func(e record.Experiment) bool { return e.Name == defaultExperiment.Name }) {
		all = append(all, defaultExperiment)
	}
	return all, err
}

func (s server) findExperiment(ctx context.Context, what, value string, of func(record.Experiment) string) (record.Experiment, error) {
	all, err := s.experiments(ctx)
	if err != nil {
		return record.Experiment{}, err
	}
	for _, e := range all {
		if of(e) == value {
			return e, nil
		}
	}
	return record.Experiment{}, notFound("no experiment has the %s %.80q", what, value)
}

func (s server) experimentByID(ctx context.Context, id string) (record.Experiment, error) {
	return s.findExperiment(ctx, "id", id, experimentID)
}

func (s server) getExperiment(r *http.Request) (any, error) {
	e, err := s.experimentByID(r.Context(), r.FormValue("experiment_id"))
	return object{"experiment": experimentMessage(e)}, err
}

func (s server) getExperimentByName(r *http.Request) (any, error) {
	e, err := s.findExperiment(r.Context(), "name", r.FormValue("experiment_name"), func(e record.Experiment) string { return e.Name })
	return object{"experiment": experimentMessage(e)}, err
}

func (s server) createExperiment(ctx context.Context, request struct{ Name string }) (any, error) {
	if strings.TrimSpace(request.Name) == "" || len(request.Name) > maxKey {
		return nil, mistake.Errorf("an experiment needs a name of 1 to %d bytes", maxKey)
	}
	id, created, err := s.database.CreateExperiment(ctx, request.Name)
	if err == nil && (!created || request.Name == defaultExperiment.Name) {
		err = &failure{http.StatusBadRequest, "RESOURCE_ALREADY_EXISTS", "there already is an experiment " + strconv.Quote(request.Name)}
	}
	return object{"experiment_id": strconv.FormatInt(id, 10)}, err
}

func (s server) searchExperiments(ctx context.Context, request search) (any, error) {
	all, err := s.experiments(ctx)
	if err != nil {
		return nil, err
	}
	if request.ViewType == deletedOnly {
		all = nil
	}
	return answerSearch(request, all, "experiments", experimentMessage, map[string]attribute[record.Experiment]{
		"name": func(e record.Experiment, _ string) any { return e.Name },
	})
}

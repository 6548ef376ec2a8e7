package ingest

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// DefaultExperiment is the name of the experiment "0", on which MLflow's clients count.
// It is stored with its first run.
const DefaultExperiment = "Default"

// ExperimentID is the id by which clients know an experiment.
func ExperimentID(e record.Experiment) string {
	if e.Name == DefaultExperiment {
		return "0"
	}
	return strconv.FormatInt(e.ID, 10)
}

func experimentID(e db.OutsideExperiment) string { return ExperimentID(e.Experiment) }

// experiments lists the stored experiments and the default one.
func (s server) experiments(ctx context.Context) ([]db.OutsideExperiment, error) {
	all, err := s.database.OutsideExperiments(ctx)
	if !slices.ContainsFunc(all, func(e db.OutsideExperiment) bool { return e.Name == DefaultExperiment }) {
		all = append(all, db.OutsideExperiment{Experiment: record.Experiment{Name: DefaultExperiment}})
	}
	return all, err
}

func (s server) experimentsAmong(ctx context.Context, ids []string) ([]db.OutsideExperiment, error) {
	all, err := s.experiments(ctx)
	return slices.DeleteFunc(all, func(e db.OutsideExperiment) bool { return !slices.Contains(ids, experimentID(e)) }), err
}

func (s server) findExperiment(ctx context.Context, what, value string,
	wanted func(db.OutsideExperiment) bool) (db.OutsideExperiment, error) {
	all, err := s.experiments(ctx)
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		return all[i], err
	}
	return db.OutsideExperiment{}, cmp.Or(err, notFound("no experiment has the %s %.80q", what, value))
}

func (s server) experimentByID(ctx context.Context, id string) (db.OutsideExperiment, error) {
	return s.findExperiment(ctx, "id", id, func(e db.OutsideExperiment) bool { return experimentID(e) == id })
}

// activeExperiment is one that can take a new run or model.
func (s server) activeExperiment(ctx context.Context, id string) (db.OutsideExperiment, error) {
	e, err := s.experimentByID(ctx, cmp.Or(id, "0"))
	if e.Deleted {
		err = mistake.Errorf("the experiment %q was deleted: restore it, or free its name with 'tracker rm'", e.Name)
	}
	return e, err
}

func (s server) getExperiment(r *http.Request) (any, error) {
	e, err := s.experimentByID(r.Context(), r.FormValue("experiment_id"))
	return object{"experiment": experimentMessage(e)}, err
}

func (s server) getExperimentByName(r *http.Request) (any, error) {
	name := r.FormValue("experiment_name")
	e, err := s.findExperiment(r.Context(), "name", name, func(e db.OutsideExperiment) bool { return e.Name == name })
	return object{"experiment": experimentMessage(e)}, err
}

func checkExperimentName(name string) error {
	if strings.TrimSpace(name) == "" || len(name) > maxKey {
		return mistake.Errorf("an experiment needs a name of 1 to %d bytes", maxKey)
	}
	if name == DefaultExperiment {
		return nameTaken(name)
	}
	return nil
}

func nameTaken(name string) error {
	return &failure{
		http.StatusBadRequest, "RESOURCE_ALREADY_EXISTS", "there already is an experiment " + strconv.Quote(name),
	}
}

func (s server) createExperiment(ctx context.Context, request struct {
	Name string
	Tags []outside.Label
}) (any, error) {
	if err := cmp.Or(checkExperimentName(request.Name), checkLog(outside.Log{Tags: request.Tags})); err != nil {
		return nil, err
	}
	id, created, err := s.database.CreateExperiment(ctx, request.Name)
	switch {
	case err != nil:
	case !created:
		err = nameTaken(request.Name)
	case len(request.Tags) > 0:
		err = s.database.ChangeExperiment(ctx, request.Name, db.ExperimentChange{Tags: request.Tags})
	}
	return object{"experiment_id": strconv.FormatInt(id, 10)}, err
}

// experimentRequest has the fields of every change to an experiment.
type experimentRequest struct {
	ID   string `json:"experiment_id"`
	Name string `json:"new_name"`
	outside.Label
}

func (s server) renameExperiment(ctx context.Context, request experimentRequest) (any, error) {
	if err := checkExperimentName(request.Name); err != nil {
		return nil, err
	}
	return s.changeExperiment(ctx, request.ID, db.ExperimentChange{Name: request.Name})
}

func (s server) setExperimentDeleted(deleted bool) func(context.Context, experimentRequest) (any, error) {
	return func(ctx context.Context, request experimentRequest) (any, error) {
		return s.changeExperiment(ctx, request.ID, db.ExperimentChange{Deleted: &deleted})
	}
}

func (s server) setExperimentTag(ctx context.Context, request experimentRequest) (any, error) {
	return s.changeExperiment(ctx, request.ID, db.ExperimentChange{Tags: []outside.Label{request.Label}})
}

func (s server) deleteExperimentTag(ctx context.Context, request experimentRequest) (any, error) {
	return s.changeExperiment(ctx, request.ID, db.ExperimentChange{Untag: []string{request.Key}})
}

func (s server) changeExperiment(ctx context.Context, id string, change db.ExperimentChange) (any, error) {
	e, err := s.experimentByID(ctx, id)
	if err = cmp.Or(err, checkLog(outside.Log{Tags: change.Tags})); err != nil {
		return nil, err
	}
	if e.Name == DefaultExperiment && (change.Name != "" || change.Deleted != nil) {
		return nil, mistake.Errorf(
			"the default experiment cannot be renamed or deleted, but 'tracker rm %s' deletes its runs", e.Name)
	}
	return object{}, s.database.ChangeExperiment(ctx, e.Name, change)
}

var experimentAttributes = map[string]attribute[db.OutsideExperiment]{
	"name":          func(e db.OutsideExperiment, _ string) any { return e.Name },
	"experiment_id": func(e db.OutsideExperiment, _ string) any { return float64(e.ID) },
	"tags":          func(e db.OutsideExperiment, key string) any { return labelled(e.Tags, key) },
}

func (s server) searchExperiments(ctx context.Context, request search) (any, error) {
	all, err := s.experiments(ctx)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(e db.OutsideExperiment) bool { return !inView(request.ViewType, e.Deleted) })
	return answerSearch(request, all, "experiments", experimentMessage, experimentAttributes)
}

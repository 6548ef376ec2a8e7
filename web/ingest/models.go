package ingest

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/record"
)

// modelRequest has the fields of every write to a model.
type modelRequest struct {
	Experiment string          `json:"experiment_id"`
	Name       string          `json:"name"`
	Type       string          `json:"model_type"`
	Run        string          `json:"source_run_id"`
	Status     string          `json:"status"`
	Params     []outside.Label `json:"params"`
	Tags       []outside.Label `json:"tags"`
}

func (m modelRequest) check() error {
	texts := []outside.Label{
		{Key: "name", Value: m.Name}, {Key: "model_type", Value: m.Type}, {Key: "status", Value: m.Status},
	}
	return checkLog(outside.Log{Params: m.Params, Tags: append(texts, m.Tags...)})
}

func (s server) createModel(ctx context.Context, request modelRequest) (any, error) {
	experiment, err := s.activeExperiment(ctx, request.Experiment)
	if err = cmp.Or(err, request.check()); err != nil {
		return nil, err
	}
	var key record.Key
	rand.Read(key[:])
	now := time.Now().UnixMilli()
	model, err := s.database.CreateModel(ctx, experiment.Name, outside.Model{
		ID: "m-" + key.String(), Name: cmp.Or(request.Name, "model"), Type: request.Type, Status: "LOGGED_MODEL_PENDING",
		Run: request.Run, Created: now, Updated: now, Params: request.Params, Tags: request.Tags,
	})
	return object{"model": modelMessage(model, experimentID(experiment))}, err
}

func (s server) getModel(r *http.Request) (any, error) {
	model, err := s.database.Model(r.Context(), r.PathValue("model"))
	if err == nil && model.Deleted && r.FormValue("allow_deleted") != "true" {
		err = notFound("the model %s was deleted", model.ID)
	}
	if err != nil {
		return nil, err
	}
	return s.answerWithModel(r.Context(), model)
}

// updateModel sets a model's status, parameters or tags.
func (s server) updateModel(r *http.Request) (any, error) {
	return post(func(_ context.Context, request modelRequest) (any, error) {
		if err := request.check(); err != nil {
			return nil, err
		}
		return s.changeModel(r, func(m *outside.Model) {
			m.Status = cmp.Or(request.Status, m.Status)
			m.Params = outside.Inherit(request.Params, m.Params)
			m.Tags = outside.Inherit(request.Tags, m.Tags)
		})
	})(r)
}

func (s server) deleteModel(r *http.Request) (any, error) {
	return s.changeModel(r, func(m *outside.Model) { m.Deleted = true })
}

func (s server) deleteModelTag(r *http.Request) (any, error) {
	return s.changeModel(r, func(m *outside.Model) {
		m.Tags = slices.DeleteFunc(m.Tags, func(tag outside.Label) bool { return tag.Key == r.PathValue("key") })
	})
}

func (s server) changeModel(r *http.Request, change func(*outside.Model)) (any, error) {
	model, err := s.database.ChangeModel(r.Context(), r.PathValue("model"), change)
	if err != nil {
		return nil, err
	}
	return s.answerWithModel(r.Context(), model)
}

func (s server) answerWithModel(ctx context.Context, model outside.Model) (any, error) {
	experiment, err := s.findExperiment(ctx, "model", model.ID,
		func(e db.OutsideExperiment) bool { return e.ID == model.Experiment })
	return object{"model": modelMessage(model, experimentID(experiment))}, err
}

func modelMessage(m outside.Model, experiment string) object {
	return object{
		"info": object{
			"model_id": m.ID, "experiment_id": experiment, "name": m.Name, "model_type": m.Type, "source_run_id": m.Run,
			"status": m.Status, "artifact_uri": artifactScheme + m.ID, "tags": m.Tags,
			"creation_timestamp_ms": m.Created, "last_updated_timestamp_ms": m.Updated,
		},
		"data": object{"params": m.Params},
	}
}

var modelAttributes = map[string]attribute[outside.Model]{
	"model_id":               func(m outside.Model, _ string) any { return m.ID },
	"name":                   func(m outside.Model, _ string) any { return m.Name },
	"model_type":             func(m outside.Model, _ string) any { return m.Type },
	"source_run_id":          func(m outside.Model, _ string) any { return m.Run },
	"status":                 func(m outside.Model, _ string) any { return strings.TrimPrefix(m.Status, "LOGGED_MODEL_") },
	"creation_timestamp":     func(m outside.Model, _ string) any { return float64(m.Created) },
	"last_updated_timestamp": func(m outside.Model, _ string) any { return float64(m.Updated) },
	"params":                 func(m outside.Model, key string) any { return labelled(m.Params, key) },
	"tags":                   func(m outside.Model, key string) any { return labelled(m.Tags, key) },
}

func (s server) searchModels(ctx context.Context, request struct {
	search
	Experiments []string `json:"experiment_ids"`
	OrderBy     []struct {
		Field     string `json:"field_name"`
		Ascending *bool  `json:"ascending"`
	} `json:"order_by"`
}) (any, error) {
	experiments, err := s.experimentsAmong(ctx, request.Experiments)
	if err != nil {
		return nil, err
	}
	var models []outside.Model
	ids := map[int64]string{}
	for _, e := range experiments {
		more, err := s.database.Models(ctx, e.ID)
		if err != nil {
			return nil, err
		}
		models = append(models, more...)
		ids[e.ID] = experimentID(e)
	}
	models = slices.DeleteFunc(models, func(m outside.Model) bool { return m.Deleted })
	var order []string
	for _, by := range request.OrderBy {
		if by.Ascending != nil && !*by.Ascending {
			by.Field += " DESC"
		}
		order = append(order, by.Field)
	}
	request.search.OrderBy = append(order, "creation_timestamp DESC", "model_id")
	message := func(m outside.Model) object { return modelMessage(m, ids[m.Experiment]) }
	return answerSearch(request.search, models, "models", message, modelAttributes)
}

// The kinds of link between a run and a data set or a model.
const (
	datasetInputs = "dataset_inputs"
	modelInputs   = "model_inputs"
	modelOutputs  = "model_outputs"
	describedOnly = "models" // clients before MLflow 3 keep a model's files among the run's, and only describe it
)

type linkRequest struct {
	runID
	Datasets    []json.RawMessage `json:"datasets"`
	Models      []json.RawMessage `json:"models"`
	Description json.RawMessage   `json:"model_json"`
}

// logLinks takes the kind of the request's models.
func (s server) logLinks(kind string) func(context.Context, linkRequest) (any, error) {
	return func(ctx context.Context, request linkRequest) (any, error) {
		if request.Description != nil {
			request.Models = append(request.Models, request.Description)
		}
		var log outside.Log
		for kind, messages := range map[string][]json.RawMessage{datasetInputs: request.Datasets, kind: request.Models} {
			for _, message := range messages {
				compact, _ := json.Marshal(message) // it has been parsed once
				log.Links = append(log.Links, outside.Link{Kind: kind, Message: string(compact)})
			}
		}
		return s.change(ctx, request.runID, outside.Change{Log: log})
	}
}

func linksOf(run outside.Run, kind string) (messages []json.RawMessage) {
	for _, link := range run.Links {
		if link.Kind == kind {
			messages = append(messages, json.RawMessage(link.Message))
		}
	}
	return messages
}

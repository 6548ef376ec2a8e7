package ingest

import (
	"context"
	"net/http"
	"slices"

	"tracker/runner/outside"
	"tracker/runner/support/mistake"
)

// These limits, in bytes, admit all that MLflow's own do, which count characters.
const (
	maxKey   = 2000
	maxLabel = 32000
)

func checkLog(log outside.Log) error {
	for _, label := range slices.Concat(log.Params, log.Tags) {
		if err := checkKey(label.Key); err != nil {
			return err
		}
		if len(label.Value) > maxLabel {
			return mistake.Errorf("the value of %q is over the limit of %d bytes", label.Key, maxLabel)
		}
	}
	for _, value := range log.Values {
		if err := checkKey(value.Series); err != nil {
			return err
		}
	}
	return nil
}

func checkKey(key string) error {
	if key == "" || len(key) > maxKey {
		return mistake.Errorf("the key %.80q must have 1 to %d bytes", key, maxKey)
	}
	return nil
}

type batch struct {
	runID
	Metrics []metric        `json:"metrics"`
	Params  []outside.Label `json:"params"`
	Tags    []outside.Label `json:"tags"`
}

func (s server) logBatch(ctx context.Context, b batch) (any, error) {
	log := outside.Log{Params: b.Params, Tags: b.Tags, Values: make([]outside.Value, len(b.Metrics))}
	for i, m := range b.Metrics {
		if m.Value == nil {
			return nil, mistake.Errorf("the metric %.80q has no value at step %d", m.Key, m.Step)
		}
		log.Values[i] = outside.Value{Series: m.Key, Step: int64(m.Step), Time: int64(m.Timestamp), Number: float64(*m.Value)}
	}
	return s.change(ctx, b.runID, outside.Change{Log: log})
}

func (s server) logMetric(ctx context.Context, request struct {
	runID
	metric
}) (any, error) {
	return s.logBatch(ctx, batch{runID: request.runID, Metrics: []metric{request.metric}})
}

type labelRequest struct {
	runID
	outside.Label
}

func (s server) logParameter(ctx context.Context, request labelRequest) (any, error) {
	return s.logBatch(ctx, batch{runID: request.runID, Params: []outside.Label{request.Label}})
}

func (s server) setTag(ctx context.Context, request labelRequest) (any, error) {
	return s.logBatch(ctx, batch{runID: request.runID, Tags: []outside.Label{request.Label}})
}

func (s server) deleteTag(ctx context.Context, request labelRequest) (any, error) {
	if err := checkKey(request.Key); err != nil {
		return nil, err
	}
	return s.change(ctx, request.runID, outside.Change{Untag: request.Key})
}

// getHistory answers with a whole series. The client stops at an answer that names no next page.
func (s server) getHistory(r *http.Request) (any, error) {
	key, err := queriedRun(r).key()
	if err != nil {
		return nil, err
	}
	values, err := s.database.OutsideValues(r.Context(), key, r.FormValue("metric_key"))
	return object{"metrics": metrics(values)}, err
}

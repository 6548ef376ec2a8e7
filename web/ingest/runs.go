package ingest

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"time"

	"tracker/runner/outside"
	"tracker/runner/support/mistake"
)

func (s server) createRun(ctx context.Context, request struct {
	Experiment string          `json:"experiment_id"`
	Name       string          `json:"run_name"`
	User       string          `json:"user_id"`
	Start      integer         `json:"start_time"`
	Tags       []outside.Label `json:"tags"`
}) (any, error) {
	experiment, err := s.activeExperiment(ctx, request.Experiment)
	if err != nil {
		return nil, err
	}
	run := outside.Run{Experiment: experiment.Experiment, User: request.User, Status: outside.Running,
		Start: cmp.Or(int64(request.Start), time.Now().UnixMilli())}
	// The key cannot come from the request: parallel workers send the very same one.
	rand.Read(run.Key[:])
	run.Tags = append([]outside.Label{
		{Key: outside.NameTag, Value: cmp.Or(request.Name, run.Key.String()[:8])},
	}, request.Tags...)
	if err := checkLog(run.Log); err != nil {
		return nil, err
	}
	run, err = s.database.CreateOutsideRun(ctx, run)
	return object{"run": runMessage(run)}, err
}

func queriedRun(r *http.Request) runID { return runID{r.FormValue("run_id"), r.FormValue("run_uuid")} }

func (s server) getRun(r *http.Request) (any, error) {
	key, err := queriedRun(r).key()
	if err != nil {
		return nil, err
	}
	run, err := s.database.OutsideRun(r.Context(), key)
	return object{"run": runMessage(run)}, err
}

func (s server) updateRun(ctx context.Context, request struct {
	runID
	Status outside.Status `json:"status"`
	End    integer        `json:"end_time"`
	Name   string         `json:"run_name"`
}) (any, error) {
	if request.Status != "" && !slices.Contains(outside.Statuses, request.Status) {
		return nil, mistake.Errorf("the status %.80q is not one of %v", request.Status, outside.Statuses)
	}
	change := outside.Change{Status: request.Status, End: int64(request.End)}
	if request.Name != "" {
		change.Tags = []outside.Label{{Key: outside.NameTag, Value: request.Name}}
	}
	if _, err := s.change(ctx, request.runID, change); err != nil {
		return nil, err
	}
	key, _ := request.key()
	run, err := s.database.OutsideRun(ctx, key)
	return object{"run_info": runInfo(run)}, err
}

func (s server) setDeleted(deleted bool) func(context.Context, runID) (any, error) {
	return func(ctx context.Context, id runID) (any, error) {
		return s.change(ctx, id, outside.Change{Deleted: &deleted})
	}
}

// change stores all of a change or none of it, and answers once it is committed.
func (s server) change(ctx context.Context, id runID, change outside.Change) (any, error) {
	key, err := id.key()
	if err = cmp.Or(err, checkLog(change.Log)); err != nil {
		return nil, err
	}
	return object{}, s.database.ChangeOutsideRun(ctx, key, change)
}

var runAttributes = map[string]attribute[outside.Run]{
	"run_id":     func(r outside.Run, _ string) any { return r.Key.String() },
	"run_name":   func(r outside.Run, _ string) any { return r.Name() },
	"user_id":    func(r outside.Run, _ string) any { return r.User },
	"created":    func(r outside.Run, _ string) any { return float64(r.Start) },
	"status":     func(r outside.Run, _ string) any { return string(r.Status) },
	"start_time": func(r outside.Run, _ string) any { return float64(r.Start) },
	"end_time":   func(r outside.Run, _ string) any { return float64(r.End) },
	"params":     func(r outside.Run, key string) any { return labelled(r.Params, key) },
	"tags":       func(r outside.Run, key string) any { return labelled(r.Tags, key) },
	"metrics": func(r outside.Run, key string) any {
		if i := slices.IndexFunc(r.Values, func(v outside.Value) bool { return v.Series == key }); i >= 0 {
			return r.Values[i].Number
		}
		return nil
	},
}

func labelled(labels []outside.Label, key string) any {
	if i := slices.IndexFunc(labels, func(l outside.Label) bool { return l.Key == key }); i >= 0 {
		return labels[i].Value
	}
	return nil
}

func (s server) searchRuns(ctx context.Context, request struct {
	search
	Experiments []string `json:"experiment_ids"`
	View        string   `json:"run_view_type"`
}) (any, error) {
	experiments, err := s.experimentsAmong(ctx, request.Experiments)
	if err != nil {
		return nil, err
	}
	var runs []outside.Run
	for _, e := range experiments {
		more, err := s.database.OutsideRuns(ctx, e.ID)
		if err != nil {
			return nil, err
		}
		for _, run := range more {
			run.Deleted = run.Deleted || e.Deleted
			runs = append(runs, run)
		}
	}
	runs = slices.DeleteFunc(runs, func(r outside.Run) bool { return !inView(request.View, r.Deleted) })
	request.OrderBy = append(request.OrderBy, "start_time DESC", "run_id")
	return answerSearch(request.search, runs, "runs", runMessage, runAttributes)
}

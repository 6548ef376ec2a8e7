package ingest

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/record"
)

// The messages are those of MLflow's service.proto, in the JSON form of Protocol Buffers.
// There a number may come in quotes, and must if it is not finite.

type integer int64

func (n *integer) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	parsed, err := strconv.ParseInt(string(bytes.Trim(text, `"`)), 10, 64)
	if err != nil {
		return fmt.Errorf("%.40s is not a whole number", text)
	}
	*n = integer(parsed)
	return nil
}

type double float64

func (x *double) UnmarshalJSON(text []byte) error {
	parsed, err := strconv.ParseFloat(string(bytes.Trim(text, `"`)), 64)
	if err != nil {
		return fmt.Errorf("%.40s is not a number", text)
	}
	*x = double(parsed)
	return nil
}

func (x double) MarshalJSON() ([]byte, error) {
	switch x := float64(x); {
	case math.IsNaN(x):
		return []byte(`"NaN"`), nil
	case math.IsInf(x, 1):
		return []byte(`"Infinity"`), nil
	case math.IsInf(x, -1):
		return []byte(`"-Infinity"`), nil
	default:
		// With an exponent, Python reads −0 as a float and keeps its sign.
		return strconv.AppendFloat(nil, x, 'e', -1, 64), nil
	}
}

type metric struct {
	Key       string  `json:"key"`
	Value     *double `json:"value"`
	Timestamp integer `json:"timestamp"`
	Step      integer `json:"step"`
}

func metrics(values []outside.Value) []metric {
	list := make([]metric, len(values))
	for i, v := range values {
		list[i] = metric{v.Series, (*double)(&values[i].Number), integer(v.Time), integer(v.Step)}
	}
	return list
}

// runID names a run in a request. Old clients send only run_uuid.
type runID struct {
	ID   string `json:"run_id"`
	UUID string `json:"run_uuid"`
}

func (r runID) key() (record.Key, error) {
	id := r.ID
	if id == "" {
		id = r.UUID
	}
	key, ok := outside.ParseKey(id)
	if !ok {
		return key, notFound("no run has the id %.80q", id)
	}
	return key, nil
}

// object is a JSON object in an answer.
type object map[string]any

func experimentMessage(e db.OutsideExperiment) object {
	return object{
		"experiment_id":     experimentID(e),
		"name":              e.Name,
		"artifact_location": artifactScheme + experimentID(e),
		"lifecycle_stage":   stage(e.Deleted),
		"tags":              e.Tags,
	}
}

func stage(deleted bool) string {
	if deleted {
		return "deleted"
	}
	return "active"
}

func runInfo(run outside.Run) object {
	info := object{
		"run_id":          run.Key.String(),
		"run_uuid":        run.Key.String(),
		"run_name":        run.Name(),
		"experiment_id":   ExperimentID(run.Experiment),
		"user_id":         run.User,
		"status":          run.Status,
		"start_time":      run.Start,
		"artifact_uri":    artifactScheme + run.Key.String(),
		"lifecycle_stage": stage(run.Deleted),
	}
	if run.End != 0 {
		info["end_time"] = run.End
	}
	return info
}

func runMessage(run outside.Run) object {
	return object{
		"info":    runInfo(run),
		"data":    object{"metrics": metrics(run.Values), "params": run.Params, "tags": run.Tags},
		"inputs":  object{datasetInputs: linksOf(run, datasetInputs), modelInputs: linksOf(run, modelInputs)},
		"outputs": object{modelOutputs: linksOf(run, modelOutputs)},
	}
}

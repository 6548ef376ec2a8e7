// Package outside reads what other programs log, as free-form parameters and series, in the terms
// of package record, so that their runs can be stored and shown like any other.
package outside

import (
	"encoding/hex"
	"slices"

	"tracker/runner/record"
)

// Run is a run as its client described it. Times are milliseconds since 1970.
type Run struct {
	Key        record.Key
	Experiment record.Experiment
	User       string
	Status     Status
	Start, End int64 // End is 0 until the client gives one
	Heard      int64 // its latest write
	Deleted    bool
	Log        // with only the latest value of each series, unless the run is said to be whole

	// The stored problem that its parameters named when they were logged, and the tolerance of that problem's grid.
	Problem   record.Key
	Tolerance float64
}

// The tags that hold a run's name, and the key of the run that it is nested in.
const (
	NameTag   = "mlflow.runName"
	ParentTag = "mlflow.parentRunId"
)

// StepTag holds the name of the column that an imported run's steps came from.
const StepTag = "tracker.step"

// Name returns the name that the client knows the run by.
func (r Run) Name() string { return Find(r.Tags, NameTag) }

// ParseKey reads a run's id.
func ParseKey(id string) (_ record.Key, ok bool) {
	key, err := hex.DecodeString(id)
	if err != nil || len(key) != len(record.Key{}) {
		return record.Key{}, false
	}
	return record.Key(key), true
}

// Change is one write to a run. What it leaves zero stays as it was.
type Change struct {
	Log
	Status  Status
	End     int64
	Deleted *bool
	Untag   string // the tag to delete
}

// Status is what a client says of its run.
type Status string

const (
	Scheduled Status = "SCHEDULED"
	Running   Status = "RUNNING"
	Finished  Status = "FINISHED"
	Failed    Status = "FAILED"
	Killed    Status = "KILLED"
)

// Statuses lists every Status.
var Statuses = []Status{Scheduled, Running, Finished, Failed, Killed}

// Ended reports whether the client has stopped the run, for whatever reason.
func (s Status) Ended() bool { return s == Finished || s == Failed || s == Killed }

// Log is what a client adds to a run.
type Log struct {
	Params, Tags []Label
	Values       []Value
	Links        []Link
}

// Link is a data set or a model that a run has used or made.
type Link struct {
	Kind    string // the list that holds it in MLflow's messages, such as dataset_inputs
	Message string // as JSON
}

// Label is a parameter, which is written once, or a tag, which may change.
type Label struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Find returns the value of the label with a key, or "".
func Find(labels []Label, key string) string {
	if i := slices.IndexFunc(labels, func(l Label) bool { return l.Key == key }); i >= 0 {
		return labels[i].Value
	}
	return ""
}

// Inherit returns a run's parameters with those of its parent's that it lacks.
func Inherit(own, parents []Label) []Label {
	all := slices.Clone(own)
	has := map[string]bool{}
	for _, label := range own {
		has[label.Key] = true
	}
	for _, label := range parents {
		if !has[label.Key] {
			all = append(all, label)
		}
	}
	return all
}

// Value is one logged number. It may be NaN or infinite.
type Value struct {
	Series     string
	Step, Time int64
	Number     float64
}

// Package outside reads what other programs log, as free-form parameters and series, in the terms
// of package record, so that their runs can be stored and shown like any other.
package outside

import "tracker/runner/record"

// Run is a run as its client described it.
type Run struct {
	Key        record.Key
	Experiment record.Experiment
	User       string
	Status     Status
	Start, End int64 // milliseconds since 1970; End is 0 until the client gives one
	Deleted    bool
	Log        // with only the latest value of each series
}

// NameTag is the tag that holds a run's name.
const NameTag = "mlflow.runName"

// Name returns the name that the client knows the run by.
func (r Run) Name() string {
	tags := params(r.Tags)
	return take(&tags, text, "", NameTag)
}

// Change is one write to a run. What it leaves zero stays as it was.
type Change struct {
	Log
	Status  Status
	End     int64
	Deleted *bool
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
}

// Label is a parameter, which is written once, or a tag, which may change.
type Label struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Value is one logged number. It may be NaN or infinite.
type Value struct {
	Series     string
	Step, Time int64
	Number     float64
}

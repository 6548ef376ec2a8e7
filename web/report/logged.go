package report

import (
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/record"
)

// Logged is what a client has sent of a run from outside.
type Logged struct {
	Name         string
	ParentID     int64 // of the run that it is nested in, or 0
	Facts        []Fact
	Params, Tags []Fact
	Series       Table
	Artifacts    []Fact // each file's path and size
	MoreFiles    int    // that are not listed
}

// mostArtifacts is how many files a run's page lists.
const mostArtifacts = 1000

func newLogged(run *db.LoggedDetail) *Logged {
	asFact := func(label outside.Label) Fact { return Fact{label.Key, label.Value} }
	listed := run.Artifacts[:min(len(run.Artifacts), mostArtifacts)]
	return &Logged{
		Name: run.Name, ParentID: run.ParentID, Facts: loggedFacts(run.Logged),
		Params: mapped(run.Params, asFact), Tags: mapped(run.Tags, asFact), Series: seriesTable(run.Series),
		Artifacts: mapped(listed, func(a db.Artifact) Fact { return Fact{a.Path, humanize.Bytes(uint64(a.Bytes))} }),
		MoreFiles: len(run.Artifacts) - len(listed),
	}
}

func loggedFacts(run db.Logged) (f facts) {
	moment := func(label string, t time.Time) {
		if !t.IsZero() {
			f.text(label, t.UTC().Format(time.DateTime)+" UTC")
		}
	}
	f.text("name", run.Name)
	f.text("user", run.User)
	f.text("status", run.Status)
	moment("started", run.Started)
	moment("ended", run.Ended)
	if run.Ended.IsZero() {
		moment("last heard of", run.Heard)
	}
	return f
}

func seriesTable(series []record.SeriesSummary) Table {
	atStep := func(value float64, step int64) string {
		if !finite(value) {
			return none
		}
		return digits(value, 6) + " at step " + strconv.FormatInt(step, 10)
	}
	// Without an objective of its own, a run has a copy of its loss under that name.
	copied := func(s record.SeriesSummary) bool {
		return s.Name == record.Objective && slices.ContainsFunc(series, func(other record.SeriesSummary) bool {
			return other.Name != s.Name && other.Count == s.Count && other.First == s.First && other.Last == s.Last
		})
	}
	return newTable(slices.DeleteFunc(slices.Clone(series), copied), []column[record.SeriesSummary]{
		{"series", true, func(s record.SeriesSummary) string { return s.Name }},
		{"values", true, func(s record.SeriesSummary) string { return humanize.Comma(s.Count) }},
		{"last", true, func(s record.SeriesSummary) string { return strconv.FormatFloat(s.Last, 'g', 6, 64) }},
		{"lowest", true, func(s record.SeriesSummary) string { return atStep(s.Lowest, s.LowestStep) }},
		{"highest", true, func(s record.SeriesSummary) string { return atStep(s.Highest, s.HighestStep) }},
	}, nil)
}

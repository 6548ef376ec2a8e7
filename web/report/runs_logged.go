package report

import (
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/tables"
)

// Logged is what a client has sent of a run from outside.
type Logged struct {
	Name         string
	ParentID     int64 // of the run that it is nested in, or 0
	Facts        []Fact
	Params, Tags []Fact
	Series       tables.Table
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
		Params: lists.Map(run.Params, asFact), Tags: lists.Map(run.Tags, asFact), Series: seriesTable(run.Series),
		Artifacts: lists.Map(listed, func(a db.Artifact) Fact { return Fact{a.Path, humanize.Bytes(uint64(a.Bytes))} }),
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

func seriesTable(series []record.SeriesSummary) tables.Table {
	atStep := func(value float64, step int64) string {
		if !num.Finite(value) {
			return num.None
		}
		return num.Digits(value, 6) + " at step " + strconv.FormatInt(step, 10)
	}
	// Without an objective of its own, a run has a copy of its loss under that name.
	copied := func(s record.SeriesSummary) bool {
		return s.Name == record.Objective && slices.ContainsFunc(series, func(other record.SeriesSummary) bool {
			return other.Name != s.Name && other.Count == s.Count && other.First == s.First && other.Last == s.Last
		})
	}
	return tables.New(slices.DeleteFunc(slices.Clone(series), copied), []tables.Column[record.SeriesSummary]{
		{Title: "series", Shown: true, Cell: func(s record.SeriesSummary) string { return s.Name }},
		{Title: "values", Shown: true, Cell: func(s record.SeriesSummary) string { return humanize.Comma(s.Count) }},
		{Title: "last", Shown: true, Cell: func(s record.SeriesSummary) string {
			return strconv.FormatFloat(s.Last, 'g', 6, 64)
		}},
		{Title: "lowest", Shown: true, Cell: func(s record.SeriesSummary) string { return atStep(s.Lowest, s.LowestStep) }},
		{Title: "highest", Shown: true, Cell: func(s record.SeriesSummary) string {
			return atStep(s.Highest, s.HighestStep)
		}},
	}, nil)
}

package report

import (
	"context"
	"maps"
	"slices"

	"tracker/db"
	"tracker/runner/support/mistake"
	"tracker/web/report/lists"
)

// Ranking is an experiment loaded for its answers alone. They are those of a Report, but the memory
// hardly grows with the runs. It is for one goroutine.
type Ranking struct {
	db         *db.DB
	view       View
	experiment *experiment
}

// Rank reads the view's experiment.
func Rank(ctx context.Context, database *db.DB, view View) (*Ranking, error) {
	list, err := database.BareExperiments(ctx)
	if err != nil {
		return nil, err
	}
	i, err := view.chooseExperiment(list)
	if err != nil {
		return nil, err
	}
	c := view.criterion()
	loaded, err := load(ctx, newSeriesCache(database, list[i].ID), list[i], onlyLeaders, c)
	if err != nil {
		return nil, err
	}
	e := loaded[0]
	switch {
	case e.finished == 0 || slices.ContainsFunc(e.problems, func(p *problemRuns) bool { return p.hasScores }):
	case c.metric != "":
		return nil, e.noSuchMetric(ctx, database)
	case c.atBest || c.order != "":
		return nil, mistake.Errorf("--at, --highest and --lowest need --by METRIC")
	}
	return &Ranking{database, view, e}, nil
}

// Answers is Report.Answers.
func (r *Ranking) Answers() ([]Answer, error) { return r.experiment.answers(r.view) }

// Summary is Report.Summary.
func (r *Ranking) Summary() (*Summary, error) { return r.experiment.summary(r.view) }

// noSuchMetric lists what the methods' chosen runs do have.
func (e *experiment) noSuchMetric(ctx context.Context, database *db.DB) error {
	var names []string
	for _, m := range e.problems[0].methods {
		run, err := runByID(ctx, database, m.chosen.first.ID)
		if err != nil {
			return err
		}
		for _, name := range run.Metrics {
			names = lists.Include(names, name)
		}
	}
	if e.problems[0].hasGap {
		costs := lists.Filter(slices.Sorted(maps.Keys(summarised)), func(name string) bool {
			return !isSeries(name) && name != passesToSettle
		})
		names = slices.Concat([]string{passesToSettle}, names, costs)
	}
	return notFound("no run of %s has a value of %q; you can rank by %s",
		e.Name, e.metric, lists.Brief(lists.Filter(names, func(name string) bool { return name != e.metric })))
}

package report

import (
	"context"

	"tracker/db"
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
	c, err := view.criterion()
	if err != nil {
		return nil, err
	}
	loaded, err := load(ctx, database, list[i], onlyLeaders, c)
	if err != nil {
		return nil, err
	}
	return &Ranking{database, view, loaded[0]}, nil
}

// Answers is Report.Answers.
func (r *Ranking) Answers() ([]Answer, error) { return r.experiment.answers(r.view) }

// Summary is Report.Summary.
func (r *Ranking) Summary() (*Summary, error) { return r.experiment.summary(r.view) }

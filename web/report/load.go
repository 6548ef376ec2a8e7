package report

import (
	"cmp"
	"context"
	"slices"

	"tracker/db"
	"tracker/runner/record"
	"tracker/web/report/lists"
)

// loader sorts an experiment's runs into problems, methods and settings, once for each criterion.
// Every answer, page and figure is made from what it gives.
type loader struct {
	ctx      context.Context
	db       *db.DB
	extents  extentSource
	problems map[int64]*record.Problem
	builders []*builder

	confirmations []db.Run
}

// How much of an experiment is kept.
const (
	everyRun    = true
	onlyLeaders = false // enough for a ranking, in memory that hardly grows with the runs
)

// runsPerBatch is how many runs are held at a time where only the leaders are kept.
var runsPerBatch = 1 << 14

// load returns the experiment as each criterion judges it. To keep every run, give only one.
func load(
	ctx context.Context, series *seriesCache, stored record.Experiment, whole bool, criteria ...criterion,
) ([]*experiment, error) {
	l, err := newLoader(ctx, series, stored, whole, criteria...)
	if err != nil {
		return nil, err
	}
	if err := l.readGrid(stored.ID, whole); err != nil {
		return nil, err
	}
	return l.finish()
}

func newLoader(
	ctx context.Context, series *seriesCache, stored record.Experiment, whole bool, criteria ...criterion,
) (*loader, error) {
	database := series.db
	problems, err := database.Problems(ctx, stored.ID)
	if err != nil {
		return nil, err
	}
	l := &loader{ctx: ctx, db: database, extents: database, problems: map[int64]*record.Problem{}}
	if whole { // or else memory must not grow with the runs
		l.extents = series
	}
	for i := range problems {
		l.problems[problems[i].ID] = &problems[i]
	}
	if l.confirmations, err = database.Confirmations(ctx, stored.ID); err != nil {
		return nil, err
	}
	deciding, err := database.DecidingMetric(ctx, stored.ID)
	if err != nil {
		return nil, err
	}
	for _, c := range criteria {
		e := &experiment{Experiment: stored, criterion: c, deciding: deciding, series: series}
		b, err := newBuilder(e, problems, whole, l.confirmations)
		if err != nil {
			return nil, err
		}
		l.builders = append(l.builders, b)
	}
	return l, nil
}

// finish follows the grid's runs with those of confirmation.
func (l *loader) finish() ([]*experiment, error) {
	err := l.judge(l.confirmations, func(b *builder, scores []float64) {
		b.finish()
		b.confirm(l.confirmations, scores)
	})
	return lists.Map(l.builders, func(b *builder) *experiment { return b.experiment }), err
}

func (l *loader) readGrid(experimentID int64, whole bool) error {
	read := l.db.RunsFromOutside
	if whole {
		read = l.db.Runs
	}
	runs, err := read(l.ctx, experimentID)
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(r db.Run) bool { return r.Outcome == record.Parent })
	dropRepeats(runs)
	dropRunNames(runs)
	if err := l.add(runs); err != nil || whole {
		return err
	}
	return l.db.EachComputedBatch(l.ctx, experimentID, runsPerBatch, l.add)
}

func (l *loader) add(runs []db.Run) error {
	order := make([]int32, len(runs))
	each := make([]*db.Run, len(runs))
	for i := range order {
		order[i] = int32(i)
		each[i] = &runs[i]
	}
	slices.SortFunc(order, func(i, j int32) int { return compareAlongLines(&runs[i], &runs[j]) })
	return l.judge(runs, func(b *builder, scores []float64) { b.add(each, order, scores) })
}

// compareAlongLines is the order of db.EachComputedBatch, with the runs from outside first.
func compareAlongLines(a, b *db.Run) int {
	switch {
	case a.External && !b.External:
		return -1
	case b.External && !a.External:
		return 1
	case a.ProblemID != b.ProblemID:
		return cmp.Compare(a.ProblemID, b.ProblemID)
	case a.External && familyOf(a) != familyOf(b):
		return cmp.Or(cmp.Compare(a.Method, b.Method), a.Batch-b.Batch, cmp.Compare(a.Settings, b.Settings))
	case !a.External && a.SetupID != b.SetupID:
		return cmp.Compare(a.SetupID, b.SetupID)
	}
	if order := cmp.Compare(a.TypedBeta, b.TypedBeta); order != 0 {
		return order
	}
	if order := cmp.Compare(a.TypedEta, b.TypedEta); order != 0 {
		return order
	}
	return cmp.Compare(a.ID, b.ID)
}

// judge gives the runs the outcomes of each builder's tolerance in turn, and calls use with their scores.
func (l *loader) judge(runs []db.Run, use func(b *builder, scores []float64)) error {
	var tolerances []float64
	for _, b := range l.builders {
		if b.tolerance != 0 {
			tolerances = append(tolerances, b.tolerance)
		}
	}
	verdicts, err := l.db.Rejudge(l.ctx, runs, l.problems, tolerances)
	if err != nil {
		return err
	}
	for _, b := range l.builders {
		if i := slices.Index(tolerances, b.tolerance); i >= 0 {
			verdicts.Apply(i)
		}
		scores, err := b.scoresOf(l.ctx, l.extents, runs)
		if err != nil {
			return err
		}
		use(b, scores)
	}
	return nil
}

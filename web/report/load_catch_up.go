package report

import (
	"cmp"
	"context"
	"slices"

	"tracker/db"
)

// catchUp returns an experiment with the runs that have ended since an earlier reading of all its runs.
// That one stays as it is, for those who are still drawing from it.
func catchUp(ctx context.Context, earlier *experiment) (*experiment, error) {
	var pending []int64
	for _, run := range earlier.runs {
		if run.Pending() && !run.External {
			pending = append(pending, run.ID)
		}
	}
	ended, err := earlier.series.db.EndedRuns(ctx, pending)
	if err != nil {
		return nil, err
	}
	l, err := newLoader(ctx, earlier.series, earlier.Experiment, everyRun, earlier.criterion)
	if err != nil {
		return nil, err
	}
	runs := slices.Clone(earlier.runs)
	scores := slices.Clone(earlier.scores)
	err = l.judge(ended, func(b *builder, endedScores []float64) {
		for i := range ended {
			at := indexOfRun(runs, ended[i].ID)
			runs[at] = &ended[i]
			scores[at] = endedScores[i]
		}
		b.add(runs, earlier.alongLines, scores)
	})
	if err != nil {
		return nil, err
	}
	loaded, err := l.finish()
	return loaded[0], err
}

// indexOfRun finds one among runs by rising id, or is -1.
func indexOfRun(runs []*db.Run, id int64) int {
	i, found := slices.BinarySearchFunc(runs, id, func(run *db.Run, id int64) int { return cmp.Compare(run.ID, id) })
	if !found {
		return -1
	}
	return i
}

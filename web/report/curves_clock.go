package report

import (
	"context"
	"errors"
	"slices"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// This file draws curves against a series that rises, such as seconds.

var errNoClock = errors.New("the series does not rise")

// clockOf names the series that a run's curve is drawn against, or is "" for the iterations or passes of its iterates.
func (r *curveReader) clockOf(run *db.Run) string {
	if r.against == Iterations || r.against == Passes && (num.Finite(run.Passes) || !run.External) {
		return ""
	}
	return r.against
}

// readAgainst places each value where the clock stood at its step. Between two of its values, the clock runs evenly.
func (r *curveReader) readAgainst(ctx context.Context, run *db.Run, clockName string) (seedPoints, error) {
	clock, err := r.db.Series(ctx, run.ID, clockName, db.Window{})
	if err != nil {
		return seedPoints{}, err
	}
	if !rises(clock.Values) {
		return seedPoints{}, errNoClock
	}
	series, err := r.db.Series(ctx, run.ID, r.metric, db.Window{})
	read := seedPoints{run: run, end: clock.Values[len(clock.Values)-1]}
	for i, step := range series.Iterations {
		next, found := slices.BinarySearch(clock.Iterations, step)
		if !found && (next == 0 || next == len(clock.Iterations)) {
			continue
		}
		x := clock.Values[next]
		if !found {
			left := float64(clock.Iterations[next]-step) / float64(clock.Iterations[next]-clock.Iterations[next-1])
			x -= left * (x - clock.Values[next-1])
		}
		read.x = append(read.x, x)
		read.y = append(read.y, series.Values[i])
	}
	// One point beyond each end of the window lets the line cross it.
	first, _ := slices.BinarySearch(read.x, r.window.From)
	last, _ := slices.BinarySearch(read.x, r.window.To)
	first = max(first-1, 0)
	last = min(last+1, len(read.x))
	read.x, read.y = read.x[first:last], read.y[first:last]
	return read, err
}

// rises is true of a run that has only begun, too.
func rises(values []float64) bool {
	return len(values) > 0 && slices.IsSorted(values) && num.Finite(values[0]) && num.Finite(values[len(values)-1])
}

// clocks names the series of a run that can be the horizontal axis. A score that happens never to fall is none.
func (r *Report) clocks(ctx context.Context, run *db.RunDetail) (names []string, err error) {
	isClock := func(name string) bool {
		_, isScore := outside.MoreIsBetter(name)
		return !isScore && !outside.IsSystem(name) && !slices.Contains(record.Metrics, name)
	}
	if run.Logged != nil {
		for _, series := range run.Logged.Series {
			if series.Rises && isClock(series.Name) {
				names = append(names, series.Name)
			}
		}
		return names, nil
	}
	for _, name := range lists.Filter(run.Metrics, isClock) {
		outline, err := r.db.Series(ctx, run.ID, name, db.Window{Buckets: curveBuckets})
		if damaged := new(db.DamagedError); err != nil && !errors.As(err, &damaged) { // the curves tell of damage
			return nil, err
		}
		if values := outline.Values; rises(values) && values[len(values)-1] > values[0] {
			names = append(names, name)
		}
	}
	return names, nil
}

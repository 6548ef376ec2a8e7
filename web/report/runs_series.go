package report

import (
	"cmp"
	"slices"
	"strings"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/web/report/lists"
)

// This file gives the table of runs its columns for names and series.

// mostScoreColumns is how many of the scores and losses from outside have a column unasked.
const mostScoreColumns = 6

// addLoggedFields adds the columns of the runs from outside.
func (l *runList) addLoggedFields() error {
	if !slices.ContainsFunc(l.runs, func(run *db.Run) bool { return run.External }) {
		return nil
	}
	logged, err := l.series.loggedRuns(l.ctx)
	if err != nil {
		return err
	}
	name := func(run *db.Run, _ *setting) value { return value{word: logged[run.ID].Name} }
	l.fields = slices.Insert(l.fields, 1, field{Column{"name", "name", false}, name})

	names, err := l.series.seriesOf(l.ctx,
		lists.Filter(l.problems, func(p *problemRuns) bool { return p.record == nil })...)
	scores := lists.Filter(names, func(name string) bool {
		_, isScore := outside.MoreIsBetter(name)
		return isScore && name != l.deciding.Name
	})
	if slices.Contains(names, l.deciding.Name) {
		scores = slices.Insert(scores, 0, l.deciding.Name)
	}
	for _, metric := range scores[:min(len(scores), mostScoreColumns)] {
		if _, err := l.seriesField(reading{metric, Last}); err != nil {
			return err
		}
	}
	return err
}

// readingOf understands "val_acc" and "max(val_acc)", if the runs have that series.
func (l *runList) readingOf(text string) (_ reading, found bool, err error) {
	names, err := l.series.seriesOf(l.ctx, l.problems...)
	r := parseReading(text)
	for _, name := range []string{r.metric, strings.TrimPrefix(r.metric, "final_")} {
		if slices.Contains(names, name) || name == record.Objective {
			return reading{name, r.at}, true, err
		}
	}
	return r, false, err
}

// seriesField gives a reading a column, if it has none yet.
func (l *runList) seriesField(r reading) (field, error) {
	if r.at == Best {
		r.at = cmp.Or(betterEnd(r.metric, l.deciding), Lowest)
	}
	if i := slices.IndexFunc(l.fields, func(f field) bool { return f.Title == r.title() }); i >= 0 {
		return l.fields[i], nil
	}
	name := r.formula()
	if r.at == Last && findField(l.fields, r.metric) < 0 && !l.hasParameter(r.metric) && outside.RoleOf(r.metric) == "" {
		name = r.metric
	}
	values, err := r.values(l.ctx, l.series, l.runs)
	f := numericField(name, r.title(), func(run *db.Run) float64 { return values[indexOfRun(l.runs, run.ID)] })
	l.fields = append(l.fields, f)
	return f, err
}

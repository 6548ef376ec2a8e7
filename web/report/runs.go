package report

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/support/mistake"
	"tracker/web/report/lists"
)

// Runs is a page of an experiment's runs.
type Runs struct {
	Columns     []Column
	Rows        []RunRow
	Matching    int
	Page, Pages int
}

// Column is a column of the runs table.
type Column struct {
	Name    string // for View.Sort and View.Filter
	Title   string
	Numeric bool
}

// RunRow is one run in the runs table.
type RunRow struct {
	ID      int64
	Pin     Pin
	Colour  string
	Outcome State
	Cells   []string // one for each column
}

const pageLength = 50

func outcomeOf(run *db.Run) State { return cmp.Or(State(run.Outcome), Pending) }

// runList is the runs that a view picks, in its order.
type runList struct {
	*experiment
	ctx    context.Context
	fields []field
	picked []int // indexes into the experiment's runs
}

func (l *runList) value(f field, i int) value { return f.of(l.runs[i], l.settings[i]) }

// field finds a column, or a parameter that has none. Failing that it takes the name as a training script would,
// or adds a column for the series of that name.
func (l *runList) field(name string) (field, error) {
	for _, name := range []string{name, strings.ToLower(name), string(outside.RoleOf(name))} {
		if i := findField(l.fields, name); i >= 0 {
			return l.fields[i], nil
		}
		if l.hasParameter(name) {
			return parameterField(name), nil
		}
	}
	if r, found, err := l.readingOf(name); err != nil {
		return field{}, err
	} else if found {
		return l.seriesField(r)
	}
	names := lists.Map(l.fields, func(f field) string { return f.Name })
	series, _ := l.series.seriesOf(l.ctx, l.problems...) // it was read a moment ago
	for _, name := range series {
		names = lists.Include(names, name)
	}
	return field{}, mistake.Errorf("runs have no %q; they have %s", name, lists.Brief(names))
}

func (r *Report) listRuns(ctx context.Context, view View) (*runList, error) {
	sc, err := r.scope(ctx, view)
	if err != nil {
		return nil, err
	}
	l := &runList{experiment: sc.experiment, ctx: ctx, fields: sc.experiment.fields()}
	if err := l.addLoggedFields(); err != nil {
		return nil, err
	}
	if view.Metric != "" {
		if _, err := l.seriesField(reading{view.Metric, cmp.Or(view.MetricAt, Last)}); err != nil {
			return nil, err
		}
	}
	passes, err := l.parseFilter(view.Filter)
	if err != nil {
		return nil, err
	}
	for i := range l.runs {
		run := l.runs[i]
		if (view.Problem == "" || l.settings[i].problem == sc.problem) &&
			(len(view.Methods) == 0 || slices.Contains(view.Methods, run.Method)) &&
			(view.Outcome == "" || State(view.Outcome) == outcomeOf(run)) &&
			passes(i) {
			l.picked = append(l.picked, i)
		}
	}
	by, err := l.field(cmp.Or(view.Sort, "id"))
	if err != nil {
		return nil, err
	}
	l.sort(by, view.Descending)
	return l, nil
}

// sort keeps ties in the order of their ids, and puts missing values last either way.
func (l *runList) sort(by field, descending bool) {
	keys := make([]value, len(l.runs))
	for _, i := range l.picked {
		keys[i] = l.value(by, i)
	}
	lacking := lists.Filter(l.picked, func(i int) bool { return keys[i] == value{} })
	l.picked = slices.DeleteFunc(l.picked, func(i int) bool { return keys[i] == value{} })
	slices.SortFunc(l.picked, func(i, j int) int {
		order := compareValues(keys[i], keys[j])
		if descending {
			order = -order
		}
		return cmp.Or(order, i-j)
	})
	l.picked = append(l.picked, lacking...)
}

// Runs lists the runs of the view's problem, or of all problems if it names none.
func (r *Report) Runs(ctx context.Context, view View) (*Runs, error) {
	l, err := r.listRuns(ctx, view)
	if err != nil {
		return nil, err
	}
	runs := &Runs{
		Columns:  lists.Map(l.fields, func(f field) Column { return f.Column }),
		Matching: len(l.picked), Pages: max((len(l.picked)+pageLength-1)/pageLength, 1),
	}
	runs.Page = min(max(view.Page, 1), runs.Pages)
	for _, i := range l.picked[(runs.Page-1)*pageLength : min(runs.Page*pageLength, len(l.picked))] {
		run := l.runs[i]
		runs.Rows = append(runs.Rows, RunRow{
			ID: run.ID, Pin: Pin{l.ID, run.ID, true}, Colour: l.palette.Colour(run.Method), Outcome: outcomeOf(run),
			Cells: lists.Map(l.fields, func(f field) string { return f.text(l.value(f, i)) }),
		})
	}
	return runs, nil
}

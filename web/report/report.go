package report

import (
	"context"
	"slices"
	"strconv"

	"tracker/db"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
	"tracker/web/report/lists"
)

// ErrNotFound is behind the mistake of naming an experiment, problem, method or run that is not there.
var ErrNotFound = db.ErrNotFound

func notFound(format string, args ...any) error {
	return mistake.OfKind(ErrNotFound, format, args...)
}

// Report answers from one database. It is safe for concurrent use, and keeps what it has read
// until the database changes.
type Report struct {
	db         *db.DB
	boundaries boundaries
	curves     *CurveCache // nil unless it was asked for
	cache
}

// New reads nothing yet.
func New(database *db.DB) *Report {
	return &Report{
		db: database, cache: cache{db: database, changes: -1}, boundaries: boundaries{turn: make(chan struct{}, 1)},
	}
}

// experiment loads the one that a view names.
func (r *Report) experiment(ctx context.Context, view View) (*experiment, error) {
	if err := view.check(); err != nil {
		return nil, err
	}
	return r.whole(ctx, view.chooseExperiment, view.criterion())
}

func (v View) chooseExperiment(list []record.Experiment) (int, error) {
	if len(list) == 0 {
		return 0, notFound("the database has no experiment yet: make one with 'tracker run grid.toml'")
	}
	names := lists.Map(list, func(e record.Experiment) string { return e.Name })
	ids := lists.Map(list, func(e record.Experiment) string { return strconv.FormatInt(e.ID, 10) })
	for _, references := range [][]string{names, ids} {
		if i := slices.Index(references, v.Experiment); i >= 0 || v.Experiment == "" {
			return max(i, 0), nil
		}
	}
	return 0, notFound("there is no experiment %q; the database has %s", v.Experiment, lists.Brief(names))
}

func (r *Report) experimentByID(ctx context.Context, id int64, c criterion) (*experiment, error) {
	return r.whole(ctx, withID(id), c)
}

// chooser finds an experiment in the list.
type chooser func([]record.Experiment) (int, error)

func withID(id int64) chooser {
	return func(list []record.Experiment) (int, error) {
		if i := slices.IndexFunc(list, func(e record.Experiment) bool { return e.ID == id }); i >= 0 {
			return i, nil
		}
		return 0, notFound("there is no experiment %d", id)
	}
}

// scope is the part of an experiment that a view looks at.
type scope struct {
	View
	experiment *experiment
	problem    *problemRuns
	methods    []*methodRuns // of the view's methods
}

func (r *Report) scope(ctx context.Context, view View) (*scope, error) {
	e, err := r.experiment(ctx, view)
	if err != nil {
		return nil, err
	}
	return e.find(view)
}

// find checks a view against the experiment.
func (e *experiment) find(view View) (*scope, error) {
	for _, p := range e.problems {
		if view.Tolerance != 0 && view.Tolerance < p.stoppedAt {
			return nil, mistake.Errorf("the runs of %s were stopped at a tolerance of %g, so they cannot be judged by %g",
				e.Name, p.stoppedAt, view.Tolerance)
		}
	}
	for _, name := range view.Methods {
		if err := e.checkMethod(name); err != nil {
			return nil, err
		}
	}
	if len(e.problems) == 0 {
		return e.scope(view, outsideProblem("")), nil
	}
	for _, p := range e.problems {
		if p.name == view.Problem || view.Problem == "" {
			return e.scope(view, p), nil
		}
	}
	return nil, notFound("%s has no problem %q; it has %s", e.Name, view.Problem, lists.Brief(e.problemNames()))
}

// checkMethod takes a method's name, or the label of one of its variants.
func (e *experiment) checkMethod(name string) error {
	labels := func(p *problemRuns) bool { return indexOfMethod(p.methods, name) >= 0 }
	if slices.Contains(e.methodNames, name) || slices.ContainsFunc(e.problems, labels) {
		return nil
	}
	return notFound("%s has no method %q; it has %s", e.Name, name, lists.Brief(e.methodNames))
}

// scope has the view's methods in the view's order. A method's name stands for all of its variants,
// unless it is that of a rival on a difference map.
func (e *experiment) scope(view View, p *problemRuns) *scope {
	rivals := slices.Equal(view.Methods, []string{view.A, view.B})
	place := func(m *methodRuns) int {
		if i := slices.Index(view.Methods, m.label); i >= 0 || rivals {
			return i
		}
		return slices.Index(view.Methods, m.method)
	}
	methods := lists.Filter(p.methods, func(m *methodRuns) bool { return len(view.Methods) == 0 || place(m) >= 0 })
	slices.SortStableFunc(methods, func(a, b *methodRuns) int { return place(a) - place(b) })
	return &scope{view, e, p, methods}
}

// Package report turns stored runs into rankings, heatmaps and curves as plain data, once, for the
// terminal, the page and the figure. Seeds are combined by the median, in which a diverged seed is
// infinitely bad. Every text here may hold a user's words: whoever draws it must escape it.
package report

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"tracker/db"
	"tracker/runner/mistake"
	"tracker/runner/record"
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

	mutex   sync.Mutex
	changes int64 // the database's counter, read before any of what follows
	list    []record.Experiment
	loaded  map[int64]*experiment
}

// maxLoadedRuns bounds the memory that the loaded experiments take, at about 500 bytes a run.
const maxLoadedRuns = 500_000

// New reads nothing yet.
func New(database *db.DB) *Report {
	return &Report{db: database, changes: -1, boundaries: boundaries{turn: make(chan struct{}, 1)}}
}

// experiment loads the one that a view names.
func (r *Report) experiment(ctx context.Context, view View) (*experiment, error) {
	if err := view.check(); err != nil {
		return nil, err
	}
	return r.load(ctx, view.chooseExperiment)
}

func (v View) chooseExperiment(list []record.Experiment) (int, error) {
	if len(list) == 0 {
		return 0, notFound("the database has no experiment yet: make one with 'tracker run grid.toml'")
	}
	names := mapped(list, func(e record.Experiment) string { return e.Name })
	ids := mapped(list, func(e record.Experiment) string { return strconv.FormatInt(e.ID, 10) })
	for _, references := range [][]string{names, ids} {
		if i := slices.Index(references, v.Experiment); i >= 0 || v.Experiment == "" {
			return max(i, 0), nil
		}
	}
	return 0, notFound("there is no experiment %q; the database has %s", v.Experiment, some(names))
}

func (r *Report) experimentByID(ctx context.Context, id int64) (*experiment, error) {
	return r.load(ctx, func(list []record.Experiment) (int, error) {
		if i := slices.IndexFunc(list, func(e record.Experiment) bool { return e.ID == id }); i >= 0 {
			return i, nil
		}
		return 0, notFound("there is no experiment %d", id)
	})
}

func (r *Report) load(ctx context.Context, choose func([]record.Experiment) (int, error)) (*experiment, error) {
	// Read before the wait, so that callers who wait together share one load even while a grid runs.
	changes, err := r.db.Changes(ctx)
	if err != nil {
		return nil, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if changes > r.changes {
		list, err := r.db.BareExperiments(ctx)
		if err != nil {
			return nil, err
		}
		r.changes, r.list, r.loaded = changes, list, map[int64]*experiment{}
	}
	i, err := choose(r.list)
	if err != nil {
		return nil, err
	}
	stored := r.list[i]
	if e := r.loaded[stored.ID]; e != nil {
		return e, nil
	}
	runs, err := r.db.Runs(ctx, stored.ID)
	if err != nil {
		return nil, err
	}
	problems, err := r.db.Problems(ctx, stored.ID)
	if err != nil {
		return nil, err
	}
	held := 0
	for _, e := range r.loaded {
		held += len(e.runs)
	}
	if held+len(runs) > maxLoadedRuns {
		clear(r.loaded)
	}
	r.loaded[stored.ID] = newExperiment(stored, problems, runs)
	return r.loaded[stored.ID], nil
}

// scope is the part of an experiment that a view looks at.
type scope struct {
	View
	experiment *experiment
	problem    *contest
	entrants   []*entrant // of the view's methods
}

func (r *Report) scope(ctx context.Context, view View) (*scope, error) {
	e, err := r.experiment(ctx, view)
	if err != nil {
		return nil, err
	}
	for _, name := range view.Methods {
		if !slices.Contains(e.methods, name) {
			return nil, notFound("%s has no method %q; it has %s", e.Name, name, some(e.methods))
		}
	}
	if len(e.problems) == 0 {
		return e.scope(view, unjudged("")), nil
	}
	for _, p := range e.problems {
		if p.name == view.Problem || view.Problem == "" {
			return e.scope(view, p), nil
		}
	}
	return nil, notFound("%s has no problem %q; it has %s", e.Name, view.Problem, some(e.problemNames()))
}

func (e *experiment) scope(view View, p *contest) *scope {
	if !p.tested {
		view.Rank = RankBySpeed
	}
	return &scope{view, e, p, filtered(p.entrants, func(m *entrant) bool {
		return len(view.Methods) == 0 || slices.Contains(view.Methods, m.method)
	})}
}

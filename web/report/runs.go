package report

import (
	"cmp"
	"context"
	"slices"

	"tracker/db"
	"tracker/runner/mistake"
	"tracker/runner/record"
)

// Runs is a page of an experiment's runs.
type Runs struct {
	Columns     []Column
	Rows        []RunRow
	Matching    int
	Page, Pages int
	Outcomes    []Option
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

// field is a column with the way to read it.
type field struct {
	Column
	of func(*db.Run, *setting) value
}

func numeric(name, title string, of func(*db.Run) float64) field {
	return field{Column{name, title, true}, func(run *db.Run, _ *setting) value { return number(of(run)) }}
}

func outcomeOf(run *db.Run) State { return cmp.Or(State(run.Outcome), Pending) }

// fields is the columns that say something about the experiment's runs.
func (e *experiment) fields() []field {
	var entrants []*entrant
	var names []string
	judged, unjudged, tested, perL := false, false, false, false
	for _, p := range e.problems {
		entrants = append(entrants, p.entrants...)
		judged, unjudged, tested = judged || p.judged, unjudged || !p.judged, tested || p.tested
		perL = perL || slices.ContainsFunc(p.families, (*family).perL)
		for _, name := range p.notable() {
			names = include(names, name)
		}
	}
	fields := []field{
		numeric("id", "run", func(run *db.Run) float64 { return float64(run.ID) }),
		{Column{"problem", "problem", false}, func(_ *db.Run, s *setting) value { return value{word: s.problem.name} }},
		{Column{"method", "method", false}, func(run *db.Run, _ *setting) value { return value{word: run.Method} }},
		{Column{etaName, "η", true}, func(_ *db.Run, s *setting) value { return number(s.eta) }},
		{Column{betaName, "β", true}, func(_ *db.Run, s *setting) value { return number(s.beta) }},
	}
	if perL {
		names = include(names, etaUnit)
	}
	if slices.ContainsFunc(entrants, func(m *entrant) bool { return m.implicit != "" }) {
		fields = append(fields, field{Column{"implicit", "implicit", false}, func(_ *db.Run, s *setting) value { return value{word: s.implicit} }})
	}
	results := []field{
		numeric("seed", "seed", func(run *db.Run) float64 {
			if run.Seed == record.NoSeed {
				return missing
			}
			return float64(run.Seed)
		}),
		{Column{"outcome", "outcome", false}, func(run *db.Run, _ *setting) value { return value{word: string(outcomeOf(run))} }},
	}
	if judged {
		results = append(results,
			numeric("passes_to_tolerance", "passes to tolerance", func(run *db.Run) float64 { return run.PassesToTolerance }),
			numeric("iterations_to_tolerance", "iterations to tolerance", func(run *db.Run) float64 { return run.IterationsToTolerance }),
			numeric("final_relative_gap", "final relative gap", func(run *db.Run) float64 { return run.FinalRelativeGap }),
			numeric("rate", "rate", func(run *db.Run) float64 { return run.Rate }))
	}
	if unjudged {
		results = append(results, numeric("final_objective", "final loss", func(run *db.Run) float64 { return run.FinalObjective }))
	}
	if tested {
		results = append(results, numeric("final_test_loss", "test loss", func(run *db.Run) float64 { return run.FinalTestLoss }))
	}
	for _, name := range names {
		if findField(fields, name) < 0 && findField(results, name) < 0 {
			f := parameterField(name)
			f.Numeric = slices.ContainsFunc(entrants, func(m *entrant) bool {
				return slices.ContainsFunc(m.values[name], func(v value) bool { return v.numeric })
			})
			fields = append(fields, f)
		}
	}
	return append(fields, results...)
}

func parameterField(name string) field {
	return field{Column{Name: name, Title: name}, func(_ *db.Run, s *setting) value { return s.value(name) }}
}

func findField(fields []field, name string) int {
	return slices.IndexFunc(fields, func(f field) bool { return f.Name == name || f.Title == name })
}

// listing is the runs that a view picks, in its order.
type listing struct {
	*experiment
	fields []field
	picked []int // indexes into the experiment's runs
}

func (l *listing) value(f field, i int) value { return f.of(&l.runs[i], l.settings[i]) }

// field finds a column, or a parameter that has none.
func (l *listing) field(name string) (field, error) {
	if i := findField(l.fields, name); i >= 0 {
		return l.fields[i], nil
	}
	if l.hasParameter(name) {
		return parameterField(name), nil
	}
	return field{}, mistake.Errorf("runs have no %q; they have %s", name, some(mapped(l.fields, func(f field) string { return f.Name })))
}

func (r *Report) listRuns(ctx context.Context, view View) (*listing, error) {
	sc, err := r.scope(ctx, view)
	if err != nil {
		return nil, err
	}
	l := &listing{experiment: sc.experiment, fields: sc.experiment.fields()}
	tests, err := l.parseFilter(view.Filter)
	if err != nil {
		return nil, err
	}
	for i := range l.runs {
		run := &l.runs[i]
		if (view.Problem == "" || l.settings[i].problem == sc.problem) &&
			(len(view.Methods) == 0 || slices.Contains(view.Methods, run.Method)) &&
			(view.Outcome == "" || State(view.Outcome) == outcomeOf(run)) &&
			!slices.ContainsFunc(tests, func(passes func(int) bool) bool { return !passes(i) }) {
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
func (l *listing) sort(by field, descending bool) {
	keys := make([]value, len(l.runs))
	for _, i := range l.picked {
		keys[i] = l.value(by, i)
	}
	lacking := filtered(l.picked, func(i int) bool { return keys[i] == value{} })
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

func (f field) text(v value) string {
	switch {
	case v == value{}:
		return none
	case f.Name == "id" || f.Name == "seed":
		return v.String()
	case f.Name == "rate":
		return v.label(6)
	}
	return v.label(4)
}

// Runs lists the runs of the view's problem, or of all problems if it names none.
func (r *Report) Runs(ctx context.Context, view View) (*Runs, error) {
	l, err := r.listRuns(ctx, view)
	if err != nil {
		return nil, err
	}
	runs := &Runs{
		Columns:  mapped(l.fields, func(f field) Column { return f.Column }),
		Matching: len(l.picked), Pages: max((len(l.picked)+pageLength-1)/pageLength, 1),
		Outcomes: mapped([]State{Converged, Stable, Unstable, Diverged, Pending}, func(s State) Option { return Option{string(s), string(s)} }),
	}
	runs.Page = min(max(view.Page, 1), runs.Pages)
	for _, i := range l.picked[(runs.Page-1)*pageLength : min(runs.Page*pageLength, len(l.picked))] {
		run := &l.runs[i]
		runs.Rows = append(runs.Rows, RunRow{
			ID: run.ID, Pin: Pin{l.ID, run.ID, true}, Colour: MethodColour(run.Method), Outcome: outcomeOf(run),
			Cells: mapped(l.fields, func(f field) string { return f.text(l.value(f, i)) }),
		})
	}
	return runs, nil
}

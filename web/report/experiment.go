package report

import (
	"cmp"
	"math"
	"slices"

	"tracker/db"
	"tracker/runner/method"
	"tracker/runner/record"
)

// experiment is an experiment's runs, sorted into problems, methods and settings. It never changes.
type experiment struct {
	record.Experiment
	runs     []db.Run   // by rising id
	settings []*setting // of each run
	finished int
	problems []*contest
	methods  []string
}

// contest is the runs on one problem.
type contest struct {
	name       string
	record     *record.Problem // nil for outside runs that name none
	parameters parameters
	judged     bool // the optimum is known, so runs have a gap
	tested     bool // some run has a test loss
	entrants   []*entrant
	families   []*family
	pending    int
}

// entrant is a method as it is ranked and drawn: each implicit step, and a namesake from outside, stands apart.
type entrant struct {
	method, label string
	known         *method.Method // nil for a method from outside
	implicit      string         // above batch 1
	families      []*family
	settings      []*setting
	values        map[string][]value // of each parameter, in order
}

// family is the runs that differ only in η, β and seed.
type family struct {
	problem    *contest
	method     string
	known      *method.Method
	outside    bool
	implicit   string // above batch 1
	parameters parameters
	settings   []*setting

	claims, whyNoGap string // for outside runs that name a problem but have no gap
}

func newContest(p *record.Problem) *contest {
	return &contest{name: p.Name, record: p, parameters: problemParameters(p), judged: finite(p.OptimalObjective)}
}

// newFamily has no problem yet.
func newFamily(run *db.Run) *family {
	f := &family{method: run.Method, outside: run.External, parameters: readParameters(run.Settings)}
	if run.Batch > 0 {
		f.parameters["batch"] = number(float64(run.Batch))
	}
	if f.outside {
		f.readOutside(run)
		return f
	}
	f.known = method.Lookup(run.Method)
	if run.Batch > 1 {
		f.implicit = f.parameters["implicit"].word
	}
	delete(f.parameters, "implicit")
	return f
}

type familyKey struct {
	problem          int64
	method, settings string
	batch            int
	outside          bool
}

func familyOf(run *db.Run) familyKey {
	return familyKey{run.ProblemID, run.Method, run.Settings, run.Batch, run.External}
}

func newExperiment(stored record.Experiment, problems []record.Problem, runs []db.Run) *experiment {
	e := sortRuns(stored, problems, runs)
	e.problems = filtered(e.problems, func(p *contest) bool { return len(p.families) > 0 })
	for _, p := range e.problems {
		p.enter()
		for _, m := range p.entrants {
			e.methods = append(e.methods, m.method)
		}
	}
	slices.SortFunc(e.methods, compareMethods)
	e.methods = slices.Compact(e.methods)
	return e
}

// sortRuns makes the settings, families and contests, but no entrants yet.
func sortRuns(stored record.Experiment, problems []record.Problem, runs []db.Run) *experiment {
	dropRunNames(runs)
	e := &experiment{Experiment: stored, runs: runs, settings: make([]*setting, len(runs))}
	type contestKey struct {
		id   int64
		name string // that outside runs give a problem which is not stored
	}
	contests := map[contestKey]*contest{}
	for i := range problems {
		p := newContest(&problems[i])
		contests[contestKey{id: problems[i].ID}], e.problems = p, append(e.problems, p)
	}

	type settingKey struct {
		family    *family
		eta, beta uint64 // as bits, since NaN equals nothing
	}
	families, settings := map[familyKey]*family{}, make(map[settingKey]*setting, len(runs))
	var f *family
	var lastKey familyKey
	for i := range runs {
		run := &runs[i]
		if key := familyOf(run); f == nil || key != lastKey {
			if f, lastKey = families[key], key; f == nil {
				f = newFamily(run)
				where := contestKey{run.ProblemID, f.claims}
				if contests[where] == nil {
					contests[where] = unjudged(f.claims)
					e.problems = append(e.problems, contests[where])
				}
				f.problem = contests[where]
				families[key] = f
				f.problem.families = append(f.problem.families, f)
			}
		}
		key := settingKey{f, math.Float64bits(run.TypedEta), math.Float64bits(run.TypedBeta)}
		s := settings[key]
		if s == nil {
			s = newSetting(f, run)
			settings[key] = s
			f.settings = append(f.settings, s)
		}
		e.settings[i] = s
		if f.problem.note(run); !run.Pending() {
			e.finished++
			s.runs = append(s.runs, run)
		}
	}
	var seeds tally
	for _, f := range families {
		for _, s := range f.settings {
			seeds.summarise(s)
		}
	}
	return e
}

func (p *contest) note(run *db.Run) {
	if run.Pending() {
		p.pending++
	}
	p.tested = p.tested || finite(run.FinalTestLoss)
}

// enter sorts a problem's families into entrants.
func (p *contest) enter() {
	type key struct {
		method  string
		outside bool
	}
	p.entrants = nil
	byMethod := map[key][]*family{}
	for _, f := range p.families {
		byMethod[key{f.method, f.outside}] = append(byMethod[key{f.method, f.outside}], f)
	}
	for _, families := range byMethod {
		// At batch 1 the two implicit steps are one, so those runs count for both.
		var readings []*family
		for _, f := range families {
			if f.implicit != "" && !slices.ContainsFunc(readings, func(g *family) bool { return g.implicit == f.implicit }) {
				readings = append(readings, f)
			}
		}
		if readings == nil {
			readings = families[:1]
		}
		for _, reading := range readings {
			m := &entrant{method: reading.method, label: reading.label(), known: reading.known, implicit: reading.implicit}
			m.families = filtered(families, func(f *family) bool { return f.implicit == "" || f.implicit == m.implicit })
			for _, f := range m.families {
				m.settings = append(m.settings, f.settings...)
			}
			m.collectValues()
			p.entrants = append(p.entrants, m)
		}
	}
	slices.SortFunc(p.entrants, func(a, b *entrant) int {
		return cmp.Or(compareMethods(a.method, b.method), cmp.Compare(a.label, b.label))
	})
}

func (m *entrant) collectValues() {
	m.values = map[string][]value{etaName: distinct(m.settings, etaName), betaName: distinct(m.settings, betaName)}
	samples := mapped(m.families, func(f *family) *setting { return f.settings[0] })
	for _, f := range m.families {
		for name := range f.parameters {
			if m.values[name] == nil {
				m.values[name] = distinct(samples, name)
			}
		}
	}
}

// named is the index of the entrant with a label or, failing that, of the first with a method, or -1.
func named(entrants []*entrant, name string) int {
	if i := slices.IndexFunc(entrants, func(m *entrant) bool { return m.label == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(entrants, func(m *entrant) bool { return m.method == name })
}

// compareMethods puts the registered methods in their order, before the others.
func compareMethods(a, b string) int {
	place := func(name string) uint {
		return uint(slices.IndexFunc(method.All(), func(m *method.Method) bool { return m.Name == name }))
	}
	return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a, b))
}

// solvesExactly is true of the methods that are charged one pass for an exact solve on all the data.
func solvesExactly(m *method.Method) bool { return m != nil && m.FullBatch && m.Implicit }

func (f *family) label() string {
	switch {
	case f.outside && method.Lookup(f.method) != nil:
		return f.method + " (outside)"
	case solvesExactly(f.known):
		return f.method + " (exact solve)"
	case f.implicit != "":
		return f.method + " (" + f.implicit + ")"
	}
	return f.method
}

func (e *experiment) problemNames() []string {
	return mapped(e.problems, func(p *contest) string { return p.name })
}

// settingOf is nil for a run that the experiment does not hold.
func (e *experiment) settingOf(runID int64) *setting {
	i, found := slices.BinarySearchFunc(e.runs, runID, func(run db.Run, id int64) int { return cmp.Compare(run.ID, id) })
	if !found {
		return nil
	}
	return e.settings[i]
}

func (e *experiment) pin(s *setting) Pin { return Pin{Experiment: e.ID, Run: s.first.ID} }

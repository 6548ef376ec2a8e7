package report

import (
	"cmp"
	"math"

	"tracker/db"
	"tracker/runner/method"
	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/palette"
)

// experiment is an experiment's runs as one criterion judges them, sorted into problems, methods and settings.
type experiment struct {
	record.Experiment
	criterion
	runs        []*db.Run  // by rising id; none where only the leaders are kept
	scores      []float64  // of each run
	alongLines  []int32    // the runs' indexes, in the order that a builder takes them
	settings    []*setting // of each run
	finished    int
	unfinished  db.Unfinished
	deciding    outside.Metric // of its runs from outside
	series      *seriesCache
	problems    []*problemRuns
	methodNames []string
	palette     palette.Palette
	candidates  map[settingKey]*setting // those that have, or may get, runs of confirmation
}

// problemRuns is the runs on one problem.
type problemRuns struct {
	name        string
	record      *record.Problem // nil for outside runs that name none
	parameters  parameters
	hasGap      bool // runs have a gap to close: the optimum is known, or a network was given a tolerance
	besideGrid  bool // its experiment has a stored problem, so a run from outside could be taken for a built-in one
	hasTestLoss bool // some run has a test loss
	rankMetric  rankMetric
	hasScores   bool // some run has the metric that ranks
	parts       map[methodKey]*methodPart
	methods     []*methodRuns
	palette     palette.Palette         // its experiment's
	digits      map[methodParameter]int // the significant digits that tell a parameter's values apart

	pending, confirming int           // runs of the grid, and of confirmation, that have not ended
	unfinished          db.Unfinished // of its runs from outside
	perL                bool
	tolerance           float64  // that of its runs; NaN if they have none
	stoppedAt           float64  // the tolerance at which runs were ended, or 0
	whyNoGap            []string // of outside runs that named it
}

// family is the runs that differ only in η, β and seed.
type family struct {
	problem    *problemRuns
	method     string
	known      *method.Method
	outside    bool
	implicit   string // above batch 1
	parameters parameters
	asRun      bool // it is judged as its grid asked

	namedProblem, whyNoGap string // for outside runs that name a problem but have no gap
}

func newProblemRuns(p *record.Problem) *problemRuns {
	c := outsideProblem("")
	c.name = p.Name
	c.record = p
	c.parameters = problemParameters(p)
	c.besideGrid = true
	c.hasGap = num.Finite(p.OptimalObjective) && !c.network()
	return c
}

// network reports whether the problem's gaps are from the least possible loss, for want of an optimum.
func (p *problemRuns) network() bool { return p.record != nil && p.record.Case == record.Unknown }

// lossTitle names the final objective, which runs from outside know as their loss.
func (p *problemRuns) lossTitle() string {
	if p.network() {
		return "final objective"
	}
	return "final loss"
}

// whyNoTolerance is for a problem that is not judged.
func (p *problemRuns) whyNoTolerance() string {
	if p.network() {
		return "The optimum of " + p.name + " is not known, so it has no tolerance to reach unless you choose one."
	}
	return "The optimum of " + p.name + " is not known, so it has no tolerance to reach."
}

func (p *problemRuns) hasTestData() bool {
	return p.parameters["test"] != (value{}) || p.parameters["holdout"] != (value{})
}

// computes reports whether a method of that name has runs here that are not from outside.
func (p *problemRuns) computes(name string) bool {
	for key := range p.parts {
		if key.method == name && !key.outside {
			return true
		}
	}
	return false
}

// newFamily has no problem yet.
func newFamily(run *db.Run) *family {
	f := &family{method: run.Method, outside: run.External, parameters: readParameters(run.Settings)}
	if run.Batch > 0 {
		f.parameters["batch"] = numberValue(float64(run.Batch))
	}
	if f.outside {
		f.readOutside(run)
		return f
	}
	f.known = ruleOf(run)
	for name, usual := range noSchedule {
		f.parameters[name] = cmp.Or(f.parameters[name], usual)
	}
	if run.Batch > 1 {
		f.implicit = f.parameters["implicit"].word
	}
	delete(f.parameters, "implicit")
	return f
}

type familyKey struct {
	problem          int64
	method, settings string
	revision         string
	batch            int
	outside          bool
}

func familyOf(run *db.Run) familyKey {
	key := familyKey{
		problem: run.ProblemID, method: run.Method, settings: run.Settings, batch: run.Batch, outside: run.External,
	}
	if run.Rule != nil {
		key.revision = run.Rule.Revision
	}
	return key
}

func (p *problemRuns) note(run *db.Run, score float64) {
	if run.Pending() && run.External { // no grid waits for it
		p.unfinished.Add(run.Outcome)
	} else if run.Pending() {
		p.pending++
	}
	p.hasTestLoss = p.hasTestLoss || num.Finite(run.FinalTestLoss)
	p.hasScores = p.hasScores || num.Finite(score)
}

func (p *problemRuns) noteFamily(f *family) {
	p.partFor(f).addFamily(f)
	p.perL = p.perL || f.perL()
	if !f.outside || math.IsNaN(p.tolerance) {
		p.tolerance = f.tolerance()
	}
	if f.parameters["stop_at_tolerance"].word == "true" {
		p.stoppedAt = f.tolerance()
	}
	if f.whyNoGap != "" {
		p.whyNoGap = lists.Include(p.whyNoGap, f.whyNoGap)
	}
}

// tolerance is NaN for outside runs that have none.
func (f *family) tolerance() float64 {
	if v := f.parameters["tolerance"]; v.numeric {
		return v.number
	}
	return num.Missing
}

func (f *family) colour() string { return f.problem.palette.Colour(f.method) }

func (f *family) label() string {
	switch {
	case f.outside && f.problem.besideGrid && (method.Lookup(f.method) != nil || f.problem.computes(f.method)):
		return f.method + " (outside)"
	case solvesExactly(f.known):
		return f.method + " (exact solve)"
	case f.implicit == "joint":
		return f.method + " (joint)"
	}
	return f.method
}

func (e *experiment) problemNames() []string {
	return lists.Map(e.problems, func(p *problemRuns) string { return p.name })
}

// settingOf is nil for a run that the experiment does not hold.
func (e *experiment) settingOf(runID int64) *setting {
	i := indexOfRun(e.runs, runID)
	if i < 0 {
		return nil
	}
	return e.settings[i]
}

func (e *experiment) pin(s *setting) Pin { return Pin{Experiment: e.ID, Run: s.first.ID} }

// outsideProblem is the problem of outside runs that have no gap. They may have named their problem.
func outsideProblem(name string) *problemRuns {
	p := &problemRuns{name: name + " (outside)", parts: map[methodKey]*methodPart{}, tolerance: num.Missing}
	if name == "" {
		p.name = "outside runs"
	}
	return p
}

// readOutside takes from an outside family's parameters those that are no choice of its method.
func (f *family) readOutside(run *db.Run) {
	if run.ProblemID == 0 && f.parameters["problem"] != (value{}) {
		f.namedProblem = f.parameters["problem"].String()
		f.whyNoGap = f.parameters["no_gap"].word
	}
	for _, name := range []string{"source", "problem", "no_gap"} {
		delete(f.parameters, name)
	}
	// A script may log an eta beside its lr, or a beta beside its momentum.
	for _, name := range []string{etaName, betaName} {
		if v, ok := f.parameters[name]; ok {
			f.parameters["logged_"+name] = v
			delete(f.parameters, name)
		}
	}
}

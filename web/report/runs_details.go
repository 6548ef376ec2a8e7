package report

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"tracker/db"
	"tracker/runner/grid"
	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/palette"
)

// Details is all that is known of one run. Its curves are the Convergence of its View.
type Details struct {
	ID                int64
	Method, Label     string
	Colour            string
	Setting           string
	Problem           string
	Outcome           State
	Experiments       []string // those that hold it
	View              View
	Settings, Results []Fact
	ProblemFacts      []Fact
	Provenance        []Fact
	Rule              string // its method's text; "" for an outside run
	Snippet           string // a grid that repeats it; "" for an outside run
	Siblings          []Sibling
	Logged            *Logged // nil unless it is from outside

	// A confirmation run has a stage, and tries the setting of a run of the grid.
	Stage   record.Stage
	GridRun int64
}

// Sibling is a run of the same setting.
type Sibling struct {
	ID, Seed int64
	Outcome  State
}

// maxSiblings is the most runs of one setting that a run's page links to.
const maxSiblings = 100

func runByID(ctx context.Context, database *db.DB, id int64) (db.RunDetail, error) {
	return database.Run(ctx, strconv.FormatInt(id, 10))
}

// settingOfOneRun is a setting of one run.
func settingOfOneRun(run *db.RunDetail) *setting {
	f := newFamily(&run.Run)
	f.problem = outsideProblem(f.namedProblem)
	if run.Solved != nil {
		f.problem = newProblemRuns(run.Solved)
	}
	s := newSetting(f, &run.Run)
	var seeds seedTally
	if !run.Pending() {
		s.runs = []*db.Run{&run.Run}
		seeds.add(s, &run.Run, num.Missing)
	} else if run.External {
		s.unfinished = []*db.Run{&run.Run}
	}
	seeds.finish(s)
	return s
}

// Details describes a run, given by its id or key, at the view's tolerance, and as the view's experiment has it if
// that holds it.
func (r *Report) Details(ctx context.Context, reference string, view View) (*Details, error) {
	run, err := r.db.RunIn(ctx, reference, view.Experiment)
	if err != nil {
		return nil, err
	}
	if err := r.rejudge(ctx, &run, view.Tolerance); err != nil {
		return nil, err
	}
	id := run.ID
	s := settingOfOneRun(&run)
	details := &Details{
		ID: id, Method: run.Method, Label: s.label(), Colour: palette.MethodColour(run.Method), Setting: s.describe(nil),
		Problem: s.problem.name, Outcome: outcomeOf(&run.Run),
		Experiments: lists.Map(run.Experiments, func(e record.Experiment) string { return e.Name }),
		View:        View{PinsOnly: true, Pins: []Pin{{Run: id, Alone: true}}},
		Settings:    settingFacts(&run.Run, s.problem), Results: resultFacts(&run.Run), ProblemFacts: s.problem.facts(),
		Provenance: provenanceFacts(&run), Rule: ruleText(&run.Run),
	}
	if err := r.addOwnMetrics(ctx, &run, details); err != nil {
		return nil, err
	}
	if run.Logged != nil {
		details.Logged = newLogged(run.Logged)
	}
	if run.Solved != nil && !run.External {
		details.Snippet = grid.Snippet(*run.Solved, run.Run.Run)
	}
	if len(run.Experiments) == 0 {
		return details, nil
	}
	e, err := r.experimentByID(ctx, run.Experiments[0].ID, criterion{tolerance: view.Tolerance})
	if err != nil {
		return nil, err
	}
	details.Colour = e.palette.Colour(run.Method)
	details.View.Experiment = e.Name
	details.View.Pins[0].Experiment = e.ID
	var siblings []*db.Run
	whole := e.settingOf(id)
	if whole != nil {
		siblings = slices.Concat(whole.runs, whole.unfinished)
	} else {
		whole = e.candidates[keyOf(&run.Run)]
		if whole == nil {
			return details, nil
		}
		details.GridRun = whole.first.ID
		if details.Stage, siblings, err = r.trialOf(ctx, e, &run.Run); err != nil {
			return nil, err
		}
	}
	details.Setting = whole.describe(whole.problem.notable())
	details.Problem = whole.problem.name
	details.View.Problem = whole.problem.name
	for _, other := range siblings[:min(len(siblings), maxSiblings)] {
		details.Siblings = append(details.Siblings, Sibling{other.ID, other.Seed, outcomeOf(other)})
	}
	return details, nil
}

// addOwnMetrics adds to the results the last value of each number that the run's rule logs.
func (r *Report) addOwnMetrics(ctx context.Context, run *db.RunDetail, details *Details) error {
	if run.Rule == nil || !run.Rule.Logs {
		return nil
	}
	results := facts(details.Results)
	for _, name := range lists.Filter(run.Metrics, func(name string) bool {
		return !slices.Contains(record.Metrics, name)
	}) {
		last, err := r.db.Series(ctx, run.ID, name, db.Window{From: float64(run.Iterations), To: num.Infinity})
		if damaged := new(db.DamagedError); err != nil && !errors.As(err, &damaged) { // the curves tell of damage
			return err
		}
		for _, value := range last.Values {
			results.number("final "+name, value, 6)
		}
	}
	details.Results = results
	return nil
}

// rejudge gives a run its outcome and costs at a tolerance, unless that is 0.
func (r *Report) rejudge(ctx context.Context, run *db.RunDetail, tolerance float64) error {
	runs := []db.Run{run.Run}
	err := r.judgeAt(ctx, runs, map[int64]*record.Problem{run.ProblemID: run.Solved}, tolerance)
	run.Run = runs[0]
	return err
}

func (r *Report) judgeAt(
	ctx context.Context, runs []db.Run, problems map[int64]*record.Problem, tolerance float64,
) error {
	if tolerance == 0 {
		return nil
	}
	verdicts, err := r.db.Rejudge(ctx, runs, problems, []float64{tolerance})
	if err == nil {
		verdicts.Apply(0)
	}
	return err
}

// trialOf returns a confirmation run's stage, and all the runs of its setting at that stage.
func (r *Report) trialOf(ctx context.Context, e *experiment, run *db.Run) (record.Stage, []*db.Run, error) {
	all, err := r.db.Confirmations(ctx, e.ID)
	i := slices.IndexFunc(all, func(other db.Run) bool { return other.ID == run.ID })
	if err != nil || i < 0 {
		return "", nil, err
	}
	trial := lists.Filter(all, func(other db.Run) bool {
		return keyOf(&other) == keyOf(run) && other.Stage == all[i].Stage
	})
	problems := map[int64]*record.Problem{run.ProblemID: e.candidates[keyOf(run)].problem.record}
	if err := r.judgeAt(ctx, trial, problems, e.tolerance); err != nil {
		return "", nil, err
	}
	runs := make([]*db.Run, len(trial))
	for i := range trial {
		runs[i] = &trial[i]
	}
	return all[i].Stage, runs, nil
}

func settingFacts(run *db.Run, p *problemRuns) (f facts) {
	used := func(label string, typed, value float64) {
		if num.Finite(value) && !num.Finite(typed) && !run.External {
			f.text(label, num.Exact(value)+" (the default)")
		} else if num.Finite(value) {
			f.text(label, num.Exact(value))
		}
	}
	f.text("method", run.Method)
	used("η", run.TypedEta, run.Eta)
	if num.Finite(run.EtaScaled) && run.Eta != 0 {
		f.number("η·L", run.EtaScaled, 6)
		f.number(smoothnessLabel(run, p), run.EtaScaled/run.Eta, 6)
	}
	used("β", run.TypedBeta, run.Beta)
	if run.Seed != record.NoSeed {
		f.text("seed", strconv.FormatInt(run.Seed, 10))
	}
	others := readParameters(run.Settings)
	for _, name := range slices.SortedFunc(maps.Keys(others), compareNames) {
		f.text(name, others[name].String())
	}
	return f
}

// smoothnessLabel names the L that a run's η is measured by. It lies between the problem's and one row's.
func smoothnessLabel(run *db.Run, p *problemRuns) string {
	label := "L"
	if run.Batch > 0 && p.record != nil && p.record.Rows > 0 {
		label += " at batch " + strconv.Itoa(run.Batch)
	}
	if p.network() {
		label += ", estimated at the start"
	}
	return label
}

func resultFacts(run *db.Run) (f facts) {
	f.text("outcome", string(outcomeOf(run)))
	if run.Outcome == "" {
		return f
	}
	f.text("iterations", strconv.FormatInt(run.Iterations, 10))
	f.number("passes", run.Passes, 6)
	f.number("iterations to settle", run.IterationsToSettle, 15)
	f.number("passes to settle", run.PassesToSettle, 6)
	f.number("iterations to first reach the tolerance", run.IterationsToTolerance, 15)
	f.number("passes to first reach the tolerance", run.PassesToTolerance, 6)
	f.number("final objective", run.FinalObjective, 10)
	f.number("final gap", run.FinalGap, 6)
	f.number("final relative gap", run.FinalRelativeGap, 6)
	f.number("final squared distance", run.FinalSquaredDistance, 6)
	f.number("final test loss", run.FinalTestLoss, 6)
	f.number("final test error", run.FinalTestError, 6)
	f.number("rate per iteration", run.Rate, 8)
	return f
}

func provenanceFacts(run *db.RunDetail) (f facts) {
	f.text("key", run.Key.String())
	if run.Solved != nil {
		f.text("data hash", run.Solved.DataHash)
	}
	f.text("version", run.Provenance.Version)
	if run.Provenance.Numerics > 0 {
		f.text("numerics", strconv.Itoa(run.Provenance.Numerics))
	}
	f.text("kernel", run.Provenance.Kernel)
	if !run.Provenance.Time.IsZero() {
		f.text("time", run.Provenance.Time.UTC().Format(time.DateTime)+" UTC")
	}
	return f
}

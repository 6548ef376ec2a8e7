package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"time"

	"tracker/runner/engine"
	"tracker/runner/grid"
	"tracker/runner/lanes"
	"tracker/runner/method"
	"tracker/runner/problem"
	"tracker/runner/record"
)

// Stored is a run as the database has it.
type Stored struct {
	Run      record.Run
	Summary  record.Summary
	Problem  record.Problem // with its optimum
	Numerics int            // the version that computed it
	Chunks   func(each func(record.Chunk) error) error
}

// Replayed is a run that came out the same again.
type Replayed struct {
	Values  int64    // how many were compared
	Notes   []string // what else another numerics version did differently
	Problem *problem.Problem
	Weights []float64 // the last iterate; nil if the replay ended at another iteration
}

// Replay computes a stored run again. It fails unless every logged value has the same bits or, for a run of
// another numerics version, unless those that both have logged are the same to rounding.
func Replay(ctx context.Context, stored Stored, k *lanes.Kernels) (*Replayed, error) {
	p, err := problem.Restore(ctx, stored.Problem)
	if err != nil {
		return nil, err
	}
	replay := replayToRounding
	if stored.Numerics == record.Numerics {
		replay = replayExactly
	}
	replayed, err := replay(ctx, stored, engine.Prepare(p, k), k)
	if err == nil {
		replayed.Problem = p
	}
	return replayed, err
}

func replayExactly(ctx context.Context, stored Stored, p *engine.Problem, k *lanes.Kernels) (*Replayed, error) {
	plan, err := planOfRun(ctx, stored.Run, p, k)
	if err != nil {
		return nil, err
	}
	runs := slices.Collect(plan.Runs())
	if len(runs) != 1 || runs[0].Key != stored.Run.Key {
		return nil, fmt.Errorf("the stored rule and settings of %s no longer give this run's key", stored.Run.Method)
	}
	before, again := seriesHashes{}, seriesHashes{}
	if err := stored.Chunks(before.add); err != nil {
		return nil, err
	}
	replayed := &Replayed{}
	end, err := compute(ctx, plan, func(chunk record.Chunk) error {
		replayed.Values += int64(len(chunk.Values))
		return again.add(chunk)
	})
	if err != nil {
		return nil, err
	}
	for _, metric := range slices.Concat(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(again))) {
		if before.digest(metric) != again.digest(metric) {
			return nil, fmt.Errorf("the replay's %s differs from the record", metric)
		}
	}
	if fmt.Sprint(end.summary) != fmt.Sprint(stored.Summary) {
		return nil, fmt.Errorf("the replay's summary %+v differs from the record's %+v", end.summary, stored.Summary)
	}
	replayed.Weights = end.weights
	return replayed, nil
}

func replayToRounding(ctx context.Context, stored Stored, p *engine.Problem, k *lanes.Kernels) (*Replayed, error) {
	plan, err := planOfRun(ctx, forIterations(stored.Run, stored.Summary.Iterations), p, k)
	if err != nil {
		return nil, err
	}
	before := thinnedRun{series: map[string]*thinnedSeries{}}
	if err := stored.Chunks(before.add); err != nil {
		return nil, err
	}
	end, err := compute(ctx, plan, before.compare)
	if err != nil {
		return nil, fmt.Errorf("numerics version %d made this run, and this is version %d: %w",
			stored.Numerics, record.Numerics, err)
	}
	replayed := &Replayed{Values: before.compared}
	if end.summary.Iterations == stored.Summary.Iterations {
		replayed.Weights = end.weights
	}
	replayed.Notes, err = outdated(ctx, p.Problem)
	return replayed, err
}

var readsSteps = regexp.MustCompile(`(?m)^[^#]*\bsteps\b`).MatchString

// forIterations returns a run that goes as far as it went, wherever this version would have stopped it.
func forIterations(run record.Run, iterations int64) record.Run {
	var settings map[string]any
	if json.Unmarshal([]byte(run.Settings), &settings) != nil || iterations == 0 {
		return run
	}
	// A schedule, and a rule that reads steps, take other steps within another budget.
	if settings["schedule"] != nil || settings["warmup"] != nil || run.Rule != nil && readsSteps(run.Rule.Text) {
		return run
	}
	delete(settings, "passes")
	delete(settings, "stop_at_tolerance")
	settings["iterations"] = iterations
	text, _ := json.Marshal(settings)
	run.Settings = string(text)
	return run
}

// outdated says how this version's problem differs from a restored one, which it solves again.
func outdated(ctx context.Context, p *problem.Problem) (notes []string, err error) {
	stored := p.Record.Solution
	if p.Data != nil && p.Classes == 0 && p.Data.Columns[p.Columns()-1].Intercept && p.Baseline == 0 {
		notes = append(notes, "Its intercept started at 0, and was replayed so. "+
			"New runs start from the best constant prediction.")
	}
	if err := p.Solve(ctx); err != nil {
		return nil, err
	}
	best := p.Record.OptimalObjective
	if !(math.Abs(best-stored.OptimalObjective) <= 1e-10*max(math.Abs(best), stored.InitialGap)) {
		notes = append(notes, fmt.Sprintf("Its gaps are measured from F* = %.12g, but this version finds %.12g. "+
			"Run its grid again for the right gaps and outcomes.", stored.OptimalObjective, best))
	}
	return notes, nil
}

// planOfRun returns the plan of one run.
func planOfRun(ctx context.Context, run record.Run, p *engine.Problem, k *lanes.Kernels) (*Plan, error) {
	g, err := grid.Parse("the stored run", []byte(grid.Snippet(p.Record, run)))
	if err != nil {
		return nil, err
	}
	// The text is the rule's latest wording, whose conditions may be stricter than those that the run met.
	families := slices.Collect(g.Families)
	for i, f := range families {
		unconditional := f.Method.Definition
		unconditional.Requires = nil
		if families[i].Method, err = method.Compile(unconditional); err != nil {
			return nil, err
		}
	}
	g.Families = slices.Values(families)
	return planOn(ctx, g, []*engine.Problem{p}, k)
}

// compute takes the one run of a plan to its end, and shows each of its chunks to see.
func compute(ctx context.Context, plan *Plan, see func(record.Chunk) error) (*listener, error) {
	l := &listener{see: see}
	keep := func(_ record.Key, weights []float64) { l.weights = weights }
	_, err := plan.Execute(ctx, l, Options{Jobs: 1, SaveEvery: time.Duration(math.MaxInt64), Weights: keep})
	return l, err
}

// listener is a Store that keeps only how a run ended.
type listener struct {
	see     func(record.Chunk) error
	summary record.Summary
	weights []float64
}

func (l *listener) Claim(_ context.Context, keys []record.Key) ([]record.Claim, error) {
	return make([]record.Claim, len(keys)), nil
}

func (l *listener) Write(updates []record.Update) error {
	for _, update := range updates {
		for _, chunk := range update.Chunks {
			if err := l.see(chunk); err != nil {
				return err
			}
		}
		if update.Summary != nil {
			l.summary = *update.Summary
		}
	}
	return nil
}

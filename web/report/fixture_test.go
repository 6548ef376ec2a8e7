package report_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"testing"

	"tracker/db"
	"tracker/db/dbtest"
	"tracker/runner/record"
	"tracker/web/report"
)

var nan = math.NaN()

const tolerance = 1e-6

// made is a run whose gaps a test chooses. It starts from a gap of 1, and a step costs a tenth of a pass.
type made struct {
	method    string
	eta, beta float64 // a β of NaN is none
	seed      int64
	settings  string // further JSON members, each after a comma
	problem   int
	gaps      []float64 // after each step; none for a run that has not ended, and a last NaN for one that diverged
	ruleBeta  bool
	testLoss  float64
	rule      *record.Rule
}

func keyOf(parts ...any) (key record.Key) {
	sum := sha256.Sum256(fmt.Append(nil, parts...))
	return record.Key(sum[:len(key)])
}

func problemNamed(name string, l2 float64) record.Problem {
	return record.Problem{
		Key: keyOf(name), Name: name, Model: "logistic", Rows: 10, Features: 2, L2: l2,
		Settings: fmt.Sprintf(`{"model":"logistic","rows":10,"features":2,"l2":%g}`, l2),
		Solution: record.Solution{
			Case: record.Unique, Certified: true, InitialGap: 1, Smoothness: 1, RowSmoothness: 1, StrongConvexity: l2,
			LeastCurvature: 0.1, GreatestCurvature: 1,
		},
	}
}

func (m made) summary() *record.Summary {
	last := m.gaps[len(m.gaps)-1]
	s := &record.Summary{
		Iterations: int64(len(m.gaps)), Passes: float64(len(m.gaps)) / 10,
		FinalObjective: last, FinalGap: last, FinalRelativeGap: last, FinalSquaredDistance: last,
		FinalTestLoss: nan, FinalTestError: nan, Rate: 0.5,
	}
	if m.testLoss != 0 {
		s.FinalTestLoss = m.testLoss
	}
	if math.IsNaN(last) {
		s.Outcome = record.Diverged
	}
	goal := record.Goal{Problem: &record.Problem{Rows: 10}, Tolerance: tolerance, Steps: s.Iterations}
	var settling record.Settling
	for _, chunk := range m.chunks() {
		settling.Add(goal, chunk.Ticks, chunk.Values)
	}
	settling.Judge(goal, s)
	return s
}

func (m made) chunks() (chunks []record.Chunk) {
	iteration := int64(0)
	for values := range slices.Chunk(append([]float64{1}, m.gaps...), record.ChunkLength) {
		chunk := record.Chunk{Metric: record.Gap, Values: values}
		for range values {
			chunk.Ticks = append(chunk.Ticks, record.Tick{Iteration: iteration, Work: iteration})
			iteration++
		}
		chunks = append(chunks, chunk)
	}
	return chunks
}

// fixture is a database with its report.
type fixture struct {
	*report.Report
	t  testing.TB
	db *db.DB
}

func newFixture(t testing.TB) *fixture {
	d := must(db.Create(t.Context(), filepath.Join(t.TempDir(), "tracker.db")))
	t.Cleanup(func() { d.Close() })
	return &fixture{report.New(d), t, d}
}

// holding is a database with one experiment on one problem.
func holding(t testing.TB, runs ...made) *fixture {
	f := newFixture(t)
	f.record("grid", []record.Problem{problemNamed("bowl", 0.1)}, runs)
	return f
}

func (f *fixture) record(name string, problems []record.Problem, runs []made) {
	var planned []record.Run
	var updates []record.Update
	var keys []record.Key
	for _, m := range runs {
		run := record.Run{
			Key: keyOf(problems[m.problem].Name, m.method, m.eta, m.beta, m.seed, m.settings), Problem: problems[m.problem].Key,
			Method: m.method, Rule: m.rule, TypedEta: m.eta, Eta: m.eta, EtaScaled: m.eta, TypedBeta: m.beta, Beta: m.beta, Seed: m.seed,
			Settings: `{"iterations":10,"tolerance":1e-6` + m.settings + `}`,
		}
		fmt.Sscanf(m.settings, `,"batch":%d`, &run.Batch)
		if m.ruleBeta {
			run.TypedBeta = nan
		}
		planned = append(planned, run)
		if m.gaps != nil {
			keys = append(keys, run.Key)
			updates = append(updates, record.Update{Run: run.Key, Chunks: m.chunks(), Summary: m.summary()})
		}
	}
	recorder := must(f.db.Record(f.t.Context(), record.Experiment{Name: name}, problems,
		slices.Values(planned), record.Provenance{Version: "test"}))
	for i, claim := range must(recorder.Claim(f.t.Context(), keys)) {
		if claim.Status == record.Granted {
			must(0, recorder.Write(updates[i:i+1]))
		}
	}
	must(0, recorder.Close())
}

func must[T any](value T, err error) T { return dbtest.Must(value, err) }

func viewOf(query string) report.View { return must(report.ParseView(must(url.ParseQuery(query)))) }

func (f *fixture) answer(query string) report.Answer {
	return must(f.Answers(f.t.Context(), viewOf(query)))[0]
}

func (f *fixture) heatmaps(query string) *report.Heatmaps {
	return must(f.Heatmaps(f.t.Context(), viewOf(query)))
}

func (f *fixture) convergence(query string) *report.Convergence {
	return must(f.Convergence(f.t.Context(), viewOf(query)))
}

// reaching is gaps that meet the tolerance at a step, and stay there until the tenth.
func reaching(step int) []float64 {
	return append(slices.Repeat([]float64{0.5}, step-1), slices.Repeat([]float64{1e-9}, 11-step)...)
}

var (
	stable   = []float64{0.5, 0.25}
	unstable = []float64{10, 100}
	diverged = []float64{1e10, nan}
)

// sweep is a method without β at η = 1, 2, ...
func sweep(method string, gaps ...[]float64) (runs []made) {
	for i, g := range gaps {
		runs = append(runs, made{method: method, eta: float64(i + 1), beta: nan, gaps: g})
	}
	return runs
}

// seeds is one setting.
func seeds(method string, gaps ...[]float64) (runs []made) {
	for i, g := range gaps {
		runs = append(runs, made{method: method, eta: 1, beta: nan, seed: int64(i + 1), gaps: g})
	}
	return runs
}

package web_test

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"net/http"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tracker/db"
	"tracker/runner/record"
	"tracker/web"
	"tracker/web/report"
)

// fixture is an experiment whose runs follow a formula. Zero fields take defaults.
type fixture struct {
	name, problem string
	others        []string // further problems, on each of which every method is slower than on the one before
	stopped       bool     // the runs were stopped at the tolerance
	methods       []string
	etas, betas   []float64
	batches       []int
	seeds         int
	iterations    int64
	// gap is infinite from the iterate at which a run diverges.
	gap func(run record.Run, iteration int64) float64
}

const tolerance = 1e-6

// decay converges sooner for a larger η, and diverges past η = 1 except with sppam.
func decay(run record.Run, iteration int64) float64 {
	if run.Eta > 1 && run.Method != "sppam" {
		if iteration > 20 {
			return math.Inf(1)
		}
		return math.Pow(run.Eta, float64(iteration))
	}
	speed := run.Eta / (1 + run.Eta) * (1 + float64(run.Seed)/20) / float64(run.Batch)
	if !math.IsNaN(run.Beta) {
		speed *= 1 + run.Beta
	}
	return math.Exp(-speed * float64(iteration))
}

func (f fixture) filled() fixture {
	f.name, f.problem = cmp.Or(f.name, "trial"), cmp.Or(f.problem, "toy")
	f.seeds = cmp.Or(f.seeds, 3)
	f.iterations = cmp.Or(f.iterations, 200)
	if f.methods == nil {
		f.methods = []string{"sgd", "sgdm", "sppam"}
	}
	if f.etas == nil {
		f.etas = []float64{0.001, 0.01, 0.1, 1, 10}
	}
	if f.betas == nil {
		f.betas = []float64{0, 0.5, 0.9}
	}
	if f.batches == nil {
		f.batches = []int{1}
	}
	if f.gap == nil {
		f.gap = decay
	}
	return f
}

func key(parts ...any) record.Key {
	hash := sha256.Sum256(fmt.Appendln(nil, parts...))
	return record.Key(hash[:16])
}

// recording is a fixture that is planned, and whose runs end when the test says so.
type recording struct {
	fixture
	t        testing.TB
	runs     []record.Run
	slowness map[record.Key]int64 // of each problem
	database *db.DB
	recorder *db.Recorder
}

func (f fixture) plan(t testing.TB, path string) *recording {
	t.Helper()
	f = f.filled()
	r := &recording{fixture: f, t: t, slowness: map[record.Key]int64{}}
	var problems []record.Problem
	for i, name := range append([]string{f.problem}, f.others...) {
		problem := record.Problem{
			Key: key(f.name, name), Name: name, Model: "logistic", Rows: 10, Features: 1,
			Settings: `{"model":"logistic","rows":10,"features":1}`, Notes: []string{"A column is called " + name},
			Solution: record.Solution{
				Case: record.Unique, Certified: true, InitialGap: 1, Smoothness: 1, RowSmoothness: 1,
				LeastCurvature: math.NaN(), GreatestCurvature: math.NaN(), Optimum: []record.Weight{{Feature: 1, Name: name, Value: 1}},
			},
		}
		problems = append(problems, problem)
		r.slowness[problem.Key] = int64(1 + 9*i)
		for _, batch := range f.batches {
			r.runs = append(r.runs, f.runsOn(problem, batch)...)
		}
	}
	var err error
	r.database, err = db.Create(t.Context(), path)
	must(t, err)
	r.recorder, err = r.database.Record(t.Context(), record.Experiment{Name: f.name, Grid: "# " + f.name},
		problems, slices.Values(r.runs), record.Provenance{Version: "test", Kernel: "go"})
	must(t, err)
	return r
}

func (f fixture) runsOn(problem record.Problem, batch int) (runs []record.Run) {
	stop := ""
	if f.stopped {
		stop = `"stop_at_tolerance":true,`
	}
	settings := fmt.Sprintf(`{"batch":%d,"iterations":%d,"log_every":1,"sampling":"uniform",%s"tolerance":%g}`,
		batch, f.iterations, stop, tolerance)
	for _, method := range f.methods {
		betas := f.betas
		if method == "sgd" {
			betas = []float64{math.NaN()}
		}
		for _, eta := range f.etas {
			for _, beta := range betas {
				for seed := range int64(f.seeds) {
					runs = append(runs, record.Run{
						Key: key(f.name, problem.Name, method, eta, beta, seed, batch), Problem: problem.Key, Method: method, Batch: batch, Seed: seed + 1,
						TypedEta: eta, Eta: eta, EtaScaled: eta, TypedBeta: beta, Beta: beta, Settings: settings,
					})
				}
			}
		}
	}
	return runs
}

// planConfirmation lists the runs that score each method's choice on the first problem, and returns them.
func (r *recording) planConfirmation() (runs []record.Run) {
	r.t.Helper()
	must(r.t, r.recorder.Flush())
	ranking, err := report.Rank(r.t.Context(), r.database, report.View{Experiment: r.name})
	must(r.t, err)
	for _, trial := range ranking.Trials(record.Effort{Settings: 1, Scoring: 8, FirstSeed: 4 - record.MostScoringSeeds}) {
		for _, seed := range trial.Seeds {
			run := trial.Setting
			run.Key = key(r.name, run.Method, seed)
			run.Problem = r.runs[0].Problem
			run.Seed = seed
			run.Stage = trial.Stage
			runs = append(runs, run)
		}
	}
	must(r.t, r.recorder.Confirm(r.t.Context(), runs))
	return runs
}

// end stores the results of some runs.
func (r *recording) end(runs []record.Run) {
	r.t.Helper()
	keys := make([]record.Key, len(runs))
	for i, run := range runs {
		keys[i] = run.Key
	}
	_, err := r.recorder.Claim(r.t.Context(), keys)
	must(r.t, err)
	for _, run := range runs {
		must(r.t, r.recorder.Write([]record.Update{r.result(run)}))
	}
}

func (r *recording) result(run record.Run) record.Update {
	nan := math.NaN()
	summary := record.Summary{FinalTestLoss: nan, FinalTestError: nan, Rate: nan}
	var ticks []record.Tick
	var gaps []float64
	for iteration := range r.iterations + 1 {
		gap := r.gap(run, iteration/r.slowness[run.Problem])
		ticks = append(ticks, record.Tick{Iteration: iteration, Work: iteration})
		gaps = append(gaps, gap)
		summary.Iterations = iteration
		summary.Passes = float64(iteration) / 10
		summary.FinalObjective = gap
		summary.FinalGap = gap
		summary.FinalRelativeGap = gap
		summary.FinalSquaredDistance = gap
		if math.IsInf(gap, 0) {
			summary.Outcome = record.Diverged
			break
		}
	}
	goal := record.Goal{Problem: &record.Problem{Rows: 10}, Tolerance: tolerance, Steps: r.iterations}
	var settling record.Settling
	settling.Add(goal, ticks, gaps)
	settling.Judge(goal, &summary)
	update := record.Update{Run: run.Key, Summary: &summary}
	for start := 0; start < len(ticks); start += record.ChunkLength {
		end := min(start+record.ChunkLength, len(ticks))
		update.Chunks = append(update.Chunks, record.Chunk{
			Metric: record.Gap, Ticks: ticks[start:end], Values: gaps[start:end],
		})
	}
	return update
}

func (r *recording) close() {
	r.t.Helper()
	must(r.t, r.recorder.Close())
	must(r.t, r.database.Close())
}

func (f fixture) store(t testing.TB, path string) {
	t.Helper()
	r := f.plan(t, path)
	r.end(r.runs)
	r.close()
}

func databasePath(t testing.TB) string { return filepath.Join(t.TempDir(), "tracker.db") }

// stored makes a database of some fixtures.
func stored(t testing.TB, fixtures ...fixture) string {
	t.Helper()
	path := databasePath(t)
	for _, f := range fixtures {
		f.store(t, path)
	}
	return path
}

func listen(t testing.TB, config web.Config) *web.Server {
	t.Helper()
	server, err := web.Listen(config)
	must(t, err)
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- server.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		select {
		case err := <-done:
			must(t, err)
		case <-time.After(time.Minute):
			t.Error("the server does not stop")
		}
	})
	return server
}

// serve returns the origin of a database's report.
func serve(t testing.TB, database string) string {
	t.Helper()
	return listen(t, web.Config{Database: database, Addr: "127.0.0.1:0"}).Origin
}

func init() { http.DefaultClient.Timeout = time.Minute }

func get(t testing.TB, url string) (*http.Response, string) {
	t.Helper()
	response, err := http.Get(url)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return response, string(body)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

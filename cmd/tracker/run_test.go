package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tracker/runner/lanes"
	"tracker/runner/support/testkit"
)

// mixedGrid has dense and sparse rows, snapshots, a table, and runs that diverge.
func mixedGrid(top, eta string) string {
	return top + `
seeds = 2
confirm = 0

[[problem]]
model = "linear"
rows = 50
features = 12
noise = 0.1

[[problem]]
model = "logistic"
rows = 80
features = 1500
density = 0.004
l2 = 0.001

[[sweep]]
methods = ["sgdm", "sppam", "saga", "katyusha"]
eta = ` + eta + `
beta = [0, 0.5, 0.9]
`
}

const (
	someEtas = "[0.01, 0.1, 0.3, 1, 3, 30]"
	shortRun = "iterations = 300"
)

func TestEveryIterateHasOneRow(t *testing.T) {
	r := ran(t, mixedGrid("iterations = 4200", "[0.1, 30]"))
	if wrong := r.number(`SELECT count(*) FROM runs WHERE (iterations + 1, iterations + 1, 0, iterations, iterations) !=
		(SELECT count(*), count(DISTINCT iteration), min(iteration), max(iteration), count(batch_loss) FROM iterates WHERE run_id = id)`); wrong != 0 {
		t.Errorf("%v runs do not have exactly one row for each iterate", wrong)
	}
	if r.number(`SELECT count(*) FROM runs WHERE outcome = 'diverged' AND iterations < 4200`) == 0 {
		t.Error("no run diverged, so that case is untested")
	}
	if wrong := r.number(
		`SELECT count(*) FROM runs JOIN iterates ON id = run_id AND iteration = iterations WHERE final_gap IS NOT gap OR gap IS NULL`); wrong != 0 {
		t.Errorf("%v runs' last iterates disagree with their summaries", wrong)
	}
}

func TestBitsDependOnTheRunAlone(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", mixedGrid(shortRun, someEtas))
	tracker(t, dir, "run", "grid.toml", "--jobs", "1")
	want := exported(t, dir).fingerprints()

	tracker(t, dir, "run", "grid.toml", "--jobs", "7", "--db", "jobs.db")
	sameBits(t, "with more jobs", exported(t, dir, "--db", "jobs.db").fingerprints(), want)
	sameBits(t, "among other runs", want, ran(t, mixedGrid(shortRun, "[30, 0.3]")).fingerprints())

	merge := []string{"merge", "--db", "merged.db"}
	for i := range 4 {
		t.Setenv("TRACKER_KERNEL", lanes.Available()[i%len(lanes.Available())])
		tracker(t, dir, "run", "grid.toml", "--shard", fmt.Sprint(i, "/4"))
		merge = append(merge, fmt.Sprintf("tracker.shard-%d-of-4.db", i))
		if share := exported(t, dir, "--db", merge[len(merge)-1]).number(
			`SELECT count(*) FROM runs`) / float64(len(want)); share < 0.1 || share > 0.4 {
			t.Errorf("shard %d has %.0f%% of the runs", i, 100*share)
		}
	}
	tracker(t, dir, merge...)
	sameBits(t, "in four shards on different kernels", exported(t, dir, "--db", "merged.db").fingerprints(), want)
}

// A narrow pack evaluates several iterates at once, and learns late that a run has diverged.
func TestARunAloneIsLoggedAsInAFullPack(t *testing.T) {
	const grid = "iterations = 4200\nevaluate_every = %d\ntolerance = 0.01\n[[problem]]\nmodel = \"linear\"\nrows " +
		"= 30\nfeatures = 40\ndensity = [0.1, 1]\n" +
		"[[sweep]]\nmethods = [\"sgd\", \"saga\"]\neta = %s\n"
	for _, evaluateEvery := range []int{1, 7} {
		crowd := ran(t, fmt.Sprintf(grid, evaluateEvery, "{ linear = [0.25, 8], count = 32 }"))
		if crowd.number(`SELECT count(DISTINCT outcome) FROM runs WHERE eta IN (0.25, 2, 8) AND iterations > 20`) < 2 {
			t.Fatal("the runs do not end in different ways")
		}
		want := crowd.fingerprints()
		for _, eta := range []string{"0.25", "2", "[0.25, 2, 8]"} {
			sameBits(t, "at η = "+eta, want, ran(t, fmt.Sprintf(grid, evaluateEvery, eta)).fingerprints())
		}
	}
}

func TestOnlyNewRunsAreComputed(t *testing.T) {
	dir := t.TempDir()
	const grid = "iterations = 50\n[[problem]]\nmodel = \"linear\"\ndata = %q\n[[sweep]]\nmethods = " +
		"[\"sgdm\"]\neta = %s\nbeta = [0, 0.5]\n"
	expect := func(data, eta, want string) {
		t.Helper()
		writeFile(t, dir, "grid.toml", fmt.Sprintf(grid, data, eta))
		if got := tracker(t, dir, "run", "grid.toml").stderr; !strings.Contains(got, want) {
			t.Errorf("with %s and η = %s, want %q in:\n%s", data, eta, want, got)
		}
	}
	writeFile(t, dir, "a.libsvm", "1 1:1 2:2\n2 1:-1\n0 2:3\n")
	expect("a.libsvm", "[0.1, 0.01]", "Computed 4 runs")
	expect("a.libsvm", "[0.1, 0.01]", "Nothing to compute")
	expect("a.libsvm", "[1e-2, 0.10, 0.05]", "Computed 2 runs")
	writeFile(t, dir, "renamed.libsvm", "1.0 2:2 1:1\n2 1:-1\n0 2:3\n")
	expect("renamed.libsvm", "[0.1, 0.01]", "Nothing to compute")
	writeFile(t, dir, "a.libsvm", "1 1:1 2:2\n2 1:-1\n0 2:4\n")
	expect("a.libsvm", "[0.1, 0.01]", "Computed 4 runs")
}

func TestTooLargeAGridIsRefusedWithALineThatFits(t *testing.T) {
	dir := t.TempDir()
	grid := mixedGrid("max_size = \"2MB\"\niterations = 5000", someEtas)
	writeFile(t, dir, "grid.toml", grid)
	refusal := finish(t, command(dir, "run", "grid.toml"))
	line := regexp.MustCompile(`log_every = \d+`).FindString(refusal.stderr)
	if _, err := os.Stat(filepath.Join(dir, "tracker.db")); refusal.status != 2 || line == "" || err == nil {
		t.Fatalf("want status 2, a log_every line and no database; got status %d and:\n%s", refusal.status, refusal.stderr)
	}
	writeFile(t, dir, "grid.toml", line+"\n"+grid)
	tracker(t, dir, "run", "grid.toml")
	if info, err := os.Stat(filepath.Join(dir, "tracker.db")); err != nil || info.Size() > 2e6 {
		t.Errorf("with %s the database is not within max_size: %v, %v", line, info, err)
	}
}

func TestSummariesAndMetrics(t *testing.T) {
	r := ran(t, `
passes = 400
metrics = ["gradient_norm", "nonzeros"]
[[problem]]
model = "quadratic"
eigenvalues = [1, 4]
[[sweep]]
methods = ["gd"]
eta = [0, 0.001, 0.1, 0.51, 1]`)
	outcomes := map[float64]string{0: "stable", 0.001: "stable", 0.1: "converged", 0.51: "unstable", 1: "diverged"}
	for eta, want := range outcomes {
		if r.number(`SELECT outcome = ? FROM runs WHERE eta = ?`, want, eta) != 1 {
			t.Errorf("η = %v is not %s", eta, want)
		}
	}
	for eta, want := range map[float64]float64{0: 1, 0.1: 0.9, 1: 3} {
		if got := r.number(`SELECT rate FROM runs WHERE eta = ?`, eta); !(math.Abs(got-want) < 1e-5) {
			t.Errorf("η = %v: rate %v, want %v", eta, got, want)
		}
	}
	if r.number(
		`SELECT iterations_to_tolerance = (SELECT min(iteration) FROM iterates WHERE run_id = id AND relative_gap <= 1e-6) FROM runs WHERE eta = 0.1`) != 1 {
		t.Error("iterations_to_tolerance is not the first iterate within tolerance")
	}
	// At x₀ the gradient is −Ax*.
	want := math.Sqrt(r.number(`SELECT sum(value * value * iif(feature = 1, 1, 16)) FROM optima`))
	if got := r.number(
		`SELECT gradient_norm FROM iterates WHERE iteration = 0 LIMIT 1`); !(math.Abs(got-want) < 1e-14*want) {
		t.Errorf("gradient_norm at x₀ is %v, want %v", got, want)
	}
	if r.number(`SELECT sum(nonzeros) FROM iterates JOIN runs ON id = run_id WHERE eta = 0.1 AND iteration <= 1`) != 2 {
		t.Error("nonzeros is not 0 and then 2")
	}
}

func TestBudgetsInPasses(t *testing.T) {
	r := ran(t, `
passes = 7
[[problem]]
model = "linear"
rows = 100
features = 3
[[sweep]]
methods = ["gd", "sgd", "saga", "svrg", "svrg++", "katyusha"]
batch = 10`)
	// svrg++ has epochs of 6, 12 and 24 steps, each after a snapshot, so its third is cut short.
	for name, want := range map[string]float64{"gd": 7, "sgd": 70, "saga": 60, "svrg": 40, "katyusha": 40, "svrg++": 40} {
		if got := r.number(`SELECT iterations FROM runs WHERE method = ?`, name); got != want {
			t.Errorf("%s took %v steps, want %v", name, got, want)
		}
	}
	if got := r.number(
		`SELECT i.passes FROM iterates i JOIN runs ON id = run_id WHERE method = 'katyusha' AND iteration = 21`); got != 4.1 {
		t.Errorf("katyusha's step 21 has cost %v passes, want 4.1", got)
	}
}

func TestTestMetricsAndReplayedWeights(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "train.csv", "=size,age,y\n1,20,no\n2,30,no\n3,25,yes\n4,50,no\n5,35,yes\n6,30,yes\n")
	writeFile(t, dir, "test.csv", "=size,age,y\n1,40,no\n7,20,yes\n6,22,no\n")
	writeFile(t, dir, "grid.toml", `iterations = 300
[[problem]]
model = "logistic"
data = "train.csv"
test = "test.csv"
target = "y"
scale = "columns"
intercept = true
l2 = 0.1
[[sweep]]
methods = ["saga"]`)
	tracker(t, dir, "run", "grid.toml")
	tracker(t, dir, "replay", "1", "--weights", "w.csv")
	text, _ := os.ReadFile(filepath.Join(dir, "w.csv"))
	var size, age, intercept float64
	if _, err := fmt.Sscanf(string(text), "name,weight\n'=size,%g\nage,%g\nintercept,%g\n",
		&size, &age, &intercept); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	want := 0.0
	for _, row := range [][3]float64{{1, 40, 0}, {7, 20, 1}, {6, 22, 0}} {
		z := size*row[0] + age*row[1] + intercept
		want += (math.Log1p(math.Exp(z)) - row[2]*z) / 3
	}
	r := exported(t, dir)
	if got := r.number(`SELECT test_loss FROM iterates WHERE iteration = 300`); !(math.Abs(got-want) < 1e-13) {
		t.Errorf("test_loss is %v, but the weights give %v", got, want)
	}
	if got := r.number(`SELECT test_error FROM iterates WHERE iteration = 300`); got != 1.0/3 {
		t.Errorf("test_error is %v, want 1/3", got)
	}

	writeFile(t, dir, "train.csv", "=size,age,y\n1,20,no\n2,30,yes\n")
	if refusal := finish(t, command(dir, "replay", "1")); refusal.status != 2 ||
		!strings.Contains(refusal.stderr, "has changed") {
		t.Errorf("replay on changed data gave status %d and: %s", refusal.status, refusal.stderr)
	}
}

func TestReplayRepeatsEveryKindOfRun(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml",
		mixedGrid("passes = 9\nlog_every = 7", someEtas)+"[[sweep]]\nmethods = [\"katyusha\", \"ppam\"]\n")
	tracker(t, dir, "run", "grid.toml")
	var key string
	exported(t, dir).each(`SELECT min(key) FROM runs GROUP BY problem, method, outcome = 'diverged'`,
		func() { tracker(t, dir, "replay", key) }, &key)
}

func TestThreePointLassoConvergesForEverySeed(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "three.libsvm", "-1 1:-1\n0\n1 1:1\n")
	writeFile(t, dir, "grid.toml", "passes = 100\nseeds = 200\n[[problem]]\nmodel = \"linear\"\ndata = "+
		"\"three.libsvm\"\nl2 = 0.35\nl1 = 0.15\n[[sweep]]\nmethods = [\"saga\"]")
	tracker(t, dir, "run", "grid.toml")
	if got := exported(t, dir).number(
		`SELECT count(*) FROM runs JOIN iterates ON id = run_id AND iteration = iterations_to_tolerance
		WHERE outcome = 'converged' AND squared_distance < 1e-6`); got != 200 {
		t.Errorf("%v of 200 seeds converged to the optimum", got)
	}
}

func TestRealGridOnA9a(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", fmt.Sprintf(`passes = 2
log_every = 100
tolerance = 1e-10
[[problem]]
model = "logistic"
data = %q
l2 = "1/n"
[[sweep]]
methods = ["sgdm", "sppam", "svrg", "katyusha"]
eta = { log = [1e-4, 3], count = 16 }
beta = [0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
[[sweep]]
methods = ["katyusha"]
eta = [0.1, 0.2]
beta = [0, 0.4]
passes = 100`, testkit.PublicData(t, "a9a")))
	if answer := tracker(t, dir, "run", "grid.toml").stdout; !strings.Contains(answer, "katyusha at η") {
		t.Errorf("katyusha did not win:\n%s", answer)
	}
	tracker(t, dir, "report", "report.html")
	r := exported(t, dir, "--every", "1000")
	if got := r.number(`SELECT optimal_objective FROM problems`); !(math.Abs(got/0.3233795824648475-1) < 1e-12) {
		t.Errorf("F* = %v", got)
	}
	if got := r.number(`SELECT min(passes_to_tolerance) FROM runs WHERE method = 'katyusha'`); !(got <= 100) {
		t.Errorf("katyusha needs %v passes for a relative gap of 1e-10", got)
	}
}

func TestProblemsWithoutAMinimiserAreLabelled(t *testing.T) {
	for _, name := range []string{"a9a", "mushrooms"} {
		dir := t.TempDir()
		writeFile(t, dir, "grid.toml", fmt.Sprintf("passes = 4\nlog_every = 1000\n[[problem]]\nmodel = "+
			"\"logistic\"\ndata = %q\n[[sweep]]\nmethods = [\"saga\"]", testkit.PublicData(t, name)))
		if plan := tracker(t, dir, "run", "grid.toml").stderr; !strings.Contains(plan, "infimum") {
			t.Errorf("%s: the plan does not speak of the infimum:\n%s", name, plan)
		}
		if exported(t, dir).number(
			`SELECT count(squared_distance) = 0 AND min(relative_gap) BETWEEN 0 AND 0.1 FROM iterates`) != 1 {
			t.Errorf("%s: want no squared_distance, and a gap that falls", name)
		}
	}
}

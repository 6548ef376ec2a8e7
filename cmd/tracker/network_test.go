package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npz"
	"gonum.org/v1/gonum/mat"

	"tracker/runner/lanes"
	"tracker/runner/support/testkit"
)

// networkGrid has dense and sparse rows, both activations, snapshots, and runs that end in every way.
func networkGrid(top, eta string) string {
	return top + `
seeds = 2
confirm = 0

[[problem]]
model = "linear"
rows = 60
features = 4
teacher = 2
scale = "columns"
intercept = true
holdout = 0.2
hidden = [6, 5]
activation = "relu"

[[problem]]
model = "softmax"
rows = 60
features = 30
density = 0.1
hidden = [5]
l2 = 1e-4

[[sweep]]
methods = ["sgdm", "adamw", "katyusha"]
eta = ` + eta + `
beta = [0, 0.5, 0.9]
batch = 4
`
}

// compareInPython runs a script that calls tracker, and returns the differences that it prints, by group and name.
func compareInPython(t *testing.T, python, script string) (differences map[string]map[string]float64) {
	script, err := filepath.Abs(script)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), python, "-B", script)
	cmd.Dir = t.TempDir()
	cmd.Env = command("").Env
	r := finish(t, cmd)
	if err := json.Unmarshal([]byte(r.stdout), &differences); err != nil {
		t.Fatalf("%v\n%s", err, r.stderr)
	}
	return differences
}

func TestNetworksEqualPyTorchs(t *testing.T) {
	python := testkit.Python(t)
	t.Parallel()
	differences := compareInPython(t, python, "testdata/networks.py")
	if len(differences) != 20 {
		t.Fatalf("%d runs of 20 were compared", len(differences))
	}
	worst := map[string]float64{}
	for run, byMetric := range differences {
		for metric, difference := range byMetric {
			worst[metric] = max(worst[metric], difference)
			if difference > 1e-9 {
				t.Errorf("%s: the difference in %s is %.1e", run, metric, difference)
			}
		}
	}
	t.Logf("the greatest differences are %v", worst)
}

func TestANetworksBitsDependOnTheRunAlone(t *testing.T) {
	const top = "iterations = 200\nevaluate_every = 100\nmetrics = [\"sharpness\"]"
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", networkGrid(top, someEtas))
	tracker(t, dir, "run", "grid.toml", "--jobs", "1")
	want := exported(t, dir).fingerprints()
	sameBits(t, "among other runs", want, ran(t, networkGrid(top, "0.3")).fingerprints())

	merge := []string{"merge", "--db", "merged.db"}
	for i := range 4 {
		t.Setenv("TRACKER_KERNEL", lanes.Available()[i%len(lanes.Available())])
		tracker(t, dir, "run", "grid.toml", "--shard", fmt.Sprint(i, "/4"), "--jobs", "7")
		merge = append(merge, fmt.Sprintf("tracker.shard-%d-of-4.db", i))
	}
	tracker(t, dir, merge...)
	sameBits(t, "in four shards on different kernels", exported(t, dir, "--db", "merged.db").fingerprints(), want)
	tracker(t, dir, "replay", "5", "--db", "merged.db")
}

func TestANetworkClaimsNoOptimum(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", networkGrid("iterations = 600", "[1e-7, 0.03, 1, 30]")+"[[sweep]]\nmethods = \"gd\"\n")
	table := tracker(t, dir, "run", "grid.toml").stdout
	if !strings.Contains(table, "final objective") || strings.Contains(table, "settle") || strings.Contains(table, "F*") {
		t.Errorf("the ranking is not by the final objective alone:\n%s", table)
	}
	r := exported(t, dir)
	for what, query := range map[string]string{
		"claim an optimum":            `FROM problems WHERE optimum_case != 'unknown' OR certified OR optimal_objective != 0 OR initial_gap NOT NULL`,
		"are in optima":               `FROM optima`,
		"have a distance":             `FROM iterates WHERE squared_distance NOT NULL`,
		"have a rate":                 `FROM runs WHERE rate NOT NULL OR outcome = 'converged'`,
		"lack a seed":                 `FROM runs WHERE seed IS NULL`,
		"start at another gap than 1": `FROM iterates JOIN runs ON id = run_id WHERE iteration = 0 AND (relative_gap IS NOT 1 OR gap IS NOT initial_gap)`,
		"end at another relative gap": `FROM runs WHERE outcome != 'diverged' AND final_relative_gap IS NOT final_gap / initial_gap`,
		"are stable without learning": `FROM runs r JOIN problems p ON p.id = problem_id WHERE outcome = 'stable' AND final_gap > 0.98 * constant_gap`,
		"learn without a step":        `FROM runs WHERE eta = 1e-7 AND outcome = 'stable'`,
		"do not learn by default":     `FROM runs WHERE method = 'gd' AND outcome != 'stable'`,
	} {
		if count := r.number(`SELECT count(*) ` + query); count != 0 {
			t.Errorf("%v rows %s", count, what)
		}
	}
	if starts := r.number(`SELECT count(DISTINCT initial_gap) FROM runs`); starts != 4 {
		t.Errorf("two seeds on two problems have %v starts", starts)
	}
	if outcomes := r.number(`SELECT count(DISTINCT outcome) FROM runs`); outcomes != 4 {
		t.Errorf("there are %v outcomes, and not stable, untrained, unstable and diverged", outcomes)
	}
	heatmap := filepath.Join(dir, "heatmap.svg")
	tracker(t, dir, "figure", "heatmap", heatmap)
	if !strings.Contains(readText(t, heatmap), "untrained") {
		t.Error("the heatmap's legend lacks the untrained cells")
	}

	// Judging stored runs by a tolerance gives what running with it does.
	writeFile(t, dir, "tolerance.toml", "tolerance = 0.5\n"+readText(t, filepath.Join(dir, "grid.toml")))
	tracker(t, dir, "run", "tolerance.toml", "--db", "tolerance.db")
	judged := tracker(t, dir, "rank", "--tolerance", "0.5").stdout
	run := tracker(t, dir, "rank", "--db", "tolerance.db").stdout
	if judged != run || !strings.Contains(run, "settle") {
		t.Errorf("judged by a tolerance:\n%s\nrun with it:\n%s", judged, run)
	}
}

func TestTheLeastAndTheConstantLoss(t *testing.T) {
	t.Parallel()
	for model, want := range map[string][2]float64{
		"linear":   {0, 0.75},
		"logistic": {0, -(0.75*math.Log(0.75) + 0.25*math.Log(0.25))},
		"softmax":  {0, 1.5 * math.Ln2},
		"poisson":  {1 - 0.75*math.Log(3), 1},
	} {
		dir := t.TempDir()
		positive := map[string]string{"logistic": "positive = 3"}[model]
		writeFile(t, dir, "data.libsvm", "0 1:1\n0 1:2\n1 1:3\n3 1:5\n")
		writeFile(t, dir, "grid.toml",
			fmt.Sprintf("confirm = 0\n[[problem]]\nmodel = %q\ndata = \"data.libsvm\"\nhidden = 2\n%s\n"+
				"[[sweep]]\nmethods = \"sgd\"\n", model, positive))
		tracker(t, dir, "run", "grid.toml")
		var least, constant float64
		exported(t, dir).each(`SELECT optimal_objective, optimal_objective + constant_gap FROM problems`,
			func() {}, &least, &constant)
		if !(math.Abs(least-want[0]) < 1e-15 && math.Abs(constant-want[1]) < 1e-15) {
			t.Errorf("%s has the least loss %v and the constant's %v; want %v", model, least, constant, want)
		}
	}
}

func TestWrittenWeightsAreAStart(t *testing.T) {
	t.Parallel()
	const data = "data = \"data.libsvm\"\nscale = \"columns\"\nintercept = true\nl2 = 0.01\n"
	for _, problem := range []string{
		"model = \"quadratic\"\nfeatures = 3\ncondition = 5\n",
		"model = \"linear\"\n" + data,
		"model = \"softmax\"\n" + data,
		"model = \"poisson\"\nhidden = [3, 2]\n" + data,
		"model = \"softmax\"\nhidden = [3]\n" + data,
	} {
		dir := t.TempDir()
		grid := "iterations = 5\nconfirm = 0\n[[sweep]]\nmethods = \"gd\"\neta = 0.05\n[[problem]]\n" + problem
		writeFile(t, dir, "data.libsvm", "7 1:1 4:2\n8 1:2 2:1\n9 1:3 4:-1\n7 2:5\n9 1:-1 2:1 4:1\n") // no row uses feature 3
		writeFile(t, dir, "grid.toml", strings.Replace(grid, "iterations = 5", "iterations = 10", 1))
		tracker(t, dir, "run", "grid.toml", "--db", "whole.db")
		writeFile(t, dir, "grid.toml", grid)
		tracker(t, dir, "run", "grid.toml", "--db", "first.db")
		tracker(t, dir, "replay", "1", "--db", "first.db", "--weights", "weights.npz")
		writeFile(t, dir, "grid.toml", grid+"start = \"weights.npz\"\n")
		tracker(t, dir, "run", "grid.toml")

		whole, second := exported(t, dir, "--db", "whole.db"), exported(t, dir)
		for _, iteration := range []int{0, 5} {
			const query = `SELECT gap FROM iterates WHERE iteration = ?`
			if got, want := second.number(query, iteration), whole.number(query, iteration+5); !(math.Abs(got/want-1) < 1e-12) {
				t.Errorf("%s%d steps after the written weights the gap is %v; want %v", problem, iteration, got, want)
			}
		}
		tracker(t, dir, "replay", "1", "--weights", "weights.npz", "--force")
		if r := finish(t, command(dir, "replay", "1")); r.status != 2 ||
			!strings.Contains(r.stderr, "weights.npz, has changed") {
			t.Errorf("%sa changed start gives status %d and %s", problem, r.status, r.stderr)
		}
	}
}

func TestBadNetworksAreRefused(t *testing.T) {
	t.Parallel()
	const started = "hidden = [4]\nstart = \"start.npz\""
	for _, c := range []struct {
		keys, name string
		array      any // in place of the right one of that name
		want       string
	}{
		{keys: "hidden = [2000000000, 2000000000, 2000000000]", want: "one run needs at least"},
		{keys: "hidden = [300000, 300000]", want: "the network has 90,001,800,001 weights"},
		{keys: "hidden = [2100, 2100]", want: "its η needs L, which could not be estimated"},
		{keys: "hidden = [4, 0]", want: "grid.toml:7: hidden"},
		{keys: `activation = "relu"`, want: "needs hidden layers"},
		{keys: "hidden = [4]\nstart = \"grid.toml\"", want: "not an .npz file"},
		{keys: `start = "start.npz"`, want: "it has no array x"},
		{started, "b2", nil, "it has no array b2; this problem starts from W1, b1, W2 and b2"},
		{started, "W3", []float64{0}, "it has an array W3"},
		{started, "W1", mat.NewDense(3, 4, nil), "W1 has the shape (3, 4), but needs (4, 3); transpose it"},
		{started, "b1", make([]float64, 5), "b1 has the shape (5,), but needs (4,)"},
		{started, "b2", []float64{math.NaN()}, "array b2 has a value that is not finite"},
	} {
		arrays := map[string]any{
			"W1": mat.NewDense(4, 3, nil), "b1": make([]float32, 4), "W2": mat.NewDense(1, 4, nil), "b2": []float64{1},
		}
		arrays[c.name] = c.array
		var file bytes.Buffer
		archive := npz.NewWriter(&file)
		for name, array := range arrays {
			if array == nil {
				continue
			}
			if err := archive.Write(name+".npy", array); err != nil {
				t.Fatal(err)
			}
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		dir := t.TempDir()
		writeFile(t, dir, "start.npz", file.String())
		writeFile(t, dir, "grid.toml",
			"[[sweep]]\nmethods = \"sgd\"\n[[problem]]\nmodel = \"linear\"\nrows = 9\nfeatures = 3\n"+c.keys)
		if r := finish(t, command(dir, "run", "grid.toml")); r.status != 2 || !strings.Contains(r.stderr, c.want) {
			t.Errorf("want status 2 and %q; got %d and %s", c.want, r.status, r.stderr)
		}
	}
}

func TestSharpnessIsDrawnBesideItsLimit(t *testing.T) {
	t.Parallel()
	for sweep, want := range map[string]string{
		`methods = "gd"`:                           "2(1 + β)/η = 20",
		`methods = "sgdm"`:                         "2(1 + β)/η = 30",
		`methods = "nag"`:                          "2(1 + β)/((1 + 2β)η) = 15",
		`methods = "adamw"`:                        "No limit is drawn",
		"methods = \"gdm\"\nschedule = \"cosine\"": "No limit is drawn",
		"methods = \"sgd\"\neta_decay = 0.5":       "No limit is drawn",
	} {
		dir := t.TempDir()
		writeFile(t, dir, "grid.toml", "iterations = 20\nconfirm = 0\nmetrics = \"sharpness\"\n"+
			"[[problem]]\nmodel = \"linear\"\nrows = 20\nfeatures = 3\nhidden = [3]\n[[sweep]]\neta = 0.1\nbeta = 0.5\n"+sweep)
		tracker(t, dir, "run", "grid.toml")
		if !strings.Contains(tracker(t, dir, "figure", "convergence",
			"sharpness.svg", "--metric", "sharpness").stdout, want) {
			t.Errorf("with %s the caption lacks %q", sweep, want)
		}
	}
}

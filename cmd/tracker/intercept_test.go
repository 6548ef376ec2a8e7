package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ranOnLargeMean runs a grid on labels near 2,000 + shift, and returns its folder.
func ranOnLargeMean(t *testing.T, shift float64) string {
	text, err := os.ReadFile("testdata/large-mean.csv")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Fields(string(text))
	for i := 1; i < len(lines); i++ {
		last := strings.LastIndex(lines[i], ",") + 1
		lines[i] = fmt.Sprint(lines[i][:last], parse(t, lines[i][last:])+shift)
	}
	dir := t.TempDir()
	writeFile(t, dir, "data.csv", strings.Join(lines, "\n"))
	writeFile(t, dir, "grid.toml", `passes = 30
[[problem]]
model = "linear"
data = "data.csv"
scale = "columns"
holdout = 0.2
intercept = true
l2 = "1/n"
[[sweep]]
methods = ["gd", "sgdm", "sppam", "svrg", "saga"]
eta = [0.01, 0.1, 10]
beta = 0.5
`)
	tracker(t, dir, "run", "grid.toml")
	return dir
}

func TestTheLabelsMeanChangesOnlyTheIntercept(t *testing.T) {
	var firstCosts []string
	var firstIntercept float64
	for _, shift := range []float64{0, -2000, 1e7} {
		dir := ranOnLargeMean(t, shift)
		r := exported(t, dir)
		var cost string
		var costs []string
		r.each(`SELECT concat_ws(' ', method, eta, outcome, iterations, passes_to_tolerance) FROM runs ORDER BY method, eta`,
			func() { costs = append(costs, cost) }, &cost)
		intercept := r.number(`SELECT value FROM optima WHERE name = 'intercept'`) - shift
		if shift == 0 {
			firstCosts, firstIntercept = costs, intercept
		}
		if !slices.Equal(costs, firstCosts) {
			t.Errorf("with %g added, the runs are\n%q, and without it\n%q", shift, costs, firstCosts)
		}
		if !(math.Abs(intercept-firstIntercept) < 1e-8 && math.Abs(intercept-2000) < 50) {
			t.Errorf("with %g added, the intercept is that plus %v", shift, intercept)
		}
		if loss := r.number(`SELECT max(final_test_loss) FROM runs WHERE outcome = 'converged'`); !(loss < 0.04) {
			t.Errorf("with %g added, the test loss is %v", shift, loss)
		}
	}
}

// A run that cannot move stays at the best constant prediction, on the test rows and in its weights too.
func TestRunsStartAtTheBestConstant(t *testing.T) {
	for _, c := range []struct {
		model                      string
		intercept, loss, testError float64
	}{
		{"linear", 0.75, 3.0 / 32, 3.0 / 16},
		{"logistic", math.Log(3), math.Log(4) - 0.75*math.Log(3), 0.25},
		{"poisson", math.Log(0.75), 0.75 - 0.75*math.Log(0.75), 3.0 / 16},
	} {
		dir := t.TempDir()
		writeFile(t, dir, "data.csv", "a,y\n1,1\n2,1\n3,0\n5,1\n")
		writeFile(t, dir, "grid.toml", gridFor(fmt.Sprintf("model = %q\n", c.model)+
			"data = 'data.csv'\ntest = 'data.csv'\nintercept = true\nl1 = 100"))
		tracker(t, dir, "run", "grid.toml")
		tracker(t, dir, "replay", "1", "--weights", "weights.csv")
		weights, _ := os.ReadFile(filepath.Join(dir, "weights.csv"))
		_, written, _ := strings.Cut(strings.TrimSpace(string(weights)), "intercept,")
		r := exported(t, dir)
		for what, pair := range map[string][2]float64{
			"the written intercept": {parse(t, written), c.intercept},
			"the optimal intercept": {r.number(`SELECT value FROM optima WHERE name = 'intercept'`), c.intercept},
			"F*":                    {r.number(`SELECT optimal_objective FROM problems`), c.loss},
			"the test loss":         {r.number(`SELECT final_test_loss FROM runs`), c.loss},
			"the test error":        {r.number(`SELECT final_test_error FROM runs`), c.testError},
		} {
			if !(math.Abs(pair[0]-pair[1]) < 1e-15) {
				t.Errorf("%s: %s is %v, want %v", c.model, what, pair[0], pair[1])
			}
		}
	}
}

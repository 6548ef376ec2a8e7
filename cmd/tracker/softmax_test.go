package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSoftmaxRunsReachTheCertifiedOptimum(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", `passes = 300
tolerance = 1e-11
confirm = 0
log_every = 1000
[[problem]]
model = "softmax"
rows = 200
features = 30
classes = [2, 5]
density = [1, 0.1]
scale = "rows"
intercept = true
l2 = 0.01
l1 = [0, 0.002]
[[sweep]]
methods = ["saga", "svrg"]
eta = 0.25
eta_unit = "1/L"
`)
	if plan := tracker(t, dir, "run", "grid.toml").stderr; !strings.Contains(plan, "31 features, 5 classes") {
		t.Errorf("the plan is\n%s", plan)
	}
	reached := exported(t, dir).number(
		`SELECT count(*) FROM runs WHERE outcome = 'converged' AND final_squared_distance < 1e-15`)
	if reached != 16 {
		t.Errorf("%g of 16 runs reached the optimum", reached)
	}
}

// With one feature of two values and no penalty, the optimum gives each value its own rows' shares.
func TestSoftmaxWeightsAreNamedAndInTheDatasUnits(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "data.csv", "dose,kind\n10,é\n10,b\n10,b\n10,a\n30,a\n30,a\n30,a\n30,b\n30,é\n")
	const grid = `iterations = %d
confirm = 0
[[problem]]
model = "softmax"
data = "data.csv"
target = "kind"
scale = "columns"
intercept = true
%s
[[sweep]]
methods = "gd"
`
	writeFile(t, dir, "grid.toml", fmt.Sprintf(grid, 400, ""))
	tracker(t, dir, "run", "grid.toml")
	tracker(t, dir, "replay", "1", "--weights", "weights.csv")
	text, _ := os.ReadFile(filepath.Join(dir, "weights.csv"))
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	weights := map[string]float64{}
	for _, row := range rows[1:] {
		weights[row[0]] = parse(t, row[1])
	}
	logOdds := func(class string, dose float64) float64 {
		return (weights[class+": dose"]-weights["é: dose"])*dose + weights[class+": intercept"] - weights["é: intercept"]
	}
	if off := math.Hypot(logOdds("a", 30)-math.Log(3), logOdds("b", 10)-math.Log(2)); !(off < 1e-9) {
		t.Errorf("the weights are\n%s", text)
	}

	// The stored optimum has every class's baseline, and the arrays are a start.
	tracker(t, dir, "replay", "1", "--weights", "weights.npz")
	writeFile(t, dir, "again.toml", fmt.Sprintf(grid, 1, `start = "weights.npz"`))
	tracker(t, dir, "run", "again.toml")
	r := exported(t, dir)
	if distance := r.number(`SELECT final_squared_distance FROM runs WHERE id = 2`); !(distance < 1e-18) {
		t.Errorf("a run from the written weights ends %g from the optimum", distance)
	}
	sum := r.number(`SELECT sum(value) FROM optima WHERE problem_id = 1 AND name LIKE '%: intercept'`)
	if math.Abs(sum-math.Log(4.0*3*2/(9*9*9))) > 1e-12 {
		t.Errorf("the intercepts add up to %v, and not to the logs of the classes' shares", sum)
	}
}

package main

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestASolveThatGivesUpSaysSoAndStoresNoResult(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "data.csv", "a,y\n1e69,1\n-1e69,1\n2e69,0\n")
	writeFile(t, dir, "grid.toml", `iterations = 3
[[problem]]
model = "logistic"
data = "data.csv"
[[sweep]]
methods = "ppa"
eta = [1, 1e250]`)
	for range 2 {
		wantRefusal(t, dir, "ppa on logistic at η = 1e+250 (run ", "run", "grid.toml")
		if eta := exported(t, dir).number(`SELECT sum(eta) FROM runs`); eta != 1 {
			t.Errorf("the stored runs' η add up to %g, want the 1 alone", eta)
		}
	}
}

func TestExactStepsOnAColumnInLargeUnits(t *testing.T) {
	data, _ := filepath.Abs("testdata/large-units.csv")
	r := ran(t, fmt.Sprintf(`iterations = 10
[[problem]]
model = "logistic"
data = %q
l2 = 0.001
intercept = true
[[sweep]]
methods = "ppa"
eta = [100, 1e4, 1e6]`, filepath.ToSlash(data)))
	for eta, bounds := range map[float64][2]float64{100: {2e-5, 2.2e-5}, 1e4: {0, 1e-14}, 1e6: {0, 1e-14}} {
		if gap := r.number(`SELECT final_relative_gap FROM runs WHERE eta = ?`,
			eta); !(bounds[0] <= gap && gap <= bounds[1]) {
			t.Errorf("at η = %g the relative gap is %g, want one in %g", eta, gap, bounds)
		}
	}
}

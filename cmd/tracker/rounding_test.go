package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestNoRunConvergesWithinTheRoundingOfItsGap(t *testing.T) {
	timestamps, err := os.ReadFile("../../runner/problem/testdata/start-end-duration.csv")
	if err != nil {
		t.Fatal(err)
	}
	const table = "model = 'poisson'\ndata = 'data.csv'\nintercept = true\n"
	for _, c := range []struct {
		problem   string
		tolerance float64
		converges bool
	}{
		{table, 1e-8, true},
		{table, 1e-10, false},
		{table + "scale = 'columns'", 1e-12, true},
		{"model = 'logistic'\nrows = 1000\nfeatures = 200\nl2 = 1e-4", 1e-12, true},
	} {
		dir := t.TempDir()
		writeFile(t, dir, "data.csv", string(timestamps))
		writeFile(t, dir, "grid.toml", fmt.Sprintf("iterations = 40\ntolerance = %g\n[[problem]]\n%s\n"+
			"[[sweep]]\nmethods = 'ppa'\neta = 1e8", c.tolerance, c.problem))
		said := tracker(t, dir, "run", "grid.toml").stdout
		converged := exported(t, dir).number("SELECT outcome = 'converged' FROM runs") == 1
		if warned := strings.Contains(said, "not known well enough"); converged != c.converges || warned == c.converges {
			t.Errorf("%s\nat %g: converged is %v\n%s", c.problem, c.tolerance, converged, said)
		}
	}
}

// Equal terms round the same way each time, so the errors of their sum add up instead of cancelling.
func TestRoundingThatAddsUpWithdrawsNothing(t *testing.T) {
	var data strings.Builder
	for _, row := range [][2]float64{{1, 0.1}, {1, 0.1}, {0, 0.1}, {1, 0.3}, {0, -0.7}, {1, 0.37}} {
		fmt.Fprint(&data, row[0])
		for j := range 3000 {
			fmt.Fprintf(&data, " %d:%v", j+1, row[1])
		}
		data.WriteString("\n")
	}
	dir := t.TempDir()
	writeFile(t, dir, "data.libsvm", data.String())
	writeFile(t, dir, "grid.toml", `iterations = 400
[[problem]]
model = "logistic"
data = "data.libsvm"
l2 = [1, 100]
[[sweep]]
methods = "gd"
eta = [0.3, 1]
eta_unit = "1/L"
`)
	tracker(t, dir, "run", "grid.toml")
	if certified := exported(t, dir).number("SELECT sum(certified) FROM problems"); certified != 2 {
		t.Errorf("%v of the 2 optima still stand", certified)
	}
}

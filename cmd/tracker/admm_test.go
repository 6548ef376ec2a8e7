package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tracker/runner/support/testkit"
)

func bestRelativeGap(r results, method string) float64 {
	return r.number(`SELECT min(final_gap / p.initial_gap) FROM runs JOIN problems p ON p.id = problem_id
		WHERE method = ?`, method)
}

func TestADMMExampleShowsThePullAtASmallPenalty(t *testing.T) {
	r := summaries(t, strings.Replace(example(t, "admm"), "l2 = [1e-3, 1e-6]", "l2 = 1e-6", 1))
	best := func(method string) float64 { return bestRelativeGap(r, method) }
	if !(10*best("asvrg-admm") < best("svrg-admm") && 10*best("svrg-admm") < best("sadmm")) {
		t.Errorf("the gaps are %g, %g and %g", best("asvrg-admm"), best("svrg-admm"), best("sadmm"))
	}
}

func TestAcceleratedADMMIsAheadOnA9a(t *testing.T) {
	all, err := os.ReadFile(testkit.PublicData(t, "a9a"))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	writeFile(t, dir, "a9a", strings.Join(strings.SplitAfter(string(all), "\n")[:2000], ""))
	r := summaries(t, fmt.Sprintf(`passes = 99
log_every = 50_000
[[problem]]
model = "logistic"
data = %q
scale = "rows"
l2 = 1e-6
l1 = 1e-5
fused = 1e-5
graph = { correlation = 0.25 }
[[sweep]]
methods = ["svrg-admm", "asvrg-admm", "asvrg-admm-ns"]
eta = [1.5, 3, 6, 12, 18, 24, 36, 48]
beta = [0.3, 0.5, 0.8]
batch = 10`, filepath.Join(dir, "a9a")))
	plain := bestRelativeGap(r, "svrg-admm")
	pulled := bestRelativeGap(r, "asvrg-admm")
	t.Logf("svrg-admm %.2g, asvrg-admm %.2g, asvrg-admm-ns %.2g", plain, pulled, bestRelativeGap(r, "asvrg-admm-ns"))
	if !(2*pulled < plain) {
		t.Error("asvrg-admm is not twice ahead")
	}
}

// At x₀ all weights are equal, so edges of enough capacity even the gradient (−1, −3)/2 out to its mean.
func TestGradientNormIsTheLeastSubgradientsWithAFusedPenalty(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "d.csv", "a,b,y\n1,0,1\n0,1,3\n")
	r := ran(t, fmt.Sprintf(`iterations = 2
confirm = 0
metrics = ["gradient_norm"]
[[problem]]
model = "linear"
data = %q
fused = [0.25, 1]
graph = "chain"
[[sweep]]
methods = "sadmm"`, filepath.Join(dir, "d.csv")))
	for fused, want := range map[float64]float64{0.25: 0.75*0.75 + 1.25*1.25, 1: 2} {
		got := r.number(`SELECT gradient_norm FROM iterates JOIN runs r ON r.id = run_id JOIN problems p ON p.id = problem_id
			WHERE iteration = 0 AND fused = ?`, fused)
		if off := got*got - want; !(off*off < 1e-28) {
			t.Errorf("at fused = %g its square is %g, want %g", fused, got*got, want)
		}
	}
}

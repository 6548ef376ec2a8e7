package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"tracker/runner/support/testkit"
)

// TestMethodsEqualTheirLibraries compares every iterate of the grid's runs with PyTorch's or optax's.
func TestMethodsEqualTheirLibraries(t *testing.T) {
	python := testkit.Python(t, "torch", "optax")
	dir := t.TempDir()
	t.Parallel()
	oracle, err := filepath.Abs("../../runner/oracle")
	if err != nil {
		t.Fatal(err)
	}
	tracker(t, dir, "run", filepath.Join(oracle, "libraries.toml"))
	tracker(t, dir, "export", "export.sqlite")
	for _, name := range []string{"linear", "logistic", "poisson"} {
		tracker(t, dir, "export", name+".npz", "--problem", name)
	}

	r := finish(t, exec.CommandContext(t.Context(), python, "-B", filepath.Join(oracle, "libraries.py"), dir))
	var differences map[string]float64
	if err := json.Unmarshal([]byte(r.stdout), &differences); err != nil {
		t.Fatalf("%v\n%s", err, r.stderr)
	}
	if want := 223; len(differences) != want {
		t.Errorf("%d runs were compared, and the grid has %d", len(differences), want)
	}
	worst := 0.0
	for run, difference := range differences {
		worst = max(worst, difference)
		if difference > 1e-9 {
			t.Errorf("%s differs by %.1e", run, difference)
		}
	}
	t.Logf("the greatest difference is %.1e", worst)
}

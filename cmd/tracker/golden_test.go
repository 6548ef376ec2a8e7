package main

import (
	"crypto/sha256"
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tracker/runner/lanes"
)

const goldenFolder = "../../runner/testdata/golden"

// TestGolden compares every method on every model with an independent NumPy implementation,
// on each kernel that this processor has, and the kernels with each other.
func TestGolden(t *testing.T) {
	grid, err := filepath.Abs(filepath.Join(goldenFolder, "golden.toml"))
	if err != nil {
		t.Fatal(err)
	}
	var first map[string][sha256.Size]byte
	for _, kernel := range lanes.Available() {
		t.Run(kernel, func(t *testing.T) {
			t.Setenv("TRACKER_KERNEL", kernel)
			dir := t.TempDir()
			if plan := tracker(t, dir, "run", grid).stderr; !strings.Contains(plan, "the "+kernel+" kernel") {
				t.Fatalf("another kernel ran:\n%s", plan)
			}
			r := exported(t, dir)
			checkGolden(t, r)
			if first == nil {
				first = r.fingerprints()
			} else {
				sameBits(t, "against the first kernel", r.fingerprints(), first)
			}
		})
	}
}

func checkGolden(t *testing.T, r results) {
	for _, row := range goldenRows(t, "optima.csv") {
		got := r.number(`SELECT optimal_objective FROM problems WHERE name = ?`, row[0])
		want := parse(t, row[1])
		allowed, _ := goldenTolerances(row[0])
		if !(math.Abs(got-want) <= allowed*math.Abs(want)) {
			t.Errorf("%s: F* = %v, want %v", row[0], got, want)
		}
	}

	measured := map[string][2]float64{}
	var name string
	var values [2]float64
	r.each(`SELECT concat_ws(',', problem, method, eta, ifnull(beta, ''), ifnull(batch, ''), ifnull(settings ->> 'tau2', ''),
			ifnull(settings ->> 'implicit', ''), ifnull(1.0 * (settings ->> 'rho'), ''), iteration), objective, squared_distance
		FROM iterates JOIN runs ON id = run_id WHERE iteration IN (20, 60, 120)`,
		func() { measured[name] = values }, &name, &values[0], &values[1])
	for _, row := range goldenRows(t, "trajectories.csv") {
		if row[4] == "1" {
			row[6] = "" // the two implicit steps are the same on one row
		}
		name := strings.Join(row[:9], ",")
		got, found := measured[name]
		objective, distance := parse(t, row[9]), parse(t, row[10])
		_, allowed := goldenTolerances(row[0])
		if !found || !(math.Abs(got[0]-objective) <= 1e-9*math.Abs(objective)) ||
			!(math.Abs(got[1]-distance) <= max(allowed*distance, 1e-18)) {
			t.Errorf("%s: objective and distance %v, want %v and %v", name, got, objective, distance)
		}
	}
}

// goldenTolerances are those of golden.toml's heading, where the fused optima are known to fewer digits.
func goldenTolerances(problem string) (optimum, distance float64) {
	if strings.HasPrefix(problem, "fused") {
		return 1e-10, 1e-4
	}
	return 1e-13, 1e-6
}

func goldenRows(t *testing.T, name string) [][]string {
	file, err := os.Open(filepath.Join(goldenFolder, name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

func parse(t *testing.T, text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

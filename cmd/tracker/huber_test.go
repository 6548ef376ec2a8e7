package main

import (
	"maps"
	"slices"
	"testing"

	"tracker/runner/support/testkit"
)

func TestHuberEqualsClarabelsAndPyTorchs(t *testing.T) {
	python := testkit.Python(t, "torch", "cvxpy", "clarabel")
	t.Parallel()
	differences := compareInPython(t, python, "testdata/huber.py")
	for kind, want := range map[string]struct {
		count  int
		within float64
	}{
		"optimum":  {7, 1e-12},
		"explicit": {10, 1e-13},
		"implicit": {36, 1e-9},
	} {
		if len(differences[kind]) != want.count {
			t.Fatalf("%s: %d were compared, want %d", kind, len(differences[kind]), want.count)
		}
		for name, difference := range differences[kind] {
			if difference > want.within {
				t.Errorf("%s, %s: the difference is %.1e", kind, name, difference)
			}
		}
		t.Logf("%s: the greatest difference is %.1e", kind, slices.Max(slices.Collect(maps.Values(differences[kind]))))
	}
}

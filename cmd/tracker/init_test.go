package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tracker/runner/starter"
	"tracker/runner/support/testkit"
)

// editGrid replaces what a pattern finds in dir's grid.toml.
func editGrid(t *testing.T, dir, pattern, replacement string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "grid.toml"))
	found := regexp.MustCompile(pattern)
	if err != nil || !found.Match(text) {
		t.Fatalf("no %s in the grid: %v\n%s", pattern, err, text)
	}
	writeFile(t, dir, "grid.toml", found.ReplaceAllString(string(text), replacement))
}

func smallTable(header string, rows int) string {
	for i := range rows {
		header += fmt.Sprintf("\n%d.5,%d.25,%d", i*7%11, i*5%13, i%2)
	}
	return header
}

func TestInitWithSeveralFiles(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "a.csv", smallTable("u,v,y", 40))
	writeFile(t, dir, "a.tsv", smallTable("u,y,w", 400))
	tracker(t, dir, "init", "--data", "a.csv", "a.tsv")
	plan := tracker(t, dir, "run", "grid.toml", "--dry-run").stdout
	if !strings.Contains(plan, "a.csv: logistic, 40 rows") ||
		!strings.Contains(plan, "a.tsv: linear, 320 rows") || strings.Contains(plan, "Left out") {
		t.Errorf("the plan is:\n%s", plan)
	}
	editGrid(t, dir, "# hidden", "hidden")
	if plan := tracker(t, dir, "run", "grid.toml", "--dry-run").stdout; strings.Count(plan, "a tanh network") != 2 {
		t.Errorf("with hidden layers the plan is:\n%s", plan)
	}

	for want, args := range map[string][]string{
		"--data needs a file's name": {"--data", ""},
		"names a.csv twice":          {"--data", "a.csv", "a.csv"},
		"not both":                   {"network", "--data", "a.csv"},
		"b.csv: no such file":        {"--data", "a.csv", "b.csv"},
	} {
		r := finish(t, command(dir, append([]string{"init", "-o", "new.toml"}, args...)...))
		if _, err := os.Stat(filepath.Join(dir, "new.toml")); r.status != 2 ||
			err == nil || !strings.Contains(r.stderr, want) {
			t.Errorf("%q: status %d, %s", args, r.status, r.stderr)
		}
	}
}

func TestAskForLabel(t *testing.T) {
	candidates := []starter.Candidate{{Column: "9", Content: "0 or 1"}, {Column: "age", Content: "numbers"}}
	for typed, want := range map[string]int{"\n": 0, " B\n": 1, "c\n9\nb\n": 1, "": -1} {
		var asked strings.Builder
		got, err := askForLabel(t.Context(), bufio.NewScanner(strings.NewReader(typed)), &asked, "a.csv", candidates)
		if (err != nil) != (want < 0) || err == nil && got != want ||
			!strings.Contains(asked.String(), `b) column "age": numbers`) {
			t.Errorf("%q gave %d, %v, after:\n%s", typed, got, err, &asked)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	silence, keys := io.Pipe()
	defer keys.Close()
	if _, err := askForLabel(ctx, bufio.NewScanner(silence), io.Discard, "a.csv", candidates); err != context.Canceled {
		t.Errorf("Ctrl-C gave %v", err)
	}
}

// TestInitOnPublicData runs the first grids of the smallest files whole, and of the others for a few steps.
// TRACKER_WHOLE_GRIDS=1 runs them all whole, which takes up to a minute each.
func TestInitOnPublicData(t *testing.T) {
	for _, c := range []struct{ file, said string }{
		{"heart_scale", "positive: 1"},
		{"housing_scale", "506 rows"},
		{"winequality-red.csv", `the label is column "quality"`},
		{"penguins.csv", "344 rows"},
		{"randhie.csv", "The candidates are:\n  column \"mdvis\""},
		{"mushrooms", "positive: 2"},
		{"a9a", "positive: 1"},
		{"rcv1_small.libsvm", "positive: 1"},
		{"digits.npz", "10 classes"},
		{"fashion.npz", "10 classes"},
		{"news20.bz2", "20 classes"},
	} {
		t.Run(c.file, func(t *testing.T) {
			dir := t.TempDir()
			if said := tracker(t, dir, "init", "--data", testkit.PublicData(t, c.file)).stderr; !strings.Contains(said, c.said) {
				t.Errorf("no %q in:\n%s", c.said, said)
			}
			whole := strings.HasSuffix(c.file, "_scale") || os.Getenv("TRACKER_WHOLE_GRIDS") != ""
			if !whole {
				editGrid(t, dir, `(?m)^(passes|seeds|confirm|evaluate_every) = .*\n`, "")
				editGrid(t, dir, `(?m)^tolerance`, "iterations = 10\nevaluate_every = 10\nconfirm = 3\ntolerance")
				editGrid(t, dir, `count = \d+`, "count = 2")
			}
			if !whole && (c.file == "fashion.npz" || c.file == "news20.bz2") { // only the last sweep, as even a few steps are dear
				editGrid(t, dir, `(?s)\[\[sweep\]\].*(\[\[sweep\]\])`, "$1")
			}
			r := tracker(t, dir, "run", "grid.toml")
			answer := strings.Join(strings.Fields(r.stdout+r.stderr), " ")
			if !strings.Contains(answer, "Confirmed: each setting") || !strings.Contains(answer, "adamw") ||
				strings.Contains(answer, "not be certified") {
				t.Errorf("the answer is not confirmed:\n%s%s", r.stdout, r.stderr)
			}
			if whole && (strings.Contains(answer, "on the grid for") || strings.Contains(answer, "Left out")) {
				t.Errorf("a best setting is at an edge, or runs make no sense:\n%s%s", r.stdout, r.stderr)
			}
		})
	}
}

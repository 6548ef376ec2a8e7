package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"tracker/runner/support/testkit"
)

// input gives the `data` line for one of the awkward inputs.
func input(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("../../runner/dataset/testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("data = %q\n", filepath.ToSlash(path))
}

func gridFor(problem string) string {
	return "iterations = 1\n[[problem]]\n" + problem + "\n[[sweep]]\nmethods = \"gd\"\n"
}

func TestAwkwardInputsGiveOneOptimum(t *testing.T) {
	for _, name := range []string{
		"clean.libsvm", "from-zero.libsvm", "unsorted.libsvm", "untidy.libsvm", "labels-2-4.libsvm", "hashed.libsvm",
		"spreadsheet.csv", "with-row-index.csv", "clean.npz", "clean.libsvm.zst", "formats/csc.npz",
	} {
		t.Run(name, func(t *testing.T) {
			problem := input(t, name) + "model = \"logistic\"\nl2 = 0.1\n"
			if strings.HasSuffix(name, ".csv") {
				problem += `target = "outcome"`
			}
			r := ran(t, gridFor(problem))
			if got := r.number("SELECT optimal_objective FROM problems"); !(math.Abs(got-0.5935215245709664) < 1e-14) {
				t.Errorf("F* = %v", got)
			}
			for j, want := range []float64{-0.71491537, -0.65138215, -0.06222793} {
				if got := r.number("SELECT value FROM optima ORDER BY feature LIMIT 1 OFFSET ?", j); !(math.Abs(got-want) < 1e-8) {
					t.Errorf("weight %d is %v, want %v", j+1, got, want)
				}
			}
		})
	}
}

func TestOneTableInEveryFormatGivesTheSameRuns(t *testing.T) {
	dir := t.TempDir()
	for i, name := range []string{"table.csv", "indexed.parquet", "sheets.xlsx", "mac.zip"} {
		problem := input(t, "formats/"+name) +
			"model = \"logistic\"\nl2 = 0.1\nignore = [\"day\"]\nmissing = \"fill\"\nscale = \"columns\"\n"
		if name == "sheets.xlsx" {
			problem += `sheet = "Data"`
		}
		writeFile(t, dir, "grid.toml", gridFor(problem))
		r := tracker(t, dir, "run", "grid.toml")
		said := r.stdout + r.stderr
		if !strings.Contains(said, "7 rows, 9 features") || strings.Contains(said, "Nothing to compute") != (i > 0) {
			t.Errorf("%s:\n%s", name, said)
		}
	}
}

func TestInitReadsTheSheetThatItIsTold(t *testing.T) {
	dir := t.TempDir()
	book, err := filepath.Abs("../../runner/dataset/testdata/formats/sheets.xlsx")
	if err != nil {
		t.Fatal(err)
	}
	tracker(t, dir, "init", "--data", book, "--sheet", "Summary")
	if r := tracker(t, dir, "run", "grid.toml", "--dry-run"); !strings.Contains(r.stdout+r.stderr,
		`sheet "Summary": Excel`) {
		t.Errorf("the plan is:\n%s%s", r.stdout, r.stderr)
	}
}

func TestHardInputsAreFitted(t *testing.T) {
	r := ran(t, gridFor(input(t, "large-counts.csv")+"model = \"poisson\"\ntarget = \"claims\"\nintercept = true"))
	if got := r.number("SELECT optimal_objective FROM problems"); !(math.Abs(got/-620.7322730493008-1) < 1e-12) {
		t.Errorf("F* = %v", got)
	}
	r = ran(t, "passes = 100\nseeds = 50\n[[problem]]\n"+input(t, "three-points.libsvm")+
		"model = \"linear\"\nl2 = 0.35\nl1 = 0.15\n[[sweep]]\nmethods = \"saga\"\n")
	if got := r.number("SELECT value FROM optima"); !(math.Abs(got-0.50819672) < 1e-8) {
		t.Errorf("x* = %v", got)
	}
	reached := `SELECT count(*) FROM runs JOIN iterates ON run_id = id AND iteration = iterations_to_tolerance
		WHERE outcome = 'converged' AND squared_distance < 1e-5`
	if got := r.number(reached); got != 50 {
		t.Errorf("saga reached x* for %v of 50 seeds", got)
	}
}

func wantDataRefused(t *testing.T, cmd *exec.Cmd, words string) {
	t.Helper()
	if r := finish(t, cmd); r.status != 2 || !strings.Contains(r.stderr, words) {
		t.Errorf("exit status %d, want 2 and %q in:\n%.1000s", r.status, words, r.stderr)
	}
	if written, _ := filepath.Glob(filepath.Join(cmd.Dir, "tracker.db*")); len(written) > 0 {
		t.Errorf("refusing with %q left %v", words, written)
	}
}

func TestBadInputsAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	for _, c := range []struct{ name, model, words string }{
		{"repeated-index.libsvm", "linear", "line 2 has index 2 twice"},
		{"nan.libsvm", "linear", "line 2 has a value that is not finite"},
		{"cut-short.libsvm", "linear", "line 2 ends in an index without a value"},
		{"three-classes.libsvm", "logistic", "there are 3 labels"},
		{"negative-count.libsvm", "poisson", "line 3 has a negative count"},
		{"stray-text.csv", "linear", `line 5 has "2.O" in the numeric column "b"`},
	} {
		dir := t.TempDir()
		writeFile(t, dir, "grid.toml", gridFor(input(t, c.name)+fmt.Sprintf("model = %q", c.model)))
		wantDataRefused(t, command(dir, "run", "grid.toml"), c.name+": "+c.words)
	}
}

func TestSmallFilesThatUnpackToGigabytesAreRefusedUnderAMemoryCap(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux's ulimit -v")
	}
	shell := testkit.Program(t, "sh")
	for _, c := range []struct{ name, unit, words string }{
		{"rows.libsvm.gz", "1 1:1\n", "a quarter of the memory"},
		{"rows.csv.gz", "1,2,3,4\n", "a quarter of the memory"},
		{"line.libsvm.gz", "1", "than the limit of"},
		{"comments.libsvm.gz", strings.Repeat("#", 20_000) + "\n", "unpacks to more than the limit"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			w.Write([]byte(strings.Repeat(c.unit, 4e6/len(c.unit))))
			w.Close()
			dir := t.TempDir()
			writeFile(t, dir, c.name, strings.Repeat(packed.String(), 1000))
			problem := fmt.Sprintf("model = \"linear\"\ndata = %q\n", c.name)
			if strings.Contains(c.name, ".csv") {
				problem += "target = 1"
			}
			writeFile(t, dir, "grid.toml", gridFor(problem))
			// Go itself reserves over half of these 2.2 GB of addresses.
			capped := process(shell, "-c", "ulimit -v 2200000 && exec tracker run grid.toml --db tracker.db")
			capped.Dir = dir
			wantDataRefused(t, capped, c.words)
		})
	}
}

func TestProposedGridRunsUnedited(t *testing.T) {
	dir := t.TempDir()
	content, err := os.ReadFile("../../runner/dataset/testdata/spreadsheet.csv")
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, dir, "my trial.csv", string(content))
	tracker(t, dir, "init", "--data", "my trial.csv")
	if plan := tracker(t, dir, "run", "grid.toml"); !strings.Contains(plan.stdout+plan.stderr, "positive: yes") {
		t.Errorf("the plan does not say which label is positive:\n%s", plan.stderr)
	}
	outcomes := tracker(t, dir, "sql", "--format", "csv", "SELECT DISTINCT outcome FROM runs").stdout
	if !strings.Contains(outcomes, "converged") || !strings.Contains(outcomes, "diverged") {
		t.Errorf("the step sizes do not span from converged to diverged:\n%s", outcomes)
	}
}

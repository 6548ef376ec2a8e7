package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tracker/db"
	"tracker/runner/grid"
	"tracker/runner/method"
)

const (
	smallRidge = "[[problem]]\nname = 'ridge'\nmodel = 'linear'\nrows = 40\nfeatures = 5\nnoise = 0.1\nl2 = 0.01\n"
	clipped    = `[[method]]
name = "clipped"
parameters = { radius = 1.0 }     # each is a key of [[sweep]], and an axis
log = ["length"]
step = """
g = gradient(x)
length = norm(g)
m = beta * m + g * min(1, radius / length)
x = x - eta * m
"""
`
	gridOfAFile = "passes = 5\nconfirm = 0\n[[method]]\nfile = 'mine.toml'\n" + smallRidge +
		"[[sweep]]\nmethods = ['clipped', 'sgd']\neta = [0.01, 0.05]\nbeta = 0.5\n"
)

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from\n%s", part, text)
		}
	}
}

// ask returns the rows of a query as CSV, without their header.
func ask(t *testing.T, dir, query string, flags ...string) string {
	t.Helper()
	_, rows, _ := strings.Cut(tracker(t, dir, append([]string{"sql", "--format", "csv", query}, flags...)...).stdout, "\n")
	return strings.TrimSpace(strings.ReplaceAll(rows, "\r", ""))
}

// withMethodFile returns a folder in which gridOfAFile has run.
func withMethodFile(t *testing.T) string {
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", gridOfAFile)
	writeFile(t, dir, "mine.toml", clipped)
	tracker(t, dir, "run", "grid.toml")
	return dir
}

func TestPastedBuiltinsGiveTheSameBits(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	all := "passes = 6\nconfirm = 0\n" + smallRidge + "[[sweep]]\nmethods = 'all'\nbatch = 2\n"
	var names []string
	for _, m := range method.All() {
		names = append(names, m.Name)
	}
	writeFile(t, dir, "grid.toml",
		all+strings.ReplaceAll(tracker(t, dir, append([]string{"methods"}, names...)...).stdout,
			"\nname = \"", "\nname = \"my-"))
	tracker(t, dir, "run", "grid.toml")
	const curves = `SELECT method, group_concat(printf('%!.17g %!.17g %!.17g', i.passes, batch_loss, gap)) AS curve
		FROM runs JOIN iterates i ON run_id = id GROUP BY id`
	same := ask(t, dir, `WITH c AS MATERIALIZED (`+curves+
		`) SELECT count(*) FROM c JOIN c mine ON mine.method = 'my-' || c.method AND mine.curve = c.curve`)
	// Some methods are left out, since the problem has no graph.
	builtin := ask(t, dir, `SELECT count(*) FROM runs WHERE method NOT LIKE 'my-%'`)
	if same != builtin || builtin == "0" {
		t.Errorf("%s of %s pasted methods repeat the built-in ones", same, builtin)
	}
}

func TestOwnMethodManual(t *testing.T) {
	t.Parallel()
	blocks := codeBlocks(t, "docs/own-method.md", "toml")
	if len(blocks) != 4 {
		t.Fatalf("the page has %d examples, and this runs 4", len(blocks))
	}
	polyak := blocks[0]
	namesAFile := blocks[1]
	averaged := blocks[2]
	loopless := blocks[3]

	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", loopless)
	wantIn(t, tracker(t, dir, "run", "grid.toml").stdout, "refresh = ")
	// Its epochs are random, so the steps that fit in the budget differ by seed.
	got := ask(t, dir, `SELECT count(DISTINCT settings ->> 'refresh'), count(DISTINCT iterations) > 2, max(passes) <= 150
		FROM runs WHERE method = 'l-svrg' AND outcome = 'converged'`)
	if got != "2,1,1" {
		t.Errorf("loopless SVRG gives %s", got)
	}

	dir = t.TempDir()
	writeFile(t, dir, "mine.toml", clipped)
	writeFile(t, dir, "grid.toml", "passes = 100\ntolerance = 0.01\nconfirm = 0\n"+polyak+namesAFile+averaged+smallRidge+
		"[[sweep]]\nmethods = ['polyak-momentum', 'clipped', 'averaged-sppam']\neta = 0.01\nbeta = 0.5\n")
	tracker(t, dir, "run", "grid.toml")
	if got := ask(t, dir, `SELECT count(*) FROM runs WHERE outcome = 'converged'`); got != "3" {
		t.Errorf("%s of 3 methods converge", got)
	}
}

func TestTheOwnMethodExampleBearsOutTheManual(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	tracker(t, dir, "init", "own-method")
	example := readText(t, filepath.Join(dir, "grid.toml"))
	for _, line := range captures(`(?m)^(\w+ = .*)`, codeBlocks(t, "docs/own-method.md", "toml")[0]) {
		wantIn(t, example, line)
	}
	writeFile(t, dir, "grid.toml", "confirm = 0\nlog_every = 100\n"+example)
	answer := tracker(t, dir, "run", "grid.toml").stdout
	wantIn(t, answer, "\n1     sgdm ", "polyak-momentum is the most forgiving")
}

func TestOnlyAnEditOfMeaningGivesNewRuns(t *testing.T) {
	t.Parallel()
	dir := withMethodFile(t)
	const texts = `SELECT count(*), sum(text LIKE '%reworded%') FROM methods WHERE name = 'clipped'`
	tracker(t, dir, "merge", "tracker.db", "--db", "copy.db")

	writeFile(t, dir, "mine.toml", strings.Replace(clipped, "x - eta * m", "(x -\n  η*m)  # reworded", 1))
	wantIn(t, tracker(t, dir, "run", "grid.toml").stderr, "Nothing to compute")
	tracker(t, dir, "merge", "copy.db")
	tracker(t, dir, "merge", "tracker.db", "--db", "copy.db")
	for _, database := range []string{"tracker.db", "copy.db"} {
		if got := ask(t, dir, texts, "--db", database); got != "1,1" {
			t.Errorf("%s does not have just the latest wording: %s", database, got)
		}
	}

	writeFile(t, dir, "mine.toml", strings.Replace(clipped, "x - eta * m", "x - eta * m / 2", 1))
	wantIn(t, tracker(t, dir, "run", "grid.toml").stderr, "Computed 2 runs")
	held := ask(t, dir, `SELECT count(*), sum(text LIKE '%m / 2%'), count(DISTINCT method_id)
		FROM runs JOIN experiment_runs ON run_id = runs.id JOIN methods m ON m.id = method_id WHERE name = 'clipped'`)
	if held != "2,2,1" || ask(t, dir, texts) != "2,1" {
		t.Errorf("the experiment holds %s, and the database %s", held, ask(t, dir, texts))
	}
	tracker(t, dir, "rm", "--unused")
	if got := exported(t, dir).number(`SELECT count(*) FROM methods WHERE name = 'clipped'`); got != 1 {
		t.Errorf("%v rules are left", got)
	}
	if got := working(t, dir).number(`SELECT count(*) FROM methods`); got != 2 {
		t.Errorf("the database keeps %v rules", got)
	}
}

func TestAMergeJobDoesNotUndoAnEditOfAMethodsFile(t *testing.T) {
	t.Parallel()
	dir := withMethodFile(t)
	writeFile(t, dir, "copy.toml", gridOfAFile)
	writeFile(t, dir, "copy.method-1.toml", clipped)
	folder := func() string {
		return captures(`(?m)^cd (.*)`, tracker(t, dir, "submit", "grid.toml", "--shards", "2", "--dry-run").stdout)[0]
	}
	before := folder()
	writeFile(t, dir, "mine.toml", strings.Replace(clipped, "eta * m", "eta * m / 2", 1))
	if folder() == before {
		t.Errorf("two versions of a method share the folder %s", before)
	}
	tracker(t, dir, "run", "grid.toml")
	wantIn(t, tracker(t, dir, "run", "copy.toml", "--as", "grid.toml", "--if-complete").stderr,
		"now follows another version")
}

func TestReplayNeedsNoFile(t *testing.T) {
	t.Parallel()
	dir := withMethodFile(t)
	// The runs at η = 0.05 stay behind, and no longer meet the rule's conditions.
	writeFile(t, dir, "mine.toml", clipped+"requires = 'eta < 0.02'\n")
	tracker(t, dir, "run", "grid.toml")
	tracker(t, dir, "merge", "tracker.db", "--db", "copy.db")
	for _, name := range []string{"grid.toml", "mine.toml", "tracker.db"} {
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	ids := strings.Fields(ask(t, dir, `SELECT id FROM runs WHERE method = 'clipped'`, "--db", "copy.db"))
	if len(ids) != 2 {
		t.Fatalf("the runs are %q", ids)
	}
	for _, id := range ids {
		wantIn(t, tracker(t, dir, "replay", id, "--db", "copy.db").stdout, "bit for bit")
	}
}

func TestLoggedNumbersAreMetrics(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", `iterations = 8
evaluate_every = 1
confirm = 0
[[method]]
name = "mine"
log = "h"
step = ["h = eta", "x = x - h * gradient(x)"]
`+smallRidge+`[[sweep]]
methods = ["mine", "sgd"]
eta = 0.01
schedule = ["constant", "linear"]
warmup = 0.25
`)
	wantIn(t, tracker(t, dir, "run", "grid.toml").stdout, "schedule = ")
	var step int
	var value float64
	var factors []float64
	exported(t, dir).each(`SELECT step, value FROM metrics JOIN runs ON id = run_id
		WHERE name = 'h' AND settings ->> 'schedule' = 'linear' AND settings ->> 'warmup' = 0.25 ORDER BY step`, func() {
		factors = append(factors, math.Round(value/0.01*6))
	}, &step, &value)
	if want := []float64{3, 6, 6, 5, 4, 3, 2, 1}; !slices.Equal(factors, want) || step != 8 {
		t.Errorf("η, in sixths, is %v up to step %d", factors, step)
	}
	wantIn(t, tracker(t, dir, "rank", "--by", "h", "--lowest", "--methods", "mine").stdout, "schedule = linear")
	wantIn(t, tracker(t, dir, "rank", "--by", "h", "--highest", "--methods", "mine").stdout, "schedule = constant")

	// A replay must miss a logged series that is not the run's own.
	if _, err := working(t, dir).db.Exec(
		`UPDATE chunks SET data = (SELECT data FROM chunks WHERE run_id = 2 AND metric = 'h')
		WHERE run_id = 1 AND metric = 'h'`); err != nil {
		t.Fatal(err)
	}
	wantIn(t, finish(t, command(dir, "replay", "1")).stderr, "the replay's h differs")
}

func TestWhatAGridCannotUseIsExplained(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", strings.Replace(gridOfAFile, "l2 =", "l1 =", 1))
	writeFile(t, dir, "mine.toml", clipped+"\n"+strings.Replace(clipped, "clipped", "idle", 1))
	wantIn(t, tracker(t, dir, "run", "grid.toml", "--dry-run").stdout,
		"Left out: 2 runs of clipped on ridge: its rule never applies l1",
		"Left out: the method idle (mine.toml:12): no [[sweep]] has it")

	writeFile(t, dir, "grid.toml", gridOfAFile+"batch = 0\n")
	writeFile(t, dir, "mine.toml", strings.Replace(clipped, "radius / length", "radius / lenght", 1))
	refused := finish(t, command(dir, "run", "grid.toml"))
	wantIn(t, refused.stderr, "mine.toml:8: step: lenght is read but never set",
		"did you mean length?", "grid.toml:16: batch: expected")
	if refused.status != 2 {
		t.Errorf("the exit status is %d", refused.status)
	}
}

func TestNoParameterTakesAColumnsName(t *testing.T) {
	for _, table := range db.Tables {
		if !slices.Contains([]string{"runs", "confirmations", "iterates"}, table.Name) {
			continue
		}
		for _, name := range table.Names() {
			_, err := grid.ParseMethod("name = 'own'\nstep = 'x = x - gradient(x)'\nparameters." + name + " = 1")
			wantIn(t, fmt.Sprint(err), "choose another name")
		}
	}
}

func TestListingMethods(t *testing.T) {
	t.Parallel()
	listing := tracker(t, ".", "methods").stdout
	for _, m := range method.All() {
		wantIn(t, listing, m.Name+" ", m.Title, m.Source)
	}
	for line := range strings.Lines(listing) {
		if len([]rune(line)) > 101 || strings.Contains(line, "NaN") {
			t.Errorf("too wide, or without a default: %s", line)
		}
	}
	if got := tracker(t, ".", "methods", "SGDM").stdout; got != method.Lookup("sgdm").Text {
		t.Error(got)
	}
	wantIn(t, finish(t, command(".", "methods", "katusha")).stderr, "did you mean katyusha?")
	wantIn(t, tracker(t, ".", "__complete", "methods", "svrg", "sv").stdout, "svrg++\t")
}

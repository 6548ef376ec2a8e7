package main

import (
	"database/sql"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tracker/db/chunk"
	"tracker/db/dbtest"
)

// wantSettled works each run's cost out again from its exported gaps, and returns how many runs
// end within the tolerance but do not converge.
func wantSettled(t *testing.T, r results, where string) (bouncing float64) {
	t.Helper()
	const judged = `(SELECT *, (
			SELECT min(iteration) FROM iterates WHERE run_id = id AND relative_gap NOT NULL AND iteration > (
				SELECT coalesce(max(iteration), -1) FROM iterates WHERE run_id = id AND relative_gap > settings ->> 'tolerance')
		) AS since FROM runs WHERE outcome != 'diverged' AND %s)`
	count := func(condition string) float64 {
		return r.number(`SELECT count(*) FROM ` + fmt.Sprintf(judged, where) + ` WHERE ` + condition)
	}
	for _, wrong := range []string{
		`(outcome = 'converged') != (iterations_to_settle NOT NULL)`,
		`outcome = 'converged' AND iterations_to_settle IS NOT since`,
		`outcome != 'converged' AND since <= 0.9 * iterations`,
		`passes_to_settle IS NOT (SELECT passes FROM iterates WHERE run_id = id AND iteration = iterations_to_settle)`,
	} {
		if n := count(wrong); n > 0 {
			t.Errorf("%v runs have %s", n, wrong)
		}
	}
	if count(`iterations_to_settle > iterations_to_tolerance`) == 0 {
		t.Error("no run leaves the tolerance and comes back")
	}
	return count(`outcome = 'stable' AND since NOT NULL`)
}

func TestARunConvergesWhenItSettles(t *testing.T) {
	// The runs have several chunks of gaps.
	r := ran(t, `iterations = 9000
seeds = 6
confirm = 0
tolerance = 0.01
[[problem]]
model = "linear"
rows = 30
features = 3
noise = 0.5
[[sweep]]
methods = ["sgd", "sgdm"]
eta = [0.003, 0.01, 0.03, 0.1, 5]
beta = 0.5
`)
	if wantSettled(t, r, "TRUE") == 0 {
		t.Error("no run bounces into the tolerance at its end")
	}
}

func TestTheUpgradeJudgesOldRunsAnew(t *testing.T) {
	dir := withDatabase(t, "format-1-unsettled.db.gz")
	for _, state := range []string{"as it is", "upgraded"} {
		r := exported(t, dir)
		if bouncing := wantSettled(t, r, "method = 'sgd'"); bouncing != 6 {
			t.Errorf("%s: %v runs that bounce into the tolerance are no longer converged; want 6", state, bouncing)
		}
		// The first release certified this optimum, and then called a run under it converged.
		const withdrawn = `SELECT outcome = 'stable' AND final_gap < 0 AND NOT certified AND gap_bound = 9e999
			FROM runs JOIN problems p ON p.id = problem_id WHERE method = 'ppa'`
		if r.number(withdrawn) != 1 {
			t.Errorf("%s: the optimum that ppa disproves still stands", state)
		}
		tracker(t, dir, "merge", "tracker.db")
	}
}

func TestARunBelowTheOptimumWithdrawsIt(t *testing.T) {
	dir := t.TempDir()
	run := func(etas string) result {
		writeFile(t, dir, "grid.toml",
			"iterations = 300\ntolerance = 1e-3\n[[problem]]\nmodel = \"logistic\"\nrows = 50\nfeatures = 3\nl2 = 0.1\n"+
				"[[sweep]]\nmethods = \"gd\"\neta = "+etas)
		return tracker(t, dir, "run", "grid.toml")
	}
	run("[1]")
	tracker(t, dir, "merge", "tracker.db", "--db", "earlier.db")
	file := dbtest.Must(sql.Open("sqlite", filepath.Join(dir, "tracker.db")))
	var packed []byte
	dbtest.Check(file.QueryRow(`SELECT data FROM packed_optima`).Scan(&packed))
	optimum := dbtest.Must(chunk.DecodeOptimum(packed))
	optimum[0].Value += 1e-4
	dbtest.Must(file.Exec(`UPDATE packed_optima SET data = ?`, chunk.EncodeOptimum(optimum)))
	dbtest.Check(file.Close())

	const converged = `SELECT count(*) FROM runs WHERE outcome = 'converged' OR passes_to_settle NOT NULL`
	for _, etas := range []string{"[1, 2]", "[1, 2, 0.5]"} {
		if said := run(etas).stdout; !strings.Contains(said, "not known well enough") ||
			exported(t, dir).number(converged) != 0 {
			t.Errorf("with eta = %s a run still converges against the disproved optimum:\n%s", etas, said)
		}
	}
	if said := run("[1]").stderr; !strings.Contains(said, "the optimum is withdrawn") {
		t.Errorf("the plan does not say so:\n%s", said)
	}
	tracker(t, dir, "merge", "tracker.db", "--db", "earlier.db")
	if exported(t, dir, "--db", "earlier.db").number(converged) != 0 {
		t.Error("the withdrawal does not follow a merge")
	}
}

func TestAllMethodsAreEvaluatedAtTheSamePasses(t *testing.T) {
	r := ran(t, `passes = 12
log_every = 500
confirm = 0
[[problem]]
model = "logistic"
rows = 2048
features = 10
l2 = 0.001
[[sweep]]
methods = ["sgd", "sppam", "adam", "svrg", "saga", "katyusha", "gd"]
batch = [1, 2]
`)
	evaluated := func(where string) (passes []float64) {
		var x float64
		r.each(`SELECT i.passes FROM iterates i JOIN runs ON id = run_id WHERE gap NOT NULL AND `+where,
			func() { passes = append(passes, x) }, &x)
		return passes
	}
	marks := evaluated("method = 'sgd' AND batch = 1")
	if early := slices.IndexFunc(marks, func(x float64) bool { return x >= 1 }); early < 25 || len(marks) > 120 {
		t.Errorf("%d of %d evaluations are in the first pass", early, len(marks))
	}
	var id int64
	var method string
	r.each(`SELECT id, method FROM runs`, func() {
		own := evaluated(fmt.Sprint("id = ", id))
		for i, x := range own {
			// A snapshot passes over marks, so the step after it stands in for them.
			afterSnapshot := i > 0 && x-own[i-1] > 1 && x-math.Floor(x) < 0.001
			if !slices.Contains(marks, x) && !afterSnapshot {
				t.Errorf("%s is evaluated at %v passes, and sgd is not", method, x)
			}
		}
		if !slices.Contains(own, 12) || !slices.Contains(own, 6) {
			t.Errorf("%s is evaluated only at %v", method, own)
		}
	}, &id, &method)
}

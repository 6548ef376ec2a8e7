//go:build unix

package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracker/db/dbtest"
)

const confirmedTop = "tolerance = 0.01\nlog_every = 30\n"

func TestConfirmationIsKeptApartAndNotRepeated(t *testing.T) {
	grid := raceGrid(confirmedTop + "seeds = 3\nconfirm = 12")
	dir, first := ranIn(t, grid)
	r := exported(t, dir)
	for query, want := range map[string]float64{
		`SELECT count(*) FROM runs`:                                                                               130,
		`SELECT count(DISTINCT run_id) FROM iterates`:                                                             130,
		`SELECT count(*) FROM confirmations WHERE seed IN (SELECT seed FROM runs)`:                                0,
		`SELECT count(*) FROM confirmations WHERE stage = 'scoring'`:                                              4 * 12,
		`SELECT count(DISTINCT method || eta) FROM confirmations WHERE stage = 'scoring'`:                         4,
		`SELECT count(*) FROM confirmations a JOIN confirmations b USING (method, seed) WHERE a.stage != b.stage`: 0,
	} {
		if got := r.number(query); got != want {
			t.Errorf("%s gives %v; want %v", query, got, want)
		}
	}
	again := tracker(t, dir, "run", "grid.toml")
	if strings.Contains(again.stderr, "Confirmed with") || again.stdout != first.stdout ||
		!strings.Contains(first.stderr, "Confirmed with") {
		t.Errorf("the second run said:\n%s%s", again.stderr, again.stdout)
	}
	id := fmt.Sprint(r.number(`SELECT max(id) FROM confirmations`))
	tracker(t, dir, "replay", id)

	tracker(t, dir, "rm", "--unused")
	tracker(t, dir, "merge", "tracker.db", "--db", "copy.db")
	if copied := tracker(t, dir, "rank", "--db", "copy.db").stdout; copied != first.stdout ||
		exported(t, dir, "--db", "copy.db").number(`SELECT count(*) FROM runs`) != 130 {
		t.Errorf("a merged copy ranks otherwise, or has other runs:\n%s", copied)
	}

	writeFile(t, dir, "grid.toml", strings.Replace(grid, "confirm = 12", "confirm = 0", 1))
	if off := tracker(t, dir, "run", "grid.toml").stdout; !strings.Contains(off, "Not confirmed") ||
		ranked(t, dir)[0].Confirmed {
		t.Errorf("with confirm = 0:\n%s", off)
	}
	if runs := exported(t, dir).number(`SELECT count(*) FROM runs`); runs != 130 {
		t.Errorf("runs has %v rows once the confirmation runs are unused", runs)
	}
	writeFile(t, dir, "grid.toml", grid)
	if back := tracker(t, dir, "run", "grid.toml"); strings.Contains(back.stderr, "Confirmed with") ||
		back.stdout != first.stdout {
		t.Errorf("the stored confirmation runs were not used again:\n%s%s", back.stderr, back.stdout)
	}
	if said := tracker(t, dir, "rm", "grid").stdout; !strings.Contains(said, "130 runs") ||
		working(t, dir).number(`SELECT count(*) FROM chunks`) != 0 {
		t.Errorf("rm left some chunks, or said: %s", said)
	}
}

func TestConfirmationFollowsShardsAndSurvivesKills(t *testing.T) {
	grid := raceGrid(confirmedTop + "seeds = 2\nconfirm = 300")
	_, whole := ranIn(t, grid)

	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", grid)
	tracker(t, dir, "run", "grid.toml", "--shard", "0/2")
	tracker(t, dir, "run", "grid.toml", "--shard", "1/2")
	if said := tracker(t, dir, "merge", "tracker.shard-0-of-2.db",
		"tracker.shard-1-of-2.db").stdout; !strings.Contains(said, "confirm") {
		t.Errorf("merge does not say what is left to do:\n%s", said)
	}
	database := working(t, dir)
	for _, stage := range []string{"choosing", "scoring"} {
		cmd := command(dir, "run", "grid.toml", "--jobs", "1")
		dbtest.Check(cmd.Start())
		await(t, stage, func() bool { return database.number(`SELECT count(*) FROM confirming WHERE stage = ?`, stage) > 0 })
		_ = cmd.Process.Signal(os.Kill) // it may just have ended
		_ = cmd.Wait()
		if ended := database.number(`SELECT count(*) FROM confirmations WHERE stage = 'scoring'`); ended < 4*300 &&
			!strings.Contains(tracker(t, dir, "rank").stdout, "Not confirmed") {
			t.Errorf("the answer is confirmed after %v scoring runs", ended)
		}
	}
	if diff := cmp.Diff(whole.stdout, tracker(t, dir, "run", "grid.toml").stdout); diff != "" {
		t.Errorf("-unbroken +sharded and killed:\n%s", diff)
	}
}

// On one seed the grid's best sgd is often a setting whose noise floor reaches the tolerance.
func TestTheAnswerHoldsOnOtherSeeds(t *testing.T) {
	const unseen = 100
	truth := ran(t, raceGrid(confirmedTop+fmt.Sprint("confirm = 0\nevaluate_every = 30\nseeds = ", unseen)))
	ahead := map[[2]string]bool{}
	covered := 0
	intervals := 0
	for trial := range 6 {
		dir, _ := ranIn(t, raceGrid(confirmedTop+fmt.Sprintf("evaluate_every = 30\nseeds = [%d]", 1000+trial)))
		results := ranked(t, dir)
		rank := func(method string) int {
			return results[slices.IndexFunc(results, func(m methodResult) bool { return m.Method == method })].Rank
		}
		// At β = 0 sgdm is sgd under another name.
		if rank("sgd") != rank("sgdm") || rank("saga") >= rank("sgd") {
			t.Errorf("trial %d: sgd has rank %d, its copy %d, and saga %d", trial, rank("sgd"), rank("sgdm"), rank("saga"))
		}
		for _, m := range results {
			for _, other := range results {
				ahead[[2]string{m.Method, other.Method}] = ahead[[2]string{m.Method, other.Method}] || m.Rank < other.Rank
			}
			if m.Value == nil || m.Method == "gd" {
				continue
			}
			const costs = `SELECT coalesce(passes_to_settle, 9e999) FROM runs WHERE method = ? AND eta = ? ORDER BY 1 LIMIT 1 OFFSET ?`
			if math.IsInf(truth.number(costs, m.Method, *m.Eta, unseen*9/10-1), 1) || !m.Confirmed {
				t.Errorf("trial %d: %s at η = %v is not confirmed, or converges on under 90%% of unseen seeds",
					trial, m.Method, *m.Eta)
			}
			intervals++
			if median := truth.number(costs, m.Method, *m.Eta, unseen/2); *m.Low <= median && median <= *m.High {
				covered++
			}
		}
	}
	for pair, is := range ahead {
		if is && ahead[[2]string{pair[1], pair[0]}] {
			t.Errorf("%s is both ahead of %s and behind it", pair[0], pair[1])
		}
	}
	if intervals < 18 || 4*covered < 3*intervals {
		t.Errorf("%d of %d intervals hold the median of unseen seeds", covered, intervals)
	}
}

func TestTheRootGridShowsBothPapersResults(t *testing.T) {
	dir, _ := ranIn(t, string(dbtest.Must(os.ReadFile("../../grid.toml"))))
	r := exported(t, dir, "--every", "1000000")
	const decades = `SELECT log10(max(typed_eta) / min(typed_eta)) FROM (
		SELECT typed_eta, sum(method = 'sppam' AND outcome = 'converged') AS sppam, sum(method = 'sgdm' AND outcome = 'diverged') AS sgdm
		FROM runs WHERE problem = 'noise-free' AND beta = 0.7 GROUP BY 1) WHERE sppam = 3 AND sgdm = 3`
	if got := r.number(decades); !(got >= 2) {
		t.Errorf("sppam converges where sgdm diverges over %v decades of η", got)
	}
	hard := ranked(t, dir, "--problem", "ill-conditioned")
	if hard[0].Method != "katyusha" || hard[1].Rank == 1 || *hard[1].Value < 2**hard[0].Value || !hard[0].Confirmed {
		t.Errorf("katyusha is not twice as fast as the rest: %+v", hard[:2])
	}
	if loose := ranked(t, dir, "--problem", "ill-conditioned", "--tolerance", "0.01"); loose[0].Method == "katyusha" {
		t.Error("katyusha leads at low accuracy too")
	}
}

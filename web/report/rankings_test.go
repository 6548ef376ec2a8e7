package report_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"tracker/runner/record"
	"tracker/web/report"
)

// sameRankings wants the answers of the page from the terminal's loading, however the runs are cut into batches.
func (f *fixture) sameRankings(t *testing.T, name string) {
	t.Helper()
	for _, view := range []report.View{
		{Experiment: name}, {Experiment: name, Tolerance: 0.3}, {Experiment: name, Rank: "gap", RankAtBest: true},
	} {
		want := must(f.Answers(t.Context(), view))
		for _, count := range []int{13, 1 << 13} {
			restore := report.SetRunsPerBatch(count)
			same(t, fmt.Sprint("in batches of ", count), must(must(report.Rank(t.Context(), f.db, view)).Answers()), want)
			restore()
		}
	}
}

// randomRuns has many ties, gaps in its grids, and ids in no order.
func randomRuns(random *rand.Rand) (runs []made) {
	results := [][]float64{stable, unstable, diverged, nil, {0.5, 0.125}, reaching(8), reaching(5), reaching(3)}
	results = results[random.IntN(4) : 4+random.IntN(5)]
	tested, seen := random.IntN(3) == 0, map[string]bool{}
	for range 1 + random.IntN(12) {
		family := made{method: []string{"sgd", "sgdm", "sppam", "sppam", "ppa"}[random.IntN(5)], problem: random.IntN(2)}
		batch := []int{1, 1, 4, 8}[random.IntN(4)]
		family.settings = fmt.Sprintf(`,"batch":%d`, batch)
		if family.method == "sppam" && batch > 1 {
			family.settings += []string{`,"implicit":"joint"`, `,"implicit":"averaged"`}[random.IntN(2)]
		}
		family.settings += []string{"", "", `,"eta_decay":1`, `,"eta_decay":2`, `,"eta_unit":"1/L"`}[random.IntN(5)]
		etas := 1 + random.IntN(6)
		betas := 1 + random.IntN(4)
		seeds := 1 + random.IntN(3)
		for i := range etas * betas * seeds {
			m := family
			m.eta = float64(1 + i%etas)
			m.beta = float64(i/etas%betas) / 4
			m.seed = int64(i / etas / betas)
			m.ruleBeta = m.method == "sppam" && m.beta == 0.25
			if m.method == "sgd" || m.method == "ppa" {
				m.beta = nan
			}
			if key := fmt.Sprint(m); !seen[key] && random.IntN(10) > 0 {
				seen[key], m.gaps = true, results[random.IntN(len(results))]
				if tested && random.IntN(2) == 0 {
					m.testLoss = float64(1 + random.IntN(3))
				}
				runs = append(runs, m)
			}
		}
	}
	if random.IntN(2) == 0 {
		random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
	}
	return runs
}

func TestRankingsAreTheAnswers(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f, random := newFixture(t), rand.New(rand.NewPCG(seed, 1))
			f.record("other", []record.Problem{problemNamed("cup", 0), problemNamed("bowl", 0.1)}, randomRuns(random))
			f.record("grid", []record.Problem{problemNamed("bowl", 0.1), problemNamed("cup", 0)}, randomRuns(random))
			if seed%10 == 0 {
				f.log("problem=bowl method=sgd batch_size=1 lr=1", "objective", 1, 0.5, 1e-9)
				f.log("method=other problem=images", "loss", 9, -100)
				f.sameRankings(t, "Default")
			}
			f.sameRankings(t, "grid")
		})
	}
}

func TestTheOrderOfStoringChangesNoAnswer(t *testing.T) {
	problems := []record.Problem{problemNamed("bowl", 0.1), problemNamed("cup", 0)}
	for seed := range uint64(15) {
		random := rand.New(rand.NewPCG(seed, 2))
		runs := randomRuns(random)
		one := newFixture(t)
		other := newFixture(t)
		one.record("grid", problems, runs)
		random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
		other.record("grid", problems, runs)
		same(t, "table", other.answer("").Table, one.answer("").Table)
	}
}

// Only the leaders are kept, so the plateau here is far longer than their number.
func TestTheSafestSettingOfALongPlateauIsKept(t *testing.T) {
	runs := sweep("sppa", slices.Repeat([][]float64{at("", 41)[0].gaps}, 600)...)
	for i := 300; i < len(runs); i++ {
		runs[i].gaps = at("", 40)[0].gaps
	}
	f := holding(t, runs...)
	same(t, "η", f.answer("").Methods[0].Eta, 1)
	f.sameRankings(t, "grid")
}

func TestRankingsOfNoRuns(t *testing.T) { holding(t).sameRankings(t, "grid") }

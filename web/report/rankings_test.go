package report_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"tracker/runner/record"
	"tracker/web/report"
)

// sameRankings wants the answers of the loaded experiment, however little room there is.
func (f *fixture) sameRankings(t *testing.T, name string) {
	t.Helper()
	want := must(f.Answers(t.Context(), report.View{Experiment: name}))
	for _, room := range []int{1, 4, 13, 1 << 13} {
		same(t, fmt.Sprint("in room for ", room), must(report.RankingsWithin(t.Context(), f.db, name, room)), want)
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
		if family.settings = fmt.Sprintf(`,"batch":%d`, batch); family.method == "sppam" && batch > 1 {
			family.settings += []string{`,"implicit":"joint"`, `,"implicit":"averaged"`}[random.IntN(2)]
		}
		family.settings += []string{"", "", `,"eta_decay":1`, `,"eta_decay":2`, `,"eta_unit":"1/L"`}[random.IntN(5)]
		etas, betas, seeds := 1+random.IntN(6), 1+random.IntN(4), 1+random.IntN(3)
		for i := range etas * betas * seeds {
			m := family
			m.eta, m.beta, m.seed = float64(1+i%etas), float64(i/etas%betas)/4, int64(i/etas/betas)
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
	for seed := range uint64(60) {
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

// A family's earliest run may be the last that is read, since runs come by rising η.
func TestATieGoesToTheFamilyWithTheEarliestRun(t *testing.T) {
	run := func(batch int, eta float64, gaps []float64) made {
		return made{method: "sgd", eta: eta, beta: nan, settings: fmt.Sprintf(`,"batch":%d`, batch), gaps: gaps}
	}
	f, problems := newFixture(t), []record.Problem{problemNamed("bowl", 0.1)}
	f.record("grid", problems, []made{run(1, 9, stable)})
	f.record("grid", problems, []made{
		run(2, 8, stable), run(1, 1, reaching(3)), run(2, 1, stable), run(2, 2, stable), run(2, 3, reaching(3)), run(2, 4, stable),
	})
	same(t, "best", f.answer("").Methods[0].Setting, "η = 3, batch = 2")
	f.sameRankings(t, "grid")
}

func TestRankingsOfNoRuns(t *testing.T) { holding(t).sameRankings(t, "grid") }

func TestMediansAreExactInLittleRoom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{300, 301} {
		gaps := make([][]float64, count)
		for i := range gaps {
			gaps[i] = []float64{float64(1+random.IntN(200)) / 256}
		}
		holding(t, seeds("sgd", gaps...)...).sameRankings(t, "grid")
		// In this order the median strays furthest.
		slices.SortFunc(gaps, slices.Compare)
		f := holding(t, seeds("sgd", gaps...)...)
		f.sameRankings(t, "grid")
		same(t, "median", float64(f.answer("").Methods[0].FinalGap), (gaps[(count-1)/2][0]+gaps[count/2][0])/2)
	}
}

package report_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tracker/runner/record"
	"tracker/web/report"
	"tracker/web/report/num"
	"tracker/web/report/tables"
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	numbers := cmp.Transformer("float", func(n num.Number) float64 { return float64(n) })
	if diff := cmp.Diff(want, got, numbers, cmpopts.EquateNaNs(), cmpopts.EquateEmpty(),
		cmpopts.IgnoreUnexported(report.MethodResult{}, report.MethodSummary{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func mentions(t *testing.T, texts []string, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(texts, "\n"), want) {
		t.Errorf("%q is not in %q", want, texts)
	}
}

// onSeeds gives each run the seeds 1 to count.
func onSeeds(count int, runs []made) (all []made) {
	for seed := range int64(count) {
		for _, m := range runs {
			m.seed = seed + 1
			all = append(all, m)
		}
	}
	return all
}

func unseeded(runs []made) []made {
	for i := range runs {
		runs[i].seed = record.NoSeed
	}
	return runs
}

func TestTheAnswerAsText(t *testing.T) {
	averaged := sweep("sppa", stable, reaching(4), reaching(2))
	for i := range averaged {
		averaged[i].settings = `,"batch":10,"implicit":"averaged","eta_unit":"1/L"`
	}
	answer := holding(t, slices.Concat(
		onSeeds(3, sweep("sgd", reaching(9), reaching(8), diverged, reaching(10), stable, unstable, diverged)),
		onSeeds(3, averaged),
		unseeded(sweep("ppa", reaching(2), reaching(1), reaching(3))),
		onSeeds(3, sweep("saga", stable, unstable)),
		sweep("svrg", diverged),
		sweep("gd", nil),
	)...).answer("")

	same(t, "headline", answer.Headline, "sppa at η = 3/L settles in 0.2 passes, 4 times as fast as sgd.")
	same(t, "forgiveness", answer.Forgiveness, "sppa is the most forgiving: 67% of its settings converge.")
	same(t, "table", answer.Table, tables.Table{
		Header: []string{"rank", "method", "η", "passes to settle", "speed-up", "seeds", "margin", "converge",
			"largest stable η", "at any β", "η that converges", "final relative gap"},
		Brief: 8,
		Rows: [][]string{
			{"1", "sppa", "3/L", "0.2", "4×", "3/3", "≥1×", "67%", "≥ 3/L", "≥ 3/L", "2/L to ≥ 3/L", "1e-9"},
			{"2", "sgd", "2", "0.8", "1×", "3/3", "1×", "43%", "5", "5", "≤ 1 to 2, 4", "1e-9"},
			{"3", "saga", "1", "no: gap 0.25", "–", "0/3", "1×", "0%", "1", "1", "–", "0.25"},
			{"4", "ppa (exact solve)", "2", "0.1", "–", "exact", "≥1.5×", "100%", "≥ 3", "≥ 3", "≤ 1 to ≥ 3", "1e-9"},
			{"5", "svrg", "–", "diverged", "–", "0/1", "–", "0%", "–", "–", "–", "∞"},
			{"6", "gd", "–", "not yet run", "–", "–", "–", "–", "–", "–", "–", "–"},
		},
	})
	mentions(t, answer.Warnings, "The next η up diverges for sgd.")
	mentions(t, answer.Warnings, "The best η is the largest on the grid for sppa:")
	mentions(t, answer.Warnings, "The best η is the smallest on the grid for saga:")
	mentions(t, answer.Warnings, "lacks 1 run")
	mentions(t, answer.Notes, "charged as one pass")
	mentions(t, []string{answer.Evidence()}, "Not confirmed, since the grid has not ended")
}

func TestSeedsAreCombinedByTheMedian(t *testing.T) {
	for name, c := range map[string]struct {
		gaps    [][]float64
		outcome report.State
		passes  float64
	}{
		"a diverged seed is the worst":     {[][]float64{reaching(2), diverged, reaching(5)}, report.Converged, 0.5},
		"an even count takes the mean":     {[][]float64{reaching(1), reaching(5), reaching(10), diverged}, report.Converged, 0.75},
		"half is not enough to converge":   {[][]float64{reaching(2), stable}, report.Stable, math.Inf(1)},
		"half is enough to diverge":        {[][]float64{reaching(2), diverged}, report.Diverged, math.Inf(1)},
		"diverging undoes convergence":     {[][]float64{{1e-9, nan}}, report.Diverged, math.Inf(1)},
		"leaving the tolerance undoes it":  {[][]float64{{1e-9, 0.5}}, report.Stable, math.Inf(1)},
		"a seed that has not ended is out": {[][]float64{reaching(2), nil, nil}, report.Converged, 0.2},
	} {
		cell := holding(t, seeds("sgd", c.gaps...)...).heatmaps("colour=passes").Panels[0].Cells[0]
		same(t, name, []any{cell.Outcome, float64(cell.Value)}, []any{c.outcome, c.passes})
	}
}

func TestAMethodConvergesOnlyIfNearlyAllSeedsDo(t *testing.T) {
	for failures, want := range []bool{true, true, false} {
		gaps := slices.Concat(slices.Repeat([][]float64{reaching(3)}, 40-failures),
			slices.Repeat([][]float64{stable}, failures))
		m := holding(t, seeds("sgd", gaps...)...).answer("").Methods[0]
		same(t, fmt.Sprint(failures, " failures"), []any{
			m.Value.Value.Finite(), m.Converged, m.Seeds,
		}, []any{want, 40 - failures, 40})
	}
}

// at is a method's one setting, settling at the given steps on the seeds 1, 2, …; 0 is never.
func at(method string, steps ...int) []made {
	gaps := make([][]float64, len(steps))
	for i, step := range steps {
		gaps[i] = slices.Repeat([]float64{1e-5}, 100)
		if step > 0 {
			gaps[i] = append(gaps[i][:step-1], slices.Repeat([]float64{1e-9}, 101-step)...)
		}
	}
	return seeds(method, gaps...)
}

func TestOnlyTheSeedsPartTwoRanks(t *testing.T) {
	for name, c := range map[string]struct {
		runs [][]made
		want []int
	}{
		"copies":                    {[][]made{at("a", 10, 20, 30, 40, 50, 60), at("b", 10, 20, 30, 40, 50, 60)}, []int{1, 1}},
		"slower on every seed":      {[][]made{at("a", 10, 20, 30, 40, 50, 60), at("b", 13, 26, 39, 52, 65, 78)}, []int{1, 2}},
		"as much slower, unpaired":  {[][]made{at("a", 10, 20, 30, 40, 50, 60), at("b", 78, 65, 52, 39, 26, 13)}, []int{1, 1}},
		"slower by under a tenth":   {[][]made{at("a", 40, 40, 40, 40, 40, 40), at("b", 43, 43, 43, 43, 43, 43)}, []int{1, 1}},
		"one seed":                  {[][]made{at("a", 10), at("b", 80)}, []int{1, 1}},
		"three seeds far apart":     {[][]made{at("a", 10, 11, 12), at("b", 80, 70, 85)}, []int{1, 2}},
		"level through a third":     {[][]made{at("a", 40, 40), at("b", 43, 43), at("c", 46, 46), at("d", 80, 80)}, []int{1, 1, 1, 4}},
		"quick, but fails once":     {[][]made{at("a", 50, 50, 50, 50, 50, 50), at("b", 10, 10, 10, 10, 10, 0)}, []int{1, 1}},
		"quick, but mostly fails":   {[][]made{at("a", 50, 50, 50, 50, 50, 50), at("b", 10, 10, 0, 0, 0, 0)}, []int{1, 2}},
		"slow, and also fails once": {[][]made{at("a", 10, 11, 12), at("b", 80, 90, 0)}, []int{1, 2}},
	} {
		var ranks []int
		for _, m := range holding(t, slices.Concat(c.runs...)...).answer("").Methods {
			ranks = append(ranks, m.Rank)
		}
		same(t, name, ranks, c.want)
	}
	level := holding(t, slices.Concat(at("a", 40, 40), at("b", 43, 43), at("sgd", 86, 86))...).answer("")
	same(t, "headline", level.Headline, "a and b are level, as far as the seeds can tell: "+
		"they settle in 4 to 4.3 passes, 2 to 2.1 times as fast as sgd.")
}

func TestTheHeadlineAccountsForTheWholeFirstRank(t *testing.T) {
	chain := holding(t, slices.Concat(at("a", 40, 40), at("b", 43, 43), at("c", 46, 46))...).answer("")
	mentions(t, []string{chain.Headline}, "a, b and c share the first rank")
	mentions(t, chain.Notes, "a is shown to beat c. They share rank 1 only through the methods between them.")

	steady, failsOnce := []int{50, 50, 50, 50, 50, 50}, []int{10, 10, 10, 10, 10, 0}
	alone := holding(t, slices.Concat(at("a", steady...), at("c", failsOnce...))...).answer("")
	same(t, "one settles", alone.Headline,
		"a at η = 1 settles in 5 passes. c shares the rank, though too few of its seeds settle.")
	both := holding(t, slices.Concat(
		at("a", steady...), at("b", steady...), at("c", failsOnce...), at("d", failsOnce...))...).answer("")
	same(t, "two settle", both.Headline, "a and b are level, as far as the seeds can tell: they settle in 5 passes. "+
		"c and d share the rank, though too few of their seeds settle.")
}

// Other seeds could have chosen b's quick setting, and put b ahead.
func TestAMethodIsNotBehindForItsCaution(t *testing.T) {
	quick := at("b", 20, 20, 20, 20, 20, 0)
	for i := range quick {
		quick[i].eta = 2
	}
	methods := holding(t,
		slices.Concat(at("a", 30, 30, 30, 30, 30, 30), at("b", 50, 50, 50, 50, 50, 50), quick)...).answer("").Methods
	same(t, "b's η and rank", []any{methods[1].Eta, methods[1].Rank}, []any{num.Number(1), 1})
}

func TestTheSafestOfTheLevelSettingsIsRecommended(t *testing.T) {
	var runs []made
	for i, step := range []int{60, 42, 41, 40} {
		for _, m := range at("sgd", step, step) {
			m.eta = float64(int(1) << i)
			runs = append(runs, m)
		}
	}
	// At η = 16 the middle seed is stable, but not every seed.
	for seed, gaps := range [][]float64{stable, stable, diverged} {
		runs = append(runs, made{method: "sgd", eta: 16, beta: nan, seed: int64(seed), gaps: gaps})
	}
	m := holding(t, runs...).answer("").Methods[0]
	same(t, "η, margin and largest stable η", []any{m.Eta, m.Margin, m.LargestStable.Eta},
		[]any{num.Number(2), report.Margin{Factor: 4, Beyond: report.Diverged}, num.Number(16)})
}

func TestOneLuckySeedDoesNotWin(t *testing.T) {
	steady := at("sgd", 30, 30, 30)
	for i := range steady {
		steady[i].eta = 2
	}
	same(t, "η", holding(t, slices.Concat(at("sgd", 10, 12, 85), steady)...).answer("").Methods[0].Eta, 2)
}

func TestForgivenessIsOfEveryBeta(t *testing.T) {
	m := holding(t,
		made{
			method: "sppam", eta: 1, beta: 0.9, gaps: reaching(2),
		}, made{method: "sppam", eta: 10, beta: 0.9, gaps: diverged},
		made{method: "sppam", eta: 1, beta: 0, gaps: stable}, made{method: "sppam", eta: 10, beta: 0, gaps: reaching(8)},
	).answer("").Methods[0]
	same(t, "at the chosen β, at any, and the share", []any{m.LargestStable, m.LargestStableAnywhere, m.ShareConverged},
		[]any{report.Bound{Eta: 1}, report.Bound{Eta: 10, Open: true}, num.Number(0.5)})
}

func TestAnotherToleranceRanksAnew(t *testing.T) {
	early := []float64{1e-2, 1e-3, 1e-3, 1e-3, 1e-3, 1e-3, 1e-3, 1e-3, 1e-3, 1e-3}
	f := holding(t, slices.Concat(seeds("sgd", early, early), seeds("saga", reaching(6), reaching(6)))...)
	same(t, "the winner at 1e-6", f.answer("").Methods[0].Label, "saga")
	same(t, "at 0.01", f.answer("tolerance=0.01").Headline, "sgd at η = 1 settles in 0.1 passes.")
	same(t, "the heatmap there", f.heatmaps("tolerance=0.01&method=sgd").Panels[0].Cells[0].Outcome, report.Converged)

	chart := must(f.Accuracy(t.Context(), report.View{}))
	same(t, "tolerances", chart.Tolerances, []float64{1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9})
	for i, tolerance := range chart.Tolerances {
		for _, m := range f.answer(fmt.Sprint("tolerance=", tolerance)).Methods {
			line := chart.Lines[slices.IndexFunc(chart.Lines, func(l report.AccuracyLine) bool { return l.Label == m.Label })]
			same(t, fmt.Sprint(m.Label, " at ", tolerance), line.Points[i].Passes, m.Value)
		}
	}
}

func TestTheSummaryOverProblems(t *testing.T) {
	var runs []made
	for problem, steps := range [][3]int{{40, 10, 20}, {80, 40, 10}, {50, 0, 25}} {
		for i, method := range []string{"sgd", "saga", "svrg"} {
			for _, m := range at(method, steps[i], steps[i]) {
				m.problem = problem
				runs = append(runs, m)
			}
		}
	}
	f := newFixture(t)
	f.record("grid", []record.Problem{problemNamed("a", 1), problemNamed("b", 2), problemNamed("c", 3)}, runs)
	summary := must(f.Summary(t.Context(), report.View{}))
	same(t, "headline", summary.Headline, "Over 3 problems, svrg has the best mean rank, 1.33, and solves 3.")
	same(t, "rows", summary.Table.Rows, [][]string{
		{"svrg", "1.33", "3/3", "3.2×", "3", "2", "3", "3"},
		{"saga", "2", "2/3", "2.8×", "2", "1", "1", "2"},
		{"sgd", "2.67", "3/3", "1×", "3", "0", "1", "3"},
	})
	same(t, "sgd's profile", summary.Methods[2].Factors, []float64{2, 4, 8})
}

func TestANoteOnOneProblemStaysUnderItsTable(t *testing.T) {
	second := slices.Concat(sweep("svrg", reaching(8)), sweep("saga", reaching(2)))
	for i := range second {
		second[i].problem = 1
	}
	f := newFixture(t)
	f.record("grid", []record.Problem{problemNamed("bowl", 1), problemNamed("cup", 2)},
		slices.Concat(sweep("sgd", reaching(8)), sweep("saga", reaching(2)), second))
	var out strings.Builder
	must(0, must(report.Rank(t.Context(), f.db, report.View{})).Write(&out, &out, report.Layout{Format: "table"}))
	landmarks := regexp.MustCompile(`(?m)^(bowl:|cup:|Speed-ups are over \w+|A run settles)`)
	same(t, "the order", landmarks.FindAllString(out.String(), -1),
		[]string{"bowl:", "Speed-ups are over sgd", "cup:", "Speed-ups are over svrg", "A run settles"})
}

func TestAMarginHasFewDigits(t *testing.T) {
	for largest, want := range map[float64]string{2.154: "≥2.2×", 464.16: "≥464×", 1000: "≥1000×", 46416: "≥4.6e4×"} {
		runs := sweep("sppa", reaching(2), stable)
		runs[1].eta = largest
		table := holding(t, runs...).answer("").Table
		same(t, "margin", table.Rows[0][slices.Index(table.Header, "margin")], want)
	}
}

func TestAnEndBesideAPendingRunIsOpen(t *testing.T) {
	m := holding(t, sweep("sgd", stable, reaching(2), nil, diverged)...).answer("").Methods[0]
	same(t, "range", m.Converging, []report.Interval{{Low: report.Bound{Eta: 2}, High: report.Bound{Eta: 2, Open: true}}})
}

func TestTheBaseline(t *testing.T) {
	f := holding(t, slices.Concat(sweep("sgd", stable), sweep("saga", reaching(8)), sweep("svrg", reaching(2)))...)
	same(t, "where sgd did not converge", f.answer("").Baseline, "saga")
	chosen := f.answer("baseline=svrg")
	same(t, "chosen", []any{chosen.Baseline, chosen.Methods[1].SpeedUp.Value}, []any{"svrg", num.Number(0.25)})
	mentions(t, f.answer("baseline=sgd").Warnings, "sgd cannot be the baseline: it does not converge")
	mentions(t, f.answer("baseline=svrg&method=saga").Warnings, "not among the chosen methods")
	mentions(t, f.answer("method=sgd").Warnings, "No method converges")
}

func TestRankingByTestLoss(t *testing.T) {
	runs := sweep("sgd", reaching(2), stable, diverged)
	runs[0].testLoss = 0.7
	runs[1].testLoss = 0.6
	runs[2].testLoss = 0.1
	f := holding(t, runs...)
	same(t, "by speed", f.answer("").Methods[0].Eta, 1)
	same(t, "by test loss", f.answer("rank=test_loss").Headline, "sgd at η = 2 has the lowest final test loss, 0.6.")
}

func TestEachImplicitStepStandsApart(t *testing.T) {
	answer := holding(t,
		made{method: "sppa", eta: 1, beta: nan, settings: `,"batch":1,"implicit":"averaged"`, gaps: reaching(5)},
		made{method: "sppa", eta: 1, beta: nan, settings: `,"batch":10,"implicit":"averaged"`, gaps: reaching(9)},
		made{method: "sppa", eta: 1, beta: nan, settings: `,"batch":10,"implicit":"joint"`, gaps: reaching(2)},
	).answer("")
	var got []string
	for _, m := range answer.Methods {
		got = append(got, fmt.Sprint(m.Label, ": ", m.Setting))
	}
	same(t, "results", got, []string{"sppa (joint): η = 1, batch = 10", "sppa: η = 1, batch = 1"})
}

func TestTheReportFollowsTheDatabase(t *testing.T) {
	f := holding(t, sweep("sgd", reaching(5), nil)...)
	same(t, "before", f.answer("").Methods[0].Eta, 1)
	f.record("grid", []record.Problem{problemNamed("bowl", 0.1)}, sweep("sgd", reaching(5), reaching(2)))
	same(t, "after", f.answer("").Methods[0].Eta, 2)
}

func TestTheHeadlineWhereOnlyExactSolvesConverge(t *testing.T) {
	answer := holding(t, slices.Concat(sweep("sgd", stable), sweep("ppa", reaching(2)))...).answer("")
	same(t, "headline", answer.Headline,
		"No method that is charged for its passes converges. sgd at η = 1 comes closest, with a relative gap of 0.25.")
}

package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tracker/runner/record"
	"tracker/web/report"
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	numbers := cmp.Transformer("float", func(n report.Number) float64 { return float64(n) })
	if diff := cmp.Diff(want, got, numbers, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func mentions(t *testing.T, texts []string, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(texts, "\n"), want) {
		t.Errorf("%q is not in %q", want, texts)
	}
}

func TestTheAnswerAsText(t *testing.T) {
	averaged := sweep("sppa", stable, reaching(4), reaching(2))
	for i := range averaged {
		averaged[i].settings = `,"batch":10,"implicit":"averaged","eta_unit":"1/L"`
	}
	answer := holding(t, slices.Concat(
		sweep("sgd", reaching(9), reaching(8), stable, reaching(10), stable, unstable, diverged),
		averaged,
		sweep("ppa", reaching(2), reaching(1), reaching(3)),
		sweep("saga", stable, unstable),
		sweep("svrg", diverged),
		sweep("gd", nil),
	)...).answer("")

	same(t, "headline", answer.Headline, "sppa (averaged) at η = 3/L reaches the tolerance in 0.2 passes, 4 times as fast as sgd.")
	same(t, "table", answer.Table, report.Table{
		Header: []string{"method", "best setting", "passes to tolerance", "speed-up", "final relative gap", "largest stable η", "η that converges"},
		Rows: [][]string{
			{"sppa (averaged)", "η = 3/L", "0.2", "4×", "1e-9", "≥ 3/L", "2/L to ≥ 3/L"},
			{"sgd", "η = 2", "0.8", "1×", "1e-9", "5", "≤ 1 to 2, 4"},
			{"saga", "η = 1", "–", "–", "0.25", "1", "–"},
			{"ppa (exact solve)", "η = 2", "0.1", "–", "1e-9", "≥ 3", "≤ 1 to ≥ 3"},
			{"svrg", "every setting diverged", "–", "–", "∞", "–", "–"},
			{"gd", "not yet run", "–", "–", "–", "–", "–"},
		},
	})
	mentions(t, answer.Warnings, "The best η is the largest on the grid for sppa (averaged):")
	mentions(t, answer.Warnings, "The best η is the smallest on the grid for saga:")
	mentions(t, answer.Warnings, "lacks 1 run")
	mentions(t, answer.Notes, "charged as one pass")
}

func TestSeedsAreCombinedByTheMedian(t *testing.T) {
	for name, c := range map[string]struct {
		gaps    [][]float64
		outcome report.State
		passes  float64
	}{
		"a diverged seed is the worst":     {[][]float64{reaching(2), diverged, reaching(5)}, report.Converged, 0.5},
		"an even count takes the mean":     {[][]float64{reaching(1), reaching(5), reaching(10), diverged}, report.Converged, 0.75},
		"half is not enough to converge":   {[][]float64{reaching(2), stable}, report.Stable, nan},
		"half is enough to diverge":        {[][]float64{reaching(2), diverged}, report.Diverged, nan},
		"diverging undoes convergence":     {[][]float64{{1e-9, nan}}, report.Diverged, nan},
		"leaving the tolerance undoes it":  {[][]float64{{1e-9, 0.5}}, report.Stable, nan},
		"a seed that has not ended is out": {[][]float64{reaching(2), nil, nil}, report.Converged, 0.2},
	} {
		m := holding(t, seeds("sgd", c.gaps...)...).answer("").Methods[0]
		same(t, name, []any{m.Outcome, float64(m.Passes)}, []any{c.outcome, c.passes})
	}
	row := holding(t, seeds("sgd", reaching(2), diverged, reaching(5))...).answer("").Table.Rows[0]
	same(t, "the count", row[1], "η = 1 (1 of 3 seeds diverged)")
}

func TestAnEndBesideAPendingRunIsOpen(t *testing.T) {
	m := holding(t, sweep("sgd", stable, reaching(2), nil, diverged)...).answer("").Methods[0]
	same(t, "range", m.Converging, []report.Interval{{Low: report.Bound{Eta: 2}, High: report.Bound{Eta: 2, Open: true}}})
}

func TestTheBaseline(t *testing.T) {
	f := holding(t, slices.Concat(sweep("sgd", stable), sweep("saga", reaching(8)), sweep("svrg", reaching(2)))...)
	same(t, "where sgd did not converge", f.answer("").Baseline, "saga")
	chosen := f.answer("baseline=svrg")
	same(t, "chosen", []any{chosen.Baseline, chosen.Methods[1].SpeedUp}, []any{"svrg", report.Number(0.25)})
	mentions(t, f.answer("baseline=sgd").Warnings, "sgd cannot be the baseline")
	mentions(t, f.answer("method=sgd").Warnings, "No setting converged")
}

func TestRankingByTestLoss(t *testing.T) {
	runs := sweep("sgd", reaching(2), stable, diverged)
	runs[0].testLoss, runs[1].testLoss, runs[2].testLoss = 0.7, 0.6, 0.1
	f := holding(t, runs...)
	same(t, "by speed", f.answer("").Methods[0].Eta, 1)
	same(t, "by test loss", f.answer("rank=test_loss").Headline, "sgd at η = 2 has the lowest test loss, 0.6.")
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
	same(t, "standings", got, []string{"sppa (joint): η = 1, batch = 10", "sppa (averaged): η = 1, batch = 1"})
}

func TestTheReportFollowsTheDatabase(t *testing.T) {
	f := holding(t, sweep("sgd", reaching(5), nil)...)
	same(t, "before", f.answer("").Methods[0].Eta, 1)
	f.record("grid", []record.Problem{problemNamed("bowl", 0.1)}, sweep("sgd", reaching(5), reaching(2)))
	same(t, "after", f.answer("").Methods[0].Eta, 2)
}

func TestTheHeadlineWhereOnlyExactSolvesConverge(t *testing.T) {
	answer := holding(t, slices.Concat(sweep("sgd", stable), sweep("ppa", reaching(2)))...).answer("")
	same(t, "headline", answer.Headline, "Only exact solves converge. Of the rest, sgd at η = 1 comes closest, with a relative gap of 0.25.")
}

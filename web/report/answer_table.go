package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/tables"
)

func (sc *scope) table(answer *Answer) tables.Table {
	p := sc.problem
	some := func(has func(MethodResult) bool) bool { return slices.ContainsFunc(answer.Methods, has) }
	hasEta := some(func(m MethodResult) bool { return m.Eta.Finite() })
	hasBeta := some(func(m MethodResult) bool { return m.Beta.Finite() })
	hasOthers := some(func(m MethodResult) bool { return m.Others != "" })
	hasSpeedUp := some(func(m MethodResult) bool { return m.SpeedUp.Value.Finite() && m.Label != answer.Baseline })
	hasMargin := some(func(m MethodResult) bool { return m.Margin.Factor.Finite() })
	hasTestLoss := p.hasTestLoss && answer.Measure != record.TestLoss

	column := tables.NewColumn[MethodResult]
	brief := []tables.Column[MethodResult]{
		column("rank", true, MethodResult.rankText),
		column("method", true, func(m MethodResult) string { return m.Label }),
		column("η", hasEta, func(m MethodResult) string { return m.ranked.chosen.etaText(float64(m.Eta)) }),
		column("β", hasBeta, func(m MethodResult) string { return m.ranked.chosen.betaText() }),
		column("with", hasOthers, func(m MethodResult) string { return cmp.Or(m.Others, num.None) }),
		column(sc.measureTitle(), true, MethodResult.valueText),
		column("speed-up", hasSpeedUp, func(m MethodResult) string { return m.SpeedUp.Text(2, "×") }),
		column("seeds", true, func(m MethodResult) string { return m.seedsText(p.hasGap && !p.hasScores) }),
		column("margin", hasMargin, func(m MethodResult) string { return m.Margin.text() }),
		column("converge", p.hasGap, func(m MethodResult) string { return num.Percent(m.ShareConverged) }),
	}
	details := []tables.Column[MethodResult]{
		column("largest stable η", true, func(m MethodResult) string { return m.upperEndText(m.LargestStable) }),
		column("at any β", true, func(m MethodResult) string { return m.upperEndText(m.LargestStableAnywhere) }),
		column("η that converges", p.hasGap, MethodResult.convergingText),
		column("final relative gap", p.hasGap, func(m MethodResult) string { return m.FinalGap.String() }),
		column("test loss", hasTestLoss, func(m MethodResult) string { return num.Digits(float64(m.TestLoss), 5) }),
	}
	return tables.New(answer.Methods, brief, details)
}

func (m MethodResult) upperEndText(end Bound) string { return end.text(m.ranked.chosen.family, "≥ ") }

func (m MethodResult) convergingText() string {
	texts := lists.Map(m.Converging, func(i Interval) string { return i.text(m.ranked.chosen.family) })
	return cmp.Or(strings.Join(texts, ", "), num.None)
}

const finalObjective = "final_objective"

// measureTitle names what is ranked, for people.
func (sc *scope) measureTitle() string {
	switch by := sc.problem.rankMetric; {
	case sc.problem.hasScores && by.at != Last && isSeries(by.metric):
		return "best " + metricTitle(by.metric)
	case sc.problem.hasScores:
		return by.title()
	case sc.problem.hasGap:
		return "passes to settle"
	}
	return sc.problem.lossTitle()
}

func (m MethodResult) rankText() string {
	if b := m.ranked.basis; b == byNothing || b == notYetRun && m.Outcome != Pending {
		return num.None
	}
	return strconv.Itoa(m.Rank)
}

// valueText says what there is in place of a value that is missing.
func (m MethodResult) valueText() string {
	switch b := m.ranked.basis; {
	case b == notYetRun && m.Outcome != Pending:
		return string(m.Outcome)
	case b == notYetRun:
		return "not yet run"
	case b == allDiverged:
		return "diverged"
	case m.Outcome == Untrained && m.Measure == passesToSettle:
		return string(Untrained)
	case m.Measure == iterationsToSettle && b == byIterations:
		return m.Value.Text(3, " iterations")
	case m.Measure != passesToSettle:
		return m.Value.Text(4, "")
	case b == byError:
		return "no: gap " + num.Digits(float64(m.FinalGap), 2)
	}
	return m.Value.Text(3, "")
}

func (m MethodResult) seedsText(countConverged bool) string {
	switch {
	case m.Seeds == 0:
		return num.None
	case m.ranked.chosen.deterministic():
		return "exact"
	case countConverged:
		return fmt.Sprintf("%d/%d", m.Converged, m.Seeds)
	}
	return strconv.Itoa(m.Seeds)
}

func (m Margin) text() string {
	switch {
	case !m.Factor.Finite():
		return num.None
	case m.Open:
		return "≥" + num.Roughly(float64(m.Factor)) + "×"
	}
	return num.Roughly(float64(m.Factor)) + "×"
}

func (b Bound) text(f *family, mark string) string {
	if !b.Eta.Finite() {
		return num.None
	}
	if !b.Open {
		mark = ""
	}
	return mark + f.etaTextIn(float64(b.Eta), b.PerL)
}

func (i Interval) text(f *family) string {
	if i.Low.Eta == i.High.Eta && !i.Low.Open && !i.High.Open {
		return i.Low.text(f, "")
	}
	return i.Low.text(f, "≤ ") + " to " + i.High.text(f, "≥ ")
}

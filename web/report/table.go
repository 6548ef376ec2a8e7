package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/record"
)

// Table is text ready to print. What a reader decides by comes first.
type Table struct {
	Header []string
	Rows   [][]string
	Brief  int // so many columns are shown at a glance; the rest are details
}

// column is one of a table's, with the way to fill it.
type column[Row any] struct {
	title string
	shown bool
	cell  func(Row) string
}

func newTable[Row any](rows []Row, brief, details []column[Row]) Table {
	isShown := func(c column[Row]) bool { return c.shown }
	columns := filtered(slices.Concat(brief, details), isShown)
	table := Table{Header: mapped(columns, func(c column[Row]) string { return c.title }), Brief: len(filtered(brief, isShown))}
	for _, row := range rows {
		table.Rows = append(table.Rows, mapped(columns, func(c column[Row]) string { return c.cell(row) }))
	}
	return table
}

func (sc *scope) table(answer *Answer) Table {
	p := sc.problem
	some := func(has func(Standing) bool) bool { return slices.ContainsFunc(answer.Methods, has) }
	return newTable(answer.Methods, []column[Standing]{
		{"rank", true, Standing.rankText},
		{"method", true, func(m Standing) string { return m.Label }},
		{"η", some(func(m Standing) bool { return m.Eta.Finite() }), func(m Standing) string { return m.finalist.chosen.etaText(float64(m.Eta)) }},
		{"β", some(func(m Standing) bool { return m.Beta.Finite() }), func(m Standing) string { return m.finalist.chosen.betaText() }},
		{"with", some(func(m Standing) bool { return m.Others != "" }), func(m Standing) string { return cmp.Or(m.Others, none) }},
		{sc.measureTitle(), true, Standing.valueText},
		{"speed-up", some(func(m Standing) bool { return m.SpeedUp.Value.Finite() && m.Label != answer.Baseline }),
			func(m Standing) string { return m.SpeedUp.text(2, "×") }},
		{"seeds", true, func(m Standing) string { return m.seedsText(p.judged && !p.scored) }},
		{"margin", some(func(m Standing) bool { return m.Margin.Factor.Finite() }), func(m Standing) string { return m.Margin.text() }},
		{"converge", p.judged, func(m Standing) string { return percent(m.ShareConverged) }},
	}, []column[Standing]{
		{"largest stable η", true, func(m Standing) string { return m.LargestStable.text(m.finalist.chosen.family, "≥ ") }},
		{"at any β", true, func(m Standing) string { return m.LargestStableAnywhere.text(m.finalist.chosen.family, "≥ ") }},
		{"η that converges", p.judged, func(m Standing) string {
			texts := mapped(m.Converging, func(i Interval) string { return i.text(m.finalist.chosen.family) })
			return cmp.Or(strings.Join(texts, ", "), none)
		}},
		{"final relative gap", p.judged, func(m Standing) string { return m.FinalGap.String() }},
		{"test loss", p.tested && answer.Measure != record.TestLoss, func(m Standing) string { return digits(float64(m.TestLoss), 5) }},
	})
}

const finalObjective = "final_objective"

// measureTitle names what is ranked, for people.
func (sc *scope) measureTitle() string {
	switch by := sc.problem.decider; {
	case sc.problem.scored && by.at != Last && isSeries(by.metric):
		return "best " + metricTitle(by.metric)
	case sc.problem.scored:
		return by.title()
	case sc.problem.judged:
		return "passes to settle"
	}
	return sc.problem.lossTitle()
}

func (m Standing) rankText() string {
	if b := m.finalist.basis; b == byNothing || b == notYetRun && m.Outcome != Pending {
		return none
	}
	return strconv.Itoa(m.Rank)
}

// valueText says what there is in place of a value that is missing.
func (m Standing) valueText() string {
	switch b := m.finalist.basis; {
	case b == notYetRun && m.Outcome != Pending:
		return string(m.Outcome)
	case b == notYetRun:
		return "not yet run"
	case b == allDiverged:
		return "diverged"
	case m.Outcome == Untrained && m.Measure == passesToSettle:
		return string(Untrained)
	case m.Measure == iterationsToSettle && b == byIterations:
		return m.Value.text(3, " iterations")
	case m.Measure != passesToSettle:
		return m.Value.text(4, "")
	case b == byError:
		return "no: gap " + digits(float64(m.FinalGap), 2)
	}
	return m.Value.text(3, "")
}

func (m Standing) seedsText(countConverged bool) string {
	switch {
	case m.Seeds == 0:
		return none
	case m.finalist.chosen.deterministic():
		return "exact"
	case countConverged:
		return fmt.Sprintf("%d/%d", m.Converged, m.Seeds)
	}
	return strconv.Itoa(m.Seeds)
}

func (m Margin) text() string {
	switch {
	case !m.Factor.Finite():
		return none
	case m.Open:
		return "≥" + roughly(float64(m.Factor)) + "×"
	}
	return roughly(float64(m.Factor)) + "×"
}

func (b Bound) text(f *family, mark string) string {
	if !b.Eta.Finite() {
		return none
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

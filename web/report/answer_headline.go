package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tracker/web/report/lists"
	"tracker/web/report/num"
)

func (sc *scope) headline(answer *Answer) string {
	if !slices.ContainsFunc(answer.Methods, MethodResult.ended) {
		return "No run has ended yet."
	}
	first := answer.Methods[0]
	leaders := lists.Filter(answer.Methods, func(m MethodResult) bool { return m.Rank == 1 })
	switch b := first.ranked.basis; {
	case b == allDiverged:
		return "Every setting diverged."
	case sc.problem.network() && !slices.ContainsFunc(answer.Methods, MethodResult.stable):
		return "No method trains the network: none ends below both its start and a constant prediction."
	case b == byNothing:
		return "No run logged a score or a loss, so none is called best or stable. Choose a series to rank by."
	case b == byScore || !sc.problem.hasGap:
		return sc.headlineOnMetric(leaders)
	case b == byError:
		return headlineOnGap(answer, leaders)
	}
	converging := lists.Filter(leaders, func(m MethodResult) bool { return m.ranked.basis.converges() })
	return headlineOnCost(answer, leaders, converging) + unsettledLeaders(leaders[len(converging):])
}

// unsettledLeaders names the rest of the first rank, so that the headline accounts for all of it.
func unsettledLeaders(methods []MethodResult) string {
	switch len(methods) {
	case 0:
		return ""
	case 1:
		return " " + methods[0].Label + " shares the rank, though too few of its seeds settle."
	}
	return " " + listMethods(methods) + " share the rank, though too few of their seeds settle."
}

func (sc *scope) headlineOnMetric(leaders []MethodResult) string {
	first := leaders[0]
	end := Lowest
	if sc.problem.hasScores && sc.problem.rankMetric.highest {
		end = Highest
	}
	measure := sc.measureTitle()
	if by := sc.problem.rankMetric; sc.problem.hasScores && by.at != Last {
		measure = metricTitle(by.metric) + " at any step"
	}
	if len(leaders) == 1 {
		return fmt.Sprintf("%s has the %s %s, %s.", first.withSetting(), end, measure, first.Value.Text(4, ""))
	}
	return fmt.Sprintf("%s in %s. %s has the %s, %s.",
		areLevel(leaders), sc.measureTitle(), first.withSetting(), end, first.Value.Text(4, ""))
}

func headlineOnGap(answer *Answer, leaders []MethodResult) string {
	opening := "No method converges."
	first := leaders[0]
	if slices.ContainsFunc(answer.Methods, func(m MethodResult) bool { return m.ranked.basis.converges() }) {
		opening = "No method that is charged for its passes converges."
	}
	gap := first.ranked.estimate.Text(2, "")
	if len(leaders) == 1 {
		return fmt.Sprintf("%s %s comes closest, with a relative gap of %s.", opening, first.withSetting(), gap)
	}
	return fmt.Sprintf("%s %s in their final relative gap, which for %s is %s.",
		opening, areLevel(leaders), first.Label, gap)
}

func headlineOnCost(answer *Answer, leaders, converging []MethodResult) string {
	first := converging[0]
	last := converging[len(converging)-1]
	unit := Passes
	if first.Measure == iterationsToSettle {
		unit = Iterations
	}
	ahead := last.SpeedUp.Value > 1 &&
		!slices.ContainsFunc(leaders, func(m MethodResult) bool { return m.Label == answer.Baseline })
	if len(converging) == 1 {
		text := fmt.Sprintf("%s settles in %s", first.withSetting(), first.Value.Text(3, " "+unit))
		if ahead {
			text += fmt.Sprintf(", %s as fast as %s", first.SpeedUp.Text(2, " times"), answer.Baseline)
		}
		return text + "."
	}
	level := areLevel(converging)
	if last.ranked.shownWorse(first.ranked) {
		level = listMethods(converging) + " share the first rank"
	}
	if !answer.Confirmed {
		level += ", as far as the seeds can tell"
	}
	text := fmt.Sprintf("%s: they settle in %s %s", level, num.Between(first.Value.Value, last.Value.Value, 3), unit)
	if ahead {
		text += fmt.Sprintf(", %s times as fast as %s",
			num.Between(last.SpeedUp.Value, first.SpeedUp.Value, 2), answer.Baseline)
	}
	return text + "."
}

func (m MethodResult) withSetting() string {
	if m.Setting == "" {
		return m.Label
	}
	return m.Label + " at " + m.Setting
}

func areLevel(methods []MethodResult) string { return listMethods(methods) + " are level" }

// listMethods names a few methods in a sentence.
func listMethods(methods []MethodResult) string {
	const most = 5
	names := lists.Map(methods, func(m MethodResult) string { return m.Label })
	if len(names) > most {
		names = append(names[:most-1], english.Plural(len(names)-most+1, "other", ""))
	}
	return english.WordSeries(names, "and")
}

// forgiveness names the methods that converge at the greatest share of their settings.
func (a *Answer) forgiveness() string {
	methods := lists.Filter(a.Methods, func(m MethodResult) bool {
		return m.ShareConverged > 0 && m.ranked.ended > 1 && !solvesExactly(m.ranked.known)
	})
	if len(methods) == 0 || len(a.Methods) == 1 {
		return ""
	}
	slices.SortStableFunc(methods, func(a, b MethodResult) int {
		return compareValues(numberValue(float64(b.ShareConverged)), numberValue(float64(a.ShareConverged)))
	})
	methods = lists.Filter(methods, func(m MethodResult) bool {
		return levelRatio*m.ShareConverged >= methods[0].ShareConverged
	})
	most := num.Percent(methods[0].ShareConverged)
	least := num.Percent(methods[len(methods)-1].ShareConverged)
	if len(methods) == 1 {
		return fmt.Sprintf("%s is the most forgiving: %s of its settings converge.", methods[0].Label, most)
	}
	return fmt.Sprintf("%s are the most forgiving: %s of their settings converge.",
		listMethods(methods), strings.Join(slices.Compact([]string{least, most}), " to "))
}

// Evidence is the verdict with its grounds.
func (a *Answer) Evidence() string { return a.Verdict + a.Grounds }

// evidence says whether an answer is confirmed, and goes on to say which seeds it rests on.
func (sc *scope) evidence(answer *Answer) (verdict, grounds string) {
	p := sc.problem
	random := lists.Filter(answer.Methods, func(m MethodResult) bool {
		return m.ranked.chosen.rankable() && !m.ranked.chosen.deterministic()
	})
	if len(random) == 0 {
		return "", ""
	}
	counts := lists.Map(random, func(m MethodResult) int { return m.Seeds })
	seeds := num.Between(num.Number(slices.Min(counts)), num.Number(slices.Max(counts)), 9) +
		" " + english.PluralWord(slices.Max(counts), "seed", "")
	unconfirmed := lists.Filter(random, func(m MethodResult) bool { return !m.Confirmed })
	verdict = "Not confirmed"
	switch {
	case p.pending > 0:
		grounds = ", since the grid has not ended"
	case p.confirming > 0:
		verdict += " yet"
	case answer.Confirmed:
		return "Confirmed",
			": each setting was chosen first, and then scored on " + seeds + " that played no part in the choice."
	case len(unconfirmed) < len(random):
		return verdict, " for " + listMethods(unconfirmed) +
			": those numbers come from the seeds that chose the setting, so luck may flatter them."
	}
	if slices.Max(counts) == 1 {
		return verdict, grounds + ": one seed gives no interval, and cannot tell methods apart."
	}
	return verdict, grounds + ": the numbers come from the " + seeds +
		" that chose each setting, so luck may flatter them."
}

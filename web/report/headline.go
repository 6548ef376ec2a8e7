package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

func (sc *scope) headline(answer *Answer) string {
	if !slices.ContainsFunc(answer.Methods, Standing.ended) {
		return "No run has ended yet."
	}
	first := answer.Methods[0]
	leaders := filtered(answer.Methods, func(m Standing) bool { return m.Rank == 1 })
	switch b := first.finalist.basis; {
	case b == allDiverged:
		return "Every setting diverged."
	case !slices.ContainsFunc(answer.Methods, func(m Standing) bool { return m.Outcome == Converged || m.Outcome == Stable }) &&
		sc.problem.network():
		return "No method trains the network: none ends below both its start and a constant prediction."
	case b == byNothing:
		return "No run logged a score or a loss, so none is called best or stable. Choose a series to rank by."
	case b == byScore || !sc.problem.judged:
		return sc.headlineOnMetric(leaders)
	case b == byError:
		return headlineOnGap(answer, leaders)
	}
	return headlineOnCost(answer, leaders)
}

func (sc *scope) headlineOnMetric(leaders []Standing) string {
	first, end := leaders[0], Lowest
	if sc.problem.scored && sc.problem.decider.highest {
		end = Highest
	}
	measure := sc.measureTitle()
	if by := sc.problem.decider; sc.problem.scored && by.at != Last {
		measure = metricTitle(by.metric) + " at any step"
	}
	if len(leaders) == 1 {
		return fmt.Sprintf("%s has the %s %s, %s.", first.who(), end, measure, first.Value.text(4, ""))
	}
	return fmt.Sprintf("%s in %s. %s has the %s, %s.", areLevel(leaders), sc.measureTitle(), first.who(), end, first.Value.text(4, ""))
}

func headlineOnGap(answer *Answer, leaders []Standing) string {
	opening, first := "No method converges.", leaders[0]
	if slices.ContainsFunc(answer.Methods, func(m Standing) bool { return m.finalist.basis.converges() }) {
		opening = "No method that is charged for its passes converges."
	}
	gap := first.finalist.estimate.text(2, "")
	if len(leaders) == 1 {
		return fmt.Sprintf("%s %s comes closest, with a relative gap of %s.", opening, first.who(), gap)
	}
	return fmt.Sprintf("%s %s in their final relative gap, which for %s is %s.", opening, areLevel(leaders), first.Label, gap)
}

func headlineOnCost(answer *Answer, leaders []Standing) string {
	converging := filtered(leaders, func(m Standing) bool { return m.finalist.basis.converges() })
	first, last, unit := converging[0], converging[len(converging)-1], Passes
	if first.Measure == iterationsToSettle {
		unit = Iterations
	}
	ahead := last.SpeedUp.Value > 1 && !slices.ContainsFunc(leaders, func(m Standing) bool { return m.Label == answer.Baseline })
	if len(converging) == 1 {
		text := fmt.Sprintf("%s settles in %s", first.who(), first.Value.text(3, " "+unit))
		if ahead {
			text += fmt.Sprintf(", %s as fast as %s", first.SpeedUp.text(2, " times"), answer.Baseline)
		}
		return text + "."
	}
	level := areLevel(converging)
	if !answer.Confirmed {
		level += ", as far as the seeds can tell"
	}
	text := fmt.Sprintf("%s: they settle in %s %s", level, between(first.Value.Value, last.Value.Value, 3), unit)
	if ahead {
		text += fmt.Sprintf(", %s times as fast as %s", between(last.SpeedUp.Value, first.SpeedUp.Value, 2), answer.Baseline)
	}
	return text + "."
}

func (m Standing) who() string {
	if m.Setting == "" {
		return m.Label
	}
	return m.Label + " at " + m.Setting
}

func areLevel(methods []Standing) string { return listed(methods) + " are level" }

// listed names a few methods in a sentence.
func listed(methods []Standing) string {
	const most = 5
	names := mapped(methods, func(m Standing) string { return m.Label })
	if len(names) > most {
		names = append(names[:most-1], english.Plural(len(names)-most+1, "other", ""))
	}
	return english.WordSeries(names, "and")
}

func between(low, high Number, count int) string {
	return strings.Join(slices.Compact([]string{digits(float64(low), count), digits(float64(high), count)}), " to ")
}

// text writes an estimate to so many digits: "15.2 passes (14–16.4)".
func (e Estimate) text(count int, unit string) string {
	if !e.Value.Finite() {
		return none
	}
	value, low, high := digits(float64(e.Value), count), digits(float64(e.Low), count), digits(float64(e.High), count)
	if low == high && e.Low < e.High && count < 6 {
		return e.text(count+1, unit)
	}
	if low == high {
		return map[bool]string{true: "1 pass", false: value + unit}[value+unit == "1 passes"]
	}
	dash := "–"
	if e.Low < 0 || strings.Contains(low+high, "e") {
		dash = " to "
	}
	return value + unit + " (" + low + dash + high + ")"
}

// forgiveness names the methods that converge at the greatest share of their settings.
func (a *Answer) forgiveness() string {
	methods := filtered(a.Methods, func(m Standing) bool {
		return m.ShareConverged > 0 && m.finalist.ended > 1 && !solvesExactly(m.finalist.known)
	})
	if len(methods) == 0 || len(a.Methods) == 1 {
		return ""
	}
	slices.SortStableFunc(methods, func(a, b Standing) int {
		return compareValues(number(float64(b.ShareConverged)), number(float64(a.ShareConverged)))
	})
	methods = filtered(methods, func(m Standing) bool { return levelRatio*m.ShareConverged >= methods[0].ShareConverged })
	most, least := percent(methods[0].ShareConverged), percent(methods[len(methods)-1].ShareConverged)
	if len(methods) == 1 {
		return fmt.Sprintf("%s is the most forgiving: %s of its settings converge.", methods[0].Label, most)
	}
	return fmt.Sprintf("%s are the most forgiving: %s of their settings converge.", listed(methods), strings.Join(slices.Compact([]string{least, most}), " to "))
}

func percent(share Number) string {
	switch {
	case !share.Finite():
		return none
	case share > 0 && share < 0.01:
		return digits(100*float64(share), 1) + "%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// evidence says which seeds an answer rests on.
func (sc *scope) evidence(answer *Answer) string {
	p := sc.problem
	random := filtered(answer.Methods, func(m Standing) bool { return m.finalist.chosen.ranked() && !m.finalist.chosen.deterministic() })
	if len(random) == 0 {
		return ""
	}
	counts := mapped(random, func(m Standing) int { return m.Seeds })
	seeds := between(Number(slices.Min(counts)), Number(slices.Max(counts)), 9) + " " + english.PluralWord(slices.Max(counts), "seed", "")
	unconfirmed := filtered(random, func(m Standing) bool { return !m.Confirmed })
	why := ""
	switch {
	case p.pending > 0:
		why = ", since the grid has not ended"
	case p.confirming > 0:
		why = " yet"
	case answer.Confirmed:
		return "Confirmed: each setting was chosen first, and then scored on " + seeds + " that played no part in the choice."
	case len(unconfirmed) < len(random):
		return "Not confirmed for " + listed(unconfirmed) + ": those numbers come from the seeds that chose the setting, so luck may flatter them."
	}
	if slices.Max(counts) == 1 {
		return "Not confirmed" + why + ": one seed gives no interval, and cannot tell methods apart."
	}
	return "Not confirmed" + why + ": the numbers come from the " + seeds + " that chose each setting, so luck may flatter them."
}

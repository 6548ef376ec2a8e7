package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// warnings is what a reader should know before acting on an answer.
func (sc *scope) warnings(answer *Answer) (warnings []string) {
	p := sc.problem
	warn := func(applies bool, format string, args ...any) {
		if applies {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	who := func(is func(MethodResult) bool) []string {
		return lists.Map(lists.Filter(answer.Methods, is), func(m MethodResult) string { return m.Label })
	}
	ended := who(MethodResult.ended)
	ranked := who(func(m MethodResult) bool { return m.ranked.chosen.rankable() })
	converging := who(func(m MethodResult) bool { return m.ranked.basis.converges() })
	measurable := p.hasGap && p.record.Within(0, sc.tolerance())

	warn(p.pending > 0, "The ranking may change: it lacks %s still to end.", english.Plural(p.pending, "run", ""))
	warn(p.unfinished.Total() > 0, "The ranking leaves out %s: %s.",
		english.Plural(p.unfinished.Total(), "unfinished run", ""), p.unfinished)
	warn(sc.experiment.metric != "" && !p.hasScores && len(ended) > 0, "No run on this problem has a value of %s.",
		sc.experiment.metric)
	uphill := len(converging) == 0 && len(who(func(m MethodResult) bool { return m.ranked.onlyNegativeEtas() })) > 0
	warn(uphill, "Every η is negative, so the steps go uphill. A range's ends are the values themselves, "+
		"as in log = [1e-4, 0.1], and not their exponents.")
	diverged := who(func(m MethodResult) bool { return m.Outcome == Diverged })
	warn(len(ended) > 0 && len(diverged) == len(ended) && !uphill,
		"No setting converged, and all diverged: try smaller values of η.")
	warn(len(ranked) > 0 && len(converging) == 0 && measurable && !p.hasScores && !uphill,
		"No method converges, so the ranking is by final gap: raise the budget or the tolerance.")
	warn(p.hasGap && answer.Tolerance.Finite() && !measurable,
		"The optimum is not known well enough for this tolerance, so no run is called converged.")
	warn(sc.Baseline != "" && !strings.HasPrefix(answer.Baseline+" ", sc.Baseline+" "),
		"%s cannot be the baseline: %s.", sc.Baseline, sc.whyNoBaseline())

	untrained := who(func(m MethodResult) bool { return m.Outcome == Untrained })
	warn(len(untrained) > 0, "Even at its best setting, the model did not learn under %s.", lists.Brief(untrained))
	unmoved := who(func(m MethodResult) bool { return m.ranked.ignoresEta() && len(m.ranked.values[etaName]) > 1 })
	warn(len(unmoved) > 0, "The rule of %s never uses eta, so its runs are the same at every η.", lists.Brief(unmoved))
	brink := who(func(m MethodResult) bool { return m.Margin.Factor == 1 && m.Margin.Beyond == Diverged })
	warn(len(brink) > 0, "The next η up diverges for %s.", lists.Brief(brink))
	var edges []string
	for _, m := range answer.Methods {
		for _, edge := range m.Warnings {
			edges = lists.Include(edges, edge)
		}
	}
	for _, edge := range edges {
		warn(true, "%s for %s: a wider range may do better.",
			edge, lists.Brief(who(func(m MethodResult) bool { return slices.Contains(m.Warnings, edge) })))
	}
	warnings = append(warnings, p.whyNoGap...)
	warn(measurable && !p.network() && !p.record.Certified,
		"The optimum could not be certified: F* may be too high by up to %s.", num.Digits(p.gapBound(), 2))
	warn(p.hasGap && p.record.InitialGap <= 0, "The starting point is already optimal, so the relative gap divides by 1.")
	return warnings
}

func (m *rankedMethod) onlyNegativeEtas() bool {
	etas := m.values[etaName]
	return len(etas) > 0 && !slices.ContainsFunc(etas, func(v value) bool { return v.number >= 0 })
}

func (m *rankedMethod) ignoresEta() bool { return m.known != nil && !m.known.UsesEta() }

func (p *problemRuns) gapBound() float64 {
	if p.record == nil {
		return num.Infinity
	}
	return p.record.GapBound
}

func (sc *scope) whyNoBaseline() string {
	switch i := indexOfMethod(sc.methods, sc.Baseline); {
	case i < 0 && indexOfMethod(sc.problem.methods, sc.Baseline) >= 0:
		return "it is not among the chosen methods"
	case i < 0:
		return "it did not run on this problem"
	case sc.problem.hasScores:
		return "speed-ups go with a ranking by passes"
	case solvesExactly(sc.methods[i].known):
		return "it is not charged for its passes"
	}
	return "it does not converge"
}

const exactSolveNote = "An exact solve on all the data is charged as one pass, however long it takes"

// notes says how to read the table.
func (sc *scope) notes(answer *Answer) (notes []string) {
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	has := func(title string) bool { return slices.Contains(answer.Table.Header, title) }
	some := func(is func(MethodResult) bool) bool { return slices.ContainsFunc(answer.Methods, is) }
	settles := answer.Measure == passesToSettle
	note(settles, "A run settles once its relative gap stays within "+
		answer.Tolerance.String()+"; seeds counts the runs that do.")
	note(true, "Values are medians, with 95% intervals. Methods that the seeds cannot tell apart share a rank.")
	notes = append(notes, answer.chainedRanks()...)
	note(has("speed-up"), "Speed-ups are over "+answer.Baseline+", seed by seed.")
	note(has("margin"), "margin is the factor by which η can grow on the grid with every seed still stable.")
	note(has("converge"), "converge is the share of a method's settings that do.")
	note(some(func(m MethodResult) bool { return m.Margin.Open || m.LargestStable.Open }),
		"≥ marks an end that is only the grid's edge.")
	note(settles && some(func(m MethodResult) bool { return solvesExactly(m.ranked.known) }),
		exactSolveNote+", so such methods are listed last.")
	note(sc.problem.hasGap && sc.problem.record.Case == record.Infimum,
		"The problem has no minimiser, so gaps are measured against the infimum.")
	note(sc.problem.network() && sc.problem.hasGap,
		"No optimum is known, so a gap is from the least possible loss, relative to the run's own start.")
	note(sc.problem.network() && sc.problem.perL, "L is an estimate at the start, and may grow as the network learns.")
	return notes
}

// chainedRanks tells of each rank whose two ends the seeds do tell apart.
func (a *Answer) chainedRanks() (notes []string) {
	for i, first := range a.Methods {
		if first.Rank != i+1 {
			continue
		}
		level := lists.Filter(a.Methods, func(m MethodResult) bool { return m.Rank == first.Rank })
		if last := level[len(level)-1]; len(level) > 2 && last.ranked.shownWorse(first.ranked) {
			notes = append(notes, fmt.Sprintf(
				"%s is shown to beat %s. They share rank %d only through the methods between them.",
				first.Label, last.Label, first.Rank))
		}
	}
	return notes
}

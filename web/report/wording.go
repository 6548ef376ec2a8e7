package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tracker/runner/record"
)

func (sc *scope) headline(finalists []finalist, answer *Answer) string {
	if len(finalists) == 0 || !slices.ContainsFunc(finalists, func(f finalist) bool { return f.best.outcome != Pending }) {
		return "No run has ended yet."
	}
	s, standing := finalists[0].best, answer.Methods[0]
	who := standing.Label
	if standing.Setting != "" {
		who += " at " + standing.Setting
	}
	switch class, _ := s.merit(sc.Rank); {
	case !s.ranked():
		return "Every setting diverged."
	case class == 0:
		return fmt.Sprintf("%s has the lowest test loss, %s.", who, digits(s.testLoss, 4))
	case !finite(s.finalError()) && s.outcome != Converged:
		return "No run has a final value to rank it by."
	case !sc.problem.judged:
		return fmt.Sprintf("%s has the lowest final loss, %s.", who, digits(s.loss, 4))
	case s.outcome != Converged && slices.ContainsFunc(finalists, func(f finalist) bool { return f.best.outcome == Converged }):
		return fmt.Sprintf("Only exact solves converge. Of the rest, %s comes closest, with a relative gap of %s.", who, Number(s.gap))
	case s.outcome != Converged:
		return fmt.Sprintf("%s comes closest, with a relative gap of %s, and does not converge.", who, Number(s.gap))
	case !finite(s.passes):
		return fmt.Sprintf("%s reaches the tolerance in %s iterations.", who, standing.Iterations)
	case standing.SpeedUp > 1:
		return fmt.Sprintf("%s reaches the tolerance in %s, %s times as fast as %s.", who, passesText(s.passes), standing.SpeedUp, answer.Baseline)
	}
	return fmt.Sprintf("%s reaches the tolerance in %s.", who, passesText(s.passes))
}

func passesText(passes float64) string {
	if passes == 1 {
		return "1 pass"
	}
	return digits(passes, 3) + " passes"
}

func (sc *scope) table(finalists []finalist, answer *Answer) Table {
	judged := sc.problem.judged
	columns := []struct {
		title string
		shown bool
		cell  func(Standing, *setting) string
	}{
		{"method", true, func(m Standing, _ *setting) string { return m.Label }},
		{"best setting", true, func(m Standing, s *setting) string { return settingCell(m, s) }},
		{"passes to tolerance", judged, func(m Standing, s *setting) string {
			if s.outcome == Converged && !m.Passes.Finite() {
				return m.Iterations.String() + " iterations"
			}
			return m.Passes.String()
		}},
		{"speed-up", answer.Baseline != "", func(m Standing, _ *setting) string {
			if !m.SpeedUp.Finite() {
				return none
			}
			return m.SpeedUp.String() + "×"
		}},
		{"final relative gap", judged, func(m Standing, _ *setting) string { return m.FinalGap.String() }},
		{"final loss", !judged, func(m Standing, _ *setting) string { return digits(float64(m.FinalGap), 5) }},
		{"test loss", sc.problem.tested, func(m Standing, _ *setting) string { return digits(float64(m.TestLoss), 5) }},
		{"largest stable η", true, func(m Standing, s *setting) string { return m.LargestStable.text(s, "≥ ") }},
		{"η that converges", judged, func(m Standing, s *setting) string {
			return cmp.Or(strings.Join(mapped(m.Converging, func(i Interval) string { return i.text(s) }), ", "), none)
		}},
	}
	table := Table{Rows: make([][]string, len(finalists))}
	for _, column := range columns {
		if column.shown {
			table.Header = append(table.Header, column.title)
			for i, f := range finalists {
				table.Rows[i] = append(table.Rows[i], column.cell(answer.Methods[i], f.best))
			}
		}
	}
	return table
}

func settingCell(m Standing, s *setting) string {
	switch {
	case s.outcome == Pending:
		return "not yet run"
	case s.outcome == Diverged:
		return "every setting diverged"
	case s.diverged > 0:
		return strings.TrimSpace(m.Setting + " (" + s.divergedText() + ")")
	}
	return cmp.Or(m.Setting, none)
}

func (s *setting) divergedText() string {
	if s.ended == 1 {
		return "diverged"
	}
	return fmt.Sprintf("%d of %d seeds diverged", s.diverged, s.ended)
}

func (b Bound) text(s *setting, mark string) string {
	if !b.Eta.Finite() {
		return none
	}
	if !b.Open {
		mark = ""
	}
	return mark + s.etaText(float64(b.Eta))
}

func (i Interval) text(s *setting) string {
	if i.Low.Eta == i.High.Eta && !i.Low.Open && !i.High.Open {
		return i.Low.text(s, "")
	}
	return i.Low.text(s, "≤ ") + " to " + i.High.text(s, "≥ ")
}

func (sc *scope) warnings(finalists []finalist, answer *Answer) (warnings []string) {
	p := sc.problem
	if p.pending > 0 {
		warnings = append(warnings, fmt.Sprintf("The ranking may change: it lacks %s still to end.", english.Plural(p.pending, "run", "")))
	}
	ended := filtered(finalists, func(f finalist) bool { return f.best.outcome != Pending })
	converged := func(f finalist) bool {
		return slices.ContainsFunc(f.settings, func(s *setting) bool { return s.outcome == Converged })
	}
	switch {
	case len(ended) == 0:
	case !slices.ContainsFunc(ended, func(f finalist) bool { return f.best.ranked() }):
		warnings = append(warnings, "No setting converged, and all diverged: try smaller values of η.")
	case p.judged && !slices.ContainsFunc(ended, converged) && sc.Rank != RankByTestLoss:
		warnings = append(warnings, "No setting converged, so the ranking is by final gap: raise the budget or the tolerance.")
	}
	if sc.Baseline != "" && !strings.HasPrefix(answer.Baseline+" ", sc.Baseline+" ") {
		warnings = append(warnings, sc.Baseline+" cannot be the baseline: it has no passes to tolerance to compare with.")
	}
	var edges []string
	for _, m := range answer.Methods {
		for _, edge := range m.Warnings {
			edges = include(edges, edge)
		}
	}
	for _, edge := range edges {
		who := mapped(filtered(answer.Methods, func(m Standing) bool { return slices.Contains(m.Warnings, edge) }),
			func(m Standing) string { return m.Label })
		warnings = append(warnings, edge+" for "+some(who)+": a wider range may do better.")
	}
	var reasons []string
	for _, f := range p.families {
		if f.whyNoGap != "" {
			reasons = include(reasons, f.whyNoGap)
		}
	}
	warnings = append(warnings, reasons...)
	if p.judged && !p.record.Certified {
		warnings = append(warnings, "The optimum could not be certified, so small gaps may be wrong.")
	}
	if p.judged && !(p.record.InitialGap > 0) {
		warnings = append(warnings, "The starting point is already optimal, so the relative gap divides by 1.")
	}
	return warnings
}

const exactSolveNote = "An exact solve on all the data is charged as one pass, however long it takes"

func (sc *scope) notes(finalists []finalist, answer *Answer) (notes []string) {
	if answer.Baseline != "" {
		notes = append(notes, "Speed-ups compare passes with "+answer.Baseline+" at its best.")
	}
	if slices.ContainsFunc(finalists, func(f finalist) bool { return solvesExactly(f.known) }) {
		notes = append(notes, exactSolveNote+", so such methods have no speed-up.")
	}
	if slices.ContainsFunc(swept(sc.entrants...), func(name string) bool { return name != etaName }) {
		notes = append(notes, "The ranges of η hold the other parameters at the best setting.")
	}
	if slices.ContainsFunc(answer.Methods, func(m Standing) bool {
		return m.LargestStable.Open || slices.ContainsFunc(m.Converging, func(i Interval) bool { return i.Low.Open || i.High.Open })
	}) {
		notes = append(notes, "≤ and ≥ mark an open end: it is only the grid's edge.")
	}
	if sc.problem.judged && sc.problem.record.Case == record.Infimum {
		notes = append(notes, "The problem has no minimiser, so gaps are measured against the infimum.")
	}
	return notes
}

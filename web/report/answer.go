package report

import (
	"cmp"
	"context"
	"slices"

	"tracker/runner/record"
)

// The ways to rank.
const (
	RankBySpeed    = "speed"
	RankByTestLoss = record.TestLoss
)

// Table is text ready to print.
type Table struct {
	Header []string
	Rows   [][]string
}

// Answer ranks the methods on one problem.
type Answer struct {
	Problem  string
	Headline string     // one sentence
	Baseline string     // the label of the method that speed-ups compare with; "" if there is none
	Methods  []Standing // best first
	Table    Table      // a row for each of Methods
	Warnings []string
	Notes    []string // how to read the table
}

// Standing is one method at its best.
type Standing struct {
	Method, Label, Colour string
	Pin                   Pin
	Setting               string // "η = 0.1, β = 0.9"
	Eta, Beta             Number
	Outcome               State
	Seeds, Diverged       int

	Passes, Iterations Number // to tolerance
	FinalGap           Number // relative; the final loss where there is no known optimum
	TestLoss           Number
	SpeedUp            Number

	// These two hold with every other parameter at the best setting's value.
	LargestStable Bound
	Converging    []Interval

	Warnings []string // also in the Answer's
}

// Bound is a value of η. It is open if it is only the grid's edge.
type Bound struct {
	Eta  Number
	Open bool
}

// Interval is a stretch of neighbouring values of η.
type Interval struct{ Low, High Bound }

// Answers ranks the methods on the view's problem, or on each problem if it names none.
func (r *Report) Answers(ctx context.Context, view View) ([]Answer, error) {
	sc, err := r.scope(ctx, view)
	if err != nil {
		return nil, err
	}
	if view.Problem != "" || len(sc.experiment.problems) == 0 {
		return []Answer{sc.answer()}, nil
	}
	return mapped(sc.experiment.problems, func(p *contest) Answer { return sc.experiment.scope(view, p).answer() }), nil
}

// finalist is an entrant with its best setting.
type finalist struct {
	*entrant
	best *setting
}

// timed reports whether the finalist has a cost that speed-ups can compare.
func (f finalist) timed() bool {
	return f.best.outcome == Converged && finite(f.best.passes) && !solvesExactly(f.known)
}

// finalists ranks the entrants. Exact solves go last in a race for passes, which they do not pay for.
func (sc *scope) finalists() []finalist {
	finalists := mapped(sc.entrants, func(m *entrant) finalist { return finalist{m, best(m.settings, sc.Rank)} })
	tier := func(f finalist) int {
		switch {
		case !f.best.ranked():
			return 2
		case solvesExactly(f.known) && sc.Rank != RankByTestLoss:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(finalists, func(a, b finalist) int {
		return cmp.Or(cmp.Compare(tier(a), tier(b)), compareMerit(a.best, b.best, sc.Rank))
	})
	return finalists
}

// baseline is the view's choice; else sgd or gd, if it converged; else the slowest method that did.
func (sc *scope) baseline(finalists []finalist) (base finalist, found bool) {
	timed := filtered(finalists, finalist.timed)
	for _, name := range []string{sc.Baseline, "sgd", "gd"} {
		if i := named(mapped(timed, func(f finalist) *entrant { return f.entrant }), name); i >= 0 {
			return timed[i], true
		}
	}
	if len(timed) == 0 {
		return base, false
	}
	return slices.MaxFunc(timed, func(a, b finalist) int { return cmp.Compare(a.best.passes, b.best.passes) }), true
}

func (sc *scope) answer() Answer {
	finalists := sc.finalists()
	answer := Answer{Problem: sc.problem.name}
	base, hasBase := sc.baseline(finalists)
	if hasBase {
		answer.Baseline = base.label
	}
	names := sc.problem.notable()
	for _, f := range finalists {
		standing := sc.standing(f, names)
		if hasBase && f.timed() && f.best.passes > 0 {
			standing.SpeedUp = Number(base.best.passes / f.best.passes)
		}
		answer.Methods = append(answer.Methods, standing)
	}
	answer.Headline = sc.headline(finalists, &answer)
	answer.Table = sc.table(finalists, &answer)
	answer.Warnings = sc.warnings(finalists, &answer)
	answer.Notes = sc.notes(finalists, &answer)
	return answer
}

func (sc *scope) standing(f finalist, names []string) Standing {
	s, nothing := f.best, Number(missing)
	standing := Standing{
		Method: f.method, Label: f.label, Colour: MethodColour(f.method), Pin: sc.experiment.pin(s),
		Outcome: s.outcome, Seeds: s.ended, Diverged: s.diverged,
		Eta: nothing, Beta: nothing, Passes: nothing, Iterations: nothing, SpeedUp: nothing,
		FinalGap: Number(s.finalError()), TestLoss: Number(s.testLoss), LargestStable: Bound{Eta: nothing},
	}
	if !s.ranked() {
		return standing
	}
	standing.Setting, standing.Eta, standing.Beta = s.describe(names), Number(s.eta), Number(s.beta)
	if s.outcome == Converged {
		standing.Passes, standing.Iterations = Number(s.passes), Number(s.iterations)
	}
	line := alongEta(s, sc.Rank)
	if stable := intervals(line, (*setting).stable); len(stable) > 0 {
		standing.LargestStable = stable[len(stable)-1].High
	}
	standing.Converging = intervals(line, func(s *setting) bool { return s.outcome == Converged })
	standing.Warnings = f.edges()
	return standing
}

// intervals finds the stretches of a line along η that have a property. An end is open where
// no result lies beyond it.
func intervals(line []*setting, has func(*setting) bool) (found []Interval) {
	bound := func(i, beyond int) Bound {
		return Bound{Number(line[i].eta), beyond < 0 || beyond == len(line) || line[beyond].outcome == Pending}
	}
	for i, s := range line {
		if !has(s) {
			continue
		}
		if i == 0 || !has(line[i-1]) {
			found = append(found, Interval{Low: bound(i, i-1)})
		}
		found[len(found)-1].High = bound(i, i+1)
	}
	return found
}

// edges warns of each parameter whose best value is the last one tried, so that a better may lie beyond.
func (f finalist) edges() (warnings []string) {
	for _, name := range swept(f.entrant) {
		fewest := 3 // two values of another parameter are a comparison, not a search
		if name == etaName || name == betaName {
			fewest = 2
		}
		v := f.best.value(name)
		if !v.numeric || name == Iterations || name == Passes {
			continue
		}
		tried := filtered(distinct(through(f.best, f.settings, name), name), func(v value) bool { return v.numeric })
		atFloor := v.number == 0 || name == "batch" && v.number == 1
		switch {
		case len(tried) < fewest:
		case v == tried[len(tried)-1]:
			warnings = append(warnings, "The best "+symbol(name)+" is the largest on the grid")
		case v == tried[0] && !atFloor:
			warnings = append(warnings, "The best "+symbol(name)+" is the smallest on the grid")
		}
	}
	return warnings
}

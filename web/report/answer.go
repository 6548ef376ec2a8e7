package report

import (
	"context"
	"slices"
)

// Answer ranks the methods on one problem.
type Answer struct {
	Problem     string
	Headline    string     // which method is best, and how sure that is
	Forgiveness string     // which converges at most settings; "" if none does
	Evidence    string     // which seeds the answer rests on
	Confirmed   bool       // every method was scored on seeds that played no part in choosing its setting
	Measure     string     // what is ranked, as Standing.Measure names it
	Tolerance   Number     // NaN where there is none
	Baseline    string     // the label of the method that speed-ups compare with; "" if there is none
	Methods     []Standing // best first
	Table       Table      // a row for each of Methods
	Warnings    []string
	Notes       []string // how to read the table
}

// Standing is one method at its recommended setting.
type Standing struct {
	Method, Label, Colour string
	Rank                  int // from 1; methods that are level share one
	Pin                   Pin
	Setting               string // "η = 0.1, β = 0.9, batch = 10"
	Others                string // that without η and β
	Eta, Beta             Number // as charts show them
	Outcome               State  // on the grid's seeds

	Measure string   // passes_to_settle, or the column or metric that stands in for it
	Value   Estimate // of the measure; missing if that is a cost and the method does not converge
	SpeedUp Estimate
	// The seeds that the estimates rest on.
	Seeds, Converged int
	Confirmed        bool

	FinalGap Number // relative; the final loss where there is no known optimum
	TestLoss Number // on the grid's seeds

	Margin Margin
	// These two hold every other parameter at the setting's value.
	LargestStable Bound
	Converging    []Interval
	// These two are of all the method's settings.
	LargestStableAnywhere Bound
	ShareConverged        Number

	Warnings []string // also in the Answer's

	finalist *finalist
}

// Answers ranks the methods on the view's problem, or on each problem if it names none.
func (r *Report) Answers(ctx context.Context, view View) ([]Answer, error) {
	e, err := r.experiment(ctx, view)
	if err != nil {
		return nil, err
	}
	return e.answers(view)
}

func (e *experiment) answers(view View) ([]Answer, error) {
	sc, err := e.find(view)
	if err != nil {
		return nil, err
	}
	if view.Problem != "" || len(e.problems) == 0 {
		return []Answer{sc.answer()}, nil
	}
	return mapped(e.problems, func(p *contest) Answer { return e.scope(view, p).answer() }), nil
}

func (sc *scope) answer() Answer {
	p, finalists := sc.problem, sc.finalists()
	answer := Answer{Problem: p.name, Confirmed: p.confirmed(), Measure: sc.measure(), Tolerance: Number(sc.tolerance())}
	base := sc.baseline(finalists)
	if base != nil {
		answer.Baseline = base.label
	}
	names := p.notable()
	for _, f := range finalists {
		standing := sc.standing(f, names)
		standing.Confirmed = f.scored || answer.Confirmed && f.basis != notYetRun
		if base != nil && f.timed() && f.estimate.Value > 0 {
			standing.SpeedUp = f.speedUp(base)
		}
		answer.Methods = append(answer.Methods, standing)
	}
	answer.Headline, answer.Forgiveness, answer.Evidence = sc.headline(&answer), answer.forgiveness(), sc.evidence(&answer)
	answer.Table = sc.table(&answer)
	answer.Warnings, answer.Notes = sc.warnings(&answer), sc.notes(&answer)
	return answer
}

// confirmed reports whether the grid has ended, and every method that other seeds could change has been scored on them.
func (p *contest) confirmed() bool {
	return p.pending+p.confirming == 0 && len(p.entrants) > 0 && !slices.ContainsFunc(p.entrants, func(m *entrant) bool {
		return len(m.chosen.scoring) == 0 && !m.chosen.deterministic() && m.chosen.ranked()
	}) && slices.ContainsFunc(p.entrants, func(m *entrant) bool { return m.chosen.ranked() })
}

func (sc *scope) tolerance() float64 {
	if sc.Tolerance != 0 && sc.problem.judged {
		return sc.Tolerance
	}
	return sc.problem.tolerance
}

func (sc *scope) measure() string {
	switch {
	case sc.problem.scored:
		return sc.problem.decider.metric
	case sc.problem.judged:
		return passesToSettle
	}
	return finalObjective
}

func (sc *scope) standing(f *finalist, names []string) Standing {
	s, nothing := f.chosen, Number(missing)
	standing := Standing{
		Method: f.method, Label: f.label, Colour: s.colour(), Rank: f.rank, Pin: sc.experiment.pin(s),
		Eta: nothing, Beta: nothing, Outcome: s.state(),
		Measure: sc.measure(), Value: noEstimate, SpeedUp: noEstimate, Seeds: len(f.samples), Converged: f.successes,
		FinalGap: f.estimateOf(byError).Value, TestLoss: Number(s.testLoss), Margin: Margin{Factor: nothing},
		LargestStable: Bound{Eta: nothing}, LargestStableAnywhere: Bound{Eta: nothing}, ShareConverged: nothing,
		finalist: f,
	}
	if f.ended > 0 && sc.problem.judged {
		standing.ShareConverged = Number(f.converged) / Number(f.ended)
	}
	if !s.ranked() {
		return standing
	}
	switch e := f.estimate; {
	case f.basis == byScore && sc.problem.decider.highest:
		standing.Value = Estimate{-e.Value, -e.High, -e.Low}
	case f.basis == byScore, f.basis == byPasses && !sc.problem.scored, standing.Measure == finalObjective:
		standing.Value = e
	case f.basis == byIterations && !sc.problem.scored:
		standing.Measure, standing.Value = iterationsToSettle, e
	}
	standing.Setting, standing.Others = s.describe(names), s.describeOthers(names)
	standing.Eta, standing.Beta, standing.Margin = Number(s.eta), Number(s.beta), s.margin
	standing.LargestStable, standing.Converging = s.ranges.largestStable, s.ranges.converging
	if f.mostStable != nil {
		standing.LargestStableAnywhere = f.mostStable.ranges.largestStable
	}
	standing.Warnings = f.edges()
	return standing
}

// ended reports whether any of the method's runs has a result.
func (m Standing) ended() bool { return m.finalist.basis != notYetRun }

// edges warns of each parameter whose best value is the last one tried, so that a better may lie beyond.
func (f *finalist) edges() (warnings []string) {
	for _, name := range swept(f.entrant) {
		fewest := 3 // two values of another parameter are a comparison, not a search
		if name == etaName || name == betaName {
			fewest = 2
		}
		v := f.chosen.value(name)
		if !v.numeric || name == Iterations || name == Passes || name == etaName && f.ignoresEta() {
			continue
		}
		tried := filtered(f.values[name], func(v value) bool { return v.numeric })
		if name == etaName {
			tried = f.chosen.ranges.ends
		}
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

package report

import (
	"context"
	"slices"

	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/stats"
	"tracker/web/report/tables"
)

// Answer ranks the methods on one problem.
type Answer struct {
	Problem     string
	Headline    string         // which method is best, and how sure that is
	Forgiveness string         // which converges at most settings; "" if none does
	Verdict     string         // whether it is confirmed, such as "Not confirmed yet"; "" if no method is random
	Grounds     string         // the rest of that sentence: which seeds the answer rests on
	Confirmed   bool           // every method was scored on seeds that played no part in choosing its setting
	Measure     string         // what is ranked, as MethodResult.Measure names it
	Tolerance   num.Number     // NaN where there is none
	Baseline    string         // the label of the method that speed-ups compare with; "" if there is none
	Methods     []MethodResult // best first
	Table       tables.Table   // a row for each of Methods
	Warnings    []string
	Notes       []string // how to read the table
}

// MethodResult is one method at its recommended setting.
type MethodResult struct {
	Method, Label, Colour string
	Rank                  int // from 1; methods that are level share one
	Pin                   Pin
	Setting               string     // "η = 0.1, β = 0.9, batch = 10"
	Others                string     // that without η and β
	Eta, Beta             num.Number // as charts show them
	Outcome               State      // on the grid's seeds

	Measure string         // passes_to_settle, or the column or metric that stands in for it
	Value   stats.Estimate // of the measure; missing if that is a cost and the method does not converge
	SpeedUp stats.Estimate
	// The seeds that the estimates rest on.
	Seeds, Converged int
	Confirmed        bool

	FinalGap num.Number // relative; the final loss where there is no known optimum
	TestLoss num.Number // on the grid's seeds

	Margin Margin
	// These two hold every other parameter at the setting's value.
	LargestStable Bound
	Converging    []Interval
	// These two are of all the method's settings.
	LargestStableAnywhere Bound
	ShareConverged        num.Number

	Warnings []string // also in the Answer's

	ranked *rankedMethod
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
	return lists.Map(e.problems, func(p *problemRuns) Answer { return e.scope(view, p).answer() }), nil
}

func (sc *scope) answer() Answer {
	p := sc.problem
	ranked := sc.rankMethods()
	answer := Answer{
		Problem: p.name, Confirmed: p.confirmed(), Measure: sc.measure(), Tolerance: num.Number(sc.tolerance()),
	}
	base := sc.baseline(ranked)
	if base != nil {
		answer.Baseline = base.label
	}
	names := p.notable()
	for _, m := range ranked {
		result := sc.result(m, names)
		result.Confirmed = m.onFreshSeeds || answer.Confirmed && m.basis != notYetRun
		if base != nil && m.hasCost() && m.estimate.Value > 0 {
			result.SpeedUp = m.speedUp(base)
		}
		answer.Methods = append(answer.Methods, result)
	}
	answer.Headline = sc.headline(&answer)
	answer.Forgiveness = answer.forgiveness()
	answer.Verdict, answer.Grounds = sc.evidence(&answer)
	answer.Table = sc.table(&answer)
	answer.Warnings = sc.warnings(&answer)
	answer.Notes = sc.notes(&answer)
	return answer
}

// confirmed reports whether the grid has ended, and every method that other seeds could change has been scored on them.
func (p *problemRuns) confirmed() bool {
	return p.pending+p.confirming == 0 && len(p.methods) > 0 && !slices.ContainsFunc(p.methods, func(m *methodRuns) bool {
		return len(m.chosen.scoring) == 0 && !m.chosen.deterministic() && m.chosen.rankable()
	}) && slices.ContainsFunc(p.methods, func(m *methodRuns) bool { return m.chosen.rankable() })
}

func (sc *scope) tolerance() float64 {
	if sc.Tolerance != 0 && sc.problem.hasGap {
		return sc.Tolerance
	}
	return sc.problem.tolerance
}

func (sc *scope) measure() string {
	switch {
	case sc.problem.hasScores:
		return sc.problem.rankMetric.metric
	case sc.problem.hasGap:
		return passesToSettle
	}
	return finalObjective
}

func (sc *scope) result(m *rankedMethod, names []string) MethodResult {
	s := m.chosen
	nothing := num.Number(num.Missing)
	result := MethodResult{
		Method: m.method, Label: m.label, Colour: s.colour(), Rank: m.rank, Pin: sc.experiment.pin(s),
		Eta: nothing, Beta: nothing, Outcome: s.state(),
		Measure: sc.measure(), Value: stats.NoEstimate, SpeedUp: stats.NoEstimate,
		Seeds: len(m.samples), Converged: m.successes,
		FinalGap: m.estimateOf(byError).Value, TestLoss: num.Number(s.testLoss), Margin: Margin{Factor: nothing},
		LargestStable: Bound{Eta: nothing}, LargestStableAnywhere: Bound{Eta: nothing}, ShareConverged: nothing,
		ranked: m,
	}
	if m.ended > 0 && sc.problem.hasGap {
		result.ShareConverged = num.Number(m.converged) / num.Number(m.ended)
	}
	if !s.rankable() {
		return result
	}
	switch e := m.estimate; {
	case m.basis == byScore && sc.problem.rankMetric.highest:
		result.Value = stats.Estimate{Value: -e.Value, Low: -e.High, High: -e.Low}
	case m.basis == byScore, m.basis == byPasses && !sc.problem.hasScores, result.Measure == finalObjective:
		result.Value = e
	case m.basis == byIterations && !sc.problem.hasScores:
		result.Measure = iterationsToSettle
		result.Value = e
	}
	result.Setting = s.describe(names)
	result.Others = s.describeOthers(names)
	result.Eta = num.Number(s.eta)
	result.Beta = num.Number(s.beta)
	result.Margin = s.margin
	result.LargestStable = s.ranges.largestStable
	result.Converging = s.ranges.converging
	if m.mostStable != nil {
		result.LargestStableAnywhere = m.mostStable.ranges.largestStable
	}
	result.Warnings = m.edgeWarnings()
	return result
}

func (m MethodResult) stable() bool { return m.Outcome == Converged || m.Outcome == Stable }

// ended reports whether any of the method's runs has a result.
func (m MethodResult) ended() bool { return m.ranked.basis != notYetRun }

// edgeWarnings warns of each parameter whose best value is the last one tried, so that a better may lie beyond.
func (m *rankedMethod) edgeWarnings() (warnings []string) {
	for _, name := range swept(m.methodRuns) {
		fewest := 3 // two values of another parameter are a comparison, not a search
		if name == etaName || name == betaName {
			fewest = 2
		}
		v := m.chosen.value(name)
		if !v.numeric || name == Iterations || name == Passes || name == etaName && m.ignoresEta() {
			continue
		}
		tried := lists.Filter(m.values[name], func(v value) bool { return v.numeric })
		if name == etaName {
			tried = m.chosen.ranges.ends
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

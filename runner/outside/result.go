package outside

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"tracker/runner/record"
)

// Result is a run in the terms of the built-in ones.
type Result struct {
	record.Run // its Problem is zero unless the run could be measured against one
	record.Summary
	Chunks []record.Chunk // a whole series each, by name
}

// Setting is what a run's result depends on beside its own log.
type Setting struct {
	Problem  *record.Problem // the stored one that it names, or nil
	Roles    Roles
	IsParent bool
}

const (
	defaultTolerance = 1e-6
	passesSeries     = "passes"
	// renamed goes before the name of a series or parameter that tracker gives its own meaning.
	renamed = "logged_"
)

// Conclude makes the result of a whole run, whose values are in the order of Sort. Without a gap, its outcome
// is only its own, and Judge has the last word.
func Conclude(run Run, in Setting) Result {
	logged := bySeries(run.Values)
	p := in.Problem
	noGap := ""
	if ProblemName(run.Params) != "" {
		noGap = whyNoGap(p, logged[record.Objective])
		if noGap != "" {
			p = nil
		}
	}
	usual := cmp.Or(run.Tolerance, defaultTolerance)
	if p != nil && p.Case == record.Unknown {
		p = p.StartingAt(gaps(p, logged[record.Objective])[0].Number)
		usual = cmp.Or(run.Tolerance, math.NaN())
	}
	r, tolerance := describe(run.Log, in.Roles, usual, noGap)
	r.Key = run.Key
	r.EtaScaled = math.NaN()
	if loss := LossAmong(slices.Collect(maps.Keys(logged))); loss != "" {
		logged[record.Objective] = logged[loss]
	}
	if p != nil {
		r.Problem = p.Key
		r.Eta, r.EtaScaled = stepSize(r, run.Params, p)
		logged[record.Gap] = gaps(p, logged[record.Objective])
	}
	cost := newClock(p, run.Log, r.Batch, logged)
	result := Result{Run: r, Summary: summarise(logged, cost, tolerance)}
	for _, name := range slices.Sorted(maps.Keys(logged)) {
		result.Chunks = append(result.Chunks, cost.chunk(name, logged[name]))
	}
	switch {
	case in.IsParent:
		result.Summary = withoutResult(result.Summary, record.Parent)
	case !run.Status.Ended():
		result.Summary = withoutResult(result.Summary, record.Running)
	case result.Outcome == record.Diverged:
	case run.Status == Failed:
		result.Summary = withoutResult(result.Summary, record.Failed)
	case run.Status == Killed:
		result.Summary = withoutResult(result.Summary, record.Killed)
	}
	return result
}

// stepSize returns η and η·L. As in a grid, the parameter eta_unit makes the logged η the latter.
func stepSize(r record.Run, labels []Label, p *record.Problem) (eta, scaled float64) {
	l := p.Smoothness
	if r.Batch > 0 && p.Rows > 0 {
		l = p.BatchSmoothness(r.Batch)
	}
	if slices.Contains(labels, Label{"eta_unit", "1/L"}) {
		return r.Eta / l, r.Eta
	}
	return r.Eta, r.Eta * l
}

func bySeries(values []Value) map[string]series {
	logged := map[string]series{}
	for one := range GroupBySeries(values) {
		logged[ShownName(one[0].Series)] = tidy(one)
	}
	return logged
}

// ShownName is the name that a logged series has in results.
func ShownName(series string) string {
	if series == record.Gap || series == record.RelativeGap {
		return renamed + series
	}
	return series
}

// whyNoGap says why an objective cannot be measured against a problem's optimum, or returns "".
func whyNoGap(p *record.Problem, objective series) string {
	switch {
	case p == nil:
		return "no stored problem has this name"
	case objective == nil:
		return "the run logged no objective"
	case !p.Certified || p.Case == record.Infimum:
		return ""
	}
	// An objective that lacks the penalty, say, would otherwise count as converged and win.
	// The margin allows for sums in single precision.
	floor := p.OptimalObjective - 1e-5*math.Abs(p.OptimalObjective) - 1e-7*p.InitialGap
	if !slices.ContainsFunc(objective, notFinite) &&
		slices.ContainsFunc(objective, func(v Value) bool { return v.Number < floor }) {
		return "the objective fell below the problem's optimum, so it is another function"
	}
	return ""
}

func gaps(p *record.Problem, objective series) series {
	gaps := slices.Clone(objective)
	for i, v := range gaps {
		gaps[i].Number = math.Abs(v.Number)
		if finite(v.Number) {
			gaps[i].Number = max(v.Number-p.OptimalObjective, 0)
		}
	}
	return gaps
}

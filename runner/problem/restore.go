package problem

import (
	"context"
	"encoding/json"
	"fmt"

	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// Restore loads a stored problem's data again and gives it the stored solution. One that another numerics version
// stored keeps the meaning that it had then. Restore refuses data that no longer gives the same numbers.
func Restore(ctx context.Context, r record.Problem) (*Problem, error) {
	s := Spec{Name: r.Name, Where: fmt.Sprintf("problem %q", r.Name)}
	if err := json.Unmarshal([]byte(r.Settings), &s); err != nil {
		return nil, fmt.Errorf("%s: reading its settings: %w", s.Where, err)
	}
	p, err := Load(ctx, s)
	if err != nil {
		return nil, err
	}
	if p.Record.GraphHash != r.GraphHash && s.Graph.File != "" {
		return nil, mistake.Errorf("%s: the graph in %s, or the data whose features it joins, "+
			"has changed since the problem was stored",
			s.Where, s.Graph.File)
	}
	if p.Record.DataHash != r.DataHash || p.Record.GraphHash != r.GraphHash {
		return nil, mistake.Errorf("%s: %s", s.Where, s.explainOtherData(r))
	}
	if p.Record.Key != r.Key && p.Classes == 0 {
		p.Baseline = storedBaseline(r)
		p.Data = p.Model.fitted(p.Given, p.Baseline)
	}
	p.Record = r
	return p, nil
}

// Current reports whether this numerics version stored a problem. The record needs its Optimum.
func Current(r record.Problem) bool { return r.Key == keyOf(&r, storedBaseline(r)) }

func storedBaseline(r record.Problem) float64 {
	if len(r.Optimum) == 0 {
		return 0
	}
	return r.Optimum[len(r.Optimum)-1].Baseline
}

func (s Spec) explainOtherData(r record.Problem) string {
	source := "the synthetic data"
	if s.Data != "" {
		source = "the data in " + s.Data
	}
	if s.Test != "" {
		source += " or " + s.Test
	}
	if s.Start != "" {
		source += ", or the start in " + s.Start + ","
	}
	switch {
	case Current(r) || s.Intercept && r.Optimum == nil: // without its baseline, its version cannot be told
		return source + " has changed since the problem was stored"
	case s.Holdout > 0 && s.Model.Classifies():
		return "another version of tracker stored it, and held out other rows than this one, " +
			"which keeps each class's share; run its grid again"
	}
	return "another version of tracker stored it, and either prepared " + source + " in another way or found " +
		"other numbers there; run its grid again"
}

package report

import (
	"slices"

	"tracker/db"
	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// field is a column with the way to read it.
type field struct {
	Column
	of func(*db.Run, *setting) value
}

func numericField(name, title string, of func(*db.Run) float64) field {
	return field{Column{name, title, true}, func(run *db.Run, _ *setting) value { return numberValue(of(run)) }}
}

// fields is the columns that say something about the experiment's runs.
func (e *experiment) fields() []field {
	var methods []*methodRuns
	var names []string
	judged := false
	unjudged := false
	tested := false
	perL := false
	for _, p := range e.problems {
		methods = append(methods, p.methods...)
		judged = judged || p.hasGap
		if p.record != nil { // the others' series get columns under their own names
			unjudged = unjudged || !p.hasGap || p.network()
			tested = tested || p.hasTestLoss
		}
		perL = perL || p.perL
		for _, name := range p.notable() {
			names = lists.Include(names, name)
		}
	}
	fields := []field{
		numericField("id", "run", func(run *db.Run) float64 { return float64(run.ID) }),
		{Column{"problem", "problem", false}, func(_ *db.Run, s *setting) value { return value{word: s.problem.name} }},
		{Column{"method", "method", false}, func(run *db.Run, _ *setting) value { return value{word: run.Method} }},
		{Column{etaName, "η", true}, func(_ *db.Run, s *setting) value { return numberValue(s.eta) }},
		{Column{betaName, "β", true}, func(_ *db.Run, s *setting) value { return numberValue(s.beta) }},
	}
	if perL {
		names = lists.Include(names, etaUnit)
	}
	if slices.ContainsFunc(methods, func(m *methodRuns) bool { return m.implicit == "joint" }) {
		fields = append(fields, field{
			Column{"implicit", "implicit", false}, func(_ *db.Run, s *setting) value { return value{word: s.implicit} },
		})
	}
	results := []field{
		numericField("seed", "seed", func(run *db.Run) float64 {
			if run.Seed == record.NoSeed {
				return num.Missing
			}
			return float64(run.Seed)
		}),
		{Column{"outcome", "outcome", false}, func(run *db.Run, _ *setting) value {
			return value{word: string(outcomeOf(run))}
		}},
	}
	if judged {
		results = append(results,
			numericField(passesToSettle, "passes to settle", func(run *db.Run) float64 { return run.PassesToSettle }),
			numericField(iterationsToSettle, "iterations to settle",
				func(run *db.Run) float64 { return run.IterationsToSettle }),
			numericField("passes_to_tolerance", "passes to tolerance",
				func(run *db.Run) float64 { return run.PassesToTolerance }),
			numericField("iterations_to_tolerance", "iterations to tolerance",
				func(run *db.Run) float64 { return run.IterationsToTolerance }),
			numericField("final_relative_gap", "final relative gap", func(run *db.Run) float64 { return run.FinalRelativeGap }),
			numericField("rate", "rate", func(run *db.Run) float64 { return run.Rate }))
	}
	if unjudged {
		results = append(results,
			numericField("final_objective", "final objective", func(run *db.Run) float64 { return run.FinalObjective }))
	}
	if tested {
		results = append(results,
			numericField("final_test_loss", "final test loss", func(run *db.Run) float64 { return run.FinalTestLoss }))
	}
	for _, name := range names {
		if findField(fields, name) < 0 && findField(results, name) < 0 {
			f := parameterField(name)
			f.Numeric = slices.ContainsFunc(methods, func(m *methodRuns) bool {
				return slices.ContainsFunc(m.values[name], func(v value) bool { return v.numeric })
			})
			fields = append(fields, f)
		}
	}
	return append(fields, results...)
}

func parameterField(name string) field {
	return field{Column{Name: name, Title: name}, func(_ *db.Run, s *setting) value { return s.value(name) }}
}

func findField(fields []field, name string) int {
	return slices.IndexFunc(fields, func(f field) bool { return f.Name == name || f.Title == name })
}

func (f field) text(v value) string {
	switch {
	case v == value{}:
		return num.None
	case f.Name == "id" || f.Name == "seed":
		return v.String()
	case f.Name == "rate":
		return v.label(6)
	}
	return v.label(4)
}

package report

import (
	"tracker/db"
)

// unjudged is a contest of outside runs that have no gap. They may have named their problem.
func unjudged(name string) *contest {
	p := &contest{name: name + " (outside)", divisions: map[divisionKey]*division{}, tolerance: missing}
	if name == "" {
		p.name = "outside runs"
	}
	return p
}

// readOutside takes from an outside family's parameters those that are no choice of its method.
func (f *family) readOutside(run *db.Run) {
	if run.ProblemID == 0 && f.parameters["problem"] != (value{}) {
		f.claims, f.whyNoGap = f.parameters["problem"].String(), f.parameters["no_gap"].word
	}
	for _, name := range []string{"source", "problem", "no_gap"} {
		delete(f.parameters, name)
	}
	// A script may log an eta beside its lr, or a beta beside its momentum.
	for _, name := range []string{etaName, betaName} {
		if v, ok := f.parameters[name]; ok {
			f.parameters["logged_"+name] = v
			delete(f.parameters, name)
		}
	}
}

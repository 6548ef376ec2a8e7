package report

import (
	"encoding/json"
	"fmt"
	"maps"

	"tracker/db"
)

// unjudged is a contest of outside runs that have no gap. They may have named their problem.
func unjudged(name string) *contest {
	if name == "" {
		return &contest{name: "outside runs"}
	}
	return &contest{name: name + " (outside)"}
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

// dropRunNames removes from outside runs' settings the words that only name a run, such as an output
// folder, which would otherwise give each run a heatmap of its own. Such a word differs in every
// run of a method, and the runs differ without it too.
func dropRunNames(runs []db.Run) {
	const fewest = 4
	byMethod := map[string][]*db.Run{}
	for i := range runs {
		if run := &runs[i]; run.External {
			byMethod[run.Method] = append(byMethod[run.Method], run)
		}
	}
	for _, group := range byMethod {
		texts := mapped(group, func(run *db.Run) string { return run.Settings })
		if len(group) < fewest || !allDiffer(texts) {
			continue
		}
		settings := mapped(texts, func(text string) (keys map[string]any) {
			_ = json.Unmarshal([]byte(text), &keys)
			return keys
		})
		for name := range maps.Clone(settings[0]) {
			words := mapped(settings, func(keys map[string]any) string { word, _ := keys[name].(string); return word })
			if name != "problem" && allDiffer(words) {
				for _, keys := range settings {
					delete(keys, name)
				}
			}
		}
		identities := make([]string, len(group))
		for i, run := range group {
			text, _ := json.Marshal(settings[i])
			texts[i] = string(text)
			identities[i] = fmt.Sprintln(run.ProblemID, run.Eta, run.Beta, run.Seed, texts[i])
		}
		if allDiffer(identities) {
			for i, run := range group {
				run.Settings = texts[i]
			}
		}
	}
}

func allDiffer(texts []string) bool {
	seen := map[string]bool{}
	for _, text := range texts {
		if seen[text] {
			return false
		}
		seen[text] = true
	}
	return true
}

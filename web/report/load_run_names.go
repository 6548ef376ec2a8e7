package report

import (
	"encoding/json"
	"maps"

	"tracker/db"
)

// fewestNamed is how many runs it takes to tell a parameter that names runs from one that is swept.
const fewestNamed = 4

// dropRunNames removes from outside runs' settings the parameters that only name a run, such as an
// output folder. Scripts often log all their arguments, and these would put each run on a heatmap
// of its own. Such a parameter is text, and differs in every run of a method on a problem, whose
// runs also differ in something else.
func dropRunNames(runs []db.Run) {
	type methodKey struct {
		problem int64
		method  string
	}
	byMethod := map[methodKey][]*db.Run{}
	for i := range runs {
		if run := &runs[i]; run.External {
			key := methodKey{run.ProblemID, run.Method}
			byMethod[key] = append(byMethod[key], run)
		}
	}
	for _, runs := range byMethod {
		if len(runs) < fewestNamed {
			continue
		}
		for i, settings := range withoutNames(runs) {
			runs[i].Settings = settings
		}
	}
}

// withoutNames returns each run's shorter settings, or nil if the runs would then be all alike.
func withoutNames(runs []*db.Run) []string {
	settings := make([]map[string]any, len(runs))
	words := map[string]map[string]bool{}
	for i, run := range runs {
		_ = json.Unmarshal([]byte(run.Settings), &settings[i]) // the database holds only flat objects
		for name, v := range settings[i] {
			if word, ok := v.(string); ok && name != "problem" {
				if words[name] == nil {
					words[name] = map[string]bool{}
				}
				words[name][word] = true
			}
		}
	}
	shortened := make([]string, len(runs))
	differ := false
	first := runs[0]
	for i, run := range runs {
		maps.DeleteFunc(settings[i], func(name string, _ any) bool { return len(words[name]) == len(runs) })
		text, _ := json.Marshal(settings[i])
		shortened[i] = string(text)
		differ = differ || shortened[i] != shortened[0] || run.Seed != first.Seed ||
			numberValue(run.Eta) != numberValue(first.Eta) || numberValue(run.Beta) != numberValue(first.Beta)
	}
	if !differ {
		return nil
	}
	return shortened
}

package report

import (
	"encoding/json"
	"maps"

	"tracker/db"
)

// fewestNamed is how many runs it takes to tell a parameter that names runs from one that is swept.
const fewestNamed = 4

// withoutNames returns, by run id, the settings of outside runs less the parameters that only name
// a run, such as an output folder. Scripts often log all their arguments, and these would put each
// run on a heatmap of its own. Such a parameter is text, and differs in every run of a method
// whose runs also differ in something else.
func withoutNames(runs []db.Run) map[int64]string {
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
	shortened := map[int64]string{}
	for _, runs := range byMethod {
		if len(runs) >= fewestNamed {
			maps.Copy(shortened, dropNames(runs))
		}
	}
	return shortened
}

func dropNames(runs []*db.Run) map[int64]string {
	settings := make([]map[string]any, len(runs))
	words := map[string]map[string]bool{}
	for i, run := range runs {
		json.Unmarshal([]byte(run.Settings), &settings[i])
		for name, v := range settings[i] {
			if word, ok := v.(string); ok {
				if words[name] == nil {
					words[name] = map[string]bool{}
				}
				words[name][word] = true
			}
		}
	}
	shortened, differ, first := map[int64]string{}, false, runs[0]
	for i, run := range runs {
		maps.DeleteFunc(settings[i], func(name string, _ any) bool { return len(words[name]) == len(runs) })
		text, _ := json.Marshal(settings[i])
		shortened[run.ID] = string(text)
		differ = differ || shortened[run.ID] != shortened[first.ID] || run.Seed != first.Seed ||
			number(run.Eta) != number(first.Eta) || number(run.Beta) != number(first.Beta)
	}
	if !differ {
		return nil
	}
	return shortened
}

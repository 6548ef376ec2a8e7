package report

import (
	"encoding/json"
	"maps"
	"slices"

	"tracker/db"
)

// dropRepeats removes from outside runs' settings each parameter that varies, and equals another in every run that
// has it, as a learning_rate beside lr does. Held at one value, it would leave the other nothing to sweep.
func dropRepeats(runs []db.Run) {
	settings := map[string]map[string]any{} // by their text
	twins := map[string][]string{}
	first := map[string]any{}
	varies := map[string]bool{}
	for i := range runs {
		run := &runs[i]
		if !run.External {
			continue
		}
		own, known := settings[run.Settings]
		if !known {
			_ = json.Unmarshal([]byte(run.Settings), &own) // the database holds only flat objects
			settings[run.Settings] = own
		}
		columns := map[string]any{
			"η": run.TypedEta, "β": run.TypedBeta, "the seed": float64(run.Seed), "the method": run.Method,
		}
		for name, value := range own {
			if _, seen := first[name]; !seen {
				first[name] = value
				twins[name] = possibleTwins(name, columns, own)
			}
			varies[name] = varies[name] || value != first[name]
			twins[name] = slices.DeleteFunc(twins[name], func(twin string) bool {
				return columns[twin] != value && own[twin] != value
			})
		}
	}
	shortened := map[string]string{}
	for text, own := range settings {
		maps.DeleteFunc(own, func(name string, _ any) bool { return varies[name] && len(twins[name]) > 0 })
		shorter, _ := json.Marshal(own)
		shortened[text] = string(shorter)
	}
	for i := range runs {
		if runs[i].External {
			runs[i].Settings = shortened[runs[i].Settings]
		}
	}
}

// possibleTwins are what would be kept in a parameter's place, so that one of any pair stays.
func possibleTwins(name string, columns, settings map[string]any) []string {
	ours := func(name string) bool { return name == "batch" || name == "problem" || name == "tolerance" }
	if ours(name) {
		return nil
	}
	twins := slices.Collect(maps.Keys(columns))
	for other := range settings {
		if ours(other) || other < name {
			twins = append(twins, other)
		}
	}
	return twins
}

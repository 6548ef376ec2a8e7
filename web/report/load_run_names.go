package report

import (
	"encoding/json"
	"maps"
	"regexp"

	"tracker/db"
)

// fewestNamed is how many runs it takes to tell a parameter that names runs from one that is swept.
const fewestNamed = 4

// serialName matches the likes of job_id, SLURM_JOB_ID, trial and start_time. Any other number that differs in every
// run may be the draw of a random search.
var serialName = regexp.MustCompile(
	`(?i)(^|[^a-z])((run|job|task|trial)_?(id|idx|index|num|number)?|p?id|uid|port|timestamp|start_time)$`)

// dropRunNames removes from outside runs' settings the parameters that only name a run, such as an
// output folder. Scripts often log all their arguments, and these would put each run on a heatmap
// of its own. Such a parameter is text or has the name of a serial number, and differs in every
// run of a method on a problem, whose runs also differ in something else.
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
	values := map[string]map[any]bool{}
	for i, run := range runs {
		_ = json.Unmarshal([]byte(run.Settings), &settings[i]) // the database holds only flat objects
		for name, v := range settings[i] {
			if _, isText := v.(string); isText && name != "problem" || serialName.MatchString(name) {
				if values[name] == nil {
					values[name] = map[any]bool{}
				}
				values[name][v] = true
			}
		}
	}
	shortened := make([]string, len(runs))
	differ := false
	first := runs[0]
	for i, run := range runs {
		maps.DeleteFunc(settings[i], func(name string, _ any) bool { return len(values[name]) == len(runs) })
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

package dbtest

import (
	"strings"

	"tracker/runner/outside"
	"tracker/runner/record"
)

// Logged makes a whole run of the experiment "sweep", with parameters written as "lr=1 seed=2".
func Logged(name string, status outside.Status, params string, series map[string][]float64) outside.Run {
	run := outside.Run{Key: KeyOf(name), Experiment: record.Experiment{Name: "sweep"}, Status: status, Start: 1e12}
	run.Tags = []outside.Label{{Key: outside.NameTag, Value: name}}
	for _, param := range strings.Fields(params) {
		key, value, _ := strings.Cut(param, "=")
		run.Params = append(run.Params, outside.Label{Key: key, Value: value})
	}
	for name, numbers := range series {
		for step, x := range numbers {
			run.Values = append(run.Values, outside.Value{Series: name, Step: int64(step), Time: 1e12, Number: x})
		}
	}
	return run
}

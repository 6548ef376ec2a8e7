package grid

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"tracker/runner/method"
	"tracker/runner/record"
)

// JSON writes the settings as a flat object under the grid's key names, sorted, without the keys
// that do not apply. It is part of a run's identity, so its form must not change.
func (s Settings) JSON() string {
	keys := map[string]any{}
	if !math.IsNaN(s.Tolerance) {
		keys["tolerance"] = s.Tolerance
	}
	put(keys, "iterations", s.Iterations)
	put(keys, "passes", s.Passes)
	put(keys, "stop_at_tolerance", s.StopAtTolerance)
	put(keys, "log_every", s.LogEvery)
	put(keys, "evaluate_every", s.EvaluateEvery)
	put(keys, "eta_unit", s.EtaUnit)
	put(keys, "sampling", s.Sampling)
	put(keys, "batch", s.Batch)
	put(keys, "implicit", s.Implicit)
	put(keys, "schedule", s.Schedule.Shape)
	put(keys, "warmup", s.Schedule.Warmup)
	if len(s.Metrics) > 0 {
		keys["metrics"] = s.Metrics
	}
	for name, value := range s.Parameters {
		if !math.IsNaN(value) {
			keys[name] = value
		}
	}
	text, err := json.Marshal(keys)
	if err != nil {
		panic(err) // a grid's numbers are finite
	}
	return string(text)
}

func put[T comparable](keys map[string]any, name string, value T) {
	var absent T
	if value != absent {
		keys[name] = value
	}
}

// Snippet writes a whole grid file that repeats exactly one run. It defines the method, unless that is built in.
func Snippet(p record.Problem, r record.Run) string {
	// Settings that are not JSON give a grid that lacks keys, which Parse then names.
	ofProblem, ofRun := map[string]any{}, map[string]any{}
	_ = json.Unmarshal([]byte(p.Settings), &ofProblem)
	_ = json.Unmarshal([]byte(r.Settings), &ofRun)
	put(ofProblem, "name", p.Name)
	if ofProblem["graph"] != nil && ofProblem["fused"] == nil {
		ofProblem["fused"] = 0.0 // a graph cannot stand alone
	}
	put(ofRun, "methods", r.Method)
	if !math.IsNaN(r.TypedEta) {
		ofRun["eta"] = r.TypedEta
	}
	if !math.IsNaN(r.TypedBeta) {
		ofRun["beta"] = r.TypedBeta
	}
	if r.Seed != record.NoSeed {
		ofRun["seeds"] = []any{float64(r.Seed)}
	}

	var text strings.Builder
	move := func(keys map[string]any, order []string) {
		for _, key := range order {
			if value := keys[key]; value != nil {
				delete(keys, key)
				fmt.Fprintf(&text, "%s = %s\n", tomlKey(key), tomlValue(value))
			}
		}
	}
	move(ofRun, topLevel.keys(nil))
	if builtin := method.Lookup(r.Method); r.Rule != nil && (builtin == nil || builtin.Text != r.Rule.Text) {
		text.WriteString("\n" + r.Rule.Text)
	}
	text.WriteString("\n[[problem]]\n")
	move(ofProblem, slices.Concat(inProblem.keys(nil), slices.Sorted(maps.Keys(ofProblem))))
	text.WriteString("\n[[sweep]]\n")
	move(ofRun, slices.Concat(inSweep.keys(method.All()), slices.Sorted(maps.Keys(ofRun))))
	return text.String()
}

func tomlKey(key string) string {
	if bareKey.MatchString(key) {
		return key
	}
	return Quote(key)
}

// tomlValue writes a decoded JSON value as a person would. The library's encoder would write 1e-12
// with all its zeros, and 100 as 100.0.
func tomlValue(value any) string {
	switch v := value.(type) {
	case float64:
		return formatNumber(v, -1)
	case bool:
		return fmt.Sprint(v)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = tomlValue(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		var items []string
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, tomlKey(key)+" = "+tomlValue(v[key]))
		}
		return "{ " + strings.Join(items, ", ") + " }"
	}
	return Quote(fmt.Sprint(value))
}

// Quote writes a TOML string.
func Quote(s string) string {
	var text strings.Builder
	for _, c := range s {
		switch {
		case c == '"' || c == '\\':
			text.WriteString(`\` + string(c))
		case unicode.IsControl(c) || c == unicode.ReplacementChar:
			fmt.Fprintf(&text, `\u%04X`, c)
		default:
			text.WriteRune(c)
		}
	}
	return `"` + text.String() + `"`
}

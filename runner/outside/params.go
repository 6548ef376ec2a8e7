package outside

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/record"
)

// Source is the setting that tells these runs from built-in ones whose method has the same name.
const Source = "mlflow"

// defaultMethod names the method of a run that does not.
const defaultMethod = "outside"

// params are the parameters that have not been given a meaning yet.
type params []Label

// take removes and returns the first parameter, in the order of names, whose value read accepts.
func take[T any](p *params, read func(string) (T, bool), missing T, names ...string) T {
	for _, name := range names {
		for i, label := range *p {
			if !strings.EqualFold(label.Key, name) {
				continue
			}
			if value, ok := read(label.Value); ok {
				*p = slices.Delete(slices.Clone(*p), i, i+1)
				return value
			}
		}
	}
	return missing
}

func text(s string) (string, bool) {
	s = strings.TrimSpace(s)
	return s, s != ""
}

// className reduces what Python prints for a PyTorch optimiser, "SGD (\nParameter Group 0 …", to
// its name. The rest repeats η and β, and would make each run a method of its own.
func className(s string) (string, bool) {
	name, _, _ := strings.Cut(s, "(\n")
	return text(name)
}

func number(s string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	return x, err == nil && finite(x)
}

func count(s string) (int64, bool) {
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return n, n >= 0
	}
	x, ok := number(s)
	return int64(x), ok && x >= 0 && x < 1<<53 && x == math.Trunc(x)
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// ProblemName returns the value of the parameter that names a problem, or "".
func ProblemName(labels []Label) string {
	p := params(labels)
	return take(&p, text, "", "problem")
}

// describe turns parameters into a run without its keys, and returns the tolerance that judges it.
// noGap is the reason, if any, why the run is not measured against the problem that it names.
func describe(labels []Label, tolerance float64, noGap string) (record.Run, float64) {
	p := params(labels)
	problem := take(&p, text, "", "problem")
	run := record.Run{
		Method: take(&p, className, defaultMethod, "method", "optimizer", "optimiser", "optimizer_name"),
		Eta:    take(&p, number, math.NaN(), "lr", "learning_rate", "eta"),
		Beta:   take(&p, number, math.NaN(), "momentum", "beta"),
		Batch:  int(take(&p, count, 0, "batch_size", "batch")),
		Seed:   take(&p, count, record.NoSeed, "seed", "random_seed"),
	}
	run.TypedEta, run.TypedBeta = run.Eta, run.Beta
	tolerance = take(&p, number, tolerance, "tolerance")

	settings := map[string]any{"source": Source}
	if noGap != "" {
		settings["problem"], settings["no_gap"] = problem, noGap
	} else if problem != "" && !math.IsNaN(tolerance) {
		settings["tolerance"] = tolerance
	}
	if run.Batch > 0 {
		settings["batch"] = run.Batch
	}
	for _, label := range p {
		key := label.Key
		if _, taken := settings[key]; taken {
			key = renamed + key
		}
		settings[key] = label.Value
		if x, ok := number(label.Value); ok {
			settings[key] = x
		}
	}
	encoded, _ := json.Marshal(settings) // strings and finite numbers cannot fail
	run.Settings = string(encoded)
	return run, tolerance
}

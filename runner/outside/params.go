package outside

import (
	"encoding/json"
	"maps"
	"math"
	"regexp"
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
type params struct {
	left  []param
	roles Roles           // that the user has given
	found map[Role]string // the key that was taken for each
}

type param struct {
	Label
	endings []string
}

func newParams(labels []Label, roles Roles) *params {
	p := &params{left: make([]param, len(labels)), roles: roles, found: map[Role]string{}}
	for i, label := range labels {
		p.left[i] = param{label, endings(label.Key)}
	}
	return p
}

// take removes and returns the first parameter that is wanted and whose value read accepts.
func take[T any](p *params, read func(string) (T, bool), wanted func(param) bool) (key string, value T, ok bool) {
	for i, candidate := range p.left {
		if !wanted(candidate) {
			continue
		}
		if value, ok = read(candidate.Value); ok {
			p.left = slices.Delete(p.left, i, i+1)
			return candidate.Key, value, true
		}
	}
	return "", value, false
}

func called(name string) func(param) bool {
	return func(p param) bool { return strings.EqualFold(p.Key, name) }
}

// takeRole takes the parameter that the user has named for a role or, unless there is one, one with a usual name.
// A whole name comes before the ending of an optimiser's parameter, and that before any other ending.
func takeRole[T any](p *params, role Role, read func(string) (T, bool), missing T, names ...string) T {
	var choices []func(param) bool
	if name, given := p.roles[role]; given {
		choices = append(choices, func(c param) bool { return c.Key == name })
	} else {
		given := slices.Collect(maps.Values(p.roles))
		for _, matches := range []func(c param, name string) bool{
			func(c param, name string) bool { return len(c.endings) == 1 && c.endings[0] == name },
			func(c param, name string) bool {
				return slices.Contains(c.endings, name) && strings.Contains(c.endings[0], "opt")
			},
			func(c param, name string) bool { return slices.Contains(c.endings, name) },
		} {
			for _, name := range slices.Concat(names, usualNames[role]) {
				choices = append(choices, func(c param) bool { return matches(c, name) && !slices.Contains(given, c.Key) })
			}
		}
	}
	for _, wanted := range choices {
		if key, value, ok := take(p, read, wanted); ok {
			p.found[role] = key
			return value
		}
	}
	return missing
}

func text(s string) (string, bool) {
	s = strings.TrimSpace(s)
	return s, s != ""
}

var (
	// What Python prints for an optimiser, its class or its name among Hugging Face's.
	printedClass = regexp.MustCompile(`^(?:<class '|<|OptimizerNames\.|torch\.optim\.)(?:\w+\.)*(\w+)`)
	// Keras numbers the optimisers that one process makes.
	kerasNumber = regexp.MustCompile(`_\d+$`)
)

// className reduces what Python prints for a PyTorch optimiser, "SGD (\nParameter Group 0 …", to
// its name. The rest repeats η and β, and would make each run a method of its own.
func className(s string) (string, bool) {
	if match := printedClass.FindStringSubmatch(s); match != nil {
		return match[1], true
	}
	name, _, _ := strings.Cut(s, "(\n")
	return text(name)
}

func number(s string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	return x, err == nil && finite(x)
}

// asTyped undoes the trip through single precision by which Keras makes 0.009999999776482582 of 0.01.
func asTyped(x float64) float64 {
	if float64(float32(x)) == x {
		x, _ = number(strconv.FormatFloat(x, 'g', -1, 32))
	}
	return x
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
	for _, label := range labels {
		if name, ok := text(label.Value); ok && strings.EqualFold(label.Key, "problem") {
			return name
		}
	}
	return ""
}

// splitBetas makes two parameters of the pair that PyTorch's Adam takes.
func splitBetas(labels []Label) (split []Label) {
	for _, label := range labels {
		first, second, isPair := strings.Cut(strings.Trim(label.Value, "()[]"), ",")
		stem, named := strings.CutSuffix(label.Key, "betas")
		if _, ok := number(second); ok && isPair && named && Find(labels, stem+"beta1")+Find(labels, stem+"beta2") == "" {
			split = append(split, Label{stem + "beta1", first}, Label{stem + "beta2", second})
		} else {
			split = append(split, label)
		}
	}
	return split
}

// readRoles takes the parameters that have a column of their own.
func (p *params) readRoles(tags []Label) record.Run {
	method := defaultMethod
	if estimator := Find(tags, "estimator_name"); estimator != "" { // scikit-learn's
		method = estimator
	}
	run := record.Run{
		Method: takeRole(p, Method, className, method),
		Eta:    takeRole(p, Eta, number, math.NaN()),
		Batch:  int(takeRole(p, Batch, count, 0)),
		Seed:   takeRole(p, Seed, count, record.NoSeed),
	}
	var preferred []string
	if p.found[Method] == "solver" && run.Method == "adam" { // scikit-learn also logs a momentum that Adam does not use
		preferred = adamsBeta
	}
	run.Beta = takeRole(p, Beta, number, math.NaN(), preferred...)
	if p.found[Eta] == "optimizer_learning_rate" || p.found[Eta] == "opt_learning_rate" {
		run.Method, run.Eta = kerasNumber.ReplaceAllString(run.Method, ""), asTyped(run.Eta)
	}
	run.TypedEta, run.TypedBeta = run.Eta, run.Beta
	return run
}

// RolesOf returns the parameter of a run that is read for each role.
func RolesOf(labels []Label, given Roles) Roles {
	p := newParams(splitBetas(labels), given)
	p.readRoles(nil)
	return p.found
}

// describe turns parameters into a run without its keys, and returns the tolerance that judges it.
// noGap is the reason, if any, why the run is not measured against the problem that it names.
func describe(log Log, roles Roles, tolerance float64, noGap string) (record.Run, float64) {
	p := newParams(splitBetas(log.Params), roles)
	_, problem, _ := take(p, text, called("problem"))
	run := p.readRoles(log.Tags)
	if _, own, given := take(p, number, called("tolerance")); given {
		tolerance = own
	}

	settings := map[string]any{"source": Source}
	if noGap != "" {
		settings["problem"], settings["no_gap"] = problem, noGap
	} else if problem != "" && !math.IsNaN(tolerance) {
		settings["tolerance"] = tolerance
	}
	if run.Batch > 0 {
		settings["batch"] = run.Batch
	}
	for _, label := range p.left {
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

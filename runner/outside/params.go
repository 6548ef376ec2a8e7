package outside

import (
	"encoding/json"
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

// take removes and returns the first parameter of a name whose value read accepts.
func take[T any](p *params, read func(string) (T, bool), missing T, name string) T {
	for i, candidate := range p.left {
		if !strings.EqualFold(candidate.Key, name) {
			continue
		}
		if value, ok := read(candidate.Value); ok {
			p.left = slices.Delete(p.left, i, i+1)
			return value
		}
	}
	return missing
}

// takeRole takes the parameter that fits a role best, of those whose value read accepts.
func takeRole[T any](p *params, role Role, read func(string) (T, bool), missing T, preferred ...string) T {
	names := usualNames[role]
	if preferred != nil {
		names = slices.Concat(preferred, names)
	}
	best := -1
	bestFit := unfit
	value := missing
	for i, candidate := range p.left {
		if fit := p.fit(candidate, role, names); fit < bestFit {
			if x, ok := read(candidate.Value); ok {
				best = i
				bestFit = fit
				value = x
			}
		}
	}
	if best >= 0 {
		p.found[role] = p.left[best].Key
		p.left = slices.Delete(p.left, best, best+1)
	}
	return value
}

const unfit = math.MaxInt

// fit is lower for a likelier parameter. The user's word is the only one that counts. Without it, a whole name
// comes before the ending of an optimiser's parameter, and that before any other ending.
func (p *params) fit(c param, role Role, names []string) int {
	if p.roles[role] == c.Key && c.Key != "" {
		return 0
	}
	for other, key := range p.roles {
		if other == role || key == c.Key {
			return unfit
		}
	}
	place := slices.IndexFunc(names, func(name string) bool { return slices.Contains(c.endings, name) })
	switch {
	case place < 0:
		return unfit
	case len(c.endings) == 1:
		return place
	case strings.Contains(c.endings[0], "opt"):
		return len(names) + place
	}
	return 2*len(names) + place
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
		if named && isPair && !strings.Contains(second, ",") && Find(labels, stem+"beta1")+Find(labels, stem+"beta2") == "" {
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
		run.Method = kerasNumber.ReplaceAllString(run.Method, "")
		run.Eta = asTyped(run.Eta)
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
	problem := take(p, text, "", "problem")
	run := p.readRoles(log.Tags)
	tolerance = take(p, number, tolerance, "tolerance")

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

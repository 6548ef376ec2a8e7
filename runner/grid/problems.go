package grid

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"tracker/runner/dataset"
	"tracker/runner/problem"
)

var (
	dimension   = wholeNumbers(1, math.MaxInt32)
	conditions  = domain{"a number that is 1 or more", 1, math.MaxFloat64, false}
	densities   = domain{"a share above 0 and at most 1", tiny, 1, false}
	heldOut     = domain{"a share from 0 to under 1, such as 0.2", 0, math.Nextafter(1, 0), false}
	penaltyWhat = `a number that is 0 or more, or one over the number of rows, such as "0.1/n"`
)

// problems expands the [[problem]] tables. It also gives the problems that each name stands for,
// as typed or expanded.
func (r *reader) problems(tables []*node) (specs []problem.Spec, named map[string][]int) {
	typedOn := map[string]*node{}
	for _, t := range tables {
		if name := t.get("name"); name != nil {
			if earlier := typedOn[name.text]; earlier != nil {
				r.fail(name, "the problem on line %d is also called %s", earlier.line, name)
			}
			typedOn[name.text] = name
		}
		specs = append(specs, r.problem(t, maxProblems-len(specs))...)
	}
	specs, named = nameApart(specs)
	firstAt := map[string]string{}
	for _, s := range specs {
		if at, taken := firstAt[s.Name]; taken && len(r.faults) == 0 {
			r.faults = append(r.faults, fault{
				text: "the problems at " + at + " and " + s.Where + " are both called " + s.Name + "; give one another name",
			})
		}
		firstAt[s.Name] = s.Where
	}
	return specs, named
}

var modelNames = problem.ModelNames((*problem.Model).Known)

func quotedChoice(words []string) string {
	choices := make([]string, len(words))
	for i, word := range words {
		choices[i] = strconv.Quote(word)
	}
	return oneOf(choices)
}

// problem expands one table into no more problems than there is room for.
func (r *reader) problem(t *node, room int) []problem.Spec {
	base := problem.Spec{
		Name:      r.text(t.get("name")),
		Where:     r.where(t.line),
		Model:     problem.ModelNamed(r.word(t.get("model"), modelNames...)),
		Data:      r.file(t.get("data")),
		Sheet:     r.text(t.get("sheet")),
		Test:      r.file(t.get("test")),
		Start:     r.file(t.get("start")),
		Teacher:   int(r.number(t.get("teacher"), wholeNumbers(1, problem.MaxTeacherUnits), 0)),
		Holdout:   r.number(t.get("holdout"), heldOut, 0),
		Target:    r.text(t.get("target")),
		Decimal:   r.word(t.get("decimal"), ".", ","),
		Missing:   r.word(t.get("missing"), "drop", dataset.Fill),
		Scale:     r.word(t.get("scale"), "none", "rows", "columns"),
		Intercept: r.flag(t.get("intercept")),
		Positive:  axis(r, t.get("positive"), func(n *node) []string { return []string{r.text(n)} }),
	}
	if base.Name == "" {
		base.Name = base.Model.Name
	}
	if base.Missing == "drop" {
		base.Missing = ""
	}
	if base.Scale == "none" {
		base.Scale = ""
	}
	for _, column := range t.get("ignore").list() {
		base.Ignore = append(base.Ignore, r.text(column))
	}
	base.Graph = r.graph(t.get("graph"))
	base.Eigenvalues = r.spectrum(t.get("eigenvalues"))

	rows := r.numbers(t.get("rows"), dimension, 0)
	features := r.numbers(t.get("features"), dimension, 0)
	classes := r.numbers(t.get("classes"), wholeNumbers(2, dataset.MaxClasses), defaultClasses(base))
	condition := r.numbers(t.get("condition"), conditions, 0)
	noise := r.numbers(t.get("noise"), notNegative, 0)
	density := r.numbers(t.get("density"), densities, 0)
	pieces := r.numbers(t.get("pieces"), dimension, 0)
	dataSeed := r.numbers(t.get("data_seed"), seed, 0)
	l2 := r.penalties(t.get("l2"), base.Model)
	l1 := r.penalties(t.get("l1"), base.Model)
	fused := r.penalties(t.get("fused"), base.Model)
	r.checkFused(t, base.Model)
	r.checkFit(t, base, slices.Max(noise) > 0)
	if base.Data != "" && base.Holdout == 0 {
		dataSeed = []float64{0}
	}

	networks := r.layers(t)
	count := float64(len(networks)) * float64(len(pieces)) * float64(len(fused))
	for _, n := range []int{
		len(rows), len(features), len(classes), len(condition), len(noise), len(density), len(dataSeed), len(l2), len(l1),
	} {
		count *= float64(n)
	}
	specs := []problem.Spec{base}
	if count > float64(room) {
		if room >= 0 {
			r.fail(t, "a grid may have at most %s problems, and these axes bring it to %s",
				humanize.Comma(maxProblems), humanize.Commaf(count+float64(maxProblems-room)))
		}
		return specs
	}
	specs = cross(specs, rows, func(s *problem.Spec, v float64) { s.Rows = int(v) })
	specs = cross(specs, features, func(s *problem.Spec, v float64) { s.Features = int(v) })
	specs = cross(specs, classes, func(s *problem.Spec, v float64) { s.Classes = int(v) })
	specs = cross(specs, condition, func(s *problem.Spec, v float64) { s.Condition = v })
	specs = cross(specs, noise, func(s *problem.Spec, v float64) { s.Noise = v })
	specs = cross(specs, density, func(s *problem.Spec, v float64) { s.Density = v })
	specs = cross(specs, pieces, func(s *problem.Spec, v float64) { s.Pieces = int(v) })
	specs = cross(specs, dataSeed, func(s *problem.Spec, v float64) { s.DataSeed = int64(v) })
	specs = cross(specs, networks, func(s *problem.Spec, v layers) { v.set(s) })
	specs = cross(specs, l2, func(s *problem.Spec, v problem.Penalty) { s.L2 = v })
	specs = cross(specs, l1, func(s *problem.Spec, v problem.Penalty) { s.L1 = v })
	return cross(specs, fused, func(s *problem.Spec, v problem.Penalty) { s.Fused = v })
}

func defaultClasses(s problem.Spec) float64 {
	if s.Model == problem.Softmax && s.Data == "" {
		return problem.DefaultClasses
	}
	return 0
}

// spectrum reads eigenvalues, which unlike an axis may repeat.
func (r *reader) spectrum(n *node) []float64 {
	if n == nil {
		return nil
	}
	before := len(r.faults)
	var values []float64
	for _, item := range n.list() {
		values = append(values, r.numberOrRange(item, notNegative)...)
	}
	if len(r.faults) == before && (len(values) == 0 || slices.Max(values) == 0) {
		r.fail(n, "expected at least one number above 0")
	}
	return values
}

func (r *reader) penalties(n *node, model *problem.Model) []problem.Penalty {
	weights := notNegative
	weights.what = penaltyWhat
	return axis(r, n, func(item *node) []problem.Penalty {
		if weight, divisor, ok := strings.Cut(item.text, "/"); ok {
			w := parseNumber(weight)
			if !weights.holds(w) || !strings.EqualFold(strings.TrimSpace(divisor), "n") {
				r.expected(item, penaltyWhat)
				return nil
			}
			if model.Rowless {
				r.fail(item, "a quadratic has no rows to divide by; give a number")
			}
			return []problem.Penalty{{Weight: w, PerRow: w > 0}}
		}
		var all []problem.Penalty
		for _, w := range r.numberOrRange(item, weights) {
			all = append(all, problem.Penalty{Weight: w})
		}
		return all
	}, problem.Penalty{})
}

// fileKeys say how to read a data file.
var fileKeys = []string{"sheet", "test", "target", "ignore", "decimal", "missing"}

// checkFit reports the keys that a problem lacks, and those that do not fit its model or each other.
func (r *reader) checkFit(t *node, s problem.Spec, noisy bool) {
	refuse := func(when bool, why string, keys ...string) {
		for _, key := range keys {
			if when && t.has(key) {
				r.fail(t.get(key), "%s", why)
			}
		}
	}
	require := func(ok bool, what string) {
		if !ok && !t.damaged {
			r.fail(t, "it needs %s", what)
		}
	}
	require(t.has("model"), "a model: "+quotedChoice(modelNames))
	refuse(s.Model.Known() && s.Model != problem.Softmax, `only model = "softmax" takes a number of classes`, "classes")

	if s.Model.Rowless {
		const noRows = "a quadratic has no rows of data; remove this key or choose another model"
		refuse(true, noRows, fileKeys...)
		refuse(true, noRows, "data", "positive", "rows", "density", "pieces", "teacher", "hidden")
		refuse(s.Holdout > 0, noRows, "holdout")
		refuse(s.Scale != "", noRows, "scale")
		refuse(s.Intercept, noRows, "intercept")
		refuse(t.has("eigenvalues"), "eigenvalues settles this already; keep one of the two", "features", "condition")
		require(t.has("features") || t.has("eigenvalues"), "features or eigenvalues")
		return
	}
	refuse(s.Model.Known(), `only model = "quadratic" takes a spectrum; for synthetic data give condition`, "eigenvalues")
	refuse(s.Model.Known() && s.Model != problem.Logistic, `only model = "logistic" has positive labels`, "positive")
	if t.has("data") {
		refuse(true, "this key describes synthetic data, and the problem has a data file; keep one of the two",
			"rows", "features", "condition", "noise", "density", "pieces", "teacher")
		refuse(s.Model == problem.Softmax, "the data file's labels settle the classes; remove this key", "classes")
		refuse(t.has("test") && s.Holdout > 0, "the problem has a test file already; keep one of the two", "holdout")
		return
	}
	require(t.has("rows") && t.has("features"), "a data file, or both rows and features for synthetic data")
	refuse(!t.damaged, "this key needs a data file, and the problem has none", fileKeys...)
	refuse(!t.damaged && s.Model == problem.Logistic, "this key needs a data file, and the problem has none", "positive")
	refuse(s.Model == problem.Softmax, "softmax draws each of its true weights alone; remove this key", "pieces")
	refuse(t.has("teacher"), "a teacher has weights of its own; keep one of the two", "pieces")
	refuse(t.has("condition"), "data with a given condition is dense; keep one of the two", "density")
	refuse(noisy && s.Model.Known() && !s.Model.OfResidual,
		s.Model.Name+" labels are random draws and take no further noise", "noise")
}

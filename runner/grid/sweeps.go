package grid

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/method"
)

var (
	passes  = domain{"a number above 0 and at most 1e9", tiny, 1e9, false}
	batches = wholeNumbers(1, 10_000_000)
	warmups = domain{"the share of the steps over which η rises, from 0 to 1", 0, 1, false}
)

// sweep is a [[sweep]] with its axes read but not yet crossed.
type sweep struct {
	table    *node
	problems [][]int // the problems of each name that it gives; nil for all
	methods  []*method.Method
	settings Settings
	seeds    Seeds

	etas, betas, batches []float64
	samplings, implicits []string
	shapes               []string
	warmups              []float64
	parameters           map[string][]float64 // those that it gives
}

// overridden reads the keys that both the top level and a sweep have, over those of s.
func (r *reader) overridden(s sweep, t *node) sweep {
	if t.has("iterations") || t.has("passes") {
		s.settings.Iterations = int64(r.number(t.get("iterations"), steps, 0))
		s.settings.Passes = r.number(t.get("passes"), passes, 0)
	}
	if t.has("iterations") && t.has("passes") {
		r.fail(t.get("passes"), "a run has one budget, and line %d gives iterations; keep one of the two",
			t.get("iterations").line)
	}
	if n := t.get("seeds"); n != nil && n.kind != list && n.kind != table {
		count := wholeNumbers(1, MaxRuns)
		count.what = "how many seeds to run, " + count.what + ", or a list of seeds such as [0, 7]"
		s.seeds = Seeds{upTo: int(r.number(n, count, 1))}
	} else if n != nil {
		s.seeds = Seeds{}
		for _, x := range r.numbers(n, seed) {
			s.seeds.list = append(s.seeds.list, int64(x))
		}
	}
	s.settings.EvaluateEvery = int64(r.number(t.get("evaluate_every"), steps, float64(s.settings.EvaluateEvery)))
	s.samplings = r.words(t.get("sampling"), []string{"uniform", "shuffle", "cyclic"}, s.samplings...)
	return s
}

func (r *reader) sweep(base sweep, t *node, named map[string][]int) sweep {
	s := r.overridden(base, t)
	s.table = t
	s.methods = r.sweptMethods(t)
	if n := t.get("problems"); n != nil && (n.text != "all" || named["all"] != nil) {
		for _, name := range axis(r, n, func(item *node) []string { return []string{r.problemName(item, named)} }) {
			s.problems = append(s.problems, named[name])
		}
	}
	s.etas = r.numbers(t.get("eta"), anyNumber, math.NaN())
	s.betas = r.numbers(t.get("beta"), anyNumber, math.NaN())
	s.batches = r.numbers(t.get("batch"), batches, 1)
	s.implicits = r.words(t.get("implicit"), []string{"averaged", "joint"}, "averaged")
	s.shapes = r.words(t.get("schedule"), method.Shapes, "constant")
	s.warmups = r.numbers(t.get("warmup"), warmups, 0)
	// A default η has no unit.
	if unit := r.word(t.get("eta_unit"), "1/L", "absolute"); unit == "1/L" && t.has("eta") {
		s.settings.EtaUnit = unit
	}
	s.parameters = map[string][]float64{}
	for _, name := range parameterNames(r.methods) {
		if t.has(name) {
			s.parameters[name] = r.numbers(t.get(name), anyNumber)
		}
	}
	return s
}

func (r *reader) sweptMethods(t *node) []*method.Method {
	if !t.has("methods") && !t.damaged {
		r.fail(t, `it needs methods, such as ["sgd", "sgdm"] or "all"`)
	}
	if r.methodsDamaged {
		return nil
	}
	names := append(methodNames(r.methods), "all")
	return axis(r, t.get("methods"), func(n *node) []*method.Method {
		switch name := r.word(n, names...); name {
		case "":
			return nil
		case "all":
			return r.methods
		default:
			return []*method.Method{r.methods[slices.Index(names, name)]}
		}
	})
}

// problemName returns the known name that n spells, in any letter case.
func (r *reader) problemName(n *node, named map[string][]int) string {
	typed := r.text(n)
	_, found := named[typed]
	_, modelless := named[""]
	// A problem's own fault is the one to report.
	if found || typed == "" || modelless || len(named) == 0 || len(r.faults) > mostFaultsShown {
		return typed
	}
	best, _ := nearest(typed, slices.Sorted(maps.Keys(named)))
	if !strings.EqualFold(best, strings.TrimSpace(typed)) {
		r.fail(n, "no problem is called %s; the nearest is %s", n, strconv.Quote(best))
	}
	return best
}

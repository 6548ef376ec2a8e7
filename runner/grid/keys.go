package grid

import (
	"slices"
	"strings"

	"tracker/runner/method"
)

// place is a kind of table in a grid file.
type place string

const (
	topLevel  place = "the top level"
	inProblem place = "[[problem]]"
	inSweep   place = "[[sweep]]"
	inRange   place = "a range"
)

func (p place) keys() []string {
	switch p {
	case topLevel:
		return []string{
			"name", "iterations", "passes", "seeds", "confirm", "tolerance", "stop_at_tolerance", "sampling",
			"log_every", "evaluate_every", "max_size", "metrics", "problem", "sweep",
		}
	case inProblem:
		return []string{
			"name", "model", "data", "test", "holdout", "target", "ignore", "decimal", "positive", "scale",
			"intercept", "rows", "features", "classes", "condition", "eigenvalues", "noise", "density", "data_seed", "l2", "l1",
		}
	case inSweep:
		return slices.Concat(
			[]string{"methods", "problems", "eta", "eta_unit", "beta", "batch", "implicit"},
			parameterNames(),
			[]string{"iterations", "passes", "seeds", "sampling"})
	}
	return []string{"linear", "log", "count", "step"}
}

// parameterNames lists the parameters of every registered method.
func parameterNames() []string {
	var names []string
	for _, m := range method.All() {
		names = append(names, m.ParameterNames()...)
	}
	return distinct(names)
}

// synonyms are other tools' words for our keys, which no edit distance would find.
var synonyms = map[string]string{
	"lr": "eta", "learning_rate": "eta", "step_size": "eta", "stepsize": "eta", "η": "eta",
	"momentum": "beta", "β": "beta", "batch_size": "batch", "epochs": "passes",
	"steps": "iterations", "max_iter": "iterations", "tol": "tolerance",
	"lambda": "l2", "weight_decay": "l2", "label": "target", "loss": "model",
	"file": "data", "path": "data", "dataset": "data", "train": "data",
	"optimizer": "methods", "optimiser": "methods", "optimizers": "methods", "optimisers": "methods",
	"num": "count", "n": "count", "logspace": "log", "linspace": "linear",
}

// section reports the keys of a table that its place does not have, and returns the table.
func (r *reader) section(t *node, in place) *node {
	known := in.keys()
	for _, field := range t.items {
		if !slices.Contains(known, field.name) {
			r.faults = append(r.faults, fault{field.line, field.key + ": " + t.explain(field.name, in, known)})
		}
	}
	return t
}

// explain says what to do about an unknown key. The key that it suggests no longer counts as missing.
func (t *node) explain(name string, in place, known []string) string {
	meant := strings.ToLower(name)
	if synonym, ok := synonyms[meant]; ok {
		meant = synonym
	}
	best, near := nearest(meant, known)
	if best != meant && in != inRange && best != meant+"s" && meant != best+"s" {
		switch {
		case slices.Contains(topLevel.keys(), meant):
			return misplaced(name, meant) + "at the top of the file, above the first [[problem]] or [[sweep]]"
		case slices.Contains(inProblem.keys(), meant):
			return misplaced(name, meant) + "under a [[problem]] heading"
		case slices.Contains(inSweep.keys(), meant):
			return misplaced(name, meant) + "under a [[sweep]] heading"
		}
	}
	if near {
		t.damaged = true
		return "unknown key; did you mean " + best + "?"
	}
	return "unknown key; the nearest is " + best + ", and " + string(in) + " takes " + oneOf(known)
}

func misplaced(name, meant string) string {
	if name == meant {
		return "this key belongs "
	}
	return "unknown key; did you mean " + meant + "? It belongs "
}

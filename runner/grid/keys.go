package grid

import (
	"cmp"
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
	inMethod  place = "[[method]]"
	inFigure  place = "[[figure]]"
	inRange   place = "a range"
)

// keys lists those of a place, in a grid that has these methods.
func (p place) keys(methods []*method.Method) []string {
	switch p {
	case topLevel:
		return []string{
			"name", "iterations", "passes", "seeds", "confirm", "tolerance", "stop_at_tolerance", "sampling",
			"log_every", "evaluate_every", "max_size", "metrics", "method", "problem", "sweep", "figure",
		}
	case inProblem:
		return []string{
			"name", "model", "data", "sheet", "test", "holdout", "target", "ignore", "decimal", "missing", "positive",
			"scale", "intercept", "rows", "features", "classes", "condition",
			"eigenvalues", "noise", "density", "data_seed", "l2", "l1",
			"fused", "graph", "pieces", "teacher", "hidden", "activation", "start",
		}
	case inSweep:
		return slices.Concat(
			[]string{"methods", "problems", "eta", "eta_unit", "beta", "batch", "implicit", "schedule", "warmup"},
			parameterNames(methods),
			[]string{"iterations", "passes", "seeds", "sampling", "evaluate_every"})
	case inFigure:
		var names []string
		for _, key := range figureKeys {
			names = append(names, key.name)
		}
		return names
	case inMethod:
		return []string{
			"name", "title", "source", "parameters", "full_batch", "default_eta", "default_beta", "requires",
			"epoch_length", "start", "epoch_start", "step", "epoch_end", "log", "file",
		}
	}
	return []string{"linear", "log", "count", "step"}
}

func parameterNames(methods []*method.Method) []string {
	var names []string
	for _, m := range methods {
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
	"sheet_name": "sheet", "impute": "missing", "fillna": "missing", "dropna": "missing",
	"layers": "hidden", "hidden_layer_sizes": "hidden", "init": "start", "weights": "start",
	"num": "count", "n": "count", "logspace": "log", "linspace": "linear",
	"scheduler": "schedule", "lr_schedule": "schedule", "warm_up": "warmup", "warmup_steps": "warmup",
}

// methodSynonyms take their place in a [[method]].
var methodSynonyms = map[string]string{
	"update": "step", "rule": "step", "init": "start", "state": "start", "params": "parameters",
	"hyperparameters": "parameters", "metrics": "log", "path": "file", "description": "title",
}

var figureSynonyms = map[string]string{
	"type": "kind", "path": "file", "output": "file", "size": "width",
	"figsize": "width", "color": "colour", "colors": "colours",
	"xlabel": "x_title", "ylabel": "y_title", "xlim": "x_range", "ylim": "y_range", "names": "labels", "order": "methods",
	"problem": "problems", "method": "methods", "ncols": "columns", "loc": "legend",
}

// section reports the keys of a table that its place does not have, and returns the table.
func (r *reader) section(t *node, in place) *node {
	if in == inSweep && r.methodsDamaged {
		t.damaged = true // any key may be a parameter of a method that could not be read
		return t
	}
	known := in.keys(r.methods)
	for _, field := range t.items {
		if !slices.Contains(known, field.name) {
			r.fail(field, "%s", r.explain(t, field.name, in, known))
		}
	}
	return t
}

// explain says what to do about an unknown key. The key that it suggests no longer counts as missing.
func (r *reader) explain(t *node, name string, in place, known []string) string {
	meant := strings.ToLower(name)
	synonym := synonyms[meant]
	if in == inMethod {
		synonym = methodSynonyms[meant]
	}
	if in == inFigure {
		synonym = cmp.Or(figureSynonyms[meant], synonym)
	}
	switch isParameter := slices.Contains(parameterNames(r.methods), name); {
	case isParameter && slices.Contains(known, synonym):
		return "as a method's parameter, this key belongs under a [[sweep]] heading; or did you mean " + synonym + "?"
	case isParameter:
		meant = name
	case synonym != "":
		meant = synonym
	}
	best, near := nearest(meant, known)
	if best != meant && in != inRange && best != meant+"s" && meant != best+"s" {
		switch {
		case slices.Contains(topLevel.keys(nil), meant):
			return misplaced(name, meant) + "at the top of the file, above the first [[problem]] or [[sweep]]"
		case slices.Contains(inProblem.keys(nil), meant):
			return misplaced(name, meant) + "under a [[problem]] heading"
		case slices.Contains(inSweep.keys(r.methods), meant):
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

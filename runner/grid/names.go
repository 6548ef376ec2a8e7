package grid

import (
	"path/filepath"
	"strconv"
	"strings"

	"tracker/runner/problem"
)

// nameApart adds to the names of problems that share one the keys in which they differ, as in
// linear[condition=5], and drops exact repeats. It also gives the problems that each name stands for.
func nameApart(specs []problem.Spec) (kept []problem.Spec, named map[string][]int) {
	var order []string
	namesakes := map[string][]problem.Spec{}
	for _, s := range specs {
		if namesakes[s.Name] == nil {
			order = append(order, s.Name)
		}
		namesakes[s.Name] = append(namesakes[s.Name], s)
	}
	named = map[string][]int{}
	for _, name := range order {
		group := namesakes[name]
		labels := make([][]string, len(group))
		for _, key := range inProblem.keys(nil) {
			for i, value := range differences(group, key) {
				if value != "" {
					labels[i] = append(labels[i], key+"="+value)
				}
			}
		}
		seen := map[string]bool{}
		for i, s := range group {
			if len(labels[i]) > 0 {
				s.Name += "[" + strings.Join(labels[i], ",") + "]"
			}
			if seen[s.Name] {
				continue
			}
			seen[s.Name] = true
			named[name] = append(named[name], len(kept))
			if s.Name != name {
				named[s.Name] = append(named[s.Name], len(kept))
			}
			kept = append(kept, s)
		}
	}
	return kept, named
}

// differences gives each problem's value of a key, briefly where that still tells them apart,
// or nil where all agree.
func differences(group []problem.Spec, key string) []string {
	var exact, brief []string
	for _, s := range group {
		exact = append(exact, label(s, key, false))
		brief = append(brief, label(s, key, true))
	}
	if key == "activation" && shareActivation(group) {
		return nil
	}
	switch len(distinct(exact)) {
	case 1:
		return nil
	case len(distinct(brief)):
		return brief
	}
	return exact
}

// label writes a problem's value of a key, or nothing where it has none.
func label(s problem.Spec, key string, brief bool) string {
	number := func(x float64) string {
		if brief {
			return formatNumber(x, 4)
		}
		return formatNumber(x, -1)
	}
	given := func(x float64) string {
		if x == 0 {
			return ""
		}
		return number(x)
	}
	penalty := func(p problem.Penalty) string {
		if p.PerRow {
			return number(p.Weight) + "/n"
		}
		return number(p.Weight)
	}
	file := func(path string) string {
		if brief && path != "" {
			return filepath.Base(path)
		}
		return path
	}
	switch key {
	case "model":
		return s.Model.Name
	case "data":
		return file(s.Data)
	case "sheet":
		return s.Sheet
	case "test":
		return file(s.Test)
	case "holdout":
		return given(s.Holdout)
	case "target":
		return s.Target
	case "ignore":
		return strings.Join(s.Ignore, "+")
	case "decimal":
		return s.Decimal
	case "missing":
		return s.Missing
	case "positive":
		return strings.Join(s.Positive, "+")
	case "scale":
		return s.Scale
	case "intercept":
		return strconv.FormatBool(s.Intercept)
	case "rows":
		return given(float64(s.Rows))
	case "features":
		return given(float64(s.Features))
	case "classes":
		return given(float64(s.Classes))
	case "condition":
		return given(s.Condition)
	case "eigenvalues":
		if len(s.Eigenvalues) > 0 {
			return "line " + s.Where[strings.LastIndex(s.Where, ":")+1:]
		}
	case "noise":
		return number(s.Noise)
	case "density":
		return given(s.Density)
	case "data_seed":
		return number(float64(s.DataSeed))
	case "teacher":
		return given(float64(s.Teacher))
	case "hidden":
		return layersLabel(s.Hidden)
	case "activation":
		return string(s.Activation)
	case "start":
		return file(s.Start)
	case "l2":
		return penalty(s.L2)
	case "l1":
		return penalty(s.L1)
	case "fused":
		return penalty(s.Fused)
	case "graph":
		if s.Graph.Chain {
			return problem.ChainName
		}
		return file(s.Graph.File) + given(s.Graph.Correlation)
	case "pieces":
		return given(float64(s.Pieces))
	}
	return ""
}

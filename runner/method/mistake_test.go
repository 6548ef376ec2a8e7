package method

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

const descend = "x = x - eta * gradient(x)"

func wantMistake(t *testing.T, d Definition, at Place, want string) {
	t.Helper()
	_, err := Compile(d)
	var m *Mistake
	if !errors.As(err, &m) || m.Place != at || !strings.Contains(m.Text, want) {
		t.Errorf("%.200q\n got %v\nwant %v", d.Start+d.Step, err, &Mistake{at, want})
	}
}

// faultyLines has what is said of each, when it follows a good line and a comment.
var faultyLines = map[string]string{
	// Typos, and other tools' words.
	"x = x - eta * gradeint(x)": "there is no function gradeint; did you mean gradient?",
	"x = x - eta * grad(x)":     "did you mean gradient?",
	"x = x - f(x) * g":          "did you mean loss?",
	"x = x - lr * g":            "lr is read but never set; did you mean eta?",
	"x = x - eat * g":           "did you mean eta?",
	"x = x - beta1 * g":         "did you mean beta?",
	"x = x - G":                 "did you mean g?",
	"x = x - g / (1 + eps)": "eps is read but never set; " +
		"set it in a line, or give it a default with parameters = { eps = 1 }",
	"x = x - gradient":    "gradient is a function; write gradient(u)",
	"x = x - sin(g)":      "did you mean",
	"x = x - softplus(g)": "there is no function softplus; there are ",

	// NumPy, PyTorch, MATLAB and C.
	"x = x - g^2":                   "write a power as a ** b",
	"x = x - np.sqrt(g)":            "no modules or methods, such as .sqrt; write plain names",
	"x = x - np.linalg.norm(g) * g": "such as .norm;",
	"x = x - math.pi * g":           "such as .pi;",
	"x = x - (g * g).sum() * g":     "such as .sum;",
	"x = x - (g @ g) * g":           "write dot(a, b)",
	"x = x - g .* g":                ".* is not part of a rule; write *",
	"x = x - t // 2 * g":            "write floor(a / b)",
	"x = x - g[0]":                  "a rule works on whole vectors",
	"x = x - sum(v for v in g)":     "a rule works on whole vectors",
	"x = x - clip(g, -1, 1)":        "write min(max(a, low), high)",
	"x = x - pow(g, 2)":             "write a ** b",
	"x = x - mean(g)":               "write sum(v) / sum(v ** 0)",
	"m = zeros_like(x)":             "state starts at 0 by itself",
	"x = x - norm(g, 1) * g":        "and has 2; it is Euclidean",
	"x = x - norm(g, ord=1) * g":    "give a function its arguments without names",
	"x = x - max(g) * g":            "max takes 2 arguments, as in max(a, b), and has 1; it works entry by entry",
	"x = x - sum(g, g)":             "sum takes 1 argument",
	"x = proximal(x)":               "proximal takes 2 arguments, as in proximal(v, h), and has 1",
	"x = x - (t > 1 && t < 5) * g":  "write and",
	"x = x - !t * g":                "! is not part of a rule",
	"x = x - where(t = 0, g, 0)":    "compare with ==",
	"if t > 0:\n    x = x - g":      "write where(condition, a, b)",
	"x = x - g if t > 0 else x":     "write where(condition, a, b)",
	"import numpy as np":            "no loops, branches or imports",
	"m, v = g, g":                   "a line must be one name = an expression",
	"m = v = g":                     "a line has one =",
	"x - eta * g":                   "a line must be one name = an expression",
	"x = x - eta * \\\n    g":       "while a ( is open",
	"  + beta * x": "a line cannot start with +; " +
		"an expression goes on over several lines while a ( is open",
	"x = x - eta * (g\nm = x":          "a ( is never closed",
	"x = x - eta * g)":                 `")" is out of place after "x - eta * g"`,
	"x = x - * g":                      `"*" is out of place after "x -"`,
	"x = * g":                          `an expression cannot start with "*"`,
	"x = x -":                          "the expression ends too soon",
	"x =":                              "an expression is missing",
	"x = x - 0,5 * g":                  `"," is out of place`,
	"x = x - 1e999 * g":                "1e999 is too great a number",
	"x = x - 1.2.3 * g":                "1.2.3 is neither a number nor a name",
	"x = (x -\n    eta * gradeint(x))": "did you mean gradient?",

	// As a paper has it.
	"x = 2x - g":               "2x is neither a number nor a name; write every product with *",
	"x = x - eta g":            `an operator is missing before "g"; write every product with *`,
	"x = x - (1 - beta)g":      `an operator is missing before "g"`,
	"x = x - eta(1 - beta)*g":  "eta is not a function; write every product with *",
	"x = x - 2(g + x)":         "2 is not a function; write every product with *",
	"x_{t+1} = x_t - g":        "a name has no subscript",
	"x[t+1] = x[t] - g":        "a name has no subscript",
	"x = x − η∇f(x)":           "∇ is not part of a rule; write gradient(x)",
	"x = x − g / ‖g‖":          "write norm(v)",
	"x = x − g²":               "write a power as a ** 2",
	"x = x − g / √t":           "write sqrt(a)",
	"x = x − β₁ * g":           "write beta for β₁",
	"x = x − η * g ⊘ x":        `"⊘" is not part of a rule`,
	"x = x − η * β * gradint(": "a ( is never closed",

	// Types, and names that are given.
	"x = x - gradient(eta)":       "gradient(u) needs a vector for u, and eta is a number",
	"x = x - dot(g, norm(g)) * g": "needs a vector for q, and this one is a number",
	"x = proximal(x, g)":          "proximal(v, h) needs a number for h, and g is a vector",
	"x = norm(g)":                 "x must be a vector",
	"t += 1":                      "t is given, as the step's number from 0, and counts by itself",
	"eta = eta / 2":               "eta is given, as the step size, and cannot be set; choose another name",
	"β = 0.9":                     "beta is given, as the momentum",
	"x = x - random * g":          "only epoch_length can read random",
	"x = x - g / epoch_length":    "epoch_length needs epochs",
}

func TestFaultyLines(t *testing.T) {
	for line, want := range faultyLines {
		wantMistake(t, Definition{Step: "g = gradient(x); x = x - g\n# so far so good\n" + line}, Place{"step", 2}, want)
	}
}

func TestFaultyDefinitions(t *testing.T) {
	radius := map[string]float64{"radius": 1}
	for _, c := range []struct {
		Definition
		key, want string
	}{
		{Definition{}, "step", "it never sets x"},
		{Definition{Step: "X = x - gradient(x)"}, "step", "it never sets x"},
		{Definition{Step: "x = x - full_gradient(x)"}, "step", "it never reads its batch"},
		{Definition{Step: "x = x - eta * g"}, "step", "g is read but never set"},
		{Definition{Step: "radius = 2\n" + descend, Parameters: radius}, "step", "radius is a parameter"},
		{Definition{Step: "x = x - raduis * gradient(x)", Parameters: radius}, "step", "did you mean radius?"},
		{Definition{Step: descend, Parameters: map[string]float64{"eta": 1}}, "parameters", "eta is given"},
		{Definition{Step: descend, Parameters: map[string]float64{"a-b": 1}}, "parameters", "cannot be a name"},
		{Definition{Step: descend, Start: "x = 2 * x"}, "start", "all methods start alike"},
		{Definition{Step: descend, Start: "m = gradient(x)"}, "start", "only step has one; full_gradient reads all"},
		{Definition{Step: descend, EpochStart: "w = x"}, "epoch_start", "it needs an epoch_length"},
		{Definition{Step: descend, EpochLength: "eta * n"}, "epoch_length", "it cannot read eta"},
		{Definition{Step: descend, DefaultEta: "1 / l"}, "default_eta", "did you mean L?"},
		{Definition{Step: descend, DefaultEta: "gradient(1)"}, "default_eta", "needs a vector"},
		{Definition{Step: descend, Requires: []string{"beta < 1"}}, "requires", "it cannot read beta"},
		{Definition{Step: descend, Log: []string{"x"}}, "log", "x is a vector"},
		{Definition{Step: "size = eta\n" + descend, Log: []string{"sise"}}, "log", "did you mean size?"},
		{Definition{Log: []string{"h"}}, "log", "the rule never sets h"},
		{Definition{Step: "x = x - reduced_gradient(x, x)"}, "step", "must be a name that start or epoch_start sets"},
		{Definition{Step: "x = x - table_gradient(x) - table_gradient(2 * x)"}, "step", "can fill the table once"},
		{Definition{Step: "x = x - table_gradient(x)", FullBatch: true}, "step", "no variance to reduce"},
		{Definition{Start: "w = x", Step: "x = table_gradient(x) - reduced_gradient(x, w)"}, "step", "but not both"},
	} {
		wantMistake(t, c.Definition, Place{Key: c.key}, c.want)
	}
}

// repeated joins the lines that a format gives for 1, 2, … count.
func repeated(format string, count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i+1)))
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	for want, c := range map[string]struct {
		line string
		most int
	}{
		"at most 1000 names, numbers and operations": {"\ny = 1", MaxTerms - 10},
		"at most 16 vectors":                         {"\nv# = v# + x", MaxStateVectors - 1},
		"at most 60 names between steps":             {"\nk# = k# + 1", MaxStates - 1},
		"at most 15 different gradients":             {"\nx = x - gradient(x)", MaxReads - 1},
	} {
		compiled(t, Definition{Step: descend + repeated(c.line, c.most)})
		_, err := Compile(Definition{Step: descend + repeated(c.line, c.most+1)})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("past the limit of %s: %v", want, err)
		}
	}
	wantMistake(t, Definition{Step: descend + strings.Repeat(" + x", 3000)}, Place{Key: "step"},
		"at most 10000 characters")
}

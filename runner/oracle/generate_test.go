package oracle

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"tracker/runner/method"
)

// Random rules are built from templates. U and V stand for vectors, M and N for numbers, A and B for either,
// C for a fresh literal in (0, 1), and P for a parameter that is 0 or 1, or beta.
//
// Each template takes values of about unit size to another, and hardly magnifies an error, so that rounding
// stays small over hundreds of steps. Every jump is at a fresh literal or a whole t, so that rounding breaks no tie.
var (
	linearTemplates = []string{
		"(U + V) / 2", "(U - V) / 2", "N * U", "U * C", "-U", "+U", "U / (2 + N**2)", "P * U + (1 - P) * V",
		"U - C * (U - V)", "where(P, U, V)", "U**1",
	}
	// These take numbers to a number, and anything else to a vector.
	entrywiseTemplates = []string{
		"(A + B) / 2", "(B - A) / 2", "A * B / (1 + B**2)", "A / (1 + abs(B))", "C / (1 + A * A)", "abs(A)", "-A**2 / (1 + A**2)",
		"min(A, B)", "max(B, A)", "max(A, B, -C)", "min(max(A, -C), C)", "sqrt(1 + A**2) - 1", "(1 + abs(A))**0.5 - 1",
		"exp(-abs(A))", "log(1 + abs(A))", "cos(A)", "(1 + abs(A))**-C", "(2 + A**2)**-2", "C**(1 + abs(A))", "cos(A)**3 / 2",
		"cos(A)**6 / 2", "cos(A)**(5 + (t > 3)) / 2", "abs(A)**1.25 / (1 + A * A)", "(1 + abs(A))**(P - 1)", "2**-abs(A)", "A**0 * B / 2", "P * A",
		"sign(A - C) / 4", "floor(A + C) / 4", "ceil(A - C) / 4", "(A + C) % 0.5", "(A - C) % -0.5",
		"where(A < C, B, A / 2)", "where(A + C >= B, A, -C)", "(A > -C) * B", "(A <= C) * 0.5", "where(A == C, 1, B)",
		"(A != C) * B",
	}
	penaltyTemplates = []string{"shrink(U, C)", "prox(U, abs(N))", "shrink(U, abs(V))", "prox(U, abs(V))", "shrink(U, P)"}
	steadyNumbers    = []string{"C", "-C", "P", "eta", "beta", "b / n", "l1", "l2", "1 / (1 + L)", "mu / (1 + L)", "pi / 4", "1 / steps"}
	varyingNumbers   = []string{
		"1 / (1 + t)", "t / steps", "beta**t", "cos(pi * t / steps)", "(t % 3 == 0) * C", "where(2 < t <= 9, C, P)",
		"where(t < 5 or t % 2, C, -C)", "where(t > 3 and P, C, -C)", "(t % 4 and C)", "(P or C)", "floor(t / 7) / steps",
	}
	epochNumbers   = []string{"1 / epoch_length", "1 / (2 + epoch_number)"}
	totalTemplates = []string{"dot(U, V) / (1 + dot(U, U) + dot(V, V))", "norm(U) / (1 + norm(U))", "sum(U) / 1000"}
)

// style is how much of the language a rule uses. The plainer ones reach the engine's short cuts.
type style int

const (
	descent style = iota // linear, with one gradient and no vector but x
	linear
	entrywise
	general
)

// generator writes one rule. Every read of the data is at a point of its own and moves x, whatever
// the parameters are, so that its cost in passes is plain from the text.
type generator struct {
	*rand.Rand
	style           style
	varying, epochs bool
	correction      string // "", "reduced_" or "table_"

	stateVectors, stateNumbers []string
	vectors, numbers           []string // the names that the next line can read
	lines                      []string
	names                      int
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// randomRule has no snapshot or table unless it samples rows.
func randomRule(r *rand.Rand, samples bool) method.Definition {
	g := &generator{Rand: r, style: pick(r, descent, linear, linear, linear, entrywise, general, general)}
	g.varying, g.epochs = g.oneIn(2), g.oneIn(3)
	if samples {
		g.correction = pick(r, "", "", "", "", "reduced_", "table_")
	}
	if g.style != descent {
		g.stateVectors = []string{"m", "v", "z"}[:pick(r, 0, 1, 1, 2, 3)]
	}
	g.stateNumbers = []string{"p", "q"}[:pick(r, 0, 0, 1, 2)]

	d := method.Definition{Name: "random", Parameters: map[string]float64{"off": 0, "on": 1}}
	d.Start = g.between(true, g.correction == "reduced_")
	d.Step = g.step()
	if g.epochs {
		d.EpochLength = pick(r, "n / b", "7", "1", "3 + epoch_number", "2**epoch_number")
		d.EpochStart, d.EpochEnd = g.between(false, g.correction == "reduced_"), g.between(false, false)
	}
	d.Log = g.stateNumbers[:g.IntN(len(g.stateNumbers)+1)]
	return d
}

var placeholder = regexp.MustCompile(`\b[UVMNABCP]\b`)

// fill replaces a template's letters. One that is repeated stands for the same operand, but for C.
func (g *generator) fill(template string, depth int) string {
	chosen := map[string]string{}
	return placeholder.ReplaceAllStringFunc(template, func(letter string) string {
		if chosen[letter] == "" || letter == "C" {
			chosen[letter] = g.operand(letter, depth)
		}
		return chosen[letter]
	})
}

func (g *generator) operand(letter string, depth int) string {
	switch isVector := letter == "U" || letter == "V"; {
	case letter == "C":
		return fmt.Sprintf("%.7f", 0.1+0.8*g.Float64())
	case letter == "P":
		return pick(g.Rand, "off", "on", "beta")
	case isVector && depth > 0 && g.oneIn(3):
		return "(" + g.vector(depth-1) + ")"
	case isVector:
		return pick(g.Rand, g.vectors...)
	case len(g.numbers) > 0 && g.oneIn(2):
		return pick(g.Rand, g.numbers...)
	}
	return "(" + g.number(depth-1) + ")"
}

func (g *generator) vector(depth int) string {
	switch {
	case g.style <= linear || g.oneIn(3):
		return g.fill(pick(g.Rand, linearTemplates...), depth)
	case g.oneIn(8):
		return g.fill(pick(g.Rand, penaltyTemplates...), depth)
	}
	return g.fill(withOperands(pick(g.Rand, entrywiseTemplates...), "U", pick(g.Rand, "V", "N")), depth)
}

func (g *generator) number(depth int) string {
	switch {
	case depth >= 0 && g.style == general && g.oneIn(2):
		return g.fill(pick(g.Rand, totalTemplates...), depth)
	case depth >= 0 && g.oneIn(2):
		return g.fill(withOperands(pick(g.Rand, entrywiseTemplates...), "M", "N"), depth)
	case g.varying && g.oneIn(2):
		return g.fill(pick(g.Rand, varyingNumbers...), 0)
	case g.epochs && g.oneIn(4):
		return pick(g.Rand, epochNumbers...)
	}
	return g.fill(pick(g.Rand, steadyNumbers...), 0)
}

func withOperands(template, a, b string) string {
	return strings.NewReplacer("A", a, "B", b).Replace(template)
}

func (g *generator) set(name, template string) string {
	g.lines = append(g.lines, name+" = "+g.fill(template, 1))
	return name
}

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) beginBlock() {
	g.lines, g.vectors, g.numbers = nil, append([]string{"x"}, g.stateVectors...), slices.Clone(g.stateNumbers)
}

func (g *generator) someLines() {
	for range g.IntN(1 + int(g.style)) {
		if g.oneIn(3) {
			g.numbers = append(g.numbers, g.set(g.fresh("k"), g.number(1)))
		} else {
			g.vectors = append(g.vectors, g.set(g.fresh("a"), g.vector(1)))
		}
	}
}

// between writes a block that is not the step.
func (g *generator) between(isStart, setsSnapshot bool) string {
	g.beginBlock()
	g.someLines()
	if !isStart && g.oneIn(3) {
		g.set("x", pick(g.Rand, "x + C * (U - x) / 10", "x - eta * full_gradient(x)"))
	}
	for _, name := range g.stateVectors {
		if g.oneIn(2) {
			g.set(name, pick(g.Rand, "x", "0", "C", "U", "C * U", "full_gradient(x)", "full_data_gradient(x)"))
			g.vectors = slices.DeleteFunc(g.vectors, func(v string) bool { return v == name }) // it may be a number now
		}
	}
	for _, name := range g.stateNumbers {
		if g.oneIn(2) {
			g.set(name, "N")
		}
	}
	if setsSnapshot {
		g.set("w", pick(g.Rand, "x", "x", "x + C * (U - x)"))
	}
	return strings.Join(g.lines, "\n")
}

func (g *generator) point() string {
	return g.set(g.fresh("u"), pick(g.Rand, "x + C * (U - x)", "(1 + C / 10) * x - N * U / 10 - C * x / 10"))
}

// read writes the step's read of that number, and returns the name of its gradient.
func (g *generator) read(number int) string {
	point := "x"
	if number > 0 || g.style != descent && g.oneIn(2) {
		point = g.point()
	}
	call := pick(g.Rand, "gradient", "gradient", "data_gradient") + "(" + point
	switch {
	case g.correction == "reduced_" && (number == 0 || g.oneIn(2)):
		call = g.correction + call + ", w"
	case g.correction == "table_" && number == 0:
		call = g.correction + call
	case g.oneIn(8):
		call = point + " - proximal(" + point + ", h"
	case number > 0 && g.style == general && g.oneIn(6):
		call = "full_" + call
	}
	gradient := g.set(g.fresh("g"), call+")")
	if g.style == general && g.oneIn(2) {
		if g.oneIn(3) {
			point = g.point()
		}
		loss := pick(g.Rand, "loss", "data_loss") + "(" + point + ")"
		g.numbers = append(g.numbers, g.set(g.fresh("f"), loss+" / (1 + abs("+loss+"))"))
		g.set(gradient, gradient+" * (1 + "+g.numbers[len(g.numbers)-1]+" / 4)")
	}
	return gradient
}

func (g *generator) step() string {
	g.beginBlock()
	g.set("h", pick(g.Rand, "eta", "eta", "eta / (1 + N**2)"))
	reads, next := 1, "x"
	if g.style != descent {
		reads = pick(g.Rand, 1, 1, 1, 2, 2, 3)
	}
	endsImplicitly := g.correction == "" && g.oneIn(8)
	if endsImplicitly {
		reads--
	}
	var gradients []string
	for number := range reads {
		g.someLines()
		gradients = append(gradients, g.read(number))
		next += fmt.Sprintf(" - h * C * %s / %d", gradients[number], reads)
		if g.style > linear {
			g.vectors = append(g.vectors, gradients[number])
		}
	}
	g.someLines()
	if g.oneIn(2) {
		gradients = nil // several can be merged only if they meet in one sum
	}

	// A state vector changes before x does, or after, or only between steps.
	var after []string
	for _, name := range g.stateVectors {
		next += pick(g.Rand, " + C * ("+name+" - x) / 30", " - h * C * "+name+" / 4")
		switch {
		case g.oneIn(3):
			after = append(after, name)
		case g.oneIn(5):
			g.set(name, "where(on, "+name+", x)")
		default:
			g.set(name, "beta * "+name+" + (1 - beta) * (U + "+pick(g.Rand, append(gradients, "x")...)+") / 2")
		}
	}
	for _, name := range g.stateNumbers {
		g.lines = append(g.lines, g.fill(name+" += C * (N - "+name+")", 1))
	}
	next += pick(g.Rand, "", " + ("+g.vectors[len(g.vectors)-1]+" - x) / 30", " + (N * U - x) / 30")
	if endsImplicitly {
		g.set("y", "proximal("+next+", h)")
	} else {
		g.set("y", fmt.Sprintf(pick(g.Rand, "%s", "%s", "shrink(%s, h)", "prox(%s, h)"), next))
	}
	for _, name := range after {
		g.set(name, pick(g.Rand, "x", "y - x", "("+name+" + y) / 2"))
	}
	g.set("x", "y")
	return strings.Join(g.lines, "\n")
}

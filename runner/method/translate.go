package method

import (
	"cmp"
	"math"
	"slices"
)

// stateVariable is a name that lasts from one block to the next.
type stateVariable struct {
	name  string
	space space
}

// meanState is the vector, which has no name, that holds the mean gradient of a snapshot or a table.
const meanState = 63

// translator turns a rule's statements into nodes of a graph. It keeps the first mistake, and goes on.
type translator struct {
	*graph
	method        *Method
	given         map[string]id
	solveProximal bool
	keepsSlopes   bool

	results [blockCount][]id // of each state, as a block leaves it
	reads   []id             // of the data, in order

	at     Place
	values map[string]id // of the names that the block has set
	err    error
}

// meanings has the names that are given to every rule.
var meanings = map[string]string{
	"eta": "the step size", "beta": "the momentum", "t": "the step's number", "steps": "the steps in the budget",
	"n": "the number of rows", "b": "the batch size", "l1": "a penalty", "l2": "a penalty",
	"L": "the smoothness constant", "mu": "the strong convexity", "pi": "π",
	"fused": "a penalty", "graph_norm": "a bound on the square of D's norm",
	"epoch_number": "the epoch's number", "epoch_length": "the epoch's steps", "random": "the epoch's random number",
}

// newTranslator gives a rule the numbers of a setting or, with none, inputs that stand for any.
func newTranslator(m *Method, s *Shared) *translator {
	t := &translator{graph: newGraph(), method: m, solveProximal: true, keepsSlopes: true}
	t.given = map[string]id{
		"eta": t.input(etaInput), "beta": t.input(betaInput), "t": t.input(stepInput), "steps": t.input(stepsInput),
		"epoch_number": t.input(epochInput), "epoch_length": t.input(epochLengthInput), "random": t.input(randomInput),
		"pi": t.constant(math.Pi),
	}
	if s == nil {
		t.given["l1"], t.given["l2"] = t.input(l1Input), t.input(l2Input)
		t.given["fused"] = t.input(fusedInput)
		for _, name := range append(m.ParameterNames(), "n", "b", "L", "mu", "graph_norm") {
			t.given[name] = t.input(otherInput)
		}
		return t
	}
	t.given["n"] = t.constant(float64(s.Rows))
	t.given["b"] = t.constant(float64(s.Batch))
	t.given["l1"] = t.constant(s.L1)
	t.given["l2"] = t.constant(s.L2)
	t.given["L"] = t.constant(s.L)
	t.given["mu"] = t.constant(s.Mu)
	t.given["fused"] = t.constant(s.Fused)
	t.given["graph_norm"] = t.constant(s.GraphNorm)
	for _, name := range m.ParameterNames() {
		t.given[name] = t.constant(s.Parameters[name])
		if formula, has := m.parameterDefaults[name]; has && math.IsNaN(s.Parameters[name]) {
			t.given[name] = t.value(formula.value)
		}
	}
	return t
}

func (t *translator) fail(format string, args ...any) {
	if t.err == nil {
		t.err = t.at.mistake(format, args...)
	}
}

// blocks translates them all. A state vector that a block sets to a number gets it in every entry.
func (t *translator) blocks() {
	for block, statements := range t.method.blocks {
		t.values = map[string]id{}
		for _, s := range statements {
			t.at = s.Place
			t.values[s.target] = t.value(s.value)
			got := t.spaceOf(t.values[s.target])
			if s.target == "x" && got != weights {
				t.fail("x must be a vector, and this is %s", got)
			}
		}
		for _, s := range t.method.states {
			result := t.in(s.space, t.named(s.name))
			got := t.spaceOf(result)
			if got != s.space && s.space != number {
				t.fail("%s is %s elsewhere, and these lines leave %s in it", s.name, s.space, got)
			}
			t.results[block] = append(t.results[block], result)
		}
	}
}

func (t *translator) named(name string) id {
	if v, set := t.values[name]; set {
		return v
	}
	if v, isGiven := t.given[name]; isGiven {
		return v
	}
	index := t.method.stateIndex(name)
	return t.state(index, t.method.states[index].space)
}

func (m *Method) stateIndex(name string) int {
	return slices.IndexFunc(m.states, func(s stateVariable) bool { return s.name == name })
}

func (t *translator) value(e *expression) id {
	switch {
	case e.name != "":
		return t.named(e.name)
	case e.function == "":
		return t.constant(e.number)
	}
	f := functions[e.function]
	operands := make([]id, len(e.operands))
	for i, operand := range e.operands {
		operands[i] = t.value(operand)
	}
	found := number
	for i, operand := range operands {
		letter := rune(f.operands[min(i, len(f.operands)-1)])
		got := t.spaceOf(operand)
		wanted := operandSpaces[letter]
		if wanted != nil && !slices.Contains(wanted, got) {
			t.fail("%s needs %s for %c, and %s is %s", f.usage(e.function), wanted[0], letter, describe(e.operands[i]), got)
			operands[i] = t.in(wanted[0], one)
			got = wanted[0]
		}
		if got != number && found != number && got != found {
			t.fail("%s joins a vector on the weights with one on the graph's edges; D and Dt lead from one to the other",
				e.function)
			operands[i] = one
		}
		found = cmp.Or(found, got)
	}
	for len(operands) > len(f.operands) {
		operands = slices.Replace(operands, 0, 2, f.build(t, operands[:2]))
	}
	return f.build(t, operands)
}

func describe(e *expression) string {
	if e.function != "" {
		return "this one"
	}
	return e.String()
}

func (t *translator) noteRead(v id) id {
	if !slices.Contains(t.reads, v) {
		t.reads = append(t.reads, v)
	}
	if len(t.reads) > MaxReads {
		t.fail("a rule may take at most %d different gradients, losses and products with D", MaxReads)
	}
	return v
}

// dependencies returns what some states depend on, through every block, with the states themselves.
func (t *translator) dependencies(states uint64) (all facts) {
	for all.states != states {
		all.states = states
		for index, s := range t.method.states {
			if s.name == t.method.snapshot && states&(1<<meanState) != 0 {
				states |= t.facts[t.results[epochStartBlock][index]].states
			}
			for block := 0; block < blockCount && states&(1<<index) != 0; block++ {
				f := t.facts[t.results[block][index]]
				states |= f.states
				all.inputs |= f.inputs
			}
		}
	}
	return all
}

package method

import (
	"slices"
	"strings"

	"tracker/runner/lanes/program"
)

// function is an operator or a function of the language.
type function struct {
	operands string // a letter for each: see operandSpaces
	folds    bool   // it takes more operands too, two at a time
	reads    reading
	build    func(t *translator, v []id) id
}

// operandSpaces says what an operand must be. One that has another letter may be anything.
var operandSpaces = map[rune][]space{
	'u': {weights}, 'w': {weights}, 'e': {edges}, 'h': {number},
	'p': {weights, edges}, 'q': {weights, edges}, 'v': {weights},
}

// reading is which rows a function reads.
type reading int

const (
	noRows reading = iota
	theBatch
	allRows
)

func (f function) usage(name string) string {
	return name + "(" + strings.Join(strings.Split(f.operands, ""), ", ") + ")"
}

func functionNames() []string {
	return slices.DeleteFunc(sortedKeys(functions), func(name string) bool {
		return !isName(name) || name == "and" || name == "or"
	})
}

func unary(build func(g *graph, a id) id) function {
	return function{operands: "a", build: func(t *translator, v []id) id { return build(t.graph, v[0]) }}
}

func binary(build func(g *graph, a, b id) id) function {
	return function{operands: "ab", build: func(t *translator, v []id) id { return build(t.graph, v[0], v[1]) }}
}

func entrywise(op program.Op) function {
	return function{
		operands: "abc"[:op.Operands()], folds: op == program.Min || op == program.Max,
		build: func(t *translator, v []id) id { return t.apply(op, v...) },
	}
}

// gradientBy is the function that takes a mean gradient, with or without the l2 term.
func gradientBy(slope Slope, reads reading, withL2 bool) function {
	f := function{operands: "u", reads: reads}
	if slope == LessSnapshot {
		f.operands = "uw"
	}
	f.build = func(t *translator, v []id) id {
		var g id
		if slope == LessSnapshot && !t.keepsSlopes {
			g = t.twoPointGradient(v[0], v[1])
		} else {
			g = t.meanGradient(slope, reads == allRows, v[0])
		}
		if withL2 {
			g = t.add(g, t.multiply(t.given["l2"], v[0]))
		}
		return g
	}
	return f
}

var functions = map[string]function{
	"unary +": unary(func(_ *graph, a id) id { return a }),
	"unary -": unary((*graph).negate),
	"+":       binary((*graph).add),
	"-":       binary((*graph).subtract),
	"*":       binary((*graph).multiply),
	"/":       binary((*graph).divide),
	"**":      binary((*graph).power),
	"%": binary(func(g *graph, a, b id) id {
		return g.subtract(a, g.multiply(b, g.apply(program.Floor, g.apply(program.Quotient, a, b))))
	}),

	"<":   entrywise(program.Less),
	"<=":  entrywise(program.LessEqual),
	"==":  entrywise(program.Equal),
	">":   binary(func(g *graph, a, b id) id { return g.apply(program.Less, b, a) }),
	">=":  binary(func(g *graph, a, b id) id { return g.apply(program.LessEqual, b, a) }),
	"!=":  binary(func(g *graph, a, b id) id { return g.subtract(one, g.apply(program.Equal, a, b)) }),
	"and": binary(func(g *graph, a, b id) id { return g.choose(a, b, a) }),
	"or":  binary(func(g *graph, a, b id) id { return g.choose(a, a, b) }),

	"where": {operands: "cab", build: func(t *translator, v []id) id { return t.choose(v[0], v[1], v[2]) }},
	"min":   entrywise(program.Min),
	"max":   entrywise(program.Max),
	"abs":   entrywise(program.Abs),
	"sign":  entrywise(program.Sign),
	"sqrt":  entrywise(program.Root),
	"exp":   entrywise(program.Exp),
	"log":   entrywise(program.Log),
	"cos":   entrywise(program.Cos),
	"floor": entrywise(program.Floor),
	"ceil":  unary(func(g *graph, a id) id { return g.negate(g.apply(program.Floor, g.negate(a))) }),

	"dot":  {operands: "pq", build: func(t *translator, v []id) id { return t.dot(v[0], v[1]) }},
	"norm": {operands: "p", build: func(t *translator, v []id) id { return t.apply(program.Root, t.dot(v[0], v[0])) }},
	"sum":  {operands: "p", build: func(t *translator, v []id) id { return t.dot(v[0], t.like(one, v[0])) }},

	"D":  {operands: "v", build: func(t *translator, v []id) id { return t.noteRead(t.mapTo(edges, v[0])) }},
	"Dt": {operands: "e", build: func(t *translator, v []id) id { return t.noteRead(t.mapTo(weights, v[0])) }},

	"threshold": {operands: "at", build: func(t *translator, v []id) id { return t.threshold(v[0], v[1]) }},
	"shrink":    {operands: "vt", build: func(t *translator, v []id) id { return t.shrink(v[0], v[1]) }},
	"prox":      {operands: "vt", build: func(t *translator, v []id) id { return t.prox(v[0], v[1]) }},

	"gradient":              gradientBy(Explicit, theBatch, true),
	"data_gradient":         gradientBy(Explicit, theBatch, false),
	"full_gradient":         gradientBy(Explicit, allRows, true),
	"full_data_gradient":    gradientBy(Explicit, allRows, false),
	"reduced_gradient":      gradientBy(LessSnapshot, theBatch, true),
	"reduced_data_gradient": gradientBy(LessSnapshot, theBatch, false),
	"table_gradient":        gradientBy(LessTable, theBatch, true),
	"table_data_gradient":   gradientBy(LessTable, theBatch, false),

	"loss":      {operands: "u", reads: theBatch, build: func(t *translator, v []id) id { return t.loss(v[0]) }},
	"data_loss": {operands: "u", reads: theBatch, build: func(t *translator, v []id) id { return t.dataLoss(v[0]) }},
	"proximal": {
		operands: "vh", reads: theBatch,
		build: func(t *translator, v []id) id { return t.proximal(v[0], v[1]) },
	},
}

// shrink is S(v, size·l1).
func (t *translator) shrink(v, size id) id { return t.threshold(v, t.multiply(size, t.given["l1"])) }

// ridgeFactor is 1/(1 + size·l2).
func (t *translator) ridgeFactor(size id) id {
	return t.divide(one, t.add(one, t.multiply(size, t.given["l2"])))
}

// prox is S(v, size·l1)/(1 + size·l2). It rounds as the engine's solver does.
func (t *translator) prox(v, size id) id {
	factor := t.ridgeFactor(size)
	return t.shrink(t.multiply(factor, v), t.multiply(factor, size))
}

// meanGradient leaves out the penalty. A corrected one adds the mean of the slopes that are kept.
func (t *translator) meanGradient(slope Slope, full bool, at id) id {
	rows := t.given["b"]
	if full {
		rows = t.given["n"]
	}
	g := t.divide(t.read(node{index: int32(slope), full: full, a: at}), rows)
	if slope.Corrected() {
		g = t.add(g, t.state(meanState, weights))
	}
	return g
}

// twoPointGradient is the reduced gradient where no slopes are kept, so that the snapshot's is taken afresh.
func (t *translator) twoPointGradient(at, snapshot id) id {
	here := t.read(node{index: int32(Explicit), a: at})
	there := t.read(node{index: int32(Explicit), a: snapshot})
	return t.add(t.divide(t.wrap(rounded, t.subtract(here, there)), t.given["b"]), t.state(meanState, weights))
}

func (t *translator) read(n node) id {
	n.kind = read
	return t.noteRead(t.intern(n, facts{space: weights, stage: 1}))
}

func (t *translator) dataLoss(at id) id {
	return t.noteRead(t.intern(node{kind: batchLoss, a: at}, facts{stage: 1}))
}

func (t *translator) loss(at id) id {
	penalty := t.multiply(t.divide(t.given["l2"], t.constant(2)), t.dot(at, at))
	return t.add(t.dataLoss(at), penalty)
}

// proximal is the x that solves x = v − size·∇F_B(x).
func (t *translator) proximal(v, size id) id {
	if t.solveProximal {
		// The solver starts from the very bits of v that the step has, so that zeros stay exact.
		v = t.wrap(flattened, v)
		move := t.read(node{index: int32(Solved), a: v, b: size})
		return t.add(t.wrap(rounded, t.prox(v, size)), move)
	}
	// Without l1 the step is ρv − size·ρ·g, where g has each row's slope at that row's end point.
	factor := t.ridgeFactor(size)
	reach := t.multiply(size, factor)
	g := t.read(node{index: int32(Implicit), a: v, b: reach, c: factor})
	return t.subtract(t.multiply(factor, v), t.multiply(t.divide(reach, t.given["b"]), g))
}

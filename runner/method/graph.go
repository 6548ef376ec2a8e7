package method

import (
	"math"

	"tracker/runner/lanes/program"
)

// graph is the expression graph of a rule. Equal values are one node, and constants are folded as it is built.
// A node comes after its operands.
type graph struct {
	nodes []node
	facts []facts
	known map[node]id
}

type id int32

// These numbers are always there. An operand that a node lacks is zero.
const zero, one, minusOne id = 0, 1, 2

type node struct {
	kind    kind
	op      program.Op // of an applied node
	index   int32      // which input or state; of a read, its Slope; of a broadcast number or of ones, the space
	full    bool       // a read of all the rows
	bits    uint64     // of a constant
	a, b, c id
}

type kind uint8

const (
	constant kind = iota
	given         // an input
	state         // as its block found it
	added         // a + b, both numbers or both vectors
	subtracted
	scaled    // the number a times the vector b
	applied   // op(a, b, c), all numbers or all vectors
	broadcast // the number a in every entry
	rounded   // the vector a, rounded before it is used
	flattened // the same, but worked out straight from the state vectors where it can be

	// Each of these takes a pass over its vectors, which ends a stage.
	innerProduct // a·b
	read         // the sum of slope × row at the point a; an implicit step's reach is b, and its shrink c
	graphProduct // D or Dᵀ times the vector a
	batchLoss    // the batch's mean loss at a

	// For a batch of one row.
	rowSlope // the slope of the read a
	row
	ones
)

// space says what a value has an entry for.
type space uint8

const (
	number space = iota
	weights
	edges
	spaceCount
)

func (s space) String() string {
	return [...]string{"a number", "a vector", "a vector on the graph's edges"}[s]
}

// facts follow from a node and its operands.
type facts struct {
	space  space
	stage  int      // the passes that come before it
	inputs inputSet // those it depends on
	states uint64   // likewise
}

// input is a number that the program gives to a rule.
type input int32

const (
	etaInput input = iota
	betaInput
	stepInput
	stepsInput
	scheduleInput
	epochInput
	epochLengthInput
	randomInput
	// These are inputs only while a rule is checked. In a plan they are constants.
	l1Input
	l2Input
	fusedInput
	otherInput
	inputCount
)

type inputSet uint32

func (s inputSet) has(inputs ...input) bool {
	for _, in := range inputs {
		if s&(1<<in) != 0 {
			return true
		}
	}
	return false
}

func newGraph() *graph {
	g := &graph{known: map[node]id{}}
	for _, c := range []float64{0, 1, -1} {
		g.constant(c)
	}
	return g
}

// intern returns the node's id. Own is what holds of it whatever its operands.
func (g *graph) intern(n node, own facts) id {
	if v, known := g.known[n]; known {
		return v
	}
	if n.kind != constant {
		passes := own.stage
		for _, operand := range n.operands() {
			f := g.facts[operand]
			own.stage = max(own.stage, f.stage+passes)
			own.inputs |= f.inputs
			own.states |= f.states
		}
	}
	g.known[n] = id(len(g.nodes))
	g.nodes, g.facts = append(g.nodes, n), append(g.facts, own)
	return g.known[n]
}

func (n node) operands() [3]id { return [3]id{n.a, n.b, n.c} }

func (n node) endsStage() bool {
	return n.kind == innerProduct || n.kind == read || n.kind == batchLoss || n.kind == graphProduct
}

func (g *graph) isVector(v id) bool { return g.spaceOf(v) != number }

func (g *graph) spaceOf(v id) space { return g.facts[v].space }

// isUniform reports whether a number is the same in every lane.
func (g *graph) isUniform(v id) bool {
	f := g.facts[v]
	return f.stage == 0 && f.states == 0 && !f.inputs.has(etaInput, betaInput)
}

func (g *graph) constant(c float64) id { return g.intern(node{bits: math.Float64bits(c)}, facts{}) }

// valueOf returns the number that v is, if that is known.
func (g *graph) valueOf(v id) (c float64, known bool) {
	return math.Float64frombits(g.nodes[v].bits), g.nodes[v].kind == constant
}

func (g *graph) isZero(v id) bool {
	if g.nodes[v].kind == broadcast {
		v = g.nodes[v].a
	}
	c, known := g.valueOf(v)
	return known && c == 0
}

func (g *graph) input(in input) id {
	return g.intern(node{kind: given, index: int32(in)}, facts{inputs: 1 << in})
}

func (g *graph) state(index int, in space) id {
	return g.intern(node{kind: state, index: int32(index)}, facts{space: in, states: 1 << index})
}

// in broadcasts a number over the entries of a space.
func (g *graph) in(s space, v id) id {
	if g.isVector(v) || s == number {
		return v
	}
	return g.intern(node{kind: broadcast, index: int32(s), a: v}, facts{space: s})
}

// like returns v as a vector if any of the others is one.
func (g *graph) like(v id, others ...id) id {
	for _, other := range others {
		v = g.in(g.spaceOf(other), v)
	}
	return v
}

// reachable lists the nodes that the roots are computed from, with them and in order. It stops at those
// for which stop is true, which may be nil.
func (g *graph) reachable(roots []id, stop func(id) bool) (found []id) {
	marked := make([]bool, len(g.nodes))
	for _, root := range roots {
		marked[root] = true
	}
	for v := id(len(marked) - 1); v > zero; v-- {
		if marked[v] && (stop == nil || !stop(v)) {
			for _, operand := range g.nodes[v].operands() {
				marked[operand] = true
			}
		}
	}
	for v, is := range marked {
		if is {
			found = append(found, id(v))
		}
	}
	return found
}

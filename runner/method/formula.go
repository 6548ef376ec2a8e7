package method

import (
	"math"
	"slices"
)

// formula works out some numbers of a graph for one lane. One that depends on the state or the data is NaN.
type formula struct {
	nodes   []node // with their operands as places in this list
	results []id
	inputs  inputSet
}

type inputs [inputCount]float64

func (g *graph) formula(results ...id) formula {
	unknown := func(v id) bool { return g.facts[v].stage > 0 || g.facts[v].states != 0 }
	used := g.reachable(append([]id{zero}, results...), unknown)
	place := func(v id) id {
		i, _ := slices.BinarySearch(used, v)
		return id(i)
	}
	var f formula
	for _, v := range used {
		n := g.nodes[v]
		n.a, n.b, n.c = place(n.a), place(n.b), place(n.c)
		if unknown(v) {
			n = node{kind: constant, bits: math.Float64bits(math.NaN())}
		}
		f.nodes = append(f.nodes, n)
		f.inputs |= g.facts[v].inputs
	}
	for _, v := range results {
		f.results = append(f.results, place(v))
	}
	return f
}

// evaluate appends the results to out.
func (f *formula) evaluate(in *inputs, out []float64) []float64 {
	values := make([]float64, 0, 32)
	for i := range f.nodes {
		switch n := &f.nodes[i]; n.kind {
		case constant:
			values = append(values, math.Float64frombits(n.bits))
		case given:
			values = append(values, in[n.index])
		default:
			values = append(values, n.compute(values[n.a], values[n.b], values[n.c]))
		}
	}
	for _, result := range f.results {
		out = append(out, values[result])
	}
	return out
}

// value is the result of a formula that has one.
func (f *formula) value(in inputs) float64 {
	var out [1]float64
	return f.evaluate(&in, out[:0])[0]
}

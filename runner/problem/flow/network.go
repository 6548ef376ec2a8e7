// Package flow finds the proximal map of a graph's total variation, Σ capacity·|y_from − y_to|, by minimum cuts.
// The edges' flows are the penalty's multipliers.
package flow

import "slices"

// Edge may carry up to Capacity in either direction.
type Edge struct {
	From, To int32
	Capacity float64
}

// Network is a graph with a flow. Its last node is the ground, whose value is always zero.
type Network struct {
	Edges []Edge
	// Flows holds what each edge carries from From to To. One search starts from the last one's.
	Flows []float64
	// Work adds up the arcs that were looked at.
	Work int

	starts []int // node j's arcs are arcs[starts[j]:starts[j+1]]
	arcs   []arc

	// The state of a search, by node. Only arcs between nodes of one part are open.
	part, distance []int32
	excess         []float64
	nextArc        []int
	parts          int32
}

// arc is an edge as one of its ends sees it.
type arc struct {
	to, edge int32
	sign     float64 // of the edge's flow when it leaves this end
}

// New returns a network without flow, on so many nodes and the ground.
func New(nodes int, edges []Edge) *Network {
	nodes++
	n := &Network{
		Edges: edges, Flows: make([]float64, len(edges)), starts: make([]int, nodes+1), arcs: make([]arc, 2*len(edges)),
		part: make([]int32, nodes), distance: make([]int32, nodes), excess: make([]float64, nodes),
	}
	for _, e := range edges {
		n.starts[e.From+1]++
		n.starts[e.To+1]++
	}
	for j := range nodes {
		n.starts[j+1] += n.starts[j]
	}
	n.nextArc = slices.Clone(n.starts)
	for k, e := range edges {
		n.arcs[n.nextArc[e.From]] = arc{e.To, int32(k), 1}
		n.arcs[n.nextArc[e.To]] = arc{e.From, int32(k), -1}
		n.nextArc[e.From]++
		n.nextArc[e.To]++
	}
	return n
}

func (n *Network) ground() int32 { return int32(len(n.part) - 1) }

func (n *Network) arcsOf(j int32) []arc { return n.arcs[n.starts[j]:n.starts[j+1]] }

// residualCapacity is how much more can leave by an arc.
func (n *Network) residualCapacity(a arc) float64 {
	return n.Edges[a.edge].Capacity - float64(a.sign*n.Flows[a.edge])
}

// reverseCapacity is how much more can arrive by an arc.
func (n *Network) reverseCapacity(a arc) float64 {
	return n.Edges[a.edge].Capacity + float64(a.sign*n.Flows[a.edge])
}

// Difference returns the value at an edge's From less that at its To. y leaves out the ground.
func (e Edge) Difference(y []float64) float64 {
	if int(e.To) == len(y) {
		return y[e.From]
	}
	return y[e.From] - y[e.To]
}

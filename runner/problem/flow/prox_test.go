package flow

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// checkProx tests the conditions that prove y optimal.
func checkProx(t *testing.T, n *Network, force, weight []float64) {
	t.Helper()
	y, left := n.Prox(t.Context(), force, weight), append(slices.Clone(force), 0)
	for k, e := range n.Edges {
		flow, difference := n.Flows[k], e.Difference(y)
		if math.Abs(flow) > e.Capacity || e.Capacity*math.Abs(difference)-flow*difference > 1e-14 {
			t.Fatalf("edge %d carries %g of %g across the difference %g", k, flow, e.Capacity, difference)
		}
		left[e.From] -= flow
		left[e.To] += flow
	}
	for j := range y {
		off := left[j] - weight[j]*y[j]
		if math.Abs(off) > 1e-11 {
			t.Fatalf("node %d is out of balance by %g", j, off)
		}
	}
}

func TestProxIsOptimalFromAnyFlow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		nodes := 2 + random.IntN(40)
		var edges []Edge
		for range random.IntN(3 * nodes) {
			from, to := random.IntN(nodes), random.IntN(nodes+1)
			if from != to {
				edges = append(edges, Edge{int32(from), int32(to), float64(1+random.IntN(3)) / 4})
			}
		}
		n := New(nodes, edges)
		force := make([]float64, nodes)
		weight := make([]float64, nodes)
		for range 3 {
			for j := range force {
				force[j], weight[j] = float64(random.IntN(9)-4)/2, float64(1+random.IntN(3)) // with many ties
			}
			checkProx(t, n, force, weight)
		}
	}
}

func TestALongChainTakesLittleWorkANode(t *testing.T) {
	const nodes = 20_000
	random, force := rand.New(rand.NewPCG(3, 4)), make([]float64, nodes)
	var edges []Edge
	for j := range int32(nodes - 1) {
		edges, force[j] = append(edges, Edge{j, j + 1, 5}), random.NormFloat64()
	}
	n := New(nodes, edges)
	checkProx(t, n, force, slices.Repeat([]float64{1}, nodes))
	if n.Work > 1000*nodes {
		t.Errorf("it looked at %d arcs a node", n.Work/nodes)
	}
}

func TestSlackJoinsACycleOfFullEdges(t *testing.T) {
	n := New(5, []Edge{{0, 1, 1}, {1, 2, 1}, {2, 0, 1}, {2, 3, 1}, {4, 5, 1}})
	copy(n.Flows, []float64{1, 1, 1, 1, 0.5})
	got := n.Slack(make([]float64, 5), 0.1)
	if !slices.Equal(got.Of, []int32{0, 0, 0, 1, Grounded}) {
		t.Errorf("the groups are %v", got.Of)
	}
}

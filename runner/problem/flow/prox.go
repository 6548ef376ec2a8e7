package flow

import (
	"context"
	"math"

	"tracker/runner/portable"
)

// Prox returns the y that minimises Σ (weightⱼyⱼ²/2 − forceⱼyⱼ) plus the total variation, for positive weights.
// Afterwards what flows out of node j is forceⱼ − weightⱼyⱼ, and edges between unequal values are full.
//
// It tries one value for all of a connected part. If the edges cannot carry the forces that are left, a minimum cut
// parts the nodes above that value from those below, and each side is solved alone. When ctx ends it gives nonsense.
func (n *Network) Prox(ctx context.Context, force, weight []float64) []float64 {
	y := make([]float64, len(n.part))
	all := make([]int32, len(n.part))
	for j := range all {
		all[j] = int32(j)
	}
	clear(n.part)
	clear(n.distance)
	n.parts = 0
	for open := n.divide(nil, all); len(open) > 0 && ctx.Err() == nil; {
		nodes := open[len(open)-1]
		open = open[:len(open)-1]
		level, rounding := n.level(nodes, force, weight)
		if len(nodes) > 1 && n.splits(nodes, rounding) {
			open = n.divide(open, nodes)
			continue
		}
		for _, j := range nodes {
			y[j] = level
		}
	}
	return y[:n.ground()]
}

// level returns the value at which a part's forces balance, and the rounding to expect in their sum.
// It sets each node's excess at that value.
func (n *Network) level(nodes []int32, force, weight []float64) (level, rounding float64) {
	var total portable.Sum
	mass, terms := 0.0, 0.0
	for _, j := range nodes {
		if j == n.ground() {
			continue
		}
		excess := portable.Sum{}.Add(force[j])
		terms += math.Abs(force[j])
		for _, a := range n.arcsOf(j) {
			excess = excess.Add(-a.sign * n.Flows[a.edge])
			terms += math.Abs(n.Flows[a.edge])
		}
		n.excess[j] = excess.Value()
		total = total.Add(n.excess[j])
		mass += weight[j]
	}
	rounding = 0x1p-52 * terms / math.Sqrt(float64(len(nodes)))
	if n.part[n.ground()] == n.part[nodes[0]] {
		n.excess[n.ground()] = -total.Value()
		return 0, rounding
	}
	level = total.Value() / mass
	for _, j := range nodes {
		n.excess[j] -= float64(weight[j] * level)
	}
	return level, rounding
}

// splits reports whether more than rounding is left on both sides of a part's minimum cut.
func (n *Network) splits(nodes []int32, rounding float64) bool {
	n.maxFlow(nodes)
	var above, below float64
	for _, j := range nodes {
		above += max(0, n.excess[j])
		below += max(0, -n.excess[j])
	}
	return min(above, below) > rounding
}

// divide appends the connected pieces on each side of a part's cut, and makes each a part.
func (n *Network) divide(pieces [][]int32, nodes []int32) [][]int32 {
	whole := n.part[nodes[0]]
	ordered := make([]int32, 0, len(nodes))
	for _, first := range nodes {
		if n.part[first] != whole {
			continue
		}
		n.parts++
		from := len(ordered)
		side := n.distance[first] == unreachable
		n.part[first] = n.parts
		ordered = append(ordered, first)
		for k := from; k < len(ordered); k++ {
			for _, a := range n.arcsOf(ordered[k]) {
				if n.part[a.to] == whole && (n.distance[a.to] == unreachable) == side {
					n.part[a.to] = n.parts
					ordered = append(ordered, a.to)
				}
			}
		}
		pieces = append(pieces, ordered[from:])
	}
	copy(nodes, ordered) // the pieces take their part's place, so that deep cuts need no more memory
	for k, end := len(pieces)-1, len(nodes); end > 0; k-- {
		start := end - len(pieces[k])
		pieces[k], end = nodes[start:end], start
	}
	return pieces
}

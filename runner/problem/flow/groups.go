package flow

import "slices"

// Grounded stands in Groups for the ground's group.
const Grounded = -1

// Groups says which nodes move together. They are numbered in the order of their first nodes.
type Groups struct {
	Of    []int32 // by node, without the ground
	Count int
}

// Joins reports whether an edge lies within a group.
func (g Groups) Joins(e Edge) bool {
	if int(e.To) == len(g.Of) {
		return g.Of[e.From] == Grounded
	}
	return g.Of[e.From] == g.Of[e.To]
}

// Sums adds up each group's values.
func (g Groups) Sums(values []float64) []float64 {
	sums := make([]float64, g.Count)
	for j, group := range g.Of {
		if group != Grounded {
			sums[group] += values[j]
		}
	}
	return sums
}

// Spread gives each node its group's value.
func (g Groups) Spread(values []float64) []float64 {
	spread := make([]float64, len(g.Of))
	for j, group := range g.Of {
		if group != Grounded {
			spread[j] = values[group]
		}
	}
	return spread
}

// Ties groups the nodes that edges with equal ends connect.
func (n *Network) Ties(y []float64) Groups {
	return n.components(func(edge int32, _ float64) bool { return n.Edges[edge].Difference(y) == 0 })
}

// Slack groups the nodes that can each send the others an amount more than they do, by edges that tie y.
func (n *Network) Slack(y []float64, amount float64) Groups {
	return n.components(func(edge int32, sign float64) bool {
		return n.Edges[edge].Difference(y) == 0 && n.residualCapacity(arc{edge: edge, sign: sign}) > amount
	})
}

// components finds the strongly connected components of the open arcs, by Kosaraju's two searches.
func (n *Network) components(open func(edge int32, sign float64) bool) Groups {
	finished := make([]int32, 0, len(n.part))
	n.search(nil, 1, open, func(j, _ int32) { finished = append(finished, j) })
	slices.Reverse(finished)
	roots := make([]int32, len(n.part))
	n.search(finished, -1, open, func(j, root int32) { roots[j] = root })

	const unnumbered = -2
	numbers := slices.Repeat([]int32{unnumbered}, len(roots))
	numbers[roots[n.ground()]] = Grounded
	g := Groups{Of: roots[:n.ground()]}
	for j, root := range g.Of {
		if numbers[root] == unnumbered {
			numbers[root] = int32(g.Count)
			g.Count++
		}
		g.Of[j] = numbers[root]
	}
	return g
}

// search goes depth first along the open arcs, or against them, from the given roots in turn or else from every node.
func (n *Network) search(roots []int32, direction float64, open func(int32, float64) bool, finish func(j, root int32)) {
	seen := make([]bool, len(n.part))
	copy(n.nextArc, n.starts)
	var path []int32
	for root := range int32(len(seen)) {
		if roots != nil {
			root = roots[root]
		}
		if !seen[root] {
			seen[root] = true
			path = append(path, root)
		}
		for len(path) > 0 {
			j := path[len(path)-1]
			if n.nextArc[j] == n.starts[j+1] {
				finish(j, root)
				path = path[:len(path)-1]
				continue
			}
			a := n.arcs[n.nextArc[j]]
			n.nextArc[j]++
			if !seen[a.to] && open(a.edge, direction*a.sign) {
				seen[a.to] = true
				path = append(path, a.to)
			}
		}
	}
}

package flow

import "math"

// unreachable is the distance of a node that can reach no deficit.
const unreachable = math.MaxInt32

// maxFlow moves as much of one part's excess to its deficits as the edges allow, by Goldberg and Tarjan's pushes
// and relabellings. The nodes that it leaves unreachable are one side of a minimum cut.
func (n *Network) maxFlow(nodes []int32) {
	for {
		cost := n.measureDistances(nodes)
		var active, next []int32
		for _, j := range nodes {
			if n.excess[j] > 0 && n.distance[j] != unreachable {
				active = append(active, j)
			}
		}
		if len(active) == 0 {
			return
		}
		// Distances go stale, so they are measured again once as much work has been done as that takes.
		for until := n.Work + 2*cost; len(active) > 0 && n.Work < until; active, next = next, active[:0] {
			for _, j := range active {
				next = n.discharge(j, int32(len(nodes)), next)
			}
		}
	}
}

// measureDistances finds how many unsaturated arcs lie between each node and a deficit. It returns its cost.
func (n *Network) measureDistances(nodes []int32) (cost int) {
	reached := make([]int32, 0, len(nodes))
	for _, j := range nodes {
		n.distance[j] = unreachable
		n.nextArc[j] = n.starts[j]
		if n.excess[j] < 0 {
			n.distance[j] = 0
			reached = append(reached, j)
		}
		cost += 1 + len(n.arcsOf(j))
	}
	for k := 0; k < len(reached); k++ {
		j := reached[k]
		for _, a := range n.arcsOf(j) {
			if n.part[a.to] == n.part[j] && n.distance[a.to] == unreachable && n.reverseCapacity(a) > 0 {
				n.distance[a.to] = n.distance[j] + 1
				reached = append(reached, a.to)
			}
		}
	}
	n.Work += cost
	return cost
}

// discharge pushes a node's excess towards the deficits, and appends the nodes that come to have some.
func (n *Network) discharge(j, farthest int32, active []int32) []int32 {
	for n.excess[j] > 0 && n.distance[j] != unreachable {
		n.Work++
		if n.nextArc[j] == n.starts[j+1] {
			n.relabel(j, farthest)
			continue
		}
		a := n.arcs[n.nextArc[j]]
		residualCapacity := n.residualCapacity(a)
		if n.part[a.to] != n.part[j] || n.distance[a.to] != n.distance[j]-1 || residualCapacity <= 0 {
			n.nextArc[j]++
			continue
		}
		amount := min(residualCapacity, n.excess[j])
		capacity := n.Edges[a.edge].Capacity
		if amount == residualCapacity {
			n.Flows[a.edge] = a.sign * capacity // exactly
		} else {
			n.Flows[a.edge] = a.sign * min(capacity, float64(a.sign*n.Flows[a.edge])+amount)
		}
		if n.excess[a.to] <= 0 && n.excess[a.to]+amount > 0 {
			active = append(active, a.to)
		}
		n.excess[j] -= amount
		n.excess[a.to] += amount
	}
	return active
}

func (n *Network) relabel(j, farthest int32) {
	nearest := farthest
	for _, a := range n.arcsOf(j) {
		if n.part[a.to] == n.part[j] && n.residualCapacity(a) > 0 {
			nearest = min(nearest, n.distance[a.to])
		}
	}
	n.distance[j] = nearest + 1
	n.nextArc[j] = n.starts[j]
	if nearest == farthest {
		n.distance[j] = unreachable
	}
}

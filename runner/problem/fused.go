package problem

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
	"tracker/runner/problem/dd"
	"tracker/runner/problem/flow"
	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// The fused penalty and l1 are together the total variation of one graph, in which l1 joins each weight to the ground.

// edges lists that graph's edges, with those of the fused penalty first.
func (p *Problem) edges() []flow.Edge {
	var edges []flow.Edge
	for _, e := range p.Graph.Edges {
		edges = append(edges, flow.Edge{From: e[0], To: e[1], Capacity: p.Fused})
	}
	if p.L1 > 0 {
		ground := int32(p.Columns())
		for j := range ground {
			edges = append(edges, flow.Edge{From: j, To: ground, Capacity: p.L1})
		}
	}
	return edges
}

// variation returns Fused·‖Dx‖₁.
func (p *Problem) variation(x []float64) float64 {
	if p.Graph == nil {
		return 0
	}
	var sum portable.Sum
	for _, e := range p.Graph.Edges {
		sum = sum.Add(math.Abs(x[e[0]] - x[e[1]]))
	}
	return p.Fused * sum.Value()
}

// withFlows returns v plus what flows out of each weight.
func withFlows(v []dd.Number, edges []flow.Edge, flows []float64) []dd.Number {
	sums := append(slices.Clone(v), dd.Number{})
	for k, e := range edges {
		sums[e.From] = sums[e.From].Add(dd.From(flows[k]))
		sums[e.To] = sums[e.To].Sub(dd.From(flows[k]))
	}
	return sums[:len(v)]
}

// multipliers returns the flows that give F's shortest subgradient at x, in the norm that divides each square by a
// weight. An edge whose ends differ is full, and the others carry as much of the smooth terms' gradient as they can.
func multipliers(ctx context.Context, edges []flow.Edge, x, gradient, weights []float64) []float64 {
	flows := make([]float64, len(edges))
	var tied []flow.Edge
	var places []int
	for k, e := range edges {
		difference := e.Difference(x)
		if difference != 0 {
			flows[k] = math.Copysign(e.Capacity, difference)
		} else {
			tied = append(tied, e)
			places = append(places, k)
		}
	}
	force := dd.Rounded(withFlows(dd.Vector(gradient), edges, flows))
	floats.Scale(-1, force)
	network := flow.New(len(x), tied)
	network.Prox(ctx, force, weights)
	for k, place := range places {
		flows[place] = network.Flows[k]
	}
	return flows
}

// LeastSubgradient returns the shortest subgradient at x of a problem with a graph, given that of f + (l2/2)‖x‖².
func (p *Problem) LeastSubgradient(x, gradient []float64) []float64 {
	edges := p.edges()
	flows := multipliers(context.Background(), edges, x, gradient, slices.Repeat([]float64{1}, len(x)))
	return dd.Rounded(withFlows(dd.Vector(gradient), edges, flows))
}

// fusedSolver finds the optimum of a problem with a fused penalty.
type fusedSolver struct {
	*solver
	network *flow.Network
	unused  []int // the columns that are zero
}

func (s *solver) withGraph() *fusedSolver {
	// A column of zeros has no units of its own, so it takes those of the smallest column.
	smallest := largest(s.columnSizes)
	for _, size := range s.columnSizes {
		if size > 0 {
			smallest = min(smallest, size)
		}
	}
	f := &fusedSolver{solver: s, network: flow.New(s.a.Columns, s.edges())}
	for j, size := range s.columnSizes {
		if size == 0 {
			s.columnSizes[j] = max(smallest, linalg.LeastSize)
			f.unused = append(f.unused, j)
		}
	}
	return f
}

// search returns the shortest minimiser, or a point near the infimum.
func (f *fusedSolver) search() candidate {
	start, escaping := f.escape()
	found := f.certify(f.descend(start, 1))
	switch {
	case escaping:
		found.kind = record.Infimum
	case f.L2 == 0 && f.certified(found):
		return f.shortest(found)
	}
	return found
}

// at is the solver's, with the residuals of the shortest subgradient.
func (f *fusedSolver) at(x []float64) *point {
	rows, gradient := f.fit(x)
	f.addSecantCurvature(rows)
	portable.AddScaled(gradient, f.L2, x)
	flows := multipliers(f.ctx, f.network.Edges, x, gradient, f.columnSizes)
	here := f.newPoint(x, rows, f.withFusedFlows(dd.Vector(gradient), flows))
	here.gradient = gradient
	return here
}

// withFusedFlows adds the fused penalty's part of a subgradient, which leaves what a problem with only l1 would have.
func (f *fusedSolver) withFusedFlows(gradient []dd.Number, flows []float64) []float64 {
	return dd.Rounded(withFlows(gradient, f.network.Edges[:len(f.Graph.Edges)], flows))
}

// merged returns a solver without penalties for the data with each group's columns added up. It leaves out the groups
// whose columns cancel, and lists those that it keeps.
func (f *fusedSolver) merged(groups flow.Groups) (reduced *solver, kept []int) {
	a := linalg.Merge(f.a, groups.Of, groups.Count)
	terms := groups.Sums(f.columnSizes)
	for g, size := range columnSizes(linalg.NewGram(a, nil)) {
		if size > linalg.Collinear*terms[g] {
			kept = append(kept, g)
		}
	}
	if len(kept) == 0 {
		return nil, nil
	}
	return f.onMatrix(linalg.Select(a, kept)), kept
}

// onMatrix returns a solver without penalties for the same labels and other columns.
func (s *solver) onMatrix(a *dataset.Matrix) *solver {
	data := &dataset.Dataset{Train: dataset.Examples{Matrix: *a, Labels: s.Data.Train.Labels}}
	return newSolver(s.ctx, &Problem{Model: s.Model, Data: data, Baseline: s.Baseline}, linalg.Narrow(a))
}

// escape reports whether F has only an infimum, and returns the point to start from. The penalty stays bounded only
// if each connected part of the graph moves as one, so that is a question about a problem without it.
func (f *fusedSolver) escape() (start []float64, escaping bool) {
	if f.L1+f.L2 > 0 || !f.Model.mayEscape() {
		return f.start.x, false
	}
	parts := f.network.Ties(f.start.x)
	reduced, kept := f.merged(parts)
	if reduced == nil {
		return f.start.x, false
	}
	found := reduced.search()
	if found.kind != record.Infimum {
		return f.start.x, false
	}
	return parts.Spread(scatter(found.x, kept, parts.Count)), true
}

// shortest returns the minimiser of least norm, given any. All minimisers share Ax, and tie the weights between which
// more can flow both ways. So there are several only if those groups' columns are dependent.
func (f *fusedSolver) shortest(found candidate) candidate {
	f.network.Flows = multipliers(f.ctx, f.network.Edges, found.x, found.gradient, f.columnSizes)
	groups := f.network.Slack(found.x, 1e-9*f.leastCapacity())
	reduced, kept := f.merged(groups)
	if reduced != nil && f.Model.merelyConvex() {
		found = reduced.withFlatDirections(found)
	}
	switch {
	case !found.knownShortest:
		return found
	case len(kept) < groups.Count || len(kept) > f.a.Rows:
	case len(kept) > linalg.MaxFactored:
		found.knownShortest = false
		return found
	case len(kept) == 0 || reduced.factor().Rank() == len(kept):
		return found
	}

	// A vanishing l2 leads to the shortest minimiser, and steps with a little damping then take away its bias.
	problem := &Problem{Model: f.Model, Data: f.Data, Baseline: f.Baseline, L1: f.L1, Fused: f.Fused, Graph: f.Graph}
	problem.L2 = min(1e-3*f.leastCapacity()/largest(found.x), 1e-7*slices.Min(product(f.columnSizes, f.columnSizes)))
	problem.algebra = f.algebra
	ridged := *f.solver
	ridged.Problem = problem
	near := (&fusedSolver{&ridged, f.network, f.unused}).descend(found.x, 1e-4)
	short := f.certify(f.descend(near.x, 1e-4))
	if f.certified(short) {
		found = short
		found.knownShortest = near.stationary()
	} else {
		found.knownShortest = false
	}
	found.kind = record.LeastNorm
	return found
}

func (f *fusedSolver) leastCapacity() float64 {
	if f.L1 > 0 {
		return min(f.L1, f.Fused)
	}
	return f.Fused
}

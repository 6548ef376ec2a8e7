package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/problem/dd"
	"tracker/runner/problem/flow"
	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// With a fused penalty a dual point also has a flow on each edge, within its capacity. The edges add nothing to the
// gap as long as those whose ends differ are full.

// certify gives a point its bound.
func (f *fusedSolver) certify(found *point) candidate {
	here := f.exactAt(found.x)
	f.network.Flows = multipliers(f.ctx, f.network.Edges, here.x, here.gradient, f.columnSizes)

	balanced := here
	balanced.point = f.newPoint(here.x, f.exactRows(here.x), f.withFusedFlows(here.exactGradient, f.network.Flows))
	here.residual = balanced.residual
	here.relativeResidual = balanced.relativeResidual
	bound := f.boundWithoutSystem(balanced)

	slack := 1e-7 * f.leastCapacity()
	for tries := 0; tries < 3 && bound > f.goal(here.point) && slack < f.Fused; tries++ {
		onFace, needed := f.boundOnFace(here, slack)
		if needed <= slack {
			bound = least(bound, onFace)
			break
		}
		slack = 2 * needed
	}
	return candidate{point: here.point, kind: record.Unique, knownShortest: true, bound: bound}
}

// boundOnFace groups the weights between which the edges have the given slack, and fills the edges between groups.
// One Newton step on the groups then gives slopes whose gradient balances over each. The bound holds if the edges
// within a group can even out the rest, for which they need no more slack than is returned.
func (f *fusedSolver) boundOnFace(here dualPoint, slack float64) (bound, needed float64) {
	groups := f.network.Slack(here.x, slack)
	flows := slices.Clone(f.network.Flows)
	for k, e := range f.network.Edges {
		if !groups.Joins(e) {
			flows[k] = math.Copysign(e.Capacity, flows[k])
		}
	}
	residuals := withFlows(here.exactGradient, f.network.Edges, flows)
	sums := make([]dd.Number, groups.Count)
	for j, g := range groups.Of {
		if g != flow.Grounded {
			sums[g] = sums[g].Add(residuals[j])
		}
	}
	bound = f.boundOfGroups(here, groups, sums)

	// No entry of the gradient moves by more than this, through the corrected rows and through the dropped ones.
	weights := here.weights
	if f.Model.merelyConvex() {
		weights = slices.Repeat([]float64{f.Model.MaxCurvature}, f.a.Rows)
	}
	curvatures := linalg.NewGram(f.a, weights).Diagonal()
	slopeError := float64(here.gradientError * rootMeanProduct(here.slopes, nil))
	perSize := float64(math.Sqrt(float64(f.a.Rows))*bound) + slopeError
	loads := make([]float64, groups.Count+1)
	members := make([]int, groups.Count+1)
	members[0] = 1 // the ground
	for j, g := range groups.Of {
		loads[g+1] += math.Abs(residuals[j].High) + math.Sqrt(curvatures[j]*bound) + float64(perSize*f.columnSizes[j])
		members[g+1]++
	}
	for g, load := range loads {
		if members[g] > 1 {
			needed = max(needed, 1.01*load)
		}
	}
	return bound, needed
}

// boundOfGroups is the gap of the smooth problem on the groups, given its gradient.
func (f *fusedSolver) boundOfGroups(here dualPoint, groups flow.Groups, gradient []dd.Number) float64 {
	reduced, kept := f.merged(groups)
	// A group whose columns are collinear with others', or cancel, must balance as exactly as they do.
	sizes := groups.Sums(f.columnSizes)
	slopeSize := rootMeanProduct(here.slopes, nil)
	rest := dd.Rounded(gradient)
	bound := here.slopeGap
	if reduced != nil {
		if reduced.narrow && reduced.factor().Rank() < len(kept) {
			pivots := reduced.factor().Pivots()
			step := reduced.factorOf(reduced.hessian(here.point, 0)).Solve(gather(rest, kept))
			change := product(here.weights, linalg.Times(reduced.a, step))
			floats.Sub(rest, scatter(dd.Rounded(linalg.ExactGradient(reduced.a, change)), kept, len(rest)))
			reduced = f.onMatrix(linalg.Select(reduced.a, pivots))
			kept = gather(kept, pivots)
		}
		here.exactGradient = gather(gradient, kept)
		// The merged columns were rounded, which may hide a hundredth of each one's correction.
		hidden := 1 + float64(roundoff/linalg.Collinear*math.Sqrt(float64(len(kept))))
		bound = hidden * hidden * reduced.boundByCorrection(here, reduced.newtonCorrection)
	}
	for _, g := range kept {
		rest[g] = 0
	}
	for g, r := range rest {
		if !(math.Abs(r) <= linalg.Collinear*sizes[g]*slopeSize) {
			return math.Inf(1)
		}
	}
	return bound
}

// scatter undoes gather, with zeros in the other places.
func scatter(picked []float64, places []int, length int) []float64 {
	values := make([]float64, length)
	for k, place := range places {
		values[place] = picked[k]
	}
	return values
}

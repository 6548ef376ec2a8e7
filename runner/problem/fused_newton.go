package problem

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/portable"
	"tracker/runner/problem/dd"
	"tracker/runner/problem/flow"
	"tracker/runner/problem/linalg"
)

// arcWork is the cost of looking at an arc of the graph, in the budget's numbers read.
const arcWork = 6

// descend is proximalNewton for a fused penalty, from the given damping on.
func (f *fusedSolver) descend(x []float64, damping float64) *point {
	here := f.at(x)
	progress := f.newProgress(here)
	for range f.mostSteps() {
		if here.relativeResidual <= roundingResidual || f.spent() {
			break
		}
		m := fusedModel{f.newModel(here, damping), f.hessian(here, here.slack()), f.network}
		for _, j := range f.unused {
			m.damping[j] = float64(damping*f.columnSizes[j]*f.columnSizes[j]) + f.L2
		}
		target, rounds := m.minimise()
		if rounds > maxActiveSetRounds {
			if damping *= 8; here.stationary() || progress.stalled(here) {
				break
			}
			continue
		}
		before := here
		here = f.at(f.towards(here, target))
		if stalled := progress.stalled(here); here.settled(before) || stalled && damping == leastDamping {
			break
		}
		damping = faded(damping, rounds)
	}
	return progress.best
}

// towards returns the target, or the point on the way there at which F is least with the penalty's chord in its place.
func (f *fusedSolver) towards(here *point, target []float64) []float64 {
	step := difference(target, here.x)
	change := linalg.Times(f.a, step)
	if f.modelHolds(change) {
		f.adaptStiffness(1)
		return target
	}
	start, length := portable.Dot(here.gradient, step), portable.Dot(step, step)
	for _, e := range f.network.Edges {
		start += float64(e.Capacity * (math.Abs(e.Difference(target)) - math.Abs(e.Difference(here.x))))
	}
	if !(start < 0) {
		return target // rounding hides the gain
	}
	t := descend(func(t float64) float64 { return start + float64(f.L2*t*length) + f.slopeChange(here, change, t) }, start, 1)
	f.adaptStiffness(t)
	if t == 1 {
		return target
	}
	return here.moved(t, step)
}

// fusedModel is model with the fused penalty too. A face is a set of points with the same ties and the same order.
type fusedModel struct {
	*model
	gram    *linalg.Gram // h
	network *flow.Network
}

// responses is every weight's response at once. It leaves the network with their flows.
func (m fusedModel) responses(pull []float64) []float64 {
	force := make([]float64, len(pull))
	for j, x := range m.here.x {
		force[j] = float64(m.damping[j]*x) - m.here.gradient[j] - pull[j]
	}
	m.network.Work = 0
	y := m.network.Prox(m.ctx, force, m.damping)
	m.work += arcWork * m.network.Work
	return y
}

func (m fusedModel) pullAt(y []float64) []float64 {
	pull := make([]float64, len(y))
	m.h.Apply(pull, difference(y, m.here.x))
	return pull
}

// minimise returns a point near the model's minimiser, and the rounds that it took: more than maxActiveSetRounds
// if it failed. As for l1, a round takes a face from the responses and solves on it, with a line search on the dual.
func (m fusedModel) minimise() (target []float64, rounds int) {
	y := m.solveOnFace(m.here.x, m.here.x, 1e-3)
	pull := m.pullAt(y)
	responses := m.responses(pull)
	if m.nearEnough(y, pull, responses) {
		return y, 0
	}
	patience := maxActiveSetRounds
	if m.here.stationary() {
		patience /= 8 // rounding may be all that is left
	}
	for rounds = 1; rounds <= patience && !m.spent(); rounds++ {
		target = m.solveOnFace(responses, y, 0.03)
		targetPull := m.pullAt(target)
		next := m.responses(targetPull)
		if m.nearEnough(target, targetPull, next) {
			return target, rounds
		}
		change, pullChange := difference(target, y), difference(targetPull, pull)
		along := func(from []float64, t float64, by []float64) []float64 {
			return portable.AddScaledTo(make([]float64, len(from)), from, t, by)
		}
		t, tried := 1.0, 1.0
		slopeAt := func(t float64) float64 {
			if t != tried {
				tried, next = t, m.responses(along(pull, t, pullChange))
			}
			return portable.Dot(pullChange, difference(along(y, t, change), next))
		}
		if start := portable.Dot(pullChange, difference(y, responses)); start < 0 {
			t = descend(slopeAt, start, 1)
			slopeAt(t)
		}
		y, pull, responses = along(y, t, change), along(pull, t, pullChange), next
	}
	return nil, maxActiveSetRounds + 1
}

// nearEnough reports whether the model's duality gap at y is small beside the gain of going there, or is rounding.
// The network must hold the responses' flows.
func (m fusedModel) nearEnough(y, pull, responses []float64) bool {
	var gap, gain, rounding float64
	for j, damping := range m.damping {
		step, off := y[j]-m.here.x[j], y[j]-responses[j]
		gain += float64(step * (pull[j] + float64(damping*step)))
		gap += float64(damping * off * off)
	}
	for k, e := range m.network.Edges {
		difference := e.Difference(y)
		if slack := float64(e.Capacity*math.Abs(difference)) - float64(m.network.Flows[k]*difference); slack > 0 {
			gap += 2 * slack
			rounding += float64(16 * roundoff * e.Capacity * math.Abs(y[e.From]))
		}
	}
	return gap <= float64(0.01*gain)+rounding+float64(1e-20*m.scale(m.here))
}

// solveOnFace returns the model's minimiser if the penalty were linear, as it is on the given point's face.
// An iterative solver starts near from, and shrinks the residual by the factor tolerance or more.
func (m fusedModel) solveOnFace(face, from []float64, tolerance float64) []float64 {
	groups := m.network.Ties(face)
	shift, values := groups.Sums(m.damping), make([]float64, groups.Count)
	for j, g := range groups.Of {
		if g != flow.Grounded {
			values[g] += float64(m.damping[j] / shift[g] * from[j])
		}
	}
	start := groups.Spread(values)

	gradient, flows := m.pullAt(start), make([]float64, len(m.network.Edges))
	dual := 0.0
	for j, damping := range m.damping {
		gradient[j] += m.here.gradient[j] + float64(damping*(start[j]-m.here.x[j]))
		dual += float64(damping * (from[j] - face[j]) * (from[j] - face[j]))
	}
	for k, e := range m.network.Edges {
		if !groups.Joins(e) {
			flows[k] = math.Copysign(e.Capacity, e.Difference(face))
		}
	}
	residual := groups.Sums(dd.Rounded(withFlows(dd.Vector(gradient), m.network.Edges, flows)))
	if dual > 0 { // the change is sure to descend only if the system's residual is small beside the dual's gradient
		system := 0.0
		for g, r := range residual {
			system += r * r / shift[g]
		}
		tolerance = min(tolerance, max(1e-13, 0.1*math.Sqrt(dual/system)))
	}
	floats.Sub(values, m.gram.SolveMerged(m.ctx, groups.Of, shift, residual, tolerance))
	return groups.Spread(values)
}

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
		if here.relativeResidual <= roundingResidual || f.outOfWork() {
			break
		}
		m := fusedModel{f.newQuadraticModel(here, damping), f.hessian(here, here.slack()), f.network}
		for _, j := range f.unused {
			m.damping[j] = float64(damping*f.columnSizes[j]*f.columnSizes[j]) + f.L2
		}
		target, rounds := m.minimise()
		if rounds > maxActiveSetRounds {
			damping *= 8
			if here.stationary() || progress.stalled(here) {
				break
			}
			continue
		}
		before := here
		here = f.at(f.towards(here, target))
		stalled := progress.stalled(here)
		if here.settled(before) || stalled && damping == leastDamping {
			break
		}
		damping = reducedDamping(damping, rounds)
	}
	return progress.best
}

// towards returns the target, or the point on the way there at which F is least with the penalty's chord in its place.
func (f *fusedSolver) towards(here *point, target []float64) []float64 {
	step := difference(target, here.x)
	change := linalg.Times(f.a, step)
	if f.modelHolds(change) {
		f.adaptSecantShare(1)
		return target
	}
	start := portable.Dot(here.gradient, step)
	length := portable.Dot(step, step)
	for _, e := range f.network.Edges {
		start += float64(e.Capacity * (math.Abs(e.Difference(target)) - math.Abs(e.Difference(here.x))))
	}
	if !(start < 0) {
		return target // rounding hides the gain
	}
	slopeAt := func(t float64) float64 { return start + float64(f.L2*t*length) + f.slopeChange(here, change, t) }
	t := searchBySlope(slopeAt, start, 1)
	f.adaptSecantShare(t)
	if t == 1 {
		return target
	}
	return here.moved(t, step)
}

// fusedModel is model with the fused penalty too. A face is a set of points with the same ties and the same order.
type fusedModel struct {
	*quadraticModel
	gram    *linalg.Gram // h
	network *flow.Network
}

// proximalPoint is every weight's proximal value at once. It leaves the network with their flows.
func (m fusedModel) proximalPoint(image []float64) []float64 {
	force := make([]float64, len(image))
	for j, x := range m.here.x {
		force[j] = float64(m.damping[j]*x) - m.here.gradient[j] - image[j]
	}
	m.network.Work = 0
	y := m.network.Prox(m.ctx, force, m.damping)
	m.work += arcWork * m.network.Work
	return y
}

func (m fusedModel) imageAt(y []float64) []float64 {
	image := make([]float64, len(y))
	m.h.Apply(image, difference(y, m.here.x))
	return image
}

// minimise returns a point near the model's minimiser, and the rounds that it took: more than maxActiveSetRounds
// if it failed. As for l1, a round takes a face from the proximal point and solves on it, with a line search on the
// dual.
func (m fusedModel) minimise() (target []float64, rounds int) {
	y := m.solveOnFace(m.here.x, m.here.x, 1e-3)
	image := m.imageAt(y)
	proximalPoint := m.proximalPoint(image)
	if m.nearEnough(y, image, proximalPoint) {
		return y, 0
	}
	maxRounds := maxActiveSetRounds
	if m.here.stationary() {
		maxRounds /= 8 // rounding may be all that is left
	}
	for rounds = 1; rounds <= maxRounds && !m.outOfWork(); rounds++ {
		target = m.solveOnFace(proximalPoint, y, 0.03)
		targetImage := m.imageAt(target)
		next := m.proximalPoint(targetImage)
		if m.nearEnough(target, targetImage, next) {
			return target, rounds
		}
		change := difference(target, y)
		imageChange := difference(targetImage, image)
		along := func(from []float64, t float64, by []float64) []float64 {
			return portable.AddScaledTo(make([]float64, len(from)), from, t, by)
		}
		t, tried := 1.0, 1.0
		slopeAt := func(t float64) float64 {
			if t != tried {
				tried = t
				next = m.proximalPoint(along(image, t, imageChange))
			}
			return portable.Dot(imageChange, difference(along(y, t, change), next))
		}
		start := portable.Dot(imageChange, difference(y, proximalPoint))
		if start < 0 {
			t = searchBySlope(slopeAt, start, 1)
			slopeAt(t)
		}
		y = along(y, t, change)
		image = along(image, t, imageChange)
		proximalPoint = next
	}
	return nil, maxActiveSetRounds + 1
}

// nearEnough reports whether the model's duality gap at y is small beside the gain of going there, or is rounding.
// The network must hold the proximal point's flows.
func (m fusedModel) nearEnough(y, image, proximalPoint []float64) bool {
	var gap, gain, rounding float64
	for j, damping := range m.damping {
		step := y[j] - m.here.x[j]
		off := y[j] - proximalPoint[j]
		gain += float64(step * (image[j] + float64(damping*step)))
		gap += float64(damping * off * off)
	}
	for k, e := range m.network.Edges {
		difference := e.Difference(y)
		slack := float64(e.Capacity*math.Abs(difference)) - float64(m.network.Flows[k]*difference)
		if slack > 0 {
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
	shift := groups.Sums(m.damping)
	values := make([]float64, groups.Count)
	for j, g := range groups.Of {
		if g != flow.Grounded {
			values[g] += float64(m.damping[j] / shift[g] * from[j])
		}
	}
	start := groups.Spread(values)

	gradient := m.imageAt(start)
	flows := make([]float64, len(m.network.Edges))
	dualSquare := 0.0
	for j, damping := range m.damping {
		gradient[j] += m.here.gradient[j] + float64(damping*(start[j]-m.here.x[j]))
		dualSquare += float64(damping * (from[j] - face[j]) * (from[j] - face[j]))
	}
	for k, e := range m.network.Edges {
		if !groups.Joins(e) {
			flows[k] = math.Copysign(e.Capacity, e.Difference(face))
		}
	}
	residual := groups.Sums(dd.Rounded(withFlows(dd.Vector(gradient), m.network.Edges, flows)))
	// The change is sure to descend only if the system's residual is small beside the dual's gradient.
	if dualSquare > 0 {
		system := 0.0
		for g, r := range residual {
			system += r * r / shift[g]
		}
		tolerance = min(tolerance, max(1e-13, 0.1*math.Sqrt(dualSquare/system)))
	}
	floats.Sub(values, m.gram.SolveMerged(m.ctx, groups.Of, shift, residual, tolerance))
	return groups.Spread(values)
}

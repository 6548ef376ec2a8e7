package implicit

import (
	"context"
	"math"

	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
)

// newton takes a joint implicit step by Newton's method with conjugate gradients. With l1 each
// Newton step keeps to one orthant, and stops entries at zero.
//
// The lanes share each product with the rows but decide alone; one that is done waits unchanged.
type newton struct {
	*shared
	reach, threshold []float64 // see Solver
	start, end       lanes.Array
	b                *sampling.Batch
	share            []float64 // reach over the number of rows
	lanes            [lanes.MaxWidth]newtonLane

	// By column. Orthant holds the sign that each entry may take, and kinks the step at which it reaches zero.
	residual, orthant, kinks, direction, trial lanes.Array
	cg                                         conjugateGradients
	// By row: the products with end, and the losses' second derivatives there.
	z, curvature lanes.Array
}

type newtonLane struct {
	done        bool
	exact       bool    // its error is known to be within jointError
	value, size float64 // the objective, and the length of the last step
}

const (
	mostNewtonSteps = 300
	// After a step this short, relative to the point, the error left is lost in rounding.
	shortStep = 1e-10
	// Every loss is nearly quadratic over this change of a product.
	quadraticRange = 0.1
)

// solve sets end. It leaves the lanes that are not wanted at their starting point.
func (n *newton) solve(ctx context.Context, b *sampling.Batch, start lanes.Array, wanted laneSet) error {
	n.b = b
	n.start = start
	n.share = n.share[:0]
	for lane, reach := range n.reach {
		n.share = append(n.share, reach/b.Drawn())
		n.lanes[lane] = newtonLane{size: math.Inf(1), done: !wanted.has(lane)}
	}
	for _, a := range []*lanes.Array{&n.end, &n.residual, &n.orthant, &n.kinks, &n.direction, &n.trial} {
		a.Resize(b.Columns, n.Width)
	}
	n.z.Resize(b.Rows, n.Width)
	n.curvature.Resize(b.Rows, n.Width)

	n.chooseStart()
	if n.lanesWhere(wanted.has) == 0 {
		return nil
	}
	for steps := 0; n.linearise(wanted) && steps < mostNewtonSteps; steps++ {
		for {
			if err := n.findDirection(ctx); err != nil {
				return err
			}
			if n.L1 == 0 || !n.blockWrongSigns() {
				break
			}
		}
		n.search()
	}
	return nil
}

// chooseStart begins at the penalty's own step, or at zero where that is better: far from zero a
// Poisson loss overflows.
func (n *newton) chooseStart() {
	n.k.Threshold(n.end, n.start, n.threshold)
	clear(n.trial.Flat())
	near, _ := n.objective(n.end)
	zero, _ := n.objective(n.trial)
	var restarts perLane
	for lane := range n.Width {
		state := &n.lanes[lane]
		lost := !(zero[lane] < math.Inf(1))
		state.value = near[lane]
		state.done = state.done || lost
		if !lost && !(near[lane] <= zero[lane]) {
			restarts[lane] = 1
			state.value = zero[lane]
		}
	}
	if restarts != (perLane{}) {
		n.k.CopyLanes(n.end, n.trial, restarts[:])
	}
}

type perLane = [lanes.MaxWidth]float64

// objective returns the value at x, and how far any row's product is from n.z.
func (n *newton) objective(x lanes.Array) (value, moved perLane) {
	width := n.Width
	n.RowBlocks.Products(&n.b.Matrix, x, func(from int, z lanes.Array) {
		n.Loss.AddBatch(value[:width], z, n.b, from)
		for i := range z.Count {
			before := n.z.At(from + i)
			for lane, now := range z.At(i) {
				moved[lane] = max(moved[lane], math.Abs(now-before[lane]))
			}
		}
	})
	for lane, share := range n.share {
		value[lane] *= share
	}
	n.k.AddProximalPenalty(value[:], x, n.start, n.threshold)
	return value, moved
}

// linearise sets the residual, which is minus the least subgradient, and the curvatures at end.
// It reports whether any lane has further to go.
func (n *newton) linearise(wanted laneSet) (more bool) {
	var squared, length, energy perLane
	n.RowBlocks.Gradient(n.residual, &n.b.Matrix, n.end, func(from int, z lanes.Array) {
		copy(n.z.Slice(from, z.Count).Flat(), z.Flat())
		n.Loss.Scalar.Slopes(z, n.b.Labels[from:])
		for i := range z.Count {
			curvature := n.curvature.At(from + i)
			products := n.z.At(from + i)
			label := n.b.Labels[from+i]
			weight := n.b.Multiplicity(from + i)
			for lane, slope := range z.At(i) {
				share := n.share[lane] * weight
				second := n.Model.Curvature(slope, label)
				curvature[lane] = share * second
				energy[lane] = math.FMA(share, n.stepEnergy(products[lane], slope, second), energy[lane])
			}
		}
		n.Loss.Weigh(z, n.b, from)
	})
	var started perLane
	n.k.Inner(started[:n.Width], n.start, n.start)
	n.k.OrthantResidual(n.residual, n.orthant, n.end, n.start, n.share, n.threshold)
	n.k.Inner(squared[:], n.residual, n.residual)
	n.k.Inner(length[:], n.end, n.end)
	for lane := range n.Width {
		// The Hessian is at least the identity, so the residual bounds the error.
		state := &n.lanes[lane]
		state.done = state.done || !(squared[lane] > 1e-30*length[lane])
		allowed := jointError * jointError * (energy[lane] + length[lane] + started[lane])
		state.exact = wanted.has(lane) && squared[lane] <= allowed && !overflowed(allowed)
		more = more || !state.done
	}
	return more
}

// blockWrongSigns holds at zero the entries that the direction would take out of their orthant at
// once, and reports whether there were any.
func (n *newton) blockWrongSigns() bool {
	var blocked perLane
	n.k.BlockWrongSigns(blocked[:], n.residual, n.orthant, n.end, n.direction)
	return blocked != perLane{}
}

// search moves each lane along its direction, halving the step until the objective falls.
func (n *newton) search() {
	const mostHalvings = 60
	var step, kink, squared, length perLane
	var searching [lanes.MaxWidth]bool
	for lane := range n.Width {
		step[lane] = 1
		kink[lane] = math.Inf(1)
		searching[lane] = !n.lanes[lane].done
	}
	n.k.Inner(squared[:n.Width], n.direction, n.direction)
	n.k.Inner(length[:n.Width], n.end, n.end)
	if n.L1 > 0 {
		n.k.FindKinks(kink[:], n.kinks, n.end, n.direction)
	}

	for halvings, more := 0, true; more; halvings++ {
		n.moveTrial(&step)
		value, moved := n.objective(n.trial)
		var accepted perLane
		more = false
		for lane := range n.Width {
			if !searching[lane] {
				continue
			}
			// Where the quadratic model holds the step is good, though rounding may hide the fall.
			state := &n.lanes[lane]
			modelHolds := step[lane] <= kink[lane] && (n.Model.LeastSquares() || moved[lane] < quadraticRange)
			fell := value[lane] < state.value-float64(1e-14*math.Abs(state.value))
			switch {
			case modelHolds || fell:
				size := math.Sqrt(squared[lane])
				stalled := !fell && size > state.size/2
				state.done = step[lane] == 1 && kink[lane] > 1 && (size <= shortStep*math.Sqrt(length[lane]) || stalled)
				state.value = value[lane]
				state.size = size
				searching[lane] = false
				accepted[lane] = 1
			case halvings == mostHalvings:
				state.done, searching[lane] = true, false
			case step[lane] > kink[lane] && (step[lane]/2 < kink[lane] || halvings >= 8):
				step[lane], more = kink[lane], true
			default:
				step[lane], more = step[lane]/2, true
			}
		}
		n.k.CopyLanes(n.end, n.trial, accepted[:])
	}
}

// moveTrial sets trial to end + step·direction, with l1 stopping each entry at zero.
func (n *newton) moveTrial(step *perLane) {
	if n.L1 > 0 {
		n.k.MoveInOrthant(n.trial, n.kinks, n.end, n.direction, step[:])
		return
	}
	n.k.Copy(n.trial, n.end)
	n.k.AddScaled(n.trial, step[:], n.direction)
}

func overflowed(x float64) bool { return !(math.Abs(x) < math.Inf(1)) }

package engine

import (
	"context"

	"tracker/runner/lanes"
	"tracker/runner/method"
)

// tile is some of a pack's lanes, with a state of their own.
type tile struct {
	pack         *Pack
	first, width int

	state   lanes.State
	edges   lanes.State
	numbers lanes.Array // the plan's, each with room for the widest pack
	stepper stepper
	keeper  keeper
	// runAhead, unless it is nil, takes some steps from step i on in one call, and returns how many.
	runAhead func(i, most int) int
	blocks   map[*method.Block][]stage // those that run between steps
	slot     int                       // in the trail, of the next measured step
	onePass

	kept   lanes.Array // the pack's slopes
	fresh  []float64   // the slopes of this step, for the table
	change []float64   // the multiple of a row that the table's mean gains
	sum    []float64   // scratch

	ownRows *ownRows // where the lanes have different seeds
	row     lanes.Row
	columns []int32 // a row's, and the first of the next one's
	batch   batch
	buffers
}

// A stepper takes a tile's steps, each on the pack's current rows.
type stepper interface {
	// step reports whether it has also set the turn's distance.
	step(ctx context.Context, turn turn) (hasDistance bool, err error)
}

// turn is one of the steps being taken.
type turn struct {
	index        int
	last         bool
	wantLoss     bool
	wantDistance bool
}

func newTile(p *Pack, first, width int) *tile {
	count := len(p.plan.Numbers)
	t := &tile{
		pack: p, first: first, width: width,
		state:   lanes.State{Array: p.states.Part(first, width), Vectors: p.plan.Vectors},
		edges:   lanes.State{Array: p.edges.Part(first, width), Vectors: p.plan.EdgeVectors},
		numbers: p.numbers.Slice(len(p.tiles)*count, count),
		blocks:  map[*method.Block][]stage{},
		change:  lanes.NewVector(width, 0), sum: lanes.NewVector(width, 0),
	}
	t.state.Planar = spareG(p, t.state.Array)
	for place, value := range p.plan.Numbers {
		fill(t.number(int32(place)), value)
	}
	for i, lane := range p.lanes[first:][:width] {
		t.number(method.EtaNumber)[i], t.number(method.BetaNumber)[i] = lane.Eta, lane.Beta
	}
	if p.seeds != nil {
		t.ownRows = newOwnRows(t)
	}
	if p.plan.Correction != 0 {
		t.kept = t.own(p.slopes)
	}
	if p.plan.OnePass != nil {
		t.onePass = t.newOnePass()
	}
	t.stepper, t.keeper = t.newStepper()
	if loop := t.newRowLoop(); loop != nil {
		t.runAhead = loop.runAhead
	}
	return t
}

func (t *tile) newStepper() (stepper, keeper) {
	var columns columnStepper
	switch t.pack.form.keeping {
	case scaledKept:
		scaled := newScaledColumns(t)
		return scaled, scaled
	case lateKept:
		columns = newLateColumns(t)
	case movingKept:
		columns = newMovingColumns(t)
	default:
		columns = everyColumn{t}
	}
	switch t.pack.form.stepping {
	case byStages:
		return newStagedSteps(t), columns
	case byStagesOnRow:
		return newStagedRowSteps(t), columns
	case byLayer:
		return &layerSteps{t, t.pack.predictor.(*layers)}, columns
	case byRow:
		return rowSteps{t, columns}, columns
	case byChainedRow:
		return &chainedSteps{tile: t}, columns
	case bySolver:
		return solvedSteps{t, columns, newSolver(t.pack)}, columns
	case onQuadratic:
		return &quadraticSteps{quadratic: quadratic{tile: t}, solver: newSolver(t.pack)}, columns
	}
	return &batchSteps{tile: t, columns: columns}, columns
}

// own views the tile's lanes of an array as wide as the pack.
func (t *tile) own(a lanes.Array) lanes.Array { return a.Lanes(t.first, t.width) }

// takeSteps takes steps on the pack's current rows, and measures those that the trail lists from a slot on.
func (t *tile) takeSteps(ctx context.Context, steps, slot int) error {
	p, trail := t.pack, &t.pack.trail
	hasNumbers := p.plan.NumbersEveryStep()
	t.slot = slot
	for i := 0; i < steps; i++ {
		if t.runAhead != nil {
			i += t.runAhead(i, steps-1-i)
		}
		iteration := p.Iteration + int64(i)
		measured := t.slot < len(trail.measured) && trail.measured[t.slot] == iteration+1
		if measured && !p.defersLosses() {
			clear(t.batchLoss())
		}
		logged, last := measured && t.slot < len(trail.Ticks), i == steps-1
		t.fresh = t.fresh[:0]

		if hasNumbers {
			t.numbersBefore(i)
		}
		hasDistance, err := t.stepper.step(ctx, turn{i, last, measured, logged && trail.log.Distances})
		if err != nil {
			return err
		}
		if hasNumbers {
			t.numbersAfter(iteration + 1)
		}
		if last {
			t.keeper.tidy(iteration + 1)
		}
		if logged {
			t.logIterate(hasDistance)
			t.slot++
		}
	}
	t.measureStrip(t.slot)
	return nil
}

// iterate returns the tile's iterate. It may use the pack's point.
func (t *tile) iterate() lanes.Array {
	if !t.pack.form.lazy() {
		t.keeper.settle()
		return t.state.Vector(0)
	}
	t.pack.point.Resize(t.pack.Dimension(), t.width)
	t.keeper.peek(t.pack.point)
	return t.pack.point
}

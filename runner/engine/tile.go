package engine

import (
	"context"

	"tracker/runner/engine/predict"
	"tracker/runner/engine/sampling"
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
	updater updater
	// takeMany, unless it is nil, takes some steps from step i on in one call, and returns how many.
	takeMany func(i, most int) int
	blocks   map[*method.Block][]stage // those that run between steps
	slot     int                       // in the trace, of the next measured step
	onePass

	storedSlopes lanes.Array // the tile's lanes of the pack's slopes
	newSlopes    []float64   // the slopes of this step, for the table
	meanChange   []float64   // the multiple of a row that the table's mean gains
	laneSlopes   []float64   // the stored slope of each lane's own row

	ownRows          *ownRows // where the lanes have different seeds
	row              lanes.Row
	lookAheadColumns []int32 // a row's, and the first of the next one's
	batch            sampling.Batch
	buffers
}

// A stepper takes a tile's steps, each on the pack's current rows.
type stepper interface {
	// step reports whether it has also set the step's distance.
	step(ctx context.Context, request stepRequest) (hasDistance bool, err error)
}

// stepRequest asks for one of a round's steps.
type stepRequest struct {
	index        int // in the round
	last         bool
	wantLoss     bool
	wantDistance bool
}

func newTile(p *Pack, first, width int) *tile {
	count := len(p.plan.Numbers)
	t := &tile{
		pack: p, first: first, width: width,
		state:      lanes.State{Array: p.states.Part(first, width), Vectors: p.plan.Vectors},
		edges:      lanes.State{Array: p.edges.Part(first, width), Vectors: p.plan.EdgeVectors},
		numbers:    p.numbers.Slice(len(p.tiles)*count, count),
		blocks:     map[*method.Block][]stage{},
		meanChange: lanes.NewVector(width, 0), laneSlopes: lanes.NewVector(width, 0),
	}
	t.state.Planar = wantsPlanarState(p, t.state.Array)
	for index, value := range p.plan.Numbers {
		fill(t.number(int32(index)), value)
	}
	for i, lane := range p.lanes[first:][:width] {
		t.number(method.EtaNumber)[i] = lane.Eta
		t.number(method.BetaNumber)[i] = lane.Beta
	}
	if p.seeds != nil {
		t.ownRows = newOwnRows(t)
	}
	if p.plan.Correction != 0 {
		t.storedSlopes = t.ownLanes(p.slopes)
	}
	if p.plan.OnePass != nil {
		t.onePass = t.newOnePass()
	}
	t.stepper, t.updater = t.newStepper()
	loop := t.newRowLoop()
	if loop != nil {
		t.takeMany = loop.takeMany
	}
	return t
}

func (t *tile) newStepper() (stepper, updater) {
	var columns columnUpdater
	switch t.pack.form.updating {
	case scaledUpdates:
		scaled := newScaledColumns(t)
		return scaled, scaled
	case catchUpUpdates:
		columns = newCatchUpColumns(t)
	case activeSetUpdates:
		columns = newActiveColumns(t)
	default:
		columns = eagerColumns{t}
	}
	switch t.pack.form.stepping {
	case byStages:
		return newStagedSteps(t), columns
	case byStagesOnRow:
		return newStagedRowSteps(t), columns
	case byLayer:
		return &layerSteps{t, t.pack.predictor.(*predict.Layers)}, columns
	case byRow:
		return rowSteps{t, columns}, columns
	case byChainedRow:
		return &chainedSteps{tile: t}, columns
	case bySolver:
		return solvedSteps{t, columns, newSolver(t.pack)}, columns
	case onQuadratic:
		return &quadraticSteps{quadraticReader: quadraticReader{tile: t}, solver: newSolver(t.pack)}, columns
	}
	return &batchSteps{tile: t, columns: columns}, columns
}

// ownLanes views the tile's lanes of an array as wide as the pack.
func (t *tile) ownLanes(a lanes.Array) lanes.Array { return a.Lanes(t.first, t.width) }

// takeSteps takes steps on the pack's current rows, and measures those that the trace lists from a slot on.
func (t *tile) takeSteps(ctx context.Context, steps, slot int) error {
	p, trace := t.pack, &t.pack.trace
	hasNumbers := p.plan.NumbersEveryStep()
	t.slot = slot
	for i := 0; i < steps; i++ {
		if t.takeMany != nil {
			i += t.takeMany(i, steps-1-i)
		}
		iteration := p.Iteration + int64(i)
		measured := t.slot < len(trace.measured) && trace.measured[t.slot] == iteration+1
		if measured && !p.defersLosses() {
			clear(t.batchLoss())
		}
		logged, last := measured && t.slot < len(trace.Ticks), i == steps-1
		t.newSlopes = t.newSlopes[:0]

		if hasNumbers {
			t.numbersBefore(i)
		}
		request := stepRequest{index: i, last: last, wantLoss: measured, wantDistance: logged && trace.log.Distances}
		hasDistance, err := t.stepper.step(ctx, request)
		if err != nil {
			return err
		}
		if hasNumbers {
			t.numbersAfter(iteration + 1)
		}
		if last {
			t.updater.endRound(iteration + 1)
		}
		if logged {
			t.logIterate(hasDistance)
			t.slot++
		}
	}
	t.measurePending(t.slot)
	return nil
}

// iterate returns the tile's iterate. It may use the pack's point.
func (t *tile) iterate() lanes.Array {
	if !t.pack.form.lazy() {
		t.updater.catchUpAll()
		return t.state.Vector(0)
	}
	t.pack.point.Resize(t.pack.Dimension(), t.width)
	t.updater.peek(t.pack.point)
	return t.pack.point
}

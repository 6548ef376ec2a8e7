package engine

import (
	"context"

	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// tile is some of a pack's lanes, with a state of their own.
type tile struct {
	pack         *Pack
	first, width int
	settings     []*method.Setting

	state          lanes.State
	numbers        lanes.Array
	step, epochEnd *lanes.Step
	lazy           lazySteps      // nil where steps are eager
	moving         *movingColumns // for eager steps that read few of the columns
	shrink, reach  []float64      // of an implicit step
	slot           int            // in the trail, of the next measured step

	kept   lanes.Array // the pack's slopes
	fresh  []float64   // the slopes of this step, for the table
	change []float64

	row, nextRow lanes.Row
	columns      []int32 // a row's, and the first of the next one's
	z            lanes.Array
	shift        []float64 // of a noisy quadratic's gradient
	batch        batch
	solver       *solver
	buffers
}

func newTile(p *Pack, first, width, coefficients int, drift *program.Drift) *tile {
	t := &tile{
		pack: p, first: first, width: width,
		state:  lanes.State{Array: p.states.Part(first, width), Vectors: p.recorder.Vectors()},
		shrink: lanes.NewVector(width, 1), reach: lanes.NewVector(width, 0), change: lanes.NewVector(width, 0),
		z: lanes.NewArray(1, width),
	}
	t.state.Planar = spareG(p.form, t.state.Array)
	for _, lane := range p.lanes[first:][:width] {
		t.settings = append(t.settings, p.spec.setting(lane))
	}
	t.numbers = lanes.NewArray(coefficients+8, lanes.MaxWidth)
	t.step = p.k.NewStep(p.form.program, t.numbers, t.state)
	t.lazy = newLazySteps(t, drift)
	if t.lazy == nil && readsFewColumns(p.Problem.Problem, p.spec, p.form) {
		t.moving = newMovingColumns(t)
	}
	if p.form.slope.Corrected() {
		t.kept = t.own(p.slopes)
	}
	if p.form.slope == method.Solved {
		t.solver = newSolver(p)
	}
	return t
}

// own views the tile's lanes of an array as wide as the pack.
func (t *tile) own(a lanes.Array) lanes.Array { return a.Lanes(t.first, t.width) }

// record works out the coefficients for one iteration. The recorder must hold the step.
func (t *tile) record(iteration int64) {
	r := t.pack.recorder
	r.Repeat(t.settings, t.pack.at(iteration))
	t.setCoefficients(r.Coefficients)
	copy(t.shrink, r.Shrink[:])
	copy(t.reach, r.Reach[:])
	if t.lazy != nil {
		t.lazy.setCoefficients(r.Coefficients)
	}
}

// takeSteps takes steps on the pack's current rows, and measures those that the trail lists from a slot on.
func (t *tile) takeSteps(ctx context.Context, steps, slot int) error {
	p, trail := t.pack, &t.pack.trail
	chains := t.chains()
	t.slot = slot
	scaled, _ := t.lazy.(*scaledColumns)
	for i := 0; i < steps; i++ {
		if scaled != nil {
			i += scaled.hurry(i, steps-1-i)
		}
		iteration := p.Iteration + int64(i)
		measure := t.slot < len(trail.measured) && trail.measured[t.slot] == iteration+1
		if measure && !p.singly {
			clear(t.batchLoss())
		}
		logged, last := measure && t.slot < len(trail.Ticks), i == steps-1
		var distance []float64 // if the step itself measures it
		if t.fresh = t.fresh[:0]; chains {
			if logged && !last && trail.log.Distances {
				distance = t.distances(t.slot, t.width)
			}
			t.chainedRowStep(i, steps, measure, distance)
		} else if err := t.takeStep(ctx, i, measure); err != nil {
			return err
		}
		if last {
			t.tidy(iteration + 1)
		}
		if logged {
			t.logIterate(distance != nil)
			t.slot++
		}
	}
	t.measureStrip(t.slot)
	return nil
}

// takeStep takes step i of the current ones. With measure, it keeps the batch loss.
func (t *tile) takeStep(ctx context.Context, i int, measure bool) error {
	p := t.pack
	if p.form.varies {
		t.record(p.Iteration + int64(i))
	}
	var rows []int32
	first := i * p.spec.Shared.Batch
	if p.counts != nil {
		rows = p.rows
	} else if len(p.rows) > 0 {
		rows = p.rows[first:][:p.spec.Shared.Batch]
	}
	switch {
	case p.Data == nil:
		t.quadraticStep(p.Iteration+int64(i), measure)
	case p.form.slope == method.Solved:
		return t.solvedStep(ctx, rows, measure)
	case t.lazy != nil:
		t.lazy.step(first, measure)
	case p.singly:
		t.rowStep(i, measure)
		t.updateTable(rows)
	default:
		t.batchStep(t.batchOf(rows, t.moving != nil), rows, measure)
		t.updateTable(rows)
	}
	return nil
}

// tidy does what falls due at fixed iterations.
func (t *tile) tidy(iteration int64) {
	if t.lazy != nil && t.lazy.stepsLeft() == 0 {
		t.lazy.settle()
	} else if t.lazy == nil && iteration%flushEvery == 0 {
		if t.pack.k.Flush(t.state.Array); t.moving != nil {
			t.moving.review()
		}
	}
}

// peek sets out to the tile's iterate.
func (t *tile) peek(out lanes.Array) {
	if t.lazy != nil {
		t.lazy.peek(out)
	} else {
		t.pack.k.Copy(out, t.state.Vector(0))
	}
}

// iterate returns the tile's iterate. It may use the pack's point.
func (t *tile) iterate() lanes.Array {
	if t.lazy == nil {
		return t.state.Vector(0)
	}
	t.pack.point.Resize(t.pack.Dimension(), t.width)
	t.lazy.peek(t.pack.point)
	return t.pack.point
}

// toSlopes replaces the products z of the given rows by what the step takes from them.
func (t *tile) toSlopes(z lanes.Array, labels, norms []float64, rows []int32) {
	p := t.pack
	if p.form.slope == method.Implicit {
		p.loss.ImplicitSlopes(z, t.shrink, t.reach, labels, norms)
		return
	}
	p.loss.Slopes(z, labels)
	if p.form.slope.Corrected() {
		t.correct(z, rows)
	}
}

func (t *tile) setCoefficients(coefficients []float64) {
	for c := range len(coefficients) / t.width {
		copy(t.numbers.At(c), coefficients[c*t.width:][:t.width])
	}
}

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
	step, epochEnd *lanes.Step
	lazy           lazySteps // nil where steps are eager
	shrink, reach  []float64 // of an implicit step
	batchLoss      []float64

	kept   lanes.Array // the pack's slopes
	fresh  []float64   // the slopes of this step, for the table
	change []float64

	row       lanes.Row
	z         lanes.Array
	spreadOut []float64 // zeros, but for a sparse row's values while it is read
	batch     batch
	solver    *solver
	buffers
}

func newTile(p *Pack, first, width, coefficients int, drift *program.Drift) *tile {
	t := &tile{
		pack: p, first: first, width: width,
		state:  lanes.NewState(p.Dimension(), p.recorder.Vectors(), width),
		shrink: lanes.NewVector(width, 1), reach: lanes.NewVector(width, 0), change: lanes.NewVector(width, 0),
		batchLoss: p.batchLoss[first:][:width], z: lanes.NewArray(1, width),
	}
	for _, lane := range p.lanes[first:][:width] {
		t.settings = append(t.settings, p.spec.setting(lane))
	}
	t.step = p.k.NewStep(p.form.program, coefficients, t.state)
	t.lazy = newLazySteps(t, drift)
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
	t.step.SetCoefficients(r.Coefficients)
	copy(t.shrink, r.Shrink[:])
	copy(t.reach, r.Reach[:])
	if t.lazy != nil {
		t.lazy.setCoefficients(r.Coefficients)
	}
}

// takeSteps takes steps on the pack's current rows. With measure, it keeps the last one's batch loss.
func (t *tile) takeSteps(ctx context.Context, steps int, measure bool) error {
	p := t.pack
	singly := p.Data != nil && p.spec.takesSingleRows(p.form)
	if singly && !p.train.Sparse() && !p.form.varies && p.form.slope != method.LessTable {
		t.denseRowSteps(steps, measure)
		return nil
	}
	taken := 0
	if scaled, is := t.lazy.(*scaledColumns); is {
		taken = scaled.hurry(steps - 1) // the last may be measured
	}
	for i := taken; i < steps; i++ {
		iteration, last := p.Iteration+int64(i), measure && i == steps-1
		if p.form.varies {
			t.record(iteration)
		}
		if last {
			clear(t.batchLoss)
		}
		var rows []int32
		first := i * p.spec.Shared.Batch
		if len(p.rows) > 0 {
			rows = p.rows[first:][:p.spec.Shared.Batch]
		}
		t.fresh = t.fresh[:0]
		switch {
		case p.Data == nil:
			t.quadraticStep(iteration, last)
		case p.form.slope == method.Solved:
			if err := t.solvedStep(ctx, rows, last); err != nil {
				return err
			}
		case t.lazy != nil:
			t.lazy.step(first, last)
		case singly:
			t.rowStep(i, last)
			t.updateTable(rows)
		default:
			t.batchStep(t.batchOf(rows, false), rows, last)
			t.updateTable(rows)
		}
	}
	return nil
}

// addLoss adds rows' share of the batch loss, from their products z.
func (t *tile) addLoss(z lanes.Array, labels []float64) {
	clear(t.change)
	t.pack.loss.Add(t.change, z, labels, t.pack.zeros)
	for lane, sum := range t.change {
		t.batchLoss[lane] += sum / float64(t.pack.spec.Shared.Batch)
	}
}

// toSlopes replaces the products z of the given rows by what the step takes from them.
func (t *tile) toSlopes(z lanes.Array, labels, norms []float64, rows []int32, measure bool) {
	p := t.pack
	if measure {
		t.addLoss(z, labels)
	}
	if p.form.slope == method.Implicit {
		p.loss.ImplicitSlopes(z, t.shrink, t.reach, labels, norms)
		return
	}
	p.loss.Slopes(z, labels)
	if p.form.slope.Corrected() {
		t.correct(z, rows)
	}
}

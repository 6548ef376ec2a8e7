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
	late           *lateColumns // nil unless steps are lazy
	shrink, reach  []float64    // of an implicit step
	batchLoss      []float64

	kept          lanes.Array // the pack's slopes
	fresh, change []float64   // for updateTable

	row, next lanes.Row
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
	if p.form.lazy {
		t.late = newLateColumns(t, drift)
	}
	if p.keepsSlopes() {
		t.kept = t.own(p.slopes)
	}
	if p.form.slope == method.Solved {
		t.solver = newSolver(p)
	}
	return t
}

// own views the tile's lanes of an array as wide as the pack.
func (t *tile) own(a lanes.Array) lanes.Array { return a.Lanes(t.first, t.width) }

// record works out each lane's coefficients for one iteration.
func (t *tile) record(iteration int64) {
	p, r := t.pack, t.pack.recorder
	for lane, setting := range t.settings {
		r.RecordStep(p.spec.Method, setting, p.at(iteration))
		if lane == 0 && !r.Program.Equal(p.form.program) {
			panic(p.spec.Method.Name + ": the form of a step must not change during a run")
		}
		t.step.SetCoefficients(lane, r.Coefficients)
		t.shrink[lane], t.reach[lane] = r.Shrink, r.Reach
		if t.late != nil {
			t.late.drift.OneStep(t.late.oneStep, t.width, lane, r.Coefficients)
		}
	}
}

// takeSteps takes steps on the pack's current rows. With measure, it keeps the last one's batch loss.
func (t *tile) takeSteps(ctx context.Context, steps int, measure bool) error {
	p := t.pack
	singly := p.Data != nil && p.spec.takesSingleRows(p.form)
	if singly && !p.train.Sparse() && !p.form.varies && p.form.slope != method.LessTable {
		t.denseRowSteps(p.rows, measure)
		return nil
	}
	for i := range steps {
		iteration, last := p.Iteration+int64(i), measure && i == steps-1
		if p.form.varies {
			t.record(iteration)
		}
		if last {
			clear(t.batchLoss)
		}
		var rows []int32
		if size := p.spec.Shared.Batch; len(p.rows) > 0 {
			rows = p.rows[i*size:][:size]
		}
		switch {
		case p.Data == nil:
			t.quadraticStep(iteration, last)
		case singly:
			t.prefetch(i + 1)
			t.rowStep(rows, last)
		case p.form.slope == method.Solved:
			if err := t.solvedStep(ctx, rows, last); err != nil {
				return err
			}
		default:
			t.batchStep(rows, last)
		}
		if p.form.slope == method.LessTable {
			t.updateTable(rows)
		}
		if t.late != nil {
			t.late.stepTaken()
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

// toSlopes replaces the products z of b's rows, from the given one on, by what the step takes from them.
// Rows are their numbers in the problem.
func (t *tile) toSlopes(z lanes.Array, b *batch, from int, rows []int32, measure bool) {
	p, labels := t.pack, b.Labels[from:]
	if measure {
		t.addLoss(z, labels)
	}
	if p.form.slope == method.Implicit {
		p.loss.ImplicitSlopes(z, t.shrink, t.reach, labels, b.norms[from:])
		return
	}
	p.loss.Slopes(z, labels)
	if p.keepsSlopes() {
		t.correct(z, rows)
	}
}

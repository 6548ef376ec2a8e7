package engine

import (
	"context"

	"tracker/runner/engine/implicit"
	"tracker/runner/engine/predict"
	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
)

// rowsOf returns the rows of step i, or none if it reads them all. Lanes that have rows of their own
// take turns in the list.
func (t *tile) rowsOf(i int) []int32 {
	p := t.pack
	rows := p.rows
	size := p.spec.Shared.Batch * t.listedPerRow()
	if t.ownRows != nil {
		rows = t.ownRows.rows
	} else if p.counts != nil || len(rows) == 0 {
		return rows
	}
	return rows[i*size:][:size]
}

// batchOf returns the given rows, or all of them for none.
func (t *tile) batchOf(rows []int32, compact bool) *sampling.Batch {
	if rows == nil {
		return t.pack.train
	}
	if t.ownRows != nil {
		t.batch.ListByLane(t.pack.train, rows, t.width)
		return &t.batch
	}
	t.batch.Gather(t.pack.train, rows, compact)
	solved := t.pack.Problem.Problem
	if compact && t.batch.Sparse() && !predict.IsScalar(solved) {
		t.batch.ListWeights(t.pack.train, firstUnits(solved))
	}
	t.batch.Counts = t.pack.counts
	t.batch.Total = float64(t.pack.spec.Shared.Batch)
	return &t.batch
}

// readPoint returns the point at which a one-pass step reads its rows, in the listed columns.
func (t *tile) readPoint(columns []int32) lanes.Array {
	read := t.pack.plan.OnePass.Program.Read
	if t.pack.form.updating == eagerUpdates && len(read) == 1 && read[0].Coefficient == program.Plus {
		return t.state.Vector(int(read[0].Value))
	}
	t.point.Resize(len(columns), t.width)
	t.walk.Read(t.point, columns)
	return t.point
}

// sumGradient sets out to the sum of a batch's gradients, in its weights, and adds its mean loss to loss
// unless that is nil.
func (t *tile) sumGradient(
	out *lanes.Array, rule *slopeRule, b *sampling.Batch, rows []int32, point lanes.Array, loss []float64,
) {
	out.Resize(len(b.WeightList), t.width)
	t.pack.predictor.Gradient(*out, b, point, t.slopesOf(rule, b, rows, loss))
}

// slopesOf returns what turns the outputs of a block of the batch into their weighted slopes.
func (t *tile) slopesOf(rule *slopeRule, b *sampling.Batch, rows []int32, loss []float64) predict.BlockFunc {
	p := t.pack
	return func(from int, z lanes.Array) {
		var block []int32
		first := from * b.LabelsPerRow()
		if rows != nil {
			block = rows[first:]
		}
		if loss != nil {
			t.addLoss(loss, z, b, from)
		}
		t.toSlopes(rule, z, b.Labels[first:], b.Norms[first:], block)
		for i := range p.outputs {
			p.loss.Weigh(p.output(z, i), b, from)
		}
	}
}

// addLossAt adds a batch's mean loss at a point to loss, unless that is nil.
func (t *tile) addLossAt(loss []float64, b *sampling.Batch, point lanes.Array) {
	if loss != nil {
		t.pack.predictor.Outputs(b, point, func(from int, z lanes.Array) { t.addLoss(loss, z, b, from) })
	}
}

// batchSteps forms each step's gradient in memory.
type batchSteps struct {
	*tile
	columns       columnUpdater
	otherGradient lanes.Array
}

func (s *batchSteps) step(_ context.Context, request stepRequest) (bool, error) {
	p := s.pack
	rows := s.rowsOf(request.index)
	b := s.batchOf(rows, p.form.updating != eagerUpdates)
	s.columns.prepare(b.WeightList)
	s.sumGradient(&s.gradient, &s.slopeRule, b, rows, s.readPoint(b.WeightList), s.wantedLoss(request))
	if s.others != nil {
		p.k.Scale(s.gradient, s.weight, s.gradient)
	}
	for _, other := range s.others {
		s.point.Resize(len(b.WeightList), s.width)
		other.read.Read(s.point, b.WeightList)
		s.sumGradient(&s.otherGradient, &s.slopeRule, b, rows, s.point, nil)
		p.k.AddScaled(s.gradient, other.weight, s.otherGradient)
	}
	s.columns.take(s.gradient, b.WeightList)
	s.updateTable(request.index)
	return false, nil
}

// layerSteps steps each part of a model's weights as soon as it has their gradient, which then never leaves the cache.
type layerSteps struct {
	*tile
	layers *predict.Layers
}

func (s *layerSteps) step(_ context.Context, request stepRequest) (bool, error) {
	rows := s.rowsOf(request.index)
	b := s.batchOf(rows, false)
	s.layers.GradientTo(s, b, s.readPoint(b.WeightList), s.slopesOf(&s.slopeRule, b, rows, s.wantedLoss(request)))
	s.updateTable(request.index)
	return false, nil
}

func (s *layerSteps) Part(_, count int) lanes.Array {
	s.gradient.Resize(count, s.width)
	return s.gradient
}

func (s *layerSteps) Done(from int, part lanes.Array) {
	s.walk.Take(part, s.pack.columns[from:][:part.Count])
}

// solvedSteps takes implicit steps that have no short form: joint ones, and those with l1.
type solvedSteps struct {
	*tile
	columns columnUpdater
	solver  *implicit.Solver
}

func newSolver(p *Pack) *implicit.Solver {
	giveUp := func(lane int, cause error) {
		p.trace.Failures = append(p.trace.Failures, Failure{Lane: lane, Eta: p.lanes[lane].Eta, Cause: cause})
	}
	return implicit.NewSolver(p.implicit, implicit.Options{
		Width: p.Width(), Joint: p.spec.joint(), NegativeStep: p.form.negativeStep,
		Loss: &p.loss, RowBlocks: &p.rowBlocks, GiveUp: giveUp,
	})
}

func (s solvedSteps) step(ctx context.Context, request stepRequest) (bool, error) {
	b := s.batchOf(s.rowsOf(request.index), true)
	solver := s.solver
	s.columns.prepare(b.ColumnList)
	solver.Start.Resize(b.Columns, s.width)
	s.walk.Read(solver.Start, b.ColumnList)
	s.addLossAt(s.wantedLoss(request), b, solver.Start)
	solver.FoldInL2(s.slopeRule.reach)
	if err := solver.Solve(ctx, b); err != nil {
		return false, err
	}
	s.columns.take(solver.Move, b.ColumnList)
	return false, nil
}

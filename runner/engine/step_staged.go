package engine

import (
	"context"

	"tracker/runner/engine/implicit"
	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/method"
)

// stage is a method.Stage, made ready for one tile.
type stage struct {
	numbers        arithmetic
	walk, edgeWalk *lanes.Step
	reads          []read
	maps           []method.Map
}

type read struct {
	method.Read
	slopeRule slopeRule
}

func (t *tile) newStages(b *method.Block) (stages []stage) {
	for _, s := range b.Stages {
		made := stage{numbers: t.newArithmetic(s.Numbers), walk: t.newStep(s.Walk), maps: s.Maps}
		if s.EdgeWalk != nil {
			made.edgeWalk = t.pack.k.NewStep(s.EdgeWalk, t.numbers, t.edges)
		}
		for _, r := range s.Reads {
			made.reads = append(made.reads, read{r, t.newSlopeRule(r.Slope, r.Shrink, r.Reach)})
		}
		stages = append(stages, made)
	}
	return stages
}

// runStage does all of a stage but its reads.
func (t *tile) runStage(s *stage) {
	s.numbers.compute()
	if s.walk != nil {
		s.walk.Apply()
	}
	if s.edgeWalk != nil {
		s.edgeWalk.Apply()
	}
	for _, m := range s.maps {
		t.applyGraph(m)
	}
}

// stagedSteps takes steps of any form, with each point and gradient in memory. It has the pack's only tile.
type stagedSteps struct {
	quadraticReader
	stages []stage
	solver *implicit.Solver
	loss   []float64
}

func newStagedSteps(t *tile) *stagedSteps {
	return &stagedSteps{
		quadraticReader: quadraticReader{tile: t}, stages: t.newStages(&t.pack.plan.Step),
		solver: newSolver(t.pack), loss: lanes.NewVector(t.width, 0),
	}
}

func (s *stagedSteps) step(ctx context.Context, request stepRequest) (bool, error) {
	var b *sampling.Batch
	rows := s.rowsOf(request.index)
	if s.pack.Data != nil {
		b = s.batchOf(rows, true)
	} else {
		s.drawNoise(request.index)
	}
	for i := range s.stages {
		s.runStage(&s.stages[i])
		for j := range s.stages[i].reads {
			if err := s.take(ctx, &s.stages[i].reads[j], b, rows, request); err != nil {
				return false, err
			}
		}
	}
	s.updateTable(request.index)
	return false, nil
}

// take does one read. A quadratic has no batch.
func (s *stagedSteps) take(ctx context.Context, r *read, b *sampling.Batch, rows []int32, request stepRequest) error {
	if r.Full {
		s.pack.readAllRows(r.Read)
		return nil
	}
	var loss []float64
	logged := r.First && request.wantLoss
	if logged || r.Loss != method.None {
		loss = s.loss
		clear(loss)
	}

	point := s.state.Vector(int(r.Point))
	columns := s.pack.columns
	if b != nil {
		point = s.gather(point, b.WeightList)
		columns = b.WeightList
	}
	var gradient lanes.Array
	switch {
	case b == nil:
		gradient = s.read(&r.slopeRule, point, loss, s.solver)
	case r.Gradient == method.None:
		s.addLossAt(loss, b, point)
	case r.Slope == method.Solved:
		s.addLossAt(loss, b, point)
		s.solver.Start.Resize(point.Count, s.width)
		s.pack.k.Copy(s.solver.Start, point)
		s.solver.FoldInL2(r.slopeRule.reach)
		if err := s.solver.Solve(ctx, b); err != nil {
			return err
		}
		gradient = s.solver.Move
	default:
		s.sumGradient(&s.gradient, &r.slopeRule, b, rows, point, loss)
		gradient = s.gradient
	}

	if r.Gradient != method.None {
		s.scatter(s.state.Vector(int(r.Gradient)), gradient, columns)
	}
	if r.Loss != method.None {
		copy(s.number(r.Loss), loss)
	}
	if logged {
		copy(s.batchLoss(), loss)
	}
	return nil
}

// compact reports whether a batch has only the columns that its rows use.
func (s *stagedSteps) compact() bool { return s.pack.spec.samplesSparseRows() }

// gather returns a vector in a batch's columns.
func (s *stagedSteps) gather(vector lanes.Array, columns []int32) lanes.Array {
	if !s.compact() {
		return vector
	}
	s.point.Resize(len(columns), s.width)
	for j, column := range columns {
		copy(s.point.At(j), vector.At(int(column)))
	}
	return s.point
}

// scatter is the reverse of gather, with zeros in the other columns.
func (s *stagedSteps) scatter(vector, from lanes.Array, columns []int32) {
	if !s.compact() {
		s.pack.k.Copy(vector, from)
		return
	}
	s.pack.k.Copy(vector, zeros(vector))
	for j, column := range columns {
		copy(vector.At(int(column)), from.At(j))
	}
}

// stagedRowSteps takes steps of any form on one row. Its walks see the row itself, and each gradient is a
// multiple of it.
type stagedRowSteps struct {
	*tile
	stages []stage
	dense  lanes.Row // a sparse row with its zeros

	// On dense rows, where the plan has a chain.
	chain   *method.Chain
	chained *lanes.Step
	nextRow lanes.Row
}

func newStagedRowSteps(t *tile) *stagedRowSteps {
	s := &stagedRowSteps{tile: t, stages: t.newStages(&t.pack.plan.Step)}
	if t.pack.train.Sparse() {
		s.dense = lanes.Row{Indices: t.pack.columns, Values: make([]float64, t.pack.Dimension())}
	} else if t.pack.plan.Chain != nil {
		s.chain = t.pack.plan.Chain
		s.chained = t.newStep(s.chain.Walk)
	}
	return s
}

func (s *stagedRowSteps) step(_ context.Context, request stepRequest) (bool, error) {
	p, i := s.pack, request.index
	stored := s.rowOf(&s.row, i)
	row, sparse := stored, s.dense.Values != nil
	if sparse {
		row = &s.dense
		for k, column := range stored.Indices {
			row.Values[column] = stored.Values[k]
		}
	}
	s.prefetch(i)
	var distance []float64
	for j := range s.stages {
		stage := &s.stages[j]
		stage.numbers.compute()
		switch {
		case s.chain != nil && j == 0 && i > 0:
			s.takeAhead()
		case s.chain != nil && j == s.chain.Stage && !request.last:
			product := s.number(s.chain.Product.From)
			distance = s.chainedDistance(request)
			s.chained.RowStepDot(lanes.Ones[:s.width], product, row, s.rowOf(&s.nextRow, i+1), distance, p.optimum)
		case stage.walk != nil:
			stage.walk.RowStep(lanes.Ones[:s.width], row)
		}
		for k := range stage.reads {
			s.take(&stage.reads[k], request)
		}
	}
	if sparse {
		for _, column := range stored.Indices {
			row.Values[column] = 0
		}
	}
	s.updateTable(i)
	return distance != nil, nil
}

// takeAhead stands in for the first walk, which the step before has taken.
func (s *stagedRowSteps) takeAhead() {
	copy(s.number(s.chain.Product.To), s.number(s.chain.Product.From))
	for _, total := range s.chain.Totals {
		copy(s.number(total.To), s.number(total.From))
	}
}

// take turns the row's product with a point into the loss and the slope there.
func (s *stagedRowSteps) take(r *read, request stepRequest) {
	z := lanes.One(s.number(r.Point))
	if r.First && request.wantLoss {
		s.keepProduct(z, request.index)
	}
	if r.Loss != method.None {
		s.rowLoss(s.number(r.Loss), z, request.index)
	}
	if r.Gradient != method.None {
		s.toSlope(&r.slopeRule, z, request.index)
	}
}

func zeros(like lanes.Array) lanes.Array { return lanes.Repeat(lanes.Zeros[:like.Width], like.Count) }

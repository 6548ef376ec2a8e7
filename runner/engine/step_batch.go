package engine

import (
	"context"
	"math"

	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
)

// rowsOf returns the rows of step i, or none if it reads them all.
func (p *Pack) rowsOf(i int) []int32 {
	if p.counts != nil || len(p.rows) == 0 {
		return p.rows
	}
	return p.rows[i*p.spec.Shared.Batch:][:p.spec.Shared.Batch]
}

// batchOf returns the given rows, or all of them for none.
func (t *tile) batchOf(rows []int32, compact bool) *batch {
	if rows == nil {
		return t.pack.train
	}
	t.batch.gather(t.pack.train, rows, compact)
	t.batch.counts, t.batch.total = t.pack.counts, float64(t.pack.spec.Shared.Batch)
	return &t.batch
}

// readPoint returns the point at which a one-pass step reads its rows, in the listed columns.
func (t *tile) readPoint(columns []int32) lanes.Array {
	read := t.pack.plan.OnePass.Program.Read
	if t.pack.form.keeping == everyKept && len(read) == 1 && read[0].Coefficient == program.Plus {
		return t.state.Vector(int(read[0].Value))
	}
	t.point.Resize(len(columns), t.width)
	t.walk.Read(t.point, columns)
	return t.point
}

// sumGradient sets t.gradient to the sum of slope × row over a batch, in its columns, and adds its mean
// loss to loss unless that is nil. Adjust, unless it is nil, may change a block's slopes.
func (t *tile) sumGradient(l *link, b *batch, rows []int32, point lanes.Array, loss []float64, adjust func(from int, slopes lanes.Array)) {
	t.gradient.Resize(b.Columns, t.width)
	t.pack.sweeper.gradient(t.gradient, &b.Matrix, point, func(from int, z lanes.Array) {
		var block []int32
		if rows != nil {
			block = rows[from:][:z.Count]
		}
		if loss != nil {
			t.addLoss(loss, z, b, from)
		}
		t.toSlopes(l, z, b.Labels[from:], b.norms[from:], block)
		if adjust != nil {
			adjust(from, z)
		}
		t.pack.weigh(z, b, from)
	})
}

// addLossAt adds a batch's mean loss at a point to loss, unless that is nil.
func (t *tile) addLossAt(loss []float64, b *batch, point lanes.Array) {
	if loss != nil {
		t.pack.sweeper.products(&b.Matrix, point, func(from int, z lanes.Array) { t.addLoss(loss, z, b, from) })
	}
}

// batchSteps forms each step's gradient in memory.
type batchSteps struct {
	*tile
	columns columnStepper
}

func (s batchSteps) step(_ context.Context, turn turn) (bool, error) {
	rows := s.pack.rowsOf(turn.index)
	b := s.batchOf(rows, s.pack.form.keeping != everyKept)
	s.columns.ready(b.columns)
	s.sumGradient(&s.link, b, rows, s.readPoint(b.columns), s.wantedLoss(turn), s.readOthers(b))
	s.columns.take(s.gradient, b.columns)
	s.updateTable(rows)
	return false, nil
}

// readOthers returns what adds the other points' slopes to a block's, or nil if there are none.
func (s batchSteps) readOthers(b *batch) func(from int, slopes lanes.Array) {
	if s.others == nil {
		return nil
	}
	for i := range s.others {
		other := &s.others[i]
		other.point.Resize(b.Columns, s.width)
		other.read.Read(other.point, b.columns)
	}
	return func(from int, slopes lanes.Array) {
		for i := range s.others {
			other := &s.others[i]
			other.z.Resize(slopes.Count, s.width)
			s.pack.k.Dots(other.z, &b.Matrix, from, other.point)
		}
		s.addOthers(slopes, b.Labels[from:])
	}
}

// solvedSteps takes implicit steps that have no short form: joint ones, and those with l1.
type solvedSteps struct {
	*tile
	columns columnStepper
	solver  *solver
}

func (s solvedSteps) step(ctx context.Context, turn turn) (bool, error) {
	b, solver := s.batchOf(s.pack.rowsOf(turn.index), true), s.solver
	s.columns.ready(b.columns)
	solver.start.Resize(b.Columns, s.width)
	s.walk.Read(solver.start, b.columns)
	s.addLossAt(s.wantedLoss(turn), b, solver.start)
	solver.foldInL2(s.link.reach)
	if err := solver.solve(ctx, b); err != nil {
		return false, err
	}
	s.columns.take(solver.move, b.columns)
	return false, nil
}

// shrink moves v towards zero by t.
func shrink(v, t float64) float64 {
	if math.Abs(v) <= t {
		return 0
	}
	return v - math.Copysign(t, v)
}

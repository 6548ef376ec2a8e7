package engine

import (
	"context"
	"math"
	"math/rand/v2"

	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// Steps that form their gradient, or their end point, in memory.

// batchOf returns the given rows, or all of them for none.
func (t *tile) batchOf(rows []int32, compact bool) *batch {
	if rows == nil {
		return t.pack.train
	}
	t.batch.gather(t.pack.train, rows, compact)
	t.batch.counts, t.batch.total = t.pack.counts, float64(t.pack.spec.Shared.Batch)
	return &t.batch
}

// readPoint returns the point at which the step reads its rows, in the listed columns.
func (t *tile) readPoint(columns []int32) lanes.Array {
	if read := t.pack.form.program.Read; t.lazy == nil && t.moving == nil && len(read) == 1 && read[0].Coefficient == program.Plus {
		return t.state.Vector(int(read[0].Value))
	}
	t.point.Resize(len(columns), t.width)
	t.step.Read(t.point, columns)
	return t.point
}

// batchStep takes a step in b's columns.
func (t *tile) batchStep(b *batch, rows []int32, measure bool) {
	t.gradient.Resize(b.Columns, t.width)
	t.pack.sweeper.gradient(t.gradient, &b.Matrix, t.readPoint(b.columns), func(from int, z lanes.Array) {
		var block []int32
		if rows != nil {
			block = rows[from:][:z.Count]
		}
		if measure {
			t.addLoss(z, b, from)
		}
		t.toSlopes(z, b.Labels[from:], b.norms[from:], block)
		t.pack.weigh(z, b, from)
	})
	t.take(t.gradient, b.columns)
}

// take takes a step whose gradient is zero but in the listed columns.
func (t *tile) take(gradient lanes.Array, columns []int32) {
	if t.moving != nil {
		t.moving.take(gradient, columns)
	} else {
		t.step.Take(gradient, columns)
	}
}

// solvedStep is an implicit step that has no short form: a joint one, or one with l1.
func (t *tile) solvedStep(ctx context.Context, rows []int32, measure bool) error {
	p, s, b := t.pack, t.solver, t.batchOf(rows, true)
	late, _ := t.lazy.(*lateColumns)
	if late != nil {
		late.catchUp(b.columns)
	}
	s.start.Resize(b.Columns, t.width)
	t.step.Read(s.start, b.columns)
	if measure {
		p.sweeper.products(&b.Matrix, s.start, func(from int, z lanes.Array) { t.addLoss(z, b, from) })
	}
	s.foldInL2(t.reach)
	if err := s.solve(ctx, b); err != nil {
		return err
	}

	if t.take(s.move, b.columns); late != nil {
		late.stepTaken()
	}
	return nil
}

// quadraticStep sees the gradient Au − b + ε.
func (t *tile) quadraticStep(iteration int64, measure bool) {
	p, bowl := t.pack, t.pack.Bowl
	u := t.readPoint(p.columns)
	if measure {
		p.k.AddBowl(t.batchLoss(), u, &p.gap().loss)
	}
	shift := p.gap().loss.Slope
	if bowl.Noise > 0 && !p.spec.Method.FullBatch {
		random, deviation := rand.New(p.draws.source(iteration)), bowl.Noise/math.Sqrt(float64(len(shift)))
		t.shift = t.shift[:0]
		for _, minusB := range shift {
			t.shift = append(t.shift, math.FMA(deviation, random.NormFloat64(), minusB))
		}
		shift = t.shift
	}

	if p.form.slope != method.Solved {
		t.gradient.Resize(len(shift), t.width)
		p.k.Affine(t.gradient, u, bowl.Eigenvalues, shift)
		t.step.Take(t.gradient, p.columns)
		return
	}
	s := t.solver
	s.start.Resize(len(shift), t.width)
	p.k.Copy(s.start, u)
	s.foldInL2(t.reach)
	s.diagonal(bowl.Eigenvalues, shift)
	t.step.Take(s.move, p.columns)
}

// shrink moves v towards zero by t.
func shrink(v, t float64) float64 {
	if math.Abs(v) <= t {
		return 0
	}
	return v - math.Copysign(t, v)
}

package engine

import (
	"context"

	"tracker/runner/lanes"
)

// onePass is what the steppers of a one-pass rule share.
type onePass struct {
	walk          *lanes.Step
	slopeRule     slopeRule
	before, after arithmetic
	z             lanes.Array // one row's product, and then its slope

	// Of a step that reads at several points: the first one's weight, and the others.
	weight []float64
	others []otherPoint
}

type otherPoint struct {
	read   *lanes.Step
	weight []float64
	z      lanes.Array // one row's product, and then its slope
}

func (t *tile) newOnePass() onePass {
	plan := t.pack.plan.OnePass
	o := onePass{
		walk: t.newStep(plan.Program), slopeRule: t.newSlopeRule(plan.Slope, plan.Shrink, plan.Reach),
		before: t.newArithmetic(plan.Before), after: t.newArithmetic(plan.After), z: lanes.One(t.number(plan.Product)),
	}
	for i, point := range plan.Points {
		if i == 0 {
			o.weight = t.number(point.Weight)
		} else {
			o.others = append(o.others, otherPoint{read: t.newStep(point.Program), weight: t.number(point.Weight), z: lanes.NewArray(1, t.width)})
		}
	}
	return o
}

// toRowSlope replaces the product in t.z, of a step's one row, by the slope of its gradient.
func (t *tile) toRowSlope(turn stepRequest, row *lanes.Row) {
	if turn.wantLoss {
		t.keepProduct(t.z, turn.index)
	}
	t.toSlope(&t.slopeRule, t.z, turn.index)
	if t.others == nil {
		return
	}
	p := t.pack
	p.k.Scale(t.z, t.weight, t.z)
	for _, other := range t.others {
		other.read.RowDot(other.z.At(0), row)
		t.toSlope(&t.slopeRule, other.z, turn.index)
		p.k.AddScaled(t.z, other.weight, other.z)
	}
}

// rowSteps reads one row a step. It needs no gradient in memory: that is the row times a slope.
type rowSteps struct {
	*tile
	columns columnUpdater
}

func (s rowSteps) step(_ context.Context, turn stepRequest) (bool, error) {
	z := s.z.At(0)
	row := s.columns.rowDot(z, turn.index)
	s.toRowSlope(turn, row)
	s.prefetch(turn.index) // while the slope is on its way
	s.columns.rowStep(z, row)
	s.updateTable(turn.index)
	return false, nil
}

// chainedSteps reads one dense row a step. One walk takes the step, measures it and reads the next row.
type chainedSteps struct {
	*tile
	nextRow lanes.Row
}

func (s *chainedSteps) step(_ context.Context, turn stepRequest) (bool, error) {
	p, i := s.pack, turn.index
	z, row := s.z.At(0), s.rowOf(&s.row, i)
	if i == 0 {
		s.walk.RowDot(z, row)
	}
	s.toRowSlope(turn, row)
	s.prefetch(i)
	distance := s.chainedDistance(turn)
	if turn.last {
		s.walk.RowStep(z, row)
	} else {
		s.walk.RowStepDot(z, z, row, s.rowOf(&s.nextRow, i+1), distance, p.optimum)
	}
	s.updateTable(i)
	return distance != nil, nil
}

// chainedDistance is the place for the distance that a chained walk measures, or nil if it measures none.
func (t *tile) chainedDistance(turn stepRequest) []float64 {
	if turn.last || !turn.wantDistance {
		return nil
	}
	return t.distances(t.slot, t.width)
}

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
			other := otherPoint{read: t.newStep(point.Program), weight: t.number(point.Weight), z: lanes.NewArray(1, t.width)}
			o.others = append(o.others, other)
		}
	}
	return o
}

// toRowSlope replaces the product in t.z, of a step's one row, by the slope of its gradient.
func (t *tile) toRowSlope(request stepRequest, row *lanes.Row) {
	if request.wantLoss {
		t.keepProduct(t.z, request.index)
	}
	t.toSlope(&t.slopeRule, t.z, request.index)
	if t.others == nil {
		return
	}
	p := t.pack
	p.k.Scale(t.z, t.weight, t.z)
	for _, other := range t.others {
		other.read.RowDot(other.z.At(0), row)
		t.toSlope(&t.slopeRule, other.z, request.index)
		p.k.AddScaled(t.z, other.weight, other.z)
	}
}

// rowSteps reads one row a step. It needs no gradient in memory: that is the row times a slope.
type rowSteps struct {
	*tile
	columns columnUpdater
}

func (s rowSteps) step(_ context.Context, request stepRequest) (bool, error) {
	z := s.z.At(0)
	row := s.columns.rowDot(z, request.index)
	s.toRowSlope(request, row)
	s.prefetch(request.index) // while the slope is on its way
	s.columns.rowStep(z, row)
	s.updateTable(request.index)
	return false, nil
}

// chainedSteps reads one dense row a step. One walk takes the step, measures it and reads the next row.
type chainedSteps struct {
	*tile
	nextRow lanes.Row
}

func (s *chainedSteps) step(_ context.Context, request stepRequest) (bool, error) {
	p, i := s.pack, request.index
	z := s.z.At(0)
	row := s.rowOf(&s.row, i)
	if i == 0 {
		s.walk.RowDot(z, row)
	}
	s.toRowSlope(request, row)
	s.prefetch(i)
	distance := s.chainedDistance(request)
	if request.last {
		s.walk.RowStep(z, row)
	} else {
		s.walk.RowStepDot(z, z, row, s.rowOf(&s.nextRow, i+1), distance, p.optimum)
	}
	s.updateTable(i)
	return distance != nil, nil
}

// chainedDistance is the place for the distance that a chained walk measures, or nil if it measures none.
func (t *tile) chainedDistance(request stepRequest) []float64 {
	if request.last || !request.wantDistance {
		return nil
	}
	return t.distances(t.slot, t.width)
}

package engine

import (
	"context"
	"math"

	"tracker/runner/lanes"
)

// solver finds implicit steps on a batch's own columns. With l2 folded into start and reach, each is
//
//	argmin reach·loss(x) + ‖x − start‖²/2 + limit·‖x‖₁
//
// for the batch's mean loss if the step is joint, and otherwise the mean of that over its rows.
// It gives the move from S(start, limit), which is the step without the loss.
type solver struct {
	*Pack
	start, move          lanes.Array
	shrink, reach, limit []float64

	live    laneSet // of a joint step: those that have not diverged
	newton  *newton
	precise precise
	span    span
	row     lanes.Row
	spare   lanes.Array
	scratch [4][]float64
}

func newSolver(p *Pack) *solver {
	s := &solver{Pack: p, precise: precise{Pack: p}}
	for _, v := range []*[]float64{&s.shrink, &s.reach, &s.limit, &s.scratch[0], &s.scratch[1], &s.scratch[2], &s.scratch[3]} {
		*v = lanes.NewVector(p.Width(), 0)
	}
	s.newton = &newton{Pack: p, reach: s.reach, limit: s.limit}
	return s
}

// foldInL2 takes each lane's η, with the step's v in start. It rounds as a rule's prox does.
func (s *solver) foldInL2(etas []float64) {
	for lane, eta := range etas {
		s.shrink[lane] = 1 / (1 + float64(eta*s.L2))
		s.reach[lane] = s.shrink[lane] * eta
		s.limit[lane] = s.reach[lane] * s.L1
	}
	s.k.Scale(s.start, s.shrink, s.start)
	s.move.Resize(s.start.Count, s.Width())
}

func (s *solver) solve(ctx context.Context, b *batch) error {
	switch {
	case b.Columns == 0:
		return nil
	case s.spec.joint():
		return s.joint(ctx, b)
	}
	return s.averaged(ctx, b)
}

// diagonal is the step on a quadratic whose gradient is curvature·x + shift in each column.
func (s *solver) diagonal(curvatures, shift []float64) {
	for j, curvature := range curvatures {
		move := s.move.At(j)
		for lane, start := range s.start.At(j) {
			reach, limit := s.reach[lane], s.limit[lane]
			move[lane] = shrink(math.FMA(-reach, shift[j], start), limit)/(1+float64(reach*curvature)) - shrink(start, limit)
		}
	}
}

// averaged takes the mean of the rows' own steps, each of which is S(start − push·a, limit).
func (s *solver) averaged(ctx context.Context, b *batch) error {
	clear(s.move.Flat())
	for i := range b.Rows {
		if i%rowBlock == rowBlock-1 && ctx.Err() != nil {
			return ctx.Err()
		}
		b.row(&s.row, i)
		s.addRowMove(s.rowPush(b.Labels[i:]), b.weight(i))
	}
	if rows := s.scratch[0]; b.drawn() > 1 {
		for lane := range rows {
			rows[lane] = b.drawn()
		}
		s.k.Divide(s.move, s.move, lanes.Repeat(rows, b.Columns))
	}
	return nil
}

// addRowMove adds the current row's own move to the step's, so many times.
func (s *solver) addRowMove(push []float64, times float64) {
	if times == 1 {
		s.k.AddThresholdedMove(s.move, s.start, push, s.limit, &s.row)
		return
	}
	for k, a := range s.row.Values {
		move := s.move.At(int(s.row.Indices[k]))
		for lane, start := range s.start.At(int(s.row.Indices[k])) {
			own := shrink(math.FMA(-push[lane], a, start), s.limit[lane]) - shrink(start, s.limit[lane])
			move[lane] = math.FMA(times, own, move[lane])
		}
	}
}

// rowPush solves slope = h(a·S(start − reach·slope·a, limit)) − label, and returns reach·slope.
// The product is piecewise linear in the slope. Each round solves the equation on the line of the
// current piece; that either stays on the piece, and is the answer, or tells on which side it lies.
func (s *solver) rowPush(label []float64) []float64 {
	const mostRounds = 200
	type search struct {
		slope, low, high float64
		offset, weight   float64 // the piece whose solution slope is
		done             bool
	}
	var searches [lanes.MaxWidth]search
	push, offset, weight, solution := s.scratch[0], s.scratch[1], s.scratch[2], s.scratch[3]
	for lane := range push {
		push[lane], searches[lane] = 0, search{low: math.Inf(-1), high: math.Inf(1), weight: math.NaN()}
	}
	for range mostRounds {
		s.k.Piece(offset, weight, s.start, push, s.limit, &s.row)
		done := true
		for lane := range push {
			at := &searches[lane]
			at.done = at.done || at.offset == offset[lane] && at.weight == weight[lane]
			at.offset, at.weight = offset[lane], weight[lane]
			solution[lane], weight[lane] = offset[lane], weight[lane]*s.reach[lane]
			done = done && at.done
		}
		if done {
			break
		}
		s.loss.ImplicitSlopes(lanes.One(solution), lanes.Ones, weight, label, lanes.Ones)
		for lane, next := range solution {
			at := &searches[lane]
			if at.done {
				continue
			}
			if next > at.slope {
				at.low = at.slope
			} else {
				at.high = at.slope
			}
			if at.done = next == at.slope || math.IsNaN(next); !at.done && (next <= at.low || next >= at.high) {
				next, at.weight = float64(at.low/2)+float64(at.high/2), math.NaN()
				at.done = next == at.low || next == at.high
			}
			at.slope, push[lane] = next, next*s.reach[lane]
		}
	}
	return push
}

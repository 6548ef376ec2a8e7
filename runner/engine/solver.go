package engine

import (
	"context"
	"math"

	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// solver finds implicit steps on a batch's own columns. With l2 folded into start and reach, each is
//
//	argmin reach·loss(x) + ‖x − start‖²/2 + limit·‖x‖₁
//
// for the batch's mean loss if the step is joint, and otherwise the mean of that over its rows.
type solver struct {
	*Pack
	start, end   lanes.Array
	reach, limit []float64

	newton  *newton
	row     lanes.Row
	weights lanes.Array
	scratch [4][]float64
}

func newSolver(p *Pack) *solver {
	s := &solver{Pack: p, reach: lanes.NewVector(p.width(), 0), limit: lanes.NewVector(p.width(), 0)}
	for i := range s.scratch {
		s.scratch[i] = lanes.NewVector(p.width(), 0)
	}
	s.newton = &newton{solver: s}
	return s
}

// largestSpectrum bounds the features of a problem whose exact steps use one factorisation.
const largestSpectrum = 500

func (s *solver) solve(ctx context.Context, b *batch) error {
	s.end.Resize(b.Columns, s.width())
	plainLinear := s.Model == problem.Linear && s.L1 == 0
	switch {
	case b.Columns == 0:
	case !s.spec.joint():
		s.averaged(b)
	case plainLinear && b == s.train && (s.form.backward || b.Columns <= largestSpectrum):
		s.spectral(s.spectrum())
	case s.form.backward:
		s.spectral(spectrumOfBatch(b))
	default:
		return s.newton.solve(ctx, b)
	}
	return nil
}

// averaged takes the mean of the rows' own steps, each of which is S(start − push·a, limit).
func (s *solver) averaged(b *batch) {
	moves := &s.weights
	moves.Resize(b.Columns, s.width())
	clear(moves.Flat())
	for i := range b.Rows {
		s.row.Indices, s.row.Values = b.Row(i)
		if !b.Sparse() {
			s.row.Indices = s.columns
		}
		s.k.AddThresholdedMove(*moves, s.start, s.rowPush(b.Labels[i:]), s.limit, &s.row)
	}
	rows := s.scratch[0]
	for lane := range rows {
		rows[lane] = float64(b.Rows)
	}
	s.k.Divide(*moves, *moves, lanes.Repeat(rows, b.Columns))
	s.k.Threshold(s.end, s.start, s.limit)
	s.k.AddScaled(s.end, lanes.Ones, *moves)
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
				next, at.weight = at.low/2+at.high/2, math.NaN()
				at.done = next == at.low || next == at.high
			}
			at.slope, push[lane] = next, next*s.reach[lane]
		}
	}
	return push
}

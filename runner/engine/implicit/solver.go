package implicit

import (
	"context"
	"math"

	"tracker/runner/engine/predict"
	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/portable"
)

// Solver finds implicit steps on a batch's own columns. With l2 folded into start and reach, each is
//
//	argmin reach·loss(x) + ‖x − start‖²/2 + threshold·‖x‖₁
//
// for the batch's mean loss if the step is joint, and otherwise the mean of that over its rows.
// It gives the move from S(start, threshold), which is the step without the loss. S is soft thresholding.
type Solver struct {
	*shared
	// The caller sets Start, in the batch's columns, and reads Move.
	Start, Move lanes.Array
	// By lane: shrink is 1/(1 + η·l2), reach is η·shrink, and threshold is reach·l1.
	shrink, reach, threshold []float64

	live     laneSet // of a joint step: those that have not diverged
	newton   *newton
	precise  preciseNewton
	rowSpace rowSpace
	row      lanes.Row
	spare    lanes.Array

	// By lane: a joint step's squared length at its start, and the number of rows that an averaged one divides by.
	lengths, rowCount []float64
	// By lane, for rowPush.
	push, offset, weight, solution []float64
}

// Options describe the pack whose steps a solver takes.
type Options struct {
	Width        int
	Joint        bool // a step solves for its whole batch at once
	NegativeStep bool // every lane's η is negative
	Loss         *predict.Loss
	RowBlocks    *predict.RowBlocks
	// GiveUp is told of a lane whose step could not be solved. Its move is then NaN.
	GiveUp func(lane int, cause error)
}

// shared is what a solver has in common with its parts.
type shared struct {
	*Problem
	Options
}

// NewSolver returns a solver for one goroutine.
func NewSolver(problem *Problem, options Options) *Solver {
	p := &shared{problem, options}
	s := &Solver{shared: p, precise: preciseNewton{shared: p}}
	for _, v := range []*[]float64{
		&s.shrink, &s.reach, &s.threshold, &s.lengths, &s.rowCount, &s.push, &s.offset, &s.weight, &s.solution,
	} {
		*v = lanes.NewVector(p.Width, 0)
	}
	s.newton = &newton{shared: p, reach: s.reach, threshold: s.threshold}
	return s
}

// FoldInL2 turns a step of size η with an l2 term into one without, by shrinking Start and η alike.
// It rounds as a rule's prox does.
func (s *Solver) FoldInL2(etas []float64) {
	for lane, eta := range etas {
		s.shrink[lane] = 1 / (1 + float64(eta*s.L2))
		s.reach[lane] = s.shrink[lane] * eta
		s.threshold[lane] = s.reach[lane] * s.L1
	}
	s.k.Scale(s.Start, s.shrink, s.Start)
	s.Move.Resize(s.Start.Count, s.Width)
}

// Solve sets Move, after FoldInL2. It fails only if ctx ends.
func (s *Solver) Solve(ctx context.Context, b *sampling.Batch) error {
	switch {
	case b.Columns == 0:
		return nil
	case s.Joint:
		return s.joint(ctx, b)
	}
	return s.averaged(ctx, b)
}

// SolveDiagonal is the step on a quadratic whose gradient is curvature·x + shift in each column.
func (s *Solver) SolveDiagonal(curvatures, shift []float64) {
	for j, curvature := range curvatures {
		move := s.Move.At(j)
		for lane, start := range s.Start.At(j) {
			reach, threshold := s.reach[lane], s.threshold[lane]
			end := portable.SoftThreshold(math.FMA(-reach, shift[j], start), threshold) / (1 + float64(reach*curvature))
			move[lane] = end - portable.SoftThreshold(start, threshold)
		}
	}
}

// averaged takes the mean of the rows' own steps, each of which is S(start − push·a, threshold).
func (s *Solver) averaged(ctx context.Context, b *sampling.Batch) error {
	const rowsPerCheck = 60
	clear(s.Move.Flat())
	for i := range b.Rows {
		if i%rowsPerCheck == rowsPerCheck-1 && ctx.Err() != nil {
			return ctx.Err()
		}
		b.LoadRow(&s.row, i)
		s.addRowMove(s.rowPush(b.Labels[i:]), b.Multiplicity(i))
	}
	if b.Drawn() > 1 {
		for lane := range s.rowCount {
			s.rowCount[lane] = b.Drawn()
		}
		s.k.Divide(s.Move, s.Move, lanes.Repeat(s.rowCount, b.Columns))
	}
	return nil
}

// addRowMove adds the current row's own move to the step's, so many times.
func (s *Solver) addRowMove(push []float64, times float64) {
	if times == 1 {
		s.k.AddThresholdedMove(s.Move, s.Start, push, s.threshold, &s.row)
		return
	}
	for k, a := range s.row.Values {
		move := s.Move.At(int(s.row.Indices[k]))
		for lane, start := range s.Start.At(int(s.row.Indices[k])) {
			own := portable.SoftThreshold(math.FMA(-push[lane], a, start), s.threshold[lane])
			own -= portable.SoftThreshold(start, s.threshold[lane])
			move[lane] = math.FMA(times, own, move[lane])
		}
	}
}

// rowPush solves slope = h(a·S(start − reach·slope·a, threshold)) − label, and returns reach·slope.
// The product is piecewise linear in the slope. Each round solves the equation on the line of the
// current piece; that either stays on the piece, and is the answer, or tells on which side it lies.
func (s *Solver) rowPush(label []float64) []float64 {
	const mostRounds = 200
	type search struct {
		slope, low, high float64
		offset, weight   float64 // the piece whose solution slope is
		done             bool
	}
	var searches [lanes.MaxWidth]search
	push, offset, weight, solution := s.push, s.offset, s.weight, s.solution
	for lane := range push {
		push[lane] = 0
		searches[lane] = search{low: math.Inf(-1), high: math.Inf(1), weight: math.NaN()}
	}
	for range mostRounds {
		s.k.Piece(offset, weight, s.Start, push, s.threshold, &s.row)
		done := true
		for lane := range push {
			at := &searches[lane]
			at.done = at.done || at.offset == offset[lane] && at.weight == weight[lane]
			at.offset, at.weight = offset[lane], weight[lane]
			solution[lane] = offset[lane]
			weight[lane] = weight[lane] * s.reach[lane]
			done = done && at.done
		}
		if done {
			break
		}
		s.Loss.Scalar.ImplicitSlopes(lanes.One(solution), lanes.Ones, weight, label, lanes.Ones)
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
			at.done = next == at.slope || math.IsNaN(next)
			if !at.done && (next <= at.low || next >= at.high) {
				next = float64(at.low/2) + float64(at.high/2)
				at.weight = math.NaN()
				at.done = next == at.low || next == at.high
			}
			at.slope = next
			push[lane] = next * s.reach[lane]
		}
	}
	return push
}

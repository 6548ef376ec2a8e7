package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
)

// classPairs gives the precise method its steps on a softmax model, whose Hessian is
// the Gram matrix of a row for each row of the data and each pair of classes.
type classPairs struct {
	*softmax
	precise *precise
	matrix  *dataset.Matrix
	pairs   [][2]int
}

// improve returns a better candidate than the one given, if that needs it and can have it.
func (s *softmax) improve(best candidate) candidate {
	if best.bound <= s.goal(best.point) || s.Dimension() > linalg.MaxFactored ||
		s.Classes*(s.Classes-1)*max(len(s.a.Values), s.a.Rows) > maxContrasts {
		return best
	}
	c := s.newClassPairs()
	work := linalg.ExactWork(c.matrix)
	if s.certified(best) && work > cheapPreciseWork || 4*work > maxPreciseWork {
		return best
	}
	return c.prepare(maxPreciseWork).improve(best)
}

func (s *softmax) newClassPairs() *classPairs {
	c := &classPairs{softmax: s}
	for l := range s.Classes {
		for k := range l {
			c.pairs = append(c.pairs, [2]int{k, l})
		}
	}
	c.matrix = linalg.Contrasts(s.a, s.Classes, c.pairs, nil)
	return c
}

// prepare returns the precise method, with so much work to spend.
func (c *classPairs) prepare(work float64) *precise {
	gram := linalg.NewGram(c.matrix, nil)
	shifts := c.shifts()
	if shifts != nil {
		gram.Shifts = slices.Repeat(shifts, c.Classes)
		floats.Scale(math.Sqrt(2/float64(c.Classes)), gram.Shifts) // a column is in that share of the rows
	}
	c.precise = &precise{solver: c.solver, steps: c, basis: gram.Basis(c.ctx), stepWork: linalg.ExactWork(c.matrix)}
	c.precise.workLeft = work - c.precise.stepWork
	return c.precise
}

// pairOf returns the row of the matrix for two classes of row i, and the sign with which it holds the first.
func (c *classPairs) pairOf(i, k, l int) (row int, sign float64) {
	low := min(k, l)
	high := max(k, l)
	return i*len(c.pairs) + high*(high-1)/2 + low, math.Copysign(1, float64(l-k))
}

func (c *classPairs) newtonStep(here dualPoint, rows *keptRows) preciseStep {
	weights := make([]float64, 0, c.matrix.Rows)
	for shares := range slices.Chunk(rows.weights, c.Classes) {
		for _, pair := range c.pairs {
			weights = append(weights, float64(len(c.pairs))*shares[pair[0]]*shares[pair[1]])
		}
	}
	gradient := c.precise.basis.Gather(c.keptGradient(here.point, rows.slopes))
	step := c.precise.stepFrom(here.x, gradient, weights)
	ofPairs := step.change
	step.change = make([]float64, len(here.z))
	c.besideTops(here, func(entry, row int, sign float64) { step.change[entry] = sign * ofPairs[row] })
	return step
}

// besideTops visits each entry but the tops, with the pair that it makes with its top.
func (c *classPairs) besideTops(here dualPoint, visit func(entry, row int, sign float64)) {
	for i := range c.a.Rows {
		top := c.top(here.point, i)
		for k := range c.Classes {
			row, sign := c.pairOf(i, k, top)
			if k != top {
				visit(i*c.Classes+k, row, sign)
			}
		}
	}
}

func (c *classPairs) greatestMove(here dualPoint, change []float64) (most float64) {
	least := portable.Log(vanishedLoss / 100 * c.scale(here.point))
	for entry, by := range change {
		if here.z[entry]+max(by, 0) > least {
			most = max(most, math.Abs(by))
		}
	}
	return most
}

func (c *classPairs) correction(here dualPoint, rows *keptRows, step preciseStep) correction {
	step.gap *= 2 // a top takes both its correction and what was dropped
	step.change = c.centred(step.change, rows)
	seen := step.factor.RowsOutsideRank(c.precise.basis.Matrix)
	if seen != nil {
		c.besideTops(here, func(entry, row int, _ float64) {
			if seen[row] && (rows.slopes[entry] != 0 || rows.weights[entry] != 0) {
				step.change[entry] = math.NaN()
			}
		})
	}
	return step.correction
}

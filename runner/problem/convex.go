package problem

import (
	"errors"
	"math"
	"slices"

	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// A loss that is no GLM's is only known to be convex and smooth. Its curvature may jump, and may be 0 on most rows,
// so the Hessian says nothing about points nearby. This file has what the solver does differently then.

// merelyConvex reports whether the loss is such a one.
func (m *Model) merelyConvex() bool { return m.GLM == nil }

// leastSecantShare still leaves a regular system.
const leastSecantShare = 1e-10

// addSecantCurvature gives each row at least a share of its secant curvature: that of the parabola with its loss and
// slope, and the least value 0. With the whole of it a Newton step is one of reweighted least squares, and with none it
// is exact.
func (s *solver) addSecantCurvature(rows rowLosses) {
	if !s.Model.merelyConvex() {
		return
	}
	for i, slope := range rows.slopes {
		if rows.values[i] > 0 {
			rows.curvatures[i] = max(rows.curvatures[i], s.secantShare*slope*slope/(2*rows.values[i]))
		}
	}
}

// adaptSecantShare takes note of the length that a line search gave a step, as Levenberg and Marquardt's method does.
func (s *solver) adaptSecantShare(t float64) {
	switch {
	case t >= 1:
		s.secantShare = max(s.secantShare/10, leastSecantShare)
	case t >= 0.25:
		s.secantShare = max(s.secantShare/2, leastSecantShare)
	default:
		s.secantShare = min(s.secantShare*2, 1)
	}
}

// onTiedWeights returns a solver without penalties for the columns of tiedWeights, or nil if there are none.
func (s *solver) onTiedWeights(here *point) (face *solver, tied []int) {
	tied = s.tiedWeights(here.x, here.gradient)
	if len(tied) == 0 {
		return nil, nil
	}
	return s.onMatrix(linalg.Select(s.a, tied)), tied
}

// checkUniqueness amends the case of a candidate without a fused penalty.
func (s *solver) checkUniqueness(a candidate) candidate {
	free := s
	if s.L2 == 0 && s.L1 > 0 {
		free, _ = s.onTiedWeights(a.point)
	}
	if s.L2 > 0 || free == nil {
		return a
	}
	return free.withFlatDirections(a)
}

// withFlatDirections amends a candidate's case if F is flat along a direction of the solver's columns that moves
// some rows. The solver makes no attempt to find the shortest minimiser along those.
func (s *solver) withFlatDirections(a candidate) candidate {
	curved := make([]float64, s.a.Rows)
	l := s.Model.losses()
	for i, label := range s.Data.Train.Labels {
		near := float64(1e-9 * (1 + math.Abs(a.z[i])))
		below := l.slope(a.z[i]-near, label)
		above := l.slope(a.z[i]+near, label)
		curved[i] = min(s.Model.Curvature(below, label), s.Model.Curvature(above, label))
	}
	switch {
	case slices.Min(curved) > 0:
	case !s.narrow:
		a.knownShortest = false
	case s.factorOf(linalg.NewGram(s.a, curved)).Rank() < s.factor().Rank():
		a.kind, a.knownShortest = record.LeastNorm, false
	}
	return a
}

// meanOver returns the mean of what each returns for the same z in every row.
func meanOver(labels []float64, z float64, each func(z, labels []float64) []float64) float64 {
	var sum portable.Sum
	products := slices.Repeat([]float64{z}, linalg.BlockRows)
	for block := range slices.Chunk(labels, len(products)) {
		sum = sum.Add(portable.Total(each(products[:len(block)], block)))
	}
	return sum.Value() / float64(len(labels))
}

// bisectConstant returns the z with the least mean loss or, if there are many, the middle one.
func (m *Model) bisectConstant(labels []float64) (float64, error) {
	l := m.losses()
	slopeAt := func(z float64) float64 { return meanOver(labels, z, l.slopes) }
	low := slices.Min(labels)
	high := slices.Max(labels)
	for reach := 1.0; slopeAt(low) > 0 || slopeAt(high) < 0; reach *= 2 {
		if reach > maxMagnitude {
			return 0, errors.New("no constant prediction is the best, so the intercept has no finite value")
		}
		low, high = low-reach, high+reach
	}
	first := bisect(low, high, func(z float64) bool { return slopeAt(z) < 0 })
	last := bisect(low, high, func(z float64) bool { return slopeAt(z) <= 0 })
	return (first + last) / 2, nil
}

// bisect returns the point between low and high where a condition stops holding. Labels may span many
// decades, so it goes on until the ends are neighbours, or too close for any loss to tell apart.
func bisect(low, high float64, holds func(float64) bool) float64 {
	for range 300 {
		middle := float64((low + high) / 2)
		switch {
		case middle == low || middle == high:
			return high
		case holds(middle):
			low = middle
		default:
			high = middle
		}
	}
	return high
}

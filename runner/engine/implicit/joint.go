package implicit

import (
	"context"
	"errors"
	"math"
	"slices"

	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
)

// A joint step is taken the fastest way that is sure to be right: in a spectrum, in the row space of a small batch,
// or by Newton's method on all lanes together. Each way leaves to the next the lanes that it cannot vouch for, and
// the last is preciseNewton. A step's error is measured in the norm of its Hessian, which does not depend on units.

// jointError is the relative error that a fast way must be shown not to exceed. Its real error is far less.
const jointError = 1e-8

// laneSet has a bit for each lane.
type laneSet uint64

func (s laneSet) has(lane int) bool { return s>>lane&1 != 0 }

func (p *shared) lanesWhere(holds func(lane int) bool) (set laneSet) {
	for lane := range p.Width {
		if holds(lane) {
			set |= 1 << lane
		}
	}
	return set
}

// largestSpectrum bounds the features of a problem whose exact steps use one factorisation.
const largestSpectrum = 500

// joint sets move to the joint step's.
func (s *Solver) joint(ctx context.Context, b *sampling.Batch) error {
	// A run that has diverged needs no exact step.
	s.k.Inner(s.lengths, s.Start, s.Start)
	s.live = s.lanesWhere(func(lane int) bool { return s.lengths[lane] <= s.divergenceLimit })

	plainLinear := s.Model.LeastSquares() && s.L1 == 0
	left := ^laneSet(0)
	switch {
	case plainLinear && b == s.train && (s.NegativeStep || b.Columns <= largestSpectrum):
		left = s.spectral(s.Spectrum())
	case s.NegativeStep:
		left = s.spectral(spectrumOfBatch(b))
	case s.L1 == 0 && hasSmallRowSpace(b):
		// The basis mixes the columns, and so loses the digits of the small ones.
		left = 0
		if s.unevenColumns() {
			left = s.live & s.stifferThan(b, 1e12)
		}
		if err := s.jointInRowSpace(ctx, b, ^left); err != nil {
			return err
		}
	}
	if left == 0 {
		return nil
	}
	err := s.newtonStep(ctx, b, s.Start, left)
	var solved perLane
	for lane := range s.Width {
		if left.has(lane) {
			solved[lane] = 1
		}
	}
	s.spare.Resize(b.Columns, s.Width)
	s.k.Threshold(s.spare, s.Start, s.threshold)
	s.k.Subtract(s.newton.end, s.spare)
	s.k.CopyLanes(s.Move, s.newton.end, solved[:])
	return err
}

// stifferThan returns the lanes whose Hessian, at the curvatures to expect, may have eigenvalues above a limit.
func (s *Solver) stifferThan(b *sampling.Batch, limit float64) laneSet {
	trace := 0.0
	for i, norm := range b.Norms {
		norm *= s.Model.ExpectedCurvature(b.Labels[i])
		trace += float64(b.Multiplicity(i) * norm)
	}
	return s.lanesWhere(func(lane int) bool { return s.reach[lane]*trace > limit*b.Drawn() })
}

// newtonStep sets the wanted lanes of newton.end to the step from start.
func (s *Solver) newtonStep(ctx context.Context, b *sampling.Batch, start lanes.Array, wanted laneSet) error {
	n := s.newton
	// In these float64 could only wander off along directions that the rows do not see.
	hopeless := s.stifferThan(b, 1e18) | s.lanesWhere(func(lane int) bool { return s.reach[lane] < 0 })
	if err := n.solve(ctx, b, start, wanted&^(hopeless&s.live)); err != nil {
		return err
	}
	for lane := range s.Width {
		if !(wanted & s.live).has(lane) || n.lanes[lane].exact {
			continue
		}
		x := n.end.Lane(lane)
		err := s.precise.solve(ctx, b, x, start.Lane(lane), n.share[lane], s.threshold[lane])
		if errors.Is(err, errGaveUp) {
			s.GiveUp(lane, err)
			x = slices.Repeat([]float64{math.NaN()}, len(x))
		} else if err != nil {
			return err
		}
		n.end.SetLane(lane, x)
	}
	return nil
}

// stepEnergy is a row's part of a step's energy: the squared size of its terms in the Hessian's norm, to which
// its error is relative. The rest is the squared lengths of its start and its end.
func (p *shared) stepEnergy(z, slope, curvature float64) float64 {
	if p.Model.LeastSquares() {
		return math.FMA(z, z, slope*slope)
	}
	if curvature > 1 {
		slope /= math.Sqrt(curvature)
	}
	return math.FMA(curvature, math.FMA(z, z, 1), slope*slope)
}

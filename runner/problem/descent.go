package problem

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"tracker/runner/problem/linalg"
)

// findSigns comes near the optimum of a wide problem with l1, by Newton steps whose models are minimised
// roughly, a weight at a time. That settles most signs for far less than the active-set method would pay.
func (s *solver) findSigns(here *point) *point {
	const maxSweeps = 50
	columns, random := linalg.Transpose(s.a, nil), rand.New(rand.NewPCG(1, 2))
	settled := 0
	for steps := 0; steps < maxNewtonSteps && here.relativeResidual > 1e-8 && s.work < s.allowance/2 && !s.spent(); steps++ {
		var movable []int
		for j, g := range here.gradient {
			if here.x[j] != 0 || math.Abs(g) > s.L1 {
				movable = append(movable, j)
			}
		}
		h := linalg.NewCoordinates(columns, here.curvatures, movable, &s.work)
		step, first := make([]float64, len(here.x)), 0.0
		for sweep := 0; sweep < maxSweeps && !s.spent(); sweep++ {
			random.Shuffle(len(movable), func(j, k int) { movable[j], movable[k] = movable[k], movable[j] })
			gain, kept := 0.0, movable[:0]
			for _, j := range movable {
				curvature := h.Diagonal(j) + s.L2
				if curvature == 0 {
					continue
				}
				x, slope := here.x[j]+step[j], here.gradient[j]+s.L2*step[j]+h.Pull(j)
				next := shrink(curvature*x-slope, s.L1) / curvature
				if next != x {
					h.Move(j, next-x)
					step[j], gain = next-here.x[j], gain+curvature*(next-x)*(next-x)
				}
				if x != 0 || math.Abs(slope) > 0.8*s.L1 {
					kept = append(kept, j)
				}
			}
			if movable, first = kept, max(first, gain); gain <= 1e-3*first {
				break
			}
		}
		next := s.at(here.moved(s.lineSearch(here, step, linalg.Times(s.a, step), false), step))
		if !next.below(here) {
			break
		}
		// Once no sign changes, what is left is better solved as a system.
		if slices.EqualFunc(here.x, next.x, func(x, y float64) bool { return cmp.Compare(x, 0) == cmp.Compare(y, 0) }) {
			if settled++; settled == 3 {
				return next
			}
		}
		here = next
	}
	return here
}

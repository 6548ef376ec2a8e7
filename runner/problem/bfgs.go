package problem

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
)

// quasiNewton follows the Newton step from start to here by steps that correct the same inverse
// by BFGS and cost a gradient each. It stops when their pace no longer beats forming the Hessian anew.
func (s *solver) quasiNewton(start, here *point, solve inverse) *point {
	affordable := 6 + 2*linalg.FactoringCost(s.a) // in gradients, what Newton's method would need to finish
	var moves, gradientChanges [][]float64
	for before := start; !here.settled(before) && !s.outOfWork(); {
		gained := portable.Log(start.relativeResidual / here.relativeResidual)
		left := portable.Log(here.relativeResidual / roundingResidual)
		// Without l2, only exact steps tell an optimum from an infimum, where rows lose their curvature.
		if !(float64(len(moves)+1)*left < affordable*gained) || s.L2 == 0 && slices.Min(here.curvatures) < 1e-6 {
			break
		}
		move := difference(here.x, before.x)
		gradientChange := difference(here.gradient, before.gradient)
		if !(portable.Dot(move, gradientChange) > 0) {
			break
		}
		moves = append(moves, move)
		gradientChanges = append(gradientChanges, gradientChange)
		step := applyBFGS(solve, moves, gradientChanges, here.gradient)
		next := s.at(here.moved(-1, step))
		overshot := !(portable.Dot(next.gradient, step) > -0.8*portable.Dot(here.gradient, step))
		if overshot || here.below(next) || here.stationary() && !next.better(here) {
			break
		}
		before, here = here, next
	}
	return here
}

// applyBFGS applies the inverse to v after the BFGS updates that make it map each change of the gradient to its move.
// The inverse is first scaled to fit the last of them.
func applyBFGS(solve inverse, moves, gradientChanges [][]float64, v []float64) []float64 {
	v = slices.Clone(v)
	parts := make([]float64, len(moves))
	for k, move := range slices.Backward(moves) {
		parts[k] = portable.Dot(move, v) / portable.Dot(move, gradientChanges[k])
		portable.AddScaled(v, -parts[k], gradientChanges[k])
	}
	v = solve(v, 0)
	last := len(moves) - 1
	change := gradientChanges[last]
	floats.Scale(portable.Dot(moves[last], change)/portable.Dot(change, solve(change, 0)), v)
	for k, move := range moves {
		portable.AddScaled(v, parts[k]-portable.Dot(gradientChanges[k], v)/portable.Dot(move, gradientChanges[k]), move)
	}
	return v
}

func difference(u, v []float64) []float64 { return floats.SubTo(make([]float64, len(u)), u, v) }

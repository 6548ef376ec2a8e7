package problem

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
)

const (
	leastDamping       = 1e-12
	maxActiveSetRounds = 60
	// costlyFactoring is the linalg.FactoringCost from which coordinate descent is quicker on narrow data too.
	costlyFactoring = 8
)

// proximalNewton solves a problem with l1. Each step minimises f's quadratic model plus the penalty, with
// a damping that keeps its systems regular while too many weights are free, and that fades as they settle.
func (s *solver) proximalNewton(here *point) *point {
	damping := 1.0
	if !s.narrow || linalg.FactoringCost(s.a) > costlyFactoring {
		here = s.descendByCoordinates(here)
		damping = 1e-3
		if here.relativeResidual <= roundingResidual {
			return here
		}
	}
	return s.dampedNewton(here, damping)
}

func (s *solver) dampedNewton(here *point, damping float64) *point {
	progress := s.newProgress(here)
	for range s.mostSteps() {
		if here.relativeResidual == 0 || s.outOfWork() {
			break
		}
		step, rounds := s.newQuadraticModel(here, damping).minimise()
		t := 0.0
		if rounds <= maxActiveSetRounds {
			t = s.lineSearch(here, step, s.f.times(here, step), false)
		}
		if t == 0 {
			damping *= 8
			if here.stationary() || progress.stalled(here) {
				break
			}
			continue
		}
		before := here
		here = s.f.at(here.moved(t, step))
		// A damped step is short along flat directions, so slow progress proves nothing until it has faded.
		ended := progress.stalled(here) || here.settled(before)
		if ended && (damping == leastDamping || !s.narrow && here.stationary()) {
			break
		}
		damping = reducedDamping(damping, rounds)
	}
	return progress.best
}

// reducedDamping is the damping for the step after one that took so many rounds.
func reducedDamping(damping float64, rounds int) float64 {
	factor := 10.0
	if rounds <= 1 {
		factor = 100
	} else if rounds > 8 {
		factor = 3
	}
	return max(damping/factor, leastDamping)
}

// quadraticModel is gᵀp + pᵀ(H + D)p/2 + (l2/2)‖p‖² + l1‖x + p‖₁ as a function of the step p, with D diagonal.
type quadraticModel struct {
	*solver
	here    *point
	h       curvature
	damping []float64 // D + l2
}

func (s *solver) newQuadraticModel(here *point, damping float64) *quadraticModel {
	m := &quadraticModel{solver: s, here: here, h: s.f.curvature(here)}
	m.damping = m.h.Diagonal()
	for j, curvature := range m.damping {
		m.damping[j] = float64(damping*max(curvature, 1e-12*s.columnSizes[j]*s.columnSizes[j], 1e-280)) + s.L2
	}
	return m
}

// proximalValue is weight j's best value while the others stay, given image = (Hp)ⱼ.
// The model's minimiser is the p for which every xⱼ + pⱼ equals its proximal value.
func (m *quadraticModel) proximalValue(j int, image float64) float64 {
	return portable.SoftThreshold(float64(m.damping[j]*m.here.x[j])-m.here.gradient[j]-image, m.L1) / m.damping[j]
}

// minimise returns the model's minimiser and the rounds that it took: more than maxActiveSetRounds if it
// failed. A round guesses the signs from the proximal values and solves for the free weights. That is a Newton
// step on the model's dual, which is smooth and convex, so a line search there prevents cycling.
func (m *quadraticModel) minimise() (step []float64, rounds int) {
	d := len(m.here.x)
	image := make([]float64, d)
	imageChange := make([]float64, d)
	// Settling the weights that are already free first spares the rounds many wrong guesses.
	signs := make([]int8, d)
	for j, x := range m.here.x {
		signs[j] = int8(cmp.Compare(x, 0))
	}
	step = m.towardsFace(signs, make([]float64, d), image)
	m.h.Apply(image, step)
	signs = m.signs(image)
	for rounds = 1; rounds <= maxActiveSetRounds && !m.outOfWork(); rounds++ {
		change := m.towardsFace(signs, step, image)
		m.h.Apply(imageChange, change)
		slopeAt := func(t float64) float64 {
			slope := 0.0
			for j, c := range imageChange {
				weight := m.here.x[j] + step[j] + float64(t*change[j])
				slope += float64(c * (weight - m.proximalValue(j, image[j]+float64(t*c))))
			}
			return slope
		}
		t := 1.0
		exact := slices.Equal(signs, m.signs(floats.AddTo(make([]float64, d), image, imageChange)))
		if !exact {
			start := slopeAt(0)
			if start < 0 {
				t = searchBySlope(slopeAt, start, 1)
			}
		}
		portable.AddScaled(step, t, change)
		for j, sign := range signs {
			if sign == 0 && t == 1 {
				step[j] = -m.here.x[j] // exactly
			}
		}
		// A step that was reached from far away has lost digits, which another round restores.
		if exact && portable.Norm(change) <= 100*portable.Norm(step) {
			for j, sign := range signs {
				if float64(sign)*(m.here.x[j]+step[j]) < 0 {
					step[j] = -m.here.x[j] // an inexact solve carried it past zero, where its residual would be 2·l1
				}
			}
			return step, rounds
		}
		m.h.Apply(image, step)
		signs = m.signs(image)
	}
	return step, maxActiveSetRounds + 1
}

func (m *quadraticModel) signs(image []float64) []int8 {
	signs := make([]int8, len(image))
	for j := range signs {
		signs[j] = int8(cmp.Compare(m.proximalValue(j, image[j]), 0))
	}
	return signs
}

// towardsFace returns the change from step to the model's minimiser among points with the given signs.
func (m *quadraticModel) towardsFace(signs []int8, step, image []float64) []float64 {
	change := make([]float64, len(step))
	freed := make([]float64, len(step))
	var free []int
	for j, sign := range signs {
		if sign == 0 {
			change[j] = -m.here.x[j] - step[j]
		} else {
			free = append(free, j)
		}
	}
	m.h.Apply(freed, change)
	shift := make([]float64, len(free))
	rhs := make([]float64, len(free))
	for k, j := range free {
		shift[k] = m.damping[j]
		atStart := m.here.gradient[j] + float64(m.L1*float64(signs[j]))
		rhs[k] = -(atStart + image[j] + freed[j] + float64(m.damping[j]*step[j]))
	}
	// The change is sure to descend only if the system's residual is small beside the dual's gradient.
	var dualSquare, system float64
	for j, damping := range m.damping {
		off := m.here.x[j] + step[j] - m.proximalValue(j, image[j])
		dualSquare += float64(damping * off * off)
	}
	for k, r := range rhs {
		system += r * r / shift[k]
	}
	tolerance := min(0.03, max(1e-13, 0.3*math.Sqrt(dualSquare/system)))
	for k, value := range m.h.SolveWithin(m.ctx, free, shift, rhs, tolerance) {
		change[free[k]] = value
	}
	return change
}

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
		if here, damping = s.descendByCoordinates(here), 1e-3; here.relativeResidual <= roundingResidual {
			return here
		}
	}
	return s.dampedNewton(here, damping)
}

func (s *solver) dampedNewton(here *point, damping float64) *point {
	progress := s.newProgress(here)
	for range s.mostSteps() {
		if here.relativeResidual == 0 || s.spent() {
			break
		}
		step, rounds := s.newModel(here, damping).minimise()
		t := 0.0
		if rounds <= maxActiveSetRounds {
			t = s.lineSearch(here, step, s.f.times(here, step), false)
		}
		if t == 0 {
			if damping *= 8; here.stationary() || progress.stalled(here) {
				break
			}
			continue
		}
		before := here
		here = s.f.at(here.moved(t, step))
		// A damped step is short along flat directions, so slow progress proves nothing until it has faded.
		if ended := progress.stalled(here) || here.settled(before); ended && (damping == leastDamping || !s.narrow && here.stationary()) {
			break
		}
		damping = faded(damping, rounds)
	}
	return progress.best
}

// faded is the damping for the step after one that took so many rounds.
func faded(damping float64, rounds int) float64 {
	fading := 10.0
	if rounds <= 1 {
		fading = 100
	} else if rounds > 8 {
		fading = 3
	}
	return max(damping/fading, leastDamping)
}

// model is gᵀp + pᵀ(H + D)p/2 + (l2/2)‖p‖² + l1‖x + p‖₁ as a function of the step p, with D diagonal.
type model struct {
	*solver
	here    *point
	h       curvature
	damping []float64 // D + l2
}

func (s *solver) newModel(here *point, damping float64) *model {
	m := &model{solver: s, here: here, h: s.f.curvature(here)}
	m.damping = m.h.Diagonal()
	for j, curvature := range m.damping {
		m.damping[j] = float64(damping*max(curvature, 1e-12*s.columnSizes[j]*s.columnSizes[j], 1e-280)) + s.L2
	}
	return m
}

// response is weight j's best value if the other terms pull on it with the force pull = (Hp)ⱼ.
// The model's minimiser is the p for which every xⱼ + pⱼ equals its response.
func (m *model) response(j int, pull float64) float64 {
	return portable.SoftThreshold(float64(m.damping[j]*m.here.x[j])-m.here.gradient[j]-pull, m.L1) / m.damping[j]
}

// minimise returns the model's minimiser and the rounds that it took: more than maxActiveSetRounds if it
// failed. A round guesses the signs from the responses and solves for the free weights. That is a Newton
// step on the model's dual, which is smooth and convex, so a line search there prevents cycling.
func (m *model) minimise() (step []float64, rounds int) {
	d := len(m.here.x)
	pull, pullChange := make([]float64, d), make([]float64, d)
	// Settling the weights that are already free first spares the rounds many wrong guesses.
	signs := make([]int8, d)
	for j, x := range m.here.x {
		signs[j] = int8(cmp.Compare(x, 0))
	}
	step = m.towardsFace(signs, make([]float64, d), pull)
	m.h.Apply(pull, step)
	signs = m.signs(pull)
	for rounds = 1; rounds <= maxActiveSetRounds && !m.spent(); rounds++ {
		change := m.towardsFace(signs, step, pull)
		m.h.Apply(pullChange, change)
		slopeAt := func(t float64) float64 {
			slope := 0.0
			for j, c := range pullChange {
				slope += float64(c * (m.here.x[j] + step[j] + float64(t*change[j]) - m.response(j, pull[j]+float64(t*c))))
			}
			return slope
		}
		t := 1.0
		exact := slices.Equal(signs, m.signs(floats.AddTo(make([]float64, d), pull, pullChange)))
		if !exact {
			if start := slopeAt(0); start < 0 {
				t = descend(slopeAt, start, 1)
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
		m.h.Apply(pull, step)
		signs = m.signs(pull)
	}
	return step, maxActiveSetRounds + 1
}

func (m *model) signs(pull []float64) []int8 {
	signs := make([]int8, len(pull))
	for j := range signs {
		signs[j] = int8(cmp.Compare(m.response(j, pull[j]), 0))
	}
	return signs
}

// towardsFace returns the change from step to the model's minimiser among points with the given signs.
func (m *model) towardsFace(signs []int8, step, pull []float64) []float64 {
	change, freed := make([]float64, len(step)), make([]float64, len(step))
	var free []int
	for j, sign := range signs {
		if sign == 0 {
			change[j] = -m.here.x[j] - step[j]
		} else {
			free = append(free, j)
		}
	}
	m.h.Apply(freed, change)
	shift, rhs := make([]float64, len(free)), make([]float64, len(free))
	for k, j := range free {
		shift[k] = m.damping[j]
		rhs[k] = -(m.here.gradient[j] + float64(m.L1*float64(signs[j])) + pull[j] + freed[j] + float64(m.damping[j]*step[j]))
	}
	// The change is sure to descend only if the system's residual is small beside the dual's gradient.
	var dual, system float64
	for j, damping := range m.damping {
		off := m.here.x[j] + step[j] - m.response(j, pull[j])
		dual += float64(damping * off * off)
	}
	for k, r := range rhs {
		system += r * r / shift[k]
	}
	tolerance := min(0.03, max(1e-13, 0.3*math.Sqrt(dual/system)))
	for k, value := range m.h.SolveWithin(m.ctx, free, shift, rhs, tolerance) {
		change[free[k]] = value
	}
	return change
}

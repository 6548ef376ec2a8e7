package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/problem/linalg"
)

const (
	leastDamping       = 1e-12
	maxActiveSetRounds = 60
)

// proximalNewton solves a problem with l1. Each step minimises f's quadratic model plus the penalty, with
// a damping that keeps its systems regular while too many weights are free, and that fades as they settle.
func (s *solver) proximalNewton(here *point) *point {
	damping, progress := 1.0, newProgress()
	for range maxNewtonSteps {
		if here.relativeResidual == 0 || s.ctx.Err() != nil {
			break
		}
		step, rounds := s.newModel(here, damping).minimise()
		if rounds > maxActiveSetRounds {
			if damping *= 8; here.relativeResidual <= certifiedResidual || progress.stalled(here) {
				break
			}
			continue
		}
		before := here
		here = s.at(here.moved(s.lineSearch(here, step, linalg.Times(s.a, step), false), step))
		// A damped step is short along flat directions, so slow progress proves nothing until it has faded.
		if damping == leastDamping && (here.settled(before) || progress.stalled(here)) ||
			!s.narrow && here.relativeResidual <= roundingResidual {
			break
		}
		fading := 10.0
		if rounds <= 1 {
			fading = 100
		} else if rounds > 8 {
			fading = 3
		}
		damping = max(damping/fading, leastDamping)
	}
	return progress.better(here)
}

// model is gᵀp + pᵀ(H + D)p/2 + (l2/2)‖p‖² + l1‖x + p‖₁ as a function of the step p, with D diagonal.
type model struct {
	*solver
	here    *point
	h       *linalg.Gram
	damping []float64 // D + l2
}

func (s *solver) newModel(here *point, damping float64) *model {
	m := &model{solver: s, here: here, h: s.hessian(here)}
	m.damping = m.h.Diagonal()
	for j, curvature := range m.damping {
		m.damping[j] = damping*max(curvature, 1e-12*s.columnSizes[j]*s.columnSizes[j], 1e-280) + s.L2
	}
	return m
}

// response is weight j's best value if the other terms pull on it with the force pull = (Hp)ⱼ.
// The model's minimiser is the p for which every xⱼ + pⱼ equals its response.
func (m *model) response(j int, pull float64) float64 {
	return shrink(m.damping[j]*m.here.x[j]-m.here.gradient[j]-pull, m.L1) / m.damping[j]
}

// minimise returns the model's minimiser and the rounds that it took: more than maxActiveSetRounds if it
// failed. A round guesses the signs from the responses and solves for the free weights. That is a Newton
// step on the model's dual, which is smooth and convex, so a line search there prevents cycling.
func (m *model) minimise() (step []float64, rounds int) {
	d := len(m.here.x)
	step = make([]float64, d)
	pull, pullChange := make([]float64, d), make([]float64, d)
	signs := m.signs(pull)
	for rounds = 1; rounds <= maxActiveSetRounds && m.ctx.Err() == nil; rounds++ {
		change := m.towardsFace(signs, step, pull)
		m.h.Apply(pullChange, change)
		slopeAt := func(t float64) float64 {
			slope := 0.0
			for j, c := range pullChange {
				slope += c * (m.here.x[j] + step[j] + t*change[j] - m.response(j, pull[j]+t*c))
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
		floats.AddScaled(step, t, change)
		if exact {
			for j, sign := range signs {
				if sign == 0 {
					step[j] = -m.here.x[j]
				}
			}
			return step, rounds
		}
		floats.AddScaled(pull, t, pullChange)
		signs = m.signs(pull)
	}
	return step, maxActiveSetRounds + 1
}

func (m *model) signs(pull []float64) []int8 {
	signs := make([]int8, len(pull))
	for j := range signs {
		if response := m.response(j, pull[j]); response != 0 {
			signs[j] = int8(math.Copysign(1, response))
		}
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
		rhs[k] = -(m.here.gradient[j] + m.L1*float64(signs[j]) + pull[j] + freed[j] + m.damping[j]*step[j])
	}
	for k, value := range m.h.SolveWithin(m.ctx, free, shift, rhs, 1e-3) {
		change[free[k]] = value
	}
	return change
}

// shortestLasso returns the minimiser of least norm, given any. All minimisers share Ax, and use only the
// columns whose gradient has reached l1, each with one sign. It reports whether those columns are
// dependent, without which the minimiser is unique, and whether there were few enough to tell.
func (s *solver) shortestLasso(here *point) (shortest *point, dependent, checked bool) {
	var tied []int
	var x []float64
	for j, g := range here.gradient {
		if here.x[j] != 0 || math.Abs(g) >= s.L1*(1-1e-9) {
			tied, x = append(tied, j), append(x, here.x[j])
		}
	}
	if len(tied) > linalg.MaxFactored {
		return here, len(tied) > s.a.Rows, false
	}
	factor := linalg.NewGram(linalg.Select(s.a, tied), nil).Factor(s.ctx, 0, min(s.a.Rows, len(tied)), 1e-8)
	if factor.Rank() == len(tied) {
		return here, false, true
	}

	// Dykstra's projections, from zero, onto the points with this Ax and onto those with these signs.
	space := factor.RowSpace(s.ctx)
	fixed := space.Project(x)
	y, cut := make([]float64, len(x)), make([]float64, len(x))
	tiny := 1e-15 * floats.Norm(x, math.Inf(1))
	for range 10_000 {
		next := floats.SubTo(make([]float64, len(y)), y, space.Project(y))
		floats.Add(next, fixed)
		moved := 0.0
		for k, j := range tied {
			y[k], cut[k] = next[k]+cut[k], 0
			if y[k]*here.gradient[j] > 0 {
				y[k], cut[k] = 0, y[k]
			}
			moved = max(moved, math.Abs(y[k]-next[k]))
		}
		if moved <= tiny || s.ctx.Err() != nil {
			break
		}
	}
	full := make([]float64, len(here.x))
	for k, j := range tied {
		if math.Abs(y[k]) > tiny || here.x[j] != 0 {
			full[j] = y[k]
		}
	}
	if shortest = s.at(full); shortest.relativeResidual > max(here.relativeResidual, certifiedResidual/100) {
		return here, true, false
	}
	return shortest, true, true
}

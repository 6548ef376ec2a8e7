package method

import (
	"math"

	"tracker/runner/lanes/program"
)

// Step is what a rule is written with. Every vector starts at zero.
type Step struct {
	Setting
	Time
	recorder *Recorder
}

// Time says where in its run a step is.
type Time struct {
	Epoch       int64 // from 0
	EpochLength int64
	iteration   int64
}

// At returns the time of step number iteration, from 0.
func At(iteration, epoch, epochLength int64) Time { return Time{epoch, epochLength, iteration} }

// Iteration is the step's number, from 0. A rule that asks is worked out again at every step,
// where others are once an epoch.
func (s *Step) Iteration() float64 {
	s.recorder.Varies = true
	return float64(s.iteration)
}

// Iterate returns the state vector that is logged and measured.
func (s *Step) Iterate() Vector {
	if s.recorder.repeating {
		return Vector{recorder: s.recorder}
	}
	return s.recorder.single(0, one)
}

// Vector returns the state vector of that name, as it is before the step.
func (s *Step) Vector(name string) Vector {
	if s.recorder.repeating {
		return Vector{recorder: s.recorder}
	}
	return s.recorder.single(s.recorder.vector(name), one)
}

// Constant returns the vector whose entries are all c.
func (s *Step) Constant(c float64) Vector {
	if s.recorder.repeating {
		return s.Iterate().Times(c)
	}
	return s.recorder.single(program.One, one).Times(c)
}

// Set gives a state vector its value after the step, and returns that value.
func (s *Step) Set(state, next Vector) Vector {
	if s.recorder.repeating {
		return next
	}
	return s.recorder.store(state, next)
}

// Gradient is g_B(u): the mean gradient of the batch's losses at u, without penalty.
// A step reads the rows once, by this, ReducedGradient, TableGradient or Proximal.
func (s *Step) Gradient(u Vector) Vector {
	return s.recorder.read(Explicit, u).Times(1 / float64(s.Batch))
}

// ReducedGradient is g_B(u) − g_B(w) + ∇f(w), with w the snapshot.
func (s *Step) ReducedGradient(u Vector) Vector { return s.correctedGradient(LessSnapshot, u) }

// TableGradient is g_B(u), less each row's gradient when it was last read, plus the mean of those.
func (s *Step) TableGradient(u Vector) Vector { return s.correctedGradient(LessTable, u) }

func (s *Step) correctedGradient(slope Slope, u Vector) Vector {
	return s.recorder.read(slope, u).Times(1 / float64(s.Batch)).Plus(s.Vector(meanGradient))
}

// Descend is the explicit step S(from − η(g + l2·u), η·l1), for a gradient g taken at u.
func (s *Step) Descend(from, g, u Vector, eta float64) Vector {
	return s.shrink(from.Minus(g.Plus(u.Times(s.L2)).Times(eta)), eta)
}

// Prox is the proximal map of t times the penalty: S(v, t·l1)/(1 + t·l2).
func (s *Step) Prox(v Vector, t float64) Vector {
	rho := 1 / (1 + float64(t*s.L2))
	return s.shrink(v.Times(rho), rho*t)
}

func (s *Step) shrink(v Vector, t float64) Vector {
	if s.L1 == 0 {
		return v.computed()
	}
	return v.Threshold(s.Constant(t * s.L1))
}

// Proximal is the implicit step from v: the x that solves x = v − η·∇F_B(x).
func (s *Step) Proximal(v Vector, eta float64) Vector {
	if s.recorder.SolveProximal {
		s.recorder.Reach[s.recorder.lane] = eta
		// v is computed first, so that the solver starts from the very same bits, and zeros stay exact.
		move := s.recorder.read(Solved, v)
		return s.Prox(v.computed(), eta).Plus(move).computed()
	}
	// Without l1 the step is ρv − ηρ·g, where g has each row's slope at that row's end point.
	rho := 1 / (1 + float64(eta*s.L2))
	s.recorder.Reach[s.recorder.lane], s.recorder.Shrink[s.recorder.lane] = eta*rho, rho
	g := s.recorder.read(Implicit, v)
	return v.Times(rho).Minus(g.Times(eta * rho / float64(s.Batch))).computed()
}

// DecayedEta is η/(1 + t)ᵈ, with d the parameter eta_decay.
func (s *Step) DecayedEta() float64 {
	// The lanes of a pack share d, so the first one's power serves them all.
	r := s.recorder
	if r.lane == 0 {
		r.decay = 1
		if d := s.Parameters[etaDecay.Name]; d != 0 {
			r.decay = math.Pow(1+s.Iteration(), d)
		}
	}
	return s.Eta / r.decay
}

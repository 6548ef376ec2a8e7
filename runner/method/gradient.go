package method

import "math"

var etaDecay = Parameter{Name: "eta_decay", Meaning: "step t = 0, 1, … uses η/(1 + t)^eta_decay"}

// registerPair adds a method on all the rows and its stochastic twin, which share one rule.
func registerPair(fullBatch Method, name, title string) {
	stochastic := fullBatch
	stochastic.Name, stochastic.Title, stochastic.Parameters = name, title, []Parameter{etaDecay}
	if stochastic.Momentum {
		stochastic.DefaultEta = dampedEta
	}
	fullBatch.FullBatch = true
	Register(fullBatch)
	Register(stochastic)
}

// dampedEta is (1 − β)/L: with momentum and sampled rows, 1/L diverges.
func dampedEta(s Setting) float64 {
	if math.IsNaN(s.Beta) {
		s.Beta = UsualBeta
	}
	return (1 - s.Beta) / s.L
}

// withMomentum makes the step x ← next(x, v) from v = x + β(x − x_prev).
func withMomentum(s *Step, next func(x, v Vector) Vector) {
	x, change := s.Iterate(), s.Vector("x − x_prev")
	moved := s.Set(x, next(x, x.Plus(change.Times(s.Beta))))
	s.Set(change, moved.Minus(x))
}

func init() {
	registerPair(Method{
		Name: "gd", Title: "Gradient descent",
		Rule:   "x ← E(x, g(x), x)",
		Source: "Cauchy 1847; Robbins and Monro 1951",
		Step: func(s *Step) {
			x := s.Iterate()
			s.Set(x, s.Descend(x, s.Gradient(x), x, s.DecayedEta()))
		},
	}, "sgd", "Stochastic gradient descent")

	// At constant η this equals PyTorch's SGD with momentum.
	registerPair(Method{
		Name: "gdm", Title: "Heavy ball", Momentum: true,
		Rule:   "x ← E(v, g(x), x)",
		Source: "Polyak 1964",
		Step: func(s *Step) {
			withMomentum(s, func(x, v Vector) Vector { return s.Descend(v, s.Gradient(x), x, s.DecayedEta()) })
		},
	}, "sgdm", "Stochastic heavy ball")

	registerPair(Method{
		Name: "nag", Title: "Nesterov's accelerated gradient", Momentum: true,
		Rule:   "x ← E(v, g(v), v)",
		Source: "Nesterov 1983",
		Step: func(s *Step) {
			withMomentum(s, func(_, v Vector) Vector { return s.Descend(v, s.Gradient(v), v, s.DecayedEta()) })
		},
	}, "snag", "Stochastic Nesterov")
}

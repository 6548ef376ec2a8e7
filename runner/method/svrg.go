package method

func epochParameter(passes float64) Parameter {
	return Parameter{Name: "epoch", Meaning: "an epoch has ⌈epoch·n/b⌉ steps", Default: passes}
}

func fixedEpoch(e Epoch) int64 { return e.StepsFor(e.Parameters["epoch"]) }

func declineEpoch(s Setting) string {
	if epoch, has := s.Parameters["epoch"]; has && epoch <= 0 {
		return "it needs epoch > 0"
	}
	return ""
}

func svrgStep(s *Step) Vector {
	x := s.Iterate()
	return s.Set(x, s.Descend(x, s.ReducedGradient(x), x, s.Eta))
}

func init() {
	Register(Method{
		Name: "svrg", Title: "Stochastic variance-reduced gradient",
		Rule:         "x ← E(x, G(x), x);  w is the iterate at the epoch's start",
		Source:       "Johnson and Zhang 2013",
		Parameters:   []Parameter{epochParameter(2)},
		DefaultEta:   OverL(3),
		Decline:      declineEpoch,
		Step:         func(s *Step) { svrgStep(s) },
		EpochLength:  fixedEpoch,
		NextSnapshot: (*Step).Iterate,
	})

	Register(Method{
		Name: "svrg++", Title: "SVRG with doubling epochs",
		Rule:       "x ← E(x, G(x), x);  epoch s = 1, 2, … has 2ˢ⌈n/(4b)⌉ steps, and their mean is the next w",
		Source:     "Allen-Zhu and Yuan 2016",
		DefaultEta: OverL(7),
		Step: func(s *Step) {
			next, sum := svrgStep(s), s.Vector("sum")
			s.Set(sum, sum.Plus(next))
		},
		EpochLength: func(e Epoch) int64 { return e.StepsFor(0.25) << (e.Number() + 1) },
		NextSnapshot: func(s *Step) Vector {
			sum := s.Vector("sum")
			s.Set(sum, s.Constant(0))
			return sum.Times(1 / float64(s.EpochLength))
		},
	})

	// The table starts as the slopes at x₀, and a row drawn twice in a batch changes its mean once.
	Register(Method{
		Name: "saga", Title: "SAGA",
		Rule:       "x ← E(x, g(x) − t_B + t, x), with t the mean of each row's gradient when it was last read",
		Source:     "Defazio, Bach and Lacoste-Julien 2014",
		DefaultEta: OverL(3),
		Step: func(s *Step) {
			x := s.Iterate()
			s.Set(x, s.Descend(x, s.TableGradient(x), x, s.Eta))
		},
	})
}

package method

func init() {
	registerPair(Method{
		Name: "ppa", Title: "Proximal point", Implicit: true,
		Rule:   "x ← argmin F_B(y) + ‖y − x‖²/(2η)",
		Source: "Martinet 1970; Rockafellar 1976",
		Step: func(s *Step) {
			x := s.Iterate()
			s.Set(x, s.Proximal(x, s.DecayedEta()))
		},
	}, "sppa", "Stochastic proximal point")

	registerPair(Method{
		Name: "ppam", Title: "Proximal point with momentum", Implicit: true, Momentum: true,
		Rule:   "x ← argmin F_B(y) + ‖y − v‖²/(2η)",
		Source: "Kim, Toulis and Kyrillidis 2022",
		Step: func(s *Step) {
			withMomentum(s, func(_, v Vector) Vector { return s.Proximal(v, s.DecayedEta()) })
		},
	}, "sppam", "Stochastic proximal point with momentum")
}

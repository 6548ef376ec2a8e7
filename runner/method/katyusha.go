package method

import "math"

var tau2Parameter = Parameter{Name: "tau2", Meaning: "τ₂, the pull towards the snapshot", Default: 0.5}

const katyushaSource = "Allen-Zhu 2017"

func init() {
	// β is the Nesterov momentum that remains beside the magnet, so that Katyusha shares the η–β plane.
	registerKatyusha(Method{
		Name: "katyusha", Title: "Katyusha", Momentum: true,
		Rule: "τ₁ = (1 − β)(1 − τ₂);  α = η/τ₁;  x = τ₁z + τ₂w + (1 − τ₁ − τ₂)y\n" +
			"z ← P(z − αG(x), α);  y ← P(x − ηG(x), η);  the iterate is y\n" +
			"the next w is the mean of the epoch's y, with weights (1 + α·l2)ʲ",
		Parameters: []Parameter{tau2Parameter},
	}, stronglyConvex)

	registerKatyusha(Method{
		Name: "katyusha-ns", Title: "Katyusha without strong convexity",
		Rule:       "katyusha with τ₁ = min(2/(s + 4), 1 − τ₂) in epoch s = 0, 1, … and a plain mean for w",
		Parameters: []Parameter{tau2Parameter},
	}, func(s *Step) (tau1, fade float64) {
		return min(2/float64(s.Epoch+4), 1-s.Parameters["tau2"]), 1
	})

	registerKatyusha(Method{
		Name: "katyusha-naive", Title: "Katyusha with Nesterov's momentum alone", Momentum: true,
		Rule: "katyusha with τ₂ = 0",
	}, stronglyConvex)

	Register(Method{
		Name: "katyusha-magnet", Title: "Katyusha's magnet on heavy ball", Momentum: true,
		Rule:       "x ← τ₂w + (1 − τ₂)·E(v, G(x), x);  w is the iterate at the epoch's start",
		Source:     `Allen-Zhu, "Faster Than SGD 2"`,
		Parameters: []Parameter{tau2Parameter, epochParameter(1)},
		DefaultEta: OverL(3),
		Decline:    declineKatyusha,
		Step: func(s *Step) {
			tau2 := s.Parameters["tau2"]
			withMomentum(s, func(x, v Vector) Vector {
				return s.Vector("w").Times(tau2).Plus(s.Descend(v, s.ReducedGradient(x), x, s.Eta).Times(1 - tau2))
			})
		},
		EpochLength:  fixedEpoch,
		NextSnapshot: func(s *Step) Vector { return s.Set(s.Vector("w"), s.Iterate()) },
	})
}

// stronglyConvex weighs y by (1 + α·l2)ʲ. Those powers overflow, so the sum so far fades instead.
func stronglyConvex(s *Step) (tau1, fade float64) {
	tau1 = (1 - s.Beta) * (1 - s.Parameters["tau2"])
	return tau1, 1 / (1 + s.Eta/tau1*s.L2)
}

func registerKatyusha(m Method, choose func(*Step) (tau1, fade float64)) {
	m.Source, m.Parameters = katyushaSource, append(m.Parameters, epochParameter(2))
	m.DefaultEta, m.DefaultBeta, m.Decline, m.EpochLength = OverL(3), papersBeta, declineKatyusha, fixedEpoch

	m.Step = func(s *Step) {
		y, z, sum, w := s.Iterate(), s.Vector("z"), s.Vector("sum"), s.Vector("w")
		tau1, fade := choose(s)
		tau2, alpha := s.Parameters["tau2"], s.Eta/tau1

		x := z.Times(tau1).Plus(w.Times(tau2)).Plus(y.Times(1 - tau1 - tau2))
		g := s.ReducedGradient(x)
		s.Set(z, s.Prox(z.Minus(g.Times(alpha)), alpha))
		y = s.Set(y, s.Prox(x.Minus(g.Times(s.Eta)), s.Eta))
		s.Set(sum, sum.Times(fade).Plus(y))
	}
	m.NextSnapshot = func(s *Step) Vector {
		_, fade := choose(s)
		sum := s.Vector("sum")
		s.Set(sum, s.Constant(0))
		return s.Set(s.Vector("w"), sum.Times(1/geometricSum(fade, float64(s.EpochLength))))
	}
	Register(m)
}

// geometricSum is 1 + r + … + rⁿ⁻¹, accurate for r near 1.
func geometricSum(r, n float64) float64 {
	if r == 1 {
		return n
	}
	return math.Expm1(n*math.Log1p(r-1)) / (r - 1)
}

// papersBeta gives τ₁ = min(√(mμη), 1/2).
func papersBeta(s Setting) float64 {
	if s.Mu <= 0 {
		return UsualBeta
	}
	m := float64(fixedEpoch(Epoch{Shared: s.Shared}))
	return 1 - min(math.Sqrt(m*s.Mu*s.Eta), 0.5)/(1-s.Parameters["tau2"])
}

func declineKatyusha(s Setting) string {
	if tau2 := s.Parameters["tau2"]; s.Eta <= 0 || s.Beta >= 1 || tau2 < 0 || tau2 >= 1 {
		return "it needs η > 0, β < 1 and 0 ≤ τ₂ < 1"
	}
	return declineEpoch(s)
}

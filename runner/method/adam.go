package method

import "math"

func init() {
	Register(Method{
		Name: "adam", Title: "Adam", Momentum: true,
		Rule: "d = g(x) + l2·x;  m ← βm + (1 − β)d;  q ← 0.999q + 0.001d²\n" +
			"h = η/(√q̂ + 1e-8);  x ← S(x − h·m̂, h·l1), with m̂ and q̂ corrected for bias",
		Source:     "Kingma and Ba 2015",
		DefaultEta: func(Setting) float64 { return 1e-3 },
		Decline: func(s Setting) string {
			if s.Beta < 0 || s.Beta >= 1 {
				return "it needs 0 ≤ β < 1"
			}
			return ""
		},
		Step: adam,
	})
}

// adam has l2 in the gradient, like PyTorch's Adam and unlike AdamW.
func adam(s *Step) {
	const beta2, epsilon = 0.999, 1e-8
	x, mean, square := s.Iterate(), s.Vector("mean"), s.Vector("square")
	t := s.Iteration() + 1

	g := s.Gradient(x).Plus(x.Times(s.L2)).computed()
	mean = s.Set(mean, mean.Times(s.Beta).Plus(g.Times(1-s.Beta)))
	square = s.Set(square, square.Times(beta2).Plus(g.Product(g).Times(1-beta2)))

	size := s.Constant(s.Eta).Over(square.Times(1 / weightSoFar(beta2, t)).Root().Plus(s.Constant(epsilon)))
	next := x.Minus(size.Product(mean).Times(1 / weightSoFar(s.Beta, t)))
	if s.L1 > 0 {
		next = next.Threshold(size.Times(s.L1))
	}
	s.Set(x, next)
}

// weightSoFar is 1 − βᵗ.
func weightSoFar(beta, t float64) float64 {
	if t*(1-beta) > 40 { // βᵗ < e⁻⁴⁰ is lost in rounding
		return 1
	}
	return 1 - math.Pow(beta, t)
}

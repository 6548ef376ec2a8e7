package loss

import (
	"math"

	"tracker/runner/dataset"
)

// Huber is r²/2 for a residual r = z − b of size up to 1, and |r| − 1/2 beyond, as PyTorch's HuberLoss is by default.
var Huber = register(&Loss{
	Name:       "huber",
	Labels:     dataset.AnyNumber,
	OfResidual: true,
	Cost:       4,

	// With the slope s, both pieces are s·(r − s/2).
	Value: func(m Math, _, z, b Number) Number {
		r := m.Sub(z, b)
		s := clip(m, r)
		return m.Mul(s, m.FMA(s, m.Constant(-0.5), r))
	},
	Slope: func(m Math, z, b Number) Number { return clip(m, m.Sub(z, b)) },
	Implicit: func(m Math, z, q, b Number) Number {
		return clip(m, m.Div(m.Sub(z, b), m.Add(q, m.Constant(1))))
	},

	Curvature: func(slope, _ float64) float64 {
		if math.Abs(slope) < 1 {
			return 1
		}
		return 0
	},
	MaxCurvature: 1,
})

// clip limits v to [−1, 1].
func clip(m Math, v Number) Number { return m.AtMost(m.AtLeast(v, m.Constant(-1)), m.Constant(1)) }

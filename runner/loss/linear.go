package loss

import (
	"tracker/runner/dataset"
	"tracker/runner/portable"
)

// Linear is (z − b)²/2.
var Linear = register(&Loss{
	Name:       "linear",
	Labels:     dataset.AnyNumber,
	OfResidual: true,
	Cost:       2,

	Value: func(m Math, _, z, b Number) Number {
		r := m.Sub(z, b)
		return m.Mul(m.Mul(r, m.Constant(0.5)), r)
	},
	Slope:    func(m Math, z, b Number) Number { return m.Sub(z, b) },
	Implicit: func(m Math, z, q, b Number) Number { return m.Div(m.Sub(z, b), m.Add(q, m.Constant(1))) },

	Curvature:    func(_, _ float64) float64 { return 1 },
	MaxCurvature: 1,

	GLM: &GLM{
		LeastSquares: true,
		Link:         func(mean float64) float64 { return mean },
		ExactCurvatures: func(z []float64, _ func([]float64) []float64) {
			for i := range z {
				z[i] = 1
			}
		},
		Margin: func(_, _ float64) float64 { return 0 },
		BestConstant: func(labels []float64) (float64, error) {
			mean := portable.Mean(labels)
			rest := portable.MeanOf(labels, func(label float64) float64 { return label - mean })
			return mean + rest, nil // exact for equal labels
		},
		References: func(labels []float64) (least, constant float64) {
			mean := portable.Mean(labels)
			halfSquare := func(label float64) float64 { return float64(float64((label-mean)*(label-mean)) / 2) }
			return 0, portable.MeanOf(labels, halfSquare)
		},
	},
})

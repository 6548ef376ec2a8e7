package loss

import (
	"errors"
	"math"
	"math/rand/v2"

	"tracker/runner/dataset"
	"tracker/runner/portable"
)

// maxPoissonMean keeps counts exact in a float64.
const maxPoissonMean = 1e15

// Poisson is eᶻ − bz, for counts.
var Poisson = register(&Loss{
	Name:   "poisson",
	Labels: dataset.Counts,
	Cost:   exponentialCost,

	Value: func(m Math, _, z, b Number) Number {
		return m.Accumulate(m.Exp(z, OverflowingExponent), m.Neg(b), z)
	},
	Slope:     func(m Math, z, b Number) Number { return m.Sub(m.Exp(z, OverflowingExponent), b) },
	Iteration: endPoint{}.iteration(),

	Curvature:    func(slope, label float64) float64 { return slope + label },
	MaxCurvature: math.Inf(1),

	Draw: func(z float64, random *rand.Rand) (float64, error) {
		mean := portable.Exp(z)
		if mean > maxPoissonMean {
			return 0, errors.New(`some Poisson counts would exceed 1e15; lower condition, or set scale = "rows"`)
		}
		return portable.Poisson(random, mean), nil
	},

	GLM: &GLM{
		MayBeNegative:    true,
		CurvatureCancels: true,
		Link:             portable.Log,
		ExactCurvatures:  func(z []float64, means func([]float64) []float64) { copy(z, means(z)) },
		Terms: func(z, _, curvature, label float64) float64 {
			return curvature + float64(label*math.Abs(z))
		},
		Margin: func(z, label float64) float64 {
			if label == 0 {
				return -z
			}
			return 0
		},
		WhyNoMinimiser: func(float64) string { return "Some zero counts can be fitted exactly" },
		BestConstant: func(labels []float64) (float64, error) {
			mean := portable.Mean(labels)
			if mean == 0 {
				return 0, errors.New("every count in the training rows is 0, so the intercept has no finite value")
			}
			return portable.Log(mean), nil
		},
		References: func(labels []float64) (least, constant float64) {
			atMean := func(mean float64) float64 { return mean - timesLog(mean) }
			return portable.MeanOf(labels, atMean), atMean(portable.Mean(labels))
		},
		Caveat: "The Poisson loss has no global L: L and L_max are the larger of the curvatures at x₀ and x*.",
	},
})

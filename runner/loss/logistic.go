package loss

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"tracker/runner/dataset"
	"tracker/runner/portable"
)

// Logistic is log(1 + eᶻ) − bz, for labels 0 and 1.
var Logistic = register(&Loss{
	Name:   "logistic",
	Labels: dataset.TwoClasses,
	Cost:   exponentialCost,

	// With the sign t = 1 − 2b, the loss is log(1 + e^(tz)), and nothing cancels for either label.
	Prepare: func(m Math, z Number) Number { return m.Exp(m.Neg(m.Abs(z)), 0) },
	Value: func(m Math, prepared, z, b Number) Number {
		hinge := m.AtLeast(m.Mul(z, m.LabelSign(b)), m.Constant(0))
		return m.Add(hinge, m.Log1p(prepared))
	},
	Slope: func(m Math, z, b Number) Number {
		t := m.LabelSign(b)
		return m.Div(t, m.Add(m.Exp(m.Neg(m.Mul(z, t)), -LeastExponent), m.Constant(1)))
	},
	Iteration: endPoint{logistic: true}.iteration(),

	Curvature:    func(slope, _ float64) float64 { return math.Abs(slope) * (1 - math.Abs(slope)) },
	MaxCurvature: 0.25,

	Draw: func(z float64, random *rand.Rand) (float64, error) {
		odds := portable.Exp(-math.Abs(z))
		mean := odds / (1 + odds)
		if z > 0 {
			mean = 1 / (1 + odds)
		}
		if random.Float64() < mean {
			return 1, nil
		}
		return 0, nil
	},
	Classify: func(z float64) float64 {
		if z > 0 {
			return 1
		}
		return 0
	},

	GLM: &GLM{
		MeanIsShare: true,
		Link:        func(mean float64) float64 { return portable.Log(mean / (1 - mean)) },
		ExactCurvatures: func(z []float64, means func([]float64) []float64) {
			for i, value := range z {
				z[i] = -math.Abs(value)
			}
			for i, rarer := range means(z) {
				z[i] = rarer * (1 - rarer)
			}
		},
		Terms: func(z, slope, _, _ float64) float64 {
			return 2*math.Abs(slope) + float64(math.Abs(slope)*math.Abs(z))
		},
		Margin: func(z, label float64) float64 {
			if label == 0 {
				return -z
			}
			return z
		},
		WhyNoMinimiser: func(infimum float64) string {
			if infimum == 0 {
				return "The data is separable"
			}
			return "The data is partly separable"
		},
		BestConstant: func(labels []float64) (float64, error) {
			n := float64(len(labels))
			ones := portable.Total(labels)
			if ones == 0 || ones == n {
				return 0, errors.New("the training rows are all of one class, so the intercept has no finite value; " +
					"a logistic model needs two classes")
			}
			return portable.Log(ones / (n - ones)), nil
		},
		References: func(labels []float64) (least, constant float64) { return 0, entropy(labels) },
	},
})

// entropy is that of the classes 0, 1, … among the labels.
func entropy(labels []float64) (sum float64) {
	rows := make([]float64, int(slices.Max(labels))+1)
	for _, label := range labels {
		rows[int(label)]++
	}
	for _, count := range rows {
		sum -= timesLog(count / float64(len(labels)))
	}
	return sum
}

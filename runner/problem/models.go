package problem

import (
	"errors"
	"math"
	"math/rand/v2"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/portable"
)

const (
	// squareCost is the RowCost of a difference and a square, and linkCost that of an exponential and a logarithm.
	squareCost, linkCost = 2, 40
	// maxPoissonMean keeps counts exact in a float64.
	maxPoissonMean = 1e15
)

func squaredLoss(k *lanes.Kernels, _ float64) *lanes.Loss { return k.Linear() }

// Quadratic is a Bowl.
var Quadratic = &Model{Name: "quadratic", Rowless: true, NegativeImplicitStep: true, RowCost: squareCost, Loss: squaredLoss}

// Linear has the loss (z − b)²/2.
var Linear = &Model{
	Name:                 "linear",
	LeastSquares:         true,
	NegativeImplicitStep: true,
	Labels:               dataset.AnyNumber,
	RowCost:              squareCost,
	Loss:                 squaredLoss,
	Curvature:            func(_, _ float64) float64 { return 1 },
	ExpectedCurvature:    func(float64) float64 { return 1 },

	maxCurvature: 1,
	nonNegative:  true,
	exactCurvatures: func(_ *losses, z []float64) {
		for i := range z {
			z[i] = 1
		}
	},
	link:      func(mean float64) float64 { return mean },
	rowMargin: func(_, _ float64) float64 { return 0 },
	bestConstant: func(labels []float64) (float64, error) {
		n := float64(len(labels))
		mean := sumLess(labels, 0) / n
		return mean + sumLess(labels, mean)/n, nil // exact for equal labels
	},
	drawLabel: func(z, noise float64, random *rand.Rand) (float64, error) {
		return z + float64(noise*normal(random)), nil
	},
}

// Logistic has the loss log(1 + eᶻ) − bz, for labels 0 and 1.
var Logistic = &Model{
	Name:              "logistic",
	Labels:            dataset.TwoClasses,
	RowCost:           linkCost,
	Loss:              (*lanes.Kernels).Logistic,
	Curvature:         func(slope, _ float64) float64 { return math.Abs(slope) * (1 - math.Abs(slope)) },
	ExpectedCurvature: func(float64) float64 { return 1 },
	Classify: func(z float64) float64 {
		if z > 0 {
			return 1
		}
		return 0
	},

	maxCurvature: 0.25,
	nonNegative:  true,
	meanIsShare:  true,
	exactCurvatures: func(l *losses, z []float64) {
		for i, value := range z {
			z[i] = -math.Abs(value)
		}
		for i, rarer := range l.means(z) {
			z[i] = rarer * (1 - rarer)
		}
	},
	lossTerms: func(z, slope, _, _ float64) float64 { return 2*math.Abs(slope) + float64(math.Abs(slope)*math.Abs(z)) },
	link:      func(mean float64) float64 { return portable.Log(mean / (1 - mean)) },
	rowMargin: func(z, label float64) float64 {
		if label == 0 {
			return -z
		}
		return z
	},
	whyNoMinimiser: func(infimum float64) string {
		if infimum == 0 {
			return "The data is separable"
		}
		return "The data is partly separable"
	},
	bestConstant: func(labels []float64) (float64, error) {
		n, ones := float64(len(labels)), sumLess(labels, 0)
		if ones == 0 || ones == n {
			return 0, errors.New("the training rows are all of one class, so the intercept has no finite value; " +
				"a logistic model needs two classes")
		}
		return portable.Log(ones / (n - ones)), nil
	},
	drawLabel: func(z, _ float64, random *rand.Rand) (float64, error) {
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
}

// Poisson has the loss eᶻ − bz, for counts.
var Poisson = &Model{
	Name:              "poisson",
	Labels:            dataset.Counts,
	RowCost:           linkCost,
	Loss:              (*lanes.Kernels).Poisson,
	Curvature:         func(slope, label float64) float64 { return slope + label },
	ExpectedCurvature: func(label float64) float64 { return max(1, label) },

	maxCurvature:     math.Inf(1),
	caveat:           "The Poisson loss has no global L: L and L_max are the larger of the curvatures at x₀ and x*.",
	curvatureCancels: true,
	exactCurvatures:  func(l *losses, z []float64) { copy(z, l.means(z)) },
	lossTerms:        func(z, _, curvature, label float64) float64 { return curvature + float64(label*math.Abs(z)) },
	link:             portable.Log,
	rowMargin: func(z, label float64) float64 {
		if label == 0 {
			return -z
		}
		return 0
	},
	whyNoMinimiser: func(float64) string { return "Some zero counts can be fitted exactly" },
	bestConstant: func(labels []float64) (float64, error) {
		mean := sumLess(labels, 0) / float64(len(labels))
		if mean == 0 {
			return 0, errors.New("every count in the training rows is 0, so the intercept has no finite value")
		}
		return portable.Log(mean), nil
	},
	drawLabel: func(z, _ float64, random *rand.Rand) (float64, error) {
		mean := portable.Exp(z)
		if mean > maxPoissonMean {
			return 0, errors.New(`some Poisson counts would exceed 1e15; lower condition, or set scale = "rows"`)
		}
		return portable.Poisson(random, mean), nil
	},
}

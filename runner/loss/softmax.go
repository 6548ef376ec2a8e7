package loss

import "tracker/runner/dataset"

// Softmax is log Σₖ exp(zₖ) − z_b, of a product for each class. So it is not among All, and has none of the functions
// of one z: its kernels are lanes.Softmax, and package problem has a solver for it alone.
var Softmax = &Loss{
	Name:         "softmax",
	Labels:       dataset.ManyClasses,
	Cost:         exponentialCost,
	MaxCurvature: 0.5,
	GLM:          &GLM{WhyNoMinimiser: Logistic.GLM.WhyNoMinimiser, References: Logistic.GLM.References},
}

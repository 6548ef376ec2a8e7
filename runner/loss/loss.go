// Package loss describes each loss ℓ(z, b) of a row's product z and its label b, in a file of its own.
// The kernels, the implicit steps, the optimum and the choices of `model` all follow from these descriptions.
//
// To add a loss, copy huber.go and its test, change the formulas, and run
//
//	go generate ./runner/lanes/kernel
//	go test ./runner/loss ./runner/problem
//
// Those tests check every loss's slope, curvature and implicit step against its value, and the optima that the solver
// finds for it. So its own test need only pin the value.
package loss

import (
	"math/rand/v2"
	"slices"
	"strings"

	"tracker/runner/dataset"
)

// Loss is convex in z, with a continuous slope. Unless it is a GLM's, it must also be at least 0, reach its least
// value, and have a finite MaxCurvature.
type Loss struct {
	Name   string // as a grid's `model` gives it: a lower-case word
	Labels dataset.LabelKind
	// OfResidual says that ℓ depends only on z − b. The intercept is then taken from the labels, the test error is
	// the mean of (z − b)², and a synthetic label is z plus Gaussian noise.
	OfResidual bool
	// Cost is about how many multiplications take as long as a row's Value or Slope.
	Cost float64

	// Value is ℓ(z, b). It is given what Prepare returns, if there is one.
	Value func(m Math, prepared, z, b Number) Number
	// Prepare is optional. It is the first part of a long Value, as a kernel of its own: the processor overlaps
	// two short chains of operations far better than one long one.
	Prepare func(m Math, z Number) Number
	// Slope is ℓ′(z, b).
	Slope func(m Math, z, b Number) Number
	// Implicit is the s with s = ℓ′(z − q·s, b), which gives an implicit step on one row.
	// Where s has no closed form, give an Iteration instead.
	Implicit  func(m Math, z, q, b Number) Number
	Iteration *Iteration

	// Curvature is ℓ″ at the z that has the given slope. Where ℓ″ jumps, it is the lesser value.
	Curvature func(slope, label float64) float64
	// MaxCurvature bounds ℓ″, and gives L.
	MaxCurvature float64

	// Draw returns a synthetic label for the true z. A loss of the residual needs none.
	Draw func(z float64, random *rand.Rand) (float64, error)
	// Classify returns the label that z predicts, if there are two classes. The test error is then the share of wrong
	// predictions. For a loss that neither classifies nor is OfResidual, it is the mean squared slope.
	Classify func(z float64) float64

	// GLM is optional.
	GLM *GLM
}

// GLM is what else is known of a generalised linear model, whose slope is h(z) − b for a mean h. It gives a faster
// solver, a sharper bound on the optimum, and infima. These need |ℓ‴| ≤ ℓ″ and, but for least squares, that the
// least mean which h tends to is 0.
type GLM struct {
	// LeastSquares says that h(z) = z, so the Hessian is the same everywhere.
	LeastSquares bool
	// MayBeNegative says that some losses are under 0.
	MayBeNegative bool
	// MeanIsShare says that h stays under 1, so that slopes have an upper end too.
	MeanIsShare bool
	// CurvatureCancels says that a large label can cost Curvature all its digits.
	CurvatureCancels bool

	// Link returns the z at which h(z) is the given mean. It is infinite at an end of h's range.
	Link func(mean float64) float64
	// ExactCurvatures replaces each z by its ℓ″, to the last digits however small it is. It is given h.
	ExactCurvatures func(z []float64, means func(z []float64) []float64)
	// Terms bounds the terms that a loss is summed from. Least squares needs none.
	Terms func(z, slope, curvature, label float64) float64
	// Margin is how far z is on the side where the loss vanishes, or 0 if the row has no such side.
	Margin func(z, label float64) float64
	// WhyNoMinimiser says what in the data leaves F only the given infimum. Least squares needs none.
	WhyNoMinimiser func(infimum float64) string
	// BestConstant returns the z with the least mean loss.
	BestConstant func(labels []float64) (float64, error)
	// References returns the least mean loss that any predictions could have, and that of the best constant one.
	References func(labels []float64) (least, constant float64)
	// Caveat is a note that every problem with this loss gets.
	Caveat string
}

// All lists the losses, by name.
var All []*Loss

func register(l *Loss) *Loss {
	All = append(All, l)
	slices.SortFunc(All, func(a, b *Loss) int { return strings.Compare(a.Name, b.Name) })
	return l
}

// LeastSquares reports whether ℓ is (z − b)²/2.
func (l *Loss) LeastSquares() bool { return l.GLM != nil && l.GLM.LeastSquares }

// NonNegative reports whether no loss is under 0.
func (l *Loss) NonNegative() bool { return l.GLM == nil || !l.GLM.MayBeNegative }

package problem

import (
	"math"
	"math/rand/v2"
	"slices"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
)

// Model states all that depends on a problem's loss. Code asks it what it needs to know, and never which model it is.
//
// A model with rows has a convex loss ℓ(z, b) of a row's product z and its label b, with the slope h(z) − b.
// The optimum's bound needs |ℓ‴| ≤ ℓ″, and that the least mean h tends to is 0 unless the loss is least squares.
type Model struct {
	Name string
	// Rowless says that f is a Bowl. Such a model needs only Loss, RowCost and NegativeImplicitStep.
	Rowless bool
	// LeastSquares says that ℓ is (z − b)²/2, so the Hessian is the same everywhere and labels may be shifted.
	LeastSquares bool
	// NegativeImplicitStep says that an implicit step is defined for a negative η too.
	NegativeImplicitStep bool
	Labels               dataset.LabelKind
	// RowCost is the cost of a row's loss or slope, in multiplications.
	RowCost float64

	// Loss returns ℓ on the given kernels, for products that lack the given Problem.Offset.
	Loss func(k *lanes.Kernels, offset float64) *lanes.Loss
	// Curvature returns ℓ″ from a row's slope.
	Curvature func(slope, label float64) float64
	// ExpectedCurvature is the most ℓ″ to expect, before a row's slope is known.
	ExpectedCurvature func(label float64) float64
	// Classify returns the label that z predicts, and is nil unless there are two classes. The test error is
	// the share of wrong predictions, or else the mean of (h(z) − b)².
	Classify func(z float64) float64

	// maxCurvature bounds ℓ″, and is infinite if nothing does.
	maxCurvature float64
	// exactCurvatures replaces each z by its ℓ″, to the last digits however small it is.
	exactCurvatures func(l *losses, z []float64)
	// curvatureCancels says that a large label can cost Curvature all its digits.
	curvatureCancels bool
	// nonNegative says that no loss is under 0.
	nonNegative bool
	// meanIsShare says that h stays under 1, so that slopes have an upper end too.
	meanIsShare bool
	// lossTerms bounds the terms that a loss is summed from. Least squares needs none.
	lossTerms func(z, slope, curvature, label float64) float64
	// link returns the z at which h(z) is the given mean. It is infinite at an end of h's range.
	link func(mean float64) float64
	// rowMargin is how far z is on the side where the loss vanishes, or 0 if the row has no such side.
	rowMargin func(z, label float64) float64
	// whyNoMinimiser says what in the data leaves F only the given infimum. Least squares needs none.
	whyNoMinimiser func(infimum float64) string
	// bestConstant returns the z with the least mean loss. It has the same bits on every processor.
	bestConstant func(labels []float64) (float64, error)
	// drawLabel draws a synthetic label for the true z. Its rounding is part of the data.
	drawLabel func(z, noise float64, random *rand.Rand) (float64, error)
	// caveat is a note that every problem with this model gets.
	caveat string
}

// Models lists every model, in the manual's order.
var Models = []*Model{Quadratic, Linear, Logistic, Poisson, Softmax}

// ModelNamed returns the model with a name. Records from other programs may name any model, so an unknown
// name gives one that claims nothing and cannot be loaded.
func ModelNamed(name string) *Model {
	for _, m := range Models {
		if m.Name == name {
			return m
		}
	}
	return &Model{Name: name}
}

// ModelNames returns the names of the models that pass a test.
func ModelNames(chosen func(*Model) bool) (names []string) {
	for _, m := range Models {
		if chosen(m) {
			names = append(names, m.Name)
		}
	}
	return names
}

// Known reports whether the model is one of Models.
func (m *Model) Known() bool { return slices.Contains(Models, m) }

// FitsData reports whether the model is known and has rows.
func (m *Model) FitsData() bool { return m.Known() && !m.Rowless }

// Classifies reports whether the labels are classes.
func (m *Model) Classifies() bool {
	return m.Labels == dataset.TwoClasses || m.Labels == dataset.ManyClasses
}

// smooth reports whether the loss has a global L.
func (m *Model) smooth() bool { return !math.IsInf(m.maxCurvature, 1) }

func (m *Model) String() string { return m.Name }

// MarshalText writes the name, which is all that is stored.
func (m *Model) MarshalText() ([]byte, error) { return []byte(m.Name), nil }

package problem

import (
	"math"
	"slices"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/loss"
)

// Model is a choice of `model` in a grid: a loss on rows, or a quadratic. Code asks it what it needs to know,
// and never which model it is. Package loss says how to add one.
type Model struct {
	*loss.Loss
	// Rowless says that f is a DiagonalQuadratic. Its Loss has only a name and a cost.
	Rowless bool
}

// Models lists every model.
var Models = func() []*Model {
	models := []*Model{{Loss: &loss.Loss{Name: "quadratic", Cost: loss.Linear.Cost}, Rowless: true}}
	for _, l := range loss.All {
		models = append(models, &Model{Loss: l})
	}
	return append(models, &Model{Loss: loss.Softmax})
}()

// The models that other code has a reason to name.
var (
	Quadratic = ModelNamed("quadratic")
	Linear    = ModelNamed(loss.Linear.Name)
	Logistic  = ModelNamed(loss.Logistic.Name)
	Poisson   = ModelNamed(loss.Poisson.Name)
	Softmax   = ModelNamed(loss.Softmax.Name)
)

// ModelNamed returns the model with a name. Records from other programs may name any model, so an unknown
// name gives one that claims nothing and cannot be loaded.
func ModelNamed(name string) *Model {
	for _, m := range Models {
		if m.Name == name {
			return m
		}
	}
	return &Model{Loss: &loss.Loss{Name: name}}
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

// NegativeImplicitStep reports whether an implicit step is defined for a negative η too.
func (m *Model) NegativeImplicitStep() bool { return m.Rowless || m.LeastSquares() }

// ExpectedCurvature is the most ℓ″ to expect before a row's slope is known: that of a perfect fit, and at least 1.
func (m *Model) ExpectedCurvature(label float64) float64 { return max(1, m.Curvature(0, label)) }

// Kernels returns the loss of a model with one output, for products that lack the given Problem.Offset.
func (m *Model) Kernels(k *lanes.Kernels, offset float64) *lanes.Loss {
	if m.Rowless {
		return k.Loss(loss.Linear, 0)
	}
	return k.Loss(m.Loss, offset)
}

// mayEscape reports whether F may have only an infimum, towards which the weights escape.
func (m *Model) mayEscape() bool { return !m.merelyConvex() && !m.LeastSquares() }

// smooth reports whether the loss has a global L.
func (m *Model) smooth() bool { return !math.IsInf(m.MaxCurvature, 1) }

func (m *Model) String() string { return m.Name }

// MarshalText writes the name, which is all that is stored.
func (m *Model) MarshalText() ([]byte, error) { return []byte(m.Name), nil }

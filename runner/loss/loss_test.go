package loss_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/loss"
)

// row is a loss with one label, as its kernels work it out.
type row struct {
	kernels *lanes.Loss
	label   float64
}

func newRow(t *testing.T, l *loss.Loss, label float64) row {
	kernels, err := lanes.Choose("")
	if err != nil {
		t.Fatal(err)
	}
	return row{kernels.Loss(l, 0), label}
}

func (r row) value(z float64) float64 {
	out := []float64{0}
	r.kernels.Each(lanes.One(out), lanes.One([]float64{z}), []float64{r.label}, []float64{0})
	return out[0]
}

func (r row) slope(z float64) float64 {
	out := []float64{z}
	r.kernels.Slopes(lanes.One(out), []float64{r.label})
	return out[0]
}

func (r row) implicit(z, q float64) float64 {
	out := []float64{z}
	r.kernels.ImplicitSlopes(lanes.One(out), lanes.Ones, []float64{q}, []float64{r.label}, lanes.Ones)
	return out[0]
}

var labels = map[dataset.LabelKind][]float64{
	dataset.AnyNumber:  {-2.5, 0, 3},
	dataset.TwoClasses: {0, 1},
	dataset.Counts:     {0, 1, 7},
}

// forEveryLoss calls check at many points. None is a round number, where a curvature might jump.
func forEveryLoss(t *testing.T, check func(t *testing.T, l *loss.Loss, r row, z float64)) {
	for _, l := range loss.All {
		t.Run(l.Name, func(t *testing.T) {
			if len(labels[l.Labels]) == 0 {
				t.Fatal("there are no labels of its kind to try")
			}
			for _, label := range labels[l.Labels] {
				r := newRow(t, l, label)
				for z := -2 * math.Pi; z < 6; z += 0.17 {
					check(t, l, r, z)
				}
			}
		})
	}
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

func derivative(f func(float64) float64, z float64) float64 {
	return fd.Derivative(f, z, &fd.Settings{Formula: fd.Central})
}

func TestSlopeIsTheDerivativeOfValue(t *testing.T) {
	forEveryLoss(t, func(t *testing.T, l *loss.Loss, r row, z float64) {
		want := derivative(r.value, z)
		if !near(r.slope(z), want, 1e-8) {
			t.Fatalf("at z = %g and b = %g the slope is %g, want %g", z, r.label, r.slope(z), want)
		}
		if l.NonNegative() && r.value(z) < 0 {
			t.Fatalf("at z = %g and b = %g the value is negative: %g", z, r.label, r.value(z))
		}
	})
}

func TestCurvatureIsTheDerivativeOfSlope(t *testing.T) {
	forEveryLoss(t, func(t *testing.T, l *loss.Loss, r row, z float64) {
		got := l.Curvature(r.slope(z), r.label)
		want := derivative(r.slope, z)
		if !near(got, want, 1e-8) {
			t.Fatalf("at z = %g and b = %g the curvature is %g, want %g", z, r.label, got, want)
		}
		if got < 0 || got > l.MaxCurvature {
			t.Fatalf("at z = %g and b = %g the curvature %g is not between 0 and MaxCurvature", z, r.label, got)
		}
	})
}

func TestImplicitSolvesItsEquation(t *testing.T) {
	forEveryLoss(t, func(t *testing.T, _ *loss.Loss, r row, z float64) {
		for _, q := range []float64{1e-6, 0.3, 4, 1000} {
			got := r.implicit(z, q)
			want := r.slope(z - q*got)
			if !near(got, want, 1e-13*(1+q)) {
				t.Fatalf("at z = %g, b = %g and q = %g, s is %g and ℓ′(z − q·s) is %g", z, r.label, q, got, want)
			}
		}
	})
}

func TestALossOfTheResidualSeesNothingElse(t *testing.T) {
	forEveryLoss(t, func(t *testing.T, l *loss.Loss, r row, z float64) {
		if !l.OfResidual {
			return
		}
		want := row{r.kernels, 0}.value(z - r.label)
		if !near(r.value(z), want, 1e-15) {
			t.Fatalf("at z = %g and b = %g the value is %g, and %g at z − b and 0", z, r.label, r.value(z), want)
		}
	})
}

func TestDescriptionsAreComplete(t *testing.T) {
	for _, l := range loss.All {
		for lack, lacks := range map[string]bool{
			"a Cost":                                l.Cost <= 0,
			"exactly one of Implicit and Iteration": (l.Implicit == nil) == (l.Iteration == nil),
			"Draw, or OfResidual":                   l.Draw == nil && !l.OfResidual,
			"Classify, for two classes":             l.Classify == nil && l.Labels == dataset.TwoClasses,
			"a finite MaxCurvature, or a GLM":       l.GLM == nil && math.IsInf(l.MaxCurvature, 1),
		} {
			if lacks {
				t.Errorf("%s needs %s", l.Name, lack)
			}
		}
	}
}

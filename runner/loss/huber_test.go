package loss_test

import (
	"testing"

	"tracker/runner/loss"
)

func TestHuberIsQuadraticAndThenLinear(t *testing.T) {
	r := newRow(t, loss.Huber, 2)
	for z, want := range map[float64]float64{2: 0, 2.5: 0.125, 1: 0.5, 3: 0.5, 6: 3.5, -8: 9.5, 1e200: 1e200} {
		if r.value(z) != want {
			t.Errorf("the loss at %g is %g, want %g", z, r.value(z), want)
		}
	}
}

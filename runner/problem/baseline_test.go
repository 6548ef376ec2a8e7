package problem

import (
	"math"
	"testing"
)

func TestBaseline(t *testing.T) {
	for _, c := range []struct {
		model  *Model
		labels []float64
		want   float64 // NaN if there is none
	}{
		{Linear, []float64{0.1, 0.1, 0.1}, 0.1},
		{Linear, []float64{1e9 + 1, 1e9 + 2}, 1e9 + 1.5},
		{Logistic, []float64{0, 1}, 0},
		{Logistic, []float64{0, 1, 0}, -math.Ln2},
		{Poisson, []float64{0, 4}, math.Ln2},
		{Logistic, []float64{1, 1}, math.NaN()},
		{Logistic, []float64{0, 0}, math.NaN()},
		{Poisson, []float64{0, 0}, math.NaN()},
	} {
		got, err := c.model.bestConstant(c.labels)
		if (err != nil) != math.IsNaN(c.want) || err == nil && got != c.want {
			t.Errorf("%s of %v: %v, %v; want %v", c.model, c.labels, got, err, c.want)
		}
	}
}

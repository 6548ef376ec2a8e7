package problem

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestPortableLog(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		x := math.Exp(random.NormFloat64() * math.Pow(10, 2-8*random.Float64()))
		if got, want := portableLog(x), math.Log(x); !(math.Abs(got-want) <= 1e-15*math.Abs(want)) {
			t.Fatalf("log %v = %v, want %v", x, got, want)
		}
	}
}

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

package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The ranks are those of the tables of the median's distribution-free interval.
func TestTheIntervalsEndsAreTheTabulatedOnes(t *testing.T) {
	for n, want := range map[int]int{6: 0, 8: 0, 9: 1, 12: 2, 20: 5, 30: 9, 40: 13, 60: 21, 100: 39, 1000: 468} {
		if got := valuesBeyond(n); got != want {
			t.Errorf("of %d values, %d lie beyond each end; want %d", n, got, want)
		}
	}
}

func TestIntervalsHoldTheMedian(t *testing.T) {
	const trials = 4000
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{2, 3, 5, 6, 14, 60} {
		held := 0
		for range trials {
			values := make([]float64, n)
			for i := range values {
				values[i] = 10 * math.Exp(0.5*random.NormFloat64())
			}
			if e := EstimateMedian(values, true); e.Low <= 10 && 10 <= e.High {
				held++
			}
		}
		if share := float64(held) / trials; share < 0.94 || share > 0.995 {
			t.Errorf("with %d seeds the interval holds the median in %.3f of the trials", n, share)
		}
	}
	if e := EstimateMedian([]float64{3}, true); e.Value != 3 || e.Low.Finite() || e.High.Finite() {
		t.Errorf("one seed gives %+v", e)
	}
}

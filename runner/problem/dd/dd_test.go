package dd

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func exact(a Number) *big.Float {
	return new(big.Float).SetPrec(400).Add(big.NewFloat(a.High), big.NewFloat(a.Low))
}

func TestOperationsKeepThirtyOneDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() Number { return Product(random.NormFloat64(), math.Exp(10*random.NormFloat64())) }
	for range 2000 {
		a, b := draw(), draw()
		product, sum := math.Abs(a.High*b.High), math.Abs(a.High)+math.Abs(b.High)
		for name, c := range map[string]struct {
			got  Number
			want *big.Float
			size float64
		}{
			"Sub":      {a.Sub(b), new(big.Float).Sub(exact(a), exact(b)), sum},
			"Mul":      {a.Mul(b), new(big.Float).Mul(exact(a), exact(b)), product},
			"Scale":    {a.Scale(b.High), new(big.Float).Mul(exact(a), big.NewFloat(b.High)), product},
			"DotMixed": {DotMixed([]int32{1}, []float64{b.High}, []Number{b, a}), exact(a.Scale(b.High)), product},
			"Div":      {a.Div(b), new(big.Float).Quo(exact(a), exact(b)), math.Abs(a.High / b.High)},
			"Sqrt":     {a.Abs().Sqrt(), new(big.Float).Sqrt(exact(a.Abs())), math.Sqrt(math.Abs(a.High))},
			"Dot":      {Dot([]Number{a, b}, []Number{b, a.Neg()}), new(big.Float), product},
		} {
			off, _ := new(big.Float).Sub(exact(c.got), c.want).Float64()
			if !(math.Abs(off) <= 1e-31*c.size) {
				t.Fatalf("%s of %v and %v is off by %g", name, a, b, off)
			}
		}
	}
}

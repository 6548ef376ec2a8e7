package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"tracker/runner/dataset"
)

func TestSingularAgreesWithLAPACK(t *testing.T) {
	for seed := range uint64(1200) {
		random := rand.New(rand.NewPCG(seed, 0))
		rows := 1 + random.IntN(20)
		columns := 1 + random.IntN(20)
		scale := math.Pow(10, float64(100*random.IntN(5)-200))
		entry := []func(i, j int) float64{
			func(int, int) float64 { return random.NormFloat64() },
			func(int, int) float64 { return float64(random.IntN(9) / 8) },
			func(i, j int) float64 { return float64(i%3 - j%2) },
			func(i, j int) float64 { return 1 / float64(1+i+j) },
			func(_, j int) float64 { return random.NormFloat64() * math.Pow(10, float64(3*j-30)) },
			func(i, _ int) float64 { return random.NormFloat64() * math.Pow(10, float64(-i*i/4)) },
		}[seed%6]
		a := mat.NewDense(rows, columns, nil)
		a.Apply(func(i, j int, _ float64) float64 { return entry(i, j) }, a)
		var svd mat.SVD
		svd.Factorize(a, mat.SVDNone)
		want := svd.Values(nil)

		scaled := floats.ScaleTo(make([]float64, rows*columns), scale, a.RawMatrix().Data)
		values, vectors := Singular(&dataset.Matrix{Rows: rows, Columns: columns, Values: scaled})
		floats.Scale(1/scale, values)
		padded := append(values, make([]float64, len(want)-len(values))...)
		if !(floats.Distance(padded, want, math.Inf(1)) <= 1e-14*want[0]) {
			t.Fatalf("seed %d: the values are %v, want %v", seed, values, want)
		}
		for i := range values {
			for j := range values {
				u := mat.NewVecDense(columns, denseRow(&vectors, i))
				v := mat.NewVecDense(columns, denseRow(&vectors, j))
				var au, av mat.VecDense
				au.MulVec(a, u)
				av.MulVec(a, v)
				same := 0.0
				if i == j {
					same = 1
				}
				missed := mat.Dot(&au, &av) - same*values[i]*values[j]
				if !(math.Abs(mat.Dot(u, v)-same) < 1e-14 &&
					math.Abs(missed) <= 1e-14*want[0]*max(values[i], values[j])) {
					t.Fatalf("seed %d: vectors %d and %d have the product %g, and their images' is off by %g",
						seed, i, j, mat.Dot(u, v), missed)
				}
			}
		}
	}
}

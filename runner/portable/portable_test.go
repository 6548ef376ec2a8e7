package portable

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

var edges = []float64{0, math.Copysign(0, -1), 1, -1, 2, -2, 3, -3, 0.5, -0.5, 10, 1e-300, 700, -745, -746, 1074,
	-1074, 1e19,
	math.MaxFloat64, -math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()}

// near allows so many units in the last place, which cover the library's error too.
func near(got, want, units float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) ||
		!math.IsInf(want, 0) && math.Abs(got-want) <= units*max(0x1p-52*math.Abs(want), 0x1p-1074)
}

func TestFunctionsAgreeWithTheLibrary(t *testing.T) {
	random, arguments := seeded(), edges
	for range 20_000 {
		arguments = append(arguments, random.NormFloat64()*math.Pow(10, 2.2-4*random.ExpFloat64()))
	}
	for name, f := range map[string][2]func(float64) float64{
		"Exp": {Exp, math.Exp}, "Expm1": {Expm1, math.Expm1}, "Log": {Log, math.Log}, "Log1p": {Log1p, math.Log1p},
	} {
		for _, x := range arguments {
			got, want := f[0](x), f[1](x)
			if !near(got, want, 2) {
				t.Fatalf("%s(%v) = %v, want %v", name, x, got, want)
			}
		}
	}
	for _, x := range arguments[len(edges):] {
		if got, want := Cos(x), math.Cos(x); !(math.Abs(got-want) <= 0x1p-52) {
			t.Fatalf("Cos(%v) = %v, want %v", x, got, want)
		}
		base, y := math.Abs(x), 5*random.NormFloat64()
		got, want := Pow(base, y), math.Pow(base, y)
		if !near(got, want, 4+math.Abs(y)+2*math.Abs(math.Log(base))) {
			t.Fatalf("Pow(%v, %v) = %v, want %v", base, y, got, want)
		}
	}
	for _, x := range edges {
		for _, y := range edges {
			got, want := Pow(x, y), math.Pow(x, y)
			if !near(got, want, 500) {
				t.Errorf("Pow(%v, %v) = %v, want %v", x, y, got, want)
			}
		}
	}
}

func TestKnownValues(t *testing.T) {
	for i, c := range [][2]float64{
		{Exp(0), 1}, {Exp(1), math.E}, {Exp(709.78), 1.7928227943945155e308}, {Log(1), 0}, {Log(2), math.Ln2},
		{Log(0x1p-1074), -1074 * math.Ln2},
		{Cos(0), 1}, {Cos(math.Pi), -1}, {Cos(math.Pi / 2), 6.123233995736766e-17}, {Cos(1e13), 0.95736371690084},
		{Cos(math.Inf(1)), math.NaN()}, {Pow(10, 22), 1e22}, {Pow(10, -3), 0.001}, {Pow(2, -1074), 0x1p-1074},
		{Pow(-2, 3), -8},
	} {
		if !near(c[0], c[1], 0) {
			t.Errorf("value %d is %v, want %v", i, c[0], c[1])
		}
	}
}

func TestVectors(t *testing.T) {
	random := seeded()
	for n := range 60 {
		u, v := make([]float64, n), make([]float64, n)
		for j := range n {
			u[j], v[j] = random.Float64(), random.Float64()
		}
		s0, s1, s2, s3 := partsOfDot(u, v)
		if got, want := Dot(u, v), (s0+s2)+(s1+s3); got != want || !near(FrozenDot(u, v), floats.Dot(u, v), 4) {
			t.Errorf("%v·%v = %v, want %v", u, v, got, want)
		}
		for j, got := range AddScaledTo(make([]float64, n), u, 0.3, v) {
			want := u[j] + float64(0.3*v[j])
			if got != want {
				t.Errorf("%v + 0.3·%v = %v, want %v", u[j], v[j], got, want)
			}
		}
		for _, scale := range edges {
			floats.ScaleTo(v, scale/8, u)
			got, want := Norm(v), floats.Norm(v, 2)
			if !near(got, want, 4) {
				t.Errorf("‖%v‖ = %v, want %v", v, got, want)
			}
		}
	}
}

// One draw that took a different number of bits would change all that follow.
func TestDrawsAreTheLibraries(t *testing.T) {
	ours, theirs := seeded(), seeded()
	for i := range 300_000 {
		mean := math.Pow(10, float64(i%29)/4-1)
		got := [3]float64{Normal(ours), Exponential(ours), Poisson(ours, mean)}
		want := [3]float64{theirs.NormFloat64(), theirs.ExpFloat64(), distuv.Poisson{Lambda: mean, Src: theirs}.Rand()}
		if !near(got[0], want[0], 2) || !near(got[1], want[1], 2) || got[2] != want[2] {
			t.Fatalf("draw %d is %v, want %v", i, got, want)
		}
	}
}

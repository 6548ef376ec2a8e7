package lanes

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"tracker/runner/loss"
)

// inAllKernels applies f to the numbers a vector at a time, and requires one answer of all instruction sets.
func inAllKernels(t *testing.T, numbers []float64, f func(k *Kernels, z Array)) (answers []float64) {
	t.Helper()
	for name, k := range allKernels(t) {
		var got []float64
		for part := range slices.Chunk(numbers, MaxWidth) {
			z := NewArray(1, MaxWidth)
			copy(z.At(0), part)
			f(k, z)
			got = append(got, z.At(0)[:len(part)]...)
		}
		for i := range answers {
			if !sameBits(got[i], answers[i]) {
				t.Fatalf("at %v, %s gives %v and another instruction set %v", numbers[i], name, got[i], answers[i])
			}
		}
		answers = got
	}
	return answers
}

func (m model) slopeAt(label float64) func(*Kernels, Array) {
	return func(k *Kernels, z Array) { m.of(k).Slopes(z, []float64{label}) }
}

func (m model) lossAt(label float64) func(*Kernels, Array) {
	return func(k *Kernels, z Array) {
		out := NewVector(z.Width, 0)
		m.of(k).Add(out, z, []float64{label}, []float64{0})
		copy(z.At(0), out)
	}
}

func (m model) implicitSlopeAt(shrink, reach, label, norm float64) func(*Kernels, Array) {
	return func(k *Kernels, z Array) {
		m.of(k).ImplicitSlopes(z, NewVector(z.Width, shrink), NewVector(z.Width, reach), []float64{label}, []float64{norm})
	}
}

func TestAccuracy(t *testing.T) {
	softplus := func(sign float64) func(float64) *big.Float {
		return func(z float64) *big.Float { return exactSoftplus(sign * z) }
	}
	slope := func(m model, b float64) func(float64) *big.Float {
		return func(z float64) *big.Float { return m.exactSlope(exact(z), b) }
	}
	for _, c := range []struct {
		name           string
		compute        func(*Kernels, Array)
		want           func(z float64) *big.Float
		from, to, ulps float64
	}{
		{"exp", poisson.slopeAt(0), slope(poisson, 0), loss.LeastExponent, 709, 1},
		{"logistic loss of 0", logistic.lossAt(0), softplus(1), loss.LeastExponent, 1e3, 2},
		{"logistic loss of 1", logistic.lossAt(1), softplus(-1), -1e3, -loss.LeastExponent, 2},
		{"logistic slope of 0", logistic.slopeAt(0), slope(logistic, 0), loss.LeastExponent, 1e3, 2},
		{"logistic slope of 1", logistic.slopeAt(1), slope(logistic, 1), -1e3, -loss.LeastExponent, 2},
	} {
		random := rand.New(rand.NewPCG(4, 0))
		z := []float64{0, 1e-300, c.from, c.to, math.Ln2 / 2, -math.Ln2 / 2, math.Log(math.Sqrt2 - 1)}
		for range 300 {
			z = append(z, c.from+(c.to-c.from)*random.Float64(), random.NormFloat64(), 10*random.NormFloat64())
		}
		worst, where := 0.0, 0.0
		for i, got := range inAllKernels(t, z, c.compute) {
			e := ulps(got, c.want(z[i]))
			if e > worst {
				worst, where = e, z[i]
			}
		}
		if worst > c.ulps {
			t.Errorf("%s at %v is off by %.2f ulp, want at most %v", c.name, where, worst, c.ulps)
		}
	}
}

func TestExtremePredictions(t *testing.T) {
	nan := math.NaN()
	inf := math.Inf(1)
	z := []float64{-1e300, -1e6, -746, 711, 1e6, 1e300, nan}
	for _, c := range []struct {
		name    string
		compute func(*Kernels, Array)
		want    []float64
	}{
		{"logistic loss of 0", logistic.lossAt(0), []float64{0, 0, 0, 711, 1e6, 1e300, nan}},
		{"logistic loss of 1", logistic.lossAt(1), []float64{1e300, 1e6, 746, 0, 0, 0, nan}},
		{"logistic slope of 0", logistic.slopeAt(0), []float64{0, 0, 0, 1, 1, 1, nan}},
		{"logistic slope of 1", logistic.slopeAt(1), []float64{-1, -1, -1, 0, 0, 0, nan}},
		{"Poisson loss", poisson.lossAt(2), []float64{2e300, 2e6, 1492, inf, inf, inf, nan}},
		{"Poisson slope", poisson.slopeAt(2), []float64{-2, -2, -2, inf, inf, inf, nan}},
		{"implicit logistic slope", logistic.implicitSlopeAt(1, 1, 0, 1), []float64{0, 0, 0, 1, 1, 1, nan}},
	} {
		for i, got := range inAllKernels(t, z, c.compute) {
			if !sameBits(got, c.want[i]) && !(math.Abs(got-c.want[i]) < 2*math.Exp(loss.LeastExponent)) {
				t.Errorf("%s at %v is %v, want %v", c.name, z[i], got, c.want[i])
			}
		}
	}
}

// nearRoot reports whether the root of s = h(z − q·s) − b is within 8 times what rounding s, z, the end
// point and h would cause. That leaves a·x, which moves by q·s, wrong in its last few bits only.
func (m model) nearRoot(s, z, q, b float64) bool {
	if math.IsNaN(s) || math.IsInf(s, 0) {
		return false
	}
	u := math.FMA(-q, s, z)
	rounding := 0x1p-53 * (math.Abs(s) + (1+math.Abs(z)+math.Abs(u))/(1/m.curvature(u)+q))
	margin := exact(8*rounding + 2*math.Exp(loss.LeastExponent))
	residualSign := func(s *big.Float) int { return s.Cmp(m.exactSlope(minus(exact(z), times(exact(q), s)), b)) }
	return residualSign(minus(exact(s), margin)) < 0 && residualSign(plus(exact(s), margin)) > 0
}

func TestImplicitSlopesAreAccurate(t *testing.T) {
	const shrink, norm = 0.5, 4 // powers of two, which round nothing
	for _, m := range models {
		t.Run(m.name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(5, 0))
			for decade := -12.0; decade <= 12; decade++ {
				for _, b := range m.labels {
					q := math.Pow(10, decade) * (0.5 + random.Float64())
					// The last three put the end point near 0, or where the curvature starts to tell.
					z := []float64{0, 1e6, -1e6, math.Log1p(math.Abs(b)), q * (m.mean(0) - b), -math.Log(q) - q*b, math.Log(q)}
					for range 3 {
						z = append(z, math.Sinh(14*(2*random.Float64()-1)), 10*random.NormFloat64())
					}
					unshrunk := apply(func(z float64) float64 { return z / shrink }, clone(One(z))).At(0)
					for i, s := range inAllKernels(t, unshrunk, m.implicitSlopeAt(shrink, q/norm, b, norm)) {
						if !m.nearRoot(s, z[i], q, b) {
							t.Fatalf("z = %v, q = %v, b = %v: %v is not the root", z[i], q, b, s)
						}
					}
				}
			}
		})
	}
}

func TestImplicitSlopeOfAnEmptyRow(t *testing.T) {
	for _, m := range models {
		for _, b := range m.labels {
			s := inAllKernels(t, []float64{0}, m.implicitSlopeAt(1, 1e12, b, 0))[0]
			if s != m.mean(0)-b {
				t.Errorf("%s, label %v: the slope is %v, want %v", m.name, b, s, m.mean(0)-b)
			}
		}
	}
}

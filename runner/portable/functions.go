// Package portable has the arithmetic that Go's and Gonum's libraries round differently on different processors,
// with the same bits on all. Whatever leads to a key or a stored value must use it.
//
// Such code must also wrap a product in float64() before it is added to anything, or ask for math.FMA.
// Otherwise the compiler fuses the two for some processors only. The script .ci/processors finds what was missed.
package portable

import "math"

// The vector kernels take the same steps with the same constants.
const (
	ExpRange = 750 // beyond it, eˣ is 0 or infinite
	Ln2High  = 0x1.62e42fefa39efp-1
	Ln2Low   = math.Ln2 - Ln2High
)

// polynomial takes the coefficients from the constant up, and an even number of them.
// The even and odd powers run side by side, which halves the wait.
func polynomial(x float64, c []float64) float64 {
	square := x * x
	even := c[len(c)-2]
	odd := c[len(c)-1]
	for i := len(c) - 4; i >= 0; i -= 2 {
		even = math.FMA(even, square, c[i])
		odd = math.FMA(odd, square, c[i+1])
	}
	return math.FMA(odd, x, even)
}

// taylor returns count coefficients 1/n!, from the first n on in the given steps.
func taylor(first, step, count int) (c []float64) {
	for n, factorial := 1, 1.0; len(c) < count; n++ {
		factorial *= float64(n)
		if n == first+step*len(c) {
			c = append(c, 1/factorial)
		}
	}
	return c
}

var (
	ExpSeries = taylor(2, 1, 12) // for |x| ≤ ln(2)/2
	sinSeries = taylor(3, 2, 8)
	cosSeries = taylor(2, 2, 8)
	LogSeries = []float64{2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21}
)

// Exp returns eˣ. Like the other functions, it errs by one or two units in the last place.
func Exp(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	x = min(max(x, -ExpRange), ExpRange)
	k := math.RoundToEven(x * math.Log2E)
	high := math.FMA(k, -Ln2High, x)
	low := float64(k * -Ln2Low)
	r, sum := high+low, 1+high
	near1 := sum + (math.FMA(polynomial(r, ExpSeries), r*r, low) + (high - (sum - 1)))
	// Half of k at a time is within a float64's exponents.
	half := int(k) / 2
	return float64(near1 * powerOfTwo(half) * powerOfTwo(int(k)-half))
}

func powerOfTwo(n int) float64 { return math.Float64frombits(uint64(n+1023) << 52) }

// Expm1 returns eˣ − 1.
func Expm1(x float64) float64 {
	if math.Abs(x) < math.Ln2 {
		r := x / 2
		half := math.FMA(polynomial(r, ExpSeries), r*r, r)
		return math.FMA(half, half, 2*half)
	}
	return Exp(x) - 1
}

// Log returns the natural logarithm.
func Log(x float64) float64 {
	if !(0 < x && x <= math.MaxFloat64) {
		return math.Log(x) // which is not finite
	}
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	// log(1 + f) = 2·(s + s³/3 + …) with |s| < 0.18. The first term is written f − s·f, so that s's rounding hardly
	// counts.
	f, k := fraction-1, float64(exponent)
	s := f / (2 + f)
	rest := math.FMA(s, math.FMA(polynomial(s*s, LogSeries), s*s, -f), k*Ln2Low)
	return math.FMA(k, Ln2High, f+rest)
}

// Log1p returns log(1 + x).
func Log1p(x float64) float64 {
	sum := 1 + x
	if !(0 < sum && sum <= math.MaxFloat64) {
		return Log(sum)
	}
	return Log(sum) + (x-(sum-1))/sum
}

// Pow returns xʸ, with the special cases of math.Pow. Its error grows with |y| and with |log x|, as that one's does.
func Pow(x, y float64) float64 {
	whole := math.Trunc(y)
	switch {
	case x == 0 || !(math.Abs(x) <= math.MaxFloat64 && math.Abs(y) < 1<<63):
		return math.Pow(x, y) // which is 0, ±1 or not finite
	case y == 0.5:
		return math.Sqrt(x)
	case x < 0 && y != whole:
		return math.NaN()
	}
	n := uint64(math.Abs(whole))
	power := wholePower(x, n)
	if y < 0 {
		const leastNormal = 0x1p-1022
		if math.Abs(power) >= leastNormal && !math.IsInf(power, 0) {
			power = 1 / power
		} else {
			power = wholePower(1/x, n)
		}
	}
	if y != whole {
		power *= Exp(float64((y - whole) * Log(x)))
	}
	return float64(power)
}

func wholePower(x float64, n uint64) float64 {
	power := 1.0
	for ; n > 1; n /= 2 {
		if n%2 == 1 {
			power *= x
		}
		x *= x
	}
	if n == 1 {
		power *= x
	}
	return power
}

// Cos returns the cosine. Beyond 2⁴⁵ it is that of a number which rounds to x.
func Cos(x float64) float64 {
	const (
		quarterHigh   = 0x1.921fb54442d18p0 // of a turn
		quarterMiddle = 0x1.1a62633145c07p-54
		quarterLow    = math.Pi/2 - quarterHigh - quarterMiddle
	)
	x = math.Abs(x)
	if x > 1<<45 {
		x = math.Mod(x, 2*math.Pi)
	}
	if math.IsNaN(x) {
		return x
	}
	k := math.RoundToEven(x * (2 / math.Pi))
	r := math.FMA(k, -quarterLow, math.FMA(k, -quarterMiddle, math.FMA(k, -quarterHigh, x)))
	minusSquare := -r * r
	quarter := int(k) % 4
	var value float64
	if quarter%2 == 0 {
		value = math.FMA(polynomial(minusSquare, cosSeries), minusSquare, 1)
	} else {
		value = math.FMA(polynomial(minusSquare, sinSeries), minusSquare*r, r)
	}
	if quarter == 1 || quarter == 2 {
		return -value
	}
	return value
}

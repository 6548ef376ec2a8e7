package portable

import "math"

// FrozenDot returns u·v, summed in the order that synthetic data has always had. Dot is faster.
func FrozenDot(u, v []float64) float64 {
	s0, s1, s2, s3 := partsOfDot(u, v)
	return (s0 + s1) + (s2 + s3)
}

// partsOfDot sums every fourth product.
func partsOfDot(u, v []float64) (s0, s1, s2, s3 float64) {
	sameLength(u, v)
	v, j := v[:len(u)], 0
	for ; j < len(u)-3; j += 4 {
		s0 += float64(u[j] * v[j])
		s1 += float64(u[j+1] * v[j+1])
		s2 += float64(u[j+2] * v[j+2])
		s3 += float64(u[j+3] * v[j+3])
	}
	for ; j < len(u); j++ {
		s0 += float64(u[j] * v[j])
	}
	return s0, s1, s2, s3
}

func sameLength(u, v []float64) {
	if len(u) != len(v) {
		panic("portable: the lengths differ")
	}
}

// AddScaled adds c·v to dst.
func AddScaled(dst []float64, c float64, v []float64) { AddScaledTo(dst, dst, c, v) }

// Norm returns the Euclidean length, even where its square is beyond a float64's range.
func Norm(v []float64) float64 {
	square := Dot(v, v)
	if 1e-280 < square && square < 1e280 || math.IsNaN(square) {
		return math.Sqrt(square)
	}
	unit := Unit(v)
	square = 0
	for _, x := range v {
		square += float64((x / unit) * (x / unit))
	}
	return float64(math.Sqrt(square) * unit)
}

// Unit returns a power of two that is about the largest |vᵢ|. To divide by it rounds nothing.
func Unit(v []float64) float64 {
	largest := 0.0
	for _, x := range v {
		largest = max(largest, math.Abs(x))
	}
	_, exponent := math.Frexp(largest)
	return math.Ldexp(0.5, exponent)
}

// Norm1 returns Σ |vᵢ|.
func Norm1(v []float64) (sum float64) {
	for _, x := range v {
		sum += math.Abs(x)
	}
	return sum
}

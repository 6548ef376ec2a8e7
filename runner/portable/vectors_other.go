//go:build !amd64 || noasm || gccgo || safe

package portable

// Dot returns u·v.
func Dot(u, v []float64) float64 {
	s0, s1, s2, s3 := partsOfDot(u, v)
	return (s0 + s2) + (s1 + s3)
}

// AddScaledTo sets dst to u + c·v, and returns it.
func AddScaledTo(dst, u []float64, c float64, v []float64) []float64 {
	sameLength(dst, u)
	sameLength(dst, v)
	u, v = u[:len(dst)], v[:len(dst)]
	for j := range dst {
		dst[j] = u[j] + float64(c*v[j])
	}
	return dst
}

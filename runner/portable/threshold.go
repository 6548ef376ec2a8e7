package portable

import "math"

// SoftThreshold moves v towards zero by t, and stops there.
func SoftThreshold(v, t float64) float64 {
	if math.Abs(v) <= t {
		return 0
	}
	return v - math.Copysign(t, v)
}

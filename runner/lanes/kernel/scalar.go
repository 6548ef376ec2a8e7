package kernel

import "unsafe"

// What the portable kernels use in place of an instruction.

// The kernels step through a sparse matrix's starts eight bytes at a time.
var _ [unsafe.Sizeof(0) - 8]struct{}

// at adds the constant last, so that neighbouring lanes share one pointer: arm64 has no address with all three.
func at[T any](base *T, bytes, constant int) *T {
	return (*T)(unsafe.Add(unsafe.Add(unsafe.Pointer(base), bytes), constant))
}

func choose(condition bool, a, b float64) float64 {
	if condition {
		return a
	}
	return b
}

// lesser and greater treat NaN and signed zeros as x86 does, unlike min and max.
func lesser(a, b float64) float64  { return choose(a < b, a, b) }
func greater(a, b float64) float64 { return choose(a > b, a, b) }

func sign(a float64) float64 { return choose(a > 0, 1, choose(a < 0, -1, a)) }

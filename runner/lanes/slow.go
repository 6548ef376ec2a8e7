package lanes

import (
	"math"

	"tracker/runner/lanes/kernel"
	"tracker/runner/lanes/program"
)

// slowOp gives the bits of an op that has no vector instructions.
type slowOp struct {
	op            program.Op
	multiply      kernel.Elementwise
	power, square []float64
}

func newSlowOp(op program.Op, set *kernel.Set, width int) *slowOp {
	return &slowOp{op, set.Multiply, NewVector(width, 0), NewVector(width, 0)}
}

// apply works out one vector. Neighbouring lanes often have the same operands, and then share the work.
func (s *slowOp) apply(out, a, b []float64) {
	whole := s.op == program.Power && s.raise(a, b[0])
	exponent := b[0]
	var last [2]uint64
	var result float64
	for lane := range out {
		x, y := a[lane], b[lane]
		operands := [2]uint64{math.Float64bits(x), math.Float64bits(y)}
		switch {
		case whole && y == exponent && isWellInRange(s.power[lane]):
			result = s.power[lane]
		case lane == 0 || operands != last:
			result = s.op.Apply(x, y, 0)
		}
		out[lane], last = result, operands
	}
}

// raise sets s.power to aⁿ, if n is a count such as the t of βᵗ. It squares and multiplies in the order
// that math.Pow does, and so has its bits wherever nothing overflows or underflows.
func (s *slowOp) raise(a []float64, n float64) bool {
	if !(1 <= n && n < 1<<53) || n != math.Floor(n) {
		return false
	}
	power, square, factor := &s.power[0], &s.square[0], &a[0]
	soFar := &Ones[0]
	for bits := int64(n); ; bits >>= 1 {
		if bits&1 == 1 {
			s.multiply(power, 0, soFar, 0, factor, 0, 1, len(a))
			soFar = power
		}
		if bits == 1 {
			return true
		}
		s.multiply(square, 0, factor, 0, factor, 0, 1, len(a))
		factor = square
	}
}

func isWellInRange(x float64) bool { return 1e-300 < math.Abs(x) && math.Abs(x) < 1e300 }

package lanes

import (
	"math"

	"tracker/runner/lanes/kernel"
	"tracker/runner/lanes/program"
)

// slowOp gives the bits of an op that has no vector instructions.
type slowOp struct {
	op     program.Op
	set    *kernel.Set
	powers []float64
}

// apply works out one vector. A power such as βᵗ is taken in all lanes at once.
// Otherwise neighbouring lanes that have the same operands share the work.
func (s slowOp) apply(out, a, b []float64) {
	n := b[0]
	whole := s.op == program.Power && 1 <= n && n < 1<<53 && n == float64(int(n))
	if whole {
		s.set.WholePower(&s.powers[0], &a[0], int(n), len(a))
	}
	var lastA, lastB uint64
	var result float64
	for lane := range out {
		x, y := a[lane], b[lane]
		if lane == 0 || math.Float64bits(x) != lastA || math.Float64bits(y) != lastB {
			result = s.powers[lane]
			if !whole || y != n || !isWellInRange(result) {
				result = s.op.Apply(x, y, 0)
			}
		}
		out[lane] = result
		lastA = math.Float64bits(x)
		lastB = math.Float64bits(y)
	}
}

func isWellInRange(x float64) bool { return 1e-300 < math.Abs(x) && math.Abs(x) < 1e300 }

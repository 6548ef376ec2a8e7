package problem

import (
	"math"
	"slices"

	"tracker/runner/lanes"
	"tracker/runner/problem/linalg"
)

// losses works out a model's ℓ(z, b) and its derivatives in z, for linalg.BlockRows rows at most. It uses
// the engine's kernels, whose exp is the same on every processor. Each result keeps its relative precision
// as the loss tends to zero, on which the approach to an infimum rests. It is for one goroutine.
type losses struct {
	model   Model
	kernel  *lanes.Loss
	z, each lanes.Array
}

var zeros [linalg.BlockRows]float64

// Loss returns the model's ℓ on the given kernels, for products that lack the given Problem.Offset.
func (m Model) Loss(k *lanes.Kernels, offset float64) *lanes.Loss {
	switch m {
	case Logistic:
		return k.Logistic(offset)
	case Poisson:
		return k.Poisson(offset)
	}
	return k.Linear()
}

func (m Model) losses() *losses {
	return &losses{m, m.Loss(linalg.Kernels(), 0), lanes.NewArray(linalg.BlockRows, 1), lanes.NewArray(linalg.BlockRows, 1)}
}

func (l *losses) hold(z []float64) lanes.Array {
	held := l.z.Slice(0, len(z))
	copy(held.Flat(), z)
	return held
}

// slopes returns each ℓ′, which holds until the next call.
func (l *losses) slopes(z, labels []float64) []float64 {
	held := l.hold(z)
	l.kernel.Slopes(held, labels)
	return held.Flat()
}

// fill sets each row's ℓ, ℓ′ and ℓ″.
func (l *losses) fill(values, slopes, curvatures, z, labels []float64) {
	each := l.each.Slice(0, len(z))
	l.kernel.Each(each, l.hold(z), labels, zeros[:])
	copy(values, each.Flat())
	copy(slopes, l.slopes(z, labels))
	if l.model == Poisson {
		copy(curvatures, l.slopes(z, zeros[:]))
	}
	for i, slope := range slopes {
		switch l.model {
		case Linear:
			curvatures[i] = 1
		case Logistic:
			curvatures[i] = math.Abs(slope) * (1 - math.Abs(slope))
		}
		if curvatures[i] < leastRowCurvature {
			curvatures[i] = leastRowCurvature
		}
	}
}

// link returns the z at which h(z) is the given mean. It is infinite at an end of h's range.
func (m Model) link(mean float64) float64 {
	switch {
	case m == Linear:
		return mean
	case mean == 0:
		return math.Inf(-1)
	case m == Poisson:
		return portableLog(mean)
	case mean == 1:
		return math.Inf(1)
	}
	return portableLog(mean / (1 - mean))
}

// trueCurvatures returns each row's ℓ″ to its last digits, however small it is.
func (m Model) trueCurvatures(z []float64) []float64 {
	if m == Linear {
		return slices.Repeat([]float64{1}, len(z))
	}
	curvatures, l := slices.Clone(z), m.losses()
	for block := range slices.Chunk(curvatures, linalg.BlockRows) {
		if m == Poisson {
			copy(block, l.slopes(block, zeros[:]))
			continue
		}
		for i, value := range block {
			block[i] = -math.Abs(value)
		}
		for i, rarer := range l.slopes(block, zeros[:]) {
			block[i] = rarer * (1 - rarer)
		}
	}
	return curvatures
}

// shrink is soft thresholding.
func shrink(v, by float64) float64 {
	if math.Abs(v) <= by {
		return 0
	}
	return v - math.Copysign(by, v)
}

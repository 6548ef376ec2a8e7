package problem

import (
	"slices"

	"tracker/runner/lanes"
	"tracker/runner/problem/linalg"
)

// losses works out a model's ℓ(z, b) and its derivatives in z, for linalg.BlockRows rows at most. It uses
// the engine's kernels, whose exp is the same on every processor. Each result keeps its relative precision
// as the loss tends to zero, on which the approach to an infimum rests. It is for one goroutine.
type losses struct {
	model   *Model
	kernel  *lanes.Loss
	z, each lanes.Array
	one     [2]float64 // the z and the label of slope
}

var zeros [linalg.BlockRows]float64

func (m *Model) losses() *losses {
	return &losses{
		model:  m,
		kernel: m.Kernels(linalg.Kernels(), 0),
		z:      lanes.NewArray(linalg.BlockRows, 1),
		each:   lanes.NewArray(linalg.BlockRows, 1),
	}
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

// means returns each h(z), which holds until the next call.
func (l *losses) means(z []float64) []float64 { return l.slopes(z, zeros[:]) }

// slope returns one row's ℓ′.
func (l *losses) slope(z, label float64) float64 {
	l.one = [2]float64{z, label}
	return l.slopes(l.one[:1], l.one[1:])[0]
}

// values returns each ℓ, which holds until the next call.
func (l *losses) values(z, labels []float64) []float64 {
	each := l.each.Slice(0, len(z))
	l.kernel.Each(each, l.hold(z), labels, zeros[:])
	return each.Flat()
}

// fill sets each row's ℓ, ℓ′ and ℓ″.
func (l *losses) fill(values, slopes, curvatures, z, labels []float64) {
	copy(values, l.values(z, labels))
	copy(slopes, l.slopes(z, labels))
	glm := l.model.GLM
	if glm != nil && glm.CurvatureCancels {
		copy(curvatures, z)
		glm.ExactCurvatures(curvatures, l.means)
	} else {
		for i, slope := range slopes {
			curvatures[i] = l.model.Curvature(slope, labels[i])
		}
	}
	if glm == nil {
		return
	}
	for i, curvature := range curvatures {
		if curvature < leastRowCurvature {
			curvatures[i] = leastRowCurvature
		}
	}
}

// trueCurvatures returns each row's ℓ″ to its last digits, however small it is.
func (m *Model) trueCurvatures(z []float64) []float64 {
	curvatures := slices.Clone(z)
	l := m.losses()
	for block := range slices.Chunk(curvatures, linalg.BlockRows) {
		m.GLM.ExactCurvatures(block, l.means)
	}
	return curvatures
}

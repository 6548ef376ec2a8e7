package engine

import (
	"slices"
	"sync"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/portable"
	"tracker/runner/problem"
)

// Problem is a solved problem, with what its packs share worked out once.
type Problem struct {
	*problem.Problem
	OptimumLength float64
	k             *lanes.Kernels

	optimum       []float64
	train         *batch  // all the rows
	columns       []int32 // 0, 1, 2, …: one for each weight
	differences   *dataset.Matrix
	ones, zeros   []float64 // one for each column and each row
	gap           func() *gapForm
	start         func() snapshot
	spectrum      func() *spectrum
	unevenColumns func() bool
	roundingRates func() []float64
	initialGaps   sync.Map // by seed

	rotated     func() *Problem // nil where there is none
	original    *Problem        // of a rotated problem, with the basis that it is in
	eigenbasis  *spectrum
	turnedStart float64 // its gap at x₀, which differs from the original's by rounding
}

// Prepare makes a solved problem ready to run on the given kernels.
func Prepare(solved *problem.Problem, k *lanes.Kernels) *Problem {
	p := &Problem{Problem: solved, k: k, optimum: solved.Optimum(), columns: lanes.Counting(solved.Dimension())}
	if len(p.optimum) == 0 { // none is known, so a run has diverged when it is far from zero
		p.optimum = make([]float64, p.Dimension())
	}
	p.differences = differences(solved)
	p.OptimumLength = portable.Norm(p.optimum)
	size := max(p.Dimension(), Rows(solved), layerBlock, TrailLength+1)
	p.ones, p.zeros = slices.Repeat([]float64{1}, size), make([]float64, size)
	p.gap, p.spectrum, p.rotated = sync.OnceValue(p.newGapForm), sync.OnceValue(p.newSpectrum), sync.OnceValue(p.newRotated)
	p.start, p.unevenColumns = sync.OnceValue(p.newStart), sync.OnceValue(p.hasUnevenColumns)
	p.roundingRates = sync.OnceValue(solved.RoundingRates)
	if p.Data != nil {
		p.train = &batch{Examples: p.Data.Train, columns: p.columns[:p.Columns()], weights: p.columns, norms: squaredNorms(&p.Data.Train.Matrix)}
	}
	return p
}

// Farthest is the squared distance from x* beyond which a run has diverged.
func (p *Problem) Farthest() float64 {
	distance := 1e12 * (1 + p.OptimumLength)
	return distance * distance
}

// Rows is the work of one pass. A quadratic counts as one row.
func Rows(p *problem.Problem) int {
	if p.Data == nil {
		return 1
	}
	return p.Data.Train.Rows
}

func squaredNorms(m *dataset.Matrix) []float64 {
	norms := make([]float64, m.Rows)
	for i := range norms {
		_, values := m.Row(i)
		for _, a := range values {
			norms[i] += float64(a * a)
		}
	}
	return norms
}

// firstUnits is the number of weights for each column: they come first, a unit after another.
func firstUnits(p *problem.Problem) int {
	if p.Network != nil {
		return p.Network.Widths[1]
	}
	return p.Outputs()
}

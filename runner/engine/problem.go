package engine

import (
	"slices"
	"sync"

	"tracker/runner/dataset"
	"tracker/runner/engine/implicit"
	"tracker/runner/engine/predict"
	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/portable"
	"tracker/runner/problem"
	"tracker/runner/problem/linalg"
)

// Problem is a solved problem, with what its packs share worked out once.
type Problem struct {
	*problem.Problem
	OptimumLength float64
	k             *lanes.Kernels

	optimum        []float64
	train          *sampling.Batch // all the rows
	columns        []int32         // 0, 1, 2, …: one for each weight
	differences    *dataset.Matrix
	ones, zeros    []float64 // one for each column and each row
	gap            func() *gapTerms
	snapshotAtZero func() snapshot
	implicit       *implicit.Problem
	roundingRates  func() []float64
	initialGaps    sync.Map // by seed

	inEigenbasis      func() *Problem // nil where there is none
	original          *Problem        // of a rotated problem, with the basis that it is in
	eigenbasis        *implicit.Spectrum
	rotatedInitialGap float64 // its gap at x₀, which differs from the original's by rounding
}

// Prepare makes a solved problem ready to run on the given kernels.
func Prepare(solved *problem.Problem, k *lanes.Kernels) *Problem {
	p := &Problem{Problem: solved, k: k, optimum: solved.Optimum(), columns: lanes.Counting(solved.Dimension())}
	if len(p.optimum) == 0 { // none is known, so a run has diverged when it is far from zero
		p.optimum = make([]float64, p.Dimension())
	}
	p.differences = differences(solved)
	p.OptimumLength = portable.Norm(p.optimum)
	size := max(p.Dimension(), Rows(solved), predict.LayerBlock, TraceLength+1)
	p.ones = slices.Repeat([]float64{1}, size)
	p.zeros = make([]float64, size)
	p.gap = sync.OnceValue(p.newGapTerms)
	p.inEigenbasis = sync.OnceValue(p.newInEigenbasis)
	p.snapshotAtZero = sync.OnceValue(p.newSnapshotAtZero)
	p.roundingRates = sync.OnceValue(solved.RoundingRates)
	if p.Data != nil {
		p.train = &sampling.Batch{
			Examples: p.Data.Train, ColumnList: p.columns[:p.Columns()], WeightList: p.columns,
			Norms: linalg.SquaredRowLengths(&p.Data.Train.Matrix),
		}
	}
	p.implicit = implicit.NewProblem(solved, k, p.train, p.DivergenceLimit())
	return p
}

// DivergenceLimit is the squared distance from x* beyond which a run has diverged.
func (p *Problem) DivergenceLimit() float64 {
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

// firstUnits is the number of weights for each column: they come first, a unit after another.
func firstUnits(p *problem.Problem) int {
	if p.Network != nil {
		return p.Network.Widths[1]
	}
	return p.Outputs()
}

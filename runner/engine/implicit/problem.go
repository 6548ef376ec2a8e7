// Package implicit solves the implicit (proximal) steps that have no short form: those with l1, and joint ones,
// which minimise over a whole batch at once. It works on all the lanes of a pack together.
//
// Start with Solver. joint.go chooses among the ways to take a joint step, and each of those has a file.
package implicit

import (
	"math"
	"slices"
	"sync"

	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// Problem is what the solvers on one problem share.
type Problem struct {
	*problem.Problem
	// Spectrum is that of all the rows, for least squares. It is worked out when first needed.
	Spectrum func() *Spectrum

	k               *lanes.Kernels
	train           *sampling.Batch
	divergenceLimit float64
	unevenColumns   func() bool
}

// NewProblem takes all the problem's rows, or nil if it has none. A step whose squared length at the start is beyond
// divergenceLimit need not be exact.
func NewProblem(of *problem.Problem, k *lanes.Kernels, train *sampling.Batch, divergenceLimit float64) *Problem {
	p := &Problem{Problem: of, k: k, train: train, divergenceLimit: divergenceLimit}
	p.Spectrum = sync.OnceValue(p.newSpectrum)
	p.unevenColumns = sync.OnceValue(p.hasUnevenColumns)
	return p
}

// hasUnevenColumns reports whether some column's entries are all far smaller than another's greatest.
func (p *Problem) hasUnevenColumns() bool {
	sizes := make([]float64, p.Dimension())
	for i := range p.train.Rows {
		columns, values := p.train.Entries(i)
		for k, a := range values {
			sizes[columns[k]] = max(sizes[columns[k]], math.Abs(a))
		}
	}
	return slices.Max(sizes) > 1e4*slices.Min(sizes)
}

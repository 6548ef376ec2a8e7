package engine

import (
	"context"

	"tracker/runner/dataset"
	"tracker/runner/portable"
	"tracker/runner/problem"
	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// A step that is linear in its vectors does the same in any orthonormal basis. On dense least squares
// without l1 it is taken in the Hessian's eigenbasis, where a gap costs d multiplications and not d²/2.

// newInEigenbasis returns the problem in that basis, or nil where rotating the data would take long or,
// by mixing directions of very different size, lose digits.
func (p *Problem) newInEigenbasis() *Problem {
	const mostCurvatureRatio = 1e6
	d := p.Dimension()
	if !p.Rotatable() || p.GivenStart != nil {
		return nil
	}
	h := p.implicit.Spectrum()
	rank := h.Basis.Rows
	if rank == 0 || rank < min(d, p.train.Rows) || h.Curvatures[0] > mostCurvatureRatio*h.Curvatures[rank-1] {
		return nil
	}

	basis := linalg.Transpose(&h.Basis, nil)
	rotate := func(rows *dataset.Matrix) dataset.Matrix { return *linalg.Product(context.Background(), rows, basis) }
	data := &dataset.Dataset{Train: dataset.Examples{Matrix: rotate(&p.train.Matrix), Labels: p.train.Labels}}
	test := p.Data.Test
	if test != nil {
		data.Test = &dataset.Examples{Matrix: rotate(&test.Matrix), Labels: test.Labels}
	}
	rotatedProblem := &problem.Problem{Model: p.Model, Data: data, L2: p.L2, Record: p.Record}
	rotatedProblem.Record.Optimum = nil
	for _, x := range rotate(&dataset.Matrix{Rows: 1, Columns: d, Values: p.optimum}).Values {
		rotatedProblem.Record.Optimum = append(rotatedProblem.Record.Optimum, record.Weight{Value: x})
	}
	rotated := Prepare(rotatedProblem, p.k)
	rotated.original, rotated.eigenbasis = p, h
	rotated.rotatedInitialGap = rotated.InitialGap(record.NoSeed)
	return rotated
}

// inOwnBasis returns a point in the original problem's columns.
func (p *Problem) inOwnBasis(x []float64) []float64 {
	if p.eigenbasis == nil {
		return x
	}
	back := make([]float64, p.eigenbasis.Basis.Columns)
	for k, along := range x {
		_, direction := p.eigenbasis.Basis.Row(k)
		portable.AddScaled(back, along, direction)
	}
	return back
}

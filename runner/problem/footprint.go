package problem

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"

	"tracker/runner/dataset"
	"tracker/runner/problem/linalg"
	"tracker/runner/support/memory"
)

// footprint is the memory that problems take, in bytes.
type footprint struct {
	kept      float64 // while they run
	workspace float64 // on top of that, while one of them is made or solved
}

func (f footprint) with(other footprint) footprint {
	return footprint{f.kept + other.kept, max(f.workspace, other.workspace)}
}

// check refuses problems that keep over half of the memory, since the packs may take the other half.
// Solving comes before the packs, and leaves a quarter for garbage.
func (f footprint) check() error {
	const advice = "use fewer or smaller problems, or more memory"
	limit := float64(memory.Limit())
	inWords := func(bytes float64) string { return humanize.Bytes(uint64(bytes)) }
	peak := f.kept + f.workspace
	switch {
	case f.kept > limit/2:
		return fmt.Errorf("with this problem the grid's data needs %s, and the limit is %s, "+
			"half of the memory that tracker may use here; %s", inWords(f.kept), inWords(limit/2), advice)
	case peak > limit*3/4:
		return fmt.Errorf("with this problem, finding the optima needs %s, and the limit is %s, "+
			"three quarters of the memory that tracker may use here; %s", inWords(peak), inWords(limit*3/4), advice)
	}
	return nil
}

// shape is the size of a problem's data. A quadratic has only columns.
type shape struct {
	rows, columns, values int
	sparse                bool
	testRows, classes     int
}

func shapeOf(m *dataset.Matrix) shape {
	return shape{rows: m.Rows, columns: m.Columns, values: len(m.Values), sparse: m.Sparse()}
}

// syntheticShape is the shape of the data that a spec draws, or zero if it reads a file.
func (s Spec) syntheticShape() shape {
	switch {
	case s.Model.Rowless:
		return shape{columns: max(s.Features, len(s.Eigenvalues))}
	case s.Data != "":
		return shape{}
	case s.Condition > 0:
		return shape{rows: s.Rows, columns: s.Features, values: s.Rows * s.Features, classes: s.Classes}
	}
	values := int(float64(s.Rows) * float64(s.Features) * cmp.Or(s.Density, 1))
	return shape{rows: s.Rows, columns: min(s.Features, values), values: values, sparse: s.sparse(), classes: s.Classes}
}

func (s shape) matrixBytes() float64 {
	if s.sparse {
		return float64(12*s.values + 8*s.rows)
	}
	return float64(8 * s.values)
}

// The figures below are the peaks measured on many shapes, rounded up.

// dataBytes counts the matrix, the labels as given and as fitted, and the columns' descriptions.
func (s shape) dataBytes() float64 {
	return s.matrixBytes() + float64(16*s.rows+64*s.columns)
}

// drawing is the footprint of the data that a spec draws, which is copied as it is prepared.
func (s Spec) drawing() footprint {
	drawn := s.syntheticShape()
	copies := 1.25
	if s.Condition > 0 || drawn.sparse {
		copies = 3 // singular vectors, or slices that grow
	}
	vectors := float64(160*(s.Rows+s.Features) + 8*s.Rows*s.Teacher)
	return footprint{kept: drawn.dataBytes(), workspace: float64(copies*drawn.matrixBytes()) + vectors}
}

// solving is what one problem takes beside its data, which it may share with others.
func (s shape) solving(spec Spec) footprint {
	n, d := float64(s.rows), float64(s.columns)
	f := footprint{kept: float64(40*n) + float64(128*d), workspace: float64(240 * (n + d))} // vectors
	if spec.Model.Rowless || spec.hasLayers() {
		return f
	}
	narrow := linalg.NarrowShape(s.columns, s.values)
	lasso := spec.L1.Weight+spec.Fused.Weight > 0
	copies := 3.0 // of the matrix: transposed, sorted and cut down
	switch {
	case narrow && !lasso:
		copies = 1
	case s.sparse && d > n && !lasso && spec.L2.Weight == 0:
		copies = 6 // interpolate's
	}
	f.workspace += float64(copies * s.matrixBytes())
	switch { // Gram matrices and their factors
	case d <= linalg.MaxFactored:
		f.workspace += float64(16*d*d) + float64(64*d*min(n, d))
	case lasso:
		f.workspace += float64(24 * linalg.MaxFactored * min(n+1000, linalg.MaxFactored))
	}
	if narrow && spec.Model.LeastSquares() {
		f.kept += float64(16 * d * min(n, d)) // the factor and the root
	}
	if s.classes > 0 {
		f = s.withClasses(f)
	}
	if s.rotatable(spec.Model, lasso) {
		// the rows in the eigenbasis, and their vectors
		f.kept += float64(8*(n+float64(s.testRows))*min(n, d)) + float64(24*n)
	}
	return f
}

// withClasses adds to the footprint of one output what those of a softmax model take.
func (s shape) withClasses(f footprint) footprint {
	n := float64(s.rows)
	d := float64(s.columns)
	k := float64(s.classes)
	f.kept += float64(k * (float64(8*n) + float64(128*d)))
	f.workspace += float64(240*k*(n+d)) + s.matrixBytes() // vectors, and the squares behind the Hessian's diagonal
	if k*d*d <= maxBlockEntries {
		f.workspace += float64(16 * k * d * d)
	}
	if k*d <= linalg.MaxFactored {
		f.workspace += float64(48 * k * d * k * d) // the Hessian and its factors
		contrasts := k * (k - 1) * max(float64(s.values), n)
		if contrasts <= maxContrasts {
			f.workspace += float64(48 * contrasts)
		}
	}
	return f
}

// fusing is what a problem with a graph takes: the networks, and a second problem on merged columns.
func (s shape) fusing(spec Spec, g *Graph) footprint {
	if g == nil {
		return footprint{}
	}
	edges := float64(len(g.Edges))
	networks := float64(320 * (edges + 2*float64(s.columns)))
	return footprint{kept: 8 * edges, workspace: 2*s.solving(spec).workspace + networks}
}

// Rotatable reports whether runs may work on a copy of the data in the Hessian's eigenbasis: it is dense least
// squares without l1 or fused, and quick to rotate. Loading a problem leaves memory for that copy.
func (p *Problem) Rotatable() bool {
	return p.Data != nil && p.Network == nil && shapeOf(&p.Data.Train.Matrix).rotatable(p.Model, p.L1+p.Fused > 0)
}

func (s shape) rotatable(m *Model, lasso bool) bool {
	const mostFeatures, mostWork = 256, 2e8
	n, d := float64(s.rows), float64(s.columns)
	return m.LeastSquares() && !lasso && !s.sparse && d <= mostFeatures && n*d*d <= mostWork
}

// shape is that of the training data.
func (c *content) shape() shape {
	if c.data == nil {
		return shape{columns: len(c.quadratic.Eigenvalues)}
	}
	s := shapeOf(&c.data.Train.Matrix)
	s.classes = len(c.data.Classes)
	if c.data.Test != nil {
		s.testRows = c.data.Test.Rows
	}
	return s
}

func (c *content) bytes() float64 {
	if c.data == nil || c.data.Test == nil {
		return c.shape().dataBytes()
	}
	return c.shape().dataBytes() + shapeOf(&c.data.Test.Matrix).dataBytes()
}

// Package predict evaluates a model on rows, for every lane at once: its outputs, its loss, and their first and
// second derivatives in the weights.
package predict

import (
	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// A Predictor gives the outputs of some rows from the weights, a block of rows at a time. A block's z has a
// vector for each output and row, and goes by output. The weights are those of the rows' columns: see sampling.Batch.
type Predictor interface {
	// Outputs shows each block's outputs to use.
	Outputs(rows *sampling.Batch, x lanes.Array, use BlockFunc)
	// Gradient sets out to the sum over the rows, where toSlopes turns a block's outputs into their slopes.
	Gradient(out lanes.Array, rows *sampling.Batch, x lanes.Array, toSlopes BlockFunc)
}

// A BlockFunc is given the z of the block that begins at row from.
type BlockFunc = func(from int, z lanes.Array)

// IsScalar reports whether a row has one output, which is its product with the weights.
func IsScalar(p *problem.Problem) bool { return p.Network == nil && p.Classes == 0 }

// New returns the predictor of a problem's model.
func New(p *problem.Problem, k *lanes.Kernels, blocks *RowBlocks) Predictor {
	if IsScalar(p) {
		return &oneOutput{rowBlocks: blocks}
	}
	return newLayers(p, k)
}

// oneOutput is the predictor of a scalar model.
type oneOutput struct {
	rowBlocks   *RowBlocks
	interleaved lanes.Array // the block in hand, of rows that go by lane
	z           lanes.Array
}

func (o *oneOutput) Outputs(rows *sampling.Batch, x lanes.Array, use BlockFunc) {
	if rows.ByLane == nil {
		o.rowBlocks.Products(&rows.Matrix, x, use)
		return
	}
	const cachedNumbers = 2048
	k := o.rowBlocks.Kernels
	block := max(1, cachedNumbers/(x.Count*x.Width))
	for from := 0; from < rows.Rows; from += block {
		o.z.Resize(min(block, rows.Rows-from), x.Width)
		rows.Interleave(k, &o.interleaved, from, o.z.Count)
		for i := range o.z.Count {
			k.Inner(o.z.At(i), x, o.interleaved.Slice(i*x.Count, x.Count))
		}
		use(from, o.z)
	}
}

func (o *oneOutput) Gradient(out lanes.Array, rows *sampling.Batch, x lanes.Array, toSlopes BlockFunc) {
	if rows.ByLane == nil {
		o.rowBlocks.Gradient(out, &rows.Matrix, x, toSlopes)
		return
	}
	clear(out.Flat())
	o.Outputs(rows, x, func(from int, z lanes.Array) {
		toSlopes(from, z)
		for i := range z.Count {
			o.rowBlocks.Kernels.AddScaled(out, z.At(i), o.interleaved.Slice(i*x.Count, x.Count))
		}
	})
}

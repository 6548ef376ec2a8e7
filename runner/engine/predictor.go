package engine

import (
	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// A predictor gives the outputs of some rows from the weights, a block of rows at a time. A block's z has a
// vector for each output and row, and goes by output. The weights are those of the rows' columns: see batch.
type predictor interface {
	products(rows *batch, x lanes.Array, use func(from int, z lanes.Array))
	// gradient sets out to the sum over the rows, where toSlopes turns a block's outputs into their slopes.
	gradient(out lanes.Array, rows *batch, x lanes.Array, toSlopes func(from int, z lanes.Array))
}

// A rowLoss applies the model's loss to such a z.
type rowLoss interface {
	Slopes(z lanes.Array, labels []float64)
	Each(out, z lanes.Array, labels, reference []float64)
	Add(out []float64, z lanes.Array, labels, reference []float64)
}

// isScalar reports whether a row has one output, which is its product with the weights.
func isScalar(p *problem.Problem) bool { return p.Network == nil && p.Classes == 0 }

// oneOutput is the predictor of such a model.
type oneOutput struct {
	sweeper     *sweeper
	interleaved lanes.Array // the block in hand, of rows that go by lane
	z           lanes.Array
}

func (o *oneOutput) products(rows *batch, x lanes.Array, use func(from int, z lanes.Array)) {
	if rows.byLane == nil {
		o.sweeper.products(&rows.Matrix, x, use)
		return
	}
	const cachedNumbers = 2048
	k, block := o.sweeper.k, max(1, cachedNumbers/(x.Count*x.Width))
	for from := 0; from < rows.Rows; from += block {
		o.z.Resize(min(block, rows.Rows-from), x.Width)
		rows.interleave(k, &o.interleaved, from, o.z.Count)
		for i := range o.z.Count {
			k.Inner(o.z.At(i), x, o.interleaved.Slice(i*x.Count, x.Count))
		}
		use(from, o.z)
	}
}

func (o *oneOutput) gradient(out lanes.Array, rows *batch, x lanes.Array, toSlopes func(from int, z lanes.Array)) {
	if rows.byLane == nil {
		o.sweeper.gradient(out, &rows.Matrix, x, toSlopes)
		return
	}
	clear(out.Flat())
	o.products(rows, x, func(from int, z lanes.Array) {
		toSlopes(from, z)
		for i := range z.Count {
			o.sweeper.k.AddScaled(out, z.At(i), o.interleaved.Slice(i*x.Count, x.Count))
		}
	})
}

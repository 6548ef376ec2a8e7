package predict

import (
	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// Layers is the predictor of a network. A model without hidden layers is one layer without biases.
type Layers struct {
	k          *lanes.Kernels
	widths     []int
	biased     bool
	activation lanes.Activation
	baselines  lanes.Array // of each class, if they have any
	whole      wholeGradient

	// Of the block of rows in hand.
	shape          []problem.Layer
	rows           *sampling.Batch
	interleaved    lanes.Array // the values of rows that go by lane
	from, count    int
	values, slopes []units // of each layer's outputs; the last layer's values become its slopes
}

// units holds a vector for each of a layer's outputs and each row of a block.
type units struct {
	lanes.Array
	rows, stride int
}

func (u *units) unit(i int) lanes.Array { return u.Slice(i*u.stride, u.rows) }

// matrix has a row for each of so many units, from the given one on.
func (u *units) matrix(from, count int) lanes.Matrix {
	return u.Slice(from*u.stride, count*u.stride).Matrix(count, u.rows, u.stride)
}

func (u *units) all() lanes.Matrix { return u.matrix(0, u.Count/u.stride) }

// LayerBlock is the most rows in a block. Each block reads all the weights again, so most batches should be one.
const LayerBlock = 128

func newLayers(p *problem.Problem, k *lanes.Kernels) *Layers {
	l := &Layers{k: k, widths: []int{p.Columns(), p.Outputs()}, activation: k.Tanh()}
	if p.Network != nil {
		l.widths, l.biased = p.Network.Widths, true
		if p.Network.Activation == problem.ReLU {
			l.activation = k.ReLU()
		}
	}
	if p.ClassBaselines != nil {
		l.baselines = lanes.NewArray(p.Classes, lanes.MaxWidth)
		k.Broadcast(l.baselines, p.ClassBaselines)
	}
	l.shape = (&problem.Network{Widths: l.widths}).Layers()
	l.values = make([]units, len(l.shape))
	l.slopes = make([]units, len(l.shape))
	return l
}

func (l *Layers) last() int { return len(l.shape) - 1 }

// eachBlock takes one block of the rows in hand after another.
func (l *Layers) eachBlock(rows *sampling.Batch, do func()) {
	// A sparse batch has only the columns that it uses, and the first layer only their weights.
	missing := (l.shape[0].Inputs - rows.Columns) * l.shape[0].Outputs
	for i := range l.shape {
		l.shape[i].Weights -= missing
		l.shape[i].Biases -= missing
	}
	l.shape[0].Inputs = rows.Columns
	l.shape[0].Weights = 0
	for l.rows, l.from = rows, 0; l.from < rows.Rows; l.from += l.count {
		l.count = min(LayerBlock, rows.Rows-l.from)
		if rows.ByLane != nil {
			rows.Interleave(l.k, &l.interleaved, l.from, l.count)
		}
		do()
	}
}

// resize readies u for the outputs of a layer. Hidden ones lie an odd number apart, to spread over the cache's sets.
func (l *Layers) resize(u *units, layer, width int) *units {
	u.rows, u.stride = l.count, l.count
	if layer < l.last() {
		u.stride |= 1
	}
	u.Resize(l.shape[layer].Outputs*u.stride, width)
	return u
}

func weightsOf(layer problem.Layer, x lanes.Array) lanes.Matrix {
	return x.Slice(layer.Weights, layer.Outputs*layer.Inputs).Matrix(layer.Outputs, layer.Inputs, layer.Inputs)
}

// inputs has a row for each of a layer's inputs, and a column for each row of the block, which must be dense.
func (l *Layers) inputs(layer int) lanes.Matrix {
	switch {
	case layer > 0:
		return l.values[layer-1].all()
	case l.rows.ByLane != nil:
		return l.interleaved.Matrix(l.count, l.rows.Columns, l.rows.Columns).T()
	}
	return lanes.DenseRows(&l.rows.Matrix, l.from, l.count).T()
}

// affine sets out to W·inputs + b, for a layer's part of x.
func (l *Layers) affine(out *units, layer int, x lanes.Array) {
	shape := l.shape[layer]
	z := l.resize(out, layer, x.Width).all()
	biases := lanes.Repeat(lanes.Zeros[:x.Width], shape.Outputs)
	if l.biased {
		biases = x.Slice(shape.Biases, shape.Outputs)
	}
	if layer > 0 || !l.rows.Sparse() {
		l.k.MultiplyMatrices(z, biases.Repeated(l.count), weightsOf(shape, x), l.inputs(layer))
		return
	}
	for o := range shape.Outputs {
		l.k.Dots(out.unit(o), &l.rows.Matrix, l.from, x.Slice(o*shape.Inputs, shape.Inputs))
		l.k.AddScaled(out.unit(o), lanes.Ones, lanes.Repeat(biases.At(o), l.count))
	}
}

// forward works out every layer's values, and returns the last one's.
func (l *Layers) forward(x lanes.Array) lanes.Array {
	for layer := range l.shape {
		l.affine(&l.values[layer], layer, x)
		if layer < l.last() {
			l.activation.Apply(l.values[layer].Array)
		}
	}
	outputs := &l.values[l.last()]
	for class := range l.baselines.Count {
		l.k.AddScaled(outputs.unit(class), lanes.Ones, lanes.Repeat(l.baselines.At(class)[:x.Width], l.count))
	}
	return outputs.Array
}

// addProduct adds a·b to sum. With fresh, sum starts from zero.
func (l *Layers) addProduct(sum lanes.Matrix, fresh bool, a, b lanes.Matrix) {
	start := sum
	if fresh {
		start = sum.Filled(lanes.Zeros)
	}
	l.k.MultiplyMatrices(sum, start, a, b)
}

// transposed adds Wᵀ·slopes to out, for a layer's part of x.
func (l *Layers) transposed(out *units, fresh bool, layer int, x lanes.Array, slopes *units) {
	l.addProduct(l.resize(out, layer-1, x.Width).all(), fresh, weightsOf(l.shape[layer], x).T(), slopes.all())
}

// A GradientSink takes a gradient a part at a time.
type GradientSink interface {
	// Part returns the memory for so many weights, from the given one on. Done follows when that is filled.
	Part(from, count int) lanes.Array
	Done(from int, part lanes.Array)
}

// wholeGradient keeps every part.
type wholeGradient struct{ lanes.Array }

func (g *wholeGradient) Part(from, count int) lanes.Array { return g.Slice(from, count) }
func (g *wholeGradient) Done(int, lanes.Array)            {}

// partUnits is how many units' weights make a part: as many as the widest kernel works on at once.
const partUnits = 5

// addGradient adds the block's share of a layer's gradient, given the slopes at its outputs.
func (l *Layers) addGradient(out GradientSink, layer int, slopes *units) {
	shape, fresh := l.shape[layer], l.from == 0
	for first := 0; first < shape.Outputs; first += partUnits {
		count := min(partUnits, shape.Outputs-first)
		from := shape.Weights + first*shape.Inputs
		part := out.Part(from, count*shape.Inputs)
		if layer > 0 || !l.rows.Sparse() {
			sum := part.Matrix(count, shape.Inputs, shape.Inputs)
			l.addProduct(sum, fresh, slopes.matrix(first, count), l.inputs(layer).T())
		} else {
			for o := range count {
				l.k.Spread(part.Slice(o*shape.Inputs, shape.Inputs), fresh, &l.rows.Matrix, l.from, slopes.unit(first+o))
			}
		}
		out.Done(from, part)
	}
	if l.biased {
		part := out.Part(shape.Biases, shape.Outputs)
		ones := lanes.Repeat(lanes.Ones[:slopes.Width], l.count)
		l.addProduct(part.Matrix(shape.Outputs, 1, 1), fresh, slopes.all(), ones.Repeated(1))
		out.Done(shape.Biases, part)
	}
}

// Outputs and Gradient are a Predictor's.
func (l *Layers) Outputs(rows *sampling.Batch, x lanes.Array, use BlockFunc) {
	l.eachBlock(rows, func() { use(l.from, l.forward(x)) })
}

func (l *Layers) Gradient(out lanes.Array, rows *sampling.Batch, x lanes.Array, toSlopes BlockFunc) {
	l.whole.Array = out
	l.GradientTo(&l.whole, rows, x, toSlopes)
}

// GradientTo reads no more of a layer's part of x once it has begun to hand over that layer's gradient.
// So for rows that are one block, the sink may take the step.
func (l *Layers) GradientTo(out GradientSink, rows *sampling.Batch, x lanes.Array, toSlopes BlockFunc) {
	l.eachBlock(rows, func() {
		toSlopes(l.from, l.forward(x))
		slopes := &l.values[l.last()]
		for layer := l.last(); layer > 0; layer-- {
			l.transposed(&l.slopes[layer-1], true, layer, x, slopes)
			l.addGradient(out, layer, slopes)
			slopes = &l.slopes[layer-1]
			l.activation.TimesSlope(slopes.Array, l.values[layer-1].Array)
		}
		l.addGradient(out, 0, slopes)
	})
}

package engine

import (
	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// A predictor gives the outputs of some rows from the weights, a block of rows at a time. A block's z has a
// vector for each output and row, and goes by output. The weights are those of the rows' columns: see batch.
type predictor interface {
	products(rows *dataset.Matrix, x lanes.Array, use func(from int, z lanes.Array))
	// gradient sets out to the sum over the rows, where toSlopes turns a block's outputs into their slopes.
	gradient(out lanes.Array, rows *dataset.Matrix, x lanes.Array, toSlopes func(from int, z lanes.Array))
}

// A rowLoss applies the model's loss to such a z.
type rowLoss interface {
	Slopes(z lanes.Array, labels []float64)
	Each(out, z lanes.Array, labels, reference []float64)
	Add(out []float64, z lanes.Array, labels, reference []float64)
}

// isScalar reports whether a row has one output, which is its product with the weights.
func isScalar(p *problem.Problem) bool { return p.Network == nil && p.Classes == 0 }

// layers is the predictor of a network. A model without hidden layers is one layer without biases.
type layers struct {
	k          *lanes.Kernels
	widths     []int
	biased     bool
	activation lanes.Activation
	baselines  lanes.Array // of each class, if they have any

	// Of the block of rows in hand.
	shape          []problem.Layer
	rows           *dataset.Matrix
	from, count    int
	values, slopes []units // of each layer's outputs; the last layer's values become its slopes
}

// units holds a vector for each of a layer's outputs and each row of a block.
type units struct {
	lanes.Array
	rows, apart int
}

func (u *units) unit(i int) lanes.Array { return u.Slice(i*u.apart, u.rows) }

// layerBlock is the most rows in a block. Each block reads all the weights again, so most batches should be one.
const layerBlock = 128

func newLayers(p *Problem) *layers {
	l := &layers{k: p.k, widths: []int{p.Columns(), p.Outputs()}, activation: p.k.Tanh()}
	if p.Network != nil {
		l.widths, l.biased = p.Network.Widths, true
		if p.Network.Activation == problem.ReLU {
			l.activation = p.k.ReLU()
		}
	}
	if p.ClassBaselines != nil {
		l.baselines = lanes.NewArray(p.Classes, lanes.MaxWidth)
		p.k.Broadcast(l.baselines, p.ClassBaselines)
	}
	l.shape = (&problem.Network{Widths: l.widths}).Layers()
	l.values, l.slopes = make([]units, len(l.shape)), make([]units, len(l.shape))
	return l
}

func (l *layers) last() int { return len(l.shape) - 1 }

// eachBlock takes one block of the rows in hand after another.
func (l *layers) eachBlock(rows *dataset.Matrix, do func()) {
	// A sparse batch has only the columns that it uses, and the first layer only their weights.
	missing := (l.shape[0].Inputs - rows.Columns) * l.shape[0].Outputs
	for i := range l.shape {
		l.shape[i].Weights, l.shape[i].Biases = l.shape[i].Weights-missing, l.shape[i].Biases-missing
	}
	l.shape[0].Inputs, l.shape[0].Weights = rows.Columns, 0
	for l.rows, l.from = rows, 0; l.from < rows.Rows; l.from += l.count {
		l.count = min(layerBlock, rows.Rows-l.from)
		do()
	}
}

// resize readies u for the outputs of a layer. Hidden ones lie an odd number apart, to spread over the cache's sets.
func (l *layers) resize(u *units, layer, width int) *units {
	u.rows, u.apart = l.count, l.count
	if layer < l.last() {
		u.apart |= 1
	}
	u.Resize(l.shape[layer].Outputs*u.apart, width)
	return u
}

func zeros(like lanes.Array) lanes.Array { return lanes.Repeat(lanes.Zeros[:like.Width], like.Count) }

func weightsOf(layer problem.Layer, x lanes.Array, output int) lanes.Array {
	return x.Slice(layer.Weights+output*layer.Inputs, layer.Inputs)
}

// affine sets out to W·inputs + b, for a layer's part of x. The first layer's inputs are the rows.
func (l *layers) affine(out *units, layer int, x lanes.Array) {
	shape := l.shape[layer]
	l.resize(out, layer, x.Width)
	for o := range shape.Outputs {
		z := out.unit(o)
		bias := zeros(z)
		if l.biased {
			bias = lanes.Repeat(x.At(shape.Biases+o), l.count)
		}
		if layer > 0 {
			inputs := &l.values[layer-1]
			l.k.LaneProducts(z, bias, inputs.Array, 1, inputs.apart, weightsOf(shape, x, o))
			continue
		}
		l.k.Dots(z, l.rows, l.from, weightsOf(shape, x, o))
		if l.biased {
			l.k.AddScaled(z, lanes.Ones, bias)
		}
	}
}

// forward works out every layer's values, and returns the last one's.
func (l *layers) forward(x lanes.Array) lanes.Array {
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

// transposed adds Wᵀ·slopes to out, for a layer's part of x. With fresh, out starts from zero.
func (l *layers) transposed(out *units, fresh bool, layer int, x lanes.Array, slopes *units) {
	shape := l.shape[layer]
	l.resize(out, layer-1, x.Width)
	for input := range shape.Inputs {
		sum := out.unit(input)
		column := x.Every(shape.Weights+input, shape.Inputs, shape.Outputs)
		l.k.LaneProducts(sum, startOf(sum, fresh), slopes.Array, 1, slopes.apart, column)
	}
}

func startOf(sum lanes.Array, fresh bool) lanes.Array {
	if fresh {
		return zeros(sum)
	}
	return sum
}

// addOuter adds slopes × inputs, summed over the block, to a hidden or last layer's weights in out.
func (l *layers) addOuter(out lanes.Array, fresh bool, layer int, slopes, inputs *units) {
	for o := range l.shape[layer].Outputs {
		sum := weightsOf(l.shape[layer], out, o)
		l.k.LaneProducts(sum, startOf(sum, fresh), inputs.Array, inputs.apart, 1, slopes.unit(o))
	}
}

// addGradient adds the block's part of a layer's gradient to out, given the slopes at its outputs.
func (l *layers) addGradient(out lanes.Array, layer int, slopes *units) {
	shape, fresh := l.shape[layer], l.from == 0
	if layer > 0 {
		l.addOuter(out, fresh, layer, slopes, &l.values[layer-1])
	} else {
		for o := range shape.Outputs {
			l.k.Spread(weightsOf(shape, out, o), fresh, l.rows, l.from, slopes.unit(o))
		}
	}
	if l.biased {
		sum, ones := out.Slice(shape.Biases, shape.Outputs), lanes.Repeat(lanes.Ones[:out.Width], l.count)
		l.k.LaneProducts(sum, startOf(sum, fresh), slopes.Array, slopes.apart, 1, ones)
	}
}

func (l *layers) products(rows *dataset.Matrix, x lanes.Array, use func(from int, z lanes.Array)) {
	l.eachBlock(rows, func() { use(l.from, l.forward(x)) })
}

func (l *layers) gradient(out lanes.Array, rows *dataset.Matrix, x lanes.Array, toSlopes func(from int, z lanes.Array)) {
	l.eachBlock(rows, func() {
		toSlopes(l.from, l.forward(x))
		slopes := &l.values[l.last()]
		for layer := l.last(); layer > 0; layer-- {
			l.addGradient(out, layer, slopes)
			l.transposed(&l.slopes[layer-1], true, layer, x, slopes)
			slopes = &l.slopes[layer-1]
			l.activation.TimesSlope(slopes.Array, l.values[layer-1].Array)
		}
		l.addGradient(out, 0, slopes)
	})
}

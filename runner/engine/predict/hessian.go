package predict

import (
	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// Hessian is that of the summed loss at x. It carries a change of the weights through the layers and back
// (Pearlmutter 1994).
type Hessian struct {
	*Layers
	model                      *problem.Model
	loss                       *Loss
	train                      *sampling.Batch
	x                          lanes.Array
	valueChanges, slopeChanges []units
}

// NewHessian returns the Hessian on the given rows, at each lane's x.
func NewHessian(p *problem.Problem, loss *Loss, train *sampling.Batch, x lanes.Array) *Hessian {
	h := &Hessian{Layers: newLayers(p, loss.k), model: p.Model, loss: loss, train: train, x: x}
	h.valueChanges = make([]units, len(h.shape))
	h.slopeChanges = make([]units, len(h.shape))
	return h
}

// Multiply sets out to the Hessian times v.
func (h *Hessian) Multiply(out, v lanes.Array) {
	h.whole.Array = out
	h.eachBlock(h.train, func() {
		h.forward(h.x)
		h.changeForward(v)
		slopes, changes := &h.values[h.last()], &h.valueChanges[h.last()]
		h.curve(slopes.Array, changes.Array)
		for layer := h.last(); layer > 0; layer-- {
			h.addGradient(&h.whole, layer, changes)
			h.addProduct(weightsOf(h.shape[layer], out), false, slopes.all(), h.valueChanges[layer-1].all().T())

			below := &h.slopes[layer-1]
			belowChanges := &h.slopeChanges[layer-1]
			values := h.values[layer-1].Array
			h.transposed(below, true, layer, h.x, slopes)
			h.transposed(belowChanges, true, layer, h.x, changes)
			h.transposed(belowChanges, false, layer, v, slopes)
			h.activation.TimesSlope(belowChanges.Array, values)
			h.activation.AddCurvature(belowChanges.Array, below.Array, values, h.valueChanges[layer-1].Array)
			h.activation.TimesSlope(below.Array, values)
			slopes, changes = below, belowChanges
		}
		h.addGradient(&h.whole, 0, changes)
	})
}

// changeForward works out how each layer's values change with the weights, along v.
func (h *Hessian) changeForward(v lanes.Array) {
	for layer, shape := range h.shape {
		changes := &h.valueChanges[layer]
		h.affine(changes, layer, v)
		if layer > 0 {
			h.addProduct(changes.all(), false, weightsOf(shape, h.x), h.valueChanges[layer-1].all())
		}
		if layer < h.last() {
			h.activation.TimesSlope(changes.Array, h.values[layer].Array)
		}
	}
}

// curve turns the block's outputs into their slopes, and their changes into those of the slopes.
func (h *Hessian) curve(z, changes lanes.Array) {
	labels := h.train.Labels[h.from:]
	if h.loss.Softmax != nil {
		h.loss.Softmax.Shares(z)
		h.loss.Softmax.Curve(changes, z)
		h.loss.Softmax.LessLabels(z, labels)
		return
	}
	h.loss.Slopes(z, labels)
	for i := range z.Count {
		change := changes.At(i)
		for lane, slope := range z.At(i) {
			change[lane] *= h.model.Curvature(slope, labels[i])
		}
	}
}

package engine

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"tracker/runner/lanes"
	"tracker/runner/tridiagonal"
)

// SharpnessCost is about how many evaluations of the gap one of the sharpness costs.
const SharpnessCost = 150

// Sharpness is the greatest eigenvalue of the Hessian of the loss and the l2 term, by Lanczos's method.
// It fails only if ctx ends.
func (it *Iterate) Sharpness(ctx context.Context, out []float64) error {
	const mostRounds, checkEvery, settled = 200, 4, 1e-9
	p := it.pack
	if p.Bowl != nil {
		for lane := range out {
			out[lane] = slices.Max(p.Bowl.Eigenvalues) + p.L2
		}
		return nil
	}
	x := it.point()
	h := hessian{layers: newLayers(p.Problem), pack: p, x: x}
	previous, v, next := lanes.NewArray(x.Count, x.Width), lanes.NewArray(x.Count, x.Width), lanes.NewArray(x.Count, x.Width)
	p.k.Broadcast(v, randomDirection(x.Count))

	// Each lane stops by itself, so that its result owes nothing to the others.
	type search struct {
		diagonal, beside []float64
		done             bool
	}
	searches, left := make([]search, x.Width), x.Width
	along, length, factor := lanes.NewVector(x.Width, 0), lanes.NewVector(x.Width, 0), lanes.NewVector(x.Width, 0)
	for round := 1; left > 0; round++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		h.multiply(next, v)
		p.k.Inner(along, next, v)
		p.k.AddScaled(next, negated(factor, along), v)
		p.k.AddScaled(next, negated(factor, length), previous)
		p.k.Inner(length, next, next)
		for lane := range searches {
			s := &searches[lane]
			length[lane] = math.Sqrt(length[lane])
			factor[lane] = 1 / length[lane]
			if s.done {
				continue
			}
			s.diagonal = append(s.diagonal, along[lane])
			if overflowed(along[lane]) || overflowed(length[lane]) {
				out[lane], s.done = math.NaN(), true
			} else if exhausted := length[lane] <= 1e-12*math.Abs(s.diagonal[0]); exhausted || round%checkEvery == 0 {
				greatest := tridiagonal.Greatest(s.diagonal, s.beside) + p.L2
				steady := round > checkEvery && math.Abs(greatest-out[lane]) <= settled*math.Abs(greatest)
				out[lane], s.done = greatest, exhausted || steady || round == mostRounds
			}
			s.beside = append(s.beside, length[lane])
			if s.done {
				left--
			}
		}
		p.k.Scale(next, factor, next)
		previous, v, next = v, next, previous
	}
	return nil
}

func negated(out, v []float64) []float64 {
	for lane := range v {
		out[lane] = -v[lane]
	}
	return out
}

// randomDirection has length 1, and is the same every time.
func randomDirection(size int) []float64 {
	random, v, squared := rand.New(rand.NewPCG(1, 2)), make([]float64, size), 0.0
	for j := range v {
		v[j] = float64(random.Float64()) - 0.5
		squared += float64(v[j] * v[j])
	}
	for j := range v {
		v[j] /= math.Sqrt(squared)
	}
	return v
}

// hessian is that of the mean loss at x. It carries a change of the weights through the layers and back
// (Pearlmutter 1994).
type hessian struct {
	*layers
	pack                       *Pack
	x                          lanes.Array
	valueChanges, slopeChanges []units
}

func (h *hessian) multiply(out, v lanes.Array) {
	if h.valueChanges == nil {
		h.valueChanges, h.slopeChanges = make([]units, len(h.shape)), make([]units, len(h.shape))
	}
	h.whole.Array = out
	h.eachBlock(h.pack.train, func() {
		h.forward(h.x)
		h.changeForward(v)
		slopes, changes := &h.values[h.last()], &h.valueChanges[h.last()]
		h.curve(slopes.Array, changes.Array)
		for layer := h.last(); layer > 0; layer-- {
			h.addGradient(&h.whole, layer, changes)
			h.addProduct(weightsOf(h.shape[layer], out), false, slopes.all(), h.valueChanges[layer-1].all().T())

			below, belowChanges, values := &h.slopes[layer-1], &h.slopeChanges[layer-1], h.values[layer-1].Array
			h.transposed(below, true, layer, h.x, slopes)
			h.transposed(belowChanges, true, layer, h.x, changes)
			h.transposed(belowChanges, false, layer, v, slopes)
			h.activation.TimesSlope(belowChanges.Array, values)
			h.activation.AddBend(belowChanges.Array, below.Array, values, h.valueChanges[layer-1].Array)
			h.activation.TimesSlope(below.Array, values)
			slopes, changes = below, belowChanges
		}
		h.addGradient(&h.whole, 0, changes)
	})
	h.pack.toMean(out, out)
}

// changeForward works out how each layer's values change with the weights, along v.
func (h *hessian) changeForward(v lanes.Array) {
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
func (h *hessian) curve(z, changes lanes.Array) {
	p := h.pack
	labels := p.train.Labels[h.from:]
	if p.softmax != nil {
		p.softmax.Shares(z)
		p.softmax.Curve(changes, z)
		p.softmax.LessLabels(z, labels)
		return
	}
	p.loss.Slopes(z, labels)
	for i := range z.Count {
		change := changes.At(i)
		for lane, slope := range z.At(i) {
			change[lane] *= p.Model.Curvature(slope, labels[i])
		}
	}
}

package engine

import (
	"cmp"
	"math"

	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/portable"
)

// Iterate is a pack's current iterates, or some that it has kept, to be measured. It lasts until the
// pack next moves. Each measure sets a number for each lane in out, which is Width long.
type Iterate struct {
	pack *Pack
	x    lanes.Array // the current ones are found when first needed
}

// Iterate returns the current iterates.
func (p *Pack) Iterate() Iterate { return Iterate{pack: p} }

// Width is the number of lanes.
func (it *Iterate) Width() int { return cmp.Or(it.x.Width, it.pack.Width()) }

func (it *Iterate) point() lanes.Array {
	p := it.pack
	if it.x.Width == 0 && len(p.tiles) == 1 {
		it.x = p.tiles[0].iterate()
	} else if it.x.Width == 0 {
		it.x = p.vector(0)
	}
	return it.x
}

// Weights returns one lane's iterate.
func (it *Iterate) Weights(lane int) []float64 { return it.pack.inOwnBasis(it.point().Lane(lane)) }

// SquaredDistance is ‖x − x*‖².
func (it *Iterate) SquaredDistance(out []float64) {
	p := it.pack
	clear(out)
	if it.x.Width > 0 || len(p.tiles) == 1 {
		p.k.AddDistance(out, it.point(), p.optimum)
		return
	}
	for _, t := range p.tiles {
		p.k.AddDistance(out[t.first:], t.state.Vector(0), p.optimum)
	}
}

// Gap is F(x) − F*. It is negative only if x is lower than x* by more than rounding.
func (it *Iterate) Gap(out []float64) {
	p := it.pack
	x := it.point()
	terms := it.pack.gap()
	width, scale := x.Width, terms.rootScale
	sum, block := p.sum[:width], p.blockSum[:width]
	clear(sum)
	// Summing each block apart keeps the rounding of a long sum small.
	addBlock := func() {
		for lane := range width {
			sum[lane] += block[lane]
			block[lane] = 0
		}
	}
	switch {
	case terms.bestLosses != nil:
		scale = 1 / float64(p.train.Rows)
		p.predictor.Outputs(p.train, x, func(from int, z lanes.Array) {
			p.loss.Add(block, z, p.train.Labels[from:], terms.bestLosses[from:])
			addBlock()
		})
	case terms.root != nil:
		e := &p.gradient // borrowed for x − x*
		e.Resize(x.Count, width)
		p.k.Affine(*e, x, p.ones, terms.minusOptimum)
		if terms.triangular {
			z := &p.rootProducts
			z.Resize(terms.root.Rows, width)
			p.k.TriangularDots(*z, terms.root, *e)
			p.k.AddDistance(sum, *z, p.zeros)
			break
		}
		p.rowBlocks.Products(terms.root, *e, func(_ int, z lanes.Array) {
			p.k.AddDistance(block, z, p.zeros)
			addBlock()
		})
	}

	clear(out)
	if terms.hasQuadratic {
		p.k.AddQuadratic(out, x, &terms.quadratic)
	}
	if p.Graph != nil {
		p.onEdges.Resize(p.differences.Rows, width)
		p.k.Dots(p.onEdges, p.differences, 0, x)
		p.k.AddQuadratic(out, p.onEdges, &terms.fused)
	}
	for lane := range out {
		out[lane] = math.FMA(sum[lane], scale, out[lane])
		if out[lane] < 0 && p.onlyRounding(out[lane], x, lane) {
			out[lane] = 0
		}
		// Rotating changes the gap at x₀ by rounding, and a run that stays there must have a relative gap of 1.
		if p.rotatedInitialGap > 0 && p.Record.InitialGap > 0 {
			out[lane] = out[lane] / p.rotatedInitialGap * p.Record.InitialGap
		}
	}
}

// Test gives the mean loss on the test rows, and the error there: the share that a classifier
// gets wrong, and for the others the mean squared error of the predicted mean.
func (it *Iterate) Test(loss, errors []float64) {
	p, test := it.pack, it.pack.Data.Test
	clear(loss)
	clear(errors)
	p.predictor.Outputs(&sampling.Batch{Examples: *test}, it.point(), func(from int, z lanes.Array) {
		labels := test.Labels[from:]
		p.loss.Add(loss, z, labels, p.zeros)
		if p.Model.OfResidual {
			p.k.AddDistance(errors, z, labels)
			return
		}
		if p.loss.Softmax == nil && p.Model.Classify == nil {
			p.loss.Scalar.Slopes(z, labels)
			p.k.AddDistance(errors, z, p.zeros)
			return
		}
		for i := range p.rowsIn(z) {
			for lane, class := range p.classify(z, i) {
				if lane < z.Width && class != labels[i] {
					errors[lane]++
				}
			}
		}
	})
	for lane := range loss {
		loss[lane] /= float64(test.Rows)
		errors[lane] /= float64(test.Rows)
	}
}

// classify returns each lane's class for row i of a block. Of several equal outputs, the first wins.
func (p *Pack) classify(z lanes.Array, i int) (classes perLane) {
	if p.loss.Softmax == nil {
		for lane, product := range z.At(i) {
			classes[lane] = p.Model.Classify(product + p.Offset())
		}
		return classes
	}
	var greatest perLane
	copy(greatest[:], z.At(i))
	for class := 1; class < p.outputs; class++ {
		for lane, output := range p.output(z, class).At(i) {
			if output > greatest[lane] {
				greatest[lane] = output
				classes[lane] = float64(class)
			}
		}
	}
	return classes
}

// GradientNorm is the length of F's gradient, or with l1 or a fused penalty of its least subgradient.
func (it *Iterate) GradientNorm(out []float64) {
	p := it.pack
	x := it.point()
	p.sumGradients(x, func(int, lanes.Array) {})
	p.toMean(p.gradient, p.gradient)
	if p.Graph != nil {
		p.fusedGradientNorms(out, x)
		return
	}
	clear(out)
	for j := range x.Count {
		gradient := p.gradient.At(j)
		for lane, entry := range x.At(j) {
			g := math.FMA(p.L2, entry, gradient[lane])
			if entry == 0 {
				g = portable.SoftThreshold(g, p.L1)
			} else {
				g += math.Copysign(p.L1, entry)
			}
			out[lane] = math.FMA(g, g, out[lane])
		}
	}
	for lane, squared := range out {
		out[lane] = math.Sqrt(squared)
	}
}

// Nonzeros counts the weights that are not zero. The spec must keep to its OwnBasis.
func (it *Iterate) Nonzeros(out []float64) {
	clear(out)
	x := it.point()
	for j := range x.Count {
		for lane, entry := range x.At(j) {
			if entry != 0 {
				out[lane]++
			}
		}
	}
}

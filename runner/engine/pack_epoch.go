package engine

import (
	"slices"

	"tracker/runner/lanes"
	"tracker/runner/method"
)

// nextEpoch starts the run or ends its epoch, and prepares the next.
func (p *Pack) nextEpoch() {
	first := p.Epochs == 0
	if !first {
		for _, t := range p.tiles {
			t.updater.catchUpAll()
		}
		p.run(&p.plan.EpochEnd)
	}
	p.beginEpoch(p.spec)
	if first {
		p.run(&p.plan.Start)
	}
	p.run(&p.plan.EpochStart)
	p.prepareSteps()
}

// prepareSteps works out all that stays the same through the epoch.
func (p *Pack) prepareSteps() {
	p.run(&p.plan.Prepare)
	for _, t := range p.tiles {
		o := p.plan.OnePass
		if o != nil && !o.Varies {
			t.updater.setCoefficients()
		}
		t.updater.beginEpoch()
	}
}

// run runs a block between two steps. The tiles read the data together.
func (p *Pack) run(b *method.Block) {
	p.computeUniform(b, p.Iteration, 1)
	for _, t := range p.tiles {
		t.setUniform(b, 0)
	}
	for i, s := range b.Stages {
		for _, t := range p.tiles {
			t.runStage(&t.stagesOf(b)[i])
		}
		for _, r := range s.Reads {
			p.readAllRows(r)
		}
	}
}

func (t *tile) stagesOf(b *method.Block) []stage {
	if t.blocks[b] == nil {
		t.blocks[b] = t.newStages(b)
	}
	return t.blocks[b]
}

// readAllRows takes a full gradient. For a snapshot or a table, it also keeps each row's slope.
func (p *Pack) readAllRows(r method.Read) {
	point := p.vector(int(r.Point))
	stores := r.Slope == method.Kept && p.plan.Correction != 0
	switch {
	case stores && p.Epochs == 1 && isZero(point):
		start := p.snapshotAtZero()
		p.k.Broadcast(p.slopes, start.slopes)
		p.gradient.Resize(p.Dimension(), p.Width())
		p.k.Broadcast(p.gradient, start.gradient)
	case stores:
		p.sumGradients(point, p.storeSlopes)
	default:
		p.sumGradients(point, func(int, lanes.Array) {})
	}
	for _, t := range p.tiles {
		out := t.state.Vector(int(r.Gradient))
		if r.Slope == method.Kept {
			p.toMean(out, t.ownLanes(p.gradient))
		} else {
			p.k.Copy(out, t.ownLanes(p.gradient))
		}
	}
}

func isZero(a lanes.Array) bool {
	for j := range a.Count {
		if slices.ContainsFunc(a.At(j), func(x float64) bool { return x != 0 }) {
			return false
		}
	}
	return true
}

func (p *Pack) storeSlopes(from int, slopes lanes.Array) {
	for i := range p.outputs {
		copy(p.output(p.slopes, i).Slice(from, p.rowsIn(slopes)).Flat(), p.output(slopes, i).Flat())
	}
}

// snapshot is the slopes and their summed gradient at zero, which all runs on a problem share.
type snapshot struct{ slopes, gradient []float64 }

func (p *Problem) newSnapshotAtZero() snapshot {
	start := p.inOneLane(nil)
	single := start.pack
	single.slopes.Resize(p.train.Rows*p.Outputs(), 1)
	single.sumGradients(start.x, single.storeSlopes)
	return snapshot{single.slopes.Flat(), single.gradient.Flat()}
}

// sumGradients sets p.gradient to n·∇f(x), and shows the rows' slopes to see.
func (p *Pack) sumGradients(x lanes.Array, see func(from int, slopes lanes.Array)) {
	p.gradient.Resize(p.Dimension(), x.Width)
	if p.Data == nil {
		p.k.Affine(p.gradient, x, p.Quadratic.Eigenvalues, p.gap().loss.Slope)
		return
	}
	p.predictor.Gradient(p.gradient, p.train, x, func(from int, z lanes.Array) {
		p.loss.Slopes(z, p.train.Labels[from:])
		see(from, z)
	})
}

func (p *Pack) toMean(out, sum lanes.Array) {
	p.k.Scale(out, lanes.NewVector(sum.Width, 1/float64(Rows(p.Problem.Problem))), sum)
}

// vector returns a state vector as it is stored, across the tiles. It may use p.point.
func (p *Pack) vector(v int) lanes.Array {
	// In a narrow pack the other vectors would fill most of each cache line.
	if len(p.tiles) == 1 && p.Width() >= 8 {
		return p.tiles[0].state.Vector(v)
	}
	p.point.Resize(p.Dimension(), p.Width())
	for _, t := range p.tiles {
		p.k.Copy(t.ownLanes(p.point), t.state.Vector(v))
	}
	return p.point
}

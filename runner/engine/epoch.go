package engine

import (
	"tracker/runner/lanes"
	"tracker/runner/method"
)

// nextEpoch ends the epoch, if one has begun, and prepares the next.
func (p *Pack) nextEpoch() {
	if p.Epochs > 0 {
		for _, t := range p.tiles {
			t.endEpoch()
		}
	}
	p.beginEpoch(p.spec, p.form)
	for _, t := range p.tiles {
		t.beginEpoch()
	}
	if p.form.slope.Corrected() {
		p.takeSnapshot()
	}
}

// takeSnapshot replaces the point in the mean gradient's vector by the mean gradient there, and
// keeps each row's slope.
func (p *Pack) takeSnapshot() {
	if p.Epochs == 1 {
		start := p.start()
		p.k.Broadcast(p.slopes, start.slopes)
		for _, t := range p.tiles {
			p.k.Broadcast(t.state.Vector(p.mean), start.gradient)
		}
		return
	}
	p.sumGradients(p.vector(p.mean), p.keepSlopes)
	for _, t := range p.tiles {
		p.toMean(t.state.Vector(p.mean), t.own(p.gradient))
	}
}

func (p *Pack) keepSlopes(from int, slopes lanes.Array) {
	copy(p.slopes.Slice(from, slopes.Count).Flat(), slopes.Flat())
}

// snapshot is the one at x₀, which all runs on a problem share.
type snapshot struct{ slopes, gradient []float64 }

func (p *Problem) newStart() snapshot {
	start := p.atStart()
	lone := start.pack
	lone.slopes.Resize(p.train.Rows, 1)
	lone.sumGradients(start.x, lone.keepSlopes)
	lone.toMean(lone.gradient, lone.gradient)
	return snapshot{lone.slopes.Flat(), lone.gradient.Flat()}
}

// sumGradients sets p.gradient to n·∇f(x), and shows the rows' slopes to see.
func (p *Pack) sumGradients(x lanes.Array, see func(from int, slopes lanes.Array)) {
	p.gradient.Resize(p.Dimension(), x.Width)
	p.sweeper.gradient(p.gradient, &p.train.Matrix, x, func(from int, z lanes.Array) {
		p.loss.Slopes(z, p.train.Labels[from:])
		see(from, z)
	})
}

func (p *Pack) toMean(out, sum lanes.Array) {
	p.k.Scale(out, lanes.NewVector(sum.Width, 1/float64(p.train.Rows)), sum)
}

// vector returns a state vector as it is stored, across the tiles. It may use p.point.
func (p *Pack) vector(v int) lanes.Array {
	// In a narrow pack the other vectors would fill most of each cache line.
	if len(p.tiles) == 1 && p.Width() >= 8 {
		return p.tiles[0].state.Vector(v)
	}
	p.point.Resize(p.Dimension(), p.Width())
	for _, t := range p.tiles {
		p.k.Copy(t.own(p.point), t.state.Vector(v))
	}
	return p.point
}

func (t *tile) beginEpoch() {
	p := t.pack
	p.recorder.RecordStep(p.spec.Method, t.settings[0], p.at(p.Iteration))
	if !p.recorder.Program.Equal(p.form.program) {
		panic(p.spec.Method.Name + ": the form of a step must not change from epoch to epoch")
	}
	t.record(p.Iteration)
	if t.lazy != nil {
		t.lazy.beginEpoch()
	} else if t.moving != nil {
		t.moving.wakeAll()
	}
}

func (t *tile) endEpoch() {
	p, r := t.pack, t.pack.recorder
	if t.lazy != nil {
		t.lazy.settle()
	}
	r.RecordEpochEnd(p.spec.Method, t.settings[0], p.at(p.Iteration))
	if t.epochEnd == nil {
		t.epochEnd = p.k.NewStep(r.Program.Clone(), t.numbers, t.state)
	}
	r.Repeat(t.settings, p.at(p.Iteration))
	t.setCoefficients(r.Coefficients)
	t.epochEnd.Sweep()
}

// correct turns the slopes of the given rows into their differences from the kept ones.
// The kept ones stay as they are until updateTable.
func (t *tile) correct(slopes lanes.Array, rows []int32) {
	for i, row := range rows {
		slope := slopes.At(i)
		if t.pack.form.slope == method.LessTable {
			t.fresh = append(t.fresh, slope...)
		}
		for lane, kept := range t.kept.At(int(row))[:len(slope)] {
			slope[lane] -= kept
		}
	}
}

// updateTable keeps the step's slopes and moves their mean, for a method that has a table.
func (t *tile) updateTable(rows []int32) {
	p := t.pack
	if p.form.slope != method.LessTable {
		return
	}
	mean := t.state.Vector(p.mean)
	for i, row := range rows {
		t.keepSlope(i, row, t.change)
		p.train.row(&t.row, int(row))
		p.k.SpreadRow(mean, &t.row, t.change)
	}
}

// keepSlope puts the step's slope number i in the table, and sets change to the multiple of that row
// which the mean must gain. A row drawn twice has no change left the second time.
func (t *tile) keepSlope(i int, row int32, change []float64) {
	fresh, share := t.fresh[i*t.width:][:t.width], 1/float64(t.kept.Count)
	kept, change := t.kept.At(int(row))[:len(fresh)], change[:len(fresh)]
	for lane, slope := range fresh {
		change[lane], kept[lane] = (slope-kept[lane])*share, slope
	}
}

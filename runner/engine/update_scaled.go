package engine

import (
	"context"
	"math"
	"slices"

	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// scaledColumns takes the sparse steps x ← c·x + k·g + push·gradient, in which only x moves, and g,
// if there is one, is the mean gradient. It stores w, with x = scale·w + pull·g, so that c and k act
// on two numbers and not on the columns. Momentum cannot be held this way: the basis that would scale it is
// singular at β = 0, and loses every digit for Katyusha.
type scaledColumns struct {
	*lanes.Scaled
	tile       *tile
	lazyUpdate *program.LazyUpdate
	w, g       lanes.Array // g is empty for a step without one
	now        int64
	steady     bool // every lane's c stays as it is for the epoch, and in scale

	// Where it pays, each row's product with a snapshot's g is kept in the pack's meanProducts for the epoch.
	hasMeanProduct []bool
	meanProduct    []float64 // the current row's, where they are not kept

	oneStep []float64 // c, then k
	z       lanes.Array
}

// The kernels look for g where a plan puts the mean gradient. This compiles only while the two agree.
var _ [method.MeanVector]struct{} = [lanes.ScaledMeanVector]struct{}{}

const leastScale, greatestScale = 1e-100, 1e100

// staysInScale reports whether a window of steps that multiply by c keeps the scale within those bounds.
func staysInScale(c float64) bool { return math.Abs(c-1) < 0.003 }

// wantsPlanarState reports whether w and g should lie apart, for steps that need not read g.
// They then wait on half as much memory, if a column's w fills cache lines of its own.
func wantsPlanarState(p *Pack, state lanes.Array) bool {
	keepsMeanProducts := p.form.updating == scaledUpdates && p.plan.Correction == method.LessSnapshot
	return keepsMeanProducts && state.Large() && state.Width >= 8
}

func newScaledColumns(t *tile) *scaledColumns {
	p, lazyUpdate := t.pack, t.pack.spec.lazyUpdate
	correction := lanes.Plain
	switch p.plan.Correction {
	case method.LessSnapshot:
		correction = lanes.Snapshot
	case method.LessTable:
		correction = lanes.Table
	}
	s := &scaledColumns{
		Scaled: p.k.NewScaled(t.state, correction, p.loss.Scalar), tile: t, lazyUpdate: lazyUpdate, w: t.state.Vector(0),
		oneStep: make([]float64, 2*t.width), z: lanes.NewArray(p.spec.Shared.Batch, t.width),
		meanProduct: lanes.NewVector(t.width, 0),
	}
	if correction != lanes.Plain {
		s.g = t.state.Vector(method.MeanVector)
	}
	if t.state.Planar {
		s.hasMeanProduct = make([]bool, p.train.Rows)
		p.meanProducts.Resize(p.train.Rows, t.width)
	}
	// A wide pack or a large state gains nothing by taking many steps in a call: the time goes to memory.
	small := t.width <= 8 && !t.state.Large()
	if small && p.singleRow && t.slopeRule.slope != method.Implicit && !p.plan.NumbersEveryStep() {
		t.takeMany = s.takeMany
	}
	return s
}

func (s *scaledColumns) setCoefficients() {
	numbers := s.tile.numbers.Flat()
	s.lazyUpdate.OneStep(s.oneStep, s.tile.width, numbers, lanes.MaxWidth)
	copy(s.K, s.oneStep[copy(s.C, s.oneStep):])
	s.lazyUpdate.Push(s.Push, numbers, lanes.MaxWidth)
}

func (s *scaledColumns) beginEpoch() {
	clear(s.hasMeanProduct)
	strays := slices.ContainsFunc(s.C, func(c float64) bool { return !staysInScale(c) })
	s.steady = !s.tile.pack.plan.OnePass.Varies && !strays
}

func (s *scaledColumns) stepsLeft() int64 { return longestWindow - s.now }

func (s *scaledColumns) endRound(int64) {
	if s.stepsLeft() == 0 {
		s.catchUpAll()
	}
}

func (s *scaledColumns) step(_ context.Context, request stepRequest) (bool, error) {
	if s.z.Count == 1 {
		s.rowStep(request)
		return false, nil
	}
	t := s.tile
	p := s.tile.pack
	first := request.index * s.z.Count
	rows := t.rowsOf(request.index)
	b := &t.batch // only its labels and norms
	b.Rows = len(rows)
	b.Labels = b.Labels[:0]
	b.Norms = b.Norms[:0]
	for i, location := range p.locations[first:][:len(rows)] {
		t.prefetch(first + i)
		s.dot(s.z.At(i), first+i)
		b.Labels = append(b.Labels, location.Label[0])
		b.Norms = append(b.Norms, location.Norm[0])
	}
	s.advance()
	if request.wantLoss {
		t.addLoss(t.batchLoss(), s.z, b, 0)
	}
	t.toSlopes(&t.slopeRule, s.z, b.Labels, b.Norms, rows)
	for i := range rows {
		if t.slopeRule.slope == method.LessTable {
			t.storeSlope(i, 0, rows[i:i+1])
		}
		s.Move(s.z.At(i), t.meanChange, p.rowAt(&t.row, first+i))
	}
	return false, nil
}

func (s *scaledColumns) rowStep(request stepRequest) {
	t := s.tile
	z := t.z.At(0)
	row := s.dot(z, request.index)
	s.advance()
	t.toRowSlope(request, row)
	t.prefetch(request.index) // while the slope is on its way
	if t.slopeRule.slope == method.LessTable {
		t.storeSlope(0, 0, t.rowsOf(request.index))
	}
	s.Move(z, t.meanChange, row)
}

// dot sets z to the product with the row at index i among the pack's, and returns the row.
func (s *scaledColumns) dot(z []float64, i int) *lanes.Row {
	t, p := s.tile, s.tile.pack
	row := t.sparseRow(i)
	if s.hasMeanProduct == nil {
		s.Dot(z, row, s.meanProduct, false)
		return row
	}
	known := &s.hasMeanProduct[p.rows[i]]
	product := p.meanProducts.At(int(p.rows[i]))
	p.k.Prefetch(product, nil, nil)
	s.Dot(z, row, product, *known)
	*known = true
	return row
}

func (s *scaledColumns) takeMany(i, most int) int {
	t, p := s.tile, s.tile.pack
	if !s.steady {
		return 0
	}
	products, iterates := t.reserve(i, most)
	if products.Count > 0 {
		s.Steps(&p.train.Matrix, t.storedSlopes, p.rows[i:], p.locations[i:], products, iterates)
		s.now += int64(products.Count)
	}
	return products.Count
}

func (s *scaledColumns) advance() {
	s.Advance()
	s.now++
	if !s.steady {
		s.keepInScale()
	}
}

// keepInScale brings up to date each lane whose c has strayed further than its first did.
func (s *scaledColumns) keepInScale() {
	for lane, scale := range s.Scale {
		if scale > leastScale && scale < greatestScale {
			continue
		}
		for j := range s.w.Count {
			w := &s.w.At(j)[lane]
			*w *= scale
			if s.g.Count > 0 {
				*w = math.FMA(s.Pull[lane], s.g.At(j)[lane], *w)
			}
		}
		s.Scale[lane] = 1
		s.Pull[lane] = 0
		s.Factor[lane] = s.Push[lane]
	}
}

func (s *scaledColumns) peek(out lanes.Array) {
	s.tile.eachBlock(func(from, count int) { s.Peek(out.Slice(from, count), from) })
}

func (s *scaledColumns) catchUpAll() {
	s.tile.eachBlock(func(from, count int) {
		s.Peek(s.w.Slice(from, count), from)
		s.tile.pack.k.Flush(s.w.Slice(from, count))
	})
	copy(s.Scale, lanes.Ones)
	clear(s.Pull)
	s.now = 0
}

func (s *scaledColumns) save(lane int, to *Saved) {
	to.Scale = s.Scale[lane]
	to.Pull = s.Pull[lane]
	to.Now = int32(s.now)
}

func (s *scaledColumns) restore(lane int, from *Saved) {
	s.Scale[lane] = from.Scale
	s.Pull[lane] = from.Pull
	s.now = int64(from.Now)
}

func (s *scaledColumns) resume() {}

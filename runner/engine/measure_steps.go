package engine

import (
	"math"
	"slices"

	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
)

// How a tile fills in the trace as it steps.

// batchLoss is the place for the loss of the step being taken.
func (t *tile) batchLoss() []float64 { return t.pack.trace.losses.At(t.slot)[t.first:][:t.width] }

// wantedLoss is batchLoss, or nil if the step's loss is not wanted.
func (t *tile) wantedLoss(request stepRequest) []float64 {
	if !request.wantLoss {
		return nil
	}
	return t.batchLoss()
}

// keepProduct leaves the product of step i's one row in the trace, which works out its loss later.
func (t *tile) keepProduct(z lanes.Array, i int) {
	if !t.pack.defersLosses() {
		t.rowLoss(t.batchLoss(), z, i)
		return
	}
	trace := &t.pack.trace
	copy(trace.products.At(t.slot)[t.first:], z.At(0))
	trace.labels[t.slot] = t.pack.locations[i].Label[0]
}

// rowLoss sets out to the loss of step i's one row, whose product is z.
func (t *tile) rowLoss(out []float64, z lanes.Array, i int) {
	_, labels, _ := t.drawn(i)
	t.pack.drawnLoss.Scalar.Each(lanes.One(out), z, labels, t.pack.zeros)
}

// addLoss adds to loss those of a batch's rows from the given one on, whose products are z.
// After the last row it turns that into their mean.
func (t *tile) addLoss(loss []float64, z lanes.Array, b *sampling.Batch, from int) {
	t.pack.drawnLoss.AddBatch(loss, z, b, from)
	if from+t.pack.rowsIn(z) < b.Rows {
		return
	}
	for lane := range loss[:t.width] {
		loss[lane] /= float64(t.pack.spec.Shared.Batch)
	}
}

// reserve returns where one kernel call may leave the products and iterates of up to so many steps, from step i on.
// Either all those steps are logged, or none is measured and iterates is empty.
func (t *tile) reserve(i, most int) (products, iterates lanes.Array) {
	trace := &t.pack.trace
	if !trace.log.onlyEveryDistance() || trace.pending.capacity == 1 {
		return trace.unwanted.Slice(0, t.unmeasured(i, most)), lanes.Array{}
	}
	// The step after them finds room in the buffer, and empties it.
	count := min(most, len(trace.Ticks)-t.slot, trace.pending.capacity-trace.pending.count-1)
	t.passSlots(i, count)
	return trace.products.Slice(t.slot-count, count), trace.pending.next(count)
}

// unmeasured counts the steps from step i on, up to so many, that the trace does not list.
func (t *tile) unmeasured(i, most int) int {
	measured := t.pack.trace.measured
	if t.slot < len(measured) {
		return min(most, int(measured[t.slot]-t.pack.Iteration)-i-1)
	}
	return most
}

// passSlots moves on past logged steps, from step i on, whose products a kernel leaves in the trace.
func (t *tile) passSlots(i, count int) {
	for k, draw := range t.pack.locations[i:][:count] {
		t.pack.trace.labels[t.slot+k] = draw.Label[0]
	}
	t.slot += count
}

func overflowed(loss float64) bool { return !(math.Abs(loss) < math.Inf(1)) }

// logIterate measures the distance of the iterate in the current slot, unless the step has done so.
func (t *tile) logIterate(measured bool) {
	trace := &t.pack.trace
	var x lanes.Array
	switch {
	case measured:
		x = t.state.Vector(0)
		t.findDivergences(x, t.slot, 1)
	case trace.log.Distances && trace.pending.capacity > 1:
		x = trace.pending.next(1)
		t.updater.peek(x)
		if trace.pending.full() {
			t.measurePending(t.slot + 1)
		}
	case trace.log.Distances || t.newlyOverflowed():
		x = t.iterate()
		t.measureDistances(x, t.slot, 1)
	}
	if trace.log.Hold {
		t.pack.hold(x)
	}
}

// newlyOverflowed reports whether the step's loss has overflowed in a run that has not yet diverged.
func (t *tile) newlyOverflowed() bool {
	p, trace := t.pack, &t.pack.trace
	if p.defersLosses() {
		const safe = 700 // no loss overflows at a smaller product
		z := t.ownLanes(trace.products).At(t.slot)
		if !slices.ContainsFunc(z, func(z float64) bool { return !(math.Abs(z+p.Offset()) < safe) }) {
			return false
		}
		p.loss.Scalar.Each(lanes.One(t.batchLoss()), lanes.One(z), trace.labels[t.slot:], p.zeros)
	}
	for lane, loss := range t.batchLoss() {
		if overflowed(loss) && !trace.hasDiverged[t.first+lane] {
			return true
		}
	}
	return false
}

// measurePending empties the buffer, which holds the iterates just before the given slot.
func (t *tile) measurePending(end int) {
	pending := &t.pack.trace.pending
	if pending.count > 0 {
		count := pending.count
		t.measureDistances(pending.take(), end-count, count)
	}
}

// measureDistances takes count iterates side by side in x, from the given slot on.
func (t *tile) measureDistances(x lanes.Array, slot, count int) {
	out := t.distances(slot, x.Width)
	clear(out)
	t.pack.k.AddDistance(out, x, t.pack.optimum)
	t.findDivergences(x, slot, count)
}

// distances is the place in the trace for so many distances, from the tile's first lane in a slot on.
func (t *tile) distances(slot, count int) []float64 {
	return t.pack.trace.distances.Flat()[slot*t.pack.Width()+t.first:][:count]
}

// findDivergences keeps the lanes of x whose distance is too great.
func (t *tile) findDivergences(x lanes.Array, slot, count int) {
	p, trace := t.pack, &t.pack.trace
	for i, distance := range t.distances(slot, count*t.width) {
		if distance <= trace.log.DivergenceLimit {
			continue
		}
		divergence := Divergence{Lane: t.first + i%t.width, Tick: slot + i/t.width}
		if trace.hasDiverged[divergence.Lane] || !trace.log.Distances && !overflowed(t.batchLoss()[i]) {
			continue
		}
		trace.hasDiverged[divergence.Lane] = true
		trace.Divergences = append(trace.Divergences, divergence)
		trace.diverged.Resize(x.Count, p.Width())
		p.k.Copy(trace.diverged.Lanes(divergence.Lane, 1), x.Lanes(i, 1))
	}
}

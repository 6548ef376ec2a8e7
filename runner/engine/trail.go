package engine

import (
	"math"
	"slices"

	"tracker/runner/lanes"
	"tracker/runner/record"
)

// Logging says what a pack measures while it advances. The zero value is nothing.
type Logging struct {
	Every, Before int64 // the logged iterations are the multiples of Every that are under Before
	// Without Distances, one is measured only to see whether a run whose loss has overflowed has escaped.
	Distances bool
	Hold      bool    // every logged iterate, which takes Distances and room
	Farthest  float64 // the squared distance beyond which a run has escaped
}

// TrailLength is the most iterates that one call of Advance can log.
const TrailLength = stretchRows

// Trail is what a pack measured on its way. Measuring among the steps keeps a tile in cache, and lets
// a narrow pack fill its registers with several iterates.
type Trail struct {
	Ticks []record.Tick
	// These go by tick, then by lane. Losses has one more tick if the last step was not logged.
	Losses, Distances []float64
	Escapes           []Escape // only a lane's first is listed

	pack     *Pack
	log      Logging
	next     int64   // the next logged iteration
	measured []int64 // the iterations that have a loss

	losses, distances lanes.Array
	products          lanes.Array // in place of losses, until finish
	labels            []float64
	unwanted          lanes.Array // the products of steps that are not measured
	strip             strip
	hasEscaped        [lanes.MaxWidth]bool
	escaped           lanes.Array
}

// Escape is a lane that went beyond Farthest at one of the ticks.
type Escape struct{ Lane, Tick int }

// LastLosses returns each lane's batch loss at the last step, if the pack went the whole way.
func (t *Trail) LastLosses() []float64 { return t.losses.At(len(t.measured) - 1) }

// Escaped returns, in the lanes of Escapes, the iterates at which they escaped.
func (t *Trail) Escaped() Iterate { return Iterate{pack: t.pack, x: t.escaped} }

func (t *Trail) open(p *Pack) {
	t.pack, t.hasEscaped = p, [lanes.MaxWidth]bool{}
	t.losses.Resize(TrailLength+1, p.Width())
	t.unwanted.Resize(stretchRows, p.Width())
	t.products.Resize(TrailLength+1, p.Width())
	t.distances.Resize(TrailLength+lanes.MaxWidth, p.Width()) // a strip may be wider than its iterates
	t.labels = slices.Grow(t.labels[:0], TrailLength+1)[:TrailLength+1]
	// Four registers hide the latency of a sum, and still fit the first-level cache.
	t.strip.open(p, min(4*p.k.Register(), lanes.MaxWidth), p.Width())
}

func (t *Trail) begin(log Logging, iteration int64) {
	t.log, t.next, t.Ticks, t.measured, t.Escapes = log, math.MaxInt64, t.Ticks[:0], t.measured[:0], t.Escapes[:0]
	if log.Every > 0 {
		t.next = iteration - iteration%log.Every + log.Every
	}
}

// extend lists what is measured in the next steps, and returns the slot of the first.
func (t *Trail) extend(now *Clock, steps int64, final bool) (slot int) {
	slot, end, batch := len(t.measured), now.Iteration+steps, int64(t.pack.spec.Shared.Batch)
	for ; t.next <= end && t.next < t.log.Before; t.next += t.log.Every {
		t.Ticks = append(t.Ticks, record.Tick{Iteration: t.next, Work: now.Work + (t.next-now.Iteration)*batch})
		t.measured = append(t.measured, t.next)
	}
	if last := len(t.measured) - 1; final && (last < 0 || t.measured[last] != end) {
		t.measured = append(t.measured, end)
	}
	return slot
}

// defersLosses reports whether steps leave their products, for the losses to be worked out together.
func (t *Trail) defersLosses() bool { return t.pack.singly && t.log.Distances }

func (t *Trail) finish() {
	p, count := t.pack, len(t.measured)
	if t.defersLosses() {
		p.loss.Each(t.losses.Slice(0, count), t.products.Slice(0, count), t.labels, p.zeros)
	}
	t.Losses, t.Distances = t.losses.Flat(), t.distances.Flat()
}

// batchLoss is the place for the loss of the step being taken.
func (t *tile) batchLoss() []float64 { return t.pack.trail.losses.At(t.slot)[t.first:][:t.width] }

// addLoss adds rows' share of the batch loss, from their products z.
func (t *tile) addLoss(z lanes.Array, labels []float64) {
	if trail := &t.pack.trail; trail.defersLosses() {
		copy(trail.products.At(t.slot)[t.first:], z.At(0))
		trail.labels[t.slot] = labels[0]
		return
	}
	clear(t.change)
	t.pack.loss.Add(t.change, z, labels, t.pack.zeros)
	loss := t.batchLoss()
	for lane, sum := range t.change {
		loss[lane] += sum / float64(t.pack.spec.Shared.Batch)
	}
}

// reserve readies the trail for up to so many steps from step i on, which give it nothing but their
// products and, unless that is empty, their iterates. They are all logged, or none is measured.
func (t *tile) reserve(i, most int) (products, iterates lanes.Array) {
	p, trail := t.pack, &t.pack.trail
	if trail.log.Every != 1 || !trail.defersLosses() || trail.strip.room == 1 || trail.log.Hold {
		if t.slot < len(trail.measured) {
			most = min(most, int(trail.measured[t.slot]-p.Iteration)-i-1)
		}
		return trail.unwanted.Slice(0, most), lanes.Array{}
	}
	// The step after them finds room in the strip, and empties it.
	count := min(most, len(trail.Ticks)-t.slot, trail.strip.room-trail.strip.count-1)
	for k, draw := range p.found[i:][:count] {
		trail.labels[t.slot+k] = draw.Label[0]
	}
	t.slot += count
	return trail.products.Slice(t.slot-count, count), trail.strip.next(count)
}

func overflowed(loss float64) bool { return !(math.Abs(loss) < math.Inf(1)) }

// logIterate sees to the distance of the iterate in the current slot, unless the step has measured it.
func (t *tile) logIterate(measured bool) {
	trail := &t.pack.trail
	var x lanes.Array
	switch {
	case measured:
		x = t.state.Vector(0)
		t.findEscapes(x, t.slot, 1)
	case trail.log.Distances && trail.strip.room > 1:
		x = trail.strip.next(1)
		if t.peek(x); trail.strip.full() {
			t.measureStrip(t.slot + 1)
		}
	case trail.log.Distances || t.newlyOverflowed():
		x = t.iterate()
		t.measureDistances(x, t.slot, 1)
	}
	if trail.log.Hold {
		t.pack.hold(x)
	}
}

func (t *tile) newlyOverflowed() bool {
	for lane, loss := range t.batchLoss() {
		if overflowed(loss) && !t.pack.trail.hasEscaped[t.first+lane] {
			return true
		}
	}
	return false
}

// measureStrip empties the strip, which holds the iterates just before the given slot.
func (t *tile) measureStrip(end int) {
	if strip := &t.pack.trail.strip; strip.count > 0 {
		count := strip.count
		t.measureDistances(strip.take(), end-count, count)
	}
}

// measureDistances takes count iterates side by side in x, from the given slot on.
func (t *tile) measureDistances(x lanes.Array, slot, count int) {
	out := t.distances(slot, x.Width)
	clear(out)
	t.pack.k.AddDistance(out, x, t.pack.optimum)
	t.findEscapes(x, slot, count)
}

// distances is the place for so many, from the tile's in a slot on.
func (t *tile) distances(slot, count int) []float64 {
	return t.pack.trail.distances.Flat()[slot*t.pack.Width()+t.first:][:count]
}

// findEscapes keeps the lanes of x whose distance is too great.
func (t *tile) findEscapes(x lanes.Array, slot, count int) {
	p, trail := t.pack, &t.pack.trail
	for i, distance := range t.distances(slot, count*t.width) {
		if distance <= trail.log.Farthest {
			continue
		}
		e := Escape{Lane: t.first + i%t.width, Tick: slot + i/t.width}
		if trail.hasEscaped[e.Lane] || !trail.log.Distances && !overflowed(t.batchLoss()[i]) {
			continue
		}
		trail.hasEscaped[e.Lane], trail.Escapes = true, append(trail.Escapes, e)
		trail.escaped.Resize(x.Count, p.Width())
		p.k.Copy(trail.escaped.Lanes(e.Lane, 1), x.Lanes(i, 1))
	}
}

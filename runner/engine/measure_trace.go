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
	// Without Distances, one is measured only to see whether a run whose loss has overflowed has diverged.
	Distances       bool
	Hold            bool    // every logged iterate, which needs Distances and HoldCapacity
	DivergenceLimit float64 // the squared distance beyond which a run has diverged
}

// onlyEveryDistance reports whether every step is logged, with its loss and distance and no more.
func (l Logging) onlyEveryDistance() bool { return l.Every == 1 && l.Distances && !l.Hold }

// TraceLength is the most iterates that one call of Advance can log.
const TraceLength = roundRows

// Trace is what a pack measured on its way. Measuring among the steps keeps a tile in cache, and lets
// a narrow pack fill its registers with several iterates.
type Trace struct {
	Ticks []record.Tick
	// These go by tick, then by lane. Losses has one more tick if the last step was not logged.
	Losses, Distances []float64
	Divergences       []Divergence // only a lane's first is listed
	Failures          []Failure

	pack     *Pack
	log      Logging
	next     int64   // the next logged iteration
	measured []int64 // the iterations that have a loss

	losses, distances lanes.Array
	products          lanes.Array // single rows leave these, and their losses are worked out together
	labels            []float64
	unwanted          lanes.Array // the products of steps that are not measured
	pending           iterateBuffer
	hasDiverged       [lanes.MaxWidth]bool
	diverged          lanes.Array
}

// Divergence is a lane that went beyond DivergenceLimit at one of the ticks.
type Divergence struct{ Lane, Tick int }

// Failure is a lane whose step could not be taken. Nothing that the trace or the pack holds of it means anything.
type Failure struct {
	Lane  int
	Eta   float64
	Cause error
}

// LastLosses returns each lane's batch loss at the last step, if the pack went the whole way.
func (t *Trace) LastLosses() []float64 { return t.losses.At(len(t.measured) - 1) }

// Diverged returns, in the lanes of Divergences, the iterates at which they diverged.
func (t *Trace) Diverged() Iterate { return Iterate{pack: t.pack, x: t.diverged} }

func (t *Trace) open(p *Pack) {
	t.pack = p
	t.hasDiverged = [lanes.MaxWidth]bool{}
	t.losses.Resize(TraceLength+1, p.Width())
	t.unwanted.Resize(roundRows, p.Width())
	t.products.Resize(TraceLength+1, p.Width())
	t.distances.Resize(TraceLength+lanes.MaxWidth, p.Width()) // the pending buffer may be wider than its iterates
	t.labels = slices.Grow(t.labels[:0], TraceLength+1)[:TraceLength+1]
	// Four registers hide the latency of a sum, and still fit the first-level cache.
	t.pending.open(p, min(4*p.k.Register(), lanes.MaxWidth), p.Width())
}

func (t *Trace) begin(log Logging, iteration int64) {
	t.log = log
	t.next = math.MaxInt64
	t.Ticks = t.Ticks[:0]
	t.measured = t.measured[:0]
	t.Divergences = t.Divergences[:0]
	t.Failures = t.Failures[:0]
	if log.Every > 0 {
		t.next = iteration - iteration%log.Every + log.Every
	}
}

// extend lists what is measured in the next steps, and returns the slot of the first.
func (t *Trace) extend(now *Clock, steps int64, final bool) (slot int) {
	slot = len(t.measured)
	end := now.Iteration + steps
	perStep := t.pack.plan.Step.Work
	for ; t.next <= end && t.next < t.log.Before; t.next += t.log.Every {
		t.Ticks = append(t.Ticks, record.Tick{Iteration: t.next, Work: now.Work + (t.next-now.Iteration)*perStep})
		t.measured = append(t.measured, t.next)
	}
	last := len(t.measured) - 1
	if final && (last < 0 || t.measured[last] != end) {
		t.measured = append(t.measured, end)
	}
	return slot
}

func (t *Trace) finish() {
	p := t.pack
	count := len(t.measured)
	if p.defersLosses() {
		p.loss.Scalar.Each(t.losses.Slice(0, count), t.products.Slice(0, count), t.labels, p.zeros)
	}
	t.Losses = t.losses.Flat()
	t.Distances = t.distances.Flat()
}

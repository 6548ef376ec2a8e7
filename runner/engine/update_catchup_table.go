package engine

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"tracker/runner/lanes"
	"tracker/runner/portable"
)

// radix splits a number of steps into two digits, each of which has an entry in the table.
const radix = 256

// powerTable is the table for steps that are all alike. Entry i stands for i steps up to radix,
// and entry radix − 1 + i for i·radix steps.
type powerTable struct {
	columns *catchUpColumns
	built   int32 // the longest stretch that the table covers
}

func (t *powerTable) beginEpoch() {
	one := t.columns.kernel.Stretch(1)
	if t.built == 0 || !slices.Equal(one, t.columns.oneStep) {
		copy(one, t.columns.oneStep)
		t.built = 1
	}
}

func (t *powerTable) extend(now int32) {
	if now < t.built {
		return
	}
	t.built++
	steps := int(t.built)
	if steps <= radix {
		t.columns.kernel.Join(steps, steps-1, 1)
	} else if steps%radix == 0 {
		entry := radix - 1 + steps/radix
		t.columns.kernel.Join(entry, entry-1, radix)
	}
}

func (t *powerTable) routes(now int32) []lanes.Route { return powerRoutes()[longestWindow-now:] }

// powerRoutes goes from the longest stretch to none.
var powerRoutes = sync.OnceValue(func() []lanes.Route {
	routes := make([]lanes.Route, longestWindow+1)
	for i := range routes {
		steps := longestWindow - i
		routes[i].Near = lanes.Entry(steps % radix)
		if steps >= radix {
			routes[i].Far = lanes.Entry(radix - 1 + steps/radix)
		}
	}
	return routes
})

// crossZero finishes the catch-up of the lanes that the kernel skipped because x crosses zero.
// On either side of zero the steps are linear, so it finds the last one before by bisection.
func (t *powerTable) crossZero(state lanes.State, columns []int32, entries []lanes.Entry, crossed []uint32) {
	c, width := t.columns, state.Width
	g, _ := c.lazyUpdate.Pull()
	for k, column := range columns {
		for ; crossed[k] != 0; crossed[k] &= crossed[k] - 1 {
			lane := bits.TrailingZeros32(crossed[k])
			x := &state.Vector(0).At(int(column))[lane]
			mean := state.Vector(int(g)).At(int(column))[lane]
			after := func(steps int) float64 {
				if steps > radix {
					steps = radix - 1 + steps/radix
				}
				stretch := c.kernel.Stretch(steps)
				scale, weight, threshold := stretch[lane], stretch[width+lane], stretch[2*width+lane]
				return portable.SoftThreshold(math.FMA(scale, *x, weight*mean), threshold)
			}

			left := int(entries[k])
			if left > radix {
				left = (left - radix + 1) * radix
			}
			for jump := 1 << (bits.Len(uint(left)) - 1); jump > 0; jump /= 2 {
				if jump < left {
					next := after(jump)
					if next != 0 && next < 0 == (*x < 0) {
						*x, left = next, left-jump
					}
				}
			}
			*x = after(1)
			left--
			*x = after(left % radix)
			*x = after(left - left%radix)
		}
	}
}

// productTable is the table for steps that differ. A column at step s meets now at their meeting point: the
// latest multiple of 2ᵏ, for the highest bit k in which s and now differ. The table holds the
// stretch from each s to its meeting point, and from each meeting point to now; a step changes about twelve.
type productTable struct {
	columns *catchUpColumns
	from    []lanes.Route // each step

	// The entries that are to be lengthened together, and by what.
	entries []int32
	by      []lanes.Route
}

const (
	oneStepEntry      = 1
	firstMeetingEntry = 2
	levels            = 16
	firstSinceEntry   = firstMeetingEntry + levels
)

func (t *productTable) beginEpoch() {}

func (t *productTable) extend(now int32) {
	c := t.columns
	copy(c.kernel.Stretch(oneStepEntry), c.oneStep)
	for rest := uint32(now); rest != 0; rest &= rest - 1 {
		t.list(lanes.Entry(firstMeetingEntry+bits.TrailingZeros32(rest)), oneStepEntry)
	}
	t.lengthenListed()

	level := bits.TrailingZeros32(uint32(now + 1))
	first := now + 1 - 1<<level
	for s := first; s <= now; s++ {
		if s < now {
			t.list(t.from[s].Far, t.from[s].Near)
		}
		t.from[s] = lanes.Route{Far: lanes.Entry(firstSinceEntry + s), Near: lanes.Entry(firstMeetingEntry + level)}
	}
	t.lengthenListed()
	copy(c.kernel.Stretch(firstSinceEntry+int(now)), c.oneStep)
	c.lazyUpdate.NoSteps(c.kernel.Stretch(firstMeetingEntry+level), c.tile.width)

	const flushLevel = 4 // 16 steps seldom take a coefficient from negligible to subnormal
	if level >= flushLevel {
		c.kernel.Flush(firstMeetingEntry, levels)
		c.kernel.Flush(firstSinceEntry+int(first), 1<<level)
	}
}

func (t *productTable) list(entry, by lanes.Entry) {
	t.entries = append(t.entries, int32(entry))
	t.by = append(t.by, lanes.Route{Near: by})
}

func (t *productTable) lengthenListed() {
	if len(t.entries) > 0 {
		t.columns.kernel.Lengthen(t.entries, t.by)
	}
	t.entries = t.entries[:0]
	t.by = t.by[:0]
}

func (t *productTable) routes(now int32) []lanes.Route {
	t.from[now] = lanes.Route{}
	return t.from
}

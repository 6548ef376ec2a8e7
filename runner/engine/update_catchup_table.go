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
		t.columns.join(steps, steps-1, 1)
	} else if steps%radix == 0 {
		entry := radix - 1 + steps/radix
		t.columns.join(entry, entry-1, radix)
	}
}

// join sets one entry of the table to two others, taken one after the other.
func (c *catchUpColumns) join(both, earlier, later int) {
	c.lazyUpdate.Join(c.kernel.Stretch(both), c.kernel.Stretch(earlier), c.kernel.Stretch(later), c.tile.width)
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
}

const (
	scratchEntry      = 1
	firstMeetingEntry = 2
	firstSinceEntry   = firstMeetingEntry + 16
)

func (t *productTable) beginEpoch() {}

func (t *productTable) extend(now int32) {
	c, width := t.columns, t.columns.tile.width
	scratch := c.kernel.Stretch(scratchEntry)
	lengthen := func(entry int, by []float64) {
		c.lazyUpdate.Join(scratch, c.kernel.Stretch(entry), by, width)
		copy(c.kernel.Stretch(entry), scratch)
	}
	for rest := uint32(now); rest != 0; rest &= rest - 1 {
		lengthen(firstMeetingEntry+bits.TrailingZeros32(rest), c.oneStep)
	}
	level := bits.TrailingZeros32(uint32(now + 1))
	for s := now + 1 - 1<<level; s <= now; s++ {
		if s < now {
			lengthen(int(t.from[s].Far), c.kernel.Stretch(int(t.from[s].Near)))
		}
		t.from[s] = lanes.Route{Far: lanes.Entry(firstSinceEntry + s), Near: lanes.Entry(firstMeetingEntry + level)}
	}
	copy(c.kernel.Stretch(firstSinceEntry+int(now)), c.oneStep)
	c.lazyUpdate.NoSteps(c.kernel.Stretch(firstMeetingEntry+level), width)
}

func (t *productTable) routes(now int32) []lanes.Route {
	t.from[now] = lanes.Route{}
	return t.from
}

package engine

import "tracker/runner/lanes"

// iterateBuffer holds several iterates of a narrow pack side by side, to be measured as the lanes of a wide
// one. Lanes do not touch each other, so the bits are those of measuring each alone.
type iterateBuffer struct {
	k               *lanes.Kernels
	x               lanes.Array
	width           int // of one iterate
	count, capacity int
}

// open readies the buffer for so many lanes of iterates of the given width. Its capacity is one
// iterate, which is of no use, if fewer than three would fit, if the buffer would be large,
// or if the pack has several tiles, which do not reach an iterate together.
func (b *iterateBuffer) open(p *Pack, together, width int) {
	const mostNumbers = 1 << 19
	const gap = 8 // a cache line, which keeps one lane's entries from crowding a few sets of the cache
	b.k = p.k
	b.width = width
	b.count = 0
	b.capacity = 1
	if 3*width <= together && together*p.Dimension() <= mostNumbers && len(p.tiles) == 1 {
		b.capacity = together / width
		b.x.Resize(p.Dimension(), together+gap)
	}
}

// next returns the place of so many more iterates.
func (b *iterateBuffer) next(count int) lanes.Array {
	b.count += count
	return b.x.Lanes((b.count-count)*b.width, count*b.width)
}

func (b *iterateBuffer) full() bool { return b.count == b.capacity }

// take empties the buffer. Any lanes beyond its iterates hold leftovers.
func (b *iterateBuffer) take() lanes.Array {
	used := b.count * b.width
	b.count = 0
	return b.x.Lanes(0, b.k.Width(used))
}

// HoldCapacity is how many more iterates the pack can hold. One too wide to gain by it holds none.
func (p *Pack) HoldCapacity() int {
	if p.held.capacity == 1 {
		return 0
	}
	return p.held.capacity - p.held.count
}

// Hold keeps the iterates for Held. HoldCapacity must be positive.
func (it *Iterate) Hold() { it.pack.hold(it.point()) }

func (p *Pack) hold(x lanes.Array) { p.k.Copy(p.held.next(1), x.Lanes(0, p.held.width)) }

// Held returns all that the pack holds, and lets go of them. Each iterate takes one lane for each of the pack's runs.
func (p *Pack) Held() (all Iterate, runs int) {
	return Iterate{pack: p, x: p.held.take()}, p.held.width
}

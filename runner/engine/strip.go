package engine

import "tracker/runner/lanes"

// strip holds several iterates of a narrow pack side by side, to be measured as the lanes of a wide
// one. Lanes do not touch each other, so the bits are those of measuring each alone.
type strip struct {
	k           *lanes.Kernels
	x           lanes.Array
	width       int // of one iterate
	count, room int
}

// open makes room for so many lanes. There is room for only one iterate, and the strip is of no use,
// if the pack is wider than widest or the strip would be large.
func (s *strip) open(p *Pack, together, widest int) {
	const mostNumbers = 1 << 19
	const gap = 8 // a cache line, which keeps one lane's entries from crowding a few sets of the cache
	s.k, s.width, s.count, s.room = p.k, p.Width(), 0, 1
	if s.width <= widest && together*p.Dimension() <= mostNumbers {
		s.room = max(1, together/s.width)
		s.x.Resize(p.Dimension(), together+gap)
	}
}

// next returns the place of so many more iterates.
func (s *strip) next(count int) lanes.Array {
	s.count += count
	return s.x.Lanes((s.count-count)*s.width, count*s.width)
}

func (s *strip) full() bool { return s.count == s.room }

// take empties the strip. Any lanes beyond its iterates hold leftovers.
func (s *strip) take() lanes.Array {
	used := s.count * s.width
	s.count = 0
	return s.x.Lanes(0, s.k.Width(used))
}

// Hold keeps the iterates for Held, and reports whether there is room for more.
func (it *Iterate) Hold() (more bool) {
	held := &it.pack.held
	if held.room == 1 {
		return false
	}
	held.k.Copy(held.next(1), it.point())
	return !held.full()
}

// Held returns all that Hold has kept, one pack's width after another, and lets go of them.
// If it has kept none, they are the current iterates.
func (it *Iterate) Held() Iterate {
	if held := &it.pack.held; held.count > 0 {
		return Iterate{pack: it.pack, x: held.take()}
	}
	return *it
}

package runner

import "math/bits"

// places is a set of a grid's runs, with a bit for each. A run's place is its number in the grid's
// order: by family, then seed, then η, then β. All else about it is worked out when it is needed.
type places []uint64

func newPlaces(count int) places { return make(places, count/64+1) }

func (s places) has(place int) bool { return s[place/64]>>(place%64)&1 != 0 }
func (s places) add(place int)      { s[place/64] |= 1 << (place % 64) }
func (s places) remove(place int)   { s[place/64] &^= 1 << (place % 64) }

// count returns how many the set has from one place up to another.
func (s places) count(from, to int) (count int) {
	for _, word := range s[from/64 : to/64] {
		count += bits.OnesCount64(word)
	}
	before := func(place int) int { return bits.OnesCount64(s[place/64] & (1<<(place%64) - 1)) }
	return count - before(from) + before(to)
}
